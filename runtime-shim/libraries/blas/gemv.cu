// gemv, alone and in strided batches.
#include "gemv.h"

namespace culantro::blas {

template <class T> Status queue_gemv(Handle handle, const Gemv<T, T, Strided>& p) {
  // Counts of a block's wide loads, under way on each multiprocessor: too few to keep a GPU's
  // memory busy, and plenty.
  constexpr int too_few = 6, plenty = 32;
  constexpr int least_steps = 4;
  GemvPlan plan = plan_gemv(handle, p);
  const bool turned = p.op != CUBLAS_OP_N;
  const int64_t loads = int64_t(plan.tiles) * (turned ? gemv_t_loads : gemv_n_loads);
  const int64_t terms = plan.part_terms, outputs = turned ? p.n : p.m;
  const int64_t step =
      turned ? Pack<T>::size << plan.log_lanes : (block_size >> plan.log_lanes) * gemv_n_loads;
  int64_t parts =
      std::min(plenty * handle->device.multiprocessors / loads, terms / (least_steps * step));
  if (p.batch > 1 || loads >= too_few * handle->device.multiprocessors || parts < 2)
    return launch_gemv(handle, p, plan);

  plan.part_terms = divide_up(terms, parts * step) * step;
  plan.part_stride = divide_up(outputs, Pack<T>::size) * Pack<T>::size;
  parts = divide_up(terms, plan.part_terms);
  Scratch scratch(handle, parts * plan.part_stride * sizeof(T));
  BLAS_TRY(scratch.status());
  T* sums = scratch.as<T>();
  Gemv<T, T, Strided> in_parts{p.op, p.m,    p.n,         p.alpha, p.a, p.lda,
                               p.x,  p.incx, {zero<T>()}, {sums},  1};
  BLAS_TRY(launch_gemv(handle, in_parts, plan, parts));
  Gemv<T, T, Strided> total{CUBLAS_OP_N, outputs, parts,  {one<T>()}, {sums}, plan.part_stride,
                            {sums},      1,       p.beta, p.y,        p.incy};
  total.x_is_ones = true;
  return launch_gemv(handle, total, plan_gemv(handle, total));
}

#define INSTANTIATE(P, T, R) template Status queue_gemv(Handle, const Gemv<T, T, Strided>&);
__CULANTRO_BLAS_TYPES(INSTANTIATE)

}  // namespace culantro::blas

using namespace culantro::blas;

#define DEFINE(P, T, R, I, W)                                                                     \
  Status cublas##P##gemv_v2##W(Handle handle, cublasOperation_t op, I m, I n, const T* alpha,     \
                               const T* a, I lda, const T* x, I incx, const T* beta, T* y,        \
                               I incy) {                                                          \
    return gemv<T, T, Strided>(handle, op, m, n, alpha, {a}, lda, {x}, incx, beta, {y}, incy, 1); \
  }                                                                                               \
  BLAS_DEFINE_STRIDED_GEMV(cublas##P##gemvStridedBatched##W, T, T, T, I)
__CULANTRO_BLAS_ALL(DEFINE)
