// cuBLASLt's log. It tells of matmuls and of the heuristic.
#pragma once

#include "../blas/gemm/plan.h"

namespace culantro::blas::lt {

enum class Level { error = 1, trace, hint, info, api };

// Logs the problem and its plan.
void log_plan(Level level, const char* function, const GemmProblem& problem, const GemmPlan& plan);

// Logs how a call ended, and gives its status back.
Status logged(const char* function, Status status);

}  // namespace culantro::blas::lt
