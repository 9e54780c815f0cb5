//! The faces of the runtime. Each checks its arguments and calls `state` or `core`.

mod cudart;
mod driver;
pub mod typed;
