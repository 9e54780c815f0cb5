//! Chooses a variant for each launch, by timing the candidates on the program's own launches.
//!
//! Launches are compared only with others in the same situation. The first runs the general
//! kernel, so that a kernel that runs once is built once. The next few take turns among the
//! candidates. After that the fastest is used, and later runs of the program start with it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::builder::Builder;
use super::cache::Key;
use super::facts::{Facts, Variant};
use super::variants::Variants;
use crate::opencl::Event;

/// How often each candidate is timed. Its best time counts.
const ROUNDS: usize = 3;
/// Past this many situations, a kernel's new ones get the general variant.
const MOST_TRIALS: usize = 32;
/// How long one launch waits for the timed ones, when the host has run ahead of the device.
/// It cannot wait for ever, as they may be waiting for something that the host has yet to do.
const PATIENCE: Duration = Duration::from_secs(1);

/// Launches that are alike enough to be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Situation {
    facts: Facts,
    /// Grids in one class differ in size by less than four times.
    grid_class: u32,
}

impl Situation {
    pub fn new(facts: Facts, blocks: u64) -> Situation {
        Situation { facts, grid_class: blocks.ilog(4) }
    }

    fn key(self, builder: &Builder, variants: &Variants) -> Key {
        let program = builder.key(&variants.lowering, Variant::Special(self.facts));
        program.and("fastest").and(self.grid_class.to_le_bytes())
    }
}

/// A timed launch.
pub struct Sample {
    pub variant: Variant,
    pub event: Arc<Event>,
    pub blocks: u64,
}

enum Trial {
    Timing { samples: Vec<Sample>, deadline: Option<Instant> },
    Settled(Variant),
}

/// What to run.
#[derive(Clone, Copy)]
pub struct Choice {
    pub variant: Variant,
    /// If the launch is to be timed, the situation to give back to [`Tuner::add`].
    pub trial: Option<Situation>,
}

impl Choice {
    pub fn untimed(variant: Variant) -> Choice {
        Choice { variant, trial: None }
    }
}

/// The trials of one kernel.
#[derive(Default)]
pub struct Tuner(Vec<(Situation, Trial)>);

impl Tuner {
    pub fn choose(&mut self, builder: &Builder, variants: &mut Variants, now: Situation) -> Choice {
        let Some(trial) = self.trial(now) else {
            return Choice::untimed(self.begin(builder, variants, now));
        };
        let (samples, deadline) = match trial {
            Trial::Settled(variant) => return Choice::untimed(*variant),
            Trial::Timing { samples, deadline } => (samples, deadline),
        };
        // All are built before any is timed, so that the device does not idle between them.
        let offered = now.facts.variants().filter(|&it| variants.offers(builder, it));
        if let Some(variant) = next_turn(&offered.collect::<Vec<_>>(), samples.len()) {
            return Choice { variant, trial: Some(now) };
        }
        if !wait_for(samples, *deadline.get_or_insert_with(|| Instant::now() + PATIENCE)) {
            return Choice::untimed(Variant::General);
        }
        let winner = judge(builder, variants, now, samples);
        *trial = Trial::Settled(winner);
        Choice::untimed(winner)
    }

    pub fn add(&mut self, situation: Situation, sample: Sample) {
        if let Some(Trial::Timing { samples, .. }) = self.trial(situation) {
            samples.push(sample);
        }
    }

    /// Gives up on a variant that the driver would not run.
    pub fn abandon(&mut self, variant: Variant) {
        for (situation, trial) in &mut self.0 {
            if situation.facts.variants().any(|it| it == variant) {
                *trial = Trial::Settled(Variant::General);
            }
        }
    }

    fn trial(&mut self, situation: Situation) -> Option<&mut Trial> {
        self.0.iter_mut().find(|(it, _)| *it == situation).map(|(_, trial)| trial)
    }

    fn begin(&mut self, builder: &Builder, variants: &mut Variants, now: Situation) -> Variant {
        if self.0.len() == MOST_TRIALS {
            return Variant::General;
        }
        let stored = builder.cache.as_ref().and_then(|it| it.load(now.key(builder, variants)));
        // The winner is looked for among this launch's candidates, so its facts hold.
        let is_stored = |it: &Variant| stored.as_deref() == Some(it.to_string().as_bytes());
        let known = now.facts.variants().find(is_stored).filter(|&it| variants.offers(builder, it));
        let timing = Trial::Timing { samples: Vec::new(), deadline: None };
        self.0.push((now, known.map_or(timing, Trial::Settled)));
        known.unwrap_or(Variant::General)
    }
}

/// Rounds run forwards and backwards, so that a drift in the work or the clock favours none.
fn next_turn(candidates: &[Variant], taken: usize) -> Option<Variant> {
    let (round, place) = (taken / candidates.len(), taken % candidates.len());
    let place = if round % 2 == 0 { place } else { candidates.len() - 1 - place };
    (round < ROUNDS && candidates.len() > 1).then(|| candidates[place])
}

fn wait_for(samples: &[Sample], deadline: Instant) -> bool {
    while samples.iter().any(|sample| matches!(sample.event.is_complete(), Ok(false))) {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(Duration::from_micros(20));
    }
    true
}

fn judge(builder: &Builder, variants: &Variants, now: Situation, samples: &[Sample]) -> Variant {
    let per_block = |sample: &Sample| {
        let (start, end) = sample.event.times().ok()?;
        Some((sample.variant, end.saturating_sub(start) as f64 / sample.blocks as f64))
    };
    let best_of = |variant: Variant| {
        samples.iter().filter(|it| it.variant == variant).filter_map(per_block).reduce(faster)
    };
    let times: Vec<(Variant, f64)> = now.facts.variants().filter_map(best_of).collect();
    let Some((winner, _)) = times.iter().copied().reduce(faster) else { return Variant::General };
    let shown: Vec<String> = times.iter().map(|(it, time)| format!("{it}: {time:.2}")).collect();
    let shown = shown.join("; ");
    builder.log(&variants.lowering, format_args!("chose {winner} (ns a block: {shown})"));
    if let Some(cache) = &builder.cache {
        cache.store(now.key(builder, variants), winner.to_string().as_bytes());
    }
    winner
}

fn faster(one: (Variant, f64), other: (Variant, f64)) -> (Variant, f64) {
    if other.1 < one.1 { other } else { one }
}
