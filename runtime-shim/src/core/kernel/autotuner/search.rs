//! The search for a kernel's fastest variant in one launch class.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::hot_values::{Frequency, ValueProfile};
use super::timings::{Candidate, ROUNDS, Timings};
use super::{Choice, Sample};
use crate::core::kernel::builder::Builder;
use crate::core::kernel::cache::{Cache, Key};
use crate::core::kernel::facts::{Facts, Values, Variant};
use crate::core::kernel::variants::{Progress, Variants};

/// During a search the host runs at most this many launches ahead of the device. Otherwise a loop
/// would have queued all its launches before any result was in.
const MOST_IN_FLIGHT: usize = 9;
/// How long the host waits for that, in all. It cannot wait for ever, as the device may be waiting
/// for something that the host has yet to do.
const LONGEST_THROTTLE: Duration = Duration::from_secs(1);

/// Timing every launch would slow a kernel that is briefer than this.
const BRIEF: Duration = Duration::from_micros(20);

/// The nanoseconds that are allowed for a launch to carry constants. The device's clock misses them.
const LONGER_LAUNCH: u64 = 2000;

/// Where a search stands after a choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Timing,
    /// It can do nothing until another variant has been compiled.
    Dormant,
    JustEnded,
    Ended,
}

pub struct Search {
    /// They have no values.
    facts: Facts,
    key: Key,
    timings: Timings,
    saved: Timings,
    in_flight: VecDeque<Sample>,
    waited: Duration,
    has_run: bool,
    profile: ValueProfile,
}

impl Search {
    pub fn new(facts: Facts, key: Key, mut timings: Timings) -> Search {
        (timings.may_merge, timings.may_pass_constants) = (facts.is_merged, facts.passes_constants);
        Search {
            facts: facts.without_values(),
            key,
            saved: timings.clone(),
            timings,
            in_flight: VecDeque::with_capacity(MOST_IN_FLIGHT),
            waited: Duration::ZERO,
            has_run: false,
            profile: ValueProfile::default(),
        }
    }

    /// Whether a launch with these integers belongs in a search of its own.
    pub fn frequency(&mut self, now: &Values) -> Frequency {
        self.profile.see(&mut self.timings.hot_values, now, &self.timings.invariant)
    }

    /// How long so many blocks take at best, if any have been timed.
    pub fn time_of(&self, blocks: u64) -> Option<Duration> {
        let each = self.timings.time(self.timings.best(|_| true)?)?;
        Duration::try_from_secs_f32(each * blocks as f32 * 1e-9).ok()
    }

    /// What to run in a launch with these integers and so many blocks.
    pub fn choose(
        &mut self,
        builder: &Arc<Builder>,
        variants: &mut Variants,
        now: &Values,
        blocks: u64,
    ) -> (Choice, Stage) {
        let starts_run = !std::mem::replace(&mut self.has_run, true);
        if starts_run || !self.timings.is_final() {
            self.timings.observe(now, starts_run);
        }
        if self.timings.is_final() {
            return (self.fastest(builder, variants, now), Stage::Ended);
        }
        self.throttle();
        let timed = self.next_to_time(builder, variants, starts_run);
        if timed.is_none() && self.is_dormant(builder, variants, blocks) {
            return (self.fastest(builder, variants, now), Stage::Dormant);
        }
        let variant = timed.unwrap_or_else(|| self.fastest(builder, variants, now).variant);
        let has_ended = self.timings.is_final();
        if has_ended {
            self.in_flight.clear();
            let time = |it| Some(format!("{}: {:.2}", self.variant(it), self.timings.time(it)?));
            let times = Vec::from_iter(self.timings.candidates().filter_map(time)).join("; ");
            builder.log(&variants.lowering, format_args!("chose {variant} (ns a block: {times})"));
        }
        // After a run's first launch, even one that needs no sample is timed, to throttle the host.
        let needs_samples =
            self.candidate(variant).is_some_and(|it| self.timings.samples(it) < ROUNDS);
        let is_timed =
            !has_ended && (needs_samples || !starts_run) && self.in_flight.len() < MOST_IN_FLIGHT;
        let stage = if has_ended { Stage::JustEnded } else { Stage::Timing };
        (Choice { variant, is_timed, rests_on: None }, stage)
    }

