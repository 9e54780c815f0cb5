// cuBLAS's gemm functions. Each describes its arguments as a Call, and one function checks those.
#include <algorithm>

#include "compute_types.h"

using namespace culantro::blas;

namespace {

struct Call {
  cublasOperation_t op_a, op_b;
  int64_t m, n, k;
  const void* alpha;
  GemmMatrix a, b;
  const void* beta;
  GemmMatrix c;
  int64_t batch;
  cublasComputeType_t compute;
  cublasGemmAlgo_t algo = CUBLAS_GEMM_DEFAULT;
  // If the function's name settles it, the size of alpha and beta.
  int scalar_bytes = 0;
};

GemmMatrix array(const void* pointers, cudaDataType type, int64_t ld) {
  return {pointers, type, ld, 0, true};
}

GemmMatrix matrix(const void* data, cudaDataType type, int64_t ld, int64_t batch_stride = 0) {
  return {data, type, ld, batch_stride};
}

template <class T> GemmMatrix strided(const T* data, int64_t ld, int64_t batch_stride = 0) {
  return matrix(data, data_type<T>, ld, batch_stride);
}

template <class T>
constexpr cublasComputeType_t compute_type = std::is_same_v<T, __half>        ? CUBLAS_COMPUTE_16F
                                             : std::is_same_v<Real<T>, float> ? CUBLAS_COMPUTE_32F
                                                                              : CUBLAS_COMPUTE_64F;

// As on NVIDIA's GPUs since Ampere, they all mean the same.
bool is_algorithm(cublasGemmAlgo_t algo) {
  return (algo >= CUBLAS_GEMM_DEFAULT && algo <= CUBLAS_GEMM_ALGO23) ||
         (algo >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algo <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
         algo == CUBLAS_GEMM_AUTOTUNE;
}

// The handle's mode applies where the compute type asks for nothing special.
Precision precision_of(Handle handle, Precision asked) {
  if (asked != Precision::standard) return asked;
  switch (handle->math_mode & 7) {
    case CUBLAS_PEDANTIC_MATH: return Precision::pedantic;
    case CUBLAS_TENSOR_OP_MATH:
    case CUBLAS_TF32_TENSOR_OP_MATH: return Precision::tf32;
    default: return asked;
  }
}

Status describe(Handle handle, const Call& call, GemmProblem& p) {
  auto holds = [](const GemmMatrix& x, cublasOperation_t op, int64_t rows, int64_t columns) {
    return unsigned(op) <= CUBLAS_OP_C &&
           x.ld >= std::max<int64_t>(1, op == CUBLAS_OP_N ? rows : columns);
  };
  BLAS_TRY(check(handle, std::min({call.m, call.n, call.k, call.batch}) >= 0 &&
                             holds(call.a, call.op_a, call.m, call.k) &&
                             holds(call.b, call.op_b, call.k, call.n) &&
                             holds(call.c, CUBLAS_OP_N, call.m, call.n)));
  const auto compute = ComputeType::of(call.compute);
  const auto scale = compute ? compute->scale_type(call.a.type, call.c.type) : std::nullopt;
  if (!scale || call.a.type != call.b.type || !is_algorithm(call.algo) ||
      (call.scalar_bytes && call.scalar_bytes != size_of(*scale)))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  if (call.m == 0 || call.n == 0 || call.batch == 0) return success;

  BLAS_TRY(check(handle, call.alpha && call.beta));
  const bool is_on_device = handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
  p = {call.op_a,
       call.op_b,
       call.m,
       call.n,
       call.k,
       call.batch,
       read_scalar(call.alpha, *scale, is_on_device),
       read_scalar(call.beta, *scale, is_on_device),
       call.a,
       call.b,
       call.c,
       call.c};
  p.precision = precision_of(handle, compute->precision);
  if (!has_products(p) && p.beta.is_known(1)) p.batch = 0;
  return check(handle, has_its_matrices(p));
}

Status run(Handle handle, const Call& call) {
  GemmProblem problem;
  BLAS_TRY(describe(handle, call, problem));
  return gemm(handle, problem);
}

// `call_of` describes a group as if it were the first. No group runs unless all are valid.
template <class CallOf>
Status run_groups(Handle handle, int64_t groups, std::initializer_list<const void*> arrays,
                  CallOf call_of) {
  BLAS_TRY(check(
      handle, groups == 0 || (groups > 0 && !std::count(arrays.begin(), arrays.end(), nullptr))));
  if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return CUBLAS_STATUS_NOT_SUPPORTED;
  for (bool runs : {false, true})
    for (int64_t group = 0, first = 0; group < groups; ++group) {
      Call call = call_of(group);
      for (GemmMatrix* x : {&call.a, &call.b, &call.c})
        if (x->data) x->data = static_cast<const void* const*>(x->data) + first;
      GemmProblem problem;
      BLAS_TRY(describe(handle, call, problem));
      if (runs) BLAS_TRY(gemm(handle, problem));
      first += call.batch;
    }
  return success;
}

const void* scalar_at(const void* scalars, int64_t index, cublasComputeType_t type, cudaDataType in,
                      cudaDataType out) {
  const auto compute = ComputeType::of(type);
  const auto scale = compute ? compute->scale_type(in, out) : std::nullopt;
  return static_cast<const char*>(scalars) + (scale ? index * size_of(*scale) : 0);
}

}  // namespace

#define SHAPE(I) Handle handle, cublasOperation_t op_a, cublasOperation_t op_b, I m, I n, I k

#define PLAIN(name, T, I)                                                                          \
  Status name(SHAPE(I), const T* alpha, const T* a, I lda, const T* b, I ldb, const T* beta, T* c, \
              I ldc) {                                                                             \
    return run(handle, {op_a, op_b, m, n, k, alpha, strided(a, lda), strided(b, ldb), beta,        \
                        strided(c, ldc), 1, compute_type<T>});                                     \
  }

#define BATCHES(name, T, I, W)                                                                     \
  Status name##Batched##W(SHAPE(I), const T* alpha, const T* const a[], I lda, const T* const b[], \
                          I ldb, const T* beta, T* const c[], I ldc, I batch) {                    \
    constexpr cudaDataType type = data_type<T>;                                                    \
    return run(handle, {op_a, op_b, m, n, k, alpha, array(a, type, lda), array(b, type, ldb),      \
                        beta, array(c, type, ldc), batch, compute_type<T>});                       \
  }                                                                                                \
  Status name##StridedBatched##W(SHAPE(I), const T* alpha, const T* a, I lda, long long stride_a,  \
                                 const T* b, I ldb, long long stride_b, const T* beta, T* c,       \
                                 I ldc, long long stride_c, I batch) {                             \
    return run(handle,                                                                             \
               {op_a, op_b, m, n, k, alpha, strided(a, lda, stride_a), strided(b, ldb, stride_b),  \
                beta, strided(c, ldc, stride_c), batch, compute_type<T>});                         \
  }

