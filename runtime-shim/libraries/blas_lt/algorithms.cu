// cuBLASLt's algorithms, which are the GEMM's kernels, and the heuristic that ranks them.
#include <algorithm>
#include <vector>

#include "matmul.h"

using namespace culantro::blas;
using namespace culantro::blas::lt;

namespace {

constexpr Status invalid = CUBLAS_STATUS_INVALID_VALUE;

#define FLAG(name) CUBLASLT_NUMERICAL_IMPL_FLAGS_##name

uint64_t implementation_of(GemmKernel kernel, const GemmProblem& p) {
  const bool is_tensor = kernel == GemmKernel::tensor;
  if (p.d.type == CUDA_R_32I)
    return (is_tensor ? FLAG(IMMA) : FLAG(FMA)) | FLAG(ACCUMULATOR_32I) | FLAG(INPUT_8I);
  if (p.d.type == CUDA_R_64F || p.d.type == CUDA_C_64F)
    return FLAG(FMA) | FLAG(ACCUMULATOR_64F) | FLAG(INPUT_64F);
  const cudaDataType type = operand_type(p);
  const uint64_t input = type == CUDA_R_16F    ? FLAG(INPUT_16F)
                         : type == CUDA_R_16BF ? FLAG(INPUT_16BF)
                         : is_tensor           ? FLAG(INPUT_TF32)
                                               : FLAG(INPUT_32F);
  return (is_tensor ? FLAG(HMMA) : FLAG(FMA)) | FLAG(ACCUMULATOR_32F) | input;
}

// Every algorithm that takes these types.
Status algorithms_for(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                      cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d,
                      std::vector<Algo>* algos) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  GemmDevice device;
  BLAS_TRY(query_device(&device));
  if (check_types(compute, scale, a, b, c, d)) return success;
  GemmProblem p{CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1};
  p.a.type = p.b.type = a;
  p.d.type = c == CUDA_R_8I ? CUDA_R_32I : c;
  p.precision = ComputeType::of(compute)->precision;
  for (int id = 0; id < gemm_kernels; ++id)
    if (plan_with(GemmKernel(id), p, device))
      algos->push_back({id, implementation_of(GemmKernel(id), p)});
  return success;
}

// A matmul that is only planned.
struct Query {
  Matmul matmul;
  GemmProblem product;
  GemmDevice device;

  Status start(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, cublasLtMatrixLayout_t a,
               cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
               const Preference& preference) {
    auto aligned = [](uintptr_t bytes) { return reinterpret_cast<const void*>(bytes); };
    BLAS_TRY(describe(handle, desc, a, b, c, d,
                      {nullptr, aligned(preference.a_alignment), aligned(preference.b_alignment)},
                      &matmul));
    // An empty matmul runs nothing, so any plan will do.
    for (int64_t* size : {&matmul.whole.m, &matmul.whole.n, &matmul.whole.batch})
      *size = std::max<int64_t>(*size, 1);
    product = matmul.product(nullptr);
    return query_device(&device);
  }

  size_t workspace_bytes(const GemmPlan& plan) const {
    return matmul.sums_bytes() + scratch_bytes(product, plan);
  }
};

}  // namespace

