// A file with host code, which Rust calls as it would any C function.
#include "index.cuh"

__constant__ int weights[2] = {1, 1};

__global__ void weigh(int* values) { values[thread_index()] *= weights[thread_index() % 2]; }

extern "C" int weigh_all(int* values, int count) {
  weigh<<<1, count>>>(values);
  return cudaDeviceSynchronize();
}
