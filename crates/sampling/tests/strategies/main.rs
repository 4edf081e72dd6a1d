//! Every strategy, through the public seam, against integrands with known means.

mod auto;
mod harness;
mod patterns;
mod promises;
mod shared_points;
mod wrappers;
