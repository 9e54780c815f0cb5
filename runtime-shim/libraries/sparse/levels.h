// Runs work on rows that depend on one another, as those of a triangular matrix do.
//
// A row's *level* is one more than that of any row which it needs. The rows of a level run side by
// side, and no block ever waits for another.
#pragma once

#include <algorithm>
#include <numeric>

#include "operands.h"

namespace culantro::sparse {

// Where each entry of a matrix lies, on the host.
struct Pattern {
  std::vector<Index> rows, columns;

  Pattern(Handle handle, const Sparse& matrix);
};

// The entries of each row that lie strictly within a triangle.
struct Triangle {
  std::vector<Index> starts, columns, entries;
  // Each row's entry on the diagonal, or -1.
  std::vector<Index> diagonal;

  Triangle(const Pattern& pattern, Index size, bool is_lower);
};

template <class Job> struct Narrow {
  const Index *starts, *rows;
  Index first, past, width;
  Job job;
};

// One block takes several levels in turn.
template <class Job> __global__ void __launch_bounds__(block_threads) run_narrow(Narrow<Job> all) {
  for (Index level = all.first; level < all.past; ++level) {
    const Index first = all.starts[level], count = (all.starts[level + 1] - first) * all.width;
    for (Index i = threadIdx.x; i < count; i += block_threads) all.job(all.rows[first + i / all.width], i % all.width);
    __syncthreads();
  }
}

class Levels {
 public:
  Levels(Handle handle, const Triangle& triangle, bool is_lower);

  // Calls `job(row, i)` for each i below `width`, once it has for all the rows that this one needs.
  template <class Job> void run(Handle handle, Index width, Job job) const {
    const auto size = [&](size_t level) { return (starts_[level + 1] - starts_[level]) * width; };
    for (size_t level = 0, past; level + 1 < starts_.size(); level = past) {
      for (past = level; past + 1 < starts_.size() && size(past) <= most_narrow;) ++past;
      if (past > level) {
        launch(handle, run_narrow<Job>, 1, {device_starts_.get(), rows_.get(), Index(level), Index(past), width, job});
      } else {
        const Index* const rows = rows_.get() + starts_[past++];
        for_each(handle, size(level), [=] __device__(Index i) { job(rows[i / width], i % width); });
      }
    }
  }

 private:
  // A level with less work is not worth a launch.
  static constexpr Index most_narrow = 4 * block_threads;

  // Where each level starts among the rows.
  std::vector<Index> starts_;
  Kept<Index> device_starts_, rows_;
};

}  // namespace culantro::sparse
