//! What each intrinsic is in OpenCL: one of its own functions, or a helper in a `.cl` file.
//!
//! `library.rs` describes the format of those files. An intrinsic takes and gives only numbers and
//! pointers, and a call must give each argument its exact type, since OpenCL overloads by type.

mod definition;
mod library;
mod names;
mod requirements;
mod reserved;
mod substitutes;
#[cfg(test)]
mod tests;

pub use definition::{Helper, Style};
pub use library::{identifiers, signature};
pub use names::{find, function, name};
pub use reserved::{is_reserved, is_reserved_for_fields};
pub use substitutes::{Family, c_name, computes_in_double, has_native_form, spilled, substitute};

use crate::ir::{Intrinsic, Space};
use crate::profile::{Dialect, Profile};
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

/// `spaces` has one entry for each pointer argument. `None` if the intrinsic has no text for the
/// profile, or cannot work in those spaces, as an atomic cannot in private memory.
pub fn resolve(intrinsic: Intrinsic, profile: &Profile, spaces: &[Space]) -> Option<Arc<Helper>> {
    type Known = FxHashMap<(Intrinsic, Dialect, Vec<Space>), Option<Arc<Helper>>>;
    static KNOWN: LazyLock<RwLock<Known>> = LazyLock::new(RwLock::default);
    // An atomic's operand is its first pointer. Any later one may lead to a thread's own state.
    let mut checked = spaces.iter().enumerate().filter(|it| it.0 == 0 || *it.1 != Space::Private);
    if !checked.all(|(_, space)| accepts(intrinsic, *space)) {
        return None;
    }
    let key = (intrinsic, profile.dialect, spaces.to_vec());
    if let Some(known) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return known.clone();
    }
    let helper = Helper::parse(intrinsic, profile, spaces).map(Arc::new);
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).insert(key, helper.clone());
    helper
}

fn accepts(intrinsic: Intrinsic, space: Space) -> bool {
    let effects = intrinsic.effects();
    match space {
        Space::Global | Space::Local => true,
        Space::Private => !(effects.writes && effects.synchronizes),
        Space::Constant => effects.reads && !effects.synchronizes || !effects.writes,
        Space::Unknown | Space::Address => false,
    }
}
