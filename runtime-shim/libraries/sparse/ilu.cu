// The incomplete LU factorisation of a CSR matrix whose rows are sorted, with no new entries.
#include <optional>

#include "levels.h"

using namespace culantro::sparse;

struct csrilu02Info {
  std::optional<Levels> levels;
  Index size;
  int base;
  Kept<Index> diagonal;
  // The first row that has no diagonal, and then the first that has none or a zero there.
  Kept<int> zero_pivots;
  // A pivot within the tolerance becomes the boost. Both stay where the program has them.
  const double* tolerance = nullptr;
  const void* boost = nullptr;
};

namespace {

void analyse(Handle handle, const Sparse& a, csrilu02Info& info) {
  const Triangle lower(Pattern(handle, a), a.rows, true);
  const auto missing = std::find(lower.diagonal.begin(), lower.diagonal.end(), -1);
  const int first = missing == lower.diagonal.end() ? INT_MAX : missing - lower.diagonal.begin();
  info.diagonal = keep(handle, lower.diagonal);
  info.zero_pivots = keep(handle, std::vector{first, first});
  info.size = a.rows, info.base = a.minor.base;
  info.levels.emplace(handle, lower, true);
}

template <class T> T read_scalar(Handle handle, const T* pointer) {
  return has_device_pointers(handle) ? download(handle, pointer, 1)[0] : Scalar<T>(handle, pointer).value;
}

template <class T> void factorise(Handle handle, Sparse a, T* values, const csrilu02Info& info) {
  require(info.levels && info.size == a.with_pattern().rows && (values || a.count == 0));
  const Index* const diagonal = info.diagonal.get();
  int* const zero_pivot = info.zero_pivots.get() + 1;
  const Real<T> tolerance = info.boost ? read_scalar(handle, info.tolerance) : -1;
  const T boost = info.boost ? read_scalar(handle, static_cast<const T*>(info.boost)) : zero<T>();
  check(cudaMemcpyAsync(zero_pivot, zero_pivot - 1, sizeof(int), cudaMemcpyDeviceToDevice, handle->stream));
  info.levels->run(handle, 1, [=] __device__(Index row, Index) {
    const Index end = a.start(row + 1);
    for (Index entry = a.start(row); entry < end && a.minor[entry] < row; ++entry) {
      const Index above = a.minor[entry], pivot = diagonal[above];
      if (pivot < 0) continue;
      const T factor = values[entry] = values[entry] / values[pivot];
      for (Index own = entry + 1, other = pivot + 1; own < end && other < a.start(above + 1);) {
        const Index own_column = a.minor[own], other_column = a.minor[other];
        if (own_column == other_column) values[own] = values[own] - factor * values[other];
        own += own_column <= other_column, other += other_column <= own_column;
      }
    }
    if (diagonal[row] < 0) return;
    if (modulus(values[diagonal[row]]) <= tolerance) values[diagonal[row]] = boost;
    if (is_zero(values[diagonal[row]])) atomicMin(zero_pivot, int(row));
  });
}

}  // namespace

Status cusparseCreateCsrilu02Info(csrilu02Info_t* info) { return create(info); }
Status cusparseDestroyCsrilu02Info(csrilu02Info_t info) { return destroy(info); }

Status cusparseXcsrilu02_zeroPivot(Handle handle, csrilu02Info_t info, int* row) {
  return guard(handle, [&] {
    require(given(info).levels && row);
    const int first = download(handle, info->zero_pivots.get() + 1, 1)[0];
    const int answer = first == INT_MAX ? -1 : first + info->base;
    check(cudaMemcpy(row, &answer, sizeof answer, cudaMemcpyDefault));
    require(answer < 0, CUSPARSE_STATUS_ZERO_PIVOT);
  });
}

#define MATRIX Sparse::of(__a, __m, __m, __nnz, __offsets, __columns)
#define ILU(P, T)                                                                                         \
  Status cusparse##P##csrilu02_numericBoost(Handle handle, csrilu02Info_t info, int boosts,               \
                                            double* tolerance, T* value) {                                \
    return guard(handle, [&] {                                                                            \
      require(!boosts || (tolerance && value));                                                           \
      given(info).tolerance = tolerance, info->boost = boosts ? value : nullptr;                          \
    });                                                                                                   \
  }                                                                                                       \
  Status cusparse##P##csrilu02_bufferSize(__CULANTRO_ILU(T), int* bytes) {                                \
    return guard(__handle, [&] { MATRIX, given(bytes) = buffer_bytes; });                                 \
  }                                                                                                       \
  Status cusparse##P##csrilu02_bufferSizeExt(__CULANTRO_ILU(T), size_t* bytes) {                          \
    return guard(__handle, [&] { MATRIX, given(bytes) = buffer_bytes; });                                 \
  }                                                                                                       \
  Status cusparse##P##csrilu02_analysis(__CULANTRO_ILU(const T), cusparseSolvePolicy_t, void*) {          \
    return guard(__handle, [&] { analyse(__handle, MATRIX, given(__info)); });                            \
  }                                                                                                       \
  Status cusparse##P##csrilu02(__CULANTRO_ILU(T), cusparseSolvePolicy_t, void*) {                         \
    return guard(__handle, [&] { factorise(__handle, MATRIX, __values, given(__info)); });                \
  }

__CULANTRO_SPARSE_EACH_TYPE(ILU)
