// Tiles for a matrix times a few vectors.
#include "launch.h"
#include "tiles.h"

namespace culantro::blas {

Status launch_narrow_tiles(const GemmLaunch& launch) {
  return launch.with_real_type([&](auto stored) {
    using Shape = NarrowTile<sizeof(SumOf<decltype(stored)>)>;
    return launch(gemm_tiles<decltype(stored), Shape, false>, Shape::threads);
  });
}

}  // namespace culantro::blas
