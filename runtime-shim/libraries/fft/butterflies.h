// Forward transforms of a few numbers, in registers.
#pragma once

#include "lines.h"

namespace culantro::fft {

// The powers of exp(-2 pi i / n), worked out by the compiler.
template <class T, int n> struct Roots {
  Real<T> real[n] = {}, imaginary[n] = {};

  __host__ __device__ constexpr Roots() {
    for (int k = 0; k < n; ++k) {
      const double angle = -6.283185307179586476925 * (2 * k > n ? k - n : k) / n;
      // Taylor's series, from its smallest term.
      double cosine = 1, sine = 1;
      for (int term = 40; term > 0; term -= 2) {
        cosine = 1 - cosine * angle * angle / (term * (term - 1));
        sine = 1 - sine * angle * angle / (term * (term + 1));
      }
      real[k] = cosine, imaginary[k] = sine * angle;
    }
  }
};

// For a power of two, or an odd number.
template <int n, class T> __device__ __forceinline__ void butterfly(T* x) {
  static constexpr Roots<T, n> roots;
  if constexpr (n % 2 == 0) {
    T even[n / 2], odd[n / 2];
#pragma unroll
    for (int k = 0; k < n / 2; ++k) even[k] = x[2 * k], odd[k] = x[2 * k + 1];
    butterfly<n / 2>(even);
    butterfly<n / 2>(odd);
#pragma unroll
    for (int k = 0; k < n / 2; ++k) {
      T turned = odd[k];
      if (4 * k == n) turned = {turned.y, -turned.x};
      else if (k > 0) turned = turned * T{roots.real[k], roots.imaginary[k]};
      x[k] = even[k] + turned, x[k + n / 2] = even[k] - turned;
    }
  } else if constexpr (n > 1) {
    // Inputs j and n - j meet conjugate roots, as do outputs k and n - k.
    T sums[n / 2], differences[n / 2];
    const T first = x[0];
#pragma unroll
    for (int j = 1; j <= n / 2; ++j) {
      sums[j - 1] = x[j] + x[n - j], differences[j - 1] = x[j] - x[n - j];
      x[0] = x[0] + sums[j - 1];
    }
#pragma unroll
    for (int k = 1; k <= n / 2; ++k) {
      T even = first, odd = zero<T>();
#pragma unroll
      for (int j = 1; j <= n / 2; ++j) {
        even = even + roots.real[j * k % n] * sums[j - 1];
        odd = odd + roots.imaginary[j * k % n] * differences[j - 1];
      }
      x[k] = {even.x - odd.y, even.y + odd.x}, x[n - k] = {even.x + odd.y, even.y - odd.x};
    }
  }
}

}  // namespace culantro::fft
