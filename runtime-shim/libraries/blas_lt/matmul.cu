// Runs a cublasLtMatmul: the product, then any epilogue that it left, then the bias's gradient.
#include "matmul.h"

#include <algorithm>

using namespace culantro::blas;
using namespace culantro::blas::lt;

namespace {

// The program's workspace if that will do, or else memory of our own.
class Workspace {
 public:
  Workspace(void* offered, size_t offered_bytes, size_t bytes, cudaStream_t stream)
      : stream(stream) {
    const bool will_do =
        offered && offered_bytes >= bytes && reinterpret_cast<uintptr_t>(offered) % 16 == 0;
    if (bytes > 0 && !will_do) status = status_of(cudaMallocAsync(&owned, bytes, stream));
    start = static_cast<char*>(owned ? owned : offered);
  }
  Workspace(const Workspace&) = delete;
  ~Workspace() {
    if (owned) cudaFreeAsync(owned, stream);
  }

  char* start;
  Status status = success;

 private:
  void* owned = nullptr;
  cudaStream_t stream;
};

// The number 1 as a half, a bfloat16, a float and a double, 16 bytes apart.
__device__ __align__(16) uint64_t ones[4][2] = {
    {0x3c00}, {0x3f80}, {0x3f800000}, {0x3ff0000000000000}};

// A bias's gradient sums the rows of a matrix, so it is that matrix times a column of ones.
Status gradient_of(const Matmul& matmul, const GemmMatrix& sums, GemmProblem* gradient) {
  const GemmProblem& p = matmul.whole;
  if (matmul.has(a_gradient_bit))
    *gradient = {p.op_a, CUBLAS_OP_T, p.m, 1, p.k, p.batch, 1.0, 0.0, p.a};
  else if (matmul.has(b_gradient_bit))
    *gradient = {transposes(p.op_b) ? CUBLAS_OP_N : CUBLAS_OP_T,
                 CUBLAS_OP_T,
                 p.n,
                 1,
                 p.k,
                 p.batch,
                 1.0,
                 0.0,
                 p.b};
  else *gradient = {CUBLAS_OP_N, CUBLAS_OP_T, p.m, 1, p.n, p.batch, 1.0, 0.0, sums};
  gradient->d = p.epilogue.bias;
  gradient->precision = Precision::pedantic;

  void* table;
  BLAS_TRY(status_of(cudaGetSymbolAddress(&table, ones)));
  const cudaDataType type = gradient->a.type;
  const int row = type == CUDA_R_16F ? 0 : type == CUDA_R_16BF ? 1 : type == CUDA_R_32F ? 2 : 3;
  gradient->b = {static_cast<char*>(table) + row * sizeof ones[0], type};
  return success;
}

// The best plan with the algorithm, if there is one. It is cut into slices only if they have
// `room`.
Status choose_plan(const cublasLtMatmulAlgo_t* algo, const GemmProblem& p, size_t room,
                   GemmPlan* plan) {
  GemmDevice device;
  BLAS_TRY(query_device(&device));
  if (algo) return plan_of(unwrap<Algo>(algo), p, device, plan);
  const std::optional<GemmPlan> best = best_plan(p, device, room);
  if (best) *plan = *best;
  return best ? success : CUBLAS_STATUS_NOT_SUPPORTED;
}

Status run_matmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, cublasLtMatrixLayout_t a,
                  cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                  const Operands& operands, const cublasLtMatmulAlgo_t* algo, void* offered,
                  size_t offered_bytes, cudaStream_t stream) {
  Matmul matmul;
  BLAS_TRY(describe(handle, desc, a, b, c, d, operands, &matmul));
  if (!operands.alpha) return CUBLAS_STATUS_INVALID_VALUE;
  if (is_empty(matmul.whole)) return success;

  // Both are planned before either is queued, so that a refusal writes nothing.
  GemmProblem product = matmul.product(nullptr), gradient;
  GemmPlan plan, gradient_plan;
  const size_t sums_bytes = matmul.sums_bytes(),
               room = offered_bytes - std::min(offered_bytes, sums_bytes);
  BLAS_TRY(choose_plan(algo, product, room, &plan));
  log_plan(Level::trace, "cublasLtMatmul", product, plan);
  size_t bytes = scratch_bytes(product, plan);
  const bool has_gradient = matmul.has(bias_gradient_bit | a_gradient_bit | b_gradient_bit);
  if (has_gradient) {
    BLAS_TRY(gradient_of(matmul, product.d, &gradient));
    BLAS_TRY(choose_plan(nullptr, gradient, room, &gradient_plan));
    bytes = std::max(bytes, scratch_bytes(gradient, gradient_plan));
  }

  const Workspace workspace(offered, offered_bytes, sums_bytes + bytes, stream);
  BLAS_TRY(workspace.status);
  product = matmul.product(workspace.start);
  BLAS_TRY(run_plan(product, plan, stream, workspace.start + sums_bytes));
  if (!matmul.is_fused) BLAS_TRY(finish(matmul, product.d, stream));
  if (!has_gradient) return success;
  if (matmul.has(bias_gradient_bit)) gradient.a = product.d;
  return run_plan(gradient, gradient_plan, stream, workspace.start + sums_bytes);
}

}  // namespace

Status cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, const void* alpha,
                      const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
                      cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                      cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
                      const cublasLtMatmulAlgo_t* algo, void* offered, size_t offered_bytes,
                      cudaStream_t stream) {
  return logged(__func__, run_matmul(handle, desc, a_layout, b_layout, c_layout, d_layout,
                                     {alpha, a, b, beta, c, d}, algo, offered, offered_bytes, stream));
}
