//! The passes that serve the reader. They choose names, leave out what C supplies by itself, and
//! bring back the source's wording.

pub mod elide_conversions;
mod flatten_bases;
pub mod keep_qualifiers;
pub mod melt_wrappers;
pub mod name_constants;
pub mod name_ranks;
pub mod rename;
pub mod resolve_intrinsics;

/// Starts the name of a number's type where a pointer to it may alias any other.
pub const ALIASING_PREFIX: &str = "any_";
/// The name of a double's type on a device without doubles.
pub const SOFT_DOUBLE: &str = "soft_double";
