//! The helper routines that compiled code may call, under libgcc's names.
//!
//! Their C source is part of the binary, and a member is compiled only when a link asks for one of its names.

use base::Language;
use base::symbol::Visibility;
use link::Object;
use link::model::{Binding, Place};
use preprocess::{File, Files};

use crate::disk::Disk;
use crate::translate::translate_file;
use crate::{Code, Cores, Kind, Options, Output, Product, Relocation, Target};

struct Member {
    path: &'static str,
    text: &'static str,
    /// The names that it defines; none for a header.
    names: &'static str,
}

macro_rules! members {
    ($($file:literal: $names:literal,)*) => {
        &[$(Member {
            path: concat!("<runtime>/", $file),
            text: include_str!(concat!("../../../runtime/helpers/", $file)),
            names: $names,
        },)*]
    };
}

const MEMBERS: &[Member] = members! {
    "bits.c": "__ashlti3 __ashrti3 __clrsbdi2 __clzti2 __ctzti2 __lshrti3 __multi3 __negti2 __paritydi2 \
        __popcountdi2 __popcountsi2 __popcountti2",
    "complex.c": "__divdc3 __divsc3 __divxc3 __muldc3 __mulsc3 __mulxc3",
    "convert.c": "__extenddftf2 __extendsftf2 __extendxftf2 __fixdfti __fixsfti __fixtfdi __fixtfsi __fixtfti \
        __fixunsdfti __fixunssfti __fixunstfdi __fixunstfsi __fixunstfti __fixunsxfti __fixxfti \
        __floatditf __floatsitf __floattidf __floattisf __floattitf __floattixf __floatunditf \
        __floatunsitf __floatuntidf __floatuntisf __floatuntitf __floatuntixf __trunctfdf2 \
        __trunctfsf2 __trunctfxf2",
    "divide.c": "__divmodti4 __divti3 __modti3 __udivmodti4 __udivti3 __umodti3",
    "library_handle.c": "__dso_handle",
    "power.c": "__powidf2 __powisf2 __powixf2",
    "processor.c": "__cpu_indicator_init __cpu_model",
    "quad.c": "__addtf3 __divtf3 __eqtf2 __getf2 __gttf2 __letf2 __lttf2 __multf3 __negtf2 __netf2 __subtf3 \
        __unordtf2",
    "real.h": "",
    "wide.h": "",
};

impl Member {
    fn file(&self) -> File<'static> {
        File { path: self.path, text: self.text.as_bytes(), identity: (0, 0), modified: 0 }
    }
}

/// Only the members, so that nothing on this machine affects them.
struct MemberFiles(Disk);

impl Files for MemberFiles {
    fn read(&self, path: &str) -> std::io::Result<Option<File<'_>>> {
        Ok(MEMBERS.iter().find(|member| member.path == path).map(Member::file))
    }

    fn keep(&self, text: &[u8]) -> &[u8] {
        self.0.keep(text)
    }
}

pub fn member_defining(name: &str, target: Target) -> Option<Object<'static>> {
    let member = MEMBERS.iter().find(|member| member.names.split_whitespace().any(|own| own == name))?;
    let options = Options {
        target,
        language: Language { hosted: false, visibility: Visibility::Hidden, ..Language::default() },
        code: Code { relocation: Relocation::Shared, ..Code::default() },
        ..Options::default()
    };
    let files = MemberFiles(Disk::new(None));
    let translation = translate_file(member.file(), Kind::C, &files, Product::Object, &options, &Cores::new(Some(1)));
    match translation.output {
        Some(Output::Object(mut object)) => {
            // A program may have its own version of one routine and still need the member for another.
            let definitions = object.symbols.iter_mut().filter(|it| it.is_global() && it.place != Place::Undefined);
            definitions.for_each(|symbol| symbol.binding = Binding::Weak);
            Some(object)
        }
        _ => {
            panic!("{} does not compile: {:?}", member.path, translation.reports.first().map(|report| &report.message))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_member_defines_the_names_listed_for_it() {
        for member in MEMBERS.iter().filter(|member| member.path.ends_with(".c")) {
            let listed: Vec<&str> = member.names.split_whitespace().collect();
            let object = member_defining(listed[0], Target::X86_64).unwrap();
            let exported =
                object.symbols.iter().filter(|symbol| symbol.is_global() && symbol.place != Place::Undefined);
            let mut defined: Vec<&str> = exported.map(|symbol| str::from_utf8(object.name(symbol)).unwrap()).collect();
            defined.sort_unstable();
            assert_eq!(defined, listed);
        }
    }
}
