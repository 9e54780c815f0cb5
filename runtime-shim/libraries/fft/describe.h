// From the arguments of a planning function to a problem.
#pragma once

#include <cufftXt.h>

#include "problem.h"

namespace culantro::fft {

// A problem, or why the arguments describe none.
struct Described {
  Status status;
  Problem problem = {};
};

// Past these, an element's number would need over 32 bits, or an array's size over 64.
constexpr Index longest_line = 1 << 30, most_elements = Index(1) << 48;

template <class I> struct Layout {
  const I* embed;
  I stride, distance;

  bool is_valid(int rank) const {
    Index span = stride;
    for (int i = 1; i < rank; ++i)
      if (embed[i] < 1 || __builtin_mul_overflow(span, embed[i], &span)) return false;
    return stride > 0 && distance > 0 && span <= most_elements && distance <= most_elements;
  }

  Strides strides(int rank) const {
    Strides result{{0, 0, stride, distance}};
    for (int i = 1; i < rank; ++i)
      result.along[last_axis - i] = result.along[last_axis - i + 1] * embed[rank - i];
    return result;
  }
};

template <class I>
Described describe(int rank, const I* n, Layout<I> in, Layout<I> out, cufftType type, I batch) {
  Problem problem{type, {1, 1, 1, batch}, in.embed != nullptr};
  const bool is_complex = type == CUFFT_C2C || type == CUFFT_Z2Z;
  if (!is_complex && !problem.reads_reals() && !problem.writes_reals()) return {CUFFT_INVALID_TYPE};
  if (!n || rank < 1 || rank > batch_axis || !in.embed != !out.embed) return {CUFFT_INVALID_VALUE};
  if (batch < 1) return {CUFFT_INVALID_SIZE};
  Index elements = batch;
  for (int i = 0; i < rank; ++i) {
    if (n[i] < 1 || n[i] > longest_line || elements > most_elements / n[i]) return {CUFFT_INVALID_SIZE};
    elements *= problem.lengths[batch_axis - rank + i] = n[i];
  }
  if (problem.has_strides) {
    if (!in.is_valid(rank) || !out.is_valid(rank)) return {CUFFT_INVALID_VALUE};
    problem.in = in.strides(rank), problem.out = out.strides(rank);
  }
  return {CUFFT_SUCCESS, problem};
}

inline Described describe(std::initializer_list<int> n, cufftType type, int batch) {
  return describe<int>(n.size(), n.begin(), {}, {}, type, batch);
}

inline Described describe(int rank, const Index* n, Layout<Index> in, cudaDataType input,
                          Layout<Index> out, cudaDataType output, Index batch, cudaDataType execution) {
  if (execution != CUDA_C_32F && execution != CUDA_C_64F) return {CUFFT_NOT_SUPPORTED};
  const bool is_double = execution == CUDA_C_64F;
  const cudaDataType real = is_double ? CUDA_R_64F : CUDA_R_32F;
  cufftType type;
  if (input == execution && output == execution) type = is_double ? CUFFT_Z2Z : CUFFT_C2C;
  else if (input == real && output == execution) type = is_double ? CUFFT_D2Z : CUFFT_R2C;
  else if (input == execution && output == real) type = is_double ? CUFFT_Z2D : CUFFT_C2R;
  else return {CUFFT_INVALID_TYPE};
  return describe(rank, n, in, out, type, batch);
}

}  // namespace culantro::fft
