// The operations of mma.h, on a device that has no tensor cores.
//
// The lanes form 8 groups of 4. A group holds every eighth row of A, of an accumulator, and every
// eighth column of B. Its four lanes take turns along that line, a register at a time. CUDA leaves
// the arrangement open. For 16 by 16 accumulators this is that of NVIDIA's GPUs, which programs use.
#ifndef __CULANTRO_WMMA_PORTABLE_H__
#define __CULANTRO_WMMA_PORTABLE_H__

namespace nvcuda {
namespace wmma {

struct __place {
  unsigned __row, __column;
};

__device__ inline unsigned __lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

// Where element `i` lies among `lines` rows of `length`, if a lane takes `run` at a turn. A fragment
// with more elements than its share repeats them.
__device__ inline __place __dealt(unsigned __i, unsigned __lines, unsigned __length, unsigned __run) {
  unsigned __turn = __i % (__lines * __length / 32) / __run;
  return {__turn % (__lines / 8) * 8 + __lane() / 4,
          (__turn / (__lines / 8) * 4 + __lane() % 4) * __run + __i % __run};
}

template <int _Mm, int _Nn, int _Kk, class _Tp, class _Layout>
__device__ __place __place_of(const fragment<matrix_a, _Mm, _Nn, _Kk, _Tp, _Layout> &, unsigned __i) {
  return __dealt(__i, _Mm, _Kk, __element<_Tp>::__per_word);
}

template <int _Mm, int _Nn, int _Kk, class _Tp, class _Layout>
__device__ __place __place_of(const fragment<matrix_b, _Mm, _Nn, _Kk, _Tp, _Layout> &, unsigned __i) {
  __place __transposed = __dealt(__i, _Nn, _Kk, __element<_Tp>::__per_word);
  return {__transposed.__column, __transposed.__row};
}

template <int _Mm, int _Nn, int _Kk, class _Tp>
__device__ __place __place_of(const fragment<accumulator, _Mm, _Nn, _Kk, _Tp> &, unsigned __i) {
  return __dealt(__i, _Mm, _Nn, 2);
}

__device__ inline __SIZE_TYPE__ __offset(__place __at, __SIZE_TYPE__ __stride, row_major) {
  return __at.__row * __stride + __at.__column;
}

__device__ inline __SIZE_TYPE__ __offset(__place __at, __SIZE_TYPE__ __stride, col_major) {
  return __at.__column * __stride + __at.__row;
}

// A warp does each of these at once, so a lane may use the memory just before, and just after.

template <class _Fragment, class _Stored, class _Layout>
__device__ void __load_by_lanes(_Fragment &__part, const _Stored *__matrix, unsigned __stride, _Layout __layout) {
  __syncwarp();
  for (unsigned __i = 0; __i < __part.num_elements; ++__i) {
    __part.x[__i] = __matrix[__offset(__place_of(__part, __i), __stride, __layout)];
  }
  __syncwarp();
}

template <class _Fragment, class _Stored, class _Layout>
__device__ void __store_by_lanes(_Stored *__matrix, const _Fragment &__part, unsigned __stride, _Layout __layout) {
  __syncwarp();
  for (unsigned __i = 0; __i < __part.num_elements; ++__i) {
    __matrix[__offset(__place_of(__part, __i), __stride, __layout)] = __part.x[__i];
  }
  __syncwarp();
}

// The factor at `index` in a register. A tensor core reads only a tf32's upper 19 bits.
#define __WMMA_FACTOR(T, ...)                                                                           \
  __device__ inline __element<T>::__sum __factor(const T *, __element<T>::__word __word, int __index) { \
    return (void)__index, __VA_ARGS__;                                                                  \
  }
__WMMA_FACTOR(__half, __half2float(__ushort_as_half(__word >> 16 * __index)))
__WMMA_FACTOR(__nv_bfloat16, __bfloat162float(__ushort_as_bfloat16(__word >> 16 * __index)))
__WMMA_FACTOR(precision::tf32, __uint_as_float(__word & 0xffffe000u))
__WMMA_FACTOR(signed char, (signed char)(__word >> 8 * __index))
__WMMA_FACTOR(unsigned char, (unsigned char)(__word >> 8 * __index))
__WMMA_FACTOR(double, __word)
#undef __WMMA_FACTOR

__device__ inline float __widened(__half __value) { return __half2float(__value); }
template <class _Tp>
__device__ _Tp __widened(_Tp __value) {
  return __value;
}

__device__ inline void __keep(__half &__to, float __sum, __wrapping) { __to = __float2half(__sum); }
__device__ inline void __keep(int &__to, long long __sum, __saturating) {
  __to = (int)llmin(llmax(__sum, -0x80000000LL), 0x7fffffffLL);
}
template <class _Tp, class _Sum>
__device__ void __keep(_Tp &__to, _Sum __sum, __wrapping) {
  __to = (_Tp)__sum;
}

// A lane has sums in `rows` rows and `columns` columns. At each step it fetches a register of each,
// in a loop that stays rolled: a barrier costs a CPU's compiler dear.
template <int _Mm, int _Nn, int _Kk, class _Result, class _Tp, class _OfA, class _OfB, class _Addend, class _Overflow>
__device__ void __multiply_by_lanes(fragment<accumulator, _Mm, _Nn, _Kk, _Result> &__d,
                                    const fragment<matrix_a, _Mm, _Nn, _Kk, _Tp, _OfA> &__a,
                                    const fragment<matrix_b, _Mm, _Nn, _Kk, _Tp, _OfB> &__b,
                                    const fragment<accumulator, _Mm, _Nn, _Kk, _Addend> &__c, _Overflow __overflow) {
  typedef typename __element<_Tp>::__word _Word;
  enum { __rows = _Mm / 8, __columns = _Nn / 4, __run = __element<_Tp>::__per_word };
  const _Tp *const __type = 0;
  typename __element<_Tp>::__sum __sums[_Mm * _Nn / 32];
  for (int __i = 0; __i < __c.num_elements; ++__i) __sums[__i] = __widened(__c.x[__i]);
#pragma unroll 1
  for (int __step = 0; __step < _Kk / __run; ++__step) {
    _Word __words[__rows + __columns];
#pragma unroll 1
    for (int __line = 0; __line < __rows + __columns; ++__line) {
      int __column = __line - __rows;
      _Word __own = __column < 0 ? ((const _Word *)__a.x)[__step / 4 * __rows + __line]
                                 : ((const _Word *)__b.x)[__step / 4 * (_Nn / 8) + __column / 2];
      int __group = __column < 0 ? __lane() / 4 : __lane() % 4 * 2 + __column % 2;
      __words[__line] = __shfl_sync(0xffffffffu, __own, __group * 4 + __step % 4);
    }
    for (int __i = 0; __i < __c.num_elements; ++__i) {
      _Word __of_a = __words[__i / 2 % __rows], __of_b = __words[__rows + __i / 2 / __rows * 2 + __i % 2];
      for (int __k = 0; __k < __run; ++__k) {
        __sums[__i] += __factor(__type, __of_a, __k) * __factor(__type, __of_b, __k);
      }
    }
  }
  for (int __i = 0; __i < __d.num_elements; ++__i) __keep(__d.x[__i], __sums[__i], __overflow);
}

}  // namespace wmma
}  // namespace nvcuda

#endif
