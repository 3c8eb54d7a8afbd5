//! The rule that the `-M` options write for make.

use preprocess::Dependency;

use crate::invocation::MakeRule;

/// Protects what make would otherwise read as syntax.
pub fn quote(path: &str) -> String {
    let mut quoted = String::new();
    for character in path.chars() {
        match character {
            ' ' | '\t' | '\n' => {
                let backslashes = quoted.len() - quoted.trim_end_matches('\\').len();
                quoted.extend(std::iter::repeat_n('\\', backslashes + 1));
            }
            '#' | ':' => quoted.push('\\'),
            '$' => quoted.push('$'),
            _ => {}
        }
        quoted.push(character);
    }
    quoted
}

pub fn rule(request: &MakeRule, object: &str, source: &str, dependencies: &[Dependency]) -> String {
    const WIDTH: usize = 76;
    let mut text = if request.targets.is_empty() { quote(object) } else { request.targets.join(" ") };
    text.push(':');
    let wanted = dependencies.iter().filter(|header| !(header.is_system && request.omits_system_headers));
    let headers: Vec<String> = wanted.map(|header| quote(header.path.trim_start_matches("./"))).collect();
    let mut line_start = 0;
    for path in (source != "-").then(|| quote(source)).iter().chain(&headers) {
        if text.len() - line_start + path.len() > WIDTH {
            text.push_str(" \\\n");
            line_start = text.len();
        }
        text.extend([" ", path]);
    }
    text.push('\n');
    if request.phony_headers {
        text.extend(headers.iter().flat_map(|header| [header, ":\n"]));
    }
    text
}
