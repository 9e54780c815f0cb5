//! The fast path for a launch that is like a recent one: it has the same shape and pointers, and
//! differs only in numbers on which the choice of a variant did not rest.
//!
//! It reads neither the manifest nor the table of allocations. Between launches a program's own
//! work pushes those out of the host's caches, and fetching them would take several microseconds.

use super::arguments::{Piece, Sources};
use super::facts::{IndexSet, Integer, Variant};
use super::variants::Variants;
use super::{Builds, Kernel, Launch, Launcher, Parameters};
use crate::core::stream::{Stream, Timing};
use crate::manifest::{Argument, Source};
use crate::opencl::{self, padded_word};

/// How many launches a kernel remembers. A network passes it the weights of each layer in turn.
const MOST_KNOWN: usize = 512;
/// How many of those may have the same pointers and grid. Looking through them takes time.
const MOST_ALIKE: usize = 8;

const POINTER: u64 = size_of::<usize>() as u64;
/// 2^64 over it. A product with this has well mixed high bits.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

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
    lowering: usize,
    /// The variant's place among the lowering's builds.
    build: usize,
    range: [[usize; 3]; 2],
    /// Where it passes constants by value, the count of their changes at the time.
    constant_changes: Option<u64>,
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
    /// It is the same in every launch of the variant, until a constant changes.
    Keep,
}

#[derive(Default)]
pub struct LaunchCache {
    /// A hash of each known launch's pointers and grid.
    hashes: Vec<u32>,
    /// Any past those are kept only for their room.
    known: Vec<Known>,
    /// Where the kernel's pointers lie.
    pointers: Vec<Piece>,
    memory_changes: u64,
    /// How many have been replaced.
    replaced: usize,
}

impl LaunchCache {
    fn hash(&self, launch: Launch, parameters: &dyn Parameters) -> u32 {
        let word = |it: &Piece| it.of(parameters).and_then(padded_word).map(u64::from_ne_bytes);
        let words = self.pointers.iter().filter_map(word).chain(launch.grid.map(u64::from));
        let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(GOLDEN_RATIO);
        (words.fold(0, mix) >> 32) as u32
    }

    fn alike(&self, hash: u32) -> impl Iterator<Item = usize> {
        self.hashes.iter().enumerate().filter(move |it| *it.1 == hash).map(|it| it.0)
    }

    /// Where a new launch goes.
    fn place_for(&mut self, hash: u32) -> usize {
        let is_crowded = self.alike(hash).count() >= MOST_ALIKE;
        if !is_crowded && self.hashes.len() < MOST_KNOWN {
            self.hashes.push(hash);
            return self.hashes.len() - 1;
        }
        self.replaced += 1;
        let alike = self.alike(hash).nth(self.replaced % MOST_ALIKE).filter(|_| is_crowded);
        let place = alike.unwrap_or(self.replaced % MOST_KNOWN);
        self.hashes[place] = hash;
        place
    }

    /// Takes in the launch that has just run, while its variant still has its arguments.
    pub fn remember(
        &mut self,
        asked: Launch,
        (lowering, variants): (usize, &Variants),
        LaunchPlan { variant, integers, memory_changes }: LaunchPlan,
        sources: &Sources,
    ) -> Option<()> {
        let (build, kernel) = variants.find_built(variant)?;
        if self.hashes.is_empty() || self.memory_changes != memory_changes {
            let pointer = |it: &Argument| match it.source {
                Source::Buffer { parameter, offset, .. } => {
                    sources.piece(parameter, offset, POINTER).ok()
                }
                _ => None,
            };
            self.hashes.clear();
            self.pointers.clear();
            self.pointers.extend(sources.manifest.arguments.iter().filter_map(pointer));
            self.memory_changes = memory_changes;
        }
        let place = self.place_for(self.hash(asked, sources.parameters));
        let old = self.known.get_mut(place);
        let mut lists = old.map(|it| std::mem::take(&mut it.lists)).unwrap_or_default();
        if lists.fill(sources, (variant, integers), kernel).is_none() {
            self.hashes.clear();
            return None;
        }
        let range = variant.range(sources.launch);
        let constants = sources.constants.as_ref().filter(|_| variant.passes_constants());
        let constant_changes = constants.map(|it| it.changes);
        let known = Known { asked, lowering, build, range, constant_changes, lists };
        match self.known.get_mut(place) {
            Some(old) => *old = known,
            None => self.known.push(known),
        }
        Some(())
    }
}

impl Lists {
    fn fill(
        &mut self,
        sources: &Sources,
        (variant, fixed): (Variant, IndexSet),
        kernel: &opencl::Kernel,
    ) -> Option<()> {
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
                    let piece = sources.piece(parameter, offset, POINTER).ok()?;
                    (restore()?, Some(piece))
                }
                _ if sources.passed_constant(&argument.source, variant).is_some() => {
                    (Step::Keep, None)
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
        let hash = (cache.memory_changes == state.memory.changes)
            .then(|| cache.hash(launch, parameters))?;
        let is_current = |changes| changes == self.module.known_values().changes();
        let suits = |it: &&Known| {
            it.asked == launch
                && it.lists.suit(parameters)
                && it.constant_changes.is_none_or(is_current)
        };
        let known = cache.alike(hash).map(|place| &cache.known[place]).find(suits)?;
        let Builds { variants, autotuner, .. } = &mut forms[known.lowering].builds;
        if !autotuner.may_repeat(variants, launch.blocks()) {
            cache.hashes.clear();
            return None;
        }
        let kernel = variants.kernel_at(known.build)?;
        for (index, step) in known.lists.steps.iter().enumerate() {
            match *step {
                Step::Read(piece) => kernel.set_bytes(index, piece.of(parameters)?),
                // SAFETY: no allocation has ended or moved since, so its buffer is alive.
                Step::Restore(argument) => unsafe { kernel.restore(index, argument) },
                Step::Keep => Ok(()),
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
