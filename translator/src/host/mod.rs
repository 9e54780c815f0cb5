//! Turns the host pass of a CUDA file into plain C++, and reads back what it launches.
//!
//! Host code belongs to the host compiler: we only replace tokens, and keep every line where it
//! is. `culantro/stubs.h` holds the C++ side of this module.

pub mod attributes;
mod declarations;
mod demangle;
mod edits;

pub mod host_calls;
pub mod image;
pub mod lambdas;
mod launches;
pub mod layouts;
pub mod lenient_names;
#[cfg(feature = "cli")]
pub mod outside_calls;
pub mod pairing;
mod parameters;
mod qualifiers;
mod redeclarations;
pub mod registrations;
#[cfg(feature = "cli")]
pub mod repair;
mod scan;
mod stubs;
pub mod texture_references;

mod variable_templates;
pub mod warp_size;

use crate::diagnostic::Diagnostic;
use crate::front::Unit;
use crate::front::token::Pos;

#[cfg(feature = "cli")]
pub use launches::launched_instances;
pub use qualifiers::QUALIFIERS;

/// The host's half of a CUDA file.
pub struct Rewritten {
    /// Preprocessed C++.
    pub text: Vec<u8>,
    /// A registration's number is an index into these.
    pub definitions: Vec<Definition>,
    /// Where the functions start that may call device functions.
    pub exemptions: Vec<Pos>,
}

/// A kernel or a device variable, by the token of its name in the host pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: Pos,
    pub kind: DefinitionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Kernel,
    Variable,
    /// The one argument of each of its registrations is the address of an instance.
    VariableTemplate,
}

/// Rewrites `text`, from which `unit` was made. Other files may name the device variables of one
/// that `is_relocatable`.
pub fn rewrite(
    text: &[u8],
    unit: &Unit,
    is_relocatable: bool,
) -> Result<Rewritten, Vec<Diagnostic>> {
    let mut edits = edits::Edits::new(&unit.tokens);
    let mut errors = Vec::new();
    lenient_names::rewrite(unit, &mut edits);
    let definitions = declarations::rewrite(unit, is_relocatable, &mut edits, &mut errors);
    qualifiers::rewrite(&unit.tokens, &mut edits, &mut errors);
    launches::rewrite(unit, &mut edits, &mut errors);
    if errors.is_empty() {
        let exemptions = host_calls::exemptions(text, &unit.tokens);
        Ok(Rewritten { text: edits.apply(text), definitions, exemptions })
    } else {
        Err(errors)
    }
}
