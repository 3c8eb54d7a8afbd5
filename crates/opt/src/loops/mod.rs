//! The loop passes, and the analysis of induction variables that they share.

pub mod delete;
pub mod hoist;
pub mod induction;
pub mod reduce;
pub mod rotate;
pub mod unroll;
pub mod widen;
