//! The kinds of node. Only those of kernels and of copies are described otherwise than for the
//! runtime API. A copy or a fill needs no context, as its addresses tell which they are in.

use std::mem::ManuallyDrop;

use super::contexts::named_or_current;
use super::copies::{Copy3D, copy_3d};
use crate::api::cudart::graphs::EdgeData;
use crate::api::cudart::graphs::nodes::*;
use crate::api::cudart::{List, Out, checked};
use crate::core::Address;
use crate::error::{Code, Result};
use crate::state::attributes::Value;
use crate::state::constants::*;
use crate::state::context_stack;
use crate::state::graphs::{replace_in_graph, with_node};
use crate::state::handles::Handle;
use crate::state::instances::replace_in_instance;
use crate::state::work::Work;

keep_linked!();

/// `CUDA_KERNEL_NODE_PARAMS`. Its first version is the runtime's struct.
#[derive(Clone, Copy)]
#[repr(C)]
struct LibraryKernelNode {
    first_version: KernelNode,
    /// These count only if that names no function.
    kernel: Address,
    context: Handle,
}

/// `CUDA_MEMCPY_NODE_PARAMS`.
#[derive(Clone, Copy)]
#[repr(C)]
struct CopyNode {
    flags: [i32; 2],
    context: Handle,
    copy: Copy3D,
}

/// One kind of `CUgraphNodeParams`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Tagged<T> {
    kind: u32,
    reserved: [i32; 3],
    own: T,
}

/// `CUgraphNodeParams`.
#[repr(C)]
union DriverNode {
    kind: u32,
    kernel: Tagged<LibraryKernelNode>,
    copy: Tagged<CopyNode>,
    other: ManuallyDrop<AnyNode>,
}

fn launch_work(described: Option<&LibraryKernelNode>) -> Result<Work> {
    let &LibraryKernelNode { first_version: mut it, kernel, context } =
        described.ok_or(Code::InvalidValue)?;
    if it.stub != Address(0) {
        return kernel_work(Some(&it));
    }
    it.stub = kernel;
    context_stack::within(named_or_current(context)?.binding(), || kernel_work(Some(&it)))
}

fn work_of(described: Option<&mut DriverNode>) -> Result<Work> {
    let it = described.ok_or(Code::InvalidValue)?;
    // SAFETY: the kind says which member the program has set.
    unsafe {
        match it.kind {
            CU_GRAPH_NODE_TYPE_KERNEL => launch_work(Some(&it.kernel.own)),
            CU_GRAPH_NODE_TYPE_MEMCPY => copy_3d(Some(&it.copy.own.copy)),
            _ => any_work(Some(&mut *it.other)),
        }
    }
}

forwards! {
    cuGraphAddKernelNode = cudaGraphAddKernelNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize,
        it: Option<&KernelNode>);
    cuGraphKernelNodeGetParams = cudaGraphKernelNodeGetParams(node: Handle, it: Out<KernelNode>);
    cuGraphKernelNodeSetParams
        = cudaGraphKernelNodeSetParams(node: Handle, it: Option<&KernelNode>);
    cuGraphExecKernelNodeSetParams
        = cudaGraphExecKernelNodeSetParams(instance: Handle, node: Handle, it: Option<&KernelNode>);
    cuGraphKernelNodeGetAttribute
        = cudaGraphKernelNodeGetAttribute(node: Handle, id: u32, value: Out<Value>);
    cuGraphKernelNodeSetAttribute
        = cudaGraphKernelNodeSetAttribute(node: Handle, id: u32, value: Option<&Value>);
    cuGraphKernelNodeCopyAttributes = cudaGraphKernelNodeCopyAttributes(to: Handle, from: Handle);

    cuGraphMemsetNodeGetParams = cudaGraphMemsetNodeGetParams(node: Handle, it: Out<FillNode>);
    cuGraphMemsetNodeSetParams = cudaGraphMemsetNodeSetParams(node: Handle, it: Option<&FillNode>);

    cuGraphAddHostNode = cudaGraphAddHostNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize, it: Option<&HostNode>);
    cuGraphHostNodeGetParams = cudaGraphHostNodeGetParams(node: Handle, it: Out<HostNode>);
    cuGraphHostNodeSetParams = cudaGraphHostNodeSetParams(node: Handle, it: Option<&HostNode>);
    cuGraphExecHostNodeSetParams
        = cudaGraphExecHostNodeSetParams(instance: Handle, node: Handle, it: Option<&HostNode>);

    cuGraphAddChildGraphNode = cudaGraphAddChildGraphNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize, child: Handle);
    cuGraphChildGraphNodeGetGraph
        = cudaGraphChildGraphNodeGetGraph(node: Handle, child: Out<Handle>);
    cuGraphExecChildGraphNodeSetParams
        = cudaGraphExecChildGraphNodeSetParams(instance: Handle, node: Handle, child: Handle);

    cuGraphAddEventRecordNode = cudaGraphAddEventRecordNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize, event: Handle);
    cuGraphEventRecordNodeGetEvent
        = cudaGraphEventRecordNodeGetEvent(node: Handle, event: Out<Handle>);
    cuGraphEventRecordNodeSetEvent = cudaGraphEventRecordNodeSetEvent(node: Handle, event: Handle);
    cuGraphExecEventRecordNodeSetEvent
        = cudaGraphExecEventRecordNodeSetEvent(instance: Handle, node: Handle, event: Handle);

    cuGraphAddEventWaitNode = cudaGraphAddEventWaitNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize, event: Handle);
    cuGraphEventWaitNodeGetEvent = cudaGraphEventWaitNodeGetEvent(node: Handle, event: Out<Handle>);
    cuGraphEventWaitNodeSetEvent = cudaGraphEventWaitNodeSetEvent(node: Handle, event: Handle);
    cuGraphExecEventWaitNodeSetEvent
        = cudaGraphExecEventWaitNodeSetEvent(instance: Handle, node: Handle, event: Handle);

    cuGraphAddMemAllocNode = cudaGraphAddMemAllocNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize,
        it: Option<&mut AllocationNode>);
    cuGraphMemAllocNodeGetParams
        = cudaGraphMemAllocNodeGetParams(node: Handle, it: Out<AllocationNode>);
    cuGraphAddMemFreeNode = cudaGraphAddMemFreeNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize, pointer: Address);
    cuGraphMemFreeNodeGetParams
        = cudaGraphMemFreeNodeGetParams(node: Handle, pointer: Out<Address>);

    cuGraphAddEmptyNode
        = cudaGraphAddEmptyNode(
            node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize);
    cuGraphNodeGetType = cudaGraphNodeGetType(node: Handle, kind: Out<u32>);
}

