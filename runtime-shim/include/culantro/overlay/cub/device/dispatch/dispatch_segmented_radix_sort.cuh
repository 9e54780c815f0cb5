// DeviceSegmentedRadixSort, from CUB 3.2 on.
#pragma once

#include "../../../overlaid.h"

#define DispatchSegmentedRadixSort OriginalDispatchSegmentedRadixSort
#include_next <cub/device/dispatch/dispatch_segmented_radix_sort.cuh>
#undef DispatchSegmentedRadixSort

#include "../../../segmented_radix_sort.h"
