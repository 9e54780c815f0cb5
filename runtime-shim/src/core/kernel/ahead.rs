//! Builds kernels before any launch asks for them: in the background as a device opens, or for
//! `culantro warm`.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock, Weak};

use super::binaries::Compiled;
use super::builder::{BuildRequest, Builder};
use super::cache::Key;
use super::facts::Variant;
use super::fitting::GroupLimits;
use super::limits::Launch;
use super::needs::sized_lowerings;
use super::variants::Job;
use crate::container::Image;
use crate::core::device::Device;
use crate::core::discovery::DeviceInfo;
use crate::core::settings::Specialize;
use crate::error::Result;

/// A build cannot be stopped, and the program cannot exit until it ends. So only texts of up to
/// this many bytes are built on the chance that they will be launched.
const LONGEST_TEXT: usize = 48 << 10;
/// A kernel of up to this many costs the driver little more than any program does.
const LONGEST_JOINED: usize = 12 << 10;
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
    let mut usable = sized_lowerings(info, &embedded)?;
    let fit = GroupLimits::of(info).fit(usable.iter().map(|it| &it.manifest), Launch::new(1, 1));
    let lowering = fit.filter(|it| it.group.is_none()).map(|it| usable.swap_remove(it.lowering));
    Ok(lowering.map(|it| builder.order(&Arc::new(it), Variant::General)))
}

/// Small kernels that are built as one program.
pub struct Batch {
    orders: Vec<BuildRequest>,
    compiled: OnceLock<Option<Compiled>>,
}

impl Batch {
    /// `None` if the kernel must be built alone after all.
    pub fn finish(&self, builder: &Builder, place: usize) -> Option<Compiled> {
        let whole = self.compiled.get_or_init(|| builder.build_joined(&self.orders)).clone()?;
        Some(Compiled { place: Some(place), ..whole })
    }
}

/// The jobs for those of a program's kernels that no launch has asked for, batch by batch.
fn plan(builder: &Builder, info: &DeviceInfo, images: &[&Image]) -> Vec<Vec<Arc<Job>>> {
    let count = |image: &Image| image.kernel_names().map_or(0, |it| it.len());
    if images.iter().map(|it| count(it)).sum::<usize>() > MOST_KERNELS {
        return Vec::new();
    }
    let kernels = images.iter().flat_map(|it| (0..count(it)).map(move |index| (it, index)));
    let orders = kernels.filter_map(|(it, index)| first_build(builder, info, it, index).ok()?);
    let mut lists: Vec<(Option<Key>, Vec<Arc<Job>>)> = Vec::new();
    let mut seen = BTreeSet::new();
    for order in orders.filter(|it| it.text_bytes() <= LONGEST_TEXT && seen.insert(it.key)) {
        let is_joined = order.text_bytes() <= LONGEST_JOINED && !builder.is_cached(&order);
        let (kind, job) = (is_joined.then(|| order.compatibility()), Arc::new(Job::new(order)));
        let bytes = |jobs: &[Arc<Job>]| jobs.iter().map(|it| it.order.text_bytes()).sum::<usize>();
        match lists.iter_mut().rfind(|it| is_joined && it.0 == kind) {
            Some((_, jobs)) if bytes(jobs) + job.order.text_bytes() <= LONGEST_TEXT => {
                jobs.push(job)
            }
            _ => lists.push((kind, vec![job])),
        }
    }
    let mut lists = Vec::from_iter(lists.into_iter().map(|it| it.1));
    for jobs in &mut lists {
        builder.reserve(jobs, |jobs| {
            let orders = Vec::from_iter(jobs.iter().map(|it| it.order.clone()));
            let batch = Arc::new(Batch { orders, compiled: OnceLock::new() });
            for (place, job) in jobs.iter().enumerate().filter(|_| jobs.len() > 1) {
                job.batch.get_or_init(|| (batch.clone(), place));
            }
        });
    }
    lists
}

impl Device {
    /// Starts on those of a program's kernels that are not in the cache.
    pub(crate) fn build_ahead(&self, images: Vec<Weak<Image>>) {
        let (builder, info) = (self.builder().clone(), self.info().clone());
        if builder.specialize != Specialize::Measure || builder.has_run_before() {
            return;
        }
        self.builder().ahead.add(move || {
            let images = Vec::from_iter(images.iter().filter_map(Weak::upgrade));
            let lists = plan(&builder, &info, &Vec::from_iter(images.iter().map(Arc::as_ref)));
            for job in lists.into_iter().filter_map(|jobs| jobs.into_iter().next()) {
                let owner = builder.clone();
                builder.ahead.add(move || _ = owner.tuning.with_priority(|| job.finish(&owner)));
            }
        });
    }

    /// Has the cache hold the small kernels of a program, which is faster than one at a time.
    #[doc(hidden)]
    pub fn warm_small(&self, images: &[Image]) {
        let builder = self.builder();
        if builder.specialize == Specialize::Measure {
            let lists = plan(builder, self.info(), &Vec::from_iter(images));
            let batches = lists.iter().filter_map(|jobs| jobs.first()?.batch.get());
            batches.for_each(|(batch, place)| _ = batch.finish(builder, *place));
            builder.wait_until_stored();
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
