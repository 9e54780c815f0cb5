// A reduction in two launches of one kernel: of the items, and then of the chunks' totals. CUB's
// own waits for nothing, but a driver takes long to build it, and it is slow on a CPU.
//
// A problem has a type `State`, and `load(i)`, `combine(a, b)`, `finish(total)` and
// `finish_empty()`. As in CUB, `combine` must commute.
#pragma once

#include "scan.h"

namespace culantro::multipass {

// Reduces `n` items, or else `earlier` totals. A lone block finishes.
template <class Problem>
__global__ void reduce_serial_kernel(Problem problem, Index n, Index chunk,
                                     typename Problem::State* totals, int earlier) {
  using State = typename Problem::State;
  const Index begin = blockIdx.x * chunk, end = lesser(begin + chunk, n);
  State total = State();
  for (Index base = begin; base < end; base += serial_run) {
    const Index stop = lesser(base + serial_run, end);
    State sum = problem.load(base);
    for (Index i = base + 1; i < stop; ++i) sum = problem.combine(sum, problem.load(i));
    if (base > begin) sum = problem.combine(total, sum);
    total = sum;
  }
  if (earlier > 0) total = totals[0];
  for (int k = 1; k < earlier; ++k) total = problem.combine(total, totals[k]);

  if (gridDim.x > 1) totals[blockIdx.x] = total;
  else if (n + earlier > 0) problem.finish(total);
  else problem.finish_empty();
}

template <class Problem>
__global__ void __launch_bounds__(block_threads)
    reduce_tiled_kernel(Problem problem, Index n, Index chunk, typename Problem::State* totals,
                        int earlier) {
  using State = typename Problem::State;
  constexpr int per_thread = Tile<State>::per_thread, tile_length = Tile<State>::length;
  __shared__ BlockScan<State> block;
  const int thread = threadIdx.x;
  const Index begin = blockIdx.x * chunk, end = lesser(begin + chunk, n);
  const int busy = int(lesser<Index>(end - begin + earlier, block_threads));

  State sum = State();
  if (begin + thread < end) sum = problem.load(begin + thread);
  for (Index base = begin + block_threads; base < end; base += tile_length) {
    for_striped<per_thread>(int(lesser<Index>(end - base, tile_length)), [&](int place) {
      sum = problem.combine(sum, problem.load(base + place));
    });
  }
  if (thread < earlier) sum = totals[thread];
#pragma unroll 4
  for (int k = thread + block_threads; k < earlier; k += block_threads)
    sum = problem.combine(sum, totals[k]);
  block.run(problem, sum, busy);

  if (thread > 0) return;
  if (gridDim.x > 1) totals[blockIdx.x] = block.total(busy);
  else if (busy > 0) problem.finish(block.total(busy));
  else problem.finish_empty();
}

template <class Problem> cudaError_t reduce_items(Call& call, const Problem& problem, Index n) {
  using State = typename Problem::State;
  auto kernel = reduce_serial_kernel<Problem>;
  int threads = 1;
  if constexpr (Tile<State>::fits) {
    if (!call.is_cpu) {
      kernel = reduce_tiled_kernel<Problem>;
      threads = block_threads;
    }
  }
  // A thread's first item comes before its tiles.
  const Chunks chunks = call.is_cpu ? Chunks(n, serial_chunk, serial_chunk_limit)
                                    : Chunks(n, block_threads + 4 * Tile<State>::length, 16384);
  State* totals = call.take<State>(chunks.bound);
  if (!call.is_ready()) return call.answer();
  const Index blocks = greater<Index>(chunks.count, 1);
  CULANTRO_MULTIPASS_TRY(call.launch(kernel, blocks, threads, problem, n, chunks.length, totals, 0));
  if (blocks == 1) return cudaSuccess;
  return call.launch(kernel, 1, threads, problem, Index(0), chunks.length, totals, int(blocks));
}

}  // namespace culantro::multipass
