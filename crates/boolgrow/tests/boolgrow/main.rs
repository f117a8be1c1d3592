//! The library, through its public interface.

mod main_effects;
mod paper;
mod poly;
mod search;
mod statistics;
