//! Finds what is true of a launch, and chooses the variant that runs it.

use super::arguments::Sources;
use super::autotuner::Choice;
use super::facts::{BufferUse, Facts, Variant, prove_restrict};
use super::fitting::Fit;
use super::{Builds, Kernel, Launch, merged_blocks};
use crate::core::settings::Specialize;
use crate::error::Result;

impl Kernel {
    /// Where special variants are demanded, to test them, any launch does.
    pub(super) fn may_gain_by_merging(&self, launch: Launch) -> bool {
        self.device().builder().specialize == Specialize::Always
            || merged_blocks::may_gain(launch, self.device().info().properties.compute_units)
    }

    /// `None` if the lowering is optional, and has no build to offer.
    pub(super) fn choose(
        &self,
        builds: &mut Builds,
        sources: &Sources,
        fit: Fit,
        is_optional: bool,
    ) -> Result<Option<Choice>> {
        let Builds { variants, autotuner, buffer_uses, .. } = builds;
        let (builder, launch) = (self.device().builder(), sources.launch);
        if self.is_too_long(sources, fit.group) {
            let facts =
                Facts { block: launch.block, group: fit.group, is_split: true, ..Facts::default() };
            return Ok(Some(Choice::for_now(Variant::Special(facts))));
        }
        if let Some(group) = fit.group {
            let facts = Facts {
                group: Some(group),
                segments: None,
                textures: None,
                ..self.find_facts(sources, buffer_uses)?
            };
            let mut allowed = builder.looped_variants(facts);
            let needed = (!is_optional).then(|| facts.of_shape());
            return Ok(allowed
                .find(|&it| variants.offers(builder, it))
                .or(needed)
                .map(Choice::untimed));
        }
        // A block past the device's usual limit runs only in a variant that is built for it.
        let is_large = launch.threads() > self.device().info().properties.max_group_threads as u64;
        let plainest = if is_large { Variant::for_block(launch.block) } else { Variant::General };
        // One batch of blocks says little of a launch's time.
        if builder.specialize == Specialize::Off || self.batches(sources).is_some() {
            return Ok(Some(Choice::untimed(plainest)));
        }
        let facts = self.find_facts(sources, buffer_uses)?;
        if builder.specialize == Specialize::Always {
            let best = facts.variants().rfind(|&it| variants.offers(builder, it));
            return Ok(Some(Choice::untimed(best.unwrap_or(plainest))));
        }
        let choice = autotuner.choose(builder, variants, facts, launch.blocks());
        // Images are no matter of tuning, since software may filter to other last bits.
        if (is_large || facts.images.is_some()) && choice.variant == Variant::General {
            autotuner.abandon_in_class(Variant::General);
            let with_images = facts.of_images().filter(|&it| variants.get(builder, it).is_ok());
            return Ok(Some(Choice {
                variant: with_images.unwrap_or(plainest),
                is_timed: false,
                ..choice
            }));
        }
        Ok(Some(choice))
    }

    fn find_facts(&self, sources: &Sources, buffer_uses: &mut Vec<BufferUse>) -> Result<Facts> {
        let mut state = self.device().state()?;
        // A kernel that follows stored pointers reaches more than its arguments say.
        let (mut segments, mut textures) = (None, None);
        if sources.manifest.follows_addresses {
            state.gather_heap()?;
            segments = state.memory.segments(sources.manifest).map(u32::next_power_of_two);
            textures = state.memory.texture_modes();
        } else {
            sources.find_buffer_uses(&state.memory, buffer_uses)?;
        }
        let (restricted, values) = (prove_restrict(buffer_uses), sources.values(&state.memory));
        let images = sources.manifest.takes_images.then(|| state.memory.images.slots()).flatten();
        Ok(Facts {
            block: sources.launch.block,
            segments,
            images,
            is_merged: sources.may_merge && images.is_none(),
            passes_constants: sources.constants.is_some(),
            textures,
            restricted,
            values,
            ..Facts::default()
        })
    }
}
