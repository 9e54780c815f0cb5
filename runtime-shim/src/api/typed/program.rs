//! A container that is embedded in a Rust program: its kernels, and its variables.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Element, Queue, Symbol};
use crate::container::Image;
use crate::core::{Address, Device, Kernel, Launch, Module, Parameters};
use crate::error::{Code, Result};
use crate::lock;
use crate::manifest::KernelManifest;
use crate::state::{contexts, images};

/// The device code of one CUDA file. A device that it has been used on stays open while it lives.
///
/// If an object file has registered the same container, the two share their variables.
pub struct Program {
    bytes: &'static [u8],
    image: OnceLock<Arc<Image>>,
    loaded: Mutex<Vec<Loaded>>,
}

/// A program on one device.
struct Loaded {
    module: Module,
    kernels: Vec<Option<Arc<Kernel>>>,
}

/// The address of each parameter. [`Program::launch`]'s caller vouches for them.
struct Addresses<'a>(&'a [*const c_void]);

impl Parameters for Addresses<'_> {
    fn bytes(&self, index: usize, size: usize) -> Option<&[u8]> {
        let address = self.0.get(index).filter(|address| !address.is_null())?;
        // SAFETY: see the type.
        Some(unsafe { std::slice::from_raw_parts(address.cast(), size) })
    }
}

/// Keeps a space only between two words, as in `unsigned int`.
fn compact(name: &str) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    name.split_whitespace().fold(String::new(), |text, part| {
        let space = if text.ends_with(is_word) && part.starts_with(is_word) { " " } else { "" };
        text + space + part
    })
}

impl Program {
    /// Wraps a container's bytes. Nothing is read until it is used.
    pub const fn new(container: &'static [u8]) -> Program {
        Program { bytes: container, image: OnceLock::new(), loaded: Mutex::new(Vec::new()) }
    }

    /// The number of kernels. A container that cannot be read has none, and fails to launch.
    pub fn len(&self) -> usize {
        self.image().kernel_names().map_or(0, |names| names.len())
    }

    /// Whether it has no kernels.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The index of the one kernel with this name: its name in OpenCL, or its name in CUDA, with
    /// or without its parameters. Spacing does not matter. A name that overloads share finds none.
    pub fn find(&self, name: &str) -> Option<usize> {
        let (names, name) = (Vec::from_iter(self.image().kernel_names().ok()?), compact(name));
        let matching = |is_named: &dyn Fn((&str, &str)) -> bool| {
            Vec::from_iter((0..names.len()).filter(|&it| is_named(names[it])))
        };
        let in_cuda = matching(&|(_, it)| {
            compact(it)
                .strip_prefix(&name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
        });
        let found = if in_cuda.is_empty() { matching(&|(it, _)| it == name) } else { in_cuda };
        <[usize; 1]>::try_from(found).ok().map(|[index]| index)
    }

    /// A kernel on a device, for its manifest and its limits.
    pub fn kernel(&self, index: usize, device: &Device) -> Result<Arc<Kernel>> {
        self.on(device, |Loaded { module, kernels }| {
            match kernels.get_mut(index).ok_or(Code::InvalidDeviceFunction)? {
                Some(kernel) => Ok(kernel.clone()),
                empty => Ok(empty.insert(Arc::new(module.kernel(index)?)).clone()),
            }
        })
    }

    /// Builds a kernel now, as its first launch otherwise would.
    pub fn build(&self, kernel: usize, device: &Device) -> Result<()> {
        self.kernel(kernel, device)?.build()
    }

    /// Starts a kernel, given the address of each of its CUDA parameters.
    ///
    /// # Safety
    /// Each address must hold a value of its parameter's type. The kernel must stay within the
    /// buffers that it is given, and leave only valid values in them. Work in other streams that
    /// uses them must be ordered with it.
    pub unsafe fn launch(
        &self,
        kernel: usize,
        on: &impl Queue,
        launch: Launch,
        parameters: &[*const c_void],
    ) -> Result<()> {
        on.with_stream(|stream| {
            let kernel = self.kernel(kernel, stream.device())?;
            let KernelManifest { cuda_name, parameters: wanted, .. } = kernel.manifest();
            if wanted.len() != parameters.len() {
                let (wanted, given) = (wanted.len(), parameters.len());
                let message = format!("`{cuda_name}` takes {wanted} arguments, not {given}");
                return Err(Code::InvalidValue.because(message));
            }
            if let Some(capture) = on.as_capture() {
                return capture.add_launch(kernel, launch, &Addresses(parameters));
            }
            // SAFETY: the caller vouches for the kernel.
            unsafe { kernel.launch(stream, launch, &Addresses(parameters)) }
        })
    }

    /// The `__device__` or `__constant__` variable with this index.
    pub const fn symbol<T: Element>(&'static self, variable: usize) -> Symbol<T> {
        Symbol::new(self, variable)
    }

    /// A variable's address on a device, and its size.
    pub(super) fn variable(&self, index: usize, device: &Device) -> Result<(Address, usize)> {
        self.on(device, |it| it.module.variable(index))
    }

    fn image(&self) -> &Arc<Image> {
        self.image.get_or_init(|| images::holding(self.bytes))
    }

    fn on<T>(&self, device: &Device, act: impl FnOnce(&mut Loaded) -> Result<T>) -> Result<T> {
        let mut loaded = lock(&self.loaded);
        let known = loaded.iter().position(|it| it.module.device() == device);
        if known.is_none() {
            let module = contexts::load(self.image(), device)?;
            loaded.push(Loaded { module, kernels: vec![None; self.len()] });
        }
        let index = known.unwrap_or(loaded.len() - 1);
        act(&mut loaded[index])
    }
}
