//! `vitric objdump`, beside GNU's.

use crate::{HELLO, Project};

const SOURCE: &str = "extern int far(int); int counter = 1; static char room[100];
    int near(int n) { while (n < 100) n += far(n) + counter; return room[n & 7]; }";

/// Each machine's gcc, and what its other tools' names start with.
const MACHINES: [(&str, &str); 4] = [
    ("gcc", ""),
    ("gcc -m32", ""),
    ("arm-linux-gnueabihf-gcc -marm", "arm-linux-gnueabihf-"),
    ("sparc64-linux-gnu-gcc -m32 -mcpu=v8", "sparc64-linux-gnu-"),
];

#[test]
fn it_says_what_gnu_says() {
    // The two spell some instructions differently, so these keep addresses, bytes, names and numbers.
    let views = [
        ("-dr", r"awk -F'\t' '/^ +[0-9a-f]+:/ { gsub(/ /, x); print $1, $2 } /^\t|>:/'"),
        ("-d", r"grep -o '[0-9a-f]* <near+.*>' | head -1"),
        ("-t", r"grep -E ' (far|near|counter|room)$'"),
        ("-r", r"awk '/R_/ { sub(/0x0*/, x, $3); print $1, $2, $3 }'"),
        ("-h", r"awk '/^ +[0-9]+ [.]/ { print $1, $2, $3, $4 }'"),
    ];
    let project = Project::new(&[("a.c", SOURCE)]);
    for (gcc, prefix) in MACHINES {
        project.run(&format!("{gcc} -fno-pie -c a.c"));
        for (option, filter) in views {
            let [ours, gnu] =
                ["vitric ", prefix].map(|tool| project.run(&format!("{tool}objdump {option} a.o | {filter}")));
            assert!(!ours.is_empty());
            assert_eq!(ours, gnu, "{gcc}, {option}");
        }
    }
}

#[test]
fn executables_and_archives_have_names_for_their_calls() {
    let project = Project::new(&[("hello.c", HELLO), ("a.c", SOURCE)]);
    assert!(project.run("vitric hello.c; vitric objdump -d a.out").contains("<puts@plt>\n"));
    let text = project.run("vitric --target=sparc -c a.c; vitric ar rc lib.a a.o; vitric objdump --disassemble lib.a");
    assert!(text.contains("a.o:     file format elf32-sparc") && text.contains("\tsave\t%sp, -"), "{text}");
}

#[test]
fn what_it_cannot_read_is_refused() {
    let project = Project::new(&[("a.c", SOURCE)]);
    project.run("vitric -c a.c; head -c 100 a.o > short.o; sparc64-linux-gnu-gcc -c a.c -o v9.o");
    project.refuses("vitric objdump -d a.c", "a.c: this is not an object");
    project.refuses("vitric objdump -d short.o", "short.o: the file is damaged");
    project.refuses("vitric objdump -d v9.o", "a machine that is not supported");
    project.refuses("vitric objdump -d absent.o", "absent.o: ");
    project.refuses("vitric objdump -W a.o", "'-W' is not a supported option");
    project.refuses("vitric objdump a.o", "usage");
}
