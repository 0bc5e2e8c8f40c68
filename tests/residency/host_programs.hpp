// What the random host programs of write_programs.py work on. Each observes values as it goes, and must observe the
// same with its launches on any device as on `host`.
#pragma once

#include "foreign.hpp"

#include <lambent/lambent.hpp>

#include <algorithm>
#include <atomic>
#include <csetjmp>
#include <cstring>
#include <memory_resource>
#include <numeric>
#include <thread>
#include <vector>

namespace lm = lambent;

using u32 = std::uint32_t;
using foreign::Numbers;

// Large enough to stay on a device, and small enough that malloc reuses the addresses.
inline constexpr int vector_count = 5000, span_count = 17000, row_count = 40;

struct Cell {
  u32 mass;
  std::uint16_t tag;
  std::vector<u32> neighbours;
};

struct State {
  explicit State(const lm::queue& queue);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  const lm::queue& queue;
  const lm::queue &second_queue, &cpu;
  std::vector<u32> a, b, c;
  std::vector<std::vector<u32>> rows;
  std::vector<Cell> cells;
  Numbers allocated, newed, global;  // by malloc, by new[], and not at all
  std::pmr::unsynchronized_pool_resource pool{{0, 1 << 17}};
  Numbers pooled;
  foreign::SharedMapping shared{span_count};
  lm::buffer<u32> buffer;

  u32 seen = 0;
  void see(u32 value) { seen = (seen ^ value) * 16777619 + 1; }
};

// The launches, of which `kind` picks one. They are in another file.
lm::event change(const lm::queue& queue, int kind, std::vector<u32>& to, const std::vector<u32>& from, u32 salt);
lm::event change(const lm::queue& queue, int kind, Numbers to, Numbers from, u32 salt);
void change_buffer(State& state, int kind, std::vector<u32>& other, u32 salt);
void change_nested(State& state, const lm::queue& queue, int kind, std::vector<u32>& other, u32 salt);
u32 run_algorithm(const lm::queue& queue, int kind, std::vector<u32>& to, const std::vector<u32>& from);

const foreign::Reader& checked_reader();

// Uses the numbers when it is told to, with nothing but atomics in between.
class Helper {
 public:
  explicit Helper(Numbers numbers);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() { thread_.join(); }

  u32 sum_and_add() {
    stage_.store(1, std::memory_order_release);
    while (stage_.load(std::memory_order_acquire) != 2) {
    }
    return sum_;
  }

 private:
  std::atomic<int> stage_ = 0;
  u32 sum_ = 0;
  std::thread thread_;
};

template <class Work>
u32 called_back(Numbers numbers, Work work) {
  return foreign::sum_after(numbers, [](void* state) { (*static_cast<Work*>(state))(); }, &work);
}

[[gnu::noinline]] void apart(auto&& work) { work(); }

struct Program {
  Program(int seed, void (*run)(State&));
};
