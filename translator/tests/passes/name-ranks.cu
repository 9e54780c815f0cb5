#include <cooperative_groups.h>
__global__ void k(unsigned* p) { *p = cooperative_groups::thread_block::thread_rank(); }
