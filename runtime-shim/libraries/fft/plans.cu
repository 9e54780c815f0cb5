// cuFFT's functions, and the plans that their handles stand for.
#include <map>
#include <mutex>
#include <new>

#include "describe.h"

namespace culantro::fft {
namespace {

struct Plan {
  cudaStream_t stream = nullptr;
  bool allocates = true;
  // These are set once it is made.
  Problem problem;
  std::unique_ptr<Transform> transform;
  void *own_area = nullptr, *area = nullptr;

  void free_own_area() {
    if (own_area) cudaFree(own_area);
    own_area = nullptr;
  }
};

struct Plans {
  std::mutex mutex;
  std::map<cufftHandle, Plan> by_handle;
  cufftHandle last = 0;
};

// It outlives the program's static objects, which may hold plans.
Plans& plans() {
  static Plans* all = new Plans;
  return *all;
}

Plan* find(cufftHandle handle) {
  const std::lock_guard lock(plans().mutex);
  const auto found = plans().by_handle.find(handle);
  return found == plans().by_handle.end() ? nullptr : &found->second;
}

Status estimate(const Described& described, size_t* bytes) {
  FFT_TRY(described.status);
  if (!bytes) return CUFFT_INVALID_VALUE;
  *bytes = Transform::of(described.problem)->work_bytes();
  return CUFFT_SUCCESS;
}

Status measure(cufftHandle handle, const Described& described, size_t* bytes) {
  return find(handle) ? estimate(described, bytes) : CUFFT_INVALID_PLAN;
}

Status make(cufftHandle handle, const Described& described, size_t* bytes) try {
  Plan* plan = find(handle);
  if (!plan || plan->transform) return CUFFT_INVALID_PLAN;
  FFT_TRY(described.status);
  std::unique_ptr<Transform> transform = Transform::of(described.problem);
  const size_t needed = transform->work_bytes();
  if (plan->allocates && needed > 0) {
    plan->free_own_area();
    if (cudaMalloc(&plan->own_area, needed)) return CUFFT_ALLOC_FAILED;
    plan->area = plan->own_area;
  }
  FFT_TRY(transform->prepare());
  plan->problem = described.problem;
  plan->transform = std::move(transform);
  if (bytes) *bytes = needed;
  return CUFFT_SUCCESS;
} catch (const std::bad_alloc&) {
  return CUFFT_ALLOC_FAILED;
}

Status create(cufftHandle* handle, const Described& described) {
  if (!handle) return CUFFT_INVALID_VALUE;
  cufftHandle fresh;
  FFT_TRY(cufftCreate(&fresh));
  const Status status = make(fresh, described, nullptr);
  if (status) cufftDestroy(fresh);
  else *handle = fresh;
  return status;
}

// A null `type` is the plan's own. Only a complex transform has a choice of direction.
Status execute(cufftHandle handle, const cufftType* type, void* in, void* out, int direction) {
  const Plan* plan = find(handle);
  if (!plan || !plan->transform) return CUFFT_INVALID_PLAN;
  const Problem& problem = plan->problem;
  if (problem.reads_reals()) direction = CUFFT_FORWARD;
  if (problem.writes_reals()) direction = CUFFT_INVERSE;
  const size_t element = problem.is_double() ? sizeof(cufftDoubleComplex) : sizeof(cufftComplex);
  const bool is_aligned = (reinterpret_cast<size_t>(in) | reinterpret_cast<size_t>(out)) % element == 0;
  if (!in || !out || !is_aligned || (type && *type != problem.type) ||
      (direction != CUFFT_FORWARD && direction != CUFFT_INVERSE))
    return CUFFT_INVALID_VALUE;
  if (!plan->area && plan->transform->work_bytes() > 0) return CUFFT_NO_WORKSPACE;
  return plan->transform->run(in, out, plan->area, direction == CUFFT_INVERSE, plan->stream);
}

Status execute(cufftHandle handle, cufftType type, void* in, void* out, int direction = 0) {
  return execute(handle, &type, in, out, direction);
}

}  // namespace
}  // namespace culantro::fft

using namespace culantro::fft;

#define PLANS(how, described)                                                             \
  Status cufftPlan##how(cufftHandle* plan, __CULANTRO_FFT_##how) {                        \
    return create(plan, described);                                                       \
  }                                                                                       \
  Status cufftMakePlan##how(cufftHandle plan, __CULANTRO_FFT_##how, size_t* bytes) {      \
    return make(plan, described, bytes);                                                  \
  }                                                                                       \
  Status cufftGetSize##how(cufftHandle plan, __CULANTRO_FFT_##how, size_t* bytes) {       \
    return measure(plan, described, bytes);                                               \
  }                                                                                       \
  Status cufftEstimate##how(__CULANTRO_FFT_##how, size_t* bytes) { return estimate(described, bytes); }

