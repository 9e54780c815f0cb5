//! The kinds of node: adding one, and reading and changing its work, in a graph or an instance.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;

use super::EdgeData;
use crate::api::cudart::arguments::{ArgumentList, Extra, with_arguments};
use crate::api::cudart::copies::Copy3D;
use crate::api::cudart::pools::PoolProperties;
use crate::api::cudart::{List, Out, copies, status};
use crate::core::{Address, Dim3, Extent, Launch};
use crate::error::{Code, Result, require};
use crate::state::attributes::{Attributes, Value};
use crate::state::constants::*;
use crate::state::graph::Node;
use crate::state::graphs::{add_node, replace_in_graph, with_node};
use crate::state::handles::Handle;
use crate::state::instances::replace_in_instance;
use crate::state::user_objects::HostFunction;
use crate::state::work::Work;
use crate::state::{contexts, events, graph_memory, graphs, launches};

keep_linked!();

/// `cudaKernelNodeParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KernelNode {
    pub stub: Address,
    grid: Dim3,
    block: Dim3,
    shared: u32,
    arguments: ArgumentList,
    extra: Extra,
}

/// `cudaMemsetParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FillNode {
    to: Address,
    pitch: usize,
    value: u32,
    element_size: u32,
    width: usize,
    height: usize,
}

/// `cudaHostNodeParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct HostNode {
    function: Option<HostFunction>,
    data: usize,
}

/// `cudaMemAllocNodeParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AllocationNode {
    pool: PoolProperties,
    /// Which other devices may reach it, and how many they are.
    access: [usize; 2],
    size: usize,
    address: Address,
}

/// `cudaMemcpyNodeParams`.
#[repr(C)]
struct CopyNode {
    flags: [i32; 4],
    copy: Copy3D,
}

/// `cudaGraphNodeParams`.
#[repr(C)]
pub struct AnyNode {
    kind: u32,
    reserved: [i32; 3],
    own: OwnParameters,
}

#[repr(C)]
union OwnParameters {
    kernel: KernelNode,
    copy: ManuallyDrop<CopyNode>,
    fill: FillNode,
    host: HostNode,
    allocation: AllocationNode,
    /// A child graph, an event, or an address to free.
    object: Handle,
}

pub fn kernel_work(described: Option<&KernelNode>) -> Result<Work> {
    let it = described.ok_or(Code::InvalidValue)?;
    let launch = Launch::new(it.grid, it.block).shared(it.shared as usize);
    with_arguments(it.stub, it.arguments, it.extra, |list| {
        launches::launch_work(it.stub, launch, &list)
    })
}

fn fill_work(described: Option<&FillNode>) -> Result<Work> {
    let it =
        described.filter(|it| [1, 2, 4].contains(&it.element_size)).ok_or(Code::InvalidValue)?;
    let size = it.element_size as usize;
    let extent = Extent { width: it.width.saturating_mul(size), height: it.height, depth: 1 };
    let to = copies::rows(it.to, if it.height == 1 { extent.width } else { it.pitch });
    Ok(Work::Fill { to, extent, value: it.value, size })
}

fn host_work(described: Option<&HostNode>) -> Result<Work> {
    let work = described.and_then(|it| Some(Work::Host { function: it.function?, data: it.data }));
    Ok(work.ok_or(Code::InvalidValue)?)
}

fn event_work(make: fn(Handle) -> Work, event: Handle) -> Result<Work> {
    Ok(events::exists(event).then(|| make(event)).ok_or(Code::InvalidValue)?)
}

fn allocation_work(described: Option<&mut AllocationNode>) -> Result<Work> {
    let it = described.ok_or(Code::InvalidValue)?;
    let memory = contexts::on(it.pool.slot()?.ordinal)?.reserve_for_graph(it.size)?;
    it.address = memory.address();
    Ok(Work::Allocate(memory))
}

pub fn any_work(described: Option<&mut AnyNode>) -> Result<Work> {
    let AnyNode { kind, own, .. } = described.ok_or(Code::InvalidValue)?;
    // SAFETY: the kind says which member the program has set.
    unsafe {
        match *kind {
            it if it == cudaGraphNodeTypeKernel => kernel_work(Some(&own.kernel)),
            it if it == cudaGraphNodeTypeMemcpy => copies::copy_3d(Some(&own.copy.copy)),
            it if it == cudaGraphNodeTypeMemset => fill_work(Some(&own.fill)),
            it if it == cudaGraphNodeTypeHost => host_work(Some(&own.host)),
            it if it == cudaGraphNodeTypeGraph => {
                own.object = graphs::clone(own.object)?;
                Ok(Work::Child(own.object))
            }
            it if it == cudaGraphNodeTypeEmpty => Ok(Work::Nothing),
            it if it == cudaGraphNodeTypeWaitEvent => event_work(Work::Wait, own.object),
            it if it == cudaGraphNodeTypeEventRecord => event_work(Work::Record, own.object),
            it if it == cudaGraphNodeTypeMemAlloc => allocation_work(Some(&mut own.allocation)),
            it if it == cudaGraphNodeTypeMemFree => {
                graph_memory::find(Address(own.object.0)).map(Work::Free)
            }
            _ => Err(Code::InvalidValue.into()),
        }
    }
}

