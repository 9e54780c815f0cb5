//! The builds of one kernel. Each is made when it is first needed, and their number is bounded.

use super::builder::Builder;
use super::facts::Variant;
use crate::error::Result;
use crate::manifest::Lowering;
use crate::opencl;

/// The most special variants that are built for one kernel merely in the hope of speed.
const MOST_VARIANTS: usize = 12;

pub struct Built {
    pub kernel: opencl::Kernel,
    /// The version of the heap whose shared virtual memory was last declared to it.
    pub declared_heap: u64,
    /// The most work-items in a group of it.
    pub most_items: usize,
}

pub struct Variants {
    pub lowering: Lowering,
    /// A failure is remembered too, so that it costs no second build.
    builds: Vec<(Variant, Result<Built>)>,
}

impl Variants {
    pub fn new(lowering: Lowering) -> Variants {
        Variants { lowering, builds: Vec::new() }
    }

    pub fn get(&mut self, builder: &Builder, variant: Variant) -> Result<&mut Built> {
        let index = self.position(variant).unwrap_or_else(|| {
            let outcome = builder.build(&self.lowering, variant);
            if let Err(error) = &outcome {
                builder.log(&self.lowering, format_args!("cannot build {variant}: {error}"));
            }
            let built = |kernel| Built {
                most_items: builder.most_items(&kernel),
                kernel,
                declared_heap: 0,
            };
            self.builds.push((variant, outcome.map(built)));
            self.builds.len() - 1
        });
        self.builds[index].1.as_mut().map_err(|error| error.clone())
    }

    /// Whether a variant may be chosen. A special one is built to find out, if there is room.
    pub fn offers(&mut self, builder: &Builder, variant: Variant) -> bool {
        let special = self.builds.iter().filter(|(it, _)| *it != Variant::General).count();
        let has_room = special < MOST_VARIANTS || self.position(variant).is_some();
        variant == Variant::General || has_room && self.get(builder, variant).is_ok()
    }

    fn position(&self, variant: Variant) -> Option<usize> {
        self.builds.iter().position(|(it, _)| *it == variant)
    }
}
