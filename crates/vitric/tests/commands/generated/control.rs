//! Tangles of `switch`, `goto` and loops, with labels and cases inside any statement.

use super::{Random, agrees_with_judges};

const LABELS: usize = 5;

/// The switch around the statement being made.
struct Switch {
    /// Cases ascend from here, so none is repeated.
    next: i64,
    spread: usize,
    has_default: bool,
}

struct Generator<'a> {
    random: &'a mut Random,
    labels: usize,
    switch: Option<Switch>,
    in_loop: bool,
}

impl Generator<'_> {
    fn variable(&mut self) -> &'static str {
        self.random.word("a b c d")
    }

    fn condition(&mut self) -> String {
        let relation = self.random.word("& < == != >");
        let test = format!("({} % 16 {relation} {})", self.variable(), self.random.below(16));
        if self.random.one_in(3) {
            format!("({test} {} {})", self.random.word("&& ||"), self.condition())
        } else {
            test
        }
    }

    /// Every way round burns fuel, so that the function ends.
    fn labels(&mut self) -> String {
        let mut text = String::new();
        if self.labels < LABELS && self.random.one_in(6) {
            text += &format!("l{}: if (--fuel < 0) goto out; ", self.labels);
            self.labels += 1;
        }
        while let Some(switch) = self.switch.as_mut().filter(|_| !self.random.one_in(2)) {
            let first = switch.next + self.random.below(switch.spread) as i64;
            let last = first + if self.random.one_in(5) { self.random.below(9) as i64 } else { 0 };
            switch.next = last + 1;
            text += &match self.random.one_in(8) && !std::mem::replace(&mut switch.has_default, true) {
                true => "default: ".into(),
                false if first == last => format!("case {first}: "),
                false => format!("case {first} ... {last}: "),
            };
        }
        text
    }

    fn block(&mut self, depth: u32, most: usize) -> String {
        let statements = (0..=self.random.below(most)).map(|_| self.labels() + &self.statement(depth));
        format!("{{\n{}}}", statements.collect::<String>())
    }

    fn switch(&mut self, depth: u32) -> String {
        let (ty, start) =
            self.random.pick(&[("int", -20), ("unsigned", 0), ("long long", (1 << 32) - 9), ("short", -9)]);
        let spread = self.random.pick(&[1, 1, 2, 9]);
        let outer = self.switch.replace(Switch { next: start, spread, has_default: false });
        let body = self.block(depth, 8);
        let span = std::mem::replace(&mut self.switch, outer).map_or(0, |it| it.next - start) + 4;
        format!("switch (({ty})({} % {span}) + {start} - 2) {body}\n", self.variable())
    }

    fn statement(&mut self, depth: u32) -> String {
        let (target, number) = (self.variable(), self.random.below(100));
        match self.random.below(if depth == 0 { 7 } else { 12 }) {
            0 => format!("if {} goto l{};\n", self.condition(), self.random.below(LABELS)),
            1 if number < 20 => format!("if {} goto *places[{target} % {LABELS}];\n", self.condition()),
            1 if self.in_loop => format!("if {} continue;\n", self.condition()),
            2 if self.in_loop || self.switch.is_some() => "break;\n".into(),
            3 => format!("{target} = {number};\n"),
            4 => format!("note({target} + {number});\n"),
            7 | 8 => {
                format!("if {} {} else {}\n", self.condition(), self.block(depth - 1, 3), self.block(depth - 1, 2))
            }
            9 => self.switch(depth - 1),
            10 | 11 => {
                let outer = std::mem::replace(&mut self.in_loop, true);
                let (test, body) = (format!("--fuel > 0 && {}", self.condition()), self.block(depth - 1, 4));
                self.in_loop = outer;
                let forms = [format!("for (; {test}; {target}++) {body}\n"), format!("do {body} while ({test});\n")];
                self.random.pick(&forms)
            }
            _ => format!("{target} = {target} * 5 + {} + {number};\n", self.variable()),
        }
    }
}

fn function(random: &mut Random, number: usize) -> String {
    let mut generator = Generator { random, labels: 0, switch: None, in_loop: false };
    let body = generator.switch(2) + &generator.block(3, 5);
    let unplaced: String = (generator.labels..LABELS).map(|label| format!("l{label}: a += {label};\n")).collect();
    let places: String = (0..LABELS).map(|label| format!("&&l{label}, ")).collect();
    let places =
        if body.contains("places") { format!("static void *places[] = {{{places}}};\n") } else { String::new() };
    format!(
        "unsigned f{number}(unsigned a) {{\nunsigned b = a / 3, c = a * 7, d = 1; int fuel = 60;\n{places}{body}\n\
         {unplaced}out: return a + b * 3 + c * 5 + d * 7 + fuel;\n}}\n"
    )
}

fn program(random: &mut Random) -> String {
    let functions: String = (0..25).map(|number| function(random, number)).collect();
    let call =
        |number| format!("for (int i = 0; i < 200; i++) note(f{number}(i));\nprintf(\"f{number} %x\\n\", trace);\n");
    let calls: String = (0..25).map(call).collect();
    format!(
        "unsigned trace;\nvoid note(unsigned n) {{ trace = trace * 31 + n; }}\n{functions}int main(void) {{\n{calls}}}\n"
    )
}

#[test]
fn switches_and_gotos_agree_with_the_judges() {
    agrees_with_judges("control", program);
}
