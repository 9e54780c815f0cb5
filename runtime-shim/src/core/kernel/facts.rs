//! What a launch proves, and the variants of a kernel that rely on it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::limits::Launch;
use super::merged_blocks;
use crate::core::memory::{ImageSlots, TextureModes};
use crate::manifest::Usage;

/// The most integers that one variant fixes.
const MOST_VALUES: usize = 32;

const AXES: [&str; 3] = ["X", "Y", "Z"];

/// A set of a kernel's arguments or integers, by index. Any after the first 128 is in no set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexSet(u128);

impl IndexSet {
    fn indexes(self) -> impl Iterator<Item = u32> {
        let rest = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(u128::trailing_zeros)
    }

    pub fn contains(self, integer: Integer) -> bool {
        self.0.unbounded_shr(integer.index()) & 1 == 1
    }
}

/// An integer that a variant may fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integer {
    /// The grid's size along an axis.
    Grid(u32),
    Argument(u32),
}

impl Integer {
    fn at(index: u32) -> Integer {
        index.checked_sub(AXES.len() as u32).map_or(Integer::Grid(index), Integer::Argument)
    }

    fn index(self) -> u32 {
        match self {
            Integer::Grid(axis) => axis,
            Integer::Argument(index) => AXES.len() as u32 + index,
        }
    }
}

/// The values of some integers. They are collected in order, the grid's first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Values {
    pub integers: IndexSet,
    list: [u32; MOST_VALUES],
}

impl FromIterator<(Integer, u32)> for Values {
    fn from_iter<Pairs: IntoIterator<Item = (Integer, u32)>>(pairs: Pairs) -> Values {
        let mut values = Values::default();
        let pairs = pairs.into_iter().map(|(integer, value)| (integer.index(), value));
        let pairs = pairs.filter(|&(index, _)| index < u128::BITS);
        for (place, (index, value)) in values.list.iter_mut().zip(pairs) {
            values.integers.0 |= 1 << index;
            *place = value;
        }
        values
    }
}

impl Values {
    pub fn is_empty(&self) -> bool {
        self.integers == IndexSet::default()
    }

    /// Those on which the two agree.
    pub fn shared_with(&self, other: &Values) -> Values {
        self.pairs().filter(|&pair| other.pairs().any(|it| it == pair)).collect()
    }

    /// Whether these hold wherever the others do.
    pub fn follow_from(&self, others: &Values) -> bool {
        self.pairs().eq(others.pairs().filter(|&(it, _)| self.integers.contains(it)))
    }

    fn pairs(&self) -> impl Iterator<Item = (Integer, u32)> {
        self.integers.indexes().map(Integer::at).zip(self.list.iter().copied())
    }
}

/// What is true of one launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub block: [u32; 3],
    /// How many work-items run a block, in a lowering with thread loops.
    pub group: Option<u32>,
    /// Whether the grid runs in parts. See [`super::split_grid`].
    pub is_split: bool,
    /// Whether a group runs several blocks, which needs the grid's size along x among the values.
    pub is_merged: bool,
    /// Whether its `__constant__` variables are passed by value.
    pub passes_constants: bool,
    /// The most buffers that hold the heap, where stored pointers are looked up.
    pub segments: Option<u32>,
    pub textures: Option<TextureModes>,
    /// The textures that it takes as images, after its other arguments.
    pub images: Option<ImageSlots>,
    pub restricted: IndexSet,
    pub values: Values,
}

/// A build of a kernel. It may run only where the facts that it was built with hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "a launch must not allocate")]
pub enum Variant {
    General,
    Special(Facts),
}

impl Variant {
    pub fn for_block(block: [u32; 3]) -> Variant {
        Variant::Special(Facts { block, ..Facts::default() })
    }

    pub fn group(self) -> Option<u32> {
        match self {
            Variant::General => None,
            Variant::Special(facts) => facts.group,
        }
    }

    pub fn segments(self) -> Option<u32> {
        match self {
            Variant::General => None,
            Variant::Special(facts) => facts.segments,
        }
    }

    pub fn textures(self) -> Option<TextureModes> {
        match self {
            Variant::General => None,
            Variant::Special(facts) => facts.textures,
        }
    }

