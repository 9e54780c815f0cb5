//! The bytes that an object file embeds, from which one kernel can be read without the rest.
//!
//! They are a line that names the version, the index as a line of JSON, and then the blocks: one for
//! the variables and one for each kernel, each of them JSON compressed with zlib.

mod bounds;
mod pool;
mod text;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::pool::PooledKernel;
pub use self::text::{KernelSymbol, ModuleText, Symbols, VariableSymbol};
use crate::error::{Code, Error, Result};
use crate::manifest::{Container, EmbeddedKernel, FORMAT_VERSION, Variable};

/// What an object and the Culantro that reads it must agree on. Raise the last number with any
/// change to what objects hold, or to what they expect of the runtime.
pub const OBJECT_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/8");

const MARK: &str = "CULANTRO";
/// Of zlib. Higher ones take much longer, and save little.
const COMPRESSION_LEVEL: u8 = 4;

#[derive(Serialize, Deserialize)]
struct Index {
    variables: Block<Arc<[Variable]>>,
    kernels: Vec<IndexedKernel>,
}

#[derive(Serialize, Deserialize)]
struct IndexedKernel {
    name: String,
    cuda_name: String,
    block: Block<Arc<EmbeddedKernel>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Block<T> {
    /// Counted from the first block.
    start: usize,
    length: usize,
    unpacked_length: usize,
    #[serde(skip)]
    unpacked: OnceLock<Result<T>>,
}

/// A container as bytes. Each part is unpacked when it is first asked for.
pub struct Image {
    bytes: RwLock<Cow<'static, [u8]>>,
    /// With the place of the first block.
    index: OnceLock<Result<(Index, usize)>>,
}

fn first_line() -> String {
    format!("{MARK} {OBJECT_VERSION}\n")
}

fn unreadable(why: impl std::fmt::Display) -> Error {
    Code::InvalidKernelImage
        .because(format!("cannot read the program's device code: {why}; rebuild it"))
}

fn pack<T>(value: &impl Serialize, blocks: &mut Vec<u8>) -> Block<T> {
    let (json, start) = (serde_json::to_vec(value).expect("it is plain data"), blocks.len());
    blocks.extend(compress_to_vec_zlib(&json, COMPRESSION_LEVEL));
    Block {
        start,
        length: blocks.len() - start,
        unpacked_length: json.len(),
        unpacked: OnceLock::new(),
    }
}

fn check_version(bytes: &[u8]) -> Result<()> {
    match bytes {
        _ if bytes.starts_with(first_line().as_bytes()) => Ok(()),
        _ if bytes.starts_with(MARK.as_bytes()) => {
            Err(unreadable("another version of Culantro compiled it"))
        }
        _ => Err(unreadable("it is not a container")),
    }
}

fn read_index(bytes: &[u8]) -> Result<(Index, usize)> {
    let rest = &bytes[first_line().len()..];
    let end =
        rest.iter().position(|&it| it == b'\n').ok_or_else(|| unreadable("it is cut short"))?;
    let index = serde_json::from_slice(&rest[..end]).map_err(unreadable)?;
    Ok((index, bytes.len() - rest.len() + end + 1))
}

impl Image {
    /// Only its first line is read until it is used. The bytes of another version are never read
    /// again, as nothing says how long they last.
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>) -> Image {
        let bytes = bytes.into();
        match check_version(&bytes) {
            Ok(()) => Image { bytes: RwLock::new(bytes), index: OnceLock::new() },
            Err(error) => Image { bytes: RwLock::default(), index: Err(error).into() },
        }
    }

    /// Each container of this version that the bytes of a program, a library or an object hold.
    pub fn all_within(bytes: &[u8]) -> Vec<Image> {
        let line = first_line();
        let starts = bytes.windows(line.len()).enumerate().filter(|it| it.1 == line.as_bytes());
        let whole = |(start, _)| {
            let (Index { variables, kernels }, first) = read_index(&bytes[start..]).ok()?;
            let ends = kernels.iter().map(|it| it.block.start.saturating_add(it.block.length));
            let end = ends.fold(variables.length, usize::max).checked_add(first)?;
            Some(Image::new(bytes[start..].get(..end)?.to_vec()))
        };
        starts.filter_map(whole).collect()
    }

    /// The name in OpenCL and the name in CUDA of each kernel.
    pub fn kernel_names(&self) -> Result<impl ExactSizeIterator<Item = (&str, &str)>> {
        Ok(self.index()?.0.kernels.iter().map(|it| (&*it.name, &*it.cuda_name)))
    }

    /// The kernel with this index.
    pub fn kernel(&self, index: usize) -> Result<Arc<EmbeddedKernel>> {
        let kernel = self.index()?.0.kernels.get(index).ok_or(Code::InvalidDeviceFunction)?;
        self.unpack(&kernel.block, |it: PooledKernel| {
            it.expand().filter(bounds::fits_kernel).map(Arc::new)
        })
    }

    /// All its variables.
    pub fn variables(&self) -> Result<Arc<[Variable]>> {
        self.unpack(&self.index()?.0.variables, |it: Vec<Variable>| {
            it.iter().all(bounds::fits_variable).then(|| it.into())
        })
    }

    /// Unpacks all of it, if that fits a budget of bytes, and takes it from the budget.
    pub(crate) fn prefetch(&self, budget: &mut usize) {
        let Ok((Index { variables, kernels }, _)) = self.index() else { return };
        let mut lengths =
            kernels.iter().map(|it| it.block.unpacked_length).chain([variables.unpacked_length]);
        if let Some(left) = lengths.try_fold(*budget, usize::checked_sub) {
            *budget = left;
            let _ = self.variables();
            (0..kernels.len()).for_each(|index| _ = self.kernel(index));
        }
    }