#define TYPED(P, T, R, I, W) PLAIN(cublas##P##gemm_v2##W, T, I) BATCHES(cublas##P##gemm, T, I, W)
__CULANTRO_BLAS_ALL(TYPED)

// These may save a multiplication by Gauss's trick. Ours do not, and are the more accurate for it.
#define GAUSSIAN(P, T, R, I, W) PLAIN(cublas##P##gemm3m##W, T, I)
__CULANTRO_BLAS_COMPLEX(GAUSSIAN)

#define GROUP_SHAPES(I)                                                                       \
  Handle handle, const cublasOperation_t op_a[], const cublasOperation_t op_b[], const I m[], \
      const I n[], const I k[]

#define GROUPED(P, T, R, I, W)                                                                    \
  Status cublas##P##gemmGroupedBatched##W(                                                        \
      GROUP_SHAPES(I), const T alpha[], const T* const a[], const I lda[], const T* const b[],    \
      const I ldb[], const T beta[], T* const c[], const I ldc[], I groups, const I batch[]) {    \
    constexpr cudaDataType type = data_type<T>;                                                   \
    return cublasGemmGroupedBatchedEx##W(handle, op_a, op_b, m, n, k, alpha,                      \
                                         (const void* const*)a, type, lda, (const void* const*)b, \
                                         type, ldb, beta, (void* const*)c, type, ldc, groups,     \
                                         batch, compute_type<T>);                                 \
  }
__CULANTRO_BLAS_REAL(GROUPED)

