// How a problem, which is not empty, runs on a device: its kernel, its tiles and its scratch.
#pragma once

#include <optional>

#include "gemm.h"

namespace culantro::blas {

// These are also the numbers of cuBLASLt's algorithms.
enum class GemmKernel { serial, dots, tiny_tiles, small_tiles, narrow_tiles, large_tiles, tensor };
constexpr int gemm_kernels = 7;

struct GemmPlan {
  GemmKernel kernel;
  // A block computes this many rows and columns of D, in this many products of the batch.
  int rows, columns, products = 1;
  // The sum over k is cut into `splits` slices, each with its own blocks.
  int splits = 1;
  int64_t slice = 0;
  // Whether the kernel needs a copy of the operand, in another type or layout.
  bool packs_a = false, packs_b = false;
  // Whether it leaves each slice's sums in scratch, for a second kernel to finish.
  bool leaves_partials = false;
  // An estimate, in cycles.
  double cost = 0;
  // The blocks, as a multiple of those that the device runs at once.
  float waves = 0;
};

// Whether a kernel was written for such a device. Others run there too, but slowly.
bool suits(GemmKernel kernel, const GemmDevice& device);

// Nothing if the kernel cannot take the problem. A short sum gets fewer splits.
std::optional<GemmPlan> plan_with_splits(GemmKernel kernel, int splits, const GemmProblem& problem,
                                         const GemmDevice& device);

// These choose the splits, and take only those whose scratch fits in `room` bytes.
std::optional<GemmPlan> plan_with(GemmKernel kernel, const GemmProblem& problem,
                                  const GemmDevice& device, size_t room = SIZE_MAX);
std::optional<GemmPlan> best_plan(const GemmProblem& problem, const GemmDevice& device,
                                  size_t room = SIZE_MAX);

size_t scratch_bytes(const GemmProblem& problem, const GemmPlan& plan);

// `scratch` has scratch_bytes, and is aligned to 16.
Status run_plan(const GemmProblem& problem, const GemmPlan& plan, cudaStream_t stream,
                void* scratch);

}  // namespace culantro::blas
