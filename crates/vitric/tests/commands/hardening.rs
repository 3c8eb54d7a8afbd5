//! The options that make a program stop before an overflow does harm.

use crate::Project;
use crate::support::targets;

const ABORTED: Option<i32> = Some(134);

#[test]
fn the_stack_protector_catches_an_overflow() {
    let text = "__attribute__((noinline)) int fill(char *to, int count) { while (count--) *to++ = 'x'; return 0; }
        ATTRIBUTE int guarded(int count) { char buffer[16]; return fill(buffer, count); }
        int main(int count, char **words) { return guarded(count > 1 ? 40 : 16); }";
    let project = Project::new(&[("a.c", text)]);
    let builds = targets().map(|target| format!("--sim --target={}", target.name)).chain([String::new()]);
    for options in builds.flat_map(|build| ["-O0", "-O2"].map(|level| format!("{build} {level}"))) {
        let run = |arguments| {
            project.try_run(&format!("vitric run {options} -fstack-protector -DATTRIBUTE= a.c -- {arguments}"))
        };
        assert_eq!([run("").status, run("more").status], [Some(0), ABORTED], "{options}");
    }
    let is_guarded =
        |options| project.run(&format!("vitric -S -o - {options} a.c | grep -c 'call.*stack_chk_fail' || true"));
    assert_eq!(is_guarded("-DATTRIBUTE= -fstack-protector-strong"), "1\n");
    assert_eq!(is_guarded("-DATTRIBUTE= -fstack-protector-all"), "3\n");
    assert_eq!(is_guarded("'-DATTRIBUTE=[[gnu::no_stack_protector]]' -fstack-protector-strong"), "0\n");
    assert_eq!(is_guarded("-DATTRIBUTE= -fstack-protector-all -fno-stack-protector"), "0\n");
}

#[test]
fn a_large_frame_cannot_step_over_the_guard_page() {
    let text = "#include <pthread.h>
        #include <sys/mman.h>
        volatile int size = 90000;
        __attribute__((noinline)) void touch(char *place) { *(volatile char *)place = 1; }
        void *work(void *given) { char buffer[SIZE]; touch(buffer); return given; }
        int main(int count, char **words) {
            char *memory = mmap(0, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (count > 1) mprotect(memory + (1 << 20) - 65536, 4096, PROT_NONE);
            pthread_attr_t attributes;
            pthread_t thread;
            pthread_attr_init(&attributes), pthread_attr_setstack(&attributes, memory, 1 << 20);
            return pthread_create(&thread, &attributes, work, words) || pthread_join(thread, (void **)&memory) || memory != (char *)words;
        }";
    let project = Project::new(&[("a.c", text)]);
    for options in ["-O0 -DSIZE=90000", "-O2 -DSIZE=90000", "-O0 -DSIZE=size", "-O2 -DSIZE=size"] {
        let status = |more, arguments| {
            project.try_run(&format!("vitric -fchecking {options} {more} a.c; ./a.out {arguments} || exit $?")).status
        };
        let probing = "-fstack-clash-protection";
        assert_eq!(
            [status("", "guarded"), status(probing, ""), status(probing, "guarded")],
            [Some(0), Some(0), Some(139)],
            "{options}"
        );
    }
}

#[test]
fn fortified_calls_are_checked_unless_they_are_plainly_safe() {
    let text = "#include <fcntl.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        char global[8];
        int main(int count, char **words) {
            char local[8], *block = malloc(8);
            int size = atoi(words[1]);
            CALL;
            return printf(\"%d %.1f %s\\n\", open(\"made\", O_CREAT | O_WRONLY, 0600) > 0, 1.5, words[1]) < 0;
        }";
    let project = Project::new(&[("a.c", text)]);
    let calls = [
        "memcpy(local, *words, size)",
        "memset(global + 4, 0, size - 4)",
        "strncpy(block, *words, size)",
        "sprintf(local, \"%*d\", size - 1, 0)",
        "read(0, local, size)",
    ];
    for call in calls {
        project.run(&format!("vitric -O2 -w -fchecking -D_FORTIFY_SOURCE=2 '-DCALL={call}' a.c"));
        assert_eq!(project.run("./a.out 8 < /dev/null; stat -c %a made"), "1 1.5 8\n600\n", "{call}");
        assert_eq!(project.try_run("./a.out 9 < /dev/null || exit $?").status, ABORTED, "{call}");
    }
    for call in ["memcpy(local, *words, 8)", "memcpy(words[1], *words, size)", "strcpy(global, \"abc\")"] {
        let listing = project.run(&format!("vitric -O2 -S -o - -D_FORTIFY_SOURCE=2 '-DCALL={call}' a.c"));
        assert_eq!(listing.matches("_chk").count(), listing.matches("__printf_chk").count(), "{listing}");
    }
}
