//! `vitric debug`, driven by a script.

use crate::Project;
use crate::support::targets;

const PROGRAM: &str = "#include <stdio.h>
#include <stdlib.h>
struct node { int value; struct node *next; };
int total;
int factorial(int n) {
    if (n < 2)
        return 1;
    int rest = factorial(n - 1);
    return n * rest;
}
int main(void) {
    struct node *list = calloc(1, sizeof *list), first = {7, list};
    int values[3] = {1, 2, 3};
    list->value = getchar();
    printf(\"read %c\\n\", list->value);
    total = factorial(3);
    free(list);
    return total + first.value + values[0];
}
";

/// What a script prints, which must be the same on every target.
fn on_every_target(source: &str, commands: &str) -> String {
    let project = Project::new(&[("a.c", source), ("input", "xy"), ("commands", &commands.replace("; ", "\n"))]);
    let run = |name| project.run(&format!("vitric debug --target={name} --input input a.c < commands 2>&1"));
    let address = regex_lite::Regex::new("0x[0-9a-f]{3,}").unwrap();
    let all: Vec<_> =
        targets().map(|it| (it.name, address.replace_all(&run(it.name), "ADDRESS").into_owned())).collect();
    all.iter().for_each(|(name, printed)| assert_eq!(*printed, all[0].1, "{name}"));
    all[0].1.clone()
}

#[test]
fn steps_and_variables() {
    insta::assert_snapshot!(on_every_target(
        PROGRAM,
        "next 3; p first.next->value; p values; p values[1 + 1] * -2; p/x *(values + 1); p nothing; n; s; s; s; bt; up; \
         p n; down; n; n; locals; finish; n; n; n; p total; c"
    ));
}

#[test]
fn breakpoints_and_watchpoints_work_both_ways() {
    insta::assert_snapshot!(on_every_target(
        PROGRAM,
        "b 9; watch total; c; p n; c; p n; c; rc; p total; rc; p n; delete; b factorial; rc; p n; rfin; p n; restart"
    ));
}

#[test]
fn going_back_repeats_neither_input_nor_output() {
    let printed = on_every_target(PROGRAM, "n 5; rn; rn; rn; p list->value; n 3; p list->value; rs; rs; p rest; c");
    assert_eq!(printed.matches("read x").count(), 1);
    insta::assert_snapshot!(printed);
}

#[test]
fn a_fault_can_be_stepped_back_from() {
    let source =
        "int main(void) {\n int n = 1, *p = &n;\n for (int i = 0; i < 30000; i++) n += i;\n p = 0;\n return *p;\n}\n";
    let printed = on_every_target(source, "c; watch p; rc; p *p; b 3; rc; p n");
    assert!(
        printed.contains("null pointer") && printed.contains("*p = 449985001") && printed.ends_with("n = 1\n"),
        "{printed}"
    );
}

#[test]
fn instructions_are_undone_exactly() {
    let project = Project::new(&[("a.c", PROGRAM)]);
    for target in targets() {
        let state = |moves: &str| {
            project.write("commands", format!("{moves}\nregisters all\nx/64w $sp\nheap\nstats\n"));
            let printed = project
                .run(&format!("vitric debug --check --sandbox --target={} --input a.c a.c < commands", target.name));
            printed[printed.find("\npc ").unwrap()..].replace("  (changed)", "")
        };
        assert_eq!(state("si 5"), state("si 300\nrsi 295"), "{}", target.name);
        assert_eq!(state("si 200"), state("c\nrestart\nsi 200"), "{}", target.name);
    }
}
