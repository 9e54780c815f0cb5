//! Links at run time. Our device code is whole when it is compiled, so a link takes one input, and
//! gives it back.

use std::ffi::CString;
use std::sync::OnceLock;

use crate::api::cudart::jit_options::JitOptions;
use crate::api::cudart::libraries::Source;
use crate::api::cudart::{List, Out, Text};
use crate::container::ModuleText;
use crate::core::Address;
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::contexts;
use crate::state::handles::{Handle, Handles};

keep_linked!();

static LINKS: Handles<Link> = Handles::new(Code::InvalidResourceHandle);

struct Link {
    options: JitOptions,
    input: OnceLock<CString>,
}

fn add(link: Handle, kind: u32, read: impl FnOnce() -> Result<ModuleText>) -> Result<()> {
    let link = LINKS.get(link)?;
    let refusal = || {
        Code::NotSupported.because(
            "Culantro does not support linking several inputs, objects or libraries at run time; \
             compile the sources as one",
        )
    };
    link.options.report(|| {
        require(kind < CU_JIT_NUM_INPUT_TYPES)?;
        if ![CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_PTX, CU_JIT_INPUT_FATBINARY].contains(&kind) {
            return Err(refusal());
        }
        let text = CString::new(read()?.to_text()).map_err(|_| Code::InvalidKernelImage)?;
        link.input.set(text).map_err(|_| refusal())
    })
}

calls! {
    cuLinkCreate_v2(count: u32, keys: List<u32>, values: List<usize>, link: Out<Handle>) => {
        let options = contexts::current().and(JitOptions::new(&keys, &values, count))?;
        link.put_with(|| Ok(LINKS.add(Link { options, input: OnceLock::new() })))
    };

    cuLinkAddData_v2(
        link: Handle, kind: u32, data: List<u8>, size: usize, _name: Text,
        count: u32, keys: List<u32>, values: List<usize>
    ) => JitOptions::new(&keys, &values, count)?
        .report(|| add(link, kind, || ModuleText::read(data.first(size)?.iter().copied())));

    cuLinkAddFile_v2(
        link: Handle, kind: u32, path: Text, count: u32, keys: List<u32>, values: List<usize>
    ) => JitOptions::new(&keys, &values, count)?
        .report(|| add(link, kind, || Source::File(path).read()));

    cuLinkComplete(link: Handle, image: Out<Address>, size: Out<usize>) => {
        let link = LINKS.get(link)?;
        let text = link.input.get().ok_or(Code::InvalidValue)?.as_bytes_with_nul();
        image.put(Address(text.as_ptr() as usize)).map(|()| size.offer(text.len()))
    };

    cuLinkDestroy(link: Handle) => LINKS.remove(link).map(drop);
}
