//! What every other crate of Flyby stands on: places in a text, errors, limits, a project's files, and the cache.

pub mod accents;
pub mod asset;
mod budget;
mod cache;
mod error;
pub mod limits;
mod ordering;
mod source;
mod suggest;
mod wording;

pub use budget::{Budget, Cost};
pub use cache::{Cache, Cached, fingerprint};
pub use error::{Error, Located, Result};
pub use ordering::Ordered;
pub use source::{Source, Span};
pub use suggest::{did_you_mean, one_of};
pub use wording::{counted, quoted};
