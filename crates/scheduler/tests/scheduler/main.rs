//! The scheduler through its public interface.

mod rules;
mod threads;
