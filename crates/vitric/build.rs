//! Links the binary statically where glibc allows it. Loading shared libraries would cost each compilation 0.3 ms,
//! a tenth of the time that a typical file takes.
//!
//! `-C target-feature=+crt-static` does this too, but `cargo install --git` would not see it in a configuration
//! file. So each shared library that Rust asks for is shadowed by a linker script that names its archive.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SHADOWS: [(&str, &str); 3] = [
    ("c", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("gcc_s", "INPUT(-l:libgcc_eh.a)"),
    ("m", "INPUT(-l:libm.a)"),
];

fn has_archive(name: &str) -> bool {
    let answer = Command::new("cc").arg(format!("-print-file-name={name}")).output();
    answer.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_absolute())
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    // The limits on nesting count on a stack as large as Linux gives.
    if variable("TARGET").ends_with("-windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
    let is_native_glibc = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("-linux-gnu");
    let is_static_already = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !is_native_glibc || is_static_already || !["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(has_archive) {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (library, script) in SHADOWS {
        fs::write(folder.join(format!("lib{library}.so")), script)?;
    }
    for argument in [&format!("-L{}", folder.display()), "-static", "-no-pie", "-Wl,--eh-frame-hdr"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}
