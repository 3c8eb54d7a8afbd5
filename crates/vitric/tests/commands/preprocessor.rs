//! What the files in `tests/preprocess` cannot show: splices, options, `#embed` and the headers.

use std::collections::HashMap;

use crate::Project;
use crate::support::tokens;

fn preprocess(project: &Project, arguments: &str) -> String {
    tokens(&project.run(&format!("vitric -E -P {arguments}"))).join(" ")
}

#[test]
fn splices_and_line_numbers_are_the_same_however_a_file_is_saved() {
    let clean =
        "#define SUM(a) a \\\n + 1 // note \\\n continued\n#if 0\nit's\n#else\nSUM(2) \"a\\\nb\" __LINE__\n#endif\n";
    let variants = [
        clean.into(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("\\\n", "\\ \t\n"),
        clean.replace(' ', "\t\x0c"),
        clean.trim_end().into(),
        format!("\u{feff}{clean}"),
    ];
    let project = Project::new(&[]);
    for text in variants {
        project.write("é b.c", &text);
        assert_eq!(preprocess(&project, "'é b.c'"), "2 + 1 \"ab\" 8", "{text:?}");
    }
}

#[test]
fn a_splice_may_come_anywhere() {
    let source = "#define F(x) x##1 <<= .5e+3 /* c */ ... L\"s\\n\" %:x\n#if 0\n'\"' /*\n#else */\n#else\nF(name) a->b\n#endif\n";
    let padding = "/* The lexer takes its shortcuts only where enough text follows. */\n";
    let project = Project::new(&[]);
    for at in 0..source.len() {
        project.write("a.c", format!("{}\\\n{}{padding}", &source[..at], &source[at..]));
        assert_eq!(preprocess(&project, "a.c"), "name1 <<= .5e+3 ... L\"s\\n\" \"name\" a -> b", "at {at}");
    }
}

#[test]
fn a_macro_file_gives_its_macros_and_nothing_else() {
    let project = Project::new(&[
        ("m.h", "dropped\n#include \"inner.h\"\n#define A B\n"),
        ("inner.h", "#define B 1\nalso dropped\n"),
        ("first.h", "first A\n"),
        ("a.c", "A __STDC_IEC_559__\n"),
    ]);
    let arguments = "-include first.h -imacros m.h a.c";
    assert_eq!(preprocess(&project, arguments), "first 1 1 1");
    assert_eq!(
        tokens(&project.run(&format!("vitric -MM {arguments}"))),
        tokens(&project.run(&format!("gcc -MM {arguments}")))
    );
    project.refuses("vitric -E -imacros absent.h a.c", "absent.h: No such file");
}

#[test]
fn embed_gives_the_bytes() {
    let source = "#embed \"data\"\n;\n#embed \"data\" limit(1 + 1) prefix(0,) suffix(,9)\n#embed \"none\" prefix(1) if_empty(-1)\n\
                  #if __has_embed(\"data\") == 1 && __has_embed(\"none\") == 2 && !__has_embed(\"data\" a::b(1))\nyes\n#endif\n";
    let project = Project::new(&[("a.c", source), ("data", "AB\n"), ("none", "")]);
    assert_eq!(preprocess(&project, "a.c"), "65 , 66 , 10 ; 0 , 65 , 66 , 9 - 1 yes");
}

#[test]
fn dates_follow_source_date_epoch() {
    let project = Project::new(&[("a.c", "__DATE__ __TIME__")]);
    assert_eq!(project.run("SOURCE_DATE_EPOCH=1709251199 vitric -E -P a.c"), "\"Feb 29 2024\" \"23:59:59\"\n");
}

#[test]
fn predefined_macros_agree_with_gcc() {
    let project = Project::new(&[]);
    let [ours, theirs] = ["vitric", "gcc"].map(|compiler| project.run(&format!("{compiler} -dM -E -x c /dev/null")));
    let table = |text: &str| -> HashMap<String, String> {
        let definitions = text.lines().map(|line| line["#define ".len()..].split_once(' ').unwrap());
        definitions.map(|(name, body)| (name.into(), body.replace("((double)", "").replace("L)", ""))).collect()
    };
    let (ours, mut theirs) = (table(&ours), table(&theirs));
    theirs.retain(|name, _| !["__VERSION__", "__DECIMAL_DIG__", "__FLOAT_WORD_ORDER__"].contains(&name.as_str()));
    theirs.retain(|name, _| ours.contains_key(name) && !name.starts_with("__GNUC_"));
    assert!(theirs.len() > 300);
    for (name, body) in theirs {
        assert_eq!(ours[&name], body, "{name}");
    }
}

#[test]
fn preprocessed_output_compiles_and_keeps_its_places() {
    let source = "#include <stdio.h>\n#include \"b.h\"\n#pragma pack(1)\n\nint main(void) {\n    return missing;\n}\n";
    let project = Project::new(&[("a.c", source), ("b.h", "\n\nint b = absent;\n")]);
    project.run("vitric -E a.c -o a.i");
    for compiler in ["vitric", "gcc"] {
        project.refuses(&format!("{compiler} -c a.i"), "b.h:3:9: error");
        project.refuses(&format!("{compiler} -c a.i"), "a.c:6:12: error");
    }
}

#[test]
fn the_embedded_headers_need_no_c_library() {
    let headers = "float iso646 limits stdalign stdarg stdatomic stdbool stdckdint stddef stdint stdnoreturn";
    let mut source: String = headers.split(' ').map(|name| format!("#include <{name}.h>\n").repeat(2)).collect();
    source += "_Static_assert(UINT_MAX == 4294967295 and INT64_MIN < 0 and sizeof(max_align_t) == 32, \"\");\n";
    let project = Project::new(&[("a.c", &source)]);
    for standard in ["c11", "gnu17", "c23"] {
        project.run(&format!("vitric -std={standard} -Werror -ffreestanding --sysroot=/nowhere -fsyntax-only a.c"));
        project.run(&format!("vitric -std={standard} -Werror -fsyntax-only a.c"));
    }
}

#[test]
fn comments_can_be_kept() {
    let text = "/* first\n   second */\n#define N 1 /* gone */\n#if 0\n// skipped\n#endif\nint a = N; // last\n  /* b */ int b = __LINE__;\n#include \"b.h\"\n";
    let project = Project::new(&[("a.c", text), ("b.h", "/* header */ int c;")]);
    let expected = "/* first\n   second */\nint a = 1; // last\n  /* b */ int b = 8;\n/* header */ int c;\n";
    assert_eq!(project.run("vitric -E -C -P -nostdinc a.c"), expected);
    project.refuses("echo '/* x\n*/ oops' >> a.c; vitric -E -C a.c > a.i; vitric -c a.i", "a.c:11:");
}
