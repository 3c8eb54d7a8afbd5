//! `@FILE`: arguments from a file.

const MOST_FILES: usize = 2000;

/// Replaces each `@FILE` with the file's words. As in gcc, one that cannot be read is an ordinary argument.
pub fn expand(mut arguments: Vec<String>) -> Result<Vec<String>, String> {
    let (mut expanded, mut files) = (Vec::with_capacity(arguments.len()), 0);
    arguments.reverse();
    while let Some(argument) = arguments.pop() {
        match argument.strip_prefix('@').and_then(|path| std::fs::read_to_string(path).ok()) {
            None => expanded.push(argument),
            Some(_) if files == MOST_FILES => {
                return Err(format!("more than {MOST_FILES} response files; does {argument} name itself?"));
            }
            Some(text) => {
                files += 1;
                arguments.extend(words(&text).into_iter().rev());
            }
        }
    }
    Ok(expanded)
}

/// Splits at white space. Either kind of quote groups, and a backslash protects the next character anywhere.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.trim_start_matches('\u{feff}').chars();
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
