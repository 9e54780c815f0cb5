// Inclusive and exclusive scans, of a whole range or of each run of equal keys.
#pragma once

#include "scan.h"

namespace culantro::multipass {

// What a scan with no initial value has in its place.
struct NoInitial {};

// The initial value is read on the device, where an earlier kernel may have left it.
template <class Value, class Initial> struct InitialValue {
  Initial initial;

  __device__ Value get() {
    Value value = initial;
    return value;
  }
};

template <class Accumulator, class Operator, class Value, class Initial>
__device__ Accumulator seeded(Operator& op, InitialValue<Value, Initial>& initial, Accumulator item) {
  Accumulator start = converted<Accumulator>(initial.get());
  return converted<Accumulator>(op(start, item));
}

template <class Accumulator, class Operator>
__device__ Accumulator seeded(Operator&, NoInitial&, Accumulator item) {
  return item;
}

template <class Accumulator, bool is_inclusive, class Input, class Output, class Operator,
          class Initial>
struct PrefixSums {
  using State = Accumulator;
  Input input;
  Output output;
  Operator op;
  Initial initial;

  __device__ State load(Index i) { return converted<State>(input[i]); }
  __device__ State seed(State first) { return seeded(op, initial, first); }
  __device__ State combine(State a, State b) { return converted<State>(op(a, b)); }

  __device__ void store(Index i, State before, State through) {
    if constexpr (is_inclusive) {
      output[i] = through;
    } else {
      if (i == 0) before = initial.get();
      output[i] = before;
    }
  }
};

template <class Accumulator, bool is_inclusive, class Input, class Output, class Operator,
          class Initial>
cudaError_t prefix_sums(Call& call, Input input, Output output, Operator op, Initial initial,
                        Index n) {
  const Scanner<Accumulator> scanner(call, n);
  if (!call.is_ready()) return call.answer();
  using Problem = PrefixSums<Accumulator, is_inclusive, Input, Output, Operator, Initial>;
  return scanner.run(Problem{input, output, op, initial}, n);
}

// The output may overwrite the keys, so the runs are found before the scan starts.
template <class Key, class Keys, class Equal> struct MarkHeads {
  Keys keys;
  Equal equal;
  unsigned char* heads;

  __device__ void operator()(Index i) {
    bool is_head = true;
    if (i > 0) {
      Key previous = converted<Key>(keys[i - 1]), key = converted<Key>(keys[i]);
      is_head = !equal(previous, key);
    }
    heads[i] = is_head;
  }
};

template <class Accumulator> struct Segment {
  // Counted from the last head, if there is one.
  Accumulator sum;
  int has_head;
};

template <class Accumulator, bool is_inclusive, class Input, class Output, class Operator,
          class Initial>
struct SegmentedSums {
  using State = Segment<Accumulator>;
  const unsigned char* heads;
  Input input;
  Output output;
  Operator op;
  Initial initial;

  __device__ State load(Index i) {
    State state{converted<Accumulator>(input[i]), heads[i]};
    if (state.has_head) state.sum = seeded(op, initial, state.sum);
    return state;
  }

  __device__ State seed(State first) { return first; }

  __device__ State combine(State a, State b) {
    if (!b.has_head) b.sum = op(a.sum, b.sum);
    b.has_head |= a.has_head;
    return b;
  }

  __device__ void store(Index i, State before, State through) {
    if constexpr (is_inclusive) {
      output[i] = through.sum;
    } else {
      if (heads[i]) before.sum = initial.get();
      output[i] = before.sum;
    }
  }
};

template <class Key, class Accumulator, bool is_inclusive, class Keys, class Input, class Output,
          class Equal, class Operator, class Initial>
cudaError_t prefix_sums_by_key(Call& call, Keys keys, Input input, Output output, Equal equal,
                               Operator op, Initial initial, Index n) {
  const Scanner<Segment<Accumulator>> scanner(call, n);
  unsigned char* heads = call.take<unsigned char>(n);
  if (!call.is_ready()) return call.answer();
  if (n == 0) return cudaSuccess;
  CULANTRO_MULTIPASS_TRY(for_each_index(call, MarkHeads<Key, Keys, Equal>{keys, equal, heads}, n));
  using Problem = SegmentedSums<Accumulator, is_inclusive, Input, Output, Operator, Initial>;
  return scanner.run(Problem{heads, input, output, op, initial}, n);
}

}  // namespace culantro::multipass
