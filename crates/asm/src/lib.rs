//! The assembler: directives, expressions, sections and branch relaxation.
