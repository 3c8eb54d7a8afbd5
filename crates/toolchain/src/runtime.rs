//! The helper routines that compiled code may call, under libgcc's names.
//!
//! Their C source is part of the binary, and a member is compiled only when a link asks for one of its names.

use base::Language;
use base::symbol::Visibility;
use link::Object;
use preprocess::File;

use crate::disk::Disk;
use crate::translate::translate_file;
use crate::{Code, Cores, Kind, Options, Output, Product, Relocation, Target};

struct Member {
    path: &'static str,
    text: &'static str,
    /// The names that it defines.
    names: &'static str,
}

macro_rules! members {
    ($($file:literal: $names:literal,)*) => {
        &[$(Member {
            path: concat!("<vitric>/", $file),
            text: include_str!(concat!("../../../runtime/helpers/", $file)),
            names: $names,
        },)*]
    };
}

const MEMBERS: &[Member] = members! {
    "library.c": "__dso_handle",
};

pub fn member_defining(name: &str, target: Target) -> Option<Object<'static>> {
    let member = MEMBERS.iter().find(|member| member.names.split_whitespace().any(|own| own == name))?;
    let options = Options {
        target,
        language: Language { hosted: false, visibility: Visibility::Hidden, ..Language::default() },
        code: Code { relocation: Relocation::Shared, ..Code::default() },
        ..Options::default()
    };
    let file = File { path: member.path, text: member.text.as_bytes(), identity: (0, 0), modified: 0 };
    let translation = translate_file(file, Kind::C, &Disk::new(None), Product::Object, &options, &Cores::new(Some(1)));
    match translation.output {
        Some(Output::Object(object)) => Some(object),
        _ => {
            panic!("{} does not compile: {:?}", member.path, translation.reports.first().map(|report| &report.message))
        }
    }
}
