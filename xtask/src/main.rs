//! Project tasks: tests and benchmarks.

fn main() {}
