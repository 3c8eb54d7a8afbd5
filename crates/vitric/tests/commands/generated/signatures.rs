//! Functions with random signatures, called from our objects to the judge's and back.

use std::fmt::Write;

use super::{Random, kept, seeds};
use crate::Project;
use crate::support::targets;

const FUNCTIONS: usize = 60;
const RECORDS: usize = 24;

/// Those from `int` on can be variadic arguments.
const SCALARS: [&str; 15] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "float",
    "int",
    "unsigned long",
    "long long",
    "void *",
    "double",
    "long double",
    "_Complex float",
    "_Complex double",
    "_Complex long double",
];
const FIRST_VARIADIC: usize = 6;

#[derive(Clone)]
struct Type {
    name: String,
    /// The path to each scalar in it, and that scalar's type.
    leaves: Vec<(String, &'static str)>,
}

struct Generator {
    random: Random,
    types: Vec<Type>,
    declarations: String,
    callees: String,
    calls: String,
}

impl Generator {
    fn any_type(&mut self, first: usize) -> Type {
        let index = first + self.random.below(self.types.len() - first);
        self.types[index].clone()
    }

    /// Records of one floating type are common, since some conventions pass those in registers.
    fn add_record(&mut self) {
        let is_union = self.random.below(6) == 0;
        let uniform = ["float", "double", "unsigned char"].get(self.random.below(7)).map(|&name| scalar(name));
        let name = format!("{} r{}", if is_union { "union" } else { "struct" }, self.types.len());
        let (mut members, mut leaves) = (String::new(), Vec::new());
        for member in 0..=self.random.below(4) {
            let ty = uniform.clone().unwrap_or_else(|| self.any_type(0));
            let ty = if ty.leaves.len() > 4 { scalar("short") } else { ty };
            let length = (self.random.below(4) == 0).then(|| 1 + self.random.below(3));
            write!(members, "{} m{member}{}; ", ty.name, length.map_or(String::new(), |it| format!("[{it}]"))).unwrap();
            for index in (0..length.unwrap_or(1)).filter(|_| !is_union || member == 0) {
                let element = length.map_or(String::new(), |_| format!("[{index}]"));
                leaves.extend(ty.leaves.iter().map(|(path, leaf)| (format!(".m{member}{element}{path}"), *leaf)));
            }
        }
        let attribute =
            [" __attribute__((packed))", " __attribute__((aligned(8)))"].get(self.random.below(12)).unwrap_or(&"");
        writeln!(self.declarations, "{name} {{ {members}}}{attribute};").unwrap();
        self.types.push(Type { name, leaves });
    }

    /// Statements that fill a variable, and those that check it.
    fn contents(&mut self, variable: &str, ty: &Type) -> (String, String) {
        let (mut fill, mut check) = (format!("  {} {variable};", ty.name), String::from(" "));
        for (path, leaf) in &ty.leaves {
            let (high, low) = (self.random.below(1 << 30), self.random.below(1 << 30));
            let value = match *leaf {
                _ if leaf.starts_with("_Complex") => format!("({leaf})({high}.25 + {low}.5i)"),
                "float" | "double" | "long double" => format!("({leaf}){high}.{low}L"),
                _ => format!("({leaf})0x{:x}{low:08x}", high * 4 + 1),
            };
            write!(fill, " {variable}{path} = {value};").unwrap();
            write!(check, " CHECK({variable}{path}, {value});").unwrap();
        }
        (fill + "\n", check + "\n")
    }

    fn add_function(&mut self, number: usize) {
        let (count, is_variadic) = (1 + self.random.below(14), self.random.below(3) == 0);
        let named = if is_variadic { 1 + self.random.below(count) } else { count };
        let (mut parameters, mut body, mut setup) = (Vec::new(), String::new(), String::new());
        for index in 0..count {
            let ty = self.any_type(if is_variadic && index + 1 >= named { FIRST_VARIADIC } else { 0 });
            if index < named {
                parameters.push(format!("{} a{index}", ty.name));
            } else {
                writeln!(body, "  {0} a{index} = va_arg(rest, {0});", ty.name).unwrap();
            }
            let (fill, check) = self.contents(&format!("a{index}"), &ty);
            (setup, body) = (setup + &fill, body + &check);
        }
        if is_variadic {
            parameters.push("...".into());
            body = format!("  va_list rest; va_start(rest, a{});\n{body}  va_end(rest);\n", named - 1);
        }
        let result = self.any_type(0);
        let (fill, check) = self.contents("result", &result);
        let head = format!("{} f{number}({})", result.name, parameters.join(", "));
        let arguments = (0..count).map(|index| format!("a{index}")).collect::<Vec<_>>().join(", ");
        writeln!(self.declarations, "{head};").unwrap();
        writeln!(self.callees, "{head} {{\n{body}{fill}  return result;\n}}").unwrap();
        writeln!(self.calls, "{{\n{setup}  {} result = f{number}({arguments});\n{check}}}", result.name).unwrap();
    }
}

fn scalar(name: &'static str) -> Type {
    Type { name: name.into(), leaves: vec![(String::new(), name)] }
}

fn program(seed: u64) -> String {
    let (declarations, callees, calls) = Default::default();
    let mut generator =
        Generator { random: Random(seed), types: SCALARS.map(scalar).into(), declarations, callees, calls };
    (0..RECORDS).for_each(|_| generator.add_record());
    (0..FUNCTIONS).for_each(|number| generator.add_function(number));
    let Generator { declarations, callees, calls, .. } = generator;
    format!(
        "#include <stdarg.h>\nint printf(const char *, ...);\n\
         #define CHECK(x, value) if (x != value) printf(\"%s, line %d: %s\\n\", __func__, __LINE__, #x)\n\
         {declarations}#ifdef CALLEE\n{callees}#else\nint main(void) {{\n{calls}printf(\"done\\n\");\n}}\n#endif\n"
    )
}

#[test]
fn calls_agree_with_the_judges() {
    let mut faults = String::new();
    for (seed, target) in seeds(2).flat_map(|seed| targets().map(move |target| (seed, target))) {
        let project = Project::new(&[("calls.c", &program(seed))]);
        let (judge, ours) = (target.judge.join(" "), format!("vitric -w --target={}", target.name));
        project.run(&format!("{judge} -w -c calls.c -o caller.o; {judge} -w -c -DCALLEE calls.c -o callee.o"));
        for options in ["-O0 callee.o", "-O2 callee.o", "-O0 -DCALLEE caller.o", "-O2 -DCALLEE caller.o"] {
            let ran = project.try_run(&format!("{ours} -fchecking calls.c {options}; {} ./a.out", target.runner));
            if (ran.status, ran.stdout.as_str()) != (Some(0), "done\n") {
                let kept = kept("calls", seed, &program(seed));
                writeln!(faults, "{kept} on {} with {options}: {ran:?}", target.name).unwrap();
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}
