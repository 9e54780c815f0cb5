// Chooses a kernel, its tiles and its slices, by a rough model of the cycles that each would take.
#include "plan.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "layout.h"
#include "shapes.h"

namespace culantro::blas {
namespace {

constexpr int most_splits = 256;
// Slices start at multiples of this, which keeps them aligned and in whole rounds.
constexpr int slice_unit = 64;
// The kernels with tiles count a slice's bytes in an int.
constexpr int64_t most_tiled_slice = 1 << 28;
// The most scratch for slices, and for the products of pointer arrays.
constexpr double most_sliced_bytes = 32 << 20, most_gathered_bytes = 256 << 20;
constexpr double launch_cycles = 14000, bytes_per_cycle = 9, memory_latency = 700;

// How one multiprocessor runs a kernel. The GPU's figures were measured on an H200.
struct Speed {
  // Multiply-adds in a cycle, if they are of floats and it has all the blocks that it can hold.
  double rate;
  int resident;
  // The depth that a block gets through for each wait for memory.
  double depth_in_flight;
  // What starting and finishing a block costs, as more depth.
  double overhead;
};

int power_of_two_from(int64_t count, int most) {
  int power = 1;
  while (power < count && power < most) power *= 2;
  return power;
}

template <class Shape> void take_tile(GemmPlan& plan) {
  plan.rows = Shape::rows;
  plan.columns = Shape::columns;
}

// Cuts `extent` into the fewest equal parts of at most `most`, each a multiple of `unit`.
int even_part(int64_t extent, int most, int unit) {
  return divide_up(divide_up(extent, divide_up(extent, most)), unit) * unit;
}

Speed shape_serial(GemmPlan& plan, const GemmProblem& p, const GemmDevice& device) {
  using Bytes = SerialTile<1>;
  const int size = size_of(sum_type(p));
  int rows = Bytes::rows / size, columns = Bytes::columns;
  auto blocks = [&] { return double(divide_up(p.m, rows)) * divide_up(p.n, columns) * p.batch; };
  for (int halvings = 0; halvings < 2 && blocks() < 2 * device.multiprocessors; ++halvings) {
    rows /= 2;
    columns /= 2;
  }
  plan.rows = even_part(p.m, rows, Bytes::thread_rows / size);
  plan.columns = even_part(p.n, columns, Bytes::thread_columns);
  return {10, 1, INFINITY, 16};
}

Speed shape_dots(GemmPlan& plan, const GemmProblem& p) {
  const bool is_tall = p.m >= p.n;
  const bool reads_along_depth = is_tall ? is_a_depth_major(p) : is_b_depth_major(p);
  int lanes = power_of_two_from(p.k / (reads_along_depth ? 8 : 64), reads_along_depth ? 32 : 8);
  const int shorter = power_of_two_from(std::min(p.m, p.n), std::min(16, dots_threads / lanes / 4));
  const int longer = power_of_two_from(std::max(p.m, p.n), dots_threads / lanes / shorter);
  plan.rows = is_tall ? longer : shorter;
  plan.columns = is_tall ? shorter : longer;
  const int room = dots_threads / (longer * shorter);
  lanes = std::max(lanes, power_of_two_from(p.k / 64, room));
  plan.products = power_of_two_from(p.batch, room / lanes);
  lanes = room / plan.products;
  return {4.2, 4, 8.0 * lanes, 4.0 * lanes};
}

// Gives the plan its tile. Nothing if the kernel cannot take the problem.
std::optional<Speed> shape(GemmPlan& plan, const GemmProblem& p, const GemmDevice& device) {
  const cudaDataType type = operand_type(p);
  const bool is_float = type == CUDA_R_32F || is_16_bit_float(type);
  const bool is_real = is_float || type == CUDA_R_64F;
  switch (plan.kernel) {
    case GemmKernel::serial:
      // A GPU would set aside its private memory for every thread that it can hold.
      if (!device.is_cpu) return {};
      return shape_serial(plan, p, device);
    case GemmKernel::dots: return shape_dots(plan, p);
    case GemmKernel::tiny_tiles:
      if (!is_real) return {};
      take_tile<TinyTile<4>>(plan);
      return Speed{52, 10, 12, 24};
    case GemmKernel::small_tiles: take_tile<SmallTile<4>>(plan); return Speed{67, 3, 16, 24};
    case GemmKernel::narrow_tiles:
      if (!is_real) return {};
      take_tile<NarrowTile<4>>(plan);
      return Speed{48, 8, 9, 24};
    case GemmKernel::large_tiles:
      if (!is_real) return {};
      is_float ? take_tile<LargeFloatTile>(plan) : take_tile<LargeDoubleTile>(plan);
      return Speed{85, 2, 8, 24};
    case GemmKernel::tensor: {
      const bool is_narrow = is_16_bit_float(type) || type == CUDA_R_8I;
      const Precision least = is_narrow ? Precision::standard : Precision::tf32;
      if (!(is_narrow || is_float) || p.precision < least) return {};
      take_tile<TensorTile>(plan);
      const double depth = TensorTile::depth_bytes / size_of(type);
      return Speed{(is_narrow ? 26 : 20) * depth, 2, 2 * depth, 5 * depth};
    }
  }
  return {};
}

// The others have a pointer array's matrices gathered, and their results scattered.
bool follows_pointers(GemmKernel kernel) { return kernel <= GemmKernel::small_tiles; }

bool needs_copy(const GemmPlan& plan, const GemmProblem& p, const GemmMatrix& x, int64_t width,
                bool is_depth_major) {
  if (!has_products(p)) return false;
  if (x.type != operand_type(p) || (x.is_pointer_array && !follows_pointers(plan.kernel)))
    return true;
  if (plan.kernel != GemmKernel::tensor) return false;
  // It reads whole chunks of 16 bytes, and cannot transpose bytes.
  const int64_t line_bytes = (is_depth_major ? p.k : width) * size_of(x.type);
  return !is_aligned(x, 16) || line_bytes % 16 != 0 || (x.type == CUDA_R_8I && !is_depth_major);
}

// A multiply-add's time, as a multiple of a float's.
double weight(cudaDataType sum) {
  return sum == CUDA_C_64F ? 8 : sum == CUDA_C_32F ? 4 : sum == CUDA_R_64F ? 2 : 1;
}

// Cuts the sum into at most `splits` slices, and estimates the result.
std::optional<GemmPlan> sliced(GemmPlan plan, int splits, Speed speed, const GemmProblem& p,
                               const GemmDevice& device) {
  const int64_t depth = has_products(p) ? p.k : 0;
  plan.slice = divide_up(divide_up(depth, splits), slice_unit) * slice_unit;
  plan.splits = depth ? divide_up(depth, plan.slice) : 1;
  const double partial_bytes = double(p.m) * p.n * p.batch * plan.splits * size_of(sum_type(p));
  const double tiles = double(divide_up(p.m, plan.rows)) * divide_up(p.n, plan.columns);
  const bool gathers = has_pointer_arrays(p) && !follows_pointers(plan.kernel);
  plan.leaves_partials = plan.splits > 1 || gathers;
  if (plan.splits > 1 && partial_bytes > most_sliced_bytes) return {};
  if (gathers && scratch_bytes(p, plan) > most_gathered_bytes) return {};
  if (tiles > INT_MAX || (plan.kernel > GemmKernel::dots && plan.slice > most_tiled_slice))
    return {};

  const double blocks = tiles * divide_up(p.batch, plan.products) * plan.splits;
  const double each = std::ceil(blocks / device.multiprocessors);
  const double block_depth = std::min(plan.slice, depth) + speed.overhead;
  const double arithmetic =
      block_depth * plan.rows * plan.columns * plan.products * weight(sum_type(p)) / speed.rate;
  const double waits = block_depth / speed.depth_in_flight * memory_latency;
  // A block that runs alone leaves some of a multiprocessor idle.
  const double busy = each + (std::fmod(each, speed.resident) == 1 ? 0.25 : 0);
  plan.cost = std::max(busy * arithmetic, std::ceil(each / speed.resident) * waits);
  plan.waves = blocks / (device.multiprocessors * speed.resident);

  auto add_copy = [&](double bytes) {
    plan.cost += launch_cycles + 2 * bytes / (bytes_per_cycle * device.multiprocessors);
  };
  const double line_bytes = double(depth) * p.batch * size_of(operand_type(p));
  if (plan.leaves_partials) add_copy(partial_bytes);
  if (plan.packs_a) add_copy(p.m * line_bytes);
  if (plan.packs_b) add_copy(p.n * line_bytes);
  return plan;
}

void keep_cheaper(std::optional<GemmPlan>& best, const std::optional<GemmPlan>& other) {
  if (other && (!best || other->cost < best->cost)) best = other;
}

}  // namespace

bool suits(GemmKernel kernel, const GemmDevice& device) {
  if (kernel == GemmKernel::tensor) return device.has_tensor_cores;
  return (kernel == GemmKernel::serial) == device.is_cpu;
}

std::optional<GemmPlan> plan_with_splits(GemmKernel kernel, int splits, const GemmProblem& p,
                                         const GemmDevice& device) {
  if (splits > most_splits) return {};
  GemmPlan plan{kernel};
  const std::optional<Speed> speed = shape(plan, p, device);
  if (!speed) return {};
  plan.packs_a = needs_copy(plan, p, p.a, p.m, is_a_depth_major(p));
  plan.packs_b = needs_copy(plan, p, p.b, p.n, is_b_depth_major(p));
  return sliced(plan, splits, *speed, p, device);
}

std::optional<GemmPlan> plan_with(GemmKernel kernel, const GemmProblem& p, const GemmDevice& device,
                                  size_t room) {
  std::optional<GemmPlan> best = plan_with_splits(kernel, 1, p, device);
  // Slices gain only while the device is not yet full.
  const double most =
      std::min<double>({most_splits, double(p.k) / slice_unit, best ? 8 / best->waves : 0});
  for (int splits = 2; splits <= most; splits += 1 + splits / 8) {
    const std::optional<GemmPlan> plan = plan_with_splits(kernel, splits, p, device);
    if (!plan || scratch_bytes(p, *plan) > room) break;
    keep_cheaper(best, plan);
  }
  return best;
}

std::optional<GemmPlan> best_plan(const GemmProblem& problem, const GemmDevice& device,
                                  size_t room) {
  std::optional<GemmPlan> best;
  for (int id = 0; id < gemm_kernels; ++id)
    if (suits(GemmKernel(id), device))
      keep_cheaper(best, plan_with(GemmKernel(id), problem, device, room));
  return best;
}

}  // namespace culantro::blas
