// The algorithms that give one result for each run of equal keys.
#pragma once

#include "scan.h"

namespace culantro::multipass {

template <class Key, class Keys, class Equal> struct Runs {
  Keys keys;
  Equal equal;
  Index n;

  __device__ Key key(Index i) { return converted<Key>(keys[i]); }

  __device__ bool ends_at(Index i) {
    if (i + 1 == n) return true;
    Key own = key(i), next = key(i + 1);
    return !equal(own, next);
  }
};

// Of some items in one batch: the sum of their last run, and how many runs end among them.
template <class Accumulator> struct RunSums {
  Accumulator sum;
  // Twice that number, and one more if a run ends at the last item.
  unsigned marks;

  __device__ unsigned ends() const { return marks / 2; }
  __device__ unsigned is_closed() const { return marks % 2; }
};

template <class Key, class Accumulator> struct RunTotal {
  Key key;
  Accumulator sum;
};

// What a batch leaves for the next.
template <class Accumulator> struct RunProgress {
  RunSums<Accumulator> last;
  Index runs;
};

// Scans one batch, and stores the runs that end in it. As in CUB, a run's key is its last.
template <class Key, class Accumulator, class KeyRuns, class Values, class Operator>
struct SumRuns {
  using State = RunSums<Accumulator>;
  KeyRuns runs;
  Values values;
  Operator op;
  Index begin, end;
  RunTotal<Key, Accumulator>* totals;
  RunProgress<Accumulator>*earlier, *later;

  __device__ State load(Index i) {
    return State{converted<Accumulator>(values[begin + i]), runs.ends_at(begin + i) ? 3u : 0u};
  }

  __device__ State seed(State first) {
    if (begin > 0 && !earlier->last.is_closed()) first.sum = op(earlier->last.sum, first.sum);
    return first;
  }

  __device__ State combine(State a, State b) {
    if (!a.is_closed() && b.ends() == b.is_closed()) b.sum = op(a.sum, b.sum);
    b.marks += 2 * a.ends();
    return b;
  }

  __device__ void store(Index i, State, State through) {
    if (through.is_closed()) {
      totals[through.ends() - 1].key = runs.key(begin + i);
      totals[through.ends() - 1].sum = through.sum;
    }
    if (begin + i + 1 == end) {
      later->last = through;
      later->runs = (begin > 0 ? earlier->runs : 0) + through.ends();
    }
  }
};

template <class Key, class Accumulator, class KeysOut, class SumsOut, class Count>
struct MoveRuns {
  RunTotal<Key, Accumulator>* totals;
  RunProgress<Accumulator>* progress;
  KeysOut keys_out;
  SumsOut sums_out;
  Count count;
  bool is_empty, is_last;

  __device__ void operator()(Index i) {
    const Index runs = is_empty ? 0 : progress->runs, own = is_empty ? 0 : progress->last.ends();
    if (i < own) {
      keys_out[runs - own + i] = totals[i].key;
      sums_out[runs - own + i] = totals[i].sum;
    }
    if (i == 0 && is_last) *count = runs;
  }
};

// The results pass through temporary storage, a batch at a time, so they may overwrite the input.
template <class Key, class Accumulator, class Keys, class Values, class KeysOut, class SumsOut,
          class Count, class Equal, class Operator>
cudaError_t sum_runs(Call& call, Keys keys, Values values, KeysOut keys_out, SumsOut sums_out,
                     Count count, Equal equal, Operator op, Index n) {
  using Total = RunTotal<Key, Accumulator>;
  const Index batch = lesser(n, batch_length(call, sizeof(Total)));
  const Scanner<RunSums<Accumulator>> scanner(call, batch);
  Total* totals = call.take<Total>(batch);
  RunProgress<Accumulator>* progress = call.take<RunProgress<Accumulator>>(2);
  if (!call.is_ready()) return call.answer();

  for (Index begin = 0, turn = 0;; turn ^= 1) {
    const Index end = lesser(begin + batch, n);
    const SumRuns<Key, Accumulator, Runs<Key, Keys, Equal>, Values, Operator> sum{
        {keys, equal, n}, values, op, begin, end, totals, progress + (turn ^ 1), progress + turn};
    CULANTRO_MULTIPASS_TRY(scanner.run(sum, end - begin));
    const MoveRuns<Key, Accumulator, KeysOut, SumsOut, Count> move{
        totals, progress + turn, keys_out, sums_out, count, n == 0, end == n};
    CULANTRO_MULTIPASS_TRY(for_each_index(call, move, greater<Index>(end - begin, 1)));
    if (end == n) return cudaSuccess;
    begin = end;
  }
}

// Of some items: how many runs of two or more end among them, and where their last run starts.
struct LongRuns {
  Index ends, start;
};

// The scan has one more item than the keys, which stores the count.
template <class KeyRuns, class Offsets, class Lengths, class Count> struct FindLongRuns {
  using State = LongRuns;
  KeyRuns runs;
  Offsets offsets;
  Lengths lengths;
  Count count;

  __device__ State load(Index i) {
    const bool starts = i == 0 || runs.ends_at(i - 1);
    return State{!starts && runs.ends_at(i), starts ? i : 0};
  }

  __device__ State seed(State first) { return first; }

  __device__ State combine(State a, State b) {
    return State{a.ends + b.ends, greater(a.start, b.start)};
  }

  __device__ void store(Index i, State before, State through) {
    if (i > 0 && through.ends > before.ends) {
      offsets[before.ends] = through.start;
      lengths[before.ends] = i + 1 - through.start;
    }
    if (i == runs.n) *count = through.ends;
  }
};

template <class Key, class Keys, class Offsets, class Lengths, class Count, class Equal>
cudaError_t find_long_runs(Call& call, Keys keys, Offsets offsets, Lengths lengths, Count count,
                           Equal equal, Index n) {
  const Scanner<LongRuns> scanner(call, n + 1);
  if (!call.is_ready()) return call.answer();
  using Problem = FindLongRuns<Runs<Key, Keys, Equal>, Offsets, Lengths, Count>;
  return scanner.run(Problem{{keys, equal, n}, offsets, lengths, count}, n + 1);
}

}  // namespace culantro::multipass
