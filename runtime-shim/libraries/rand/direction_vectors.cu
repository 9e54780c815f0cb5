// Expands Joe and Kuo's numbers into direction vectors, by Sobol's recurrence.
#include "direction_vectors.h"

#include "generator.h"
#include "joe_kuo_numbers.h"

namespace culantro::rand {
namespace {

class Base64Bits {
 public:
  explicit Base64Bits(const char* text) : text(text) {}

  unsigned take(int count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; held < count; ++text) {
      if (*text == '\n') continue;
      bits = bits << 6 | (strchr(digits, *text) - digits);
      held += 6;
    }
    held -= count;
    return bits >> held & ((1u << count) - 1);
  }

 private:
  const char* text;
  unsigned bits = 0;
  int held = 0;
};

template <class Word, size_t bits> Status get_all(Word (**vectors)[bits], bool known_set) {
  if (!known_set) return CURAND_STATUS_OUT_OF_RANGE;
  if (!vectors) return CURAND_STATUS_NOT_INITIALIZED;
  return unless_out_of_memory([&] {
    static std::vector<Word> all = direction_vectors<Word>(most_dimensions);
    *vectors = reinterpret_cast<Word(*)[bits]>(all.data());
    return success;
  });
}

}  // namespace

template <class Word> std::vector<Word> direction_vectors(unsigned dimensions) {
  constexpr int bits = 8 * sizeof(Word);
  std::vector<Word> vectors(dimensions * bits);
  for (int k = 0; k < bits; ++k) vectors[k] = Word(1) << (bits - 1 - k);
  Base64Bits numbers(joe_kuo_numbers);
  unsigned polynomial = 1;
  for (unsigned dimension = 1; dimension < dimensions; ++dimension) {
    Word* v = &vectors[dimension * bits];
    polynomial += 2 * numbers.take(8);
    const int degree = 31 - __builtin_clz(polynomial);
    for (int k = 0; k < degree; ++k) v[k] = Word(2 * numbers.take(k) + 1) << (bits - 1 - k);
    for (int k = degree; k < bits; ++k) {
      Word next = v[k - degree] >> degree;
      for (int term = 0; term < degree; ++term) {
        next ^= v[k - degree + term] * (polynomial >> term & 1);
      }
      v[k] = next;
    }
  }
  return vectors;
}

template std::vector<unsigned> direction_vectors(unsigned);
template std::vector<Wide> direction_vectors(unsigned);

}  // namespace culantro::rand

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t* vectors[],
                                           curandDirectionVectorSet_t set) {
  return culantro::rand::get_all(vectors, set == CURAND_DIRECTION_VECTORS_32_JOEKUO6);
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t* vectors[],
                                           curandDirectionVectorSet_t set) {
  return culantro::rand::get_all(vectors, set == CURAND_DIRECTION_VECTORS_64_JOEKUO6);
}

// NVIDIA's tables are its own, and any others would give other numbers.
curandStatus_t curandGetScrambleConstants32(unsigned**) { return CURAND_STATUS_TYPE_ERROR; }
curandStatus_t curandGetScrambleConstants64(unsigned long long**) { return CURAND_STATUS_TYPE_ERROR; }
