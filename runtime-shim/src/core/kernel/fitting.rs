//! Chooses, for a launch, a lowering that fits the device, and how many work-items run a block.

use std::fmt;

use super::arguments::local_bytes;
use super::limits::{BLOCK_THREADS, Launch};
use super::needs::usable_lowerings;
use crate::core::discovery::DeviceInfo;
use crate::error::Result;
use crate::manifest::{EmbeddedKernel, KernelManifest, Source};
use crate::opencl::stack_bytes;

/// A driver may take this much of the local memory that it reports, to align what is in it.
const DRIVER_LOCAL_BYTES: usize = 1024;

/// Past this, the variables of a block's threads outgrow a CPU's caches, and then its stack.
const MOST_KEPT_BYTES: u64 = 1 << 20;
/// A group that fails at this size fails for some other reason.
const SMALLEST_GROUP: u32 = 32;

/// What a device allows a group. A kernel's own limits may narrow it.
#[derive(Clone, Copy, Debug)]
pub struct GroupLimits {
    items: u32,
    shape: [u32; 3],
    local_bytes: usize,
    /// The same, for a lowering that declares its dynamic shared memory.
    declared_bytes: usize,
    /// What the private memory of a whole block must fit in, on a CPU.
    stack_bytes: Option<u64>,
    /// What the driver takes of the local memory, where some is sized at launch.
    padding: usize,
    copies_barrier_tails: bool,
    miscompiles_barriers: bool,
}

/// How one launch runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fit {
    /// An index into the kernel's usable lowerings.
    pub lowering: usize,
    /// How many work-items run a block, if the lowering has thread loops.
    pub group: Option<u32>,
}

/// In which kernels one work-item runs a whole block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OneItem {
    Always,
    /// In those that run faster so, and in those of `WhereBuiltSooner`.
    WhereFaster,
    /// In those whose direct form the driver would take too long to build, and those below.
    WhereBuiltSooner,
    /// In those that the driver might otherwise get wrong.
    WhereNeeded,
}

impl GroupLimits {
    pub fn of(info: &DeviceInfo) -> GroupLimits {
        let (own, capped) =
            (&info.properties, |size: usize| size.min(BLOCK_THREADS as usize) as u32);
        GroupLimits {
            items: capped(own.max_required_group_threads),
            shape: own.max_group_shape.map(capped),
            local_bytes: own.local_memory,
            declared_bytes: info.most_declared_local(),
            stack_bytes: info.driver().keeps_group_on_stack.then(|| stack_bytes() as u64 / 8 * 7),
            padding: info.driver().local_memory_padding,
            copies_barrier_tails: info.driver().copies_barrier_tails,
            // A CPU has sub-groups only on demand, to test them, and they need whole groups.
            miscompiles_barriers: info.driver().miscompiles_barriers && info.native.is_none(),
        }
    }

    /// The first lowering that can run a launch, with as many work-items as there is room for.
    pub fn fit<'a>(
        &self,
        lowerings: impl Iterator<Item = &'a KernelManifest>,
        launch: Launch,
    ) -> Option<Fit> {
        let mut roomy = lowerings.enumerate().filter(|(_, it)| self.holds_memory(it, launch));
        let threads = launch.threads() as u32;
        let is_small =
            threads <= self.items && (0..3).all(|axis| launch.block[axis] <= self.shape[axis]);
        let slots = threads.div_ceil(self.items.min(self.shape[0]).max(1));
        let (lowering, manifest) = roomy.find(|(_, it)| is_small || it.thread_loops.is_some())?;
        Some(Fit { lowering, group: manifest.thread_loops.map(|_| threads.div_ceil(slots)) })
    }

    /// A lowering for one work-item a block: if the kernel is one of those meant.
    pub fn fit_one_item<'a>(
        &self,
        lowerings: impl Iterator<Item = &'a KernelManifest>,
        launch: Launch,
        meant: OneItem,
    ) -> Option<Fit> {
        let candidates = lowerings.enumerate().filter(|(_, it)| self.holds_memory(it, launch));
        let rated = candidates.filter_map(|(index, manifest)| {
            let (loops, own) = (manifest.thread_loops?, launch.without_redundant_threads(manifest));
            let kept = loops.kept_bytes * own.threads();
            let is_faster = kept <= MOST_KEPT_BYTES && (loops.gains_on_cpu || own != launch);
            let is_sooner = self.copies_barrier_tails
                && loops.builds_sooner
                && self.stack_bytes.is_none_or(|it| kept <= it / 2);
            let gains = self.needs_one_item(manifest)
                || match meant {
                    OneItem::Always | OneItem::WhereFaster => is_sooner || is_faster,
                    OneItem::WhereBuiltSooner => is_sooner,
                    OneItem::WhereNeeded => false,
                };
            Some((gains, loops.gains_on_cpu, index))
        });
        let (gains, _, lowering) = rated.min_by_key(|(gains, suits, _)| (!gains, !suits))?;
        (gains || meant == OneItem::Always).then_some(Fit { lowering, group: Some(1) })
    }

    pub fn needs_one_item(&self, manifest: &KernelManifest) -> bool {
        self.miscompiles_barriers && manifest.has_barriers
    }

    /// Learns from a launch that the driver refused. Gives whether there is anything left to try.
    pub fn narrow(&mut self, manifest: &KernelManifest, fit: Fit, launch: Launch) -> bool {
        let (local, items) =
            (local_memory(manifest, launch), fit.group.unwrap_or(launch.threads() as u32));
        if local > 0 && local + DRIVER_LOCAL_BYTES > self.local_bytes {
            self.local_bytes = local - 1;
        } else if items > SMALLEST_GROUP {
            self.items = items.next_power_of_two() / 2;
        } else {
            return false;
        }
        true
    }

    /// Takes it that a failed lowering declared too much, if it declares its dynamic shared memory.
    pub fn refuse_declared(&mut self, manifest: &KernelManifest) -> bool {
        let declares = manifest.dynamic_shared_room.is_some();
        if declares {
            self.declared_bytes = manifest.static_shared_bytes as usize - 1;
        }
        declares
    }

    fn holds_memory(&self, manifest: &KernelManifest, launch: Launch) -> bool {
        let is_dynamic =
            |source: &Source| matches!(source, Source::DynamicShared | Source::Scratch { .. });
        let is_padded = manifest.arguments.iter().any(|it| is_dynamic(&it.source));
        let taken = local_memory(manifest, launch) + usize::from(is_padded) * self.padding;
        taken <= manifest.dynamic_shared_room.map_or(self.local_bytes, |_| self.declared_bytes)
            && self.stack_bytes.is_none_or(|it| manifest.private_bytes <= it / launch.threads())
            && manifest.dynamic_shared_room.is_none_or(|it| launch.shared_bytes as u64 <= it)
    }
}

