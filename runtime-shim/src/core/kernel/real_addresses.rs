//! What a launch needs on a device whose addresses are real.
//!
//! A kernel follows a stored pointer as it is, once the driver has been told of every block. Only
//! shadowed memory lies elsewhere. A kernel that may reach some is built again, to look each
//! address up in a table of the launch's shadow copies.
//!
//! Pinned and managed memory are shadowed too, for a kernel that asks more of them than the device
//! can do in place.

use super::arguments::Sources;
use super::host_memory::talks_with_host;
use super::variants::{Built, Variants};
use super::{Autotuner, Builds};
use crate::core::device::DeviceState;
use crate::core::memory::{Memory, MemoryKind, Shadows};
use crate::error::Result;
use crate::manifest::{KernelManifest, Lowering};
use crate::opencl::{Buffer, Context, Reach};

const TABLE_HOOK: &str = "#define CULANTRO_SHADOW_TABLE\n";
/// No heap has this version.
const STALE: u64 = u64::MAX;

/// What a kernel may ask of host memory that it uses in place.
#[derive(Clone, Copy)]
pub struct Demands {
    reach: Reach,
    /// With a fence, it may read a flag of the host's and then what that announces.
    has_fence: bool,
}

impl Demands {
    pub fn of(Lowering { manifest, text, .. }: &Lowering) -> Demands {
        // Every atomic function, OpenCL's or a vendor's, has this in its name.
        let has_atomics = text.contains("atom") || text.contains("Atom");
        let reach = match talks_with_host(manifest) {
            true => Reach::Coherent,
            false if has_atomics => Reach::Atomic,
            false => Reach::Plain,
        };
        Demands { reach, has_fence: text.contains("threadfence(") }
    }
}

/// The table, for a kernel that was built to look in one.
pub fn shadow_table(shadows: &Shadows, context: &Context) -> Result<Buffer> {
    let bytes = Vec::from_iter(shadows.table(context)?.into_iter().flat_map(usize::to_ne_bytes));
    Ok(Buffer::holding(context, &bytes)?)
}

impl Builds {
    pub(super) fn has_shadow_table(&self) -> bool {
        self.variants.lowering.text.starts_with(TABLE_HOOK)
    }

    /// Has the kernel look addresses up from now on. Gives whether its builds were dropped for that.
    pub(super) fn add_shadow_table(&mut self) -> bool {
        if self.has_shadow_table() {
            return false;
        }
        let mut lowering = Lowering::clone(&self.variants.lowering);
        lowering.text.insert_str(0, TABLE_HOOK);
        (self.variants, self.autotuner) = (Variants::new(lowering), Autotuner::default());
        true
    }
}

impl Sources<'_> {
    /// The value for `avoids_host_memory`. A kernel does nothing but load and store through a
    /// pointer that may be `restrict`, unless it has a system fence.
    pub fn must_avoid_host_memory(&self, memory: &Memory, demands: Demands) -> Result<bool> {
        let KernelManifest { follows_addresses, follows_only_textures, has_system_fence, .. } =
            *self.manifest;
        let mut must =
            follows_addresses && !follows_only_textures && memory.falls_short_of(demands.reach);
        let pointers = self.followed_pointers()?;
        for (address, usage) in pointers.filter(|(_, it)| has_system_fence || !it.is_plain()) {
            if memory.falls_short_of(demands.reach) {
                memory.check_not_near_host(address)?;
            }
            let reach = match memory.near(address).map(|it| it.kind) {
                Some(MemoryKind::Pinned) if demands.has_fence && usage.reads => Reach::Coherent,
                Some(MemoryKind::Pinned | MemoryKind::Managed) => demands.reach,
                _ => Reach::Plain,
            };
            must |= memory.falls_short_of(reach);
        }
        Ok(must)
    }

    /// Whether stored pointers may lead the kernel to shadowed memory.
    pub fn needs_shadow_table(&self, state: &mut DeviceState) -> Result<bool> {
        if !self.manifest.follows_addresses {
            return Ok(false);
        }
        state.gather_heap()?;
        Ok(self.shadowed_in_heap(&state.memory).next().is_some())
    }

    /// Tells the driver of every block, if the kernel may reach more than its arguments' own. That
    /// keeps them resident, and orders the kernel after others that use them.
    pub fn declare_blocks(
        &self,
        state: &mut DeviceState,
        built: &mut Built,
        shadows: &Shadows,
        context: &Context,
    ) -> Result<()> {
        // A list that was once given must not come to name a block that has gone.
        let is_due = self.manifest.follows_addresses || built.declared_heap != 0;
        if !state.memory.has_real_addresses() || !is_due && !self.has_stray(&state.memory)? {
            return Ok(());
        }
        state.gather_heap()?;
        let Some(heap) = state.memory.heap() else { return Ok(()) };
        if heap.version != built.declared_heap || !shadows.is_empty() {
            built.declared_heap = STALE;
            built.kernel.declare(&[&heap.blocks[..], &shadows.blocks(context)?].concat())?;
            built.declared_heap = if shadows.is_empty() { heap.version } else { STALE };
        }
        Ok(())
    }

    /// Whether it follows a pointer that lies outside every allocation.
    fn has_stray(&self, memory: &Memory) -> Result<bool> {
        Ok(self.followed_pointers()?.any(|(address, _)| memory.near(address).is_none()))
    }
}
