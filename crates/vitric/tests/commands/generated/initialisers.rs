//! Nested aggregates with bit-fields: their layout, their initialisers with designators and elided braces, and updates.

use super::{Random, agrees_with_judges};

const SCALARS: [(&str, usize); 9] = [
    ("_Bool", 1),
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long long", 64),
    ("unsigned long long", 64),
];

/// A type's parts, each with its designator. A scalar has none.
#[derive(Clone, Default)]
struct Type {
    parts: Vec<(String, Type)>,
    /// Its members are all one word, and only the first counts in order.
    is_union: bool,
}

impl Type {
    /// The paths to its scalars, in the order in which an initialiser fills them.
    fn leaves(&self) -> Vec<String> {
        let parts = self.parts.iter().take(if self.is_union { 1 } else { usize::MAX });
        let paths = parts.flat_map(|(name, part)| part.leaves().into_iter().map(move |rest| format!("{name}{rest}")));
        if self.parts.is_empty() { vec![String::new()] } else { paths.collect() }
    }
}

/// A member's declaration, and its type.
fn member(random: &mut Random, name: &str, depth: u32) -> (String, Type) {
    let (scalar, bits) = random.pick(&SCALARS);
    match random.below(if depth == 0 { 3 } else { 7 }) {
        0 => (format!("{scalar} {name}"), Type::default()),
        1 | 2 if name.contains('[') => (format!("{scalar} {name}"), Type::default()),
        1 | 2 => (format!("{scalar} {name} : {}", 1 + random.below(bits)), Type::default()),
        3 | 4 => {
            let length = 1 + random.below(3);
            let (text, element) = member(random, &format!("{name}[{length}]"), depth - 1);
            (
                text,
                Type {
                    parts: (0..length).map(|index| (format!("[{index}]"), element.clone())).collect(),
                    is_union: false,
                },
            )
        }
        5 => {
            let parts = [".i", ".u"].map(|name| (name.into(), Type::default())).into();
            (format!("union {{ int i; unsigned u; }} {name}"), Type { parts, is_union: true })
        }
        _ => record(random, name, depth - 1),
    }
}

fn record(random: &mut Random, name: &str, depth: u32) -> (String, Type) {
    let (mut members, mut ty) = (String::new(), Type::default());
    for number in 0..=random.below(5) {
        let (text, part) = member(random, &format!("m{number}"), depth);
        let gap = random.pick(&["", "", "", "", "", "int : 0; ", "short : 3; ", "long long : 9; "]);
        members += &format!("{text}; {gap}");
        ty.parts.push((format!(".m{number}"), part));
    }
    let attribute = if random.one_in(5) { "__attribute__((packed)) " } else { "" };
    (format!("struct {attribute}{{ {members}}} {name}"), ty)
}

/// `V` is a number that is a constant only in static initialisers.
fn value(random: &mut Random) -> String {
    format!("{}ull{}", random.integer(), random.pick(&["", "", " + V"]))
}

fn initialiser(random: &mut Random, ty: &Type) -> String {
    if ty.parts.is_empty() {
        return value(random);
    }
    let (leaves, mut items) = (ty.leaves(), Vec::new());
    if random.one_in(3) {
        items.extend((0..random.below(leaves.len() + 1)).map(|_| value(random)));
    } else {
        let count = random.below(1 + if ty.is_union { 1 } else { ty.parts.len() });
        items.extend(ty.parts[..count].iter().map(|(_, part)| initialiser(random, part)));
    }
    for _ in 0..random.below(3) + usize::from(items.is_empty()) {
        if random.one_in(2) {
            let (name, part) = random.pick(&ty.parts);
            items.push(format!("{name} = {}", initialiser(random, &part)));
        } else {
            let first = random.below(leaves.len());
            items.push(format!("{} = {}", leaves[first], value(random)));
            items.extend((0..random.below(leaves.len() - first).min(4)).map(|_| value(random)));
        }
    }
    format!("{{{}}}", items.join(", "))
}

fn function(random: &mut Random, number: usize) -> String {
    let (definition, ty) = record(random, &format!("t{number}"), 3);
    let (leaves, contents) = (ty.leaves(), initialiser(random, &ty));
    let sums: String = leaves.iter().map(|leaf| format!("sum = sum * 1000003 + x{leaf}; ")).collect();
    let mut update = |_| {
        let (to, from, operator) = (random.pick(&leaves), random.pick(&leaves), random.word("= += -= ^= |= &= *="));
        format!("printf(\"%llx \", (long long)(local{to} {operator} {} + fixed{from}));\n", value(random))
    };
    let updates: String = (0..4).map(&mut update).collect();
    format!(
        "typedef {definition};\n\
         static void show{number}(t{number} x) {{ unsigned long long sum = 0; {sums}printf(\"%llx \", sum); }}\n\
         void f{number}(int V) {{\n#define V 5\nstatic t{number} fixed = {contents};\n#undef V\n\
         t{number} local = {contents};\nshow{number}(fixed), show{number}(local);\n{updates}show{number}(local);\n\
         printf(\"in f{number}, %d\\n\", (int)(sizeof local * 100 + _Alignof(t{number})));\n}}\n"
    )
}

fn program(random: &mut Random) -> String {
    let functions: String = (0..40).map(|number| function(random, number)).collect();
    let calls: String = (0..40).map(|number| format!("f{number}(count);\n")).collect();
    format!("{functions}int main(int count, char **words) {{\n{calls}}}\n")
}

#[test]
fn initialisers_and_bit_fields_agree_with_the_judges() {
    agrees_with_judges("initialisers", program);
}
