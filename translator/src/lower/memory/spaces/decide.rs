//! Decides, for one kernel, how the pointers into each region are held, and what the host must pass.

use super::graph::{Flags, Origin, Region};
use crate::ir::*;
use culantro_runtime::manifest::Usage;
use std::collections::{BTreeMap, BTreeSet};

/// What OpenCL promises of constant memory.
const MOST_CONSTANT_ARGUMENTS: usize = 8;
const MOST_CONSTANT_BYTES: u64 = 64 * 1024;

/// What the later passes need to know of a kernel's pointers.
#[derive(Debug, Default)]
pub struct Facts {
    /// The buffers that it follows pointers into.
    pub buffers: BTreeMap<Origin, Usage>,
    /// The `__constant__` variables that stay in constant memory. The others are in global memory.
    pub constants: BTreeSet<GlobalId>,
    /// Where the addresses that it follows may lie. Empty if it follows none.
    pub address_spaces: BTreeSet<Space>,
    /// Which buffers those in global memory may lie in.
    pub reach: Reach,
    /// For a buffer whose pointers the kernel needs the host's addresses of, the variable that holds
    /// the host's address less the device's.
    pub biases: BTreeMap<Origin, GlobalId>,
}

#[derive(Debug)]
pub enum Reach {
    Only(BTreeSet<Origin>),
    Everything,
}

impl Reach {
    /// How many buffers of the kernel's own it lists.
    pub fn buffer_count(&self) -> u64 {
        match self {
            Self::Only(origins) => origins.iter().map(|origin| origin.count()).sum(),
            Self::Everything => 0,
        }
    }
}

impl Default for Reach {
    fn default() -> Self {
        Self::Only(BTreeSet::new())
    }
}

/// How the pointers into a region are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holding {
    pub space: Space,
    /// The one buffer that they point into, where that gives their host's address.
    pub origin: Option<Origin>,
}

impl Facts {
    /// `regions` are those of every function that the kernel reaches.
    pub fn new(module: &Module, regions: &[&Region], synchronizes: bool) -> Self {
        let mut facts = Self::default();
        let is_open = |it: &&Region| it.flags.has(Flags::ANYWHERE) && it.flags.has(Flags::FOLLOWED);
        if regions.iter().any(is_open) {
            facts.reach = Reach::Everything;
        }
        facts.choose_constants(module, regions);
        facts.trace_addresses(regions);
        facts.find_usage(regions, synchronizes);
        facts
    }

    /// Whether the kernel finds buffers among all that the host has allocated.
    pub fn takes_heap(&self) -> bool {
        matches!(self.reach, Reach::Everything)
    }

    /// Constant memory is the faster, but only variables that mix with nothing else can stay there.
    fn choose_constants(&mut self, module: &Module, regions: &[&Region]) {
        let size = |id: GlobalId| module.size_of(module.globals[id].ty);
        let tables = module.globals.iter().filter(|(_, it)| it.storage == Storage::ReadOnly);
        let mut bytes: u64 = tables.map(|(id, _)| size(id)).sum();
        let origins: BTreeSet<&Origin> =
            regions.iter().flat_map(|region| &region.origins).collect();
        for origin in origins {
            if let Origin::Variable(id) = *origin
                && module.globals[id].storage == Storage::Constant
                && self.constants.len() < MOST_CONSTANT_ARGUMENTS
                && bytes + size(id) <= MOST_CONSTANT_BYTES
            {
                bytes += size(id);
                self.constants.insert(id);
            }
        }
        let unfit = Flags::ANYWHERE
            | Flags::WRITTEN
            | Flags::SHARED_ACCESS
            | Flags::COMPARED
            | Flags::EXPOSED;
        while let Some(region) = regions.iter().find(|region| {
            let has_constant =
                region.origins.iter().any(|it| self.space_of(*it) == Space::Constant);
            has_constant && (region.flags.has(unfit) || self.spaces(region).len() > 1)
        }) {
            self.constants.retain(|id| !region.origins.contains(&Origin::Variable(*id)));
        }
    }

