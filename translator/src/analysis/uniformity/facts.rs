//! What the uniformity analysis knows of a value: which of its bytes may differ between the
//! threads of a block, and where the pointers in it may point.

use super::small_map::SmallMap;
use crate::front::token::Pos;
use crate::ir::GlobalId;
use std::mem;

/// An offset past the end of any object.
const FAR: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Object {
    /// A local variable, by its slot on the analysis's stack.
    Private(usize),
    Variable(GlobalId),
    /// Whatever the pointers in this parameter of the kernel point to.
    Argument(usize),
    /// Any memory but private memory.
    Unknown,
    /// No memory, but the mark of a mask that names no lane which waits at so many joins.
    ActiveLanes {
        joins: usize,
        last: Pos,
    },
    /// The mark of the lanes that voted yes in this ballot.
    Ayes(Pos),
}

/// The least and the greatest offset that a pointer may have in an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offsets {
    least: u64,
    greatest: u64,
}

impl Offsets {
    pub const START: Self = Self { least: 0, greatest: 0 };
    pub const ANY: Self = Self { least: 0, greatest: FAR };

    fn end(self, size: u64) -> u64 {
        self.greatest.saturating_add(size)
    }
}

/// Describes a number or a pointer. A number keeps the pointees of a pointer that it was made of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub varies: bool,
    /// It may vary beyond its five low bits too.
    pub varies_widely: bool,
    pub pointees: SmallMap<Object, Offsets>,
}

impl Facts {
    pub const LANE_BITS: Self =
        Self { varies: true, varies_widely: false, pointees: SmallMap::new() };

    pub fn number(varies: bool) -> Self {
        Self::default().varying_if(varies)
    }

    pub fn varies_in_lane_bits(&self) -> bool {
        self.varies && !self.varies_widely
    }

    pub fn address_of(object: Object) -> Self {
        Self { pointees: SmallMap::of(object, Offsets::START), ..Self::default() }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.varies |= other.varies;
        self.varies_widely |= other.varies_widely;
        for (object, offsets) in other.pointees.entries() {
            self.pointees.merge(*object, offsets, |own, offsets| {
                own.least = own.least.min(offsets.least);
                own.greatest = own.greatest.max(offsets.greatest);
            });
        }
    }

    pub fn varying_if(self, varies: bool) -> Self {
        Self { varies: self.varies || varies, varies_widely: self.varies_widely || varies, ..self }
    }

    /// This pointer, moved on by `least` to `greatest` bytes.
    pub fn advanced(mut self, least: u64, greatest: u64) -> Self {
        for (object, offsets) in self.pointees.entries_mut() {
            // Only private memory is followed byte by byte.
            if matches!(object, Object::Private(_)) {
                offsets.least = offsets.least.saturating_add(least);
                offsets.greatest = offsets.end(greatest);
            }
        }
        self
    }

    /// What any arithmetic may make of it. A pointer moves to anywhere in its object.
    pub fn blurred(mut self) -> Self {
        self.varies_widely = self.varies;
        self.pointees.entries_mut().for_each(|(_, offsets)| *offsets = Offsets::ANY);
        self
    }

    /// The slot of the one variable that this pointer leads to in all threads, and the offset.
    pub fn sole_target(&self) -> Option<(usize, u64)> {
        match self.pointees.entries() {
            [(Object::Private(slot), at)] if at.least == at.greatest => {
                (!self.varies).then_some((*slot, at.least))
            }
            _ => None,
        }
    }

    pub fn points_to_private(&self) -> bool {
        self.pointees.keys().any(|object| matches!(object, Object::Private(_)))
    }
}

/// Describes a value of any type, by ranges of its bytes, which may overlap. The bytes in no range
/// are uniform and point nowhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents(SmallMap<(u64, u64), Facts>);

impl Contents {
    /// A value with the same facts in every byte.
    pub fn all(facts: &Facts) -> Self {
        let mut contents = Self::default();
        contents.add(0, FAR, facts);
        contents
    }

    pub fn summary(&self) -> Facts {
        let mut summary = Facts::default();
        self.0.entries().iter().for_each(|(_, facts)| summary.absorb(facts));
        summary
    }

    pub fn absorb(&mut self, other: &Self) {
        other.0.entries().iter().for_each(|&((start, end), ref facts)| self.add(start, end, facts));
    }

    pub fn varying_if(mut self, varies: bool) -> Self {
        if varies {
            self.add(0, FAR, &Facts::number(true));
        }
        self
    }

    pub fn read(&self, at: Offsets, size: u64) -> Self {
        let mut part = Self::default();
        for &((start, end), ref facts) in self.0.entries() {
            if start < at.end(size) && at.least < end {
                let start = start.saturating_sub(at.greatest);
                part.add(start, (end - at.least).min(size), facts);
            }
        }
        part
    }

    pub fn read_at(&self, offset: u64, size: u64) -> Self {
        self.read(Offsets { least: offset, greatest: offset }, size)
    }

    /// Allows for a store, and also for what was there before.
    pub fn write(&mut self, at: Offsets, size: u64, value: &Self) {
        for &((start, end), ref facts) in value.0.entries().iter().filter(|it| it.0.0 < size) {
            self.add(at.least.saturating_add(start), at.end(end.min(size)), facts);
        }
    }

    /// Allows only for a store, where the bytes that it writes are known.
    pub fn overwrite(&mut self, offset: u64, size: u64, value: &Self) {
        let past = offset.saturating_add(size);
        for &((start, end), ref facts) in mem::take(&mut self.0).entries() {
            for (start, end) in [(start, end.min(offset)), (start.max(past), end)] {
                if start < end {
                    self.add(start, end, facts);
                }
            }
        }
        self.write_at(offset, size, value);
    }

    pub fn write_at(&mut self, offset: u64, size: u64, value: &Self) {
        self.write(Offsets { least: offset, greatest: offset }, size, value);
    }

    fn add(&mut self, start: u64, end: u64, facts: &Facts) {
        if facts.varies || facts.varies_widely || !facts.pointees.is_empty() {
            self.0.merge((start, end), facts, Facts::absorb);
        }
    }
}
