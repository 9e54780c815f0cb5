//! Builds kernels before any launch asks for them: in the background as a device opens, or for
//! `culantro warm`.

use std::sync::{Arc, Weak};

use super::builder::{BuildRequest, Builder};
use super::facts::Variant;
use super::fitting::GroupLimits;
use super::limits::Launch;
use super::needs::usable_lowerings;
use crate::container::Image;
use crate::core::device::Device;
use crate::core::discovery::DeviceInfo;
use crate::core::settings::Specialize;
use crate::error::Result;

/// A build cannot be stopped, and the program cannot exit until it ends. So only texts of up to
/// this many bytes are built on the chance that they will be launched.
const LONGEST_TEXT: usize = 48 << 10;
/// A program with more kernels than this is a library, of which a run launches few.
const MOST_KERNELS: usize = 128;

/// NVIDIA's driver mostly builds one program at a time, so a launch may wait behind each of these.
pub(super) const THREADS: usize = 2;

/// What a kernel's first launch will most likely build. `None` if that depends on its block.
fn first_build(
    builder: &Builder,
    info: &DeviceInfo,
    image: &Image,
    index: usize,
) -> Result<Option<BuildRequest>> {
    let embedded = image.kernel(index)?;
    let usable = usable_lowerings(info, &embedded)?;
    let fit = GroupLimits::of(info).fit(usable.iter().map(|it| &it.manifest), Launch::new(1, 1));
    let lowering = fit.filter(|it| it.group.is_none()).map(|it| usable[it.lowering].clone());
    Ok(lowering.map(|it| builder.order(&Arc::new(it), Variant::General)))
}

impl Device {
    /// Starts on those of a program's kernels that are not in the cache.
    pub(crate) fn build_ahead(&self, images: &[Weak<Image>]) {
        let builder = self.builder();
        if builder.specialize != Specialize::Measure || builder.has_run_before() {
            return;
        }
        let kernels_of = |image: &Weak<Image>| {
            let count = image.upgrade().and_then(|it| Some(it.kernel_names().ok()?.len()));
            Vec::from_iter((0..count.unwrap_or(0)).map(|index| (image.clone(), index)))
        };
        let kernels = Vec::from_iter(images.iter().flat_map(kernels_of));
        if kernels.len() > MOST_KERNELS {
            return;
        }
        let info = Arc::new(self.info().clone());
        for (image, index) in kernels {
            let (owner, info) = (builder.clone(), info.clone());
            builder.ahead.add(move || {
                let order = image.upgrade().map(|it| first_build(&owner, &info, &it, index));
                if let Some(Ok(Some(order))) = order
                    && order.text_bytes() <= LONGEST_TEXT
                {
                    owner.build_early(order);
                }
            });
        }
    }

    /// Has the cache hold what the first launch of one of an image's kernels would build.
    #[doc(hidden)]
    pub fn warm(&self, image: &Image, index: usize) -> Result<()> {
        let order = first_build(self.builder(), self.info(), image, index)?;
        order.map_or(Ok(()), |it| self.builder().build(&it).map(drop))
    }

    /// Whether several threads may call [`Device::warm`] at once.
    #[doc(hidden)]
    pub fn builds_in_parallel(&self) -> bool {
        self.info().driver().is_thread_safe
    }
}
