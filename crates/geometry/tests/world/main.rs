//! Holds compiled worlds against closed forms and a brute-force `f64` reference, at every SIMD level.

mod booleans;
mod convex;
mod crowds;
mod frames;
mod generate;
mod limits;
mod objects;
mod random;
mod reference;
mod sets;
mod tester;
mod vast;