    pub(crate) fn packed_length(&self) -> usize {
        self.bytes().len()
    }

    pub(crate) fn holds(&self, bytes: &[u8]) -> bool {
        **self.bytes() == *bytes
    }

    /// Copies the bytes, for an image that outlives the library that it came in.
    pub(crate) fn detach(&self) {
        self.bytes.write().unwrap_or_else(PoisonError::into_inner).to_mut();
    }

    fn bytes(&self) -> RwLockReadGuard<'_, Cow<'static, [u8]>> {
        self.bytes.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn index(&self) -> Result<&(Index, usize)> {
        self.index.get_or_init(|| read_index(&self.bytes())).as_ref().map_err(Clone::clone)
    }

    fn unpack<Stored: DeserializeOwned, T: Clone>(
        &self,
        block: &Block<T>,
        expand: impl FnOnce(Stored) -> Option<T>,
    ) -> Result<T> {
        let read = || {
            let (first, bytes) = (self.index()?.1, self.bytes());
            let packed = bytes[first..].get(block.start..).and_then(|it| it.get(..block.length));
            let packed = packed.ok_or_else(|| unreadable("it is cut short"))?;
            if block.unpacked_length > bounds::LARGEST_BLOCK {
                return Err(unreadable("a part of it unpacks to more than 1 GiB"));
            }
            let json = decompress_to_vec_zlib_with_limit(packed, block.unpacked_length);
            let json = json.map_err(|_| unreadable("it is damaged"))?;
            let stored = serde_json::from_slice(&json).map_err(unreadable)?;
            expand(stored).ok_or_else(|| unreadable("it is damaged"))
        };
        block.unpacked.get_or_init(read).clone()
    }
}

impl Container {
    /// The bytes to embed.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut blocks = Vec::new();
        let variables = pack(&self.variables, &mut blocks);
        let kernels = self.kernels.iter().map(|kernel| {
            let best = kernel.lowerings.first().map(|it| &it.manifest);
            let names = best.map(|it| (it.name.clone(), it.cuda_name.clone()));
            let (name, cuda_name) = names.unwrap_or_default();
            IndexedKernel { name, cuda_name, block: pack(&PooledKernel::of(kernel), &mut blocks) }
        });
        let index = Index { variables, kernels: kernels.collect() };
        let index = serde_json::to_vec(&index).expect("it is plain data");
        [first_line().as_bytes(), &index, b"\n", &blocks].concat()
    }

    /// Unpacks all that [`Container::to_bytes`] wrote, if it was this version's.
    pub fn from_bytes(bytes: &[u8]) -> Result<Container> {
        let image = Image::new(bytes.to_vec());
        let kernel = |index| image.kernel(index).map(Arc::unwrap_or_clone);
        let kernels = (0..image.kernel_names()?.len()).map(kernel).collect::<Result<_>>()?;
        Ok(Container { format: FORMAT_VERSION, kernels, variables: image.variables()?.to_vec() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::{Lowering, Relocation};

    fn container() -> Container {
        let kernel = |name: &str| {
            let manifest = serde_json::from_value(serde_json::json!({
                "name": name, "cuda_name": format!("{name}()"), "parameters": [], "arguments": [],
                "static_shared_bytes": 0, "fast_math": false, "follows_addresses": false, "messages": [],
            }));
            let (needs, numerics) = Default::default();
            let text = format!("kernel void {name}() {{}} // é\n");
            EmbeddedKernel {
                lowerings: vec![Lowering { needs, numerics, manifest: manifest.unwrap(), text }],
            }
        };
        let variable =
            Variable { name: "v".into(), size: 4, initial: vec![7], relocations: vec![] };
        Container {
            format: FORMAT_VERSION,
            kernels: vec![kernel("a"), kernel("b")],
            variables: vec![variable],
        }
    }

    #[test]
    fn only_a_whole_container_is_read() {
        let bytes = container().to_bytes();
        assert_eq!(Container::from_bytes(&bytes), Ok(container()));
        for length in 0..bytes.len() {
            let error = Container::from_bytes(&bytes[..length]).unwrap_err();
            assert_eq!(error.code(), Code::InvalidKernelImage);
        }
    }

    #[test]
    fn a_kernel_is_read_without_the_others() {
        let mut bytes = container().to_bytes();
        *bytes.last_mut().unwrap() ^= 1;
        let image = Image::new(bytes);
        assert_eq!(Vec::from_iter(image.kernel_names().unwrap()), [("a", "a()"), ("b", "b()")]);
        assert_eq!(*image.kernel(0).unwrap(), container().kernels[0]);
        assert!(image.kernel(1).unwrap_err().to_string().contains("damaged"));
    }

    #[test]
    fn numbers_that_would_overflow_are_refused() {
        let (mut far, mut wide) = (container(), container());
        let relocation = Relocation { offset: u64::MAX - 3, variable: 0, addend: 0 };
        far.variables[0].relocations.push(relocation);
        wide.kernels[1].lowerings[0].manifest.static_shared_bytes = u64::MAX;
        for bad in [far, wide] {
            let error = Container::from_bytes(&bad.to_bytes()).unwrap_err();
            assert_eq!(error.code(), Code::InvalidKernelImage);
        }
    }

    #[test]
    fn another_version_must_be_rebuilt() {
        let rest = &container().to_bytes()[first_line().len()..];
        for start in [&b"CULANTRO\x01\0\0\0"[..], b"CULANTRO 900.0.0/2\n"] {
            let error = Container::from_bytes(&[start, rest].concat()).unwrap_err().to_string();
            assert!(
                error.ends_with("another version of Culantro compiled it; rebuild it"),
                "{error}"
            );
        }
    }
}
