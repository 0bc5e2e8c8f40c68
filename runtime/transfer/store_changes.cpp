#include "transfer/store_changes.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstring>

namespace lambent::detail {
namespace {

constexpr std::size_t line_bytes = 64;
constexpr std::size_t lookahead_bytes = 2048;  // the processor's own prefetcher stops at each page

// Without `before`, `after` has the flips.
struct Changes {
  std::byte* to;
  const std::byte* before;
  const std::byte* after;

  void store_byte(std::size_t at) const { to[at] = before != nullptr ? after[at] : to[at] ^ after[at]; }
  void store_bytes(std::size_t begin, std::size_t end) const {
    for (std::size_t at = begin; at < end; ++at) {
      if (after[at] != (before != nullptr ? before[at] : std::byte{0})) store_byte(at);
    }
  }
  void prefetch(std::size_t at, std::size_t end) const {
    if (at + lookahead_bytes < end)
      __builtin_prefetch((before != nullptr ? before : after) + at + lookahead_bytes, 0, 2);
  }
  // Where one line has changed, the next ones probably have.
  void prefetch_destination(std::size_t at, std::size_t end) const {
    if (at + lookahead_bytes < end) __builtin_prefetch(to + at + lookahead_bytes, 0, 2);
  }
};

#ifdef __x86_64__
[[gnu::target("avx512bw")]] void store_lines_with_avx512(Changes changes, std::size_t begin, std::size_t end) {
  for (std::size_t at = begin; at < end; at += line_bytes) {
    changes.prefetch(at, end);
    const __m512i after = _mm512_loadu_si512(changes.after + at);
    const __mmask64 changed = _mm512_cmpneq_epi8_mask(
        after, changes.before != nullptr ? _mm512_loadu_si512(changes.before + at) : _mm512_setzero_si512());
    if (changed == 0) continue;
    changes.prefetch_destination(at, end);
    _mm512_mask_storeu_epi8(changes.to + at, changed,
                            changes.before != nullptr ? after : after ^ _mm512_load_si512(changes.to + at));
  }
}

[[gnu::target("avx2")]] void store_words_with_avx2(Changes changes, std::size_t begin, std::size_t end) {
  for (std::size_t at = begin; at < end; at += sizeof(__m256i)) {
    changes.prefetch(at, end);
    const __m256i after = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(changes.after + at));
    const __m256i kept = _mm256_cmpeq_epi32(
        after, changes.before != nullptr ? _mm256_loadu_si256(reinterpret_cast<const __m256i*>(changes.before + at))
                                         : _mm256_setzero_si256());
    const int kept_bytes = _mm256_movemask_epi8(kept);
    if (kept_bytes == -1) continue;
    changes.prefetch_destination(at, end);
    auto* place = reinterpret_cast<__m256i*>(changes.to + at);
    const __m256i words = changes.before != nullptr ? after : after ^ _mm256_load_si256(place);
    kept_bytes == 0 ? _mm256_store_si256(place, words)
                    : _mm256_maskstore_epi32(reinterpret_cast<int*>(place), ~kept, words);
  }
}

void store_lines_with_sse2(Changes changes, std::size_t begin, std::size_t end) {
  const auto vector_at = [](const std::byte* place) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(place));
  };
  for (std::size_t at = begin; at < end; at += sizeof(__m128i)) {
    const __m128i after = vector_at(changes.after + at);
    const __m128i kept =
        _mm_cmpeq_epi8(after, changes.before != nullptr ? vector_at(changes.before + at) : _mm_setzero_si128());
    unsigned changed = ~_mm_movemask_epi8(kept) & 0xffff;
    if (changed == 0xffff) {
      _mm_store_si128(reinterpret_cast<__m128i*>(changes.to + at),
                      changes.before != nullptr ? after : after ^ vector_at(changes.to + at));
      continue;
    }
    for (; changed != 0; changed &= changed - 1) changes.store_byte(at + std::countr_zero(changed));
  }
}

void store_lines(Changes changes, std::size_t begin, std::size_t end, bool in_words) {
  if (__builtin_cpu_supports("avx512bw")) {
    store_lines_with_avx512(changes, begin, end);
  } else if (in_words && __builtin_cpu_supports("avx2")) {
    store_words_with_avx2(changes, begin, end);
  } else {
    store_lines_with_sse2(changes, begin, end);
  }
}
#else
// Without masked stores, a word is written whole only if all its bytes have changed, or belong to one element.
void store_lines(Changes changes, std::size_t begin, std::size_t end, bool in_words) {
  const auto word_at = [](const std::byte* place) {
    std::uint32_t word = 0;
    std::memcpy(&word, place, sizeof word);
    return word;
  };
  for (std::size_t at = begin; at < end; at += sizeof(std::uint32_t)) {
    const std::uint32_t after = word_at(changes.after + at);
    const std::uint32_t flips = changes.before != nullptr ? after ^ word_at(changes.before + at) : after;
    if (flips == 0) continue;
    const bool keeps_a_byte = ((flips - 0x01010101) & ~flips & 0x80808080) != 0;
    if (keeps_a_byte && !in_words) {
      changes.store_bytes(at, at + sizeof flips);
    } else {
      const std::uint32_t word = changes.before != nullptr ? after : flips ^ word_at(changes.to + at);
      std::memcpy(changes.to + at, &word, sizeof word);
    }
  }
}
#endif

void store_all(Changes changes, std::size_t bytes, bool in_words) {
  const std::size_t begin = std::min(bytes, -reinterpret_cast<std::uintptr_t>(changes.to) % line_bytes);
  const std::size_t end = bytes - (bytes - begin) % line_bytes;
  changes.store_bytes(0, begin);
  store_lines(changes, begin, end, in_words);
  changes.store_bytes(end, bytes);
}

}  // namespace

void store_changes(HostRange to, const std::byte* before, const std::byte* after, bool in_words) {
  store_all({static_cast<std::byte*>(to.data()), before, after}, to.size(), in_words);
}

void store_flips(HostRange to, const std::byte* flips, bool in_words) {
  store_all({static_cast<std::byte*>(to.data()), nullptr, flips}, to.size(), in_words);
}

}  // namespace lambent::detail
