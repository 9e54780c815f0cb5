// Launches a plan's kernel.
#pragma once

#include <algorithm>

#include "arguments.h"

namespace culantro::blas {

// If the plan leaves partials, D takes the sums of each slice of each product in turn.
struct GemmLaunch {
  const GemmProblem& problem;
  const GemmPlan& plan;
  cudaStream_t stream;

  template <class Sum, class... Rest>
  Status operator()(void (*kernel)(Arguments<Sum>, Rest...), int threads, Rest... rest) const {
    const GemmProblem& p = problem;
    auto operand = [](const GemmMatrix& x, cublasOperation_t op, bool is_depth_major) {
      return Operand{Matrix::of(x), is_depth_major, op >= CUBLAS_OP_C, x.type == CUDA_R_16BF,
                     is_aligned(x, vector_size<Sum> * size_of(x.type))};
    };
    Arguments<Sum> arguments{operand(p.a, p.op_a, is_a_depth_major(p)),
                             operand(p.b, p.op_b, is_b_depth_major(p)),
                             p.m,
                             p.n,
                             p.k,
                             plan.slice,
                             0,
                             p.batch,
                             unsigned(divide_up(p.m, plan.rows)),
                             unsigned(divide_up(p.n, plan.columns)),
                             Output<Sum>::of(p, plan.leaves_partials)};
    const int64_t most = int64_t(65535) * plan.products;
    for (int64_t& first = arguments.first_product; first < p.batch; first += most) {
      dim3 grid(arguments.row_tiles * arguments.column_tiles, plan.splits,
                divide_up(std::min(p.batch - first, most), plan.products));
      BLAS_TRY(launch(stream, kernel, grid, threads, arguments, rest...));
    }
    return success;
  }

  // Calls `use` with the `Stored` of a problem in real floating point.
  template <class Use> Status with_real_type(Use use) const {
    switch (problem.a.type) {
      case CUDA_R_32F: return use(float());
      case CUDA_R_64F: return use(double());
      default: return use(Bits16());
    }
  }

  // Calls `use` with `stored`, and the `std::bool_constant<follows_pointers>` that suits the problem.
  template <class Stored, class Use> Status with_addressing(Stored stored, Use use) const {
    return has_pointer_arrays(problem) ? use(stored, std::true_type())
                                       : use(stored, std::false_type());
  }

  // The same, for a problem of any type.
  template <class Use> Status with_types(Use use) const {
    switch (problem.a.type) {
      case CUDA_C_32F: return with_addressing(cuComplex(), use);
      case CUDA_C_64F: return with_addressing(cuDoubleComplex(), use);
      case CUDA_R_8I: return with_addressing(int8_t(), use);
      default: return with_real_type([&](auto stored) { return with_addressing(stored, use); });
    }
  }
};

// Each kernel has a file of its name.
Status launch_serial(const GemmLaunch& launch);
Status launch_dots(const GemmLaunch& launch);
Status launch_tiny_tiles(const GemmLaunch& launch);
Status launch_small_tiles(const GemmLaunch& launch);
Status launch_narrow_tiles(const GemmLaunch& launch);
Status launch_large_tiles(const GemmLaunch& launch);
Status launch_tensor(const GemmLaunch& launch);

// Adds up what the slices left in `partials`, and does the rest of the problem.
Status reduce_slices(const GemmProblem& problem, const void* partials, int splits,
                     cudaStream_t stream);

// Copies `rows` by `columns` elements of each product, unless alpha is 0.
Status pack(const GemmProblem& problem, const GemmMatrix& from, int64_t rows, int64_t columns,
            const GemmMatrix& to, bool transposes, cudaStream_t stream);

}  // namespace culantro::blas
