//! Chooses a variant for each launch, by timing the candidates on the program's own launches.
//!
//! Launches are compared only with others in the same situation. The first runs the general
//! kernel, so that a kernel that runs once is built once. The next few take turns among the
//! variants that fix no integer. By then loop counters have shown themselves, and the winner races
//! a variant that fixes the integers which never changed. Later runs start with the result.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::builder::Builder;
use super::cache::Key;
use super::facts::{ArgumentSet, Facts, Values, Variant};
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
struct Situation {
    /// It has no values.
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
    /// If the launch is to be timed, the number to give back to [`Tuner::add`].
    pub trial: Option<usize>,
}

impl Choice {
    pub fn untimed(variant: Variant) -> Choice {
        Choice { variant, trial: None }
    }
}

/// What is known of one situation.
struct Trial {
    situation: Situation,
    /// Where its result is cached. It depends on the integers of its first launch.
    key: Key,
    /// The best variant that fixes no integer, once that is known.
    plain: Option<Variant>,
    /// Until it is settled, the integers that have never changed; then those worth fixing.
    values: Values,
    /// None once it is settled.
    race: Option<Race>,
}

#[derive(Default)]
struct Race {
    candidates: Vec<Variant>,
    samples: Vec<Sample>,
    deadline: Option<Instant>,
}

/// The trials of one kernel.
#[derive(Default)]
pub struct Tuner(Vec<Trial>);

impl Tuner {
    pub fn choose(
        &mut self,
        builder: &Builder,
        variants: &mut Variants,
        facts: Facts,
        blocks: u64,
    ) -> Choice {
        let plain_facts = Facts { values: Values::default(), ..facts };
        let situation = Situation { facts: plain_facts, grid_class: blocks.ilog(4) };
        let Some(index) = self.0.iter().position(|trial| trial.situation == situation) else {
            if self.0.len() == MOST_TRIALS {
                return Choice::untimed(Variant::General);
            }
            let trial = Trial::begin(builder, variants, situation, facts.values);
            let choice = Choice::untimed(trial.best(&facts.values));
            self.0.push(trial);
            return choice;
        };
        match self.0[index].next_turn(builder, variants, &facts.values) {
            Some(variant) => Choice { variant, trial: Some(index) },
            None => Choice::untimed(self.0[index].best(&facts.values)),
        }
    }

    pub fn add(&mut self, trial: usize, sample: Sample) {
        if let Some(race) = &mut self.0[trial].race {
            race.samples.push(sample);
        }
    }

    /// Gives up on the situations that might choose a variant that would not run.
    pub fn abandon(&mut self, variant: Variant) {
        for trial in &mut self.0 {
            if trial.facts().variants().any(|it| it == variant) {
                (trial.plain, trial.values, trial.race) = Default::default();
            }
        }
    }
}

impl Trial {
    fn begin(
        builder: &Builder,
        variants: &mut Variants,
        situation: Situation,
        values: Values,
    ) -> Trial {
        let program =
            builder.key(&variants.lowering, Variant::Special(Facts { values, ..situation.facts }));
        let key = program.and("fastest").and(situation.grid_class.to_le_bytes());
        let mut trial = Trial { situation, key, plain: None, values, race: None };
        if trial.recall(builder, variants).is_none() {
            trial.race = Some(Race::default());
        }
        trial
    }

    fn facts(&self) -> Facts {
        Facts { values: self.values, ..self.situation.facts }
    }

    /// What to run, untimed, in a launch with these integers.
    fn best(&self, now: &Values) -> Variant {
        if self.race.is_none()
            && !self.values.is_empty()
            && now.of(self.values.arguments) == self.values
        {
            return Variant::Special(self.facts());
        }
        self.plain.unwrap_or(Variant::General)
    }

