// A whole transform: one along each axis in turn.
#include "axis.h"

namespace culantro::fft {
namespace {

template <class T> struct Array {
  T* data;
  Strides strides;
};

// `row` is the room along the last axis.
Strides packed(const Index (&lengths)[axes], Index row) {
  return {{lengths[1] * row, row, 1, lengths[0] * lengths[1] * row}};
}

template <class T> class Typed : public Transform {
 public:
  explicit Typed(const Problem& problem) : problem_(problem) {
    std::copy_n(problem.lengths, axes, spectrum_);
    if (is_real()) spectrum_[last_axis] = spectrum_[last_axis] / 2 + 1;
    for (int axis = 0; axis < batch_axis; ++axis) {
      const bool has_gaps = problem.has_strides && problem.in.along[last_axis] > 1;
      axes_.emplace_back(problem.lengths[axis], axis < last_axis || has_gaps);
    }
  }

  ~Typed() override {
    if (table_) cudaFree(table_);
  }

  size_t work_bytes() const override {
    Index most = 0;
    for (int axis = 0; axis < batch_axis; ++axis)
      most = std::max(most, spectrum_size() / spectrum_[axis] * axes_[axis].work_in_line());
    return (middle_size() + most) * sizeof(T);
  }

  Status prepare() override {
    Table<T> table;
    // So that it is never empty.
    table.add(1);
    for (Axis<T>& axis : axes_) axis.fill(table);
    const size_t bytes = table.end() * sizeof(T);
    if (cudaMalloc(&table_, bytes)) return CUFFT_ALLOC_FAILED;
    const bool failed = cudaMemcpy(table_, table.numbers.data(), bytes, cudaMemcpyHostToDevice) ||
                        cudaStreamSynchronize(nullptr);
    return failed ? CUFFT_SETUP_FAILED : CUFFT_SUCCESS;
  }

  Status run(void* in, void* out, void* work, bool is_inverse, cudaStream_t stream) const override {
    const bool is_in_place = in == out, goes_round = is_in_place && lines_cross();
    const Array<T> input{static_cast<T*>(in), strides(problem_.in, problem_.reads_reals(), is_in_place)};
    const Array<T> output{static_cast<T*>(out), strides(problem_.out, problem_.writes_reals(), is_in_place)};
    const Array<T> apart{static_cast<T*>(work), packed(spectrum_, spectrum_[last_axis])};
    const Array<T>& middle = goes_round || problem_.writes_reals() ? apart : output;

    // Along an axis of length 1 it only copies. The axis with real numbers comes next to those.
    std::vector<int> order{last_axis};
    for (int axis : {1, 0})
      if (spectrum_[axis] > 1 || (axis == 1 && goes_round)) order.push_back(axis);
    if (problem_.writes_reals()) std::reverse(order.begin(), order.end());
    for (int axis : order) {
      Call<T> call = along(axis, axis == order.front() ? input : middle,
                           axis == order.back() ? output : middle);
      call.is_inverse = is_inverse;
      call.table = table_;
      call.work = apart.data + middle_size();
      call.stream = stream;
      FFT_TRY(axes_[axis].run(call));
    }
    return CUFFT_SUCCESS;
  }

 private:
  bool is_real() const { return problem_.reads_reals() || problem_.writes_reals(); }

  Index spectrum_size() const { return spectrum_[0] * spectrum_[1] * spectrum_[2] * spectrum_[3]; }

  // The room for the spectrum between two axes, where the output cannot hold it.
  Index middle_size() const {
    const bool has_more_axes = spectrum_[0] * spectrum_[1] > 1;
    return lines_cross() || (problem_.writes_reals() && has_more_axes) ? spectrum_size() : 0;
  }

  // Whether, in place, the output of one line could land on the input of another.
  bool lines_cross() const {
    if (!problem_.has_strides) return false;
    const Index *in = problem_.in.along, *out = problem_.out.along;
    for (int axis : {0, 1, batch_axis})
      if (spectrum_[axis] > 1 && in[axis] << problem_.writes_reals() != out[axis] << problem_.reads_reals())
        return true;
    return in[last_axis] != out[last_axis] || (is_real() && in[last_axis] > 1);
  }

  // In place, a row of packed reals has the room of its spectrum.
  Strides strides(const Strides& given, bool holds_reals, bool is_in_place) const {
    if (problem_.has_strides) return given;
    const Index reals = is_in_place ? 2 * spectrum_[last_axis] : problem_.lengths[last_axis];
    return packed(spectrum_, holds_reals ? reals : spectrum_[last_axis]);
  }

  Call<T> along(int axis, const Array<T>& from, const Array<T>& to) const {
    Call<T> call{{from.data, Storage::complex, from.strides.along[axis]},
                 {to.data, Storage::complex, to.strides.along[axis]}};
    if (axis == last_axis && is_real()) {
      call.from.storage = problem_.reads_reals() ? Storage::real : Storage::half;
      call.to.storage = problem_.reads_reals() ? Storage::half : Storage::real;
    }
    // Lines that are neighbours in memory get neighbouring numbers.
    int others[] = {(axis + 1) % axes, (axis + 2) % axes, (axis + 3) % axes};
    const auto spacing = [&](int it) { return spectrum_[it] > 1 ? from.strides.along[it] : LLONG_MAX; };
    std::sort(others, others + 3, [&](int a, int b) { return spacing(a) < spacing(b); });
    for (int i = 0; i < 3; ++i) {
      call.grid.counts[i] = spectrum_[others[i]];
      call.from.steps[i] = from.strides.along[others[i]];
      call.to.steps[i] = to.strides.along[others[i]];
    }
    return call;
  }

  Problem problem_;
  // The lengths of the complex array.
  Index spectrum_[axes];
  std::vector<Axis<T>> axes_;
  T* table_ = nullptr;
};

}  // namespace

std::unique_ptr<Transform> Transform::of(const Problem& problem) {
  if (problem.is_double()) return std::make_unique<Typed<cufftDoubleComplex>>(problem);
  return std::make_unique<Typed<cufftComplex>>(problem);
}

}  // namespace culantro::fft
