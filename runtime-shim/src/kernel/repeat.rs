//! The short way for a launch that is like a recent one: it has the same shape and pointers, and
//! differs only in numbers on which the choice of a variant did not rest.

use super::arguments::Sources;
use super::facts::{IndexSet, Variant};
use super::{Form, Kernel, Launch, Launcher, Parameters};
use crate::stream::{Stream, Timing};

/// How many launches a kernel remembers. A loop may pass several buffers or sizes in turn.
const MOST_KNOWN: usize = 8;

/// How a launch ran, where that would do again.
#[derive(Clone, Copy)]
pub struct Route {
    pub variant: Variant,
    /// The integers on which the choice of it rested.
    pub integers: IndexSet,
    /// The launch as its lowering took it.
    pub launch: Launch,
    /// The device's count of them at the time. With any other, pointers may mean something else.
    pub memory_changes: u64,
}

struct Known {
    asked: Launch,
    lowering: usize,
    route: Route,
    /// The bytes of the pointers and integers that decided the route.
    deciders: Vec<u8>,
}

#[derive(Default)]
pub struct RecentLaunches {
    known: Vec<Known>,
    /// The next to be replaced.
    oldest: usize,
    /// The one whose variant has not been given other arguments since.
    last: Option<usize>,
}

impl RecentLaunches {
    pub fn remember(&mut self, asked: Launch, lowering: usize, route: Route, sources: &Sources) {
        let place = self.oldest;
        let spare = self.known.get_mut(place).map(|it| std::mem::take(&mut it.deciders));
        let mut deciders = spare.unwrap_or_default();
        deciders.clear();
        sources.deciders(route.integers).flatten().for_each(|it| deciders.extend_from_slice(it));
        let known = Known { asked, lowering, route, deciders };
        match self.known.get_mut(place) {
            Some(old) => *old = known,
            None => self.known.push(known),
        }
        (self.oldest, self.last) = ((place + 1) % MOST_KNOWN, Some(place));
    }
}

impl Known {
    fn is_like(&self, sources: &Sources) -> bool {
        let mut deciders = sources.deciders(self.route.integers);
        deciders.try_fold(&self.deciders[..], |rest, bytes| rest.strip_prefix(bytes?)).is_some()
    }
}

impl Kernel {
    /// Runs a launch that is like a recent one. `None` if nothing ran, for whatever reason.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    pub(super) unsafe fn repeat(
        &self,
        Launcher { forms, recent, .. }: &mut Launcher,
        stream: &Stream,
        launch: Launch,
        parameters: &dyn Parameters,
    ) -> Option<()> {
        let (device, last) = (self.device(), recent.last.take());
        let state = &mut *device.state().ok()?;
        let place = recent.known.iter().position(|it| {
            let Form { manifest, variables, .. } = &forms[it.lowering];
            (it.asked, it.route.memory_changes) == (launch, state.memory.changes)
                && it.is_like(&Sources { manifest, launch, parameters, variables })
        })?;
        let Known { lowering, route, .. } = &recent.known[place];
        let Form { manifest, variables, builds } = &mut forms[*lowering];
        let sources = Sources { manifest, launch: route.launch, parameters, variables };
        let kernel = &mut builds.variants.get(device.builder(), route.variant).ok()?.kernel;
        if last == Some(place) {
            sources.bind_numbers(kernel).ok()?;
        } else {
            sources.bind(kernel, device.context(), &mut state.memory, None).ok()?;
        }
        let lane = state.lanes.begin(stream.lane).ok()?;
        lane.set_timing(device.context(), Timing::Unneeded).ok()?;
        let queue = lane.queue();
        // SAFETY: the caller vouches for the kernel.
        unsafe { queue.run(kernel, route.launch.range(route.variant.group()), false) }.ok()?;
        if let Err(failure) = self.submit(queue) {
            let _ = state.after_wait::<()>(Err(failure));
        }
        recent.last = Some(place);
        Some(())
    }
}
