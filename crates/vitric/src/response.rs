//! `@FILE`: arguments from a file.

use std::path::Path;

const MOST_FILES: usize = 2000;

/// Replaces each `@FILE` with the file's words. As in gcc, one that cannot be read is an ordinary argument.
/// The files' paths are added to `paths`.
pub fn expand(mut arguments: Vec<String>, paths: &mut Vec<String>) -> Result<Vec<String>, String> {
    let mut expanded = Vec::with_capacity(arguments.len());
    arguments.reverse();
    while let Some(argument) = arguments.pop() {
        let read = |path| Some((path, toolchain::read_file(Path::new(path)).ok()?));
        let Some((path, file)) = argument.strip_prefix('@').and_then(read) else {
            expanded.push(argument);
            continue;
        };
        if paths.len() == MOST_FILES {
            return Err(format!("more than {MOST_FILES} response files; does {argument} name itself?"));
        }
        let text = base::text::plain(&file).map_err(|fault| fault.in_file(path))?;
        let text = str::from_utf8(&text).map_err(|_| format!("{path}: arguments must be valid UTF-8"))?;
        arguments.extend(words(text).into_iter().rev());
        paths.push(path.into());
    }
    Ok(expanded)
}

/// Splits at white space. Either kind of quote groups, and a backslash protects the next character anywhere.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', _) => word.get_or_insert_default().extend(characters.next()),
            ('"' | '\'', None) => (quote, word) = (Some(character), Some(word.unwrap_or_default())),
            _ if quote == Some(character) => quote = None,
            (_, None) if character.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}
