//! Seeded random programs, for what Csmith leaves out. `SEEDS=N` tries more of each kind.

mod control;
mod floats;
mod initialisers;
mod loops;
mod macros;
mod signatures;

use crate::Project;
use crate::support::targets;

pub struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    /// Often at the edge of some type's range.
    fn integer(&mut self) -> u64 {
        let power = 1u64 << self.pick(&[0, 3, 7, 8, 15, 16, 24, 31, 32, 53, 63]);
        let any = (self.below(1 << 31) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.below(64);
        self.pick(&[power - 1, power, power + 1, power.wrapping_neg(), any, any, any.wrapping_neg()])
    }
}

fn seeds(usual: u64) -> std::ops::RangeInclusive<u64> {
    1..=std::env::var("SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Keeps a program that went wrong, and says where.
fn kept(name: &str, seed: u64, source: &str) -> String {
    let path = format!("{}/{name}-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, source).unwrap();
    path
}

/// Each program must print what the judge's code for it prints, on every target and at every level.
fn agrees_with_judges(name: &str, program: fn(&mut Random) -> String) {
    let mut faults = Vec::new();
    for seed in seeds(1) {
        for (number, target) in (0..).zip(targets()) {
            let seed = seed * 10 + number;
            let source = format!("int printf(const char *, ...);\n{}", program(&mut Random(seed)));
            let project = Project::new(&[("random.c", &source)]);
            let run = |input| format!("vitric -w --target={} {input}; {} ./a.out", target.name, target.runner);
            let expected =
                project.run(&format!("{} -w -c random.c; {}", target.judge.join(" "), run("random.o".into())));
            assert!(expected.lines().count() > 20, "{name} prints too little");
            for level in ["-O0", "-O1", "-O2"] {
                let ran = project.try_run(&run(format!("{level} -fchecking random.c")));
                if (ran.status, &ran.stdout) != (Some(0), &expected) {
                    let first = ran.stdout.lines().zip(expected.lines()).find(|(ours, theirs)| ours != theirs);
                    faults.push(format!(
                        "{} on {} at {level}: {first:?} {}",
                        kept(name, seed, &source),
                        target.name,
                        ran.stderr
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