#define INPUT {__inembed, __istride, __idist}
#define OUTPUT {__onembed, __ostride, __odist}
#define MANY describe(__rank, __n, INPUT, OUTPUT, __type, __batch)
#define TYPED describe(__rank, __n, INPUT, __input, OUTPUT, __output, __batch, __execution)

PLANS(1d, describe({__nx}, __type, __batch))
PLANS(2d, describe({__nx, __ny}, __type, 1))
PLANS(3d, describe({__nx, __ny, __nz}, __type, 1))
PLANS(Many, MANY)

Status cufftMakePlanMany64(cufftHandle plan, __CULANTRO_FFT_MANY(long long), size_t* bytes) {
  return make(plan, MANY, bytes);
}

Status cufftGetSizeMany64(cufftHandle plan, __CULANTRO_FFT_MANY(long long), size_t* bytes) {
  return measure(plan, MANY, bytes);
}

Status cufftXtMakePlanMany(__CULANTRO_FFT_TYPED) { return make(__plan, TYPED, __bytes); }
Status cufftXtGetSizeMany(__CULANTRO_FFT_TYPED) { return measure(__plan, TYPED, __bytes); }

Status cufftCreate(cufftHandle* handle) {
  if (!handle) return CUFFT_INVALID_VALUE;
  const std::lock_guard lock(plans().mutex);
  plans().by_handle[*handle = ++plans().last];
  return CUFFT_SUCCESS;
}

Status cufftDestroy(cufftHandle handle) {
  std::unique_lock lock(plans().mutex);
  auto removed = plans().by_handle.extract(handle);
  lock.unlock();
  if (!removed) return handle == CUFFT_PLAN_NULL ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
  removed.mapped().free_own_area();
  return CUFFT_SUCCESS;
}

Status cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  Plan* plan = find(handle);
  if (!plan) return CUFFT_INVALID_PLAN;
  plan->stream = stream;
  return CUFFT_SUCCESS;
}

Status cufftGetSize(cufftHandle handle, size_t* bytes) {
  const Plan* plan = find(handle);
  if (!plan || !plan->transform) return CUFFT_INVALID_PLAN;
  if (!bytes) return CUFFT_INVALID_VALUE;
  *bytes = plan->transform->work_bytes();
  return CUFFT_SUCCESS;
}

Status cufftSetAutoAllocation(cufftHandle handle, int allocates) {
  Plan* plan = find(handle);
  if (!plan) return CUFFT_INVALID_PLAN;
  plan->allocates = allocates;
  return CUFFT_SUCCESS;
}

Status cufftSetWorkArea(cufftHandle handle, void* area) {
  Plan* plan = find(handle);
  if (!plan) return CUFFT_INVALID_PLAN;
  plan->free_own_area();
  plan->area = area;
  return CUFFT_SUCCESS;
}

Status cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out, int direction) {
  return execute(plan, CUFFT_C2C, in, out, direction);
}

Status cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleComplex* out, int direction) {
  return execute(plan, CUFFT_Z2Z, in, out, direction);
}

Status cufftExecR2C(cufftHandle plan, cufftReal* in, cufftComplex* out) {
  return execute(plan, CUFFT_R2C, in, out);
}

Status cufftExecD2Z(cufftHandle plan, cufftDoubleReal* in, cufftDoubleComplex* out) {
  return execute(plan, CUFFT_D2Z, in, out);
}

Status cufftExecC2R(cufftHandle plan, cufftComplex* in, cufftReal* out) {
  return execute(plan, CUFFT_C2R, in, out);
}

Status cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleReal* out) {
  return execute(plan, CUFFT_Z2D, in, out);
}

Status cufftXtExec(cufftHandle plan, void* in, void* out, int direction) {
  return execute(plan, nullptr, in, out, direction);
}

Status cufftGetVersion(int* version) {
  if (!version) return CUFFT_INVALID_VALUE;
  *version = CUFFT_VERSION;
  return CUFFT_SUCCESS;
}

Status cufftGetProperty(libraryPropertyType type, int* value) {
  const int parts[] = {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH};
  if (unsigned(type) > PATCH_LEVEL) return CUFFT_INVALID_TYPE;
  if (!value) return CUFFT_INVALID_VALUE;
  *value = parts[type];
  return CUFFT_SUCCESS;
}
