//! Groups of macros that call, paste and quote each other must expand to the tokens that gcc gives.

use super::{Random, kept, seeds};
use crate::Project;
use crate::support::tokens;

const GROUPS: usize = 300;
const MACROS: usize = 5;
/// Each has this many lines, so that a message's line tells its group.
const LINES: usize = MACROS + 1;

struct Group<'a> {
    random: &'a mut Random,
    number: usize,
    parameters: &'a [&'static str],
}

impl Group<'_> {
    fn name(&mut self) -> String {
        format!("m{}_{}", self.number, self.random.below(MACROS))
    }

    fn atom(&mut self) -> String {
        match self.random.below(8) {
            0..4 if !self.parameters.is_empty() => self.random.pick(self.parameters).into(),
            4 | 5 => self.name(),
            6 => format!("m{}_", self.number),
            _ => self.random.word(r#"0 1 2 x y + - . "s\n" '"'"#).into(),
        }
    }

    fn sequence(&mut self, depth: u32, most: usize) -> String {
        let items: Vec<String> = (0..self.random.below(most + 1)).map(|_| self.item(depth)).collect();
        items.join(" ")
    }

    fn arguments(&mut self, depth: u32) -> String {
        let arguments: Vec<String> = (0..=self.random.below(3)).map(|_| self.sequence(depth, 2)).collect();
        format!("({})", arguments.join(self.random.pick(&[",", " , "])))
    }

    fn item(&mut self, depth: u32) -> String {
        let is_variadic = self.parameters.contains(&"__VA_ARGS__");
        match self.random.below(12) {
            0 if !self.parameters.is_empty() => format!("#{}", self.random.pick(self.parameters)),
            1 if !self.parameters.is_empty() => format!("{} ## {}", self.atom(), self.random.pick(self.parameters)),
            2 if is_variadic && depth > 0 => format!("__VA_OPT__({})", self.sequence(0, 2)),
            3 if is_variadic => ", ## __VA_ARGS__".into(),
            4..7 if depth > 0 => self.name() + &self.arguments(depth - 1),
            7 if depth > 0 => self.arguments(depth - 1),
            _ => self.atom(),
        }
    }
}

fn group(random: &mut Random, number: usize) -> String {
    let mut text = String::new();
    for index in 0..MACROS {
        let (head, parameters): (_, &[_]) = random.pick(&[
            ("", &[][..]),
            ("(...)", &["__VA_ARGS__"]),
            ("(a, ...)", &["a", "__VA_ARGS__"]),
            ("(a, ...)", &["a"]),
            ("(a, rest...)", &["a", "rest"]),
        ]);
        text += &format!("#define m{number}_{index}{head} {}\n", Group { random, number, parameters }.sequence(1, 4));
    }
    let mut user = Group { random, number, parameters: &[] };
    text + &format!("{}{} {} ;\n", user.name(), user.arguments(2), user.sequence(2, 2))
}

#[test]
fn macros_expand_as_in_gcc() {
    for seed in seeds(3) {
        let random = &mut Random(seed);
        let mut groups: Vec<String> = (0..GROUPS).map(|number| group(random, number)).collect();
        // Many pastes make no token.
        let project = Project::new(&[("all.c", &groups.concat())]);
        let complaints = project.try_run("gcc -E -w all.c -o all.i").stderr;
        for line in complaints.lines().filter_map(|line| line.strip_prefix("all.c:")?.split(':').next()?.parse().ok()) {
            groups[usize::saturating_sub(line, 1) / LINES].clear();
        }
        assert!(groups.iter().filter(|group| !group.is_empty()).count() > GROUPS / 2, "{complaints}");
        project.write("valid.c", groups.concat());
        let [ours, theirs] = ["vitric", "gcc"].map(|compiler| project.run(&format!("{compiler} -E -P -w valid.c")));
        // C does not say what spaces an empty replacement leaves in a string that is made from it.
        let unspaced = |text| tokens(text).iter().map(|token| token.replace(' ', "")).collect::<Vec<_>>();
        let (ours, theirs) = (unspaced(&ours), unspaced(&theirs));
        let first = ours.split(|token| token == ";").zip(theirs.split(|token| token == ";")).find(|(a, b)| a != b);
        assert!(
            ours == theirs,
            "{}: {:?}",
            kept("macros", seed, &groups.concat()),
            first.map(|(a, b)| [a, b].map(|it| it.join(" ")))
        );
    }
}
