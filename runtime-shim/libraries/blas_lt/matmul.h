// A cublasLtMatmul, as the steps that run it.
#pragma once

#include "../blas/gemm/plan.h"
#include "descriptors.h"
#include "logger.h"

namespace culantro::blas::lt {

// An epilogue's number is made of these bits.
enum EpilogueBit : uint32_t {
  relu_bit = 2,
  bias_bit = 4,
  relu_gradient_bit = 8,
  bias_gradient_bit = 16,
  gelu_bit = 32,
  gelu_gradient_bit = 64,
  aux_bit = 128,
  a_gradient_bit = 256,
  b_gradient_bit = 512,
};

inline bool is_fp8(cudaDataType type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }

struct Matmul {
  MatmulDesc desc;
  // All of it, in column order, with the bias and aux that the epilogue uses. Their types may
  // differ from D's, and ReLU's aux counts bits.
  GemmProblem whole;
  // Whether the GEMM's kernel does all but the bias's gradient. If not, it leaves plain sums for
  // `finish`.
  bool is_fused;

  bool has(uint32_t bits) const { return desc.epilogue & bits; }

  // What the GEMM's kernel does. Unless it is fused, it writes to `sums`.
  GemmProblem product(void* sums) const;
  size_t sums_bytes() const;
};

// What a call is given besides descriptors. Without `alpha` it only plans, and the rest give
// alignments.
struct Operands {
  const void *alpha, *a, *b, *beta, *c, *d;
};

Status check_types(cublasComputeType_t compute, cudaDataType scale, cudaDataType a, cudaDataType b,
                   cudaDataType c, cudaDataType d);

Status describe(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, cublasLtMatrixLayout_t a,
                cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                const Operands& operands, Matmul* matmul);

// The plan that an algorithm stands for.
Status plan_of(const Algo& algo, const GemmProblem& product, const GemmDevice& device,
               GemmPlan* plan);

// Turns the sums into D. It leaves D's values in `sums` too, unrounded, for the bias's gradient.
Status finish(const Matmul& matmul, const GemmMatrix& sums, cudaStream_t stream);

}  // namespace culantro::blas::lt