pub fn add(node: &Out<Handle>, graph: Handle, after: &[Handle], work: Work) -> Result<()> {
    let sources: BTreeSet<Handle> = after.iter().copied().collect();
    require(sources.len() == after.len())?;
    node.put_with(|| add_node(graph, sources, work))
}

/// Defines the calls that add a node, change one in a graph, and change one in an instance, from
/// an expression that describes its work.
macro_rules! node_kinds {
    ($($($role:ident $call:ident),+ ($($parameters:tt)*) => $work:expr;)*) => {
        $(node_kinds!(@each [$($role $call)+] ($($parameters)*) $work);)*
    };
    (@each [$($role:ident $call:ident)+] $parameters:tt $work:expr) => {
        $(node_kinds!(@$role $call $parameters $work);)+
    };
    (@add $call:ident($($name:ident: $type:ty),*) $work:expr) => {
        #[unsafe(no_mangle)]
        pub extern "C" fn $call(
            node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize, $($name: $type),*
        ) -> Code {
            status(|| add(&node, graph, after.first(count)?, $work?))
        }
    };
    (@set $call:ident($($name:ident: $type:ty),*) $work:expr) => {
        #[unsafe(no_mangle)]
        pub extern "C" fn $call(node: Handle, $($name: $type),*) -> Code {
            status(|| replace_in_graph(node, $work?))
        }
    };
    (@update $call:ident($($name:ident: $type:ty),*) $work:expr) => {
        #[unsafe(no_mangle)]
        pub extern "C" fn $call(instance: Handle, node: Handle, $($name: $type),*) -> Code {
            status(|| replace_in_instance(instance, node, $work?))
        }
    };
}

