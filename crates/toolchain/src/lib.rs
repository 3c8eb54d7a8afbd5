//! The library API: runs the stages, owns threads and files.
