// Kernels whose parameters need mirrors in Rust.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "index.cuh"

struct Leaf {
  const float* data;
  __device__ float at(int i) const { return data[i]; }
};
struct Times {
  __device__ float operator()(float a, float b) const { return a * b; }
};
struct Sized { int size; };
enum class Mode : short { Replace, Accumulate = -1 };

struct Evaluator : Sized {
  Times op;
  Mode mode;
  Leaf left, right;
  float* out;
};

__global__ void evaluate(Evaluator eval) {
  int i = thread_index();
  if (i >= eval.size) return;
  float product = eval.op(eval.left.at(i), eval.right.at(i));
  eval.out[i] = eval.mode == Mode::Accumulate ? eval.out[i] + product : product;
}

union Bits { float value; unsigned char bytes[4]; };
#pragma pack(push, 1)
struct Tight { char tag; int weight; };
#pragma pack(pop)

__global__ void offset_points(float4* points, float3 by, const Tight* extra, Bits scale) {
  float4& p = points[thread_index()];
  p.x += by.x, p.y += by.y, p.z += by.z;
  p.w = (extra ? extra->tag + extra->weight : 1) * scale.value;
}

__global__ void narrow(const __half* in, __nv_bfloat16* out, __half factor) {
  out[thread_index()] = __float2bfloat16(__half2float(in[thread_index()] * factor));
}

__global__ void copy_bytes(const void* from, void* to) {
  static_cast<char*>(to)[thread_index()] = static_cast<const char*>(from)[thread_index()];
}

template <class T> __global__ void block_sum(const T* in, T* total) {
  extern __shared__ T staged[];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (int i = 0; threadIdx.x == 0 && i < blockDim.x; ++i) *total += staged[i];
}
