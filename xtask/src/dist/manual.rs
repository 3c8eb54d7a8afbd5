//! The manual page, which is the reference pages of the docs in roff.

use anyhow::Result;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

const PAGES: [&str; 3] = ["usage.md", "simulator.md", "limits.md"];

pub fn page() -> Result<String> {
    let mut roff = Roff::default();
    roff.request(concat!("TH VITRIC 1 \"\" \"vitric ", env!("CARGO_PKG_VERSION"), "\"\n.nh\n.ad l\n.SH NAME"));
    roff.text("vitric - a C toolchain in one binary");
    for name in PAGES {
        roff.markdown(&super::read_doc(name)?);
    }
    roff.request("SH \"SEE ALSO\"");
    roff.text("The other pages of the manual are in share/doc/vitric/docs, beside this page's folder.\n");
    Ok(roff.out)
}

#[derive(Default)]
struct Roff {
    out: String,
    /// Those of the current table.
    headings: Vec<String>,
    is_in_headings: bool,
    column: usize,
}

impl Roff {
    fn end_line(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with('\n') {
            self.out.push('\n');
        }
    }

    fn request(&mut self, request: &str) {
        self.end_line();
        self.out.extend([".", request, "\n"]);
    }

    fn text(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '\\' => self.out.push_str("\\e"),
                '-' => self.out.push_str("\\-"),
                '\'' => self.out.push_str("\\(aq"),
                '.' if self.out.ends_with('\n') => self.out.push_str("\\&."),
                _ if character.is_ascii() => self.out.push(character),
                _ => self.out.push_str(&format!("\\[u{:04X}]", u32::from(character))),
            }
        }
    }

    fn markdown(&mut self, text: &str) {
        for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
            match event {
                Event::Text(text) | Event::Code(text) if self.is_in_headings => {
                    self.headings.last_mut().into_iter().for_each(|heading| heading.push_str(&text))
                }
                Event::Text(text) => self.text(&text),
                Event::Code(text) => {
                    self.out.push_str("\\fB");
                    self.text(&text);
                    self.out.push_str("\\fR");
                }
                Event::InlineHtml(tag) if &*tag == "<sup>" => self.text("^"),
                Event::SoftBreak => self.end_line(),
                Event::Start(tag) => self.start(&tag),
                Event::End(TagEnd::CodeBlock) => self.request("EE\n.RE"),
                Event::End(TagEnd::TableHead) => self.is_in_headings = false,
                _ => {}
            }
        }
    }

    /// A row of a table becomes a paragraph under its first cell.
    fn start(&mut self, tag: &Tag) {
        match tag {
            Tag::Heading { level, .. } => self.request(if *level == HeadingLevel::H1 { "SH" } else { "SS" }),
            Tag::Paragraph => self.request("PP"),
            Tag::Item => self.request("IP \\(bu 2"),
            Tag::CodeBlock(_) => self.request("PP\n.RS\n.EX"),
            Tag::TableHead => (self.headings, self.is_in_headings) = (Vec::new(), true),
            Tag::TableCell if self.is_in_headings => self.headings.push(String::new()),
            Tag::TableRow => self.column = 0,
            Tag::TableCell => {
                self.request(["TP", "br"][self.column.min(1)]);
                if self.column > 0 && self.headings.len() > 2 {
                    self.text(&format!("{}: ", self.headings[self.column]));
                }
                self.column += 1;
            }
            _ => {}
        }
    }
}

#[test]
fn text_stays_text() {
    let mut roff = Roff::default();
    roff.markdown("| Option | Effect |\n|---|---|\n| `-o` | .c and \\\\n, 'é' |\n");
    assert_eq!(roff.out, ".TP\n\\fB\\-o\\fR\n.br\n\\&.c and \\en, \\(aq\\[u00E9]\\(aq");
}
