/* These types come with the runtime API. */
#include "cuda_runtime_api.h"
