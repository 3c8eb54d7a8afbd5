//! Lexing, macros and includes.
