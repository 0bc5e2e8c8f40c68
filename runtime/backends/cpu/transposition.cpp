// What kernels' vector code calls to turn *runs*, each of which lies along memory, into the lanes of vectors,
// and back. The lanes of one step lie side by side in a *tile*. Elements have 1, 2, 4 or 8 bytes.
#include <lambent/detail/linkage.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#ifdef __x86_64__
#define LAMBENT_VECTOR_TARGET gnu::target("avx2")
#else
#define LAMBENT_VECTOR_TARGET
#endif

namespace lambent::detail::transposition {
namespace {

constexpr std::int64_t half_bytes = 16;  // shuffles are cheap only within each half of a register
constexpr std::int64_t cache_line = 64;
constexpr std::int64_t prefetch_distance = 512;
constexpr std::int64_t followed_runs = 8, page_bytes = 4096;
constexpr std::int64_t most_lanes = 64;

enum class Direction { to_lanes, to_runs };

// A square of elements for each half of a register.
template <class T, int Halves>
struct Block {
  static constexpr int steps = half_bytes / sizeof(T), lanes = Halves * steps;
  using Half [[gnu::vector_size(half_bytes)]] = T;
  using Vector [[gnu::vector_size(Halves * half_bytes)]] = T;

  template <int First, int... Lane>
  [[LAMBENT_VECTOR_TARGET]] static Vector zip(Vector a, Vector b, std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(a, b, (Lane % 2 * lanes + Lane / steps * steps + First + Lane % steps / 2)...);
  }

  template <int... Lane>
  [[LAMBENT_VECTOR_TARGET]] static Vector join(Half low, Half high, std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(low, high, Lane...);
  }

