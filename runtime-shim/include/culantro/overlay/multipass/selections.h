// Selection, partition and the removal of repeats, as problems for `compact`.
#pragma once

#include "compact.h"

namespace culantro::multipass {

// A test says whether to select item i, which it is also given.
template <class Predicate> struct ItemPasses {
  Predicate predicate;

  template <class Item> __device__ bool operator()(Index, Item& item) {
    return static_cast<bool>(predicate(item));
  }
};

struct IsTrue {
  template <class Flag> __device__ bool operator()(Flag& flag) { return static_cast<bool>(flag); }
};

template <class Flag, class Flags, class Predicate> struct FlagPasses {
  Flags flags;
  Predicate predicate;

  template <class Item> __device__ bool operator()(Index i, Item&) {
    Flag flag = converted<Flag>(flags[i]);
    return static_cast<bool>(predicate(flag));
  }
};

// In place, an earlier batch may have stored to item i - 1, but only the value that it had.
template <class Input, class Equal> struct StartsRun {
  Input input;
  Equal equal;

  template <class Item> __device__ bool operator()(Index i, Item& item) {
    if (i == 0) return true;
    Item previous = converted<Item>(input[i - 1]);
    return !equal(previous, item);
  }
};

template <class Value, class Input, class Test, class Output, class Count> struct Select {
  using Item = Value;
  static constexpr int parts = 1;
  Input input;
  Test test;
  Output output;
  Count count;

  __device__ int classify(Index i, Item& item) {
    item = input[i];
    return !test(i, item);
  }

  __device__ void store(int, Index rank, Item& item) { *(output + rank) = item; }
  __device__ void finish(int, Index total) { *count = total; }
};

// The rejected items go to `rejected[start]`, and on from there by `step`.
template <class Value, class Input, class Test, class Selected, class Rejected, class Count>
struct Partition {
  using Item = Value;
  static constexpr int parts = 2;
  Input input;
  Test test;
  Selected selected;
  Rejected rejected;
  Index start, step;
  Count count;

  __device__ int classify(Index i, Item& item) {
    item = input[i];
    return !test(i, item);
  }

  __device__ void store(int part, Index rank, Item& item) {
    if (part == 0) selected[rank] = item;
    else rejected[start + rank * step] = item;
  }

  __device__ void finish(int part, Index total) {
    if (part == 0) *count = total;
  }
};

template <class Value, class Input, class IsFirst, class IsSecond, class First, class Second,
          class Rest, class Counts>
struct ThreeWayPartition {
  using Item = Value;
  static constexpr int parts = 3;
  Input input;
  IsFirst is_first;
  IsSecond is_second;
  First first;
  Second second;
  Rest rest;
  Counts counts;

  __device__ int classify(Index i, Item& item) {
    item = input[i];
    return is_first(item) ? 0 : is_second(item) ? 1 : 2;
  }

  __device__ void store(int part, Index rank, Item& item) {
    if (part == 0) first[rank] = item;
    else if (part == 1) second[rank] = item;
    else rest[rank] = item;
  }

  __device__ void finish(int part, Index total) {
    if (part < 2) counts[part] = total;
  }
};

template <class Key, class Value> struct KeyAndValue {
  Key key;
  Value value;
};

template <class Key, class Value, class Keys, class Values, class Equal, class KeysOut,
          class ValuesOut, class Count>
struct UniqueByKey {
  using Item = KeyAndValue<Key, Value>;
  static constexpr int parts = 1;
  StartsRun<Keys, Equal> starts_run;
  Values values;
  KeysOut keys_out;
  ValuesOut values_out;
  Count count;

  __device__ int classify(Index i, Item& item) {
    item.key = starts_run.input[i];
    item.value = values[i];
    return !starts_run(i, item.key);
  }

  __device__ void store(int, Index rank, Item& item) {
    keys_out[rank] = item.key;
    values_out[rank] = item.value;
  }

  __device__ void finish(int, Index total) { *count = total; }
};

}  // namespace culantro::multipass
