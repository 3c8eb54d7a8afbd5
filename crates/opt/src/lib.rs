//! The optimisation passes.
