__global__ void k(float* out, const float* in) {
#pragma unroll
  for (int i = 0; i < 4096; i += 8) {
#pragma unroll
    for (int j = 0; j < 8; ++j) out[i + j] += in[j];
  }
}
