//! The fuzzer, which `cargo xtask fuzz` builds and runs. `SUBJECT` names what to fuzz, and `SEEDS` a folder to which
//! the first corpus is written.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
static SUBJECT: std::sync::LazyLock<vitric_fuzz::Subject> = std::sync::LazyLock::new(vitric_fuzz::Subject::prepare);

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(init: { let _ = *SUBJECT; }, |input: &[u8]| SUBJECT.attempt(input));

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    SUBJECT.mutate(buffer, size, most, seed).unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(buffer, size, most))
});

#[cfg(not(fuzzing))]
fn main() -> Result<(), &'static str> {
    Err("this program works only when 'cargo xtask fuzz' has built it")
}
