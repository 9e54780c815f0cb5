// The product of two CSR matrices. It lists every product of two entries, sorts those by where they
// fall, and adds up the ones that fall together.
#include "operands.h"
#include "ordering.h"

using namespace culantro::sparse;

struct cusparseSpGEMMDescr {
  // -1 until it is known, as is the next.
  Index products = -1, entries = -1;
  // For each entry of A, the number of its first product.
  Kept<Index> firsts;
  Kept<Keyed> sorted;
  // For each entry of C, where its products start among the sorted ones.
  Kept<Index> starts;
};

namespace {

struct Factors {
  Sparse a, b, c;

  static Factors of(__CULANTRO_SPGEMM_PATTERN) {
    const Factors it{Sparse::of(__a, __op_a), Sparse::of(__b, __op_b), Sparse::of(__c)};
    require(__product && unsigned(__algorithm) <= CUSPARSE_SPGEMM_ALG3);
    for (const Sparse& matrix : {it.a, it.b, it.c})
      support(matrix.is_compressed && !matrix.is_by_columns && std::max(matrix.rows, matrix.columns) <= INT_MAX);
    require(it.a.rows == it.c.rows && it.a.columns == it.b.rows && it.b.columns == it.c.columns);
    it.a.with_pattern(), it.b.with_pattern();
    return it;
  }

  // The entries of A and of B that a product has.
  __device__ void split(const Index* firsts, Index product, Index& left, Index& right) const {
    left = count_below(firsts, a.count, product + 1) - 1;
    right = b.start(a.minor[left]) + product - firsts[left];
  }
};

void count_products(Handle handle, Factors factors, cusparseSpGEMMDescr& state) {
  const Sparse a = factors.a, b = factors.b;
  state = {};
  Index* const firsts = (state.firsts = keep<Index>(a.count + 1)).get();
  for_each(handle, a.count, [=] __device__(Index i) { firsts[i] = b.start(a.minor[i] + 1) - b.start(a.minor[i]); });
  scan(handle, firsts, a.count);
  state.products = download(handle, firsts + a.count, 1)[0];
}

Index find_pattern(Handle handle, Factors factors, cusparseSpGEMMDescr& state) {
  const Index products = state.products, *const firsts = state.firsts.get();
  require(products >= 0);
  Keyed* const sorted = (state.sorted = keep<Keyed>(products)).get();
  for_each(handle, products, [=] __device__(Index i) {
    Index left, right;
    factors.split(firsts, i, left, right);
    sorted[i] = Keyed::of(factors.a.line_of(left), factors.b.minor[right], i);
  });
  sort(handle, sorted, products);
  const Scratch<Index> scratch(handle, products + 1);
  Index* const ranks = scratch.get();
  for_each(handle, products, [=] __device__(Index i) { ranks[i] = i == 0 || sorted[i].key != sorted[i - 1].key; });
  scan(handle, ranks, products);
  const Index entries = download(handle, ranks + products, 1)[0];
  require(entries < INT_MAX || factors.c.major.is_wide, CUSPARSE_STATUS_INSUFFICIENT_RESOURCES);
  Index* const starts = (state.starts = keep<Index>(entries + 1)).get();
  for_each(handle, products + 1, [=] __device__(Index i) {
    if (i == products || ranks[i + 1] > ranks[i]) starts[ranks[i]] = i;
  });
  return state.entries = entries;
}

void write_pattern(Handle handle, Sparse c, const cusparseSpGEMMDescr& state) {
  require(c.with_pattern().count == state.entries && c.major.data);
  const Scratch<int> scratch(handle, c.count);
  const Indices rows = Indices::of(scratch.get());
  const Keyed* const sorted = state.sorted.get();
  const Index* const starts = state.starts.get();
  for_each(handle, c.count, [=] __device__(Index i) {
    rows.set(i, sorted[starts[i]].line());
    c.minor.set(i, sorted[starts[i]].minor());
  });
  compress(handle, rows, c.count, c.rows, c.major);
}

template <class T>
void write_values(Handle handle, Factors it, const cusparseSpGEMMDescr& state, Update<T> update) {
  support(it.a.values.is_readable<T>() && it.b.values.is_readable<T>() && it.c.values.is_writable<T>());
  it.a.with_arrays(), it.b.with_arrays(), require(it.c.with_arrays().count == state.entries);
  const Keyed* const sorted = state.sorted.get();
  const Index *const starts = state.starts.get(), *const firsts = state.firsts.get();
  for_each(handle, it.c.count, [=] __device__(Index entry) {
    T sum = zero<T>();
    for (Index i = starts[entry], left, right; i < starts[entry + 1]; ++i) {
      it.split(firsts, sorted[i].origin, left, right);
      sum = multiply_add(it.a.get<T>(left), it.b.get<T>(right), sum);
    }
    update(it.c.values, entry, sum);
  });
}

// Whether a step has its buffer, and so is to run. Otherwise it gives the size.
bool has(void* buffer, size_t* bytes) {
  require(bytes);
  if (!buffer) *bytes = buffer_bytes;
  return buffer;
}

}  // namespace

