//! What a launch proves, and the variants of a kernel that rely on it.

use std::fmt;

use crate::manifest::Usage;

/// A set of a kernel's arguments, by index. Any after the first 128 is in no set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArgumentSet(u128);

impl ArgumentSet {
    fn indexes(self) -> impl Iterator<Item = u32> {
        (0..u128::BITS).filter(move |index| self.0 >> index & 1 == 1)
    }
}

/// What is true of one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub block: [u32; 3],
    pub restricted: ArgumentSet,
}

/// A build of a kernel. It may run only where the facts that it was built with hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    General,
    Special(Facts),
}

impl Variant {
    pub fn for_block(block: [u32; 3]) -> Variant {
        Variant::Special(Facts { block, restricted: ArgumentSet::default() })
    }

    /// The macros that tell the text its facts.
    pub fn hooks(self) -> Vec<String> {
        let Variant::Special(Facts { block, restricted }) = self else { return Vec::new() };
        let sizes = ["X", "Y", "Z"].into_iter().zip(block);
        let sizes = sizes.map(|(axis, size)| format!("CULANTRO_BLOCK_{axis}={size}"));
        let pointers = restricted.indexes().map(|it| format!("CULANTRO_RESTRICT_{it}=restrict"));
        sizes.chain(pointers).collect()
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Variant::Special(Facts { block: [x, y, z], restricted }) = *self else {
            return out.write_str("general");
        };
        write!(out, "block {x}x{y}x{z}")?;
        if restricted != ArgumentSet::default() {
            write!(out, " with restrict on {:?}", restricted.indexes().collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

impl Facts {
    /// The variants that these facts allow, from the most general to the most special.
    pub fn variants(self) -> impl DoubleEndedIterator<Item = Variant> {
        let count = if self.restricted == ArgumentSet::default() { 2 } else { 3 };
        [Variant::General, Variant::for_block(self.block), Variant::Special(self)]
            .into_iter()
            .take(count)
    }
}

/// A buffer argument of one launch, that is not null.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub argument: usize,
    /// The address of the allocation that it points into, if there is one.
    pub allocation: Option<usize>,
    pub usage: Usage,
}

impl Reach {
    fn is_followed(&self) -> bool {
        self.usage.reads || self.usage.writes
    }

    /// An index may carry a pointer from outside every allocation into any of them.
    fn conflicts_with(&self, other: &Reach) -> bool {
        let may_meet = match (self.allocation, other.allocation) {
            (Some(one), Some(another)) => one == another,
            _ => self.is_followed() && other.is_followed(),
        };
        self.argument != other.argument && may_meet && (self.usage.writes || other.usage.writes)
    }
}

/// The arguments of which `restrict` is true.
pub fn prove_restrict(reaches: &[Reach]) -> ArgumentSet {
    let candidates = reaches.iter().filter(|it| it.usage.restrictable && it.argument < 128);
    let proven = candidates.filter(|it| !reaches.iter().any(|other| it.conflicts_with(other)));
    ArgumentSet(proven.fold(0, |set, it| set | 1 << it.argument))
}

#[cfg(test)]
mod tests {
    use super::*;

    const READS: Usage = Usage { reads: true, writes: false, restrictable: true };
    const WRITES: Usage = Usage { writes: true, ..READS };
    const TALKS: Usage = Usage { restrictable: false, ..WRITES };
    const IDLE: Usage = Usage { reads: false, writes: false, restrictable: false };

    fn proven(arguments: &[(Option<usize>, Usage)]) -> Vec<u32> {
        let reach = |(argument, &(allocation, usage))| Reach { argument, allocation, usage };
        let reaches: Vec<Reach> = arguments.iter().enumerate().map(reach).collect();
        prove_restrict(&reaches).indexes().collect()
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