    /// Whether the candidates that lack samples are all still to come, and not worth holding the
    /// host back for.
    fn is_dormant(&self, builder: &Arc<Builder>, variants: &mut Variants, blocks: u64) -> bool {
        let Some(time) = self.time_of(blocks) else { return false };
        let mut untimed = self.timings.candidates().filter(|&it| self.timings.samples(it) < ROUNDS);
        !self.timings.is_final()
            && untimed.all(|it| match variants.request(builder, self.variant(it)) {
                Progress::Queued => true,
                Progress::Building => time < BRIEF,
                Progress::Ready | Progress::Unavailable => false,
            })
    }

    pub fn add(&mut self, sample: Sample) {
        self.in_flight.push_back(sample);
    }

    /// Drops a variant that would not run.
    pub fn abandon(&mut self, variant: Variant) {
        if let Some(candidate) = self.candidate(variant) {
            self.timings.reject(candidate);
        }
    }

    pub fn save(&mut self, cache: &Cache) {
        self.collect();
        if self.timings != self.saved {
            cache.store_json(self.key, &self.timings);
            self.saved = self.timings.clone();
        }
    }

    fn variant(&self, candidate: Candidate) -> Variant {
        match candidate {
            Candidate::General => Variant::General,
            Candidate::Shaped => Variant::Special(self.facts),
            Candidate::Folded | Candidate::Merged | Candidate::ByValue => Variant::Special(Facts {
                values: self.timings.invariant,
                is_merged: candidate == Candidate::Merged,
                passes_constants: candidate == Candidate::ByValue,
                ..self.facts
            }),
        }
    }

    fn candidate(&self, variant: Variant) -> Option<Candidate> {
        self.timings.candidates().find(|&it| self.variant(it) == variant)
    }

    /// The fastest variant whose facts hold. While that is being built, any that is ready stands
    /// in.
    fn fastest(&self, builder: &Arc<Builder>, variants: &mut Variants, now: &Values) -> Choice {
        let invariant = &self.timings.invariant;
        let holds = |it| it < Candidate::Folded || invariant.follow_from(now);
        let best = self.variant(self.timings.best(holds).unwrap_or(Candidate::General));
        let lasting = |it| Choice { rests_on: Some(invariant.integers), ..Choice::untimed(it) };
        if variants.request(builder, best) == Progress::Ready {
            return lasting(best);
        }
        match self.timings.best(|it| holds(it) && variants.is_ready(self.variant(it))) {
            Some(ready) => Choice::for_now(self.variant(ready)),
            None if variants.offers(builder, best) => lasting(best),
            None => lasting(Variant::General),
        }
    }

    /// The candidate that has the fewest samples, of those that are built.
    fn next_to_time(
        &mut self,
        builder: &Arc<Builder>,
        variants: &mut Variants,
        starts_run: bool,
    ) -> Option<Variant> {
        let mut next = None;
        for candidate in self.timings.candidates() {
            let variant = self.variant(candidate);
            let begun = self.in_flight.iter().filter(|it| it.variant == variant).count();
            let samples = self.timings.samples(candidate) + begun as u32;
            if samples >= ROUNDS || starts_run && self.timings.is_far_behind(candidate) {
                continue;
            }
            match variants.request(builder, variant) {
                Progress::Ready if next.is_none_or(|(_, fewest)| samples <= fewest) => {
                    next = Some((variant, samples));
                }
                Progress::Unavailable => self.timings.reject(candidate),
                _ => {}
            }
        }
        next.map(|(variant, _)| variant).filter(|_| self.in_flight.len() < MOST_IN_FLIGHT)
    }

    fn throttle(&mut self) {
        self.collect();
        while self.in_flight.len() >= MOST_IN_FLIGHT && self.waited < LONGEST_THROTTLE {
            let start = Instant::now();
            std::thread::yield_now();
            self.collect();
            self.waited += start.elapsed();
        }
    }

    /// Scores the timed launches that have ended.
    fn collect(&mut self) {
        let has_ended = |sample: &mut Sample| !matches!(sample.event.is_complete(), Ok(false));
        while let Some(Sample { variant, event, blocks }) = self.in_flight.pop_front_if(has_ended) {
            if let (Some(candidate), Ok((start, end))) = (self.candidate(variant), event.times()) {
                let toll = if candidate == Candidate::ByValue { LONGER_LAUNCH } else { 0 };
                self.timings
                    .add(candidate, (end.saturating_sub(start) + toll) as f32 / blocks as f32);
            }
        }
    }
}
