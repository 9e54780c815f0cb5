#include <cooperative_groups.h>

__global__ void rotate(int* values) {
  int own = values[blockIdx.x];
  cooperative_groups::this_grid().sync();
  values[(blockIdx.x + 1) % gridDim.x] = own;
}
