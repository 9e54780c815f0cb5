#include "index.cuh"

// y = a x + y
__global__ void saxpy(int n, float a, const float* x, float* y) {
  int first = thread_index() * UNROLL;
#pragma unroll
  for (int i = first; i < first + UNROLL; ++i)
    if (i < n) y[i] += a * x[i];
}