calls! {
    cuGraphAddKernelNode_v2(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize,
        it: Option<&LibraryKernelNode>
    ) => add(&node, graph, after.first(count)?, launch_work(it)?);

    cuGraphKernelNodeGetParams_v2(node: Handle, it: Out<LibraryKernelNode>) => {
        checked(cudaGraphKernelNodeGetParams(node, it.cast()))?;
        it.cast::<KernelNode>().at(1).cast().put([Handle::NULL; 2])
    };

    cuGraphKernelNodeSetParams_v2(node: Handle, it: Option<&LibraryKernelNode>)
        => replace_in_graph(node, launch_work(it)?);

    cuGraphExecKernelNodeSetParams_v2(
        instance: Handle, node: Handle, it: Option<&LibraryKernelNode>
    ) => replace_in_instance(instance, node, launch_work(it)?);

    cuGraphAddMemcpyNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize,
        it: Option<&Copy3D>, _context: Handle
    ) => add(&node, graph, after.first(count)?, copy_3d(it)?);

    cuGraphMemcpyNodeGetParams(node: Handle, it: Out<Copy3D>) => with_node(node, |node| {
        let Work::Copy { to, from, extent, kind } = node.work else {
            return Err(Code::InvalidValue.into());
        };
        it.put(Copy3D::between(to, from, extent, kind))
    });

    cuGraphMemcpyNodeSetParams(node: Handle, it: Option<&Copy3D>)
        => replace_in_graph(node, copy_3d(it)?);

    cuGraphExecMemcpyNodeSetParams(
        instance: Handle, node: Handle, it: Option<&Copy3D>, _context: Handle
    ) => replace_in_instance(instance, node, copy_3d(it)?);

    cuGraphAddMemsetNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize,
        it: Option<&FillNode>, _context: Handle
    ) => checked(cudaGraphAddMemsetNode(node, graph, after, count, it));

    cuGraphExecMemsetNodeSetParams(
        instance: Handle, node: Handle, it: Option<&FillNode>, _context: Handle
    ) => checked(cudaGraphExecMemsetNodeSetParams(instance, node, it));

    cuGraphAddNode(
        node: Out<Handle>, graph: Handle, after: List<Handle>, count: usize,
        it: Option<&mut DriverNode>
    ) => add(&node, graph, after.first(count)?, work_of(it)?);

    cuGraphAddNode_v2(
        node: Out<Handle>, graph: Handle, after: List<Handle>, _edges: List<EdgeData>, count: usize,
        it: Option<&mut DriverNode>
    ) => add(&node, graph, after.first(count)?, work_of(it)?);

    cuGraphNodeSetParams(node: Handle, it: Option<&mut DriverNode>)
        => replace_in_graph(node, work_of(it)?);

    cuGraphExecNodeSetParams(instance: Handle, node: Handle, it: Option<&mut DriverNode>)
        => replace_in_instance(instance, node, work_of(it)?);
}
