//! Does several like operations at once, on the lanes of a 16-byte vector.
//!
//! [`loops`] takes its lanes from successive iterations, and [`straight`] from neighbouring stores. Both hand
//! [`expression`] what they store, and it builds the vector code from the few operations of [`lanes`]. Nothing is
//! judged beforehand: the code is built, and thrown away if some step has no vector form or the whole gains too little.

mod body;
mod expression;
mod lanes;
mod linear;
pub mod loops;
mod overlap;
mod reduction;
pub mod straight;
