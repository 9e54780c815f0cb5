// A scan in two launches of one kernel. The first leaves each chunk's total. In the second, a block
// combines the totals before its chunk, and scans the chunk from there.
//
// A problem has a type `State`, and these methods:
//   load(i)                    the state of item i alone, which both launches ask for
//   seed(state)                what takes the place of item 0's state
//   combine(a, b)              associative, but it need not commute or have an identity
//   store(i, before, through)  takes the items before i, if there are any, and those through i
// Item i is stored after it is loaded, so a scan may be in place.
#pragma once

#include "block.h"

namespace culantro::multipass {

// Floats keep their precision if a long sum is made of short ones.
constexpr Index serial_run = 512;

template <class Problem>
__global__ void scan_serial_kernel(Problem problem, Index n, Index chunk,
                                   typename Problem::State* totals, bool stores) {
  using State = typename Problem::State;
  const Index begin = blockIdx.x * chunk, end = lesser(begin + chunk, n);
  State carry = State();
  bool carries = stores && blockIdx.x > 0;
  if (carries) {
    carry = totals[0];
    for (unsigned k = 1; k < blockIdx.x; ++k) carry = problem.combine(carry, totals[k]);
  }
  for (Index base = begin; base < end; base += serial_run) {
    const Index stop = lesser(base + serial_run, end);
    State sum = problem.load(base);
    if (base == 0) sum = problem.seed(sum);
    if (stores) {
      State before = carry;
      for (Index i = base;;) {
        State through = sum;
        if (carries) through = problem.combine(carry, sum);
        problem.store(i, before, through);
        before = through;
        if (++i == stop) break;
        sum = problem.combine(sum, problem.load(i));
      }
    } else {
      for (Index i = base + 1; i < stop; ++i) sum = problem.combine(sum, problem.load(i));
    }
    if (carries) sum = problem.combine(carry, sum);
    carry = sum;
    carries = true;
  }
  if (!stores) totals[blockIdx.x] = carry;
}

template <class Problem>
__global__ void __launch_bounds__(block_threads)
    scan_tiled_kernel(Problem problem, Index n, Index chunk, typename Problem::State* totals,
                      bool stores) {
  using State = typename Problem::State;
  constexpr int per_thread = Tile<State>::per_thread, tile_length = Tile<State>::length;
  __shared__ Uninitialized<State, tile_length> tile;
  __shared__ BlockScan<State> block;
  const int thread = threadIdx.x, first = thread * per_thread;
  const Index begin = blockIdx.x * chunk, end = lesser(begin + chunk, n);

  State carry = State(), sum = State();
  bool carries = stores && blockIdx.x > 0;
  if (carries) {
    const int earlier = blockIdx.x, share = divide_up(earlier, int(block_threads));
    const int from = thread * share, to = lesser(from + share, earlier);
    if (from < to) sum = totals[from];
    for (int k = from + 1; k < to; ++k) sum = problem.combine(sum, totals[k]);
    block.run(problem, sum, divide_up(earlier, share));
    carry = block.total(divide_up(earlier, share));
  }

  for (Index base = begin; base < end; base += tile_length) {
    const int count = int(lesser<Index>(end - base, tile_length));
    const int busy = divide_up(count, per_thread);
    for_striped<per_thread>(count, [&](int place) { tile[place] = problem.load(base + place); });
    __syncthreads();
    if (base == 0 && thread == 0) tile[0] = problem.seed(tile[0]);
    if (first < count) sum = tile[first];
#pragma unroll
    for (int k = 1; k < per_thread; ++k)
      if (first + k < count) sum = problem.combine(sum, tile[first + k]);
    block.run(problem, sum, busy);

    if (stores) {
      if (first < count) {
        sum = tile[first];
        if (thread > 0) sum = problem.combine(block.through(problem, thread - 1), sum);
        if (carries) sum = problem.combine(carry, sum);
        tile[first] = sum;
      }
#pragma unroll
      for (int k = 1; k < per_thread; ++k) {
        if (first + k < count) {
          sum = problem.combine(sum, tile[first + k]);
          tile[first + k] = sum;
        }
      }
      __syncthreads();
      for_striped<per_thread>(count, [&](int place) {
        State before = carry;
        if (place > 0) before = tile[place - 1];
        problem.store(base + place, before, tile[place]);
      });
      __syncthreads();
    }
    sum = block.total(busy);
    if (carries) sum = problem.combine(carry, sum);
    carry = sum;
    carries = true;
  }
  if (!stores && thread == 0) totals[blockIdx.x] = carry;
}

// Takes the storage for scans of up to `longest` items, and runs them.
template <class State> class Scanner {
 public:
  Scanner(Call& call, Index longest)
      : call_(call), totals_(call.take<State>(cut(longest).bound)) {}

  template <class Problem> cudaError_t run(const Problem& problem, Index n) const {
    if (n == 0) return cudaSuccess;
    auto kernel = scan_serial_kernel<Problem>;
    if constexpr (Tile<State>::fits) {
      if (!is_serial()) kernel = scan_tiled_kernel<Problem>;
    }
    const int threads = is_serial() ? 1 : block_threads;
    const Chunks chunks = cut(n);
    if (chunks.count > 1) {
      CULANTRO_MULTIPASS_TRY(
          call_.launch(kernel, chunks.count - 1, threads, problem, n, chunks.length, totals_, false));
    }
    return call_.launch(kernel, chunks.count, threads, problem, n, chunks.length, totals_, true);
  }

 private:
  bool is_serial() const { return call_.is_cpu || !Tile<State>::fits; }

  Chunks cut(Index n) const {
    if (call_.is_cpu) return Chunks(n, serial_chunk, serial_chunk_limit);
    return Chunks(n, Tile<State>::length, 4096);
  }

  const Call& call_;
  State* totals_;
};

}  // namespace culantro::multipass