  template <Direction Way>
  [[LAMBENT_VECTOR_TARGET, gnu::always_inline]] static void move(std::byte* tile, std::int64_t tile_stride,
                                                                 std::byte* const* runs, std::int64_t offset) {
    constexpr std::make_integer_sequence<int, lanes> each_lane;
    Vector rows[steps];
#pragma GCC unroll 16
    for (int row = 0; row < steps; ++row) {
      if constexpr (Way == Direction::to_lanes) {
        Half low, high;
        std::memcpy(&low, runs[row] + offset, half_bytes);
        std::memcpy(&high, runs[lanes - steps + row] + offset, half_bytes);
        rows[row] = join(low, high, each_lane);
      } else {
        std::memcpy(&rows[row], tile + row * tile_stride, sizeof(Vector));
      }
    }
#pragma GCC unroll 4
    for (int width = 1; width < steps; width *= 2) {
      Vector zipped[steps];
#pragma GCC unroll 8
      for (int row = 0; row < steps / 2; ++row) {
        zipped[2 * row] = zip<0>(rows[row], rows[row + steps / 2], each_lane);
        zipped[2 * row + 1] = zip<steps / 2>(rows[row], rows[row + steps / 2], each_lane);
      }
      std::memcpy(rows, zipped, sizeof rows);
    }
#pragma GCC unroll 16
    for (int row = 0; row < steps; ++row) {
      const auto* bytes = reinterpret_cast<const std::byte*>(&rows[row]);
      if constexpr (Way == Direction::to_lanes) {
        std::memcpy(tile + row * tile_stride, bytes, sizeof(Vector));
      } else {
        std::memcpy(runs[row] + offset, bytes, half_bytes);
        if constexpr (Halves == 2) std::memcpy(runs[steps + row] + offset, bytes + half_bytes, half_bytes);
      }
    }
  }
};

template <class T, Direction Way>
[[LAMBENT_VECTOR_TARGET]] void move_one_run(std::byte* lane, std::int64_t tile_stride, std::byte* run,
                                            std::int64_t steps) {
  for (; steps > 0; --steps, lane += tile_stride, run += sizeof(T))
    Way == Direction::to_lanes ? std::memcpy(lane, run, sizeof(T)) : std::memcpy(run, lane, sizeof(T));
}

// Moves as many whole blocks of lanes as there are, and returns how many lanes that was.
template <class T, int Halves, Direction Way>
[[LAMBENT_VECTOR_TARGET, gnu::always_inline]] inline std::int64_t move_blocks(std::byte* tile, std::int64_t tile_stride,
                                                                              std::byte* const* runs,
                                                                              std::int64_t lanes, std::int64_t steps) {
  using Square = Block<T, Halves>;
  if (steps < Square::steps) return 0;
  std::int64_t first = 0;
  for (; first + Square::lanes <= lanes; first += Square::lanes) {
    std::byte* own[Square::lanes];
    std::memcpy(static_cast<void*>(own), static_cast<const void*>(runs + first), sizeof own);
    // The last block may overlap the one before it.
    for (std::int64_t step = 0, last = steps - Square::steps;; step += Square::steps) {
      if (step > last) step = last;
      Square::template move<Way>(tile + step * tile_stride + first * sizeof(T), tile_stride, own, step * sizeof(T));
      if (step == last) break;
    }
  }
  return first;
}

template <class T, Direction Way>
[[LAMBENT_VECTOR_TARGET]] void move_elements(std::byte* tile, std::int64_t tile_stride, std::byte* const* runs,
                                             std::int64_t lanes, std::int64_t steps) {
  std::int64_t done = move_blocks<T, 2, Way>(tile, tile_stride, runs, lanes, steps);
  done += move_blocks<T, 1, Way>(tile + done * sizeof(T), tile_stride, runs + done, lanes - done, steps);
  for (; done < lanes; ++done) move_one_run<T, Way>(tile + done * sizeof(T), tile_stride, runs[done], steps);
}

template <class T, Direction Way>
[[LAMBENT_VECTOR_TARGET]] void move_pieces(std::byte* tile, std::byte* const* starts, const std::int64_t* lengths,
                                           std::uint64_t active, std::int64_t lanes, std::int64_t done,
                                           std::int64_t most) {
  constexpr std::int64_t size = sizeof(T), group = Block<T, 2>::lanes;
  while (active != 0) {
    const std::int64_t first = std::countr_zero(active);
    const std::int64_t count = std::min<std::int64_t>(std::countr_one(active >> first), group);
    active &= ~(((std::uint64_t{1} << count) - 1) << first);
    std::byte* runs[group];
    std::int64_t common = most;
    for (std::int64_t lane = 0; lane < count; ++lane) {
      runs[lane] = starts[first + lane] + done * size;
      common = std::min(common, lengths[first + lane] - done);
      // The processor follows long runs by itself, if they are few.
      if (lanes <= followed_runs && lengths[first + lane] * size >= page_bytes) continue;
      for (std::int64_t ahead = 0; ahead < common * size; ahead += cache_line)
        __builtin_prefetch(runs[lane] + prefetch_distance + ahead);
    }
    move_elements<T, Way>(tile + first * size, lanes * size, runs, count, common);
    for (std::int64_t lane = 0; common < most && lane < count; ++lane) {
      move_one_run<T, Way>(tile + (common * lanes + first + lane) * size, lanes * size, runs[lane] + common * size,
                           std::min(most, lengths[first + lane] - done) - common);
    }
  }
}

void with_type_of_size(std::int64_t size, const auto& use) {
  switch (size) {
    case 1: return use(std::uint8_t{});
    case 2: return use(std::uint16_t{});
    case 4: return use(std::uint32_t{});
    default: return use(std::uint64_t{});
  }
}

}  // namespace

// For each lane whose bit is set in `active`, these move the steps of its run from `done` on, and no more than `most`.
// The tile has no gaps.
extern "C" LAMBENT_API void lambent_read_runs(std::byte* tile, std::byte* const* starts, const std::int64_t* lengths,
                                              std::uint64_t active, std::int64_t lanes, std::int64_t done,
                                              std::int64_t most, std::int64_t size) noexcept {
  with_type_of_size(
      size, [&]<class T>(T) { move_pieces<T, Direction::to_lanes>(tile, starts, lengths, active, lanes, done, most); });
}

extern "C" LAMBENT_API void lambent_write_runs(std::byte* tile, std::byte* const* starts, const std::int64_t* lengths,
                                               std::uint64_t active, std::int64_t lanes, std::int64_t done,
                                               std::int64_t most, std::int64_t size) noexcept {
  with_type_of_size(
      size, [&]<class T>(T) { move_pieces<T, Direction::to_runs>(tile, starts, lengths, active, lanes, done, most); });
}

// From at most 64 runs that are evenly spaced.
extern "C" LAMBENT_API void lambent_transpose(std::byte* tile, std::int64_t tile_stride, std::byte* first_run,
                                              std::int64_t run_stride, std::int64_t lanes, std::int64_t steps,
                                              std::int64_t size) noexcept {
  std::byte* runs[most_lanes];
  for (std::int64_t lane = 0; lane < lanes; ++lane) runs[lane] = first_run + lane * run_stride;
  with_type_of_size(size,
                    [&]<class T>(T) { move_elements<T, Direction::to_lanes>(tile, tile_stride, runs, lanes, steps); });
}

}  // namespace lambent::detail::transposition
