// Operations on two sorted multisets, as a selection from their stable merge. As in the standard
// library, the nth of some equal keys in one is matched with the nth in the other.
#pragma once

#include "selections.h"

namespace culantro::multipass {

// An operation is the kinds of item that it keeps.
enum SetMembers { only_in_first = 1, in_both = 2, only_in_second = 4 };

template <class Key, class Keys1, class Keys2, class Less> struct MergedSets {
  Keys1 keys1;
  Keys2 keys2;
  Index count1, count2;
  Less less;

  __device__ Key key1(Index i) { return static_cast<Key>(keys1[i]); }
  __device__ Key key2(Index i) { return static_cast<Key>(keys2[i]); }
  __device__ bool precedes(Key a, Key b) { return less(a, b); }

  // How many of the first `place` merged items come from the first set.
  __device__ Index split(Index place) {
    Index low = greater<Index>(place - count2, 0), high = lesser(place, count1);
    while (low < high) {
      const Index middle = (low + high) / 2;
      if (precedes(key2(place - 1 - middle), key1(middle))) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  // How many keys before `keys[i]` equal it. The first probe is its neighbour, as most have none.
  template <class Keys> __device__ Index repeats(Keys& keys, Index i, Key key) {
    Index low = 0, high = i;
    for (Index probe = i - 1; low < high; probe = (low + high) / 2) {
      if (precedes(static_cast<Key>(keys[probe]), key)) low = probe + 1;
      else high = probe;
    }
    return i - low;
  }

  // Finds a merged item's key, and its place in its own set. Returns its kind, or 0 for the second
  // set's copy of an item that is in both.
  __device__ int find(Index place, Key& key, Index& source) {
    const Index i = split(place), j = place - i;
    if (i < count1 && (j == count2 || !precedes(key2(j), key1(i)))) {
      key = key1(i);
      source = i;
      const Index match = j + repeats(keys1, i, key);
      return match < count2 && !precedes(key, key2(match)) ? in_both : only_in_first;
    }
    key = key2(j);
    source = j;
    const Index match = i - 1 - repeats(keys2, j, key);
    return match >= 0 && !precedes(key1(match), key) ? 0 : only_in_second;
  }
};

template <class Key, class Sets, class Output> struct SetOperation {
  using Item = Key;
  static constexpr int parts = 1;
  Sets sets;
  int kept;
  Output output;
  size_t* count;

  __device__ int classify(Index i, Item& item) {
    Index source;
    return !(sets.find(i, item, source) & kept);
  }

  __device__ void store(int, Index rank, Item& item) { output[rank] = item; }
  __device__ void finish(int, Index total) { *count = total; }
};

template <class Key, class Value, class Sets, class Values1, class Values2, class KeysOut,
          class ValuesOut>
struct SetOperationByKey {
  using Item = KeyAndValue<Key, Value>;
  static constexpr int parts = 1;
  Sets sets;
  int kept;
  Values1 values1;
  Values2 values2;
  KeysOut keys_out;
  ValuesOut values_out;
  size_t* count;

  __device__ int classify(Index i, Item& item) {
    Index source;
    const int kind = sets.find(i, item.key, source) & kept;
    if (kind == only_in_second) item.value = static_cast<Value>(values2[source]);
    else if (kind != 0) item.value = static_cast<Value>(values1[source]);
    return kind == 0;
  }

  __device__ void store(int, Index rank, Item& item) {
    keys_out[rank] = item.key;
    values_out[rank] = item.value;
  }

  __device__ void finish(int, Index total) { *count = total; }
};

}  // namespace culantro::multipass
