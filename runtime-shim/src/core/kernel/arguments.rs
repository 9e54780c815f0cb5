//! Sets a kernel's OpenCL arguments from its CUDA parameters, as the manifest directs.

use super::Launch;
use super::cooperation::saved_block_bytes;
use super::facts::{BufferUse, Integer, Values, Variant};
use super::host_memory::{HostMemory, has_waits, talks_with_host};
use super::spilling;
use crate::core::device::DeviceState;
use crate::core::device_log::LogArguments;
use crate::core::known_values::Snapshot;
use crate::core::memory::{Address, HostRange, Location, Memory, may_poll};
use crate::error::{Code, Result};
use crate::manifest::{KernelManifest, Source, Usage};
use crate::opencl::{self, Buffer, Context};

const WARP_SIZE: u64 = 32;

/// The values of a kernel's CUDA parameters.
pub trait Parameters {
    /// The bytes of one parameter, which has this size. `None` if there is no such parameter.
    fn bytes(&self, index: usize, size: usize) -> Option<&[u8]>;
}

impl Parameters for Vec<Vec<u8>> {
    fn bytes(&self, index: usize, size: usize) -> Option<&[u8]> {
        self.get(index).map(Vec::as_slice).filter(|bytes| bytes.len() == size)
    }
}

/// Some of the bytes of one CUDA parameter, which has `whole` bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    parameter: u32,
    whole: u32,
    start: u32,
    end: u32,
}

impl Piece {
    pub fn of(self, parameters: &dyn Parameters) -> Option<&[u8]> {
        let whole = parameters.bytes(self.parameter as usize, self.whole as usize)?;
        whole.get(self.start as usize..self.end as usize)
    }
}

/// Where the arguments of one launch come from.
pub struct Sources<'a> {
    pub manifest: &'a KernelManifest,
    pub launch: Launch,
    /// The grid that a cooperative launch asked for, or else zeros.
    pub cooperative_grid: [u32; 3],
    pub parameters: &'a dyn Parameters,
    /// The module's variables that the kernel uses, by index.
    pub variables: &'a [(u32, Address)],
    /// Whether it must use shadow copies even of the host memory that has real addresses.
    pub avoids_host_memory: bool,
    /// Whether a variant may [merge its blocks](super::merged_blocks).
    pub may_merge: bool,
    /// The values of its passable constants, if they are known.
    pub constants: Option<Snapshot>,
}

/// What a launch needs once its arguments are set.
pub struct Bound {
    /// A kernel does not keep its arguments alive until it is enqueued.
    parameter_block: Option<Buffer>,
    shadow_table: Option<Buffer>,
    /// The counter or the saved blocks of a cooperative launch.
    grid_memory: Option<Buffer>,
}

impl Bound {
    /// Whether the arguments could serve another launch as they are.
    pub fn can_last(&self) -> bool {
        self.parameter_block.is_none() && self.shadow_table.is_none() && self.grid_memory.is_none()
    }
}

