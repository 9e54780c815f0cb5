//! Questions about the allocation that holds an address.

use std::ops::Range;
use std::sync::Arc;

use crate::api::cudart::allocation::NO_DEVICE;
use crate::api::cudart::{List, Out};
use crate::core::{Address, MemoryKind};
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::contexts::{self, Context};
use crate::state::pools;

keep_linked!();

struct Allocation {
    context: Arc<Context>,
    kind: MemoryKind,
    span: Range<usize>,
}

impl Allocation {
    fn holding(pointer: Address) -> Option<Allocation> {
        let (context, kind) = contexts::owner(pointer)?;
        Some(Allocation { span: context.device.span_of(pointer)?, context, kind })
    }

    /// `None` for an attribute that this allocation lacks.
    fn attribute(&self, which: u32, pointer: Address) -> Option<usize> {
        let is_on_host = matches!(self.kind, MemoryKind::Pinned | MemoryKind::Registered);
        Some(match which {
            CU_POINTER_ATTRIBUTE_CONTEXT => self.context.handle.0,
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE if is_on_host => CU_MEMORYTYPE_HOST as usize,
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE => CU_MEMORYTYPE_DEVICE as usize,
            CU_POINTER_ATTRIBUTE_HOST_POINTER if self.kind.is_device_only() => return None,
            CU_POINTER_ATTRIBUTE_HOST_POINTER | CU_POINTER_ATTRIBUTE_DEVICE_POINTER => pointer.0,
            CU_POINTER_ATTRIBUTE_IS_MANAGED => self.kind.is_managed().into(),
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => self.context.ordinal as usize,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR | CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR => {
                self.span.start
            }
            CU_POINTER_ATTRIBUTE_RANGE_SIZE | CU_POINTER_ATTRIBUTE_MAPPING_SIZE => self.span.len(),
            CU_POINTER_ATTRIBUTE_MAPPED => 1,
            CU_POINTER_ATTRIBUTE_ACCESS_FLAGS => {
                CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE as usize
            }
            CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => {
                pools::source_of(Address(self.span.start)).map_or(0, |pool| pool.0)
            }
            // The rest are about sharing it with other processes and other hardware.
            _ => 0,
        })
    }
}

/// Whether an attribute has 64 bits, and not 32.
fn is_wide(which: u32) -> Result<bool> {
    match which {
        CU_POINTER_ATTRIBUTE_P2P_TOKENS
        | CU_POINTER_ATTRIBUTE_BUFFER_ID
        | CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID => Err(Code::NotSupported
            .because("Culantro does not support the tokens and the IDs of allocations")),
        CU_POINTER_ATTRIBUTE_CONTEXT
        | CU_POINTER_ATTRIBUTE_DEVICE_POINTER
        | CU_POINTER_ATTRIBUTE_HOST_POINTER
        | CU_POINTER_ATTRIBUTE_RANGE_START_ADDR
        | CU_POINTER_ATTRIBUTE_RANGE_SIZE
        | CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES
        | CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE
        | CU_POINTER_ATTRIBUTE_MAPPING_SIZE
        | CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR => Ok(true),
        _ => require((1..=CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE).contains(&which))
            .map(|()| false),
    }
}

fn give(place: &Out<usize>, which: u32, value: usize) -> Result<()> {
    if is_wide(which)? { place.put(value) } else { place.cast().put(value as u32) }
}

calls! {
    cuPointerGetAttribute(place: Out<usize>, which: u32, pointer: Address) => {
        let value = Allocation::holding(pointer).and_then(|it| it.attribute(which, pointer));
        give(&place, which, value.ok_or(Code::InvalidValue)?)
    };

    // Memory that CUDA does not know is no error here.
    cuPointerGetAttributes(
        count: u32, wanted: List<u32>, places: List<Out<usize>>, pointer: Address
    ) => {
        let (allocation, count) = (Allocation::holding(pointer), count as usize);
        wanted.first(count)?.iter().zip(places.first(count)?).try_for_each(|(&which, place)| {
            let absent = if which == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL { NO_DEVICE } else { 0 };
            let value = allocation.as_ref().and_then(|it| it.attribute(which, pointer));
            give(place, which, value.unwrap_or(absent as usize))
        })
    };

    cuMemGetAddressRange_v2(start: Out<usize>, size: Out<usize>, pointer: Address) => {
        let Allocation { span, .. } = Allocation::holding(pointer).ok_or(Code::SymbolNotFound)?;
        start.offer(span.start);
        size.offer(span.len());
        Ok(())
    };
}
