// Device code may call the standard library, so cuda::std is std.
#ifndef __CULANTRO_CUDA_STD_H__
#define __CULANTRO_CUDA_STD_H__

#include <cstddef>

namespace cuda {
namespace std {
using namespace ::std;
}
}  // namespace cuda

#endif
