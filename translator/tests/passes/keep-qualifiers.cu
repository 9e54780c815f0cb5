__global__ void k(int* __restrict__ out, int* __restrict__ count, const int* __restrict__ in) {
  const int slot = atomicAdd(count, 1);
  out[slot] = *in;
}