node_kinds! {
    add cudaGraphAddKernelNode, set cudaGraphKernelNodeSetParams,
    update cudaGraphExecKernelNodeSetParams(described: Option<&KernelNode>)
        => kernel_work(described);

    add cudaGraphAddMemcpyNode, set cudaGraphMemcpyNodeSetParams,
    update cudaGraphExecMemcpyNodeSetParams(described: Option<&Copy3D>)
        => copies::copy_3d(described);

    add cudaGraphAddMemcpyNode1D, set cudaGraphMemcpyNodeSetParams1D,
    update cudaGraphExecMemcpyNodeSetParams1D(to: Address, from: Address, size: usize, kind: u32)
        => copies::copy_1d(to, from, size, kind);

    add cudaGraphAddMemcpyNodeToSymbol, set cudaGraphMemcpyNodeSetParamsToSymbol,
    update cudaGraphExecMemcpyNodeSetParamsToSymbol(
        symbol: Address, from: Address, size: usize, offset: usize, kind: u32
    ) => copies::copy_to_symbol(symbol, from, size, offset, kind);

    add cudaGraphAddMemcpyNodeFromSymbol, set cudaGraphMemcpyNodeSetParamsFromSymbol,
    update cudaGraphExecMemcpyNodeSetParamsFromSymbol(
        to: Address, symbol: Address, size: usize, offset: usize, kind: u32
    ) => copies::copy_from_symbol(to, symbol, size, offset, kind);

    add cudaGraphAddMemsetNode, set cudaGraphMemsetNodeSetParams,
    update cudaGraphExecMemsetNodeSetParams(described: Option<&FillNode>) => fill_work(described);

    add cudaGraphAddHostNode, set cudaGraphHostNodeSetParams,
    update cudaGraphExecHostNodeSetParams(described: Option<&HostNode>) => host_work(described);

    add cudaGraphAddChildGraphNode, update cudaGraphExecChildGraphNodeSetParams(child: Handle)
        => graphs::clone(child).map(Work::Child);

    add cudaGraphAddEventRecordNode, set cudaGraphEventRecordNodeSetEvent,
    update cudaGraphExecEventRecordNodeSetEvent(event: Handle) => event_work(Work::Record, event);

    add cudaGraphAddEventWaitNode, set cudaGraphEventWaitNodeSetEvent,
    update cudaGraphExecEventWaitNodeSetEvent(event: Handle) => event_work(Work::Wait, event);

    add cudaGraphAddMemAllocNode(described: Option<&mut AllocationNode>)
        => allocation_work(described);

    add cudaGraphAddMemFreeNode(address: Address) => graph_memory::find(address).map(Work::Free);

    add cudaGraphAddEmptyNode() => Result::<Work>::Ok(Work::Nothing);

    set cudaGraphNodeSetParams, update cudaGraphExecNodeSetParams(described: Option<&mut AnyNode>)
        => any_work(described);
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphAddNode(
    node: Out<Handle>,
    graph: Handle,
    after: List<Handle>,
    _: List<EdgeData>,
    count: usize,
    described: Option<&mut AnyNode>,
) -> Code {
    status(|| add(&node, graph, after.first(count)?, any_work(described)?))
}

/// Defines calls that read a node's work, if it is of the right kind.
macro_rules! getters {
    ($($call:ident: $kind:pat => $type:ty = $value:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $call(node: Handle, result: Out<$type>) -> Code {
            status(|| with_node(node, |node| match node {
                $kind => result.put($value),
                _ => Err(Code::InvalidValue.into()),
            }))
        }
    )*};
}

getters! {
    cudaGraphKernelNodeGetParams:
    Node { work: Work::Launch { stub, launch, parameters, .. }, argument_addresses, .. }
    => KernelNode = {
        argument_addresses.clear();
        argument_addresses.extend(parameters.iter_mut().map(|it| it.as_mut_ptr() as usize));
        KernelNode {
            stub: *stub,
            grid: Dim3(launch.grid),
            block: Dim3(launch.block),
            shared: launch.shared_bytes as u32,
            arguments: ArgumentList(argument_addresses.as_ptr().cast()),
            extra: Extra::NONE,
        }
    };

    cudaGraphMemcpyNodeGetParams: &mut Node { work: Work::Copy { to, from, extent, kind }, .. }
    => Copy3D = Copy3D::between(to, from, extent, kind);

    cudaGraphMemsetNodeGetParams: &mut Node { work: Work::Fill { to, extent, value, size }, .. }
    => FillNode = FillNode {
        to: to.address,
        pitch: to.pitch,
        value,
        element_size: size as u32,
        width: extent.width / size,
        height: extent.height,
    };

    cudaGraphHostNodeGetParams: &mut Node { work: Work::Host { function, data }, .. }
    => HostNode = HostNode { function: Some(function), data };

    cudaGraphMemAllocNodeGetParams: Node { work: Work::Allocate(memory), .. }
    => AllocationNode = AllocationNode {
        pool: PoolProperties::on(memory.ordinal),
        access: [0; 2],
        size: memory.size,
        address: memory.address(),
    };

    cudaGraphMemFreeNodeGetParams: Node { work: Work::Free(memory), .. }
    => Address = memory.address();

    cudaGraphChildGraphNodeGetGraph: Node { work: Work::Child(child), .. } => Handle = *child;
    cudaGraphEventRecordNodeGetEvent: Node { work: Work::Record(event), .. } => Handle = *event;
    cudaGraphEventWaitNodeGetEvent: Node { work: Work::Wait(event), .. } => Handle = *event;
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeGetType(node: Handle, kind: Out<u32>) -> Code {
    status(|| with_node(node, |node| kind.put(node.kind())))
}

fn with_kernel_node<T>(
    node: Handle,
    act: impl FnOnce(&mut Attributes, &mut Launch) -> Result<T>,
) -> Result<T> {
    with_node(node, |node| match &mut node.work {
        Work::Launch { launch, .. } => act(&mut node.attributes, launch),
        _ => Err(Code::InvalidValue.into()),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphKernelNodeSetAttribute(
    node: Handle,
    id: u32,
    value: Option<&Value>,
) -> Code {
    status(|| {
        with_kernel_node(node, |all, launch| all.set_for(*launch, id, value).map(|it| *launch = it))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphKernelNodeGetAttribute(
    node: Handle,
    id: u32,
    value: Out<Value>,
) -> Code {
    status(|| with_kernel_node(node, |all, launch| value.put(all.get_for(*launch, id)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphKernelNodeCopyAttributes(to: Handle, from: Handle) -> Code {
    status(|| {
        let copy = with_kernel_node(from, |all, launch| Ok((all.clone(), launch.is_cooperative)))?;
        with_kernel_node(to, |all, launch| {
            (*all, launch.is_cooperative) = copy;
            Ok(())
        })
    })
}