#define PATTERN __handle, __op_a, __op_b, __a, __b, __c, __algorithm, __product

Status cusparseSpGEMM_createDescr(cusparseSpGEMMDescr_t* state) { return create(state); }
Status cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr_t state) { return destroy(state); }

Status cusparseSpGEMMreuse_workEstimation(__CULANTRO_SPGEMM_PATTERN, size_t* bytes, void* buffer) {
  return guard(__handle, [&] {
    const Factors factors = Factors::of(PATTERN);
    if (has(buffer, bytes)) count_products(__handle, factors, *__product);
  });
}

Status cusparseSpGEMMreuse_nnz(__CULANTRO_SPGEMM_PATTERN, size_t* first_bytes, void* first,
                               size_t* second_bytes, void* second, size_t* third_bytes, void* third) {
  return guard(__handle, [&] {
    const Factors factors = Factors::of(PATTERN);
    if (has(first, first_bytes) & has(second, second_bytes) & has(third, third_bytes))
      __c->count = find_pattern(__handle, factors, *__product);
  });
}

Status cusparseSpGEMMreuse_copy(__CULANTRO_SPGEMM_PATTERN, size_t* bytes, void* buffer) {
  return guard(__handle, [&] {
    const Factors factors = Factors::of(PATTERN);
    if (has(buffer, bytes)) write_pattern(__handle, factors.c, *__product);
  });
}

Status cusparseSpGEMMreuse_compute(__CULANTRO_SPGEMM) {
  return guard(__handle, [&] {
    const Factors factors = Factors::of(PATTERN);
    with_float(__compute, [&](auto it) {
      write_values<decltype(it)>(__handle, factors, *__product, {{__handle, __alpha}, {__handle, __beta}});
    });
  });
}

Status cusparseSpGEMM_workEstimation(__CULANTRO_SPGEMM, size_t* bytes, void* buffer) {
  return cusparseSpGEMMreuse_workEstimation(PATTERN, bytes, buffer);
}

Status cusparseSpGEMM_getNumProducts(cusparseSpGEMMDescr_t state, int64_t* products) {
  return guard([&] { require(given(state).products >= 0), given(products) = state->products; });
}

Status cusparseSpGEMM_estimateMemory(__CULANTRO_SPGEMM, float, size_t* bytes, void* buffer, size_t* for_compute) {
  return guard(__handle, [&] {
    Factors::of(PATTERN);
    if (has(buffer, bytes)) given(for_compute) = buffer_bytes;
  });
}

Status cusparseSpGEMM_compute(__CULANTRO_SPGEMM, size_t* bytes, void* buffer) {
  return cusparseSpGEMMreuse_nnz(PATTERN, bytes, buffer, bytes, buffer, bytes, buffer);
}

Status cusparseSpGEMM_copy(__CULANTRO_SPGEMM) {
  const Status status = cusparseSpGEMMreuse_compute(__handle, __op_a, __op_b, __alpha, __a, __b, __beta, __c,
                                                    __compute, __algorithm, __product);
  return status ? status : guard([&] { write_pattern(__handle, Sparse::of(__c), *__product); });
}
