//! Loops and runs of like statements, most of which can be vectorised, over overlapping, misaligned and short arrays.

use super::{Random, agrees_with_judges};
use crate::Project;

const TYPES: &str = "u8 s8 u16 s16 u32 s32 u64 s64 float double";
const KERNELS: usize = 60;

/// Each type has a pool. Pointers of one type overlap, and a `u8` may point into any pool of integers.
const PRELUDE: &str = r#"
typedef unsigned char u8; typedef signed char s8; typedef unsigned short u16; typedef short s16;
typedef unsigned u32; typedef int s32; typedef unsigned long long u64; typedef long long s64;
#define EACH(do) do(u8) do(s8) do(u16) do(s16) do(u32) do(s32) do(u64) do(s64) do(float) do(double)
#define DECLARE(T) T pool_##T[160]; \
    void fill_##T(void) { for (int i = 0; i < 160; i++) pool_##T[i] = (T)0.5 ? (T)((int)(next() % 512) - 200) / 8 : (T)next(); } \
    void sum_##T(void) { for (int i = 0; i < 160; i++) NOTE(T, pool_##T[i]); }
#define NOTE(T, x) ((T)0.5 ? note_real(x) : note(x))
u64 state, sum;
u64 next(void) { state = state * 6364136223846793005u + 1442695040888963407u; return state ^ state >> 29; }
void note(u64 x) { sum = (sum ^ x) * 1000003 + (sum >> 40); }
void note_real(double x) { union { double number; u64 bits; } both = {x}; note(x != x ? 1 : both.bits); }
EACH(DECLARE)
"#;

fn is_real(ty: &str) -> bool {
    ty.len() > 3
}

struct Kernel<'a> {
    random: &'a mut Random,
    /// Of the arrays `a`, `b` and `c`.
    types: [&'static str; 3],
    /// How many of them it reads.
    arrays: usize,
}

impl Kernel<'_> {
    fn element(&mut self, array: usize) -> String {
        let offset = self.random.pick(&["", "", "", "", "", "", " + 1", " + 2", " + 5", " + k"]);
        format!("{}[i{offset}]", ["a", "b", "c"][array])
    }

    fn leaf(&mut self, ty: &'static str) -> String {
        let array = self.random.below(self.arrays);
        let (text, from) = match self.random.below(12) {
            0 => ("x".into(), self.types[0]),
            1 => (self.random.word("i i *b").into(), if is_real(self.types[1]) { "double" } else { "s32" }),
            2 | 3 => (format!("{}", self.random.integer() as i16), "s32"),
            _ => (self.element(array), self.types[array]),
        };
        converted(&text, from, ty)
    }

    fn condition(&mut self, depth: u32) -> String {
        let ty = self.random.pick(&self.types);
        format!("{} {} {}", self.expression(ty, depth), self.random.word("< <= > >= == !="), self.expression(ty, 0))
    }

    /// Signed arithmetic is done only where it cannot overflow.
    fn expression(&mut self, ty: &'static str, depth: u32) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf(ty) };
        let (wide, is_narrow) = (if ty.ends_with("64") { "u64" } else { "u32" }, ty.ends_with(['8', '6']));
        let (left, right) = (self.expression(ty, below), self.expression(ty, below.min(1)));
        let text = match self.random.below(12) {
            0 => return self.leaf(ty),
            1 => format!("({{ {ty} l = {left}, r = {right}; {} ? l : r; }})", self.condition(0)),
            2 => format!("({{ {ty} l = {left}, r = {right}; l {} r ? l : r; }})", self.random.word("< > <= >=")),
            3 => {
                let other = self.random.word(TYPES);
                converted(&self.expression(other, below), other, ty)
            }
            4 if is_real(ty) => format!("{}({left})", self.random.word("- __builtin_fabs")),
            _ if is_real(ty) => format!("{left} {} {right}", self.random.word("+ - * * /")),
            4 => format!("{}({wide}){left}", self.random.word("- ~ !")),
            5 => format!("{left} >> {}", self.random.word("1 3 7 k")),
            6 => format!("({wide}){left} << {}", self.random.word("1 4 9 17 k")),
            7 if is_narrow => format!("({left} + {right} + 1) >> 1"),
            7 => format!("({wide}){left} << 5 | ({wide}){left} >> (8 * sizeof({wide}) - 5)"),
            8 => self.condition(0),
            _ => format!("({wide}){left} {} ({wide}){right}", self.random.word("+ + - * & | ^")),
        };
        format!("({ty})({text})")
    }

    fn store(&mut self, array: usize) -> String {
        let depth = self.random.below(3) as u32;
        format!("{} = {};", self.element(array), self.expression(self.types[array], depth))
    }

    fn reduction(&mut self, ty: &'static str) -> String {
        let term = self.expression(ty, 1);
        match self.random.below(5) {
            0 => format!("{ty} t = {term}; if (t {} total) total = t;", self.random.word("< > <= >=")),
            1 => format!("{ty} t = {term}; if ({}) total += (u64)t;", self.condition(0)),
            _ => format!("total {}= (u64){term};", self.random.word("+ + - ^ | &")),
        }
    }

    fn statements(&mut self, total: &'static str) -> String {
        if self.random.one_in(4) {
            let (store, count) = (self.store(0), self.random.pick(&[2, 4, 4, 8, 16]));
            return (0..count).map(|index| format!("{{ const int i = {index}; {store} }}\n")).collect();
        }
        let body = match self.random.below(6) {
            0 | 1 => self.reduction(total),
            2 => self.store(0) + &self.reduction(total),
            3 => self.store(0) + &self.store(1),
            _ => self.store(0),
        };
        let index = self.random.word("s32 s32 u32 s64 u64 u8 s16");
        match self.random.below(9) {
            0 => format!("for (s32 i = n - 1; i >= 0; i--) {{ {body} }}"),
            1 => format!("{index} i = n; while (i--) {{ {body} }}"),
            2 => format!(
                "const int i = 0; for (; n > 0; n--, a++, b++, c++) {{ {body} }} note(n), note(a == (void *)b);"
            ),
            3 => format!("for ({index} i = 0; i < {}; i++) {{ {body} }}", self.random.word("8 20 32 33")),
            4 => format!(
                "u8 i = 230; a -= 230, b -= 230, c -= 230; for (n %= 21; n--; i++) {{ {} }}",
                body.replace("*b", "i")
            ),
            _ => format!("{index} i; for (i = k; i < n; i++) {{ {body} }} note(i);"),
        }
    }
}

