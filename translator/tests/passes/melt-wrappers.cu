#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void k(unsigned* p) { *p = cg::tiled_partition<32>(cg::this_thread_block()).meta_group_rank(); }
