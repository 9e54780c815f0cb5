struct uint3 { unsigned x, y, z; };
typedef unsigned long size_t;
extern const __device__ uint3 threadIdx __attribute__((culantro_builtin("threadIdx")));
extern const __device__ uint3 blockIdx __attribute__((culantro_builtin("blockIdx")));
extern const __device__ uint3 blockDim __attribute__((culantro_builtin("blockDim")));
extern const __device__ uint3 gridDim __attribute__((culantro_builtin("gridDim")));
__device__ void __syncthreads() __attribute__((culantro_builtin("block_barrier")));
__device__ int atomicAdd(int*, int) __attribute__((culantro_builtin("atomic_add")));
__device__ int __shfl_xor_sync(unsigned, int, int, int = 32)
    __attribute__((culantro_builtin("warp_shuffle_xor_int")));
