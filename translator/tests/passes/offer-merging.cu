// flags: --embedded
__device__ __noinline__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void k(int* out) { out[place()] = 1; }