    pub fn images(self) -> Option<ImageSlots> {
        match self {
            Variant::General => None,
            Variant::Special(facts) => facts.images,
        }
    }

    pub fn is_split(self) -> bool {
        matches!(self, Variant::Special(Facts { is_split: true, .. }))
    }

    pub fn is_merged(self) -> bool {
        matches!(self, Variant::Special(Facts { is_merged: true, .. }))
    }

    pub fn passes_constants(self) -> bool {
        matches!(self, Variant::Special(Facts { passes_constants: true, .. }))
    }

    /// OpenCL's global and local sizes for a launch of it.
    pub fn range(self, mut launch: Launch) -> [[usize; 3]; 2] {
        if self.is_merged() {
            launch.grid[0] = launch.grid[0].div_ceil(merged_blocks::BLOCKS);
        }
        launch.range(self.group())
    }

    /// The integers that it fixes.
    pub fn values(self) -> Values {
        match self {
            Variant::General => Values::default(),
            Variant::Special(facts) => facts.values,
        }
    }

    /// The macros that tell the text its facts.
    pub fn hooks(self) -> Vec<String> {
        let Variant::Special(Facts { block, group, is_split, restricted, values, .. }) = self
        else {
            return Vec::new();
        };
        let sizes = AXES.into_iter().zip(block);
        let sizes = sizes.map(|(axis, size)| format!("CULANTRO_BLOCK_{axis}={size}"));
        let pointers = restricted.indexes().map(|it| format!("CULANTRO_RESTRICT_{it}=restrict"));
        let folded = (!values.is_empty()).then(|| "CULANTRO_FOLDED".into());
        let values = values.pairs().map(|(integer, value)| match integer {
            Integer::Grid(axis) => format!("CULANTRO_GRID_{}={value}u", AXES[axis as usize]),
            Integer::Argument(index) => format!("CULANTRO_VALUE_{index}={value}u"),
        });
        let group = group.map(|items| format!("CULANTRO_GROUP={items}"));
        let split = is_split.then(|| "CULANTRO_SPLIT_GRID".into());
        let textures = self.textures().into_iter().flat_map(|it| {
            [("ANY", it.any), ("EVERY", it.every)]
                .map(|(which, bits)| format!("CULANTRO_{which}_TEXTURE={bits:#x}u"))
        });
        let merged = self.is_merged().then(|| "CULANTRO_MERGED_BLOCKS".into());
        let constants = self.passes_constants().then(|| "CULANTRO_CONSTANTS_BY_VALUE".into());
        let images = self.images().map(|it| {
            let dimensions = String::from_iter(it.dimensions().map(|it| it.to_string()));
            format!("CULANTRO_IMAGES={dimensions}{}", u8::from(it.are_all))
        });
        sizes
            .chain(images)
            .chain(group)
            .chain(merged)
            .chain(constants)
            .chain(folded)
            .chain(split)
            .chain(textures)
            .chain(pointers)
            .chain(values)
            .collect()
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Variant::Special(Facts {
            block: [x, y, z],
            group,
            is_split,
            is_merged,
            passes_constants,
            segments,
            textures,
            images,
            restricted,
            values,
        }) = *self
        else {
            return out.write_str("general");
        };
        write!(out, "block {x}x{y}x{z}")?;
        group.iter().try_for_each(|items| write!(out, " in a group of {items}"))?;
        out.write_str(if is_split { ", grid in parts" } else { "" })?;
        out.write_str(if is_merged { ", merged" } else { "" })?;
        out.write_str(if passes_constants { ", constants by value" } else { "" })?;
        segments.iter().try_for_each(|count| write!(out, ", heap in {count}"))?;
        textures
            .iter()
            .try_for_each(|it| write!(out, ", textures {:x} to {:x}", it.every, it.any))?;
        images.iter().try_for_each(|it| write!(out, ", images: {}", it.dimensions().count()))?;
        restricted.indexes().try_for_each(|index| write!(out, ", restrict #{index}"))?;
        values.pairs().try_for_each(|(integer, value)| match integer {
            Integer::Grid(axis) => write!(out, ", grid {} = {value}", AXES[axis as usize]),
            Integer::Argument(index) => write!(out, ", #{index} = {value}"),
        })
    }
}

