//! Device code that the program loads at run time, and in which it finds things by name.
//! CUDA calls it a module if it belongs to one context, and a library if any context may use it.
//!
//! Each kernel is registered under an address that no stub can have. That is its `CUfunction` and
//! its `CUkernel`, so every call that takes a stub takes those too.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::sync::Arc;

use super::contexts;
use super::handles::{Handle, Handles};
use super::images::{self, ImageId, Symbol};
use crate::container::{Image, ModuleText, VariableSymbol};
use crate::core::Address;
use crate::error::{Code, Result};

/// No address in a process has this bit.
const NOT_A_STUB: usize = 1 << 60;

static LIBRARIES: Handles<Library> = Handles::new(Code::InvalidResourceHandle);

pub struct Library {
    pub id: ImageId,
    /// A module's context.
    pub owner: Option<Handle>,
    pub kernels: BTreeMap<CString, Address>,
    image: Arc<Image>,
    variables: Vec<VariableSymbol>,
}

impl Library {
    pub fn kernel(&self, name: &CStr) -> Result<Address> {
        Ok(*self.kernels.get(name).ok_or(Code::SymbolNotFound)?)
    }

    /// Its address and its size, in a module's own context or else in the current one.
    pub fn variable(&self, name: &CStr, must_be_managed: bool) -> Result<(Address, usize)> {
        let is_wanted = |it: &VariableSymbol| {
            it.name.as_bytes() == name.to_bytes() && (it.is_managed || !must_be_managed)
        };
        let index = self.variables.iter().position(is_wanted).filter(|_| !name.is_empty());
        let index = index.ok_or(Code::SymbolNotFound)?;
        let context = self.owner.map_or_else(contexts::current, contexts::find)?;
        context.loaded.module(&self.image)?.variable(index)
    }
}

pub fn load(ModuleText { symbols, image }: ModuleText, owner: Option<Handle>) -> Result<Handle> {
    let image = Arc::new(Image::new(image));
    let counts = (image.kernel_names()?.len(), image.variables()?.len());
    let names = symbols.kernels.into_iter().map(|it| CString::new(it.name).ok());
    let names = names.collect::<Option<Vec<_>>>();
    let names =
        names.filter(|it| (it.len(), symbols.variables.len()) == counts).ok_or_else(|| {
            Code::InvalidKernelImage.because("a module's names do not match its device code")
        })?;
    let managed = (0..counts.1).filter(|&index| symbols.variables[index].is_managed).collect();
    let id = images::register_loaded(image.clone(), symbols.architecture, owner, managed);
    let mut kernels = BTreeMap::new();
    for (index, name) in names.into_iter().enumerate() {
        let symbol = Symbol { image: id, index, name: Address(name.as_ptr() as usize) };
        kernels.entry(name).or_insert_with(|| {
            let address = Address(NOT_A_STUB | Handle::fresh().0);
            images::register_kernel(address, symbol);
            address
        });
    }
    Ok(LIBRARIES.add(Library { id, owner, kernels, image, variables: symbols.variables }))
}

pub fn find(library: Handle) -> Result<Arc<Library>> {
    LIBRARIES.get(library)
}

/// The module or the library that holds a kernel.
pub fn holding(kernel: Address) -> Result<Handle> {
    let (image, _) = images::kernel(kernel)?;
    LIBRARIES.handles_of(|it| Arc::ptr_eq(&it.image, &image)).pop().ok_or_else(|| {
        Code::NotSupported.because("Culantro has no module for a kernel that a program links")
    })
}

pub fn owned_by(context: Handle) -> Vec<Handle> {
    LIBRARIES.handles_of(|it| it.owner == Some(context))
}

/// Its image stays registered.
pub fn remove(library: Handle) -> Result<Arc<Library>> {
    LIBRARIES.remove(library)
}
