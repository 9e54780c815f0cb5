// Runs a plan: it packs the operands that need it, multiplies, and adds up the slices.
#include "launch.h"

namespace culantro::blas {
namespace {

// Hands out consecutive parts of the scratch memory. With none, it only counts them.
struct Arena {
  uintptr_t start;
  size_t used = 0;

  GemmMatrix matrix(cudaDataType type, int64_t ld, int64_t columns, int64_t count) {
    const void* data = reinterpret_cast<const void*>(start + used);
    used += divide_up(ld * columns * count * size_of(type), 256) * 256;
    return {data, type, ld, count > 1 ? ld * columns : 0};
  }
};

// One operand's copy. `rows` and `columns` are those of the original.
struct Packing {
  GemmMatrix to;
  int64_t rows, columns;
  bool transposes;
};

Packing packing(const GemmProblem& p, const GemmPlan& plan, const GemmMatrix& from, int64_t width,
                bool is_depth_major, Arena& arena) {
  const cudaDataType type = operand_type(p);
  const int64_t rows = is_depth_major ? p.k : width, columns = is_depth_major ? width : p.k;
  const bool transposes = plan.kernel == GemmKernel::tensor && type == CUDA_R_8I && !is_depth_major;
  const int chunk = 16 / size_of(type);
  const int64_t ld = divide_up(transposes ? columns : rows, chunk) * chunk;
  const int64_t count = from.is_pointer_array || from.batch_stride ? p.batch : 1;
  return {arena.matrix(type, ld, transposes ? rows : columns, count), rows, columns, transposes};
}

struct Steps {
  Packing a{}, b{};
  // What is left for the plan's kernel.
  GemmProblem product;
};

Steps steps_of(const GemmProblem& p, const GemmPlan& plan, Arena& arena) {
  Steps steps;
  GemmProblem& rest = steps.product = p;
  rest.a.type = rest.b.type = operand_type(p);
  if (!has_products(p)) {
    rest.alpha = 0.0;
    rest.a = rest.b = {nullptr, rest.a.type};
  }
  if (p.beta.is_known(0)) rest.c = {};
  if (plan.packs_a) {
    steps.a = packing(p, plan, p.a, p.m, is_a_depth_major(p), arena);
    rest.a = steps.a.to;
    if (steps.a.transposes) rest.op_a = CUBLAS_OP_T;
  }
  if (plan.packs_b) {
    steps.b = packing(p, plan, p.b, p.n, is_b_depth_major(p), arena);
    rest.b = steps.b.to;
    if (steps.b.transposes) rest.op_b = CUBLAS_OP_N;
  }
  if (plan.leaves_partials) {
    rest.d = arena.matrix(sum_type(p), p.m, p.n, p.batch * plan.splits);
    rest.beta = 0.0;
    rest.c = {};
    rest.epilogue = {};
    rest.is_hermitian = false;
  }
  return steps;
}

}  // namespace

size_t scratch_bytes(const GemmProblem& problem, const GemmPlan& plan) {
  Arena arena{0};
  steps_of(problem, plan, arena);
  return arena.used;
}

Status run_plan(const GemmProblem& p, const GemmPlan& plan, cudaStream_t stream, void* scratch) {
  Arena arena{reinterpret_cast<uintptr_t>(scratch)};
  const auto [a, b, product] = steps_of(p, plan, arena);
  if (plan.packs_a) BLAS_TRY(pack(p, p.a, a.rows, a.columns, a.to, a.transposes, stream));
  if (plan.packs_b) BLAS_TRY(pack(p, p.b, b.rows, b.columns, b.to, b.transposes, stream));
  static constexpr Status (*launchers[gemm_kernels])(const GemmLaunch&) = {
      launch_serial,       launch_dots,        launch_tiny_tiles, launch_small_tiles,
      launch_narrow_tiles, launch_large_tiles, launch_tensor};
  BLAS_TRY(launchers[int(plan.kernel)]({product, plan, stream}));
  return plan.leaves_partials ? reduce_slices(p, product.d.data, plan.splits, stream) : success;
}

Status gemm(Handle handle, const GemmProblem& problem) {
  if (is_empty(problem)) return success;
  const std::optional<GemmPlan> plan = best_plan(problem, handle->device);
  if (!plan) return CUBLAS_STATUS_NOT_SUPPORTED;
  Scratch scratch(handle, scratch_bytes(problem, *plan));
  BLAS_TRY(scratch.status());
  return run_plan(problem, *plan, handle->stream, scratch.as<void>());
}

}  // namespace culantro::blas
