/* Graphs and stream capture. The runtime's build reads the values from here. */
#ifndef __CULANTRO_GRAPHS_H__
#define __CULANTRO_GRAPHS_H__

#include "../driver_types.h"

typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct cudaGraphEdgeData_st cudaGraphEdgeData;

enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal = 0,
  cudaStreamCaptureModeThreadLocal = 1,
  cudaStreamCaptureModeRelaxed = 2
};

enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone = 0,
  cudaStreamCaptureStatusActive = 1,
  cudaStreamCaptureStatusInvalidated = 2
};

enum cudaGraphNodeType {
  cudaGraphNodeTypeKernel = 0,
  cudaGraphNodeTypeMemcpy = 1,
  cudaGraphNodeTypeMemset = 2,
  cudaGraphNodeTypeHost = 3,
  cudaGraphNodeTypeGraph = 4,
  cudaGraphNodeTypeEmpty = 5
};

enum cudaGraphExecUpdateResult {
  cudaGraphExecUpdateSuccess = 0,
  cudaGraphExecUpdateError = 1,
  cudaGraphExecUpdateErrorTopologyChanged = 2,
  cudaGraphExecUpdateErrorNodeTypeChanged = 3
};

typedef struct cudaGraphExecUpdateResultInfo_st {
  enum cudaGraphExecUpdateResult result;
  cudaGraphNode_t errorNode;
  cudaGraphNode_t errorFromNode;
} cudaGraphExecUpdateResultInfo;

struct cudaKernelNodeParams {
  void *func;
  dim3 gridDim;
  dim3 blockDim;
  unsigned sharedMemBytes;
  void **kernelParams;
  void **extra;
};

struct cudaMemsetParams {
  void *dst;
  size_t pitch;
  unsigned value;
  unsigned elementSize;
  size_t width;
  size_t height;
};

struct cudaHostNodeParams {
  cudaHostFn_t fn;
  void *userData;
};

#ifdef __cplusplus
extern "C" {
#endif

/* Stream capture */

cudaError_t cudaStreamBeginCapture(cudaStream_t __stream, enum cudaStreamCaptureMode __mode);
cudaError_t cudaStreamEndCapture(cudaStream_t __stream, cudaGraph_t *__graph);
cudaError_t cudaStreamIsCapturing(cudaStream_t __stream, enum cudaStreamCaptureStatus *__status);

/* Graphs */

cudaError_t cudaGraphCreate(cudaGraph_t *__graph, unsigned __flags);
cudaError_t cudaGraphClone(cudaGraph_t *__clone, cudaGraph_t __graph);
cudaError_t cudaGraphDestroy(cudaGraph_t __graph);

/* How every call that adds a node begins. */
#define __CULANTRO_NEW_NODE \
  cudaGraphNode_t *__node, cudaGraph_t __graph, const cudaGraphNode_t *__after, size_t __count

cudaError_t cudaGraphAddKernelNode(__CULANTRO_NEW_NODE,
                                   const struct cudaKernelNodeParams *__launch);
cudaError_t cudaGraphAddMemcpyNode(__CULANTRO_NEW_NODE, const struct cudaMemcpy3DParms *__copy);
cudaError_t cudaGraphAddMemcpyNode1D(__CULANTRO_NEW_NODE, void *__to, const void *__from,
                                     size_t __size, enum cudaMemcpyKind __kind);
cudaError_t cudaGraphAddMemsetNode(__CULANTRO_NEW_NODE, const struct cudaMemsetParams *__fill);
cudaError_t cudaGraphAddHostNode(__CULANTRO_NEW_NODE, const struct cudaHostNodeParams *__call);
cudaError_t cudaGraphAddChildGraphNode(__CULANTRO_NEW_NODE, cudaGraph_t __child);
cudaError_t cudaGraphAddEmptyNode(__CULANTRO_NEW_NODE);

cudaError_t cudaGraphAddDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                     const cudaGraphNode_t *__to,
                                     const cudaGraphEdgeData *__edge_data, size_t __count);
cudaError_t cudaGraphGetNodes(cudaGraph_t __graph, cudaGraphNode_t *__nodes, size_t *__count);
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t __node, enum cudaGraphNodeType *__type);
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t __node,
                                         const struct cudaKernelNodeParams *__launch);

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__instance, cudaGraph_t __graph,
                                 unsigned long long __flags __CULANTRO_DEFAULT(0));
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *__instance, cudaGraph_t __graph,
                                          unsigned long long __flags __CULANTRO_DEFAULT(0));
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t __instance, cudaGraphNode_t __node,
                                             const struct cudaKernelNodeParams *__launch);
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __instance, cudaGraph_t __graph,
                                cudaGraphExecUpdateResultInfo *__result);
cudaError_t cudaGraphUpload(cudaGraphExec_t __instance, cudaStream_t __stream);
cudaError_t cudaGraphLaunch(cudaGraphExec_t __instance, cudaStream_t __stream);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t __instance);

#ifdef __cplusplus
}
#endif

#endif
