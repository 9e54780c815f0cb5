// flags: --embedded
__global__ void k(int* out, int length) {
  const int width = 4;
#pragma unroll
  for (int i = 0; i < width; ++i) {
#pragma unroll
    for (int j = 0; j < i; ++j) out[j] += i;
#pragma unroll
    for (int j = 0; j < length; ++j) out[j] *= i;
  }
}
