// Plans the stages of a transform whose length is smooth.
#pragma once

#include <algorithm>
#include <complex>
#include <vector>

#include "stage.h"

namespace culantro::fft {

// exp(-2 pi i power / n).
inline std::complex<double> root(Index power, Index n) {
  const long double angle = -2 * 3.14159265358979323846264338327950288L * power / n;
  return {double(cosl(angle)), double(sinl(angle))};
}

// The constants of a plan, which lie in one array on the device.
template <class T> struct Table {
  std::vector<T> numbers;

  void add(std::complex<double> z) { numbers.push_back({Real<T>(z.real()), Real<T>(z.imag())}); }
  size_t end() const { return numbers.size(); }
};

// One transform along an axis.
template <class T> struct Call {
  Lines<T> from, to;
  Grid grid;
  bool is_inverse;
  const T* table;
  T* work;
  cudaStream_t stream;
};

template <class T> class Stockham {
 public:
  // `is_strided` says that a line's elements are likely not to be neighbours.
  Stockham(unsigned length, bool is_strided) : length_(length) {
    // A block must take several such columns, to use all of each cache line.
    const bool fits = length <= capacity(length) / (is_strided ? 8 : 1);
    for (unsigned radix : fits ? std::vector{length} : split(length, capacity(length) / 16))
      stages_.push_back({radix});
  }

  // The copies of the lines that it needs room for.
  Index work_lines() const { return std::min<Index>(stages_.size() - 1, 2); }

  void fill(Table<T>& table) {
    for (Planned& stage : stages_) {
      stage.roots = table.end();
      unsigned done = 1, shift = 0;
      for (unsigned radix : radices)
        for (; stage.radix / done % radix == 0; done *= radix, shift += 4) {
          stage.passes |= (radix - 1) << shift;
          for (unsigned r = 1; r < radix; ++r)
            for (unsigned k = 0; k < done; ++k) table.add(root(r * k, done * radix));
        }
    }
    if (stages_.size() == 1) return;
    line_roots_ = table.end();
    while (1ull << 2 * low_bits_ < length_) ++low_bits_;
    const Index lows = Index(1) << low_bits_;
    for (Index power = 0; power < lows; ++power) table.add(root(power, length_));
    for (Index power = 0; power < length_; power += lows) table.add(root(power, length_));
  }

  // `from` and `to` may be the same lines.
  Status run(const Call<T>& call) const {
    const bool is_interleaved = call.grid.counts[0] > 1 && call.from.steps[0] < call.from.stride;
    Lines<T> from = call.from;
    unsigned done = 1;
    for (size_t i = 0; i < stages_.size(); ++i) {
      const Planned& stage = stages_[i];
      Lines<T> to = call.to;
      if (i + 1 < stages_.size())
        to = Lines<T>::packed(call.work + i % 2 * call.grid.lines() * length_, call.grid, length_,
                              is_interleaved);
      const unsigned columns = std::min(capacity(stage.radix) / stage.radix, stage_threads<T>);
      const Stage<T> job{from, to, call.grid, length_, stage.radix, done, stage.passes, columns,
                         is_interleaved, call.is_inverse, call.table + stage.roots,
                         call.table + line_roots_, low_bits_};
      FFT_TRY(launch(run_stage<T>, call.grid.lines() * (length_ / stage.radix), columns,
                     stage_threads<T>, job, call.stream));
      from = to;
      done *= stage.radix;
    }
    return CUFFT_SUCCESS;
  }

 private:
  // Those that a pass may have, in the order in which they are taken.
  static constexpr unsigned radices[] = {16, 8, 7, 5, 4, 3, 2};

  struct Planned {
    unsigned radix, passes = 0;
    size_t roots = 0;
  };

  // How many numbers a block can hold, in whole butterflies of each radix that divides a length.
  static unsigned capacity(unsigned length) {
    unsigned held = most_radix;
    for (unsigned radix : {3, 5, 7})
      if (length % radix == 0) held = std::min(held, most_radix / radix * radix);
    return held * stage_threads<T>;
  }

  // Few factors, each of few passes, and none of them past `most`.
  static std::vector<unsigned> split(unsigned length, unsigned most) {
    for (size_t count = 2;; ++count) {
      std::vector<unsigned> factors(count, 1);
      unsigned rest = length;
      for (unsigned radix : radices)
        for (; rest % radix == 0; rest /= radix) *std::min_element(factors.begin(), factors.end()) *= radix;
      if (*std::max_element(factors.begin(), factors.end()) <= most) return factors;
    }
  }

  unsigned length_, low_bits_ = 0;
  size_t line_roots_ = 0;
  std::vector<Planned> stages_;
};

}  // namespace culantro::fft
