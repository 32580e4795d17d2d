//! Everything of nerode's that touches files: readers, the model file, exports and the report.

#![warn(missing_docs)]

pub mod drawing;
mod error;
pub mod examples;
pub mod export;
mod model_file;
pub mod output;
pub mod page;
mod prefix;
pub mod read;
pub mod teachers;

pub use error::{Error, Result};
pub use model_file::Model;
pub use prefix::Prefix;
