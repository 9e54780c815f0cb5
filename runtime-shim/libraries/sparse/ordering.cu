#include "ordering.h"

#include <utility>

namespace culantro::sparse {

void scan(Handle handle, Index* numbers, Index count) {
  constexpr Index length = 32;
  const Index parts = count / length + 1;
  const Scratch<Index> scratch(handle, parts + 1);
  Index* const starts = scratch.get();
  if (parts > 1) {
    for_each(handle, parts - 1, [=] __device__(Index part) {
      Index sum = 0;
      for (Index i = part * length; i < (part + 1) * length; ++i) sum += numbers[i];
      starts[part] = sum;
    });
    scan(handle, starts, parts - 1);
  }
  for_each(handle, parts, [=] __device__(Index part) {
    Index sum = part ? starts[part] : 0;
    for (Index i = part * length; i < min((part + 1) * length, count); ++i) {
      const Index own = numbers[i];
      numbers[i] = sum;
      sum += own;
    }
    if (part == parts - 1) numbers[count] = sum;
  });
}

void compress(Handle handle, Indices lines_of_entries, Index count, Index lines, Indices offsets) {
  for_each(handle, lines + 1, [=] __device__(Index line) {
    offsets.set(line, count_below(lines_of_entries, count, line));
  });
}

// Merges sorted runs in pairs. Each entry finds its place by a search of the other run.
void sort(Handle handle, Keyed* entries, Index count) {
  const Scratch<Keyed> scratch(handle, count);
  Keyed *from = entries, *to = scratch.get();
  for (Index length = 1; length < count || from != entries; length *= 2, std::swap(from, to))
    for_each(handle, count, [=] __device__(Index i) {
      const Index own = i & -length, other = own ^ length;
      const Index before = count_below(from + other, min(length, count - other), from[i]);
      to[min(own, other) + (i - own) + before] = from[i];
    });
}

}  // namespace culantro::sparse
