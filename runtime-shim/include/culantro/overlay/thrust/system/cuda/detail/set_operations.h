// Thrust's set operations, which have kernels of their own. Their calls prefer the `doit_step` that
// is declared here for each operation, as the more specialised.
#pragma once

#ifndef __CUDACC__
#include_next <thrust/system/cuda/detail/set_operations.h>
#else
#include "../../../../overlaid.h"
#include "../../../../multipass/sets.h"

THRUST_NAMESPACE_BEGIN
namespace cuda_cub::__set_operations {

template <class HasValues, class Keys1, class Keys2, class Values1, class Values2, class Size,
          class KeysOut, class ValuesOut, class Less, class Operation>
cudaError_t choose_kernels(void*, size_t&, Keys1, Keys2, Values1, Values2, Size, Size, KeysOut,
                           ValuesOut, size_t*, Less, Operation, int, cudaStream_t);

#define CULANTRO_SET_OPERATION(Operation, kept)                                                    \
  struct Operation;                                                                                \
  template <class HasValues, class Keys1, class Keys2, class Values1, class Values2, class Size,   \
            class KeysOut, class ValuesOut, class Less>                                            \
  cudaError_t doit_step(void* storage, size_t& bytes, Keys1 keys1, Keys2 keys2, Values1 values1,   \
                        Values2 values2, Size count1, Size count2, KeysOut keys_out,               \
                        ValuesOut values_out, size_t* count, Less less,                            \
                        const Operation& operation, cudaStream_t stream) {                         \
    using namespace ::culantro::multipass;                                                         \
    return choose_kernels<HasValues>(storage, bytes, keys1, keys2, values1, values2, count1,       \
                                     count2, keys_out, values_out, count, less, operation, kept,   \
                                     stream);                                                      \
  }

CULANTRO_SET_OPERATION(serial_set_difference, only_in_first)
CULANTRO_SET_OPERATION(serial_set_intersection, in_both)
CULANTRO_SET_OPERATION(serial_set_symmetric_difference, only_in_first | only_in_second)
CULANTRO_SET_OPERATION(serial_set_union, only_in_first | in_both | only_in_second)
#undef CULANTRO_SET_OPERATION

}  // namespace cuda_cub::__set_operations
THRUST_NAMESPACE_END

#include_next <thrust/system/cuda/detail/set_operations.h>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub::__set_operations {

template <class HasValues, class Keys1, class Keys2, class Values1, class Values2, class Size,
          class KeysOut, class ValuesOut, class Less, class Operation>
cudaError_t choose_kernels(void* storage, size_t& bytes, Keys1 keys1, Keys2 keys2, Values1 values1,
                           Values2 values2, Size count1, Size count2, KeysOut keys_out,
                           ValuesOut values_out, size_t* count, Less less, Operation operation,
                           int kept, cudaStream_t stream) {
  namespace multipass = ::culantro::multipass;
  multipass::Call call(storage, bytes, stream);
  if (call.blocks_may_wait) {
    // Only Thrust's own has this many template parameters.
    return doit_step<HasValues, Keys1, Keys2, Values1, Values2, Size, KeysOut, ValuesOut, Less,
                     Operation>(storage, bytes, keys1, keys2, values1, values2, count1, count2,
                                keys_out, values_out, count, less, operation, stream);
  }
  using Key = multipass::ValueOf<Keys1>;
  using Sets = multipass::MergedSets<Key, Keys1, Keys2, Less>;
  const Sets sets{keys1, keys2, multipass::Index(count1), multipass::Index(count2), less};
  const multipass::Index n = sets.count1 + sets.count2;
  if constexpr (HasValues::value) {
    using Problem = multipass::SetOperationByKey<Key, multipass::ValueOf<Values1>, Sets, Values1,
                                                 Values2, KeysOut, ValuesOut>;
    const Problem problem{sets, kept, values1, values2, keys_out, values_out, count};
    return multipass::compact(call, problem, n);
  } else {
    using Problem = multipass::SetOperation<Key, Sets, KeysOut>;
    return multipass::compact(call, Problem{sets, kept, keys_out, count}, n);
  }
}

}  // namespace cuda_cub::__set_operations
THRUST_NAMESPACE_END
#endif
