//! The flags that a page may give. They may come from a stranger's link, so none may name a file outside the project.
//!
//! This only narrows what the driver's parser is asked to read; it still decides what each flag means.

/// Flags that are allowed with any ending.
const FAMILIES: [&str; 10] = ["-O", "-W", "-f", "-m", "-g", "-std=", "-D", "-U", "-I", "-l"];
/// Members of those families that pass words on to another tool, or load code into another compiler.
const EXCEPTIONS: [&str; 8] = ["-Wl,", "-Wa,", "-Wp,", "-l:", "-fplugin", "-fpass-plugin", "-fuse-ld", "-mllvm"];
const WHOLE: [&str; 11] = [
    "-ansi",
    "-w",
    "-pedantic",
    "-pedantic-errors",
    "-trigraphs",
    "-pthread",
    "-static",
    "-nostdinc",
    "-nostdlib",
    "-nostartfiles",
    "-nodefaultlibs",
];
/// Their value may be the next word.
const WITH_VALUE: [&str; 4] = ["-D", "-U", "-I", "-l"];
/// The parts of the built-in C library. The linker would look for any other on the disk.
const LIBRARIES: [&str; 5] = ["c", "m", "dl", "pthread", "rt"];

fn check(flag: &str) -> Result<(), String> {
    let starts = |starts: &[&str]| starts.iter().any(|start| flag.starts_with(start));
    let is_allowed = match flag.split_at_checked(2) {
        Some(("-D" | "-U", _)) => true,
        Some(("-I", folder)) => folder == "." || crate::project::is_plain_path(folder.trim_end_matches('/')),
        Some(("-l", name)) => LIBRARIES.contains(&name),
        _ => WHOLE.contains(&flag) || starts(&FAMILIES) && !starts(&EXCEPTIONS) && !flag.contains('/'),
    };
    is_allowed.then_some(()).ok_or_else(|| {
        format!("'{flag}' cannot be used in the explorer, where flags may only change how the open files are compiled")
    })
}

/// Splits a line as a shell would, and joins each value to its flag.
pub fn read(line: &str) -> Result<Vec<String>, String> {
    let mut words = shlex::split(line).ok_or("a quote in the flags is not closed")?.into_iter();
    let mut flags = Vec::new();
    while let Some(mut flag) = words.next() {
        if WITH_VALUE.contains(&flag.as_str()) {
            flag += &words
                .next()
                .filter(|value| !value.is_empty())
                .ok_or_else(|| format!("missing argument to '{flag}'"))?;
        }
        check(&flag)?;
        flags.push(flag);
    }
    Ok(flags)
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn flags_that_only_change_the_code_pass() {
        let flags = read("-O2 -Wall -D 'PATH=\"/a b\"' -I include/ -lm -std=c99 -fno-inline").unwrap();
        assert_eq!(flags, ["-O2", "-Wall", "-DPATH=\"/a b\"", "-Iinclude/", "-lm", "-std=c99", "-fno-inline"]);
    }

    #[test]
    fn flags_that_reach_files_are_refused() {
        let refused = "@list|other.c|-o out|-include x.h|-I/etc|-I ../up|-isystem x|--sysroot=x|-MD|-MF x|-L.|-lz|-l:x|\
            -T script|-Wl,-Map=x|-Wp,-MD,x|-Wa,-a=x|-Xlinker x|-fplugin=x.so|-fdump-tree-all=/tmp/x|-B.|-specs=x|-x c|\
            --libc=system|-D ''";
        for line in refused.split('|') {
            assert!(read(line).is_err(), "{line}");
        }
    }
}
