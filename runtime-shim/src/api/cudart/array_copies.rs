//! Copies to and from arrays, whose places are given as a byte in a row, and a row.

use super::copies::{check_direction, copy, rows, transfers};
use super::status;
use crate::core::Completion;
use crate::core::{Address, Extent, Strided};
use crate::error::Code;
use crate::error::{Result, require};
use crate::state::arrays;
use crate::state::arrays::Array;
use crate::state::handles::Handle;
use crate::state::streams;
use crate::state::work::Work;

keep_linked!();

/// One end of a copy.
#[derive(Clone, Copy)]
pub enum End {
    Array(Handle, usize, usize),
    /// With its pitch, in a copy of rows.
    Memory(Address, usize),
}

impl End {
    fn is_array(self) -> bool {
        matches!(self, End::Array(..))
    }

    fn holding(self, extent: Extent) -> Result<Strided> {
        match self {
            End::Array(array, x, y) => arrays::find(array)?.part([x, y, 0], extent),
            End::Memory(address, pitch) => Ok(rows(address, pitch)),
        }
    }

    /// The bytes that are left in its row, and those in a whole row.
    fn room(self) -> Result<Option<[usize; 2]>> {
        let End::Array(array, x, _) = self else { return Ok(None) };
        let row = arrays::find(array).map(|it| Array::row_bytes(&it))?;
        require(x < row).map(|()| Some([row - x, row]))
    }

    /// The place after a box, when bytes run on from one row into the next.
    fn after(self, extent: Extent) -> Result<End> {
        let bytes = extent.width * extent.height;
        Ok(match (self, self.room()?) {
            (End::Array(array, x, y), Some([_, row])) => {
                End::Array(array, (x + bytes) % row, y + (x + bytes) / row)
            }
            (End::Memory(address, pitch), _) => End::Memory(Address(address.0 + bytes), pitch),
            (array, None) => array,
        })
    }
}

fn copy_rows(to: End, from: End, [width, height]: [usize; 2], kind: u32) -> Result<Work> {
    let extent = Extent { width, height, depth: 1 };
    check_direction(to.is_array(), from.is_array(), kind)?;
    copy(to.holding(extent)?, from.holding(extent)?, extent, kind)
}

/// Copies bytes that run on from row to row: as many whole rows at a time as both ends allow.
pub fn copy_bytes(mut to: End, mut from: End, mut size: usize, kind: u32) -> Result<Work> {
    let mut pieces = Vec::new();
    while size > 0 {
        let rooms = [to.room()?, from.room()?].into_iter().flatten();
        let width = rooms.clone().fold(size, |width, [left, _]| width.min(left));
        let height = if rooms.clone().all(|[_, row]| row == width) { size / width } else { 1 };
        let packed = |end| if let End::Memory(at, _) = end { End::Memory(at, width) } else { end };
        pieces.push(copy_rows(packed(to), packed(from), [width, height], kind)?);
        let extent = Extent { width, height, depth: 1 };
        (to, from, size) = (to.after(extent)?, from.after(extent)?, size - width * height);
    }
    Ok(Work::all_of(pieces))
}

transfers! {
    cudaMemcpy2DToArray, cudaMemcpy2DToArrayAsync(
        to: Handle, x: usize, y: usize, from: Address, pitch: usize,
        width: usize, height: usize, kind: u32
    ) => copy_rows(End::Array(to, x, y), End::Memory(from, pitch), [width, height], kind);

    cudaMemcpy2DFromArray, cudaMemcpy2DFromArrayAsync(
        to: Address, pitch: usize, from: Handle, x: usize, y: usize,
        width: usize, height: usize, kind: u32
    ) => copy_rows(End::Memory(to, pitch), End::Array(from, x, y), [width, height], kind);

    cudaMemcpy2DArrayToArray(
        to: Handle, to_x: usize, to_y: usize, from: Handle, x: usize, y: usize,
        width: usize, height: usize, kind: u32
    ) => copy_rows(End::Array(to, to_x, to_y), End::Array(from, x, y), [width, height], kind);

    cudaMemcpyToArray, cudaMemcpyToArrayAsync(
        to: Handle, x: usize, y: usize, from: Address, size: usize, kind: u32
    ) => copy_bytes(End::Array(to, x, y), End::Memory(from, 0), size, kind);

    cudaMemcpyFromArray, cudaMemcpyFromArrayAsync(
        to: Address, from: Handle, x: usize, y: usize, size: usize, kind: u32
    ) => copy_bytes(End::Memory(to, 0), End::Array(from, x, y), size, kind);

    cudaMemcpyArrayToArray(
        to: Handle, to_x: usize, to_y: usize, from: Handle, x: usize, y: usize,
        size: usize, kind: u32
    ) => copy_bytes(End::Array(to, to_x, to_y), End::Array(from, x, y), size, kind);
}
