//! Stream capture, graphs and their edges, instances, and what graphs own.

use std::ffi::c_char;

use crate::api::cudart::graphs::capture::*;
use crate::api::cudart::graphs::instances::*;
use crate::api::cudart::graphs::memory::*;
use crate::api::cudart::graphs::user_objects::*;
use crate::api::cudart::graphs::*;
use crate::api::cudart::{List, Out, checked};
use crate::state::constants::*;
use crate::state::handles::Handle;
use crate::state::user_objects::HostFunction;

keep_linked!();

forwards! {
    cuStreamBeginCapture_v2 = cudaStreamBeginCapture(stream: Handle, mode: u32);
    cuStreamBeginCaptureToGraph = cudaStreamBeginCaptureToGraph(
        stream: Handle, graph: Handle, after: List<Handle>, edges: List<EdgeData>, count: usize,
        mode: u32);
    cuStreamEndCapture = cudaStreamEndCapture(stream: Handle, graph: Out<Handle>);
    cuStreamIsCapturing = cudaStreamIsCapturing(stream: Handle, status: Out<u32>);
    cuStreamGetCaptureInfo_v3 = cudaStreamGetCaptureInfo(
        stream: Handle, status: Out<u32>, id: Out<u64>, graph: Out<Handle>,
        nodes: Out<*const Handle>, edges: Out<*const EdgeData>, count: Out<usize>);
    cuStreamUpdateCaptureDependencies_v2 = cudaStreamUpdateCaptureDependencies(
        stream: Handle, nodes: List<Handle>, edges: List<EdgeData>, count: usize, flags: u32);
    cuThreadExchangeStreamCaptureMode = cudaThreadExchangeStreamCaptureMode(mode: Option<&mut u32>);

    cuGraphCreate = cudaGraphCreate(graph: Out<Handle>, flags: u32);
    cuGraphClone = cudaGraphClone(copy: Out<Handle>, graph: Handle);
    cuGraphNodeFindInClone
        = cudaGraphNodeFindInClone(twin: Out<Handle>, node: Handle, copy: Handle);
    cuGraphDestroy = cudaGraphDestroy(graph: Handle);
    cuGraphDestroyNode = cudaGraphDestroyNode(node: Handle);
    cuGraphAddDependencies_v2 = cudaGraphAddDependencies(
        graph: Handle, from: List<Handle>, to: List<Handle>, edges: List<EdgeData>, count: usize);
    cuGraphRemoveDependencies_v2 = cudaGraphRemoveDependencies(
        graph: Handle, from: List<Handle>, to: List<Handle>, edges: List<EdgeData>, count: usize);
    cuGraphGetNodes
        = cudaGraphGetNodes(graph: Handle, nodes: Out<Handle>, count: Option<&mut usize>);
    cuGraphGetRootNodes
        = cudaGraphGetRootNodes(graph: Handle, nodes: Out<Handle>, count: Option<&mut usize>);
    cuGraphGetEdges_v2 = cudaGraphGetEdges(
        graph: Handle, from: Out<Handle>, to: Out<Handle>, edges: Out<EdgeData>,
        count: Option<&mut usize>);
    cuGraphNodeGetDependencies_v2 = cudaGraphNodeGetDependencies(
        node: Handle, nodes: Out<Handle>, edges: Out<EdgeData>, count: Option<&mut usize>);
    cuGraphNodeGetDependentNodes_v2 = cudaGraphNodeGetDependentNodes(
        node: Handle, nodes: Out<Handle>, edges: Out<EdgeData>, count: Option<&mut usize>);
    cuGraphDebugDotPrint = cudaGraphDebugDotPrint(graph: Handle, path: *const c_char, flags: u32);

    cuGraphInstantiateWithFlags
        = cudaGraphInstantiate(instance: Out<Handle>, graph: Handle, flags: u64);
    cuGraphInstantiateWithParams = cudaGraphInstantiateWithParams(
        instance: Out<Handle>, graph: Handle, parameters: Option<&mut InstanceParameters>);
    cuGraphExecGetFlags = cudaGraphExecGetFlags(instance: Handle, flags: Out<u64>);
    cuGraphExecUpdate_v2
        = cudaGraphExecUpdate(instance: Handle, graph: Handle, result: Out<UpdateResult>);
    cuGraphExecDestroy = cudaGraphExecDestroy(instance: Handle);
    cuGraphNodeSetEnabled
        = cudaGraphNodeSetEnabled(instance: Handle, node: Handle, is_enabled: u32);
    cuGraphNodeGetEnabled
        = cudaGraphNodeGetEnabled(instance: Handle, node: Handle, is_enabled: Out<u32>);
    cuGraphUpload = cudaGraphUpload(instance: Handle, stream: Handle);
    cuGraphLaunch = cudaGraphLaunch(instance: Handle, stream: Handle);

    cuUserObjectCreate = cudaUserObjectCreate(
        object: Out<Handle>, data: usize, destroy: Option<HostFunction>, count: u32, flags: u32);
    cuUserObjectRetain = cudaUserObjectRetain(object: Handle, count: u32);
    cuUserObjectRelease = cudaUserObjectRelease(object: Handle, count: u32);
    cuGraphRetainUserObject
        = cudaGraphRetainUserObject(graph: Handle, object: Handle, count: u32, flags: u32);
    cuGraphReleaseUserObject
        = cudaGraphReleaseUserObject(graph: Handle, object: Handle, count: u32);

    cuDeviceGetGraphMemAttribute
        = cudaDeviceGetGraphMemAttribute(device: i32, which: u32, bytes: Out<usize>);
    cuDeviceSetGraphMemAttribute
        = cudaDeviceSetGraphMemAttribute(device: i32, which: u32, bytes: List<u64>);
    cuDeviceGraphMemTrim = cudaDeviceGraphMemTrim(device: i32);
}

