//! The draws that take no light: cards, lines and backdrops.

pub mod backdrop;
pub mod card;
pub mod lines;
