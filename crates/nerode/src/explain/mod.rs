//! Models in words and figures.

pub mod contrasts;
pub mod difference;
pub mod figures;
pub mod flow;
pub mod groups;
pub mod likeliest;
pub mod names;
pub mod words;