enum Value<'a> {
    Bytes(&'a [u8]),
    Word(u64),
    Buffer(Option<&'a Buffer>),
    Local(usize),
    /// It is set for each batch of blocks.
    Later,
}

/// The local memory that an argument takes.
pub fn local_bytes(source: &Source, launch: Launch) -> usize {
    match *source {
        Source::DynamicShared => launch.shared_bytes,
        Source::Scratch { bytes, bytes_per_thread } => {
            (bytes + bytes_per_thread * launch.threads().next_multiple_of(WARP_SIZE)) as usize
        }
        _ => 0,
    }
}

impl Sources<'_> {
    /// Lists the buffer arguments that are not null.
    pub fn find_buffer_uses(
        &self,
        memory: &Memory,
        buffer_uses: &mut Vec<BufferUse>,
    ) -> Result<()> {
        buffer_uses.clear();
        let mut may_talk = self.manifest.has_system_fence;
        for (argument, described) in self.manifest.arguments.iter().enumerate() {
            let (address, usage) = match described.source {
                Source::Buffer { parameter, offset, usage } => {
                    (self.pointer(parameter, offset)?, usage)
                }
                Source::Variable { variable, usage } => (self.variable(variable)?, usage),
                _ => continue,
            };
            if address != 0 {
                let known = memory.near(address).filter(|_| !memory.is_ambiguous(address));
                may_talk |= may_poll(usage)
                    && known.is_some_and(|it| !it.kind.is_device_only())
                    && has_waits(self.manifest);
                buffer_uses.push(BufferUse {
                    argument,
                    allocation: known.map(|it| it.span.start),
                    usage,
                });
            } else {
                // It aliases nothing, so launches with and without it can share a build.
                let usage = Usage { reads: false, writes: false, ..usage };
                buffer_uses.push(BufferUse { argument, allocation: None, usage });
            }
        }
        // The host may use any buffer between two flags, so no access may move past one.
        buffer_uses.iter_mut().for_each(|it| it.usage.restrictable &= !may_talk);
        Ok(())
    }

    /// The integers that are worth fixing. One that needs more than 32 bits is likely an address,
    /// and differs in every run. An offset of 0 tells the compiler a pointer's alignment.
    pub fn values(&self, memory: &Memory) -> Values {
        let value = |source: &Source| match *source {
            Source::Bytes { parameter, offset, size } => {
                let bytes = self.bytes(parameter, offset, size).ok()?.iter().rev();
                u32::try_from(bytes.fold(0, |word, &byte| word << 8 | u64::from(byte))).ok()
            }
            Source::BufferOffset { parameter, offset } => {
                let address = self.pointer(parameter, offset).ok()?;
                self.locate(memory, address).is_none_or(|it| it.offset == 0).then_some(0)
            }
            _ => None,
        };
        let foldable = (0..).zip(&self.manifest.arguments).filter(|(_, it)| it.is_foldable);
        let arguments =
            foldable.filter_map(|(index, it)| Some((Integer::Argument(index), value(&it.source)?)));
        let [x, y, z] = self.manifest.foldable_grid;
        let axes = (0..).zip(self.launch.grid).zip([x || self.may_merge, y, z]).filter(|it| it.1);
        axes.map(|((axis, size), _)| (Integer::Grid(axis), size)).chain(arguments).collect()
    }

    /// The arguments that it follows, and that are not null.
    pub fn followed_pointers(&self) -> Result<impl Iterator<Item = (usize, Usage)>> {
        let followed = || {
            self.manifest.arguments.iter().filter_map(|argument| match argument.source {
                Source::Buffer { parameter, offset, usage } if usage.reads || usage.writes => {
                    Some(self.pointer(parameter, offset).map(|it| (it, usage)))
                }
                _ => None,
            })
        };
        followed().try_for_each(|it| it.map(drop))?;
        Ok(followed().flatten().filter(|&(address, _)| address != 0))
    }

    /// Makes one buffer of all that each ambiguous pointer may mean, and lists those pointers.
    pub fn gather_ambiguous(&self, state: &mut DeviceState) -> Result<Vec<(usize, Usage)>> {
        let mut ambiguous = Vec::new();
        for (address, usage) in self.followed_pointers()? {
            if state.gather_around(address)? {
                ambiguous.push((address, usage));
            }
        }
        Ok(ambiguous)
    }

    /// The shadowed memory that stored pointers may lead it to, once the heap is ready.
    pub fn shadowed_in_heap<'a>(&self, memory: &'a Memory) -> impl Iterator<Item = &'a HostRange> {
        let lists: [&[HostRange]; 2] = match memory.heap() {
            Some(heap) if self.manifest.follows_only_textures => [&heap.in_textures, &[]],
            Some(heap) if self.manifest.follows_addresses => {
                [&heap.out_of_reach, if self.avoids_host_memory { &heap.in_reach } else { &[] }]
            }
            _ => [&[], &[]],
        };
        lists.into_iter().flatten()
    }

    /// The host's memory that the kernel may use.
    pub fn find_host_memory(
        &self,
        memory: &Memory,
        ambiguous: &[(usize, Usage)],
    ) -> Result<HostMemory> {
        let mut found = HostMemory::default();
        // A surface's array is never the host's, so texture code only reads that.
        let is_read = self.manifest.follows_only_textures;
        let usage =
            Usage { reads: true, writes: !is_read, restrictable: is_read, ..Usage::default() };
        self.shadowed_in_heap(memory).for_each(|it| found.shadows.add(it.clone(), usage));
        found.may_poll_shared = self.manifest.follows_addresses
            && !is_read
            && memory.heap().is_some_and(|it| it.has_host_memory);
        for &(address, usage) in ambiguous {
            memory.shadowed_around(address).into_iter().for_each(|it| found.shadows.add(it, usage));
        }
        for argument in &self.manifest.arguments {
            let (location, usage) = match argument.source {
                Source::Buffer { parameter, offset, usage } => {
                    (self.locate(memory, self.pointer(parameter, offset)?), usage)
                }
                Source::Variable { variable, usage } => {
                    (memory.locate(self.variable(variable)?, false), usage)
                }
                _ => continue,
            };
            // After a system fence, even a plain load sees the host's stores.
            let is_fenced = self.manifest.has_system_fence && usage.reads;
            let usage = Usage { restrictable: usage.restrictable && !is_fenced, ..usage };
            location.into_iter().for_each(|it| found.add(&it, usage));
        }
        Ok(found)
    }

    /// The heap holds shadowed memory only as its shadow copies, and every pointer must agree with
    /// it.
    fn locate<'a>(&self, memory: &'a Memory, address: usize) -> Option<Location<'a>> {
        if memory.has_real_addresses() {
            return memory.locate(address, !self.avoids_host_memory);
        }
        let talks = talks_with_host(self.manifest) && !self.manifest.follows_addresses;
        memory.locate(address, talks && !memory.is_ambiguous(address))
    }

    /// Sets every argument.
    pub fn bind(
        &self,
        (kernel, variant): (&mut opencl::Kernel, Variant),
        context: &Context,
        memory: &mut Memory,
        log_arguments: Option<&LogArguments>,
        shadow_table: Option<Buffer>,
    ) -> Result<Bound> {
        let mut bound = Bound { shadow_table, parameter_block: None, grid_memory: None };
        for (index, argument) in self.manifest.arguments.iter().enumerate() {
            let value = match self.passed_constant(&argument.source, variant) {
                Some(bytes) => Value::Bytes(bytes),
                None => self.value(&argument.source, context, memory, log_arguments, &mut bound)?,
            };
            match value {
                Value::Bytes(bytes) => kernel.set_bytes(index, bytes),
                Value::Word(word) => kernel.set_bytes(index, &word.to_ne_bytes()),
                Value::Buffer(buffer) => kernel.set_buffer(index, buffer),
                Value::Local(size) => kernel.set_local(index, size),
                Value::Later => Ok(()),
            }?;
        }
        if variant.images().is_some() {
            memory.images.bind(kernel, self.manifest.arguments.len())?;
        }
        Ok(bound)
    }

    /// The value of a variable, if a variant takes that in place of its buffer.
    pub fn passed_constant(&self, source: &Source, variant: Variant) -> Option<&[u8]> {
        let &Source::Variable { variable, .. } = source else { return None };
        self.constants.as_ref().filter(|_| variant.passes_constants())?.of(variable)
    }

    fn value<'a>(
        &'a self,
        source: &Source,
        context: &Context,
        memory: &'a mut Memory,
        log_arguments: Option<&'a LogArguments>,
        bound: &'a mut Bound,
    ) -> Result<Value<'a>> {
        Ok(match *source {
            Source::Bytes { parameter, offset, size } => {
                Value::Bytes(self.bytes(parameter, offset, size)?)
            }
            Source::Buffer { parameter, offset, .. } => {
                let location = self.locate(memory, self.pointer(parameter, offset)?);
                Value::Buffer(location.map(|it| it.backing.buffer(context)).transpose()?)
            }
            Source::BufferOffset { parameter, offset } => {
                let location = self.locate(memory, self.pointer(parameter, offset)?);
                Value::Word(location.map_or(0, |it| it.offset as u64))
            }
            Source::Variable { variable, .. } => {
                Value::Buffer(Some(memory.buffer_starting_at(Address(self.variable(variable)?))?))
            }
            Source::VariableAddress { variable } => Value::Word(self.variable(variable)? as u64),
            Source::DynamicShared | Source::Scratch { .. } => {
                Value::Local(local_bytes(source, self.launch))
            }
            Source::SharedBuffer | Source::FirstBlock => Value::Later,
            Source::SharedStride { bytes, align } => {
                Value::Word(spilling::stride(bytes, align, self.launch))
            }
            Source::GridSize { axis } => Value::Word(
                (*self.launch.grid.get(axis as usize).ok_or(Code::InvalidKernelImage)?).into(),
            ),
            Source::ParameterBlock => {
                let block = Buffer::holding(context, &self.parameter_block()?)?;
                Value::Buffer(Some(bound.parameter_block.insert(block)))
            }
            Source::HeapBuffer { index: 1 } if memory.has_real_addresses() => {
                Value::Buffer(bound.shadow_table.as_ref())
            }
            Source::HeapBuffer { index } => {
                let run = memory.runs_for(self.manifest).nth(index as usize);
                Value::Buffer(run.map(|it| it.backing.buffer(context)).transpose()?)
            }
            Source::HeapBase { index: 0 } if memory.has_real_addresses() => Value::Word(0),
            Source::HeapBase { index } => {
                let run = memory.runs_for(self.manifest).nth(index as usize);
                Value::Word(run.map_or(u64::MAX, |it| it.backing.span.start as u64))
            }
            Source::CooperativeSize { axis } => Value::Word(
                (*self.cooperative_grid.get(axis as usize).ok_or(Code::InvalidKernelImage)?).into(),
            ),
            Source::DynamicSharedBytes => Value::Word(self.launch.shared_bytes as u64),
            Source::SavedBlockStride => Value::Word(self.saved_block_bytes()),
            Source::GridCounter | Source::SavedBlocks { .. } if !self.launch.is_cooperative => {
                Value::Buffer(None)
            }
            Source::GridCounter => {
                Value::Buffer(Some(bound.grid_memory.insert(Buffer::holding(context, &[0; 4])?)))
            }
            Source::SavedBlocks { .. } => {
                let blocks: u64 = self.cooperative_grid.into_iter().map(u64::from).product();
                let buffer = Buffer::new(context, (blocks * self.saved_block_bytes()) as usize)?;
                Value::Buffer(Some(bound.grid_memory.insert(buffer)))
            }
            Source::Records => Value::Buffer(log_arguments.map(|it| &*it.buffer)),
            Source::RecordTag => Value::Word(log_arguments.map_or(0, |it| it.tag)),
        })
    }

    fn saved_block_bytes(&self) -> u64 {
        saved_block_bytes(self.manifest, self.launch).unwrap_or(0)
    }

    pub fn piece(&self, parameter: u32, offset: u64, size: u64) -> Result<Piece> {
        let described = self.manifest.parameters.get(parameter as usize);
        let whole = described.ok_or(Code::InvalidKernelImage)?.size;
        let end = offset.checked_add(size).filter(|&end| end <= whole);
        let narrow = |number| u32::try_from(number).map_err(|_| Code::InvalidKernelImage);
        let end = narrow(end.ok_or(Code::InvalidKernelImage)?)?;
        Ok(Piece { parameter, whole: narrow(whole)?, start: narrow(offset)?, end })
    }

    fn bytes(&self, parameter: u32, offset: u64, size: u64) -> Result<&[u8]> {
        Ok(self.piece(parameter, offset, size)?.of(self.parameters).ok_or(Code::InvalidValue)?)
    }

    fn pointer(&self, parameter: u32, offset: u64) -> Result<usize> {
        let bytes = self.bytes(parameter, offset, size_of::<usize>() as u64)?;
        Ok(usize::from_ne_bytes(bytes.try_into().expect("it has the size that was asked for")))
    }

    fn variable(&self, index: u32) -> Result<usize> {
        let found = self.variables.iter().find(|(it, _)| *it == index);
        Ok(found.map(|(_, address)| address.0).ok_or(Code::InvalidKernelImage)?)
    }

    fn parameter_block(&self) -> Result<Vec<u8>> {
        let mut block = Vec::new();
        for (index, parameter) in self.manifest.parameters.iter().enumerate() {
            block.resize(block.len().next_multiple_of(parameter.align.max(1) as usize), 0);
            block.extend_from_slice(self.bytes(index as u32, 0, parameter.size)?);
        }
        Ok(block)
    }
}
