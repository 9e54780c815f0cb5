// The routines on a sparse vector and a dense one.
#include "operands.h"

using namespace culantro::sparse;

namespace {

struct Pair {
  Index size, count;
  Indices places;
  Values sparse, dense;

  static Pair of(const cusparseSpVecDescr* x, const cusparseDnVecDescr* y) {
    require(given(x).size == Dense::of(y).with_arrays().rows);
    require(x->count == 0 || (x->indices.data && x->values.data));
    support(x->values.type == y->values.type);
    return {x->size, x->count, x->indices, x->values, y->values};
  }

  // Halves are computed in float.
  cudaDataType compute() const { return size_of(sparse.type) == 2 ? CUDA_R_32F : sparse.type; }
};

void copy(Handle handle, Pair pair, bool gathers) {
  for_each(handle, pair.count, [=] __device__(Index i) {
    if (gathers) pair.sparse.copy(i, pair.dense, pair.places[i]);
    else pair.dense.copy(pair.places[i], pair.sparse, i);
  });
}

template <class T> void add(Handle handle, Pair pair, Scalar<T> alpha, Scalar<T> beta) {
  // The sums wait here, so that a half is rounded only once.
  const Scratch<T> scratch(handle, pair.count);
  T* const sums = scratch.get();
  const auto scaled = [=] __device__(Index i) {
    return is_zero(beta.get()) ? zero<T>() : beta.get() * pair.dense.get<T>(i);
  };
  for_each(handle, pair.count, [=] __device__(Index i) {
    sums[i] = multiply_add(alpha.get(), pair.sparse.get<T>(i), scaled(pair.places[i]));
  });
  for_each(handle, pair.size, [=] __device__(Index i) { pair.dense.set(i, scaled(i)); });
  for_each(handle, pair.count, [=] __device__(Index i) { pair.dense.set(pair.places[i], sums[i]); });
}

template <class T> void rotate(Handle handle, Pair pair, Scalar<T> cosine, Scalar<T> sine) {
  for_each(handle, pair.count, [=] __device__(Index i) {
    const T x = pair.sparse.get<T>(i), y = pair.dense.get<T>(pair.places[i]);
    pair.sparse.set(i, cosine.get() * x + sine.get() * y);
    pair.dense.set(pair.places[i], cosine.get() * y - sine.get() * x);
  });
}

template <class T> void dot(Handle handle, Pair pair, bool conjugates, void* result) {
  support(pair.sparse.is_readable<T>());
  constexpr Index fan = 32;
  Index count = std::max<Index>(pieces(pair.count, fan), 1);
  const Scratch<T> scratch(handle, count);
  T* const sums = scratch.get();
  for_each(handle, count, [=] __device__(Index first) {
    T sum = zero<T>();
    for (Index i = first; i < pair.count; i += count)
      sum = multiply_add(conjugate_if(conjugates, pair.sparse.get<T>(i)), pair.dense.get<T>(pair.places[i]), sum);
    sums[first] = sum;
  });
  for (Index fewer; count > 1; count = fewer) {
    fewer = pieces(count, fan);
    for_each(handle, fewer, [=] __device__(Index first) {
      for (Index i = first + fewer; i < count; i += fewer) sums[first] = sums[first] + sums[i];
    });
  }
  give(handle, result, sums);
}

}  // namespace

Status cusparseGather(Handle handle, cusparseConstDnVecDescr_t y, cusparseSpVecDescr_t x) {
  return guard(handle, [&] { copy(handle, Pair::of(x, y), true); });
}

Status cusparseScatter(Handle handle, cusparseConstSpVecDescr_t x, cusparseDnVecDescr_t y) {
  return guard(handle, [&] { copy(handle, Pair::of(x, y), false); });
}

Status cusparseAxpby(Handle handle, const void* alpha, cusparseConstSpVecDescr_t x, const void* beta,
                     cusparseDnVecDescr_t y) {
  return guard(handle, [&] {
    const Pair pair = Pair::of(x, y);
    with_float(pair.compute(), [&](auto it) { add<decltype(it)>(handle, pair, {handle, alpha}, {handle, beta}); });
  });
}

Status cusparseRot(Handle handle, const void* cosine, const void* sine, cusparseSpVecDescr_t x,
                   cusparseDnVecDescr_t y) {
  return guard(handle, [&] {
    const Pair pair = Pair::of(x, y);
    with_float(pair.compute(), [&](auto it) { rotate<decltype(it)>(handle, pair, {handle, cosine}, {handle, sine}); });
  });
}

Status cusparseSpVV_bufferSize(__CULANTRO_SPVV, const void*, cudaDataType, size_t* bytes) {
  return guard(__handle, [&] { Pair::of(__x, __y), given(bytes) = buffer_bytes; });
}

Status cusparseSpVV(__CULANTRO_SPVV, void* result, cudaDataType compute, void*) {
  return guard(__handle, [&] {
    require(result);
    const bool conjugates = transposes(__op) && __op != CUSPARSE_OPERATION_TRANSPOSE;
    with_float_or_int(compute, [&](auto it) { dot<decltype(it)>(__handle, Pair::of(__x, __y), conjugates, result); });
  });
}
