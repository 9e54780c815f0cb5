//! Instantiating, updating and launching graphs.

use crate::api::cudart::{Out, closing_status, status};
use crate::error::{Code, Result, require};
use crate::state::constants::*;
use crate::state::graph::{Graph, Node};
use crate::state::graphs::snapshot;
use crate::state::handles::Handle;
use crate::state::{instances, streams};

keep_linked!();

/// `cudaGraphExecUpdateResultInfo`.
#[repr(C)]
pub struct UpdateResult {
    pub result: u32,
    pub nodes: [Handle; 2],
}

/// `cudaGraphInstantiateParams`.
#[repr(C)]
pub struct InstanceParameters {
    flags: u64,
    upload_stream: Handle,
    failed_node: Handle,
    result: u32,
}

fn switchable(graph: &mut Graph, node: Handle) -> Result<&mut Node> {
    graph.node(node).and_then(|node| require(node.kind() <= cudaGraphNodeTypeMemset).map(|()| node))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphInstantiate(instance: Out<Handle>, source: Handle, flags: u64) -> Code {
    status(|| instance.put_with(|| instances::instantiate(source, flags)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphInstantiateWithFlags(out: Out<Handle>, source: Handle, flags: u64) -> Code {
    cudaGraphInstantiate(out, source, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphInstantiateWithParams(
    instance: Out<Handle>,
    source: Handle,
    parameters: Option<&mut InstanceParameters>,
) -> Code {
    status(|| {
        let parameters = parameters.ok_or(Code::InvalidValue)?;
        let outcome = instance.put_with(|| instances::instantiate(source, parameters.flags));
        parameters.failed_node = Handle::NULL;
        parameters.result =
            if outcome.is_ok() { cudaGraphInstantiateSuccess } else { cudaGraphInstantiateError };
        outcome
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecGetFlags(instance: Handle, flags: Out<u64>) -> Code {
    let upload = u64::from(cudaGraphInstantiateFlagUpload);
    status(|| flags.put(instances::flags(instance)? & !upload))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecDestroy(instance: Handle) -> Code {
    closing_status(|| instances::destroy(instance))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeSetEnabled(instance: Handle, node: Handle, is_enabled: u32) -> Code {
    let switch =
        |graph: &mut Graph| switchable(graph, node).map(|it| it.is_enabled = is_enabled != 0);
    status(|| instances::change(instance, switch))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeGetEnabled(
    instance: Handle,
    node: Handle,
    enabled: Out<u32>,
) -> Code {
    status(|| {
        instances::change(instance, |graph| enabled.put(switchable(graph, node)?.is_enabled.into()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecUpdate(
    instance: Handle,
    graph: Handle,
    out: Out<UpdateResult>,
) -> Code {
    status(|| {
        let new = snapshot(graph)?;
        instances::change(instance, |graph| {
            let result = graph.compare(&new);
            out.put(UpdateResult { result, nodes: [Handle::NULL; 2] })?;
            if result != cudaGraphExecUpdateSuccess {
                return Err(Code::GraphExecUpdateFailure.into());
            }
            graph.objects = new.objects;
            let pairs = graph.nodes.values_mut().zip(new.nodes.into_values());
            pairs.for_each(|(own, new)| own.work = new.work);
            Ok(())
        })
    })
}

/// A hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphUpload(instance: Handle, stream: Handle) -> Code {
    status(|| instances::flags(instance).and_then(|_| streams::find(stream)).map(drop))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphLaunch(instance: Handle, stream: Handle) -> Code {
    // SAFETY: the program vouches for its kernels and its addresses.
    status(|| unsafe { instances::launch(instance, stream) })
}
