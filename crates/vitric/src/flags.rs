//! gcc's options that vitric takes without effect, and those that it refuses by name. `docs/usage.md` lists both.
//!
//! An option may be without effect only if no correct program can tell. Any other unknown option is an error, so
//! that a build system's probes get true answers. A pattern that ends in `*` stands for any ending.

/// Written without `-f` or `-fno-`; both forms are taken.
const SWITCHES_WITHOUT_EFFECT: &str = "\
    align-* asynchronous-unwind-tables branch-probabilities caller-saves code-hoisting crossjumping cse-* dce debug-* \
    defer-pop delete-null-pointer-checks devirtualize diagnostics-* dollars-in-identifiers dse dwarf2-cfi-asm \
    eliminate-unused-debug-* expensive-optimizations fast-math fat-lto-objects finite-math-only gcse* graphite* ident \
    if-conversion2 inline-* ipa-* ivopts jump-tables loop-* lto* math-errno merge-all-constants merge-constants \
    move-loop-invariants partial-inlining peel-loops peephole* plt predictive-commoning \
    prefetch-loop-arrays reciprocal-math record-gcc-switches rename-registers reorder-* rounding-math sched* \
    semantic-interposition show-column signed-zeros split-loops split-paths split-wide-types stack-check \
    strength-reduce thread-jumps tracer trapping-math tree-* unit-at-a-time unroll-all-loops unsafe-math-optimizations \
    unswitch-loops unwind-tables use-linker-plugin var-tracking* vect-cost-model* web working-directory \
    zero-initialized-in-bss associative-math cf-protection*";

const WITHOUT_EFFECT: &str = "\
    -gz* -gno-* -gcolumn-info -gdwarf32 -gstrict-dwarf -grecord-* -gpubnames -ggnu-pubnames -gdwarf-aranges \
    -gsplit-dwarf -gas-loc* -gvariable-location-views* -ginline-points -gstatement-frontiers -gdescribe-dies \
    -gstabs* -gxcoff* -gvms* -gctf* -gbtf -gcodeview -gdwarf64 -gtoggle -ginternal-reset-location-views \
    -pipe -mtune=* -march=* -mfpmath=sse -msse -msse2 -mmmx -mfxsr -mno-avx* -mno-sse3 -mno-ssse3 -mno-sse4* \
    -mcmodel=small -mred-zone -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -mtls-dialect=gnu \
    -fexcess-precision=* -ffp-contract=* -fmessage-length=* -frandom-seed=* -ftls-model=* -ftrack-macro-expansion* \
    -fuse-ld=* -finput-charset=UTF-8 -finput-charset=utf-8 -fexec-charset=UTF-8 -fexec-charset=utf-8 -fsigned-bitfields \
    -fno-exceptions -fno-sanitize* -fno-openmp -fno-trapv -fno-short-wchar -fno-profile-* -fno-ms-extensions \
    -static-libgcc -shared-libgcc -no-canonical-prefixes --param=* -Wa,--noexecstack -Wa,--64";

const REFUSED: [(&str, &str); 8] = [
    ("-fsanitize*", "run the program under valgrind instead"),
    ("--coverage -fprofile-* -ftest-coverage", "valgrind --tool=callgrind shows what ran"),
    ("-p -pg", "profile with perf or valgrind --tool=callgrind instead"),
    ("-fopenmp*", "use POSIX threads, or leave it out to run on one thread"),
    (
        "-mx32 -m16 -mthumb -mv8plus -msoft-float -mfloat-abi=soft*",
        "--target takes x86_64, i386, arm, sparc, ulm or larc",
    ),
    ("-CC", "-C keeps the comments outside macros"),
    ("-fstack-protector-explicit", "-fstack-protector-strong guards the functions at risk"),
    ("-ftrapv", "__builtin_add_overflow and its kin detect overflow"),
];

fn matches(patterns: &str, option: &str) -> bool {
    patterns
        .split(' ')
        .any(|pattern| pattern.strip_suffix('*').map_or(pattern == option, |start| option.starts_with(start)))
}

/// `Ok` if the option can be ignored.
pub fn check_other(option: &str) -> Result<(), String> {
    let switch = option.strip_prefix("-fno-").or_else(|| option.strip_prefix("-f"));
    if matches(WITHOUT_EFFECT, option) || switch.is_some_and(|switch| matches(SWITCHES_WITHOUT_EFFECT, switch)) {
        return Ok(());
    }
    Err(match REFUSED.iter().find(|(patterns, _)| matches(patterns, option)) {
        Some((_, advice)) => format!("'{option}' is not supported; {advice}"),
        None => format!("unrecognized command-line option '{option}'"),
    })
}

/// gcc's warnings for C that vitric does not give.
const OTHER_WARNINGS: &str = "\
    abi* absolute-value address-of-packed-member aggregate-return aggressive-loop-optimizations alloc* analyzer-* \
    arith-conversion array-compare array-parameter* attribute-* bad-function-cast bidi-chars* bool-* c++-compat \
    c11-c2x-compat c90-c99-compat c99-c11-compat cast-* clobbered comment* conversion coverage-* dangling-* date-time \
    designated-init disabled-optimization discarded-array-qualifiers double-promotion duplicate* enum-* error-implicit-* \
    expansion-to-defined fatal-errors float-* format-* frame-* free-nonheap-object if-not-aligned ignored-* \
    infinite-recursion init-self inline int-in-bool-context invalid-* jump-misses-init larger-than* logical-* long-long \
    maybe-uninitialized memset-* misleading-indentation mismatched-dealloc missing-* multistatement-macros \
    nested-externs nonnull* normalized* null-dereference old-style-declaration openmp* overlength-strings \
    override-init* packed* padded pointer-compare psabi redundant-decls restrict scalar-storage-order \
    sequence-point shadow* shift-* sign-conversion sizeof-* stack-* strict-aliasing* strict-overflow* string* suggest-* \
    switch-* sync-nand tautological-compare traditional* trampolines trigraphs trivial-auto-var-init type-limits \
    unreachable-code unsafe-loop-optimizations unsuffixed-float-constants unused-but-set-parameter \
    unused-const-variable* unused-local-typedefs unused-macros use-after-free* variadic-macros \
    vector-operation-performance vla-* volatile-register-var write-strings zero-length-bounds";

pub fn is_other_warning(name: &str) -> bool {
    matches(OTHER_WARNINGS, name)
}
