#include "levels.h"

namespace culantro::sparse {
namespace {

// Sorts the numbers from 0 by their groups, and leaves out those in group -1. Sets where each group starts.
std::vector<Index> group(const std::vector<Index>& groups, Index count, std::vector<Index>& starts) {
  starts.assign(count + 1, 0);
  for (Index it : groups) starts[it + 1] += it >= 0;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> members(starts.back()), next = starts;
  for (size_t i = 0; i < groups.size(); ++i)
    if (groups[i] >= 0) members[next[groups[i]]++] = i;
  return members;
}

void locate(Handle handle, Sparse matrix, Index* rows, Index* columns) {
  for_each(handle, matrix.count, [=] __device__(Index i) { rows[i] = matrix.row_of(i), columns[i] = matrix.column_of(i); });
}

}  // namespace

Pattern::Pattern(Handle handle, const Sparse& matrix) {
  const Index count = matrix.with_pattern().count;
  const Scratch<Index> places(handle, 2 * count);
  locate(handle, matrix, places.get(), places.get() + count);
  rows = download(handle, places.get(), count);
  columns = download(handle, places.get() + count, count);
}

Triangle::Triangle(const Pattern& pattern, Index size, bool is_lower) : diagonal(size, -1) {
  std::vector<Index> rows = pattern.rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Index row = rows[i], column = pattern.columns[i];
    require(std::min(row, column) >= 0 && std::max(row, column) < size);
    if (row == column) diagonal[row] = i;
    if (row == column || (column < row) != is_lower) rows[i] = -1;
  }
  entries = group(rows, size, starts);
  for (Index entry : entries) columns.push_back(pattern.columns[entry]);
}

Levels::Levels(Handle handle, const Triangle& triangle, bool is_lower) {
  const Index size = triangle.diagonal.size();
  std::vector<Index> levels(size);
  Index count = 0;
  for (Index i = 0; i < size; ++i) {
    const Index row = is_lower ? i : size - 1 - i;
    for (Index entry = triangle.starts[row]; entry < triangle.starts[row + 1]; ++entry)
      levels[row] = std::max(levels[row], levels[triangle.columns[entry]] + 1);
    count = std::max(count, levels[row] + 1);
  }
  rows_ = keep(handle, group(levels, count, starts_));
  device_starts_ = keep(handle, starts_);
}

}  // namespace culantro::sparse
