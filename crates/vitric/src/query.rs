//! Questions about the compiler itself, which people and build systems ask.

use toolchain::Options;

const VERSION: &str = concat!("vitric ", env!("CARGO_PKG_VERSION"));
/// The gcc that `__GNUC__` claims.
const GCC_VERSION: &str = "12.2.0";

pub fn is_query(option: &str) -> bool {
    matches!(option, "--help" | "-h" | "--version")
        || ["-dump", "-print-", "--print-"].iter().any(|start| option.starts_with(start))
}

/// libtool and Meson choose a linker's options by these words.
pub const LINKER_VERSION: &str = concat!("vitric ld ", env!("CARGO_PKG_VERSION"), " (compatible with GNU ld 2.40)");

pub fn answer(query: &str, options: &Options) -> Result<String, String> {
    let triple = options.target.facts().triple;
    let (name, value) = query.split_once('=').unwrap_or((query, ""));
    Ok(match name.trim_start_matches('-') {
        "help" | "h" => include_str!("help.txt").trim_end().into(),
        // Meson takes a compiler for gcc by the name of its publisher.
        "version" => format!(
            "{VERSION}\nTakes the options and extensions of gcc {GCC_VERSION}, but is not from the Free Software Foundation."
        ),
        "dumpversion" => GCC_VERSION.split('.').take(1).collect(),
        "dumpfullversion" => GCC_VERSION.into(),
        "dumpmachine" | "print-multiarch" => triple.into(),
        "print-sysroot" => options.sysroot.clone(),
        "print-multi-directory" => ".".into(),
        "print-multi-os-directory" => "../lib".into(),
        "print-multi-lib" => ".;".into(),
        "print-prog-name" => value.into(),
        "print-libgcc-file-name" => find_library("libgcc.a", options),
        "print-file-name" => find_library(value, options),
        "print-search-dirs" => format!("install: \nprograms: =\nlibraries: ={}", options.library_dirs().join(":")),
        _ => return Err(format!("unrecognized command-line option '{query}'")),
    })
}

/// As in gcc, the answer for a file that is not found is its name.
fn find_library(name: &str, options: &Options) -> String {
    options.find_library_file(name).unwrap_or_else(|| name.into())
}

/// What `-v` prints. CMake and editors read the search path from it.
pub fn verbose(options: &Options, has_sources: bool) -> String {
    let mut text =
        format!("{VERSION} (compatible with gcc version {GCC_VERSION})\nTarget: {}\n", options.target.facts().triple);
    if has_sources {
        let search = options.complete_preprocess();
        let lines = |folders: &[String]| folders.iter().flat_map(|folder| [" ", folder, "\n"]).collect::<String>();
        text += &format!("#include \"...\" search starts here:\n{}", lines(&search.quote_dirs));
        let angled = [search.include_dirs, search.system_dirs, search.late_dirs].concat();
        text += &format!("#include <...> search starts here:\n{}End of search list.\n", lines(&angled));
    }
    text
}
