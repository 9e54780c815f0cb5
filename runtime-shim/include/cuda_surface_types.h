/* Every CUDA file has these already. */
#include "cuda_runtime.h"
