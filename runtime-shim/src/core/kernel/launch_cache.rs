//! The fast path for a launch that is like a recent one: it has the same shape and pointers, and
//! differs only in numbers on which the choice of a variant did not rest.
//!
//! It reads neither the manifest nor the table of allocations. Between launches a program's own
//! work pushes those out of the host's caches, and fetching them would take several microseconds.

use std::collections::VecDeque;

use super::arguments::{Piece, Sources};
use super::facts::{IndexSet, Integer, Variant};
use super::variants::Variants;
use super::{Builds, Kernel, Launch, Launcher, Parameters};
use crate::core::stream::{Stream, Timing};
use crate::manifest::Source;
use crate::opencl::{self, padded_word};

/// How many launches a kernel remembers. A loop may pass several buffers or sizes in turn.
const MOST_KNOWN: usize = 8;

/// How a launch ran, where that would do again.
#[derive(Clone, Copy)]
pub struct LaunchPlan {
    pub variant: Variant,
    /// The integers on which the choice of it rested.
    pub integers: IndexSet,
    /// The device's count of them at the time. With any other, pointers may mean something else.
    pub memory_changes: u64,
}

struct Known {
    asked: Launch,
    memory_changes: u64,
    lowering: usize,
    /// The variant's place among the lowering's builds.
    build: usize,
    range: [[usize; 3]; 2],
    lists: Lists,
}

/// They keep their room for the next launch that is remembered.
#[derive(Default)]
struct Lists {
    /// The pointers and integers that decided the plan, and what they were.
    deciders: Vec<(Piece, [u8; 8])>,
    /// One for each argument.
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
enum Step {
    Read(Piece),
    Restore(opencl::Argument),
}

#[derive(Default)]
pub struct LaunchCache {
    /// The oldest comes first.
    known: VecDeque<Known>,
}

impl LaunchCache {
    /// Takes in the launch that has just run, while its variant still has its arguments.
    pub fn remember(
        &mut self,
        asked: Launch,
        (lowering, variants): (usize, &Variants),
        LaunchPlan { variant, integers, memory_changes }: LaunchPlan,
        sources: &Sources,
    ) -> Option<()> {
        let (build, kernel) = variants.find_built(variant)?;
        let oldest = (self.known.len() == MOST_KNOWN).then(|| self.known.pop_front()).flatten();
        let mut lists = oldest.map(|it| it.lists).unwrap_or_default();
        lists.fill(sources, integers, kernel)?;
        let range = sources.launch.range(variant.group());
        self.known.push_back(Known { asked, memory_changes, lowering, build, range, lists });
        Some(())
    }
}

impl Lists {
    fn fill(&mut self, sources: &Sources, fixed: IndexSet, kernel: &opencl::Kernel) -> Option<()> {
        self.deciders.clear();
        self.steps.clear();
        for (index, argument) in sources.manifest.arguments.iter().enumerate() {
            let restore = || kernel.argument(index).map(Step::Restore);
            let (step, decider) = match argument.source {
                Source::Bytes { parameter, offset, size } => {
                    let piece = sources.piece(parameter, offset, size).ok()?;
                    let decides = fixed.contains(Integer::Argument(index as u32));
                    (Step::Read(piece), decides.then_some(piece))
                }
                Source::Buffer { parameter, offset, .. }
                | Source::BufferOffset { parameter, offset } => {
                    let piece = sources.piece(parameter, offset, size_of::<usize>() as u64).ok()?;
                    (restore()?, Some(piece))
                }
                _ => (restore()?, None),
            };
            self.steps.push(step);
            if let Some(piece) = decider {
                self.deciders.push((piece, padded_word(piece.of(sources.parameters)?)?));
            }
        }
        self.deciders.dedup();
        Some(())
    }

    fn suit(&self, parameters: &dyn Parameters) -> bool {
        self.deciders.iter().all(|&(it, was)| it.of(parameters).and_then(padded_word) == Some(was))
    }
}

impl Kernel {
    /// Runs a launch that is like a recent one. `None` if nothing ran, for whatever reason.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    pub(super) unsafe fn launch_cached(
        &self,
        Launcher { forms, cache, .. }: &mut Launcher,
        stream: &Stream,
        launch: Launch,
        parameters: &dyn Parameters,
    ) -> Option<()> {
        let device = self.device();
        let state = &mut *device.state().ok()?;
        let known = cache.known.iter().rfind(|it| {
            (it.asked, it.memory_changes) == (launch, state.memory.changes)
                && it.lists.suit(parameters)
        })?;
        let Builds { variants, autotuner, .. } = &mut forms[known.lowering].builds;
        if !autotuner.may_repeat(variants, launch.blocks()) {
            cache.known.clear();
            return None;
        }
        let kernel = variants.kernel_at(known.build)?;
        for (index, step) in known.lists.steps.iter().enumerate() {
            match *step {
                Step::Read(piece) => kernel.set_bytes(index, piece.of(parameters)?),
                // SAFETY: no allocation has ended or moved since, so its buffer is alive.
                Step::Restore(argument) => unsafe { kernel.restore(index, argument) },
            }
            .ok()?;
        }
        let stream_queue = state.queues.begin(stream.id).ok()?;
        stream_queue.set_timing(device.context(), Timing::Unneeded).ok()?;
        let queue = stream_queue.queue();
        // SAFETY: the caller vouches for the kernel.
        unsafe { queue.run(kernel, known.range, false) }.ok()?;
        if let Err(failure) = self.submit(queue) {
            let _ = state.after_wait::<()>(Err(failure));
        }
        Some(())
    }
}
