//! A C toolchain in one binary.

fn main() {}