/// The local memory that a group takes.
pub fn local_memory(manifest: &KernelManifest, launch: Launch) -> usize {
    let added = manifest.arguments.iter().map(|argument| local_bytes(&argument.source, launch));
    manifest.static_shared_bytes as usize + added.sum::<usize>()
}

/// A way in which some launches of a kernel are slower on a device than its size would suggest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlowPath {
    /// A block of more threads than this runs with several of them to a work-item.
    LargeBlocks(u32),
    /// Its shared memory lies in a global buffer.
    SharedInGlobal,
    /// The same, in a launch with more dynamic shared memory than this.
    DynamicSharedInGlobal(usize),
    /// Its doubles run in software.
    SoftDoubles,
    /// These functions of doubles lose their precision, as the user has allowed.
    InFloat(Vec<String>),
    /// Its floats' division and square roots are corrected in software.
    SoftDivision,
}

impl fmt::Display for SlowPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            SlowPath::LargeBlocks(most) => {
                write!(out, "a block of over {most} threads runs as loops over them")
            }
            SlowPath::SharedInGlobal => out.write_str("its shared memory moves to a global buffer"),
            SlowPath::DynamicSharedInGlobal(most) => {
                write!(out, "over {most} bytes of dynamic shared memory move to a global buffer")
            }
            SlowPath::SoftDoubles => out.write_str("its doubles run in software"),
            SlowPath::InFloat(functions) => {
                write!(out, "it computes `{}` in float, not in double", functions.join("`, `"))
            }
            SlowPath::SoftDivision => {
                out.write_str("its float division and sqrt are corrected in software")
            }
        }
    }
}

impl DeviceInfo {
    /// The slow paths that a kernel may take here, judged by its largest block. Nothing is built.
    pub fn slow_paths(&self, kernel: &EmbeddedKernel) -> Result<Vec<SlowPath>> {
        let (room, best) = (GroupLimits::of(self), usable_lowerings(self, kernel)?[0]);
        let (manifest, numerics) = (&best.manifest, &best.numerics);
        let threads = manifest.max_block_threads.unwrap_or(BLOCK_THREADS).min(BLOCK_THREADS);
        let is_dynamic = manifest.arguments.iter().any(|it| it.source == Source::DynamicShared);
        let most = room.declared_bytes;
        let memory =
            match room.local_bytes.checked_sub(local_memory(manifest, Launch::new(1, threads))) {
                None => Some(SlowPath::SharedInGlobal),
                Some(_) if !is_dynamic || most >= self.limits().most_shared => None,
                Some(left) => Some(SlowPath::DynamicSharedInGlobal(left + most - room.local_bytes)),
            };
        let blocks = (threads > room.items).then_some(SlowPath::LargeBlocks(room.items));
        let doubles = numerics.soft_doubles.then_some(SlowPath::SoftDoubles);
        let in_float = Some(numerics.in_float.clone()).filter(|it| !it.is_empty());
        let division = numerics.soft_division.then_some(SlowPath::SoftDivision);
        let paths = [blocks, memory, doubles, in_float.map(SlowPath::InFloat), division];
        Ok(paths.into_iter().flatten().collect())
    }
}
