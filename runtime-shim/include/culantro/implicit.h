/* What every CUDA file includes before its first line. */
#pragma GCC system_header

#ifndef __CUDA_ARCH__
namespace __culantro {
/* The host's body of every __device__ function. */
__attribute__((__noreturn__)) inline void __called_on_the_host(const char *, const char *, int);
}
#endif

#include "../cuda_runtime.h"

/* The struct that stands for a device lambda is an instance for this type, which each file has to
   itself. */
namespace __culantro {
namespace {
struct __File;
}

/* Such a struct names one of these, with itself and whether the lambda is `__host__` too. */
template <class, bool>
struct __Lambda;
template <class _Tp, bool _Host, class = __Lambda<_Tp, _Host>>
struct __IsLambda {
  static constexpr bool __value = false;
};
template <class _Tp, bool _Host>
struct __IsLambda<_Tp, _Host, typename _Tp::__lambda> {
  static constexpr bool __value = true;
};
template <class _Tp, bool _Host>
struct __IsConstLambda : __IsLambda<_Tp, _Host> {};
template <class _Tp, bool _Host>
struct __IsConstLambda<const _Tp, _Host> : __IsLambda<_Tp, _Host> {};
}  // namespace __culantro

#define __nv_is_extended_device_lambda_closure_type(...) \
  (::__culantro::__IsConstLambda<__VA_ARGS__, false>::__value)
#define __nv_is_extended_host_device_lambda_closure_type(...) \
  (::__culantro::__IsConstLambda<__VA_ARGS__, true>::__value)
/* The host sees the result type of every device lambda. */
#define __nv_is_extended_device_lambda_with_preserved_return_type \
  __nv_is_extended_device_lambda_closure_type

#ifndef __CUDA_ARCH__
#include "stubs.h"
#endif
