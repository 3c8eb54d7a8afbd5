//! The two small languages that a link may meet: scripts that stand in for a library, and version scripts.

use glob::Pattern;
use rustc_hash::FxHashMap;

/// ELF numbers them in 15 bits, together with those that are needed from libraries.
const MOST_VERSIONS: usize = 30_000;

pub(crate) fn number(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

pub(crate) fn text_of(file: &[u8]) -> Result<String, String> {
    base::text::plain(file).map(|text| String::from_utf8_lossy(&text).into()).map_err(|fault| fault.to_string())
}

#[derive(Clone)]
struct Tokens<'t> {
    rest: &'t str,
    punctuation: &'static str,
}

impl<'t> Iterator for Tokens<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        loop {
            self.rest = self.rest.trim_start_matches(|it: char| it.is_whitespace() || it == ',');
            let end = match self.rest.as_bytes() {
                [b'/', b'*', ..] => "*/",
                [b'#', ..] => "\n",
                _ => break,
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
        }
        let ends_word = |it: char| it.is_whitespace() || it == ',' || self.punctuation.contains(it);
        let (token, rest) = match self.rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None if self.rest.is_empty() => return None,
            None => self.rest.split_at(self.rest.find(ends_word).unwrap_or(self.rest.len()).max(1)),
        };
        self.rest = rest;
        Some(token)
    }
}

impl<'t> Tokens<'t> {
    fn eat(&mut self, wanted: &str) -> bool {
        let found = self.clone().next() == Some(wanted);
        if found {
            self.next();
        }
        found
    }

    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        if self.eat(wanted) { Ok(()) } else { Err(format!("expected '{wanted}' before '{}'", self.any()?)) }
    }

    fn any(&mut self) -> Result<&'t str, String> {
        self.next().ok_or_else(|| "the script ends too soon".into())
    }
}

/// A file or `-l` option that a script names.
pub(crate) struct ScriptInput<'t> {
    pub name: &'t str,
    pub as_needed: bool,
}

/// script = (("GROUP" | "INPUT") "(" (name | "AS_NEEDED" "(" name* ")")* ")" | "OUTPUT_FORMAT" "(" name* ")")*
pub(crate) fn read_inputs(text: &str) -> Result<Vec<ScriptInput<'_>>, String> {
    let (mut tokens, mut inputs) = (Tokens { rest: text, punctuation: "();" }, Vec::new());
    while let Some(command) = tokens.next() {
        let names_inputs = match command {
            ";" => continue,
            "GROUP" | "INPUT" => true,
            "OUTPUT_FORMAT" | "OUTPUT_ARCH" | "TARGET" => false,
            "SECTIONS" | "MEMORY" | "PHDRS" | "ENTRY" | "VERSION" | "SEARCH_DIR" | "PROVIDE" => {
                return Err(format!("the linker script command '{command}' is not supported"));
            }
            _ => return Err("this is not an object, an archive, a shared library or a linker script".into()),
        };
        tokens.expect("(")?;
        let mut depth = 1;
        while depth > 0 {
            match tokens.any()? {
                ")" => depth -= 1,
                "AS_NEEDED" => depth += tokens.expect("(").map(|()| 1)?,
                name if names_inputs => inputs.push(ScriptInput { name, as_needed: depth > 1 }),
                _ => {}
            }
        }
    }
    Ok(inputs)
}

/// What a version script does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Local,
    /// Exported, with the index of its version if it has one.
    Global(Option<u16>),
}

#[derive(Debug)]
pub(crate) struct Version {
    pub name: String,
    pub parents: Vec<String>,
}

/// Version scripts, or dynamic lists, which have the same form.
#[derive(Debug, Default)]
pub(crate) struct VersionScript {
    pub versions: Vec<Version>,
    names: FxHashMap<Vec<u8>, Scope>,
    patterns: Vec<(Pattern, Scope)>,
}

impl VersionScript {
    /// script = (name? "{" (("global" | "local") ":" | pattern ";" | "extern" language "{" ... "}")* "}" name* ";")*
    pub fn read(&mut self, text: &str) -> Result<(), String> {
        let mut tokens = Tokens { rest: text, punctuation: "{};:" };
        while let Some(first) = tokens.next() {
            let name = (first != "{").then_some(first);
            if name.is_some() {
                tokens.expect("{")?;
            }
            if self.versions.len() == MOST_VERSIONS {
                return Err(format!("there may be at most {MOST_VERSIONS} versions"));
            }
            let global = Scope::Global(name.map(|_| self.versions.len() as u16));
            let (mut scope, mut depth) = (global, 1);
            while depth > 0 {
                match tokens.any()? {
                    ";" => {}
                    "}" => depth -= 1,
                    "global" if tokens.eat(":") => scope = global,
                    "local" if tokens.eat(":") => scope = Scope::Local,
                    "extern" if tokens.eat("C") => depth += tokens.expect("{").map(|()| 1)?,
                    // These patterns are for demangled names, which C does not have.
                    "extern" if tokens.eat("C++") => _ = tokens.find(|&token| token == "}"),
                    token @ ("{" | ":") => return Err(format!("unexpected '{token}'")),
                    pattern => self.add(pattern, scope)?,
                }
            }
            let parents = tokens.by_ref().take_while(|&token| token != ";").map(String::from).collect();
            self.versions.extend(name.map(|name| Version { name: name.into(), parents }));
        }
        Ok(())
    }

    pub fn add(&mut self, pattern: &str, scope: Scope) -> Result<(), String> {
        if pattern.contains(['*', '?', '[']) {
            let compiled =
                Pattern::new(pattern).map_err(|error| format!("'{pattern}' is not a pattern: {}", error.msg))?;
            self.patterns.push((compiled, scope));
        } else {
            self.names.entry(pattern.into()).or_insert(scope);
        }
        Ok(())
    }

    /// An exact name beats a pattern, any other pattern beats `*`, and among equals a global one wins.
    pub fn scope(&self, name: &[u8]) -> Option<Scope> {
        if self.names.is_empty() && self.patterns.is_empty() {
            return None;
        }
        self.names.get(name).copied().or_else(|| {
            let name = String::from_utf8_lossy(name);
            let matching = self.patterns.iter().filter(|(pattern, _)| pattern.matches(&name));
            matching.max_by_key(|(pattern, scope)| (pattern.as_str() != "*", *scope != Scope::Local)).map(|it| it.1)
        })
    }
}
