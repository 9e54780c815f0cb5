// The sizes that kernels are built for, which the planner must know too.
#pragma once

#include "plan.h"

namespace culantro::blas {

// A block multiplies `rows` by `depth` of op(A) with `depth` by `columns` of op(B) in each round.
template <int rows_, int columns_, int depth_, int thread_rows_, int thread_columns_, int resident_>
struct TileShape {
  static constexpr int rows = rows_, columns = columns_, depth = depth_;
  // One thread's part of D.
  static constexpr int thread_rows = thread_rows_, thread_columns = thread_columns_;
  static constexpr int threads = rows / thread_rows * (columns / thread_columns);
  // The blocks that a multiprocessor should have registers for.
  static constexpr int resident = resident_;
};

template <int sum_bytes> using TinyTile = TileShape<32, 32, 64 / sum_bytes, 4, 4, 1>;
template <int sum_bytes> using SmallTile = TileShape<64, 64, 64 / sum_bytes, 4, 4, 1>;
template <int sum_bytes> using NarrowTile = TileShape<64, 16, 64 / sum_bytes, 4, 4, 1>;
using LargeFloatTile = TileShape<128, 128, 8, 8, 8, 2>;
using LargeDoubleTile = TileShape<128, 64, 8, 8, 8, 2>;

// Each warp has 64 by 64 elements of D. Shared memory holds `stages` rounds of 64 bytes of depth.
template <int row_warps_, int column_warps_, int stages_> struct TensorShape {
  static constexpr int row_warps = row_warps_, column_warps = column_warps_, stages = stages_;
  static constexpr int rows = 64 * row_warps, columns = 64 * column_warps, depth_bytes = 64;
  static constexpr int threads = 32 * row_warps * column_warps;
};

using TensorTile = TensorShape<2, 2, 3>;

// The most that a CPU's block takes. Its registers hold 64 bytes of each of six columns.
template <int sum_bytes> struct SerialTile {
  static constexpr int thread_rows = 64 / sum_bytes, thread_columns = 6;
  static constexpr int rows = 12 * thread_rows, columns = 32 * thread_columns,
                       depth = 512 / sum_bytes;
};

constexpr int dots_threads = 256;

}  // namespace culantro::blas
