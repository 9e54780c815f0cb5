// Tiles for batches of small products, and for those with few rows.
#include "launch.h"
#include "tiles.h"

namespace culantro::blas {

Status launch_tiny_tiles(const GemmLaunch& launch) {
  return launch.with_real_type([&](auto real) {
    return launch.with_addressing(real, [&](auto stored, auto follows_pointers) {
      using Shape = TinyTile<sizeof(SumOf<decltype(stored)>)>;
      return launch(gemm_tiles<decltype(stored), Shape, follows_pointers>, Shape::threads);
    });
  });
}

}  // namespace culantro::blas