    /// What to time in a launch with these integers, if anything.
    fn next_turn(
        &mut self,
        builder: &Builder,
        variants: &mut Variants,
        now: &Values,
    ) -> Option<Variant> {
        loop {
            let race = self.race.as_mut()?;
            let steady = self.values.shared_with(now);
            if self.plain.is_some() && steady != self.values {
                self.settle(builder, Values::default());
                return None;
            }
            self.values = steady;
            if race.candidates.is_empty() {
                let folded = Variant::Special(Facts { values: steady, ..self.situation.facts });
                race.candidates = match self.plain {
                    None => self.situation.facts.variants().collect(),
                    Some(plain) => vec![plain, folded],
                };
                // All are built before any is timed, so that the device does not idle between them.
                race.candidates.retain(|&it| variants.offers(builder, it));
            }
            if let Some(variant) = race.next_turn() {
                return Some(variant);
            }
            let winner = race.winner(builder, variants)?;
            if self.plain.is_none() && !steady.is_empty() {
                (self.plain, self.race) = (Some(winner), Some(Race::default()));
            } else {
                self.plain.get_or_insert(winner);
                self.settle(builder, winner.values());
            }
        }
    }

    /// The cache keeps the plain variant's place among the situation's, and which integers to fix.
    /// So whatever is read back, its facts come from the launch at hand.
    fn settle(&mut self, builder: &Builder, values: Values) {
        (self.values, self.race) = (values, None);
        let place = self.situation.facts.variants().position(|it| Some(it) == self.plain);
        if let (Some(cache), Some(place)) = (&builder.cache, place) {
            cache
                .store(self.key, &[&[place as u8][..], &values.arguments.0.to_le_bytes()].concat());
        }
    }

    fn recall(&mut self, builder: &Builder, variants: &mut Variants) -> Option<()> {
        let stored = builder.cache.as_ref()?.load(self.key)?;
        let (&place, fixed) = stored.split_first()?;
        let plain = self.situation.facts.variants().nth(place.into())?;
        let values = self.values.of(ArgumentSet(u128::from_le_bytes(fixed.try_into().ok()?)));
        let folded = Variant::Special(Facts { values, ..self.situation.facts });
        let is_offered = variants.offers(builder, plain)
            && (values.is_empty() || variants.offers(builder, folded));
        is_offered.then(|| (self.plain, self.values) = (Some(plain), values))
    }
}

impl Race {
    /// Rounds run forwards and backwards, so that a drift in the work or the clock favours none.
    fn next_turn(&self) -> Option<Variant> {
        let (taken, count) = (self.samples.len(), self.candidates.len());
        let (round, place) = (taken / count, taken % count);
        let place = if round % 2 == 0 { place } else { count - 1 - place };
        (round < ROUNDS && count > 1).then(|| self.candidates[place])
    }

    /// None while timed launches are still running.
    fn winner(&mut self, builder: &Builder, variants: &Variants) -> Option<Variant> {
        let deadline = *self.deadline.get_or_insert_with(|| Instant::now() + PATIENCE);
        while self.samples.iter().any(|sample| matches!(sample.event.is_complete(), Ok(false))) {
            if Instant::now() >= deadline {
                return None;
            }
            std::thread::sleep(Duration::from_micros(20));
        }
        let times: Vec<_> = self.candidates.iter().map(|&it| (it, self.best_time(it))).collect();
        let &(winner, _) = times.iter().min_by(|one, other| one.1.total_cmp(&other.1))?;
        let shown: Vec<String> =
            times.iter().map(|(it, time)| format!("{it}: {time:.2}")).collect();
        let shown = shown.join("; ");
        builder.log(&variants.lowering, format_args!("chose {winner} (ns a block: {shown})"));
        Some(winner)
    }

    /// In nanoseconds a block.
    fn best_time(&self, variant: Variant) -> f64 {
        let time = |sample: &Sample| {
            let (start, end) = sample.event.times().ok()?;
            Some(end.saturating_sub(start) as f64 / sample.blocks as f64)
        };
        let samples = self.samples.iter().filter(|sample| sample.variant == variant);
        samples.filter_map(time).fold(f64::INFINITY, f64::min)
    }
}
