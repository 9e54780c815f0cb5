//! The autotuner: chooses a variant for each launch, by timing the candidates on the program's own
//! launches.
//!
//! Launches are compared only with others of the same class. The first runs the general kernel,
//! while the others wait in the tuning queue; each is then timed a few times. The timings are
//! cached, so a search goes on from run to run, even for a kernel that is launched only once.

mod hot_values;
mod search;
mod timings;

use std::sync::{Arc, Mutex};

use hot_values::Frequency;
pub use search::Search;
use search::Stage;

use super::builder::Builder;
use super::facts::{Facts, IndexSet, Values, Variant};
use super::variants::Variants;
use crate::lock;
use crate::opencl::Event;

/// Past this many launch classes, a kernel's new ones get the general variant.
const MOST_SEARCHES: usize = 64;

/// Launches that are alike enough to be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct LaunchClass {
    /// It has values only if they are a hot set.
    facts: Facts,
    /// Grids in one class differ in size by less than four times.
    grid_class: u32,
}

/// A timed launch.
pub struct Sample {
    pub variant: Variant,
    pub event: Arc<Event>,
    pub blocks: u64,
}

/// What to run.
#[derive(Clone, Copy)]
pub struct Choice {
    pub variant: Variant,
    /// The launch is to be given to [`Autotuner::add`].
    pub is_timed: bool,
    /// The integers that another launch must share with this one to get the same choice. `None` if
    /// it might get another anyway.
    pub rests_on: Option<IndexSet>,
}

impl Choice {
    pub fn untimed(variant: Variant) -> Choice {
        Choice { variant, is_timed: false, rests_on: Some(variant.values().integers) }
    }

    pub fn for_now(variant: Variant) -> Choice {
        Choice { variant, is_timed: false, rests_on: None }
    }
}

/// The searches of one kernel. The builder shares each, to save it.
#[derive(Default)]
pub struct Autotuner {
    searches: Vec<(LaunchClass, Arc<Mutex<Search>>)>,
    /// The one that made the last choice.
    current: usize,
    /// The blocks that are yet to go on the kernel's account.
    blocks: u64,
    /// The launches that have gone by without a choice.
    repeats: u64,
    has_dormant: bool,
}

impl Autotuner {
    /// Counts a launch that repeats an earlier choice. Gives `false` if all choices are to be made
    /// again: a variant has come, or the kernel may have earned one.
    pub fn may_repeat(&mut self, variants: &Variants, blocks: u64) -> bool {
        self.blocks = self.blocks.saturating_add(blocks);
        self.repeats += 1;
        let is_due = || self.repeats.is_power_of_two() || variants.account.take_news();
        let wakes = self.has_dormant && is_due();
        self.has_dormant &= !wakes;
        !wakes
    }

    pub fn choose(
        &mut self,
        builder: &Arc<Builder>,
        variants: &mut Variants,
        facts: Facts,
        blocks: u64,
    ) -> Choice {
        let shape = Facts { values: Values::default(), ..facts };
        let broad = LaunchClass { facts: shape, grid_class: blocks.ilog(4) };
        let Some(index) = self.find_search(builder, variants, broad) else {
            return Choice::untimed(Variant::General);
        };
        let frequency = lock(&self.searches[index].1).frequency(&facts.values);
        let hot = (frequency == Frequency::Hot).then_some(LaunchClass { facts, ..broad });
        self.current = hot.and_then(|it| self.find_search(builder, variants, it)).unwrap_or(index);
        let search = &self.searches[self.current].1;
        let (choice, stage) = lock(search).choose(builder, variants, &facts.values, blocks);
        self.blocks = self.blocks.saturating_add(blocks);
        if let Some(time) = lock(search).time_of(self.blocks) {
            variants.account.add_use(time);
            self.blocks = 0;
        }
        match stage {
            Stage::JustEnded => builder.save_soon(search),
            Stage::Dormant if !std::mem::replace(&mut self.has_dormant, true) => {
                builder.tuning.review()
            }
            _ => {}
        }
        Choice { rests_on: choice.rests_on.filter(|_| frequency != Frequency::Profiled), ..choice }
    }

    /// The index of a launch class's search, which is opened if there is room.
    fn find_search(
        &mut self,
        builder: &Builder,
        variants: &Variants,
        class: LaunchClass,
    ) -> Option<usize> {
        let known = self.searches.iter().position(|(it, _)| *it == class);
        if known.is_some() || self.searches.len() == MOST_SEARCHES {
            return known;
        }
        let program = builder.order(&variants.lowering, Variant::Special(class.facts)).key;
        let key = program.and("timings").and(class.grid_class.to_le_bytes());
        self.searches.push((class, builder.open_search(key, class.facts)));
        Some(self.searches.len() - 1)
    }

    /// Takes the launch of the last choice.
    pub fn add(&mut self, sample: Sample) {
        lock(&self.searches[self.current].1).add(sample);
    }

    /// Drops a variant that cannot run the launches of the last choice's class.
    pub fn abandon_in_class(&mut self, variant: Variant) {
        self.searches.get(self.current).iter().for_each(|(_, it)| lock(it).abandon(variant));
    }

    /// Drops a variant that would not run.
    pub fn abandon(&mut self, variant: Variant) {
        self.searches.iter().for_each(|(_, search)| lock(search).abandon(variant));
    }
}
