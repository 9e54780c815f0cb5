// Copies many ranges whose sizes only the device knows. Each range is cut into pieces, a scan
// numbers them, and a fixed number of teams of threads take the pieces in turn.
#pragma once

#include "scan.h"

namespace culantro::multipass {

constexpr Index piece_length = 4096;

template <class Sizes> struct NumberPieces {
  using State = Index;
  Sizes sizes;
  Index* ends;

  __device__ Index load(Index i) { return divide_up(Index(sizes[i]), Index(piece_length)); }
  __device__ Index seed(Index first) { return first; }
  __device__ Index combine(Index a, Index b) { return a + b; }
  __device__ void store(Index i, Index, Index through) { ends[i] = through; }
};

// A copier moves the items `begin` to `end` of one range, as member `rank` of a team.
template <class Sources, class Targets> struct CopyBytes {
  Sources sources;
  Targets targets;

  __device__ void operator()(Index range, Index begin, Index end, int rank, int team) {
    const char* source = static_cast<const char*>(static_cast<const void*>(sources[range]));
    char* target = static_cast<char*>(static_cast<void*>(targets[range]));
    constexpr Index word = sizeof(uint4);
    if ((reinterpret_cast<size_t>(source) | reinterpret_cast<size_t>(target)) % word == 0) {
      for (Index i = begin / word + rank; i < end / word; i += team)
        reinterpret_cast<uint4*>(target)[i] = reinterpret_cast<const uint4*>(source)[i];
      begin = end / word * word;
    }
    for (Index i = begin + rank; i < end; i += team) target[i] = source[i];
  }
};

template <class Item, class Source, class Target, class Sources, class Targets> struct CopyItems {
  Sources sources;
  Targets targets;

  __device__ void operator()(Index range, Index begin, Index end, int rank, int team) {
    Source source = sources[range];
    Target target = targets[range];
    for (Index i = begin + rank; i < end; i += team) {
      Item item = *(source + i);
      *(target + i) = item;
    }
  }
};

template <class Copier, class Sizes>
__global__ void copy_pieces_kernel(Copier copier, Sizes sizes, const Index* ends, Index ranges,
                                   int team) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x, teams = gridDim.x * blockDim.x / team;
  for (Index piece = thread / team; piece < ends[ranges - 1]; piece += teams) {
    Index range = 0;
    for (Index high = ranges - 1; range < high;) {
      const Index middle = (range + high) / 2;
      if (ends[middle] > piece) high = middle;
      else range = middle + 1;
    }
    const Index begin = (piece - (range > 0 ? ends[range - 1] : 0)) * piece_length;
    copier(range, begin, lesser(begin + piece_length, Index(sizes[range])), thread % team, team);
  }
}

template <class Copier, class Sizes>
cudaError_t batched_copy(Call& call, const Copier& copier, Sizes sizes, Index ranges) {
  const Scanner<Index> scanner(call, ranges);
  Index* ends = call.take<Index>(ranges);
  if (!call.is_ready()) return call.answer();
  if (ranges == 0) return cudaSuccess;
  CULANTRO_MULTIPASS_TRY(scanner.run(NumberPieces<Sizes>{sizes, ends}, ranges));
  const auto kernel = copy_pieces_kernel<Copier, Sizes>;
  if (call.is_cpu) return call.launch(kernel, serial_chunk_limit, 1, copier, sizes, ends, ranges, 1);
  return call.launch(kernel, 1024, block_threads, copier, sizes, ends, ranges, 32);
}

}  // namespace culantro::multipass
