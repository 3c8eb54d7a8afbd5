//! Floating arithmetic, comparisons and conversions, on constants and on values that the compiler cannot see.

use super::{Random, agrees_with_judges};

const FLOATS: [&str; 3] = ["float", "double", "long double"];

/// Each with the bounds, themselves outside, of what converts to it.
const INTEGERS: [(&str, &str, &str); 9] = [
    ("_Bool", "-1e30", "1e30"),
    ("signed char", "-129", "128"),
    ("unsigned char", "-1", "256"),
    ("short", "-32769", "32768"),
    ("unsigned short", "-1", "65536"),
    ("int", "-2147483649.", "0x1p31"),
    ("unsigned", "-1", "0x1p32"),
    ("long long", "-0x1.0000000000001p63", "0x1p63"),
    ("unsigned long long", "-1", "0x1p64"),
];

const PRELUDE: &str = r#"
#define HIDE(x) ({ volatile __typeof__(x) hidden = (x); hidden; })
#define TO(type, low, high, x) ({ __typeof__(x) v = (x); v > low && v < high && v >= -0x1p63 ? (type)v : (type)1; })
/* On i386, gcc does not round a converted long long unless it stores it. */
#if defined __i386__ && !defined __VITRIC__
#define ROUNDED HIDE
#else
#define ROUNDED
#endif
void show(int line, long double x) {
    union { double number; unsigned long long bits; } high = {x}, low = {x - high.number};
    printf("%d %llx %llx\n", line, x != x ? 1 : high.bits, low.number != low.number ? 1 : low.bits);
}
"#;

fn hidden(random: &mut Random, text: String) -> String {
    if random.one_in(3) { format!("HIDE({text})") } else { text }
}

fn literal(random: &mut Random) -> String {
    let suffix = random.pick(&["f", "", "L"]);
    match random.below(5) {
        0 => {
            random.word("0. 1. 2. .5 0.1 0x1p-149 0x1p-1074 0x1.fffffep127 1e308 16777217. 0x1p63").to_owned() + suffix
        }
        1 => format!("{}.{}{suffix}", random.integer(), random.word("0 5 4999999 75")),
        2 => format!("0x1.{:x}p{}{suffix}", random.integer(), random.below(140) as i32 - 70),
        _ => format!("{}.{}e{}{suffix}", random.below(100), random.below(1 << 30), random.below(16) as i32 - 8),
    }
}

fn integer(random: &mut Random, depth: u32) -> String {
    let (ty, low, high) = random.pick(&INTEGERS);
    let text = match random.below(if depth == 0 { 1 } else { 3 }) {
        0 => format!("({ty}){}ull", random.integer()),
        1 => format!("TO({ty}, {low}, {high}, {})", number(random, depth - 1)),
        _ => format!(
            "({} {} {})",
            number(random, depth - 1),
            random.word("< <= > >= == != && ||"),
            number(random, depth - 1)
        ),
    };
    hidden(random, text)
}

fn number(random: &mut Random, depth: u32) -> String {
    let inner = |random: &mut Random| number(random, depth - 1);
    let text = match random.below(if depth == 0 { 1 } else { 9 }) {
        0 => literal(random),
        1 => format!("({}){}", random.pick(&FLOATS), inner(random)),
        2 => format!("ROUNDED(({}){})", random.pick(&FLOATS), integer(random, depth - 1)),
        3 => format!("{}({})", random.word("- - __builtin_fabs __builtin_fabsf"), inner(random)),
        4 => format!("({} ? {} : {})", integer(random, depth - 1), inner(random), inner(random)),
        5 => format!("({} {} {})", inner(random), random.word("+ - *"), integer(random, depth - 1)),
        _ => format!("({} {} {})", inner(random), random.word("+ - * /"), inner(random)),
    };
    hidden(random, text)
}

fn program(random: &mut Random) -> String {
    let line = |random: &mut Random| match random.one_in(3) {
        true => format!("printf(\"%d %llx\\n\", __LINE__, (long long){});\n", integer(random, 3)),
        false => format!("show(__LINE__, {});\n", number(random, 3)),
    };
    format!("{PRELUDE}int main(void) {{\n{}}}\n", (0..300).map(|_| line(random)).collect::<String>())
}

#[test]
fn floating_point_agrees_with_the_judges() {
    agrees_with_judges("floats", program);
}