/// A real is first brought into every integer type's range.
fn converted(text: &str, from: &str, to: &str) -> String {
    match is_real(from) && !is_real(to) {
        true => format!("({to})({{ {from} v = {text}; v > 100 ? 100 : v > 0 ? v : 0; }})"),
        false => format!("({to}){text}"),
    }
}

/// A kernel, and a function that tries it on many lengths and places.
fn function(random: &mut Random, number: usize) -> String {
    let first = random.word(TYPES);
    let types @ [a, b, c] = [first, random.word(TYPES), random.word(TYPES)].map(|ty| random.pick(&[first, first, ty]));
    let (total, arrays) = (random.word("u8 s16 u16 u32 s32 s32 u64"), 1 + random.below(3));
    let pools = types.map(|ty| if ty == "u8" && !is_real(a) { a } else { ty });
    let statements = Kernel { random, types, arrays }.statements(total);
    let each_pool = |verb| pools.map(|pool| format!("{verb}_{pool}();")).concat();
    let [in_a, in_b, in_c] = pools;
    format!(
        "__attribute__((noinline)) {total} kernel{number}({a} *a, {b} *b, {c} *c, int n, int k, {a} x) {{\n\
         {total} total = 77;\n{statements}\nreturn total;\n}}\n\
         void try{number}(void) {{\nfor (int n = 0; n < 70; n++) {{\n{}\n\
         int near = next() % 35, far = next() % 2 * 40, k = next() % 4;\n\
         note(kernel{number}(({a} *)pool_{in_a} + 17, ({b} *)pool_{in_b} + near, ({c} *)pool_{in_c} + near / 2 + far, n, k, pool_{a}[n]));\n\
         {}\n}}\nprintf(\"kernel{number} %llx\\n\", sum);\n}}\n",
        each_pool("fill"),
        each_pool("sum")
    )
}

fn program(random: &mut Random) -> String {
    let functions: String = (0..KERNELS).map(|number| function(random, number)).collect();
    let calls: String = (0..KERNELS).map(|number| format!("try{number}();\n")).collect();
    format!("{PRELUDE}{functions}int main(void) {{\n{calls}}}\n")
}

#[test]
fn loops_over_aliased_arrays_agree_with_the_judges() {
    agrees_with_judges("loops", program);
}

#[test]
fn many_of_the_loops_are_vectorised() {
    let source = format!("int printf(const char *, ...);\n{}", program(&mut Random(1)));
    let remarks = Project::new(&[("a.c", &source)]).run("vitric -O2 -w -c -fopt-info-optimized a.c 2>&1");
    assert!(remarks.matches("loop vectorised").count() >= KERNELS / 4 && remarks.contains("as a vector"), "{remarks}");
}
