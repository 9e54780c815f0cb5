//! References to the program's own objects.

use crate::api::cudart::{Out, closing_status, status};
use crate::error::{Code, require};
use crate::state::constants::*;
use crate::state::graphs::with_graph;
use crate::state::handles::Handle;
use crate::state::user_objects;
use crate::state::user_objects::HostFunction;

keep_linked!();

#[unsafe(no_mangle)]
pub extern "C" fn cudaUserObjectCreate(
    out: Out<Handle>,
    data: usize,
    destroy: Option<HostFunction>,
    count: u32,
    flags: u32,
) -> Code {
    let create = || {
        let destroy = destroy.ok_or(Code::InvalidValue)?;
        require(flags == cudaUserObjectNoDestructorSync)?;
        user_objects::create(destroy, data, count)
    };
    status(|| out.put_with(create))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaUserObjectRetain(object: Handle, count: u32) -> Code {
    status(|| user_objects::retain(user_objects::find(object)?, count))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaUserObjectRelease(object: Handle, count: u32) -> Code {
    closing_status(|| user_objects::release(object, count))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphRetainUserObject(
    graph: Handle,
    handle: Handle,
    count: u32,
    flags: u32,
) -> Code {
    status(|| {
        let object =
            require(flags <= cudaGraphUserObjectMove).and_then(|()| user_objects::find(handle))?;
        with_graph(graph, |graph| {
            if flags == cudaGraphUserObjectMove {
                user_objects::release(handle, count)?;
            }
            graph.objects.retain(object, count)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphReleaseUserObject(graph: Handle, object: Handle, count: u32) -> Code {
    closing_status(|| with_graph(graph, |graph| graph.objects.release(object, count)))
}
