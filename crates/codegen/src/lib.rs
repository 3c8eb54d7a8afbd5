//! Legalising, calls and frames, register allocation and block layout.
