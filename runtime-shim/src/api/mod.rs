//! The faces of the runtime. Each checks its arguments and calls `state` or `core`.

/// Makes a Rust program link the C functions of the module that this stands in. A library that
/// comes earlier in the link may have their names, and the linker would then pass over the module.
macro_rules! keep_linked {
    () => {
        const _: () = {
            #[used]
            static LINKED: u8 = 0;
        };
    };
}

mod cudart;
mod driver;
#[cfg(not(has_entry_points))]
mod joining;
pub mod typed;
