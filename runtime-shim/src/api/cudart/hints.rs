//! Reads back what the program has said about ranges of pinned and managed memory.

use super::allocation::NO_DEVICE;
use super::{List, Out, status};
use crate::core::{Address, MemoryKind};
use crate::error::{Code, Result, require};
use crate::state::allocation::check_hint;
use crate::state::constants::*;
use crate::state::hints::{Hints, Location, processor};
use crate::state::{contexts, hints};

keep_linked!();

fn attribute(hints: &Hints, which: u32, value: &Out<i32>, room: usize) -> Result<()> {
    if which == cudaMemRangeAttributeAccessedBy {
        require(room > 0 && room.is_multiple_of(size_of::<i32>()))?;
        let processors = hints.accessed_by.iter().copied().chain(std::iter::repeat(NO_DEVICE));
        let mut entries = processors.take(room / size_of::<i32>()).enumerate();
        return entries.try_for_each(|(place, processor)| value.at(place).put(processor));
    }
    let kind = |it: Option<Location>| it.map_or(cudaMemLocationTypeInvalid, |it| it.kind) as i32;
    let id = |it: Option<Location>| it.map_or(NO_DEVICE, |it| it.id);
    let answers = [
        (cudaMemRangeAttributeReadMostly, hints.is_read_mostly.into()),
        (cudaMemRangeAttributePreferredLocation, hints.preferred.map_or(NO_DEVICE, processor)),
        (cudaMemRangeAttributePreferredLocationType, kind(hints.preferred)),
        (cudaMemRangeAttributePreferredLocationId, id(hints.preferred)),
        (cudaMemRangeAttributeLastPrefetchLocation, hints.prefetched.map_or(NO_DEVICE, processor)),
        (cudaMemRangeAttributeLastPrefetchLocationType, kind(hints.prefetched)),
        (cudaMemRangeAttributeLastPrefetchLocationId, id(hints.prefetched)),
    ];
    let answer = answers.iter().find(|it| it.0 == which && room == size_of::<i32>());
    value.put(answer.ok_or(Code::InvalidValue)?.1)
}

fn managed_hints(start: Address, size: usize) -> Result<Hints> {
    require(size > 0).and_then(|()| check_hint(start, size, None))?;
    Ok(hints::throughout(start, size))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemRangeGetAttribute(
    value: Out<i32>,
    room: usize,
    which: u32,
    start: Address,
    size: usize,
) -> Code {
    status(|| attribute(&managed_hints(start, size)?, which, &value, room))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemRangeGetAttributes(
    values: List<Out<i32>>,
    rooms: List<usize>,
    which: List<u32>,
    count: usize,
    start: Address,
    size: usize,
) -> Code {
    status(|| {
        let hints = managed_hints(start, size)?;
        let mut asked =
            values.first(count)?.iter().zip(rooms.first(count)?).zip(which.first(count)?);
        asked.try_for_each(|((value, &room), &which)| attribute(&hints, which, value, room))
    })
}

/// With one space of addresses, all such memory is mapped.
#[unsafe(no_mangle)]
pub extern "C" fn cudaHostGetFlags(flags: Out<u32>, pointer: Address) -> Code {
    status(|| {
        let kind = contexts::owner(pointer).map(|(_, kind)| kind);
        require(matches!(kind, Some(MemoryKind::Pinned | MemoryKind::Registered)))?;
        flags.put(hints::throughout(pointer, 1).host_flags | cudaHostAllocMapped)
    })
}
