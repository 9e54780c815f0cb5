//! The host's memory that a launch uses, and how long its loops may therefore wait.
//!
//! A loop that polls shadowed memory will never see the host's store, so it must give up. One that
//! polls memory which the host shares may rightly wait for as long as the program likes.

use super::limits::Launch;
use crate::core::discovery::DeviceInfo;
use crate::core::memory::{Joiner, Location, MemoryKind, Shadows, may_poll};
use crate::error::{Code, Result};
use crate::manifest::{KernelManifest, Message, Usage};
use crate::opencl::{DeviceKind, is_only_thread};

/// Limits on the rounds of a wait, as logarithms. See [`crate::manifest::Source::RecordTag`].
const USUAL_LIMIT: u8 = 28;
/// A GPU's round is slower than a CPU's, so this too is some seconds.
const GPU_LIMIT: u8 = 24;
/// For a wait that may be for the host, and may as well be for a block that cannot start.
const LONG_LIMIT: u8 = 31;
pub const NO_LIMIT: u8 = 32;

#[derive(Default)]
pub struct HostMemory {
    pub shadows: Shadows,
    /// It has volatile or atomic reads of pinned or registered memory that it uses in place.
    polls_mapped: bool,
    /// It may have, of that or of managed memory.
    pub may_poll_shared: bool,
    /// It has such reads of pinned or registered memory that is shadowed.
    polls_shadowed: bool,
    /// It writes memory that a program may read while kernels run.
    writes_watched: bool,
}

pub fn has_waits(manifest: &KernelManifest) -> bool {
    manifest.messages.iter().any(|it| matches!(it, Message::Stall { .. }))
}

pub fn talks_with_host(manifest: &KernelManifest) -> bool {
    manifest.has_system_fence || has_waits(manifest)
}

impl HostMemory {
    pub fn add(&mut self, location: &Location, usage: Usage) {
        let is_used = usage.reads || usage.writes;
        let Some(allocation) = location.allocation.filter(|it| is_used && !it.is_freed) else {
            return;
        };
        let is_mapped = matches!(allocation.kind, MemoryKind::Pinned | MemoryKind::Registered);
        self.writes_watched |= usage.writes
            && (is_mapped || !location.is_shadowed && !allocation.kind.is_device_only());
        if location.is_shadowed {
            self.polls_shadowed |= is_mapped && may_poll(usage);
            allocation
                .host_range()
                .into_iter()
                .for_each(|host_range| self.shadows.add(host_range, usage));
        } else if may_poll(usage) && !allocation.kind.is_device_only() {
            self.may_poll_shared = true;
            self.polls_mapped |= is_mapped;
        }
    }

    /// Shadowed bytes come back in no order, so no thread may be polling for a flag among them.
    /// Gives whether the launch must wait for them, to keep its own thread from doing so.
    pub fn guard_flags(&self, manifest: &KernelManifest, can_wait: bool) -> Result<bool> {
        let publishes = manifest.has_system_fence && self.shadows.any(|it| it.writes);
        if publishes && self.shadows.may_reorder_flags() && !(can_wait && is_only_thread()) {
            return Err(Code::NotSupported.because(format!(
                "`{}` has a system fence, but this device cannot share the host's memory, so a \
                 thread that polls could see a flag before what it announces; keep the flag in an \
                 allocation of its own, and the rest of that memory not `volatile`",
                manifest.cuda_name
            )));
        }
        Ok(publishes && can_wait)
    }

    /// Whether the host's atomics could meet the kernel's in a shadow copy. The launch then waits,
    /// so that those of its own thread come later.
    pub fn may_clash(&self, manifest: &KernelManifest) -> bool {
        manifest.has_system_atomics && self.shadows.any(|it| it.writes && may_poll(it))
    }

    /// `None` if the launch talks with the host, and so needs shadow copies of its own.
    pub fn joiner(&self, manifest: &KernelManifest, launch: Launch) -> Option<Joiner> {
        let may_signal = self.writes_watched
            || self.may_poll_shared
            || self.shadows.may_reorder_flags()
            || (launch.blocks(), launch.threads()) == (1, 1);
        let kernel = std::ptr::from_ref(manifest).addr();
        (!self.polls_shadowed && !talks_with_host(manifest))
            .then_some(Joiner { kernel, may_signal })
    }

    pub fn wait_limit(&self, device: &DeviceInfo) -> u8 {
        match self.shadows.any(may_poll) {
            true if device.kind == DeviceKind::Gpu => GPU_LIMIT,
            true => USUAL_LIMIT,
            false if self.polls_mapped || device.tuned().is_some_and(|it| it.waits_end) => NO_LIMIT,
            false if self.may_poll_shared => LONG_LIMIT,
            false => USUAL_LIMIT,
        }
    }
}
