// Only `maybe` and `constant` can be read before they are set.
__global__ void k(int* out) {
  int maybe, constant, always;
  if (threadIdx.x == 0) maybe = out[1], constant = 1;
  always = 2;
  *out = maybe + constant + always;
}