// One product, whose matrices name their types. The rest are the Call's fields from `compute` on.
#define RUN_ONE(...)                                                                             \
  run(handle, {op_a, op_b, m, n, k, alpha, matrix(a, a_type, lda), matrix(b, b_type, ldb), beta, \
               matrix(c, c_type, ldc), 1, __VA_ARGS__})

#define MIXED(name, T, I)                                                                         \
  Status name(SHAPE(I), const T* alpha, const void* a, cudaDataType a_type, I lda, const void* b, \
              cudaDataType b_type, I ldb, const T* beta, void* c, cudaDataType c_type, I ldc) {   \
    return RUN_ONE(CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT, sizeof(T));                           \
  }

#define OTHERS(I, W)                                                                              \
  PLAIN(cublasHgemm##W, __half, I)                                                                \
  BATCHES(cublasHgemm, __half, I, W)                                                              \
  BATCHES(cublasCgemm3m, cuComplex, I, W)                                                         \
  MIXED(cublasSgemmEx##W, float, I)                                                               \
  MIXED(cublasCgemmEx##W, cuComplex, I)                                                           \
  MIXED(cublasCgemm3mEx##W, cuComplex, I)                                                         \
  Status cublasGemmEx##W(SHAPE(I), const void* alpha, const void* a, cudaDataType a_type, I lda,  \
                         const void* b, cudaDataType b_type, I ldb, const void* beta, void* c,    \
                         cudaDataType c_type, I ldc, cublasComputeType_t compute,                 \
                         cublasGemmAlgo_t algo) {                                                 \
    return RUN_ONE(compute, algo);                                                                \
  }                                                                                               \
  Status cublasGemmBatchedEx##W(                                                                  \
      SHAPE(I), const void* alpha, const void* const a[], cudaDataType a_type, I lda,             \
      const void* const b[], cudaDataType b_type, I ldb, const void* beta, void* const c[],       \
      cudaDataType c_type, I ldc, I batch, cublasComputeType_t compute, cublasGemmAlgo_t algo) {  \
    return run(handle, {op_a, op_b, m, n, k, alpha, array(a, a_type, lda), array(b, b_type, ldb), \
                        beta, array(c, c_type, ldc), batch, compute, algo});                      \
  }                                                                                               \
  Status cublasGemmStridedBatchedEx##W(                                                           \
      SHAPE(I), const void* alpha, const void* a, cudaDataType a_type, I lda, long long stride_a, \
      const void* b, cudaDataType b_type, I ldb, long long stride_b, const void* beta, void* c,   \
      cudaDataType c_type, I ldc, long long stride_c, I batch, cublasComputeType_t compute,       \
      cublasGemmAlgo_t algo) {                                                                    \
    return run(handle, {op_a, op_b, m, n, k, alpha, matrix(a, a_type, lda, stride_a),             \
                        matrix(b, b_type, ldb, stride_b), beta, matrix(c, c_type, ldc, stride_c), \
                        batch, compute, algo});                                                   \
  }                                                                                               \
  Status cublasGemmGroupedBatchedEx##W(GROUP_SHAPES(I), const void* alpha, const void* const a[], \
                                       cudaDataType a_type, const I lda[], const void* const b[], \
                                       cudaDataType b_type, const I ldb[], const void* beta,      \
                                       void* const c[], cudaDataType c_type, const I ldc[],       \
                                       I groups, const I batch[], cublasComputeType_t compute) {  \
    auto call_of = [&](int64_t g) {                                                               \
      return Call{op_a[g],                                                                        \
                  op_b[g],                                                                        \
                  m[g],                                                                           \
                  n[g],                                                                           \
                  k[g],                                                                           \
                  scalar_at(alpha, g, compute, a_type, c_type),                                   \
                  array(a, a_type, lda[g]),                                                       \
                  array(b, b_type, ldb[g]),                                                       \
                  scalar_at(beta, g, compute, a_type, c_type),                                    \
                  array(c, c_type, ldc[g]),                                                       \
                  batch[g],                                                                       \
                  compute};                                                                       \
    };                                                                                            \
    return run_groups(handle, groups, {op_a, op_b, m, n, k, alpha, lda, ldb, beta, ldc, batch},   \
                      call_of);                                                                   \
  }
OTHERS(int, )
OTHERS(int64_t, _64)
