// The transform along one axis, of any length.
//
// Bluestein's algorithm serves a length n that is not smooth. Since 2jk = j² + k² - (k - j)², the
// transform is a convolution with the *chirp* exp(-pi i j² / n), which may be padded to any length.
#pragma once

#include "stockham.h"

namespace culantro::fft {

// Multiplies `count` elements of each line by `factors`, and pads them with zeros to `padded`.
template <class T> struct Product {
  Lines<T> from, to;
  Grid grid;
  unsigned count, padded;
  bool conjugates_input, conjugates_output;
  const T* factors;
};

constexpr unsigned product_threads = 256;

template <class T> __global__ void __launch_bounds__(product_threads) multiply_lines(Product<T> job) {
  const Index index = Index(blockIdx.x) * product_threads + threadIdx.x, line = index / job.padded;
  const unsigned i = index % job.padded;
  if (line >= job.grid.lines()) return;
  T value = zero<T>();
  if (i < job.count) {
    value = job.from.load(job.from.start(job.grid, line), i, job.count);
    value = conjugate_if(job.conjugates_input, value) * job.factors[i];
  }
  job.to.store(job.to.start(job.grid, line), i, job.padded, conjugate_if(job.conjugates_output, value));
}

// In place, for a power of two. It runs once for a plan, and in double whatever the device has.
inline void transform_on_host(std::vector<std::complex<double>>& x) {
  const size_t n = x.size();
  std::vector<std::complex<double>> roots(n / 2), y(n);
  for (size_t k = 0; k < n / 2; ++k) roots[k] = root(k, n);
  for (size_t done = 1; done < n; done *= 2, x.swap(y))
    for (size_t j = 0; j < n / 2; ++j) {
      const size_t k = j % done;
      const std::complex<double> turned = x[j + n / 2] * roots[k * (n / 2 / done)];
      y[2 * j - k] = x[j] + turned, y[2 * j - k + done] = x[j] - turned;
    }
}

template <class T> class Axis {
 public:
  Axis(unsigned length, bool is_strided)
      : length_(length), padded_(pad(length)), smooth_(padded_, is_strided && !convolves()) {}

  // The numbers that it needs room for, for each line.
  Index work_in_line() const { return (smooth_.work_lines() + convolves()) * padded_; }

  void fill(Table<T>& table) {
    smooth_.fill(table);
    if (!convolves()) return;
    std::vector<std::complex<double>> filter(padded_);
    chirp_ = table.end();
    for (Index j = 0; j < length_; ++j) {
      const std::complex<double> chirp = root(j * j % (2 * Index(length_)), 2 * Index(length_));
      table.add(chirp);
      filter[j] = filter[(padded_ - j) % padded_] = std::conj(chirp) / double(padded_);
    }
    transform_on_host(filter);
    for (std::complex<double> it : filter) table.add(it);
  }

  Status run(const Call<T>& call) const {
    if (!convolves()) return smooth_.run(call);
    const Lines<T> padded = Lines<T>::packed(call.work, call.grid, padded_, false);
    const T *chirp = call.table + chirp_, *filter = chirp + length_;
    const auto multiply = [&](Product<T> job) {
      return launch(multiply_lines<T>, call.grid.lines() * job.padded, product_threads,
                    product_threads, job, call.stream);
    };
    const auto transform = [&](bool is_inverse) {
      T* const rest = call.work + call.grid.lines() * padded_;
      return smooth_.run({padded, padded, call.grid, is_inverse, call.table, rest, call.stream});
    };
    FFT_TRY(multiply({call.from, padded, call.grid, length_, padded_, call.is_inverse, false, chirp}));
    FFT_TRY(transform(false));
    FFT_TRY(multiply({padded, padded, call.grid, padded_, padded_, false, false, filter}));
    FFT_TRY(transform(true));
    return multiply({padded, call.to, call.grid, length_, length_, false, call.is_inverse, chirp});
  }

 private:
  static unsigned pad(unsigned length) {
    if (is_smooth(length)) return length;
    unsigned padded = 1;
    while (padded < 2 * length - 1) padded *= 2;
    return padded;
  }

  bool convolves() const { return padded_ != length_; }

  unsigned length_, padded_;
  Stockham<T> smooth_;
  // The filter's spectrum follows it.
  size_t chirp_ = 0;
};

}  // namespace culantro::fft
