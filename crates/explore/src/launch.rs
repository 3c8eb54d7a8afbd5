//! The command line, and the one time that the user's files are read.

use std::path::{Path, PathBuf};

use serde::Serialize;
use toolchain::{Cores, Options, Product};

use crate::project::{File, Language, is_plain_path};
use crate::{ReadOptions, flags};

pub const USAGE: &str = "\
Usage: vitric explore [OPTIONS] [FILES | LINK]

  --port NUMBER       listen on this port (0: any free one)
  --no-open           only print the URL
  --allow-host NAME   also answer to this host name, as a forwarded port needs
  --target=MACHINE, -O2, -I DIR, -D NAME and other flags start off the page's settings";

/// How every shared link starts.
const LINK_SCHEME: &str = "vitric:";

#[derive(Default)]
pub struct Launch {
    pub port: Option<u16>,
    pub stays_closed: bool,
    pub allowed_hosts: Vec<String>,
    pub opening: Opening,
}

/// What the page starts with.
#[derive(Default, Serialize)]
pub struct Opening {
    link: Option<String>,
    files: Vec<File>,
    target: Option<String>,
    level: Option<String>,
    flags: String,
}

impl Launch {
    pub fn parse(arguments: &[String], read_options: ReadOptions) -> Result<Launch, String> {
        let (mut launch, mut paths, mut folders, mut words) = (Launch::default(), Vec::new(), Vec::new(), Vec::new());
        let mut rest = arguments.iter();
        while let Some(argument) = rest.next() {
            let (name, joined) = match argument.split_once('=').filter(|_| argument.starts_with("--")) {
                Some((name, value)) => (name, Some(value)),
                None => (argument.as_str(), None),
            };
            let mut value =
                || joined.or_else(|| rest.next().map(String::as_str)).ok_or(format!("missing argument to '{name}'"));
            match name {
                "--port" => launch.port = Some(value()?.parse().map_err(|_| "the port must be a number up to 65535")?),
                "--no-open" => launch.stays_closed = true,
                "--allow-host" => launch.allowed_hosts.push(value()?.to_ascii_lowercase()),
                "--target" => launch.opening.target = Some(value()?.into()),
                "-D" | "-U" => words.push(format!("{name}{}", value()?)),
                "-I" => folders.push(value()?),
                _ if let Some(folder) = name.strip_prefix("-I") => folders.push(folder),
                "-O0" | "-O1" | "-O2" | "-O3" | "-Os" => launch.opening.level = Some(name[2..].into()),
                _ if name.starts_with('-') => words.push(argument.clone()),
                _ if name.starts_with(LINK_SCHEME) => launch.opening.link = Some(argument.clone()),
                _ => paths.push(name),
            }
        }
        if launch.opening.link.is_some() && !paths.is_empty() {
            return Err("give either files or a link".into());
        }
        launch.opening.load(&paths, &folders, words, read_options)?;
        Ok(launch)
    }
}

impl Opening {
    /// Reads the files and their headers, and names them from the folder that holds them all.
    fn load(
        &mut self,
        paths: &[&str],
        folders: &[&str],
        mut words: Vec<String>,
        read_options: ReadOptions,
    ) -> Result<(), String> {
        let line = |words: &[String]| words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        flags::read(&line(&words))?;
        let machine = self.target.iter().map(|target| format!("--target={target}"));
        let searched = folders.iter().map(|folder| format!("-I{folder}"));
        let (options, _) =
            read_options(machine.chain(searched).chain(words.clone()).chain(["--libc=builtin".into()]).collect())?;
        self.target = self.target.as_ref().map(|_| options.target.facts().name.into());
        let mut files = Vec::new();
        for path in paths {
            let file = read_file(path, language_of(path, &options)?)?;
            let headers = headers_of(&file, &options);
            files.push(file);
            // Embedded binary data cannot be shown in a tab. The compiler will say that it is missing.
            files.extend(headers.iter().filter_map(|header| read_file(header, Language::Header).ok()));
        }
        let places = files.iter().map(|file| located(&file.name)).collect::<Result<Vec<_>, _>>()?;
        let is_root = |folder: &&Path| places.iter().all(|place| place.starts_with(folder));
        let root = places.first().and_then(|first| first.ancestors().skip(1).find(is_root));
        let relative = |place: &Path| Some(place.strip_prefix(root?).ok()?.to_string_lossy().replace('\\', "/"));
        files.iter_mut().zip(&places).for_each(|(file, place)| file.name = relative(place).unwrap_or_default());
        files.sort_by_key(|file| file.language == Language::Header);
        for file in files {
            if !is_plain_path(&file.name) {
                return Err(format!("the explorer cannot open a file named '{}'", file.name));
            }
            if self.files.iter().all(|known| known.name != file.name) {
                self.files.push(file);
            }
        }
        let folders = folders.iter().filter_map(|folder| relative(&Path::new(folder).canonicalize().ok()?));
        words.extend(folders.map(|folder| format!("-I{}", if folder.is_empty() { "." } else { &folder })));
        self.flags = line(&words);
        Ok(())
    }
}

fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|character| character.is_ascii_alphanumeric() || "-_=./,+".contains(character));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default().into() }
}

/// A file's absolute path. The file itself may be a link, and keeps its own name.
fn located(path: &str) -> Result<PathBuf, String> {
    let locate = || {
        let whole = std::path::absolute(path)?;
        Ok(whole.parent().unwrap_or(&whole).canonicalize()?.join(whole.file_name().unwrap_or_default()))
    };
    locate().map_err(|error| format!("{path}: {}", toolchain::describe(&error)))
}

fn language_of(path: &str, options: &Options) -> Result<Language, String> {
    match path.rsplit_once('.').unwrap_or_default().1 {
        "c" if options.target.facts().takes_simple_c => Ok(Language::Simple),
        "c" => Ok(Language::C),
        "h" => Ok(Language::Header),
        "s" | "S" => Ok(Language::Assembly),
        "py" => Ok(Language::Python),
        _ => Err(format!("{path}: the explorer opens .c, .h, .s, .S and .py files")),
    }
}

fn read_file(path: &str, language: Language) -> Result<File, String> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {}", toolchain::describe(&error)))?;
    Ok(File { name: path.into(), language, text: text.trim_start_matches('\u{feff}').into() })
}

fn headers_of(file: &File, options: &Options) -> Vec<String> {
    let Some(source) = file.source() else { return Vec::new() };
    let mut options = options.clone();
    (options.preprocess.list_dependencies, options.preprocess.allow_missing_headers) = (true, true);
    let translation = toolchain::translate(&source, Product::Macros, &options, &Cores::new(Some(1)));
    translation.dependencies.into_iter().filter(|header| !header.is_system).map(|header| header.path).collect()
}
