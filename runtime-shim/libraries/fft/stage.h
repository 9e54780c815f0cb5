// One trip through global memory, in Stockham's algorithm.
//
// A stage of radix R cuts a line of length N into N / R *columns*: column j has the elements j,
// j + N / R, and so on. It turns each by a root of unity, transforms the column, and writes it
// where the next stage will read it. With R = N that is the whole transform. A block does some
// columns in shared memory, by the same algorithm, in *passes* of at most radix 16.
#pragma once

#include "butterflies.h"

namespace culantro::fft {

// The numbers that a thread holds in a pass.
constexpr unsigned most_radix = 16;
template <class T> constexpr unsigned stage_threads = sizeof(T) == sizeof(float2) ? 256 : 128;

template <class T> struct Stage {
  Lines<T> from, to;
  Grid grid;
  // `done` is the product of the earlier stages' radices.
  unsigned length, radix, done;
  // The radix of each pass, less one, in four bits. The first is lowest.
  unsigned passes;
  unsigned block_columns;
  // Neighbouring columns belong to neighbouring lines.
  bool is_interleaved;
  bool is_inverse;
  // Each pass has a row of `done` roots for each input but its first.
  const T* pass_roots;
  // The powers of the line's first root: 2^low_bits of them in a row, and then every 2^low_bits-th.
  const T* line_roots;
  unsigned low_bits;
};

// A block's columns. The gaps spread strided accesses over the banks.
template <class T> struct Tile {
  static constexpr unsigned room = stage_threads<T> * (most_radix + 2);

  T* cells;
  unsigned rows, columns;

  __device__ T& at(unsigned column, unsigned row) const {
    return cells[column * ((rows + rows / 16) | 1) + row + row / 16];
  }
};

// Calls `visit(held, column, j)` for each butterfly of a pass that falls to this thread.
template <int radix, class T, class Visit>
__device__ __forceinline__ void each_butterfly(Tile<T> tile, T* held, Visit visit) {
  const unsigned in_column = tile.rows / radix;
#pragma unroll
  for (unsigned turn = 0; turn < most_radix / radix; ++turn) {
    const unsigned index = threadIdx.x + turn * stage_threads<T>;
    if (index < in_column * tile.columns)
      visit(held + turn * radix, index / in_column, index % in_column);
  }
}

template <int radix, class T>
__device__ __forceinline__ void compute_pass(Tile<T> tile, unsigned done, const T* roots, T* held) {
  each_butterfly<radix>(tile, held, [&](T* x, unsigned column, unsigned j) {
#pragma unroll
    for (int r = 0; r < radix; ++r) x[r] = tile.at(column, j + r * (tile.rows / radix));
    if (done > 1) {
#pragma unroll
      for (int r = 1; r < radix; ++r) x[r] = x[r] * roots[(r - 1) * done + j % done];
    }
    butterfly<radix>(x);
  });
}

template <int radix, class T>
__device__ __forceinline__ void store_pass(Tile<T> tile, unsigned done, T* held) {
  each_butterfly<radix>(tile, held, [&](T* x, unsigned column, unsigned j) {
#pragma unroll
    for (int r = 0; r < radix; ++r) tile.at(column, j / done * done * radix + j % done + r * done) = x[r];
  });
}

template <class Visit> __device__ __forceinline__ void with_radix(unsigned radix, Visit visit) {
  switch (radix) {
    case 2: return visit(std::integral_constant<int, 2>());
    case 3: return visit(std::integral_constant<int, 3>());
    case 4: return visit(std::integral_constant<int, 4>());
    case 5: return visit(std::integral_constant<int, 5>());
    case 7: return visit(std::integral_constant<int, 7>());
    case 8: return visit(std::integral_constant<int, 8>());
    default: return visit(std::integral_constant<int, 16>());
  }
}

template <class T>
__device__ __forceinline__ void transform_tile(Tile<T> tile, unsigned passes, const T* roots) {
  T held[most_radix];
  for (unsigned done = 1; passes; passes >>= 4) {
    const unsigned radix = passes % 16 + 1;
    with_radix(radix, [&](auto it) { compute_pass<decltype(it)::value>(tile, done, roots, held); });
    __syncthreads();
    with_radix(radix, [&](auto it) { store_pass<decltype(it)::value>(tile, done, held); });
    __syncthreads();
    roots += (radix - 1) * done;
    done *= radix;
  }
}

// Calls `visit(turn, column, row)` for the cells of this thread. Neighbouring threads take
// neighbouring rows, or else neighbouring columns.
template <class T, class Visit>
__device__ __forceinline__ void each_cell(Tile<T> tile, bool along_rows, unsigned columns, Visit visit) {
  const unsigned width = along_rows ? tile.rows : tile.columns;
#pragma unroll
  for (unsigned turn = 0; turn < most_radix; ++turn) {
    const unsigned index = threadIdx.x + turn * stage_threads<T>;
    const unsigned column = along_rows ? index / width : index % width;
    const unsigned row = along_rows ? index % width : index / width;
    if (column < columns && row < tile.rows) visit(turn, column, row);
  }
}

template <class T> __global__ void __launch_bounds__(stage_threads<T>) run_stage(Stage<T> stage) {
  __shared__ T cells[Tile<T>::room];
  // For each column: where its line starts in each array, and its number in that line.
  __shared__ Index sources[stage_threads<T>], targets[stage_threads<T>];
  __shared__ unsigned numbers[stage_threads<T>];

  const Tile<T> tile{cells, stage.radix, stage.block_columns};
  const unsigned in_line = stage.length / stage.radix;
  const Index lines = stage.grid.lines(), first = Index(blockIdx.x) * tile.columns;
  const unsigned columns = min(Index(tile.columns), lines * in_line - first);
  if (threadIdx.x < columns) {
    const Index column = first + threadIdx.x;
    const Index line = stage.is_interleaved ? column % lines : column / in_line;
    numbers[threadIdx.x] = stage.is_interleaved ? column / lines : column % in_line;
    sources[threadIdx.x] = stage.from.start(stage.grid, line);
    targets[threadIdx.x] = stage.to.start(stage.grid, line);
  }
  __syncthreads();

  // All of a thread's loads are under way before it uses the first.
  T loaded[most_radix];
  const bool loads_rows = !stage.is_interleaved && in_line == 1;
  each_cell(tile, loads_rows, columns, [&](unsigned turn, unsigned column, unsigned row) {
    loaded[turn] = stage.from.load(sources[column], numbers[column] + row * in_line, stage.length);
  });
  each_cell(tile, loads_rows, columns, [&](unsigned turn, unsigned column, unsigned row) {
    // The inverse is the conjugate of the conjugate's transform.
    T value = conjugate_if(stage.is_inverse, loaded[turn]);
    if (stage.done > 1) {
      const unsigned power = row * (numbers[column] % stage.done) * (in_line / stage.done);
      const unsigned lows = 1u << stage.low_bits;
      value = value * (stage.line_roots[power % lows] * stage.line_roots[lows + power / lows]);
    }
    tile.at(column, row) = value;
  });
  __syncthreads();

  transform_tile(Tile<T>{cells, tile.rows, columns}, stage.passes, stage.pass_roots);

  const bool stores_rows = !stage.is_interleaved && stage.done == 1;
  each_cell(tile, stores_rows, columns, [&](unsigned, unsigned column, unsigned row) {
    const unsigned j = numbers[column], k = j % stage.done;
    stage.to.store(targets[column], (j - k) * stage.radix + k + row * stage.done, stage.length,
                   conjugate_if(stage.is_inverse, tile.at(column, row)));
  });
}

}  // namespace culantro::fft
