// Triangular solves: SpSV and SpSM.
#include <optional>

#include "levels.h"

using namespace culantro::sparse;

namespace {

// The triangle of op(A), by rows. As in CUDA, it has the values that A had at the analysis.
class Solver {
 public:
  Solver(Handle handle, const Sparse& a, const Triangle& triangle, bool is_lower, bool is_unit)
      : levels_(handle, triangle, is_lower), size_(a.rows), count_(triangle.entries.size()),
        type_(a.values.type), conjugates_(a.conjugates), is_unit_(is_unit),
        starts_(keep(handle, triangle.starts)), columns_(keep(handle, triangle.columns)),
        values_(keep<char>((count_ + size_) * size_of(type_))) {
    std::vector<Index> sources = triangle.entries;
    sources.insert(sources.end(), triangle.diagonal.begin(), triangle.diagonal.end());
    sources_ = keep(handle, sources);
    take_values(handle, a.values.data);
  }

  void take_values(Handle handle, void* data) {
    const Values from{data, type_}, to = values();
    const Index* const sources = sources_.get();
    for_each(handle, count_ + size_, [=] __device__(Index i) { to.copy(i, sources[i] < 0 ? Values{} : from, sources[i]); });
  }

  void take_diagonal(Handle handle, void* data) {
    check(cudaMemcpyAsync(values().from(count_).data, data, size_ * size_of(type_), cudaMemcpyDeviceToDevice,
                          handle->stream));
  }

  // `b` and `x` may be the same.
  template <class T> void solve(Handle handle, Scalar<T> alpha, Dense b, Dense x) const {
    require(x.rows == size_ && type_ == tag_of<T>);
    const Index *const starts = starts_.get(), *const columns = columns_.get();
    const T *const values = reinterpret_cast<const T*>(values_.get()), *const diagonal = values + count_;
    const bool conjugates = conjugates_, is_unit = is_unit_;
    levels_.run(handle, x.columns, [=] __device__(Index row, Index column) {
      T rest = alpha.get() * b.get<T>(row, column);
      for (Index i = starts[row]; i < starts[row + 1]; ++i)
        rest = rest - conjugate_if(conjugates, values[i]) * x.values.at<T>(x.place(columns[i], column));
      x.values.at<T>(x.place(row, column)) = is_unit ? rest : rest / conjugate_if(conjugates, diagonal[row]);
    });
  }

 private:
  Values values() const { return {values_.get(), type_}; }

  Levels levels_;
  Index size_, count_;
  cudaDataType type_;
  bool conjugates_, is_unit_;
  Kept<Index> starts_, columns_;
  // The diagonal comes last. `sources_` has the entry of A that each value is.
  Kept<char> values_;
  Kept<Index> sources_;
};

struct System {
  const cusparseSpMatDescr* matrix;
  cusparseOperation_t operation;
  Dense b, x;
  cudaDataType compute;
  int algorithm;

  Sparse checked() const {
    const Sparse a = Sparse::of(matrix, operation);
    require(a.rows == a.columns && b.rows == a.rows && x.rows == a.rows && b.columns == x.columns && algorithm == 0);
    with_float(compute, [&](auto) {
      support(a.values.type == compute && b.values.type == compute && x.values.type == compute);
    });
    return a;
  }
};

struct Analysis {
  std::optional<Solver> solver;

  void analyse(Handle handle, const System& system) {
    const Sparse a = system.checked().with_arrays();
    const bool is_lower = (system.matrix->fill_mode == CUSPARSE_FILL_MODE_LOWER) != transposes(system.operation);
    solver.emplace(handle, a, Triangle(Pattern(handle, a), a.rows, is_lower), is_lower,
                   system.matrix->diagonal == CUSPARSE_DIAG_TYPE_UNIT);
  }

  void solve(Handle handle, const void* alpha, const System& system) const {
    system.checked(), system.b.with_arrays(), system.x.with_arrays(), require(solver.has_value());
    with_float(system.compute, [&](auto it) { solver->solve<decltype(it)>(handle, {handle, alpha}, system.b, system.x); });
  }

  void update(Handle handle, void* values, int part) {
    require(solver && values && unsigned(part) <= CUSPARSE_SPSV_UPDATE_DIAGONAL);
    if (part == CUSPARSE_SPSV_UPDATE_DIAGONAL) solver->take_diagonal(handle, values);
    else solver->take_values(handle, values);
  }
};

}  // namespace

struct cusparseSpSVDescr : Analysis {};
struct cusparseSpSMDescr : Analysis {};

#define STEPS(Name, PARAMETERS, ...)                                                                    \
  Status cusparse##Name##_createDescr(cusparse##Name##Descr_t* it) { return create(it); }               \
  Status cusparse##Name##_destroyDescr(cusparse##Name##Descr_t it) { return destroy(it); }              \
  Status cusparse##Name##_bufferSize(PARAMETERS, size_t* bytes) {                                       \
    return guard(__handle, [&] { System{__VA_ARGS__}.checked(), given(bytes) = buffer_bytes; });        \
  }                                                                                                     \
  Status cusparse##Name##_analysis(PARAMETERS, void*) {                                                 \
    return guard(__handle, [&] { given(__solver).analyse(__handle, {__VA_ARGS__}); });                  \
  }                                                                                                     \
  Status cusparse##Name##_solve(PARAMETERS) {                                                           \
    return guard(__handle, [&] { given(__solver).solve(__handle, __alpha, {__VA_ARGS__}); });           \
  }                                                                                                     \
  Status cusparse##Name##_updateMatrix(Handle handle, cusparse##Name##Descr_t it, void* values,         \
                                       cusparse##Name##Update_t part) {                                 \
    return guard(handle, [&] { given(it).update(handle, values, part); });                              \
  }

STEPS(SpSV, __CULANTRO_SPSV, __a, __op, Dense::of(__x), Dense::of(__y), __compute, __algorithm)
STEPS(SpSM, __CULANTRO_SPSM, __a, __op_a, Dense::of(__b, __op_b), Dense::of(__c), __compute, __algorithm)
