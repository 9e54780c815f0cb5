// Arrays whose type is known only at run time. Every thread takes the same branch on it, and one
// kernel serves all widths of index and all types that are computed alike.
#pragma once

#include "handle.h"

namespace culantro::sparse {

// They count from zero here, whatever the array counts from.
struct Indices {
  void* data;
  int is_wide, base;

  static Indices of(const int* data, int base = 0) { return {const_cast<int*>(data), false, base}; }
  static Indices of(Index* data) { return {data, true, 0}; }

  __device__ Index operator[](Index i) const {
    return (is_wide ? static_cast<Index*>(data)[i] : static_cast<int*>(data)[i]) - base;
  }

  __device__ void set(Index i, Index value) const {
    if (is_wide) static_cast<Index*>(data)[i] = value + base;
    else static_cast<int*>(data)[i] = value + base;
  }

  Indices from(Index i) const { return {static_cast<int*>(data) + (i << is_wide), is_wide, base}; }
};

// How many of some sorted numbers are below a value.
template <class Sorted, class T> __device__ Index count_below(Sorted sorted, Index count, T value) {
  Index low = 0;
  for (Index high = count; low < high;) {
    const Index middle = (low + high) / 2;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

template <class T> constexpr cudaDataType tag_of = CUDA_R_32I;
template <> inline constexpr cudaDataType tag_of<float> = CUDA_R_32F;
template <> inline constexpr cudaDataType tag_of<double> = CUDA_R_64F;
template <> inline constexpr cudaDataType tag_of<cuComplex> = CUDA_C_32F;
template <> inline constexpr cudaDataType tag_of<cuDoubleComplex> = CUDA_C_64F;

// Zero for a type that we lack.
BLAS_INLINE int size_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_8I: return 1;
    case CUDA_R_16F: case CUDA_R_16BF: return 2;
    case CUDA_R_32F: case CUDA_R_32I: return 4;
    case CUDA_R_64F: case CUDA_C_32F: return 8;
    case CUDA_C_64F: return 16;
    default: return 0;
  }
}

// Its functions compute in a type T, which must be able to read, or to write, the array's own.
struct Values {
  void* data;
  cudaDataType type;

  template <class T> static Values of(const T* data) { return {const_cast<T*>(data), tag_of<T>}; }

  template <class T> bool is_writable() const {
    return type == tag_of<T> || (std::is_same_v<T, float> && size_of(type) == 2);
  }

  template <class T> bool is_readable() const {
    if (type == CUDA_R_8I) return std::is_same_v<T, float> || std::is_same_v<T, int>;
    return is_writable<T>() || type == tag_of<Real<T>> || (std::is_same_v<T, double> && type == CUDA_R_32F);
  }

  template <class T> __device__ T get(Index i) const {
    if (type == tag_of<T>) return at<T>(i);
    if constexpr (is_complex<T>) return from_real<T>(at<Real<T>>(i));
    else if constexpr (std::is_same_v<T, double>) return at<float>(i);
    else if constexpr (std::is_same_v<T, int>) return at<int8_t>(i);
    else if (type == CUDA_R_16F) return at<__half>(i);
    else if (type == CUDA_R_16BF) return at<__nv_bfloat16>(i);
    else return at<int8_t>(i);
  }

  template <class T> __device__ void set(Index i, T value) const {
    if constexpr (std::is_same_v<T, float>) {
      if (type == CUDA_R_16F) return void(at<__half>(i) = value);
      if (type == CUDA_R_16BF) return void(at<__nv_bfloat16>(i) = value);
    }
    at<T>(i) = value;
  }

  // The bits of an element of an array of the same type, or zero if that array is null.
  __device__ void copy(Index i, Values source, Index j) const {
    const int size = size_of(type);
    if (size == 1) at<int8_t>(i) = source.data ? source.at<int8_t>(j) : 0;
    if (size == 2) at<short>(i) = source.data ? source.at<short>(j) : 0;
    for (int word = 0; word < size / 4; ++word)
      at<int>(i * (size / 4) + word) = source.data ? source.at<int>(j * (size / 4) + word) : 0;
  }

  __device__ bool is_zero_at(Index i) const {
    const int size = size_of(type);
    if (size == 1) return !at<int8_t>(i);
    if (size == 2) return !(at<short>(i) & 0x7fff);
    if (size == 4) return !(at<int>(i) & (type == CUDA_R_32I ? -1 : INT_MAX));
    if (type == CUDA_C_32F) return !((at<int>(2 * i) | at<int>(2 * i + 1)) & INT_MAX);
    return !((at<Index>(i * (size / 8)) | at<Index>((i + 1) * (size / 8) - 1)) & INT64_MAX);
  }

  Values from(Index i) const { return {static_cast<char*>(data) + i * size_of(type), type}; }

  template <class T> __device__ T& at(Index i) const { return static_cast<T*>(data)[i]; }
};

// Calls `routine` with a value of the floating type that `tag` names.
template <class Routine> void with_float(cudaDataType tag, Routine routine) {
  switch (tag) {
    case CUDA_R_32F: return routine(float());
    case CUDA_R_64F: return routine(double());
    case CUDA_C_32F: return routine(cuComplex());
    case CUDA_C_64F: return routine(cuDoubleComplex());
    default: support(false);
  }
}

template <class Routine> void with_float_or_int(cudaDataType tag, Routine routine) {
  if (tag == CUDA_R_32I) routine(int());
  else with_float(tag, routine);
}

// Sets an element to alpha times a sum, plus beta times itself. With a beta of zero it may be NaN.
template <class T> struct Update {
  Scalar<T> alpha, beta;

  __device__ void operator()(Values values, Index i, T sum) const {
    const T scaled = alpha.get() * sum;
    values.set(i, is_zero(beta.get()) ? scaled : multiply_add(beta.get(), values.get<T>(i), scaled));
  }
};

}  // namespace culantro::sparse