// The forms from before CUDA 12.3. Most lack only the data of edges.
calls! {
    cuStreamGetCaptureInfo(stream: Handle, status: Out<u32>, id: Out<u64>) => {
        let (graph, nodes, edges, count) = (Out::NOWHERE, Out::NOWHERE, Out::NOWHERE, Out::NOWHERE);
        checked(cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, edges, count))
    };

    cuStreamGetCaptureInfo_v2(
        stream: Handle, status: Out<u32>, id: Out<u64>, graph: Out<Handle>,
        nodes: Out<*const Handle>, count: Out<usize>
    ) => checked(cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, Out::NOWHERE, count));

    cuStreamUpdateCaptureDependencies(stream: Handle, nodes: List<Handle>, count: usize, flags: u32)
        => checked(cudaStreamUpdateCaptureDependencies(stream, nodes, List::NONE, count, flags));

    cuGraphAddDependencies(graph: Handle, from: List<Handle>, to: List<Handle>, count: usize)
        => checked(cudaGraphAddDependencies(graph, from, to, List::NONE, count));

    cuGraphRemoveDependencies(graph: Handle, from: List<Handle>, to: List<Handle>, count: usize)
        => checked(cudaGraphRemoveDependencies(graph, from, to, List::NONE, count));

    cuGraphGetEdges(graph: Handle, from: Out<Handle>, to: Out<Handle>, count: Option<&mut usize>)
        => checked(cudaGraphGetEdges(graph, from, to, Out::NOWHERE, count));

    cuGraphNodeGetDependencies(node: Handle, nodes: Out<Handle>, count: Option<&mut usize>)
        => checked(cudaGraphNodeGetDependencies(node, nodes, Out::NOWHERE, count));

    cuGraphNodeGetDependentNodes(node: Handle, nodes: Out<Handle>, count: Option<&mut usize>)
        => checked(cudaGraphNodeGetDependentNodes(node, nodes, Out::NOWHERE, count));

    cuGraphInstantiate, cuGraphInstantiate_v2(
        instance: Out<Handle>, graph: Handle, failed_node: Out<Handle>, log: Out<u8>, room: usize
    ) => {
        failed_node.offer(Handle::NULL);
        let _ = log.put_text("", room);
        checked(cudaGraphInstantiate(instance, graph, 0))
    };

    cuGraphExecUpdate(instance: Handle, graph: Handle, failed_node: Out<Handle>, result: Out<u32>)
    => {
        let mut it = UpdateResult { result: cudaGraphExecUpdateError, nodes: [Handle::NULL; 2] };
        let code = cudaGraphExecUpdate(instance, graph, Out::to(&raw mut it));
        failed_node.offer(it.nodes[0]);
        result.offer(it.result);
        checked(code)
    };
}
