//! Parsing, types, checks, constant evaluation and layout.
