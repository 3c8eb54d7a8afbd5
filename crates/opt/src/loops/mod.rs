//! The loop passes, and the analysis of induction variables that they share.

pub mod delete;
pub mod hoist;
mod induction;
pub mod reduce;
pub mod rotate;
pub mod unroll;
pub mod widen;