Status culantro::blas::lt::plan_of(const Algo& algo, const GemmProblem& product,
                                   const GemmDevice& device, GemmPlan* plan) {
  if (unsigned(algo.id) >= gemm_kernels || algo.splits < 0) return invalid;
  if (algo.tile || algo.swizzle || algo.option || algo.stages || algo.inner_shape || algo.cluster ||
      (algo.splits > 1 && algo.reduction != CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  // A program may keep an algorithm for a larger product, whose slices would take too much memory.
  for (int splits : {std::max(algo.splits, 1), 1})
    if (const auto found = plan_with_splits(GemmKernel(algo.id), splits, product, device)) {
      *plan = *found;
      return success;
    }
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

Status cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc,
                                      cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                      cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                      cublasLtMatmulPreference_t preferences, int most,
                                      cublasLtMatmulHeuristicResult_t results[], int* found) {
  if (found) *found = 0;
  if (handle && (!preferences || most <= 0 || !results || !found)) return invalid;
  const Preference wanted = preferences ? unwrap<Preference>(preferences) : Preference{};
  Query query;
  if (const Status status = query.start(handle, desc, a, b, c, d, wanted))
    return logged(__func__, status);

  const bool may_split = wanted.reductions & CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  const size_t sums_bytes = std::min<size_t>(query.matmul.sums_bytes(), wanted.workspace_bytes);
  const size_t room = may_split ? wanted.workspace_bytes - sums_bytes : 0;
  const int only =
      wanted.search == CUBLASLT_SEARCH_LIMITED_BY_ALGO_ID ? unwrap<Algo>(&results[0].algo).id : -1;
  std::vector<GemmPlan> plans;
  for (int id = 0; id < gemm_kernels; ++id) {
    const GemmKernel kernel = GemmKernel(id);
    if (only < 0 ? !suits(kernel, query.device) : id != only) continue;
    if (implementation_of(kernel, query.product) & ~wanted.implementations) continue;
    const auto plan = plan_with(kernel, query.product, query.device, room);
    if (plan && (wanted.most_waves <= 0 || plan->waves <= wanted.most_waves))
      plans.push_back(*plan);
  }
  std::stable_sort(plans.begin(), plans.end(), [](auto& x, auto& y) { return x.cost < y.cost; });

  *found = std::min<size_t>(most, plans.size());
  for (int i = 0; i < *found; ++i) {
    const GemmPlan& plan = plans[i];
    log_plan(Level::info, __func__, query.product, plan);
    Algo algo{int(plan.kernel), implementation_of(plan.kernel, query.product), plan.splits};
    if (plan.splits > 1) algo.reduction = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    // A matmul that cannot have what it needs from the program allocates it.
    const size_t bytes = query.workspace_bytes(plan);
    results[i] = {wrap<cublasLtMatmulAlgo_t>(algo), bytes <= wanted.workspace_bytes ? bytes : 0,
                  success, plan.waves};
  }
  return logged(__func__, *found ? success : CUBLAS_STATUS_NOT_SUPPORTED);
}

Status cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc,
                               cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                               cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                               const cublasLtMatmulAlgo_t* algo,
                               cublasLtMatmulHeuristicResult_t* result) {
  Query query;
  BLAS_TRY(query.start(handle, desc, a, b, c, d, {}));
  if (!algo || !result) return invalid;
  GemmPlan plan;
  BLAS_TRY(result->state = plan_of(unwrap<Algo>(algo), query.product, query.device, &plan));
  result->workspaceSize = query.workspace_bytes(plan);
  result->wavesCount = plan.waves;
  return success;
}

Status cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, cublasComputeType_t compute,
                                cudaDataType scale, cudaDataType a, cudaDataType b, cudaDataType c,
                                cudaDataType d, int most, int ids[], int* found) {
  std::vector<Algo> algos;
  BLAS_TRY(algorithms_for(handle, compute, scale, a, b, c, d, &algos));
  if (most <= 0 || !ids || !found) return invalid;
  *found = std::min<size_t>(most, algos.size());
  for (int i = 0; i < *found; ++i) ids[i] = algos[i].id;
  return success;
}

Status cublasLtMatmulAlgoInit(cublasLtHandle_t handle, cublasComputeType_t compute,
                              cudaDataType scale, cudaDataType a, cudaDataType b, cudaDataType c,
                              cudaDataType d, int id, cublasLtMatmulAlgo_t* made) {
  std::vector<Algo> algos;
  BLAS_TRY(algorithms_for(handle, compute, scale, a, b, c, d, &algos));
  if (!made || unsigned(id) >= gemm_kernels) return invalid;
  const auto algo =
      std::find_if(algos.begin(), algos.end(), [&](const Algo& it) { return it.id == id; });
  if (algo == algos.end()) return CUBLAS_STATUS_NOT_SUPPORTED;
  *made = wrap<cublasLtMatmulAlgo_t>(*algo);
  return success;
}

Status cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* opaque,
                                         cublasLtMatmulAlgoCapAttributes_t id, void* value,
                                         size_t size, size_t* written) {
  if (!opaque) return invalid;
  const Algo algo = unwrap<Algo>(opaque);
  auto give = [&](auto answer) {
    return copy_attribute(&answer, sizeof answer, value, size, written);
  };
  switch (id) {
    case CUBLASLT_ALGO_CAP_SPLITK_SUPPORT:
    case CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT:
    case CUBLASLT_ALGO_CAP_POINTER_ARRAY_BATCH_SUPPORT:
    case CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT: return give(1);
    case CUBLASLT_ALGO_CAP_CTA_SWIZZLING_SUPPORT:
    case CUBLASLT_ALGO_CAP_UPLO_SUPPORT:
    case CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX:
    case CUBLASLT_ALGO_CAP_CUSTOM_MEMORY_ORDER:
    case CUBLASLT_ALGO_CAP_LD_NEGATIVE:
    case CUBLASLT_ALGO_CAP_FLOATING_POINT_EMULATION_SUPPORT: return give(0);
    // That of an element is enough.
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES: return give(1);
    case CUBLASLT_ALGO_CAP_TILE_IDS:
    case CUBLASLT_ALGO_CAP_STAGES_IDS: return copy_attribute(&algo, 0, value, size, written);
    case CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK:
      return give(CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
    case CUBLASLT_ALGO_CAP_POINTER_MODE_MASK:
      return give(2 * CUBLASLT_POINTER_MODE_MASK_ALPHA_DEVICE_VECTOR_BETA_HOST - 1);
    case CUBLASLT_ALGO_CAP_EPILOGUE_MASK: return give(2 * b_gradient_bit - 1);
    case CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS: return give(algo.implementation);
  }
  return invalid;
}