    fn trace_addresses(&mut self, regions: &[&Region]) {
        let is_open = self.takes_heap();
        for region in regions {
            let is_address = self.holding(region).space == Space::Address;
            let is_followed = is_address && region.flags.has(Flags::FOLLOWED);
            if is_followed || is_open && (is_address || region.flags.has(Flags::EXPOSED)) {
                self.address_spaces.extend(self.spaces(region));
            }
            if let (true, Reach::Only(origins)) = (is_followed, &mut self.reach) {
                origins.extend(&region.origins);
            }
        }
        self.address_spaces.extend(is_open.then_some(Space::Global));
    }

    fn find_usage(&mut self, regions: &[&Region], synchronizes: bool) {
        let mut uses = BTreeMap::<Origin, Flags>::new();
        for region in regions.iter().filter(|region| region.flags.has(Flags::FOLLOWED)) {
            region
                .origins
                .iter()
                .for_each(|origin| *uses.entry(*origin).or_default() |= region.flags);
        }
        let knows_every_origin = !self.address_spaces.contains(&Space::Global);
        for (origin, flags) in uses {
            let (reads, writes) = (flags.has(Flags::READ), flags.has(Flags::WRITTEN));
            let may_talk = flags.has(Flags::SHARED_ACCESS) || reads && writes && synchronizes;
            let is_plain = knows_every_origin && !may_talk;
            // With `restrict`, a compiler moves a store past a barrier, and so past another thread's.
            let has_ordered_stores = is_plain && writes && synchronizes;
            let restrictable = is_plain && !has_ordered_stores;
            self.buffers.insert(origin, Usage { reads, writes, restrictable, has_ordered_stores });
        }
    }

    pub fn space_of(&self, origin: Origin) -> Space {
        match origin {
            Origin::Variable(id) if self.constants.contains(&id) => Space::Constant,
            _ => Space::Global,
        }
    }

    /// The space that a variable lies in.
    pub fn space_of_global(&self, module: &Module, id: GlobalId) -> Space {
        match module.globals[id].storage {
            Storage::Device | Storage::Constant => self.space_of(Origin::Variable(id)),
            Storage::Shared | Storage::DynamicShared | Storage::Scratch { .. } => Space::Local,
            Storage::ReadOnly | Storage::Macro | Storage::Enumerator => Space::Constant,
            Storage::Thread => Space::Private,
        }
    }

    fn spaces(&self, region: &Region) -> BTreeSet<Space> {
        let flagged = [
            (Flags::PRIVATE, Space::Private),
            (Flags::LOCAL, Space::Local),
            (Flags::LITERAL, Space::Constant),
        ];
        let flagged =
            flagged.into_iter().filter(|(flag, _)| region.flags.has(*flag)).map(|row| row.1);
        flagged.chain(region.origins.iter().map(|origin| self.space_of(*origin))).collect()
    }

    pub fn holding(&self, region: &Region) -> Holding {
        let (flags, spaces) = (region.flags, self.spaces(region));
        let buffers: u64 = region.origins.iter().map(|origin| origin.count()).sum();
        let is_observed = flags.has(Flags::COMPARED | Flags::EXPOSED);
        // Such an argument may be the host's own pointer, and needs no buffer.
        let is_idle = !flags.has(Flags::FOLLOWED)
            && region.origins.iter().any(|origin| matches!(origin, Origin::Argument { .. }));
        let is_number = flags.has(Flags::ANYWHERE)
            || spaces.len() > 1
            || is_observed && buffers > 1
            || is_idle && (is_observed || flags.has(Flags::NULL_TESTED) || buffers > 1);
        // A pointer that is only ever null may have any space that suits its uses. A global one has
        // no tag as a number, so `(size_t)&((T *)0)->field` is an offset.
        let is_global = flags.has(Flags::SHARED_ACCESS | Flags::EXPOSED);
        let free = if is_global { Space::Global } else { Space::Private };
        let space =
            if is_number { Space::Address } else { spaces.first().copied().unwrap_or(free) };
        let origin = region.origins.first().copied().filter(|_| is_observed && !is_number);
        Holding { space, origin }
    }
}

impl Origin {
    /// How many buffers it stands for.
    pub fn count(self) -> u64 {
        match self {
            Self::Argument { count, .. } => count,
            Self::Variable(_) => 1,
        }
    }
}
