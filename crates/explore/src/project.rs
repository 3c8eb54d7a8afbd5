//! The files and settings that the page sends with each request.

use serde::{Deserialize, Serialize};
use toolchain::{Kind, Linking, Options, Source, Target};

use crate::{ReadOptions, flags};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Language {
    C,
    Classes,
    Simple,
    Header,
    Assembly,
    Python,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub language: Language,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Project {
    pub files: Vec<File>,
    pub target: String,
    /// What follows `-O`.
    pub level: String,
    pub flags: String,
    pub intel: bool,
}

/// Whether a path stays within the folder that it starts from, and could not be taken for an option.
pub fn is_plain_path(path: &str) -> bool {
    let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.starts_with(['-', '@', '<']);
    path.split('/').all(is_plain)
        && !path.contains(|character: char| character.is_control() || "\\\":".contains(character))
}

impl File {
    /// `None` if it is not compiled by itself.
    pub fn source(&self) -> Option<Source> {
        let kind = match self.language {
            Language::C | Language::Classes | Language::Simple => Kind::C,
            Language::Assembly if self.name.ends_with(".S") => Kind::AssemblyWithMacros,
            Language::Assembly => Kind::Assembly,
            Language::Header | Language::Python => return None,
        };
        Some(Source { path: self.name.clone(), kind })
    }
}

impl Project {
    pub fn check_names(&self) -> Result<(), String> {
        let wrong = self.files.iter().find(|file| !is_plain_path(&file.name));
        wrong.map_or(Ok(()), |file| Err(format!("'{}' cannot be the name of a file here", file.name)))
    }

    pub fn file(&self, name: &str) -> Result<&File, String> {
        self.files.iter().find(|file| file.name == name).ok_or_else(|| format!("there is no file '{name}'"))
    }

    /// The files that go into the program. Where there are both simple and full C, the target decides between them.
    pub fn units(&self) -> impl Iterator<Item = (&File, Source)> {
        let takes_simple_c = Target::named(&self.target).is_some_and(|target| target.facts().takes_simple_c);
        let suits = move |file: &File| match file.language {
            Language::Simple => Some(takes_simple_c),
            Language::C | Language::Classes => Some(!takes_simple_c),
            Language::Header | Language::Assembly | Language::Python => None,
        };
        let has_suitable = self.files.iter().any(|file| suits(file) == Some(true));
        self.files
            .iter()
            .filter(move |file| !has_suitable || suits(file) != Some(false))
            .filter_map(|file| Some((file, file.source()?)))
    }

    /// The flags that any compiler gets. As in the courses, code is for a fixed address unless asked otherwise.
    pub fn common_flags(&self) -> Result<Vec<String>, String> {
        let has_intel = Target::named(&self.target).is_some_and(toolchain::inspect::has_intel_syntax);
        let mut all = vec!["-fno-pie".into(), format!("-O{}", self.level)];
        all.extend((self.intel && has_intel).then(|| "-masm=intel".into()));
        all.extend(flags::read(&self.flags)?);
        Ok(all)
    }

    /// The options for a file in this language, or for the link.
    pub fn options(
        &self,
        language: Language,
        extra: &[&str],
        read_options: ReadOptions,
    ) -> Result<(Options, Linking), String> {
        let mut words = vec![format!("--target={}", self.target), "--libc=builtin".into()];
        words.extend((language == Language::Classes).then(|| "-fclasses".into()));
        // Debug data is ours to ask for: in a listing it would only be noise.
        words.extend(self.common_flags()?.into_iter().filter(|flag| !flag.starts_with("-g")));
        words.extend(extra.iter().map(|&flag| flag.into()));
        let (options, linking) = read_options(words)?;
        if language == Language::Simple && !options.target.facts().takes_simple_c {
            let machines = Target::ALL.iter().map(|target| target.facts()).filter(|facts| facts.takes_simple_c);
            return Err(format!(
                "simple C needs the target {}",
                machines.map(|facts| facts.name).collect::<Vec<_>>().join(" or ")
            ));
        }
        Ok((options, linking))
    }

    pub fn in_memory(&self) -> toolchain::inspect::Project {
        toolchain::inspect::Project::new(self.files.iter().map(|file| (file.name.clone(), file.text.clone())))
    }
}

/// A program's arguments, from a line that is quoted as for a shell.
pub fn arguments(line: &str) -> Result<Vec<String>, String> {
    shlex::split(line).ok_or_else(|| "a quote in the arguments is not closed".into())
}