impl Facts {
    /// The variant that knows only the block and the group.
    pub fn of_shape(self) -> Variant {
        Variant::Special(Facts { block: self.block, group: self.group, ..Facts::default() })
    }

    /// The variant that knows only the block and the images, if there are any.
    pub fn of_images(self) -> Option<Variant> {
        let Facts { block, images, .. } = self;
        images.map(|_| Variant::Special(Facts { block, images, ..Facts::default() }))
    }

    pub fn without_values(self) -> Facts {
        Facts { values: Values::default(), is_merged: false, passes_constants: false, ..self }
    }

    /// The variants that these facts allow, from the most general to the most special.
    pub fn variants(self) -> impl DoubleEndedIterator<Item = Variant> {
        let restricted = Variant::Special(self.without_values());
        let restricted = Some(restricted).filter(|it| *it != self.of_shape());
        let plain = Facts { is_merged: false, passes_constants: false, ..self };
        let further = [
            (!self.values.is_empty()).then_some(plain),
            self.is_merged.then_some(Facts { is_merged: true, ..plain }),
            self.passes_constants.then_some(Facts { passes_constants: true, ..plain }),
        ];
        [Variant::General, self.of_shape()]
            .into_iter()
            .chain(restricted)
            .chain(further.into_iter().flatten().map(Variant::Special))
    }
}

/// A buffer argument of one launch.
#[derive(Clone, Copy, Debug)]
pub struct BufferUse {
    pub argument: usize,
    /// The address of the allocation that it points into, if there is one.
    pub allocation: Option<usize>,
    pub usage: Usage,
}

impl BufferUse {
    fn is_followed(&self) -> bool {
        self.usage.reads || self.usage.writes
    }

    /// An index may carry a pointer from outside every allocation into any of them.
    fn conflicts_with(&self, other: &BufferUse) -> bool {
        let may_meet = match (self.allocation, other.allocation) {
            (Some(one), Some(another)) => one == another,
            _ => self.is_followed() && other.is_followed(),
        };
        self.argument != other.argument && may_meet && (self.usage.writes || other.usage.writes)
    }
}

/// The arguments of which `restrict` is true.
pub fn prove_restrict(buffer_uses: &[BufferUse]) -> IndexSet {
    let candidates = buffer_uses.iter().filter(|it| it.usage.restrictable && it.argument < 128);
    let proven = candidates.filter(|it| !buffer_uses.iter().any(|other| it.conflicts_with(other)));
    IndexSet(proven.fold(0, |set, it| set | 1 << it.argument))
}

#[cfg(test)]
mod tests {
    use super::*;

    const READS: Usage =
        Usage { reads: true, writes: false, restrictable: true, has_ordered_stores: false };
    const WRITES: Usage = Usage { writes: true, ..READS };
    const TALKS: Usage = Usage { restrictable: false, ..WRITES };
    const IDLE: Usage = Usage { reads: false, restrictable: false, ..READS };

    fn proven(arguments: &[(Option<usize>, Usage)]) -> Vec<u32> {
        let reach = |(argument, &(allocation, usage))| BufferUse { argument, allocation, usage };
        let buffer_uses: Vec<BufferUse> = arguments.iter().enumerate().map(reach).collect();
        prove_restrict(&buffer_uses).indexes().collect()
    }

    #[test]
    fn restrict_needs_an_allocation_that_is_unshared_or_only_read() {
        let (a, b) = (Some(512), Some(4096));
        assert_eq!(proven(&[(a, WRITES), (b, READS), (b, READS)]), [0, 1, 2]);
        assert_eq!(proven(&[(a, WRITES), (a, READS), (b, READS)]), [2]);
        assert_eq!(proven(&[(a, TALKS), (a, READS), (b, TALKS)]), [0; 0]);
        assert_eq!(proven(&[(a, WRITES), (b, READS), (None, READS)]), [1]);
        assert_eq!(proven(&[(a, WRITES), (None, IDLE)]), [0]);
    }
}
