//! Files that live in memory.

use std::io;

use preprocess::{File, Files};
use typed_arena::Arena;

use super::{Inspection, Origin, Stage, assembly_lines, comment_mark, object, source};
use crate::translate::translate_file;
use crate::{Cores, Kind, Options, Output, Product, Report, Source, Translation, runtime};

#[derive(Default)]
pub struct Project {
    /// Each file's path and text.
    files: Vec<(String, Vec<u8>)>,
    kept: Arena<u8>,
}

/// A relative path without `.` and `..`. `None` if it leads out of the project.
fn normalised(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    (!path.starts_with('/')).then(|| parts.join("/"))
}

impl Files for Project {
    fn read(&self, path: &str) -> io::Result<Option<File<'_>>> {
        if path.starts_with(runtime::FOLDER) {
            return Ok(runtime::file(path));
        }
        let wanted = normalised(path);
        let found = (0..).zip(&self.files).find(|(_, (path, _))| Some(path) == wanted.as_ref());
        Ok(found.map(|(index, (path, text))| File { path, text, identity: (1, index), modified: 0 }))
    }

    fn keep(&self, text: &[u8]) -> &[u8] {
        self.kept.alloc_extend(text.iter().copied())
    }

    fn local_time(&self, time: Option<i64>) -> i64 {
        crate::disk::Disk::new(None).local_time(time)
    }
}

impl Project {
    pub fn new(files: impl IntoIterator<Item = (String, impl Into<Vec<u8>>)>) -> Project {
        Project { files: files.into_iter().map(|(path, text)| (path, text.into())).collect(), kept: Arena::new() }
    }

    /// As [`crate::translate`], for a file of the project.
    pub fn translate(&self, source: &Source, product: Product, options: &Options, cores: &Cores) -> Translation {
        match self.read(&source.path) {
            Ok(Some(main)) => translate_file(main, source.kind, self, product, options, cores),
            _ => {
                let reports = vec![Report::error(format!("there is no file '{}'", source.path))];
                Translation { reports, ..Translation::default() }
            }
        }
    }

    /// What one stage makes of a file; `None` after an error.
    pub fn inspect(
        &self,
        source: &Source,
        stage: Stage,
        options: &Options,
        cores: &Cores,
    ) -> (Option<Inspection>, Vec<Report>) {
        let is_assembly = matches!(source.kind, Kind::Assembly | Kind::AssemblyWithMacros);
        let product = match stage {
            Stage::Preprocessed => Product::Preprocessed { line_markers: true },
            Stage::Object => Product::Object,
            Stage::Assembly if is_assembly => Product::Object,
            _ => Product::Inspected(stage),
        };
        let Translation { output, reports, .. } = self.translate(source, product, options, cores);
        let inspection = output.map(|output| match output {
            Output::Inspected(inspection) => *inspection,
            Output::Object(_) if stage == Stage::Assembly => self.as_written(&source.path, options),
            Output::Object(object) => Inspection::Object(object::of(&object)),
            Output::Text(text) => {
                let tokens = match self.inspect(source, Stage::Tokens, options, cores) {
                    (Some(Inspection::Tokens(tokens)), _) => tokens,
                    _ => Vec::new(),
                };
                Inspection::Preprocessed(source::preprocessed(&String::from_utf8_lossy(&text), &source.path, tokens))
            }
        });
        (inspection, reports)
    }

    fn as_written(&self, path: &str, options: &Options) -> Inspection {
        let text = self
            .files
            .iter()
            .find(|file| file.0 == path)
            .map(|file| String::from_utf8_lossy(&file.1))
            .unwrap_or_default();
        let lines = text.lines().zip(1..).map(|(text, line)| (text, Some(Origin { file: path.into(), line })));
        Inspection::Assembly(assembly_lines(lines, comment_mark(options)))
    }
}
