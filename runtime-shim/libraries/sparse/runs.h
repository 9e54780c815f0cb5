// Multiplies a matrix that is compressed by rows with a dense one.
//
// The entries are cut into *runs* of one length, so the work is even however skewed the rows are.
// A run owns the rows that start in it. A row that goes on past its run is added up afterwards, in
// order, so the result is the same every time.
#pragma once

#include "operands.h"

namespace culantro::sparse {

template <class T> struct Product {
  Sparse a;
  Dense b, c;
  Update<T> update;

  __device__ void finish(Index row, Index column, T sum) const { update(c.values, c.place(row, column), sum); }
};

template <class T> struct Runs : Product<T> {
  Index length, count;
  // The first row that each owns.
  Index* first_rows;
  // For each run and column: its sum for the row that it starts in, and for the one that it ends in.
  T *heads, *tails;

  __device__ Index end(Index run) const { return min((run + 1) * length, this->a.count); }

  // The part of a row that lies in a run.
  __device__ Index start_in(Index run, Index row) const {
    return row < first_rows[run] ? run * length : this->a.start(row);
  }
  __device__ Index end_in(Index run, Index row) const { return min(this->a.start(row + 1), end(run)); }

  __device__ void deliver(Index run, Index row, Index column, T sum) const {
    const Index place = run * this->c.columns + column;
    if (row < first_rows[run]) heads[place] = sum;
    else if (this->a.start(row + 1) > end(run)) tails[place] = sum;
    else this->finish(row, column, sum);
  }
};

// A sum of terms in shared memory takes the sums of whole groups, of `fan` and `fan` squared.
constexpr int fan = 8;
template <class T> constexpr int block_terms = block_threads * (sizeof(T) > 8 ? 4 : 8);

// For one column. A block takes a run, and then each thread a row of that.
template <class T> __global__ void __launch_bounds__(block_threads) multiply_vector(Runs<T> job) {
  constexpr int count = block_terms<T>;
  // The gaps spread the threads' groups over the banks.
  __shared__ T terms[count + count / fan], groups[count / fan + count / fan / fan], largest[count / fan / fan];
  const auto padded = [](int i) { return i + i / fan; };
  const Index run = blockIdx.x, first = run * count;
  if (job.a.count > 0) {
    T own[count / block_threads];
#pragma unroll
    for (int turn = 0; turn < count / block_threads; ++turn) {
      const Index entry = min(first + threadIdx.x + turn * block_threads, job.a.count - 1);
      own[turn] = job.a.template get<T>(entry) * job.b.template get<T>(job.a.minor[entry], 0);
    }
#pragma unroll
    for (int turn = 0; turn < count / block_threads; ++turn) terms[padded(threadIdx.x + turn * block_threads)] = own[turn];
  }
  const auto add_group = [&](const T* parts) {
    T sum = parts[padded(threadIdx.x * fan)];
#pragma unroll
    for (int i = 1; i < fan; ++i) sum = sum + parts[padded(threadIdx.x * fan) + i];
    return sum;
  };
  __syncthreads();
  if (threadIdx.x < count / fan) groups[padded(threadIdx.x)] = add_group(terms);
  __syncthreads();
  if (threadIdx.x < count / fan / fan) largest[threadIdx.x] = add_group(groups);
  __syncthreads();
  const Index past_rows = job.first_rows[run + 1];
  for (Index row = job.first_rows[run] - 1 + threadIdx.x; row < past_rows; row += block_threads) {
    const int end = max(job.end_in(run, row) - first, Index(0));
    int i = job.start_in(run, row) - first;
    T sum = zero<T>();
    for (; i % fan && i < end; ++i) sum = sum + terms[padded(i)];
    for (; i % (fan * fan) && i + fan <= end; i += fan) sum = sum + groups[padded(i / fan)];
    for (; i + fan * fan <= end; i += fan * fan) sum = sum + largest[i / fan / fan];
    for (; i + fan <= end; i += fan) sum = sum + groups[padded(i / fan)];
    for (; i < end; ++i) sum = sum + terms[padded(i)];
    job.deliver(run, row, 0, sum);
  }
}

// For several columns. A thread takes a run and a few of them.
template <class T> void multiply_columns(Handle handle, Runs<T> job) {
  constexpr int own = 4;
  const Index columns = job.c.columns, lanes = pieces(columns, own);
  for_each(handle, job.count * lanes, [=] __device__(Index index) {
    const Index run = index / lanes, lane = index % lanes;
    for (Index row = job.first_rows[run] - 1, past = job.first_rows[run + 1]; row < past; ++row) {
      T sums[own] = {};
#pragma unroll 4
      for (Index entry = job.start_in(run, row), end = job.end_in(run, row); entry < end; ++entry) {
        const T factor = job.a.template get<T>(entry);
        const Index inner = job.a.minor[entry];
#pragma unroll
        for (int i = 0; i < own; ++i)
          sums[i] = multiply_add(factor, job.b.template get<T>(inner, min(lane + i * lanes, columns - 1)), sums[i]);
      }
#pragma unroll
      for (int i = 0; i < own; ++i)
        if (lane + i * lanes < columns) job.deliver(run, row, lane + i * lanes, sums[i]);
    }
  });
}

template <class T> void multiply_in_runs(Handle handle, Product<T> product) {
  constexpr Index shortest_run = 64, most_partial_sums = 1 << 24;
  const Index entries = product.a.count, columns = product.c.columns;
  const Index length =
      columns == 1 ? block_terms<T> : std::max(shortest_run, pieces(entries * columns, most_partial_sums));
  const Index count = std::max<Index>(pieces(entries, length), 1);
  const Scratch<Index> first_rows(handle, count + 1);
  const Scratch<T> sums(handle, 2 * count * columns);
  const Runs<T> job{product, length, count, first_rows.get(), sums.get(), sums.get() + count * columns};
  for_each(handle, count + 1, [=] __device__(Index run) {
    job.first_rows[run] = run == 0 ? 0 : run == count ? job.a.rows : count_below(job.a.major, job.a.rows, run * length);
  });
  if (columns == 1) launch(handle, multiply_vector<T>, count, job);
  else multiply_columns(handle, job);
  for_each(handle, (count - 1) * columns, [=] __device__(Index index) {
    const Index run = index / columns, row = job.first_rows[run + 1] - 1, end = job.a.start(row + 1);
    if (row < job.first_rows[run] || end <= job.end(run)) return;
    T sum = job.tails[index];
    const Index more = (end - 1) / length - run;
#pragma unroll 8
    for (Index i = 1; i <= more; ++i) sum = sum + job.heads[index + i * columns];
    job.finish(row, index % columns, sum);
  });
}

}  // namespace culantro::sparse
