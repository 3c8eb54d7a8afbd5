//! Every kind of text that vitric reads gives the same result however an editor has saved it.

use crate::Project;

/// The ending of the file's name, a command that reads `$f` and writes `out`, and a text. In the text, `NAME` is a name,
/// `NOTE` is in a comment and `TEXT` is in a string.
const KINDS: [(&str, &str, &str); 19] = [
    ("c", "vitric -s \"$f\" -o out", C),
    ("h", "echo \"#include \\\"$f\\\"\" | vitric -s -xc - -o out", C),
    ("c", "vitric --target=larc \"$f\" -o out", "NAME = 6 ;\n\nsecond = NAME * 7 ;\nsecond ;\n"),
    ("s", "vitric -c \"$f\" -o out", X86),
    ("S", "vitric -c \"$f\" -o out", X86),
    ("s", "echo \".include \\\"$f\\\"\" | vitric as -o out", X86),
    ("s", "vitric -c -m32 \"$f\" -o out", X86),
    ("s", "vitric -c -masm=intel \"$f\" -o out", "# NOTE\nNAME: mov eax, dword ptr [rip + NAME]\n.ascii \"TEXT\"\n"),
    ("s", "vitric -c --target=arm \"$f\" -o out", "@ NOTE\nNAME: push {r4, lr}\n ldr r0, =NAME\n.ascii \"TEXT\"\n"),
    ("s", "vitric -c --target=sparc \"$f\" -o out", "! NOTE\nNAME: ld [%o0 + 4], %o1\n ba NAME\n.ascii \"TEXT\"\n"),
    ("s", "vitric ulmas \"$f\" -o out", ULM),
    ("s", "vitric ulmas /dev/null \"$f\" -o out", ULM),
    ("s", "vitric asm \"$f\" -o out", "# NOTE\n .data\nNAME: .asciiz \"TEXT\"\n .text\n la $a0 NAME\n syscall\n"),
    ("s", "vitric asm --larcsim \"$f\" -o out", "# NOTE\nli $1 0\nsyscall\n\"TEXT\n'a\n"),
    (
        "o",
        "vitric ulmld \"$f\" -o both; grep -v '^#' both > out",
        "#TEXT 4\n0x0: 09 07 00 00 # NOTE\n#SYMTAB\nT _start 0x0\n",
    ),
    ("out", "vitric run \"$f\" > out", "# NOTE\n0x8102 # NOTE\n0x822A\n0xF000\n0x8100\n0xF000\n"),
    (
        "so",
        "echo 'int main() {}' | vitric -s -xc - -xnone \"$f\" -o out",
        "/* NOTE */\nGROUP ( -lm\n AS_NEEDED ( -lc ) )\n",
    ),
    (
        "map",
        "echo 'int a, b;' | vitric -s -shared -xc - -Xlinker \"--version-script=$f\" -o out",
        "# NOTE\nV1 {\n global: a;\n local: *;\n};\n",
    ),
    ("rsp", "echo A B | vitric \"@$f\" > out", "-E -P\n-DA=1 -DB=NAME\n-\n"),
];

const C: &str =
    "// NOTE\n#define ONE \\\n 1\nconst char *NAME = \"TEXT\"; /* NOTE */\nint main(void) { return __LINE__ + ONE; }\n";
const X86: &str = "/* NOTE */\n.macro pair a b\n .byte \\a, \\b\n.endm\nNAME: movl $1, %eax /* NOTE */\n pair 1 2\n jmp NAME\n.ascii \"TEXT\"\n";
const ULM: &str = "# NOTE\nNAME\n ldzwq NAME, %1 # NOTE\n putc 'a'\n .data\n .string \"TEXT\"\n";

fn utf_16(text: &str, encode: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(encode).collect()
}

fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn each_way_of_saving_gives_the_same_result() {
    let project = Project::new(&[]);
    for (ending, command, text) in KINDS {
        let result = |name: &str, contents: &[u8]| {
            project.write(&format!("{name}.{ending}"), contents);
            let outcome = project.try_run(&format!("f='{name}.{ending}'; {command}"));
            assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""), "{command}: {}", contents.escape_ascii());
            std::fs::read(project.path("out")).unwrap()
        };
        let clean = text.replace("NAME", "größe");
        let expected = result("a", clean.as_bytes());
        assert!(!expected.is_empty(), "{command}");
        let in_comments = clean.split("NOTE").map(str::as_bytes).collect::<Vec<_>>().join(&latin_1("déjà vu ÿ")[..]);
        let variants = [
            clean.replace('\n', "\r\n").into_bytes(),
            clean.replace('\n', "\r").into(),
            format!("\u{feff}{clean}").into(),
            format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n")).into(),
            clean.replace(' ', "\t").into(),
            clean.replace(' ', "\x0c").into(),
            format!("\x0c\n{clean}").replace("__LINE__", "5").into(),
            clean.trim_end().into(),
            in_comments,
        ];
        for variant in variants {
            assert!(result("a", &variant) == expected, "{command}: {}", variant.escape_ascii());
        }
        assert!(result("my földer/é b", clean.as_bytes()) == expected, "{command}");
        if text.contains("TEXT") && ending != "o" {
            let [plain, accented] = ["TEXT", "TÉXT"].map(|string| result("a", &latin_1(&text.replace("TEXT", string))));
            let changes: Vec<_> = plain.iter().zip(&accented).filter(|(old, new)| old != new).collect();
            // In a text format, the byte is two digits.
            let is_one_byte = changes == [(&b'E', &0xc9)] || changes == [(&b'4', &b'C'), (&b'5', &b'9')];
            assert!(is_one_byte && plain.len() == accented.len(), "{command}: {changes:?}");
        }
        let marked = format!("\u{feff}{clean}");
        for wide in
            [utf_16(&marked, u16::to_le_bytes), utf_16(&marked, u16::to_be_bytes), utf_16(&clean, u16::to_le_bytes)]
        {
            project.write(&format!("a.{ending}"), wide);
            project.refuses(&format!("f=a.{ending}; {command}"), "encoded as UTF-16; save it as UTF-8");
        }
    }
}
