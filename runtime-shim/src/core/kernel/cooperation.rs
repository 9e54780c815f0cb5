//! Cooperative launches, whose blocks may wait for one another at a barrier of the grid.
//!
//! A lowering either has them all run at once and wait on a counter, or has one work-group run them
//! in turn, keeping the others in a buffer.

use super::{Kernel, Launch};
use crate::error::{Code, Result};
use crate::manifest::{KernelManifest, Source};

pub fn has_grid_counter(manifest: &KernelManifest) -> bool {
    manifest.arguments.iter().any(|it| it.source == Source::GridCounter)
}

/// The bytes that a block is kept in between its turns. `None` if blocks do not take turns.
pub fn saved_block_bytes(manifest: &KernelManifest, launch: Launch) -> Option<u64> {
    manifest.arguments.iter().find_map(|argument| match argument.source {
        Source::SavedBlocks { thread_bytes, shared_bytes, align } => {
            let bytes = thread_bytes * launch.threads() + shared_bytes + launch.shared_bytes as u64;
            Some(bytes.next_multiple_of(align.max(1)))
        }
        _ => None,
    })
}

impl Launch {
    /// The same launch, with only the blocks that have a work-group of their own in a lowering.
    pub(super) fn without_blocks_in_turn(self, manifest: &KernelManifest) -> Launch {
        let takes_turns = self.is_cooperative && saved_block_bytes(manifest, self).is_some();
        if takes_turns { Launch { grid: [1; 3], ..self } } else { self }
    }
}

impl Kernel {
    /// Checks that all the blocks of a valid launch can be resident together.
    pub(super) fn check_residence(&self, launch: Launch) -> Result<()> {
        let each = self.blocks_per_unit(launch.threads() as u32, launch.shared_bytes);
        let most = u64::from(each) * u64::from(self.device().info().properties.compute_units);
        let (name, blocks) = (&self.manifest.cuda_name, launch.blocks());
        if blocks > most {
            return Err(Code::CooperativeLaunchTooLarge.because(format!(
                "cannot launch `{name}`: its cooperative grid has {blocks} blocks, and the device \
                 holds {most} at once"
            )));
        }
        Ok(())
    }
}
