#define N 4
__global__ void k(int* p) { *p = N - 1; }
