// The work that Lambent and each of its peers does, in the peer's usual way, on data that is already on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace benchmarks {

// All are random, and of the same length.
struct Inputs {
  std::vector<std::uint32_t> words;
  std::vector<float> a, b;  // small integers
};

struct Job {
  std::function<void()> run;  // returns once the work is done, and a single result has reached the host
  std::function<double()> result;
  std::function<void()> reset = [] {};  // before each run, untimed
};

using Jobs = std::map<std::string, Job>;

inline constexpr int matrix_side = 4096;  // the matrices are the first elements of `a` and `b`

// Ends a run or a segment after about `mean` elements.
inline std::vector<std::uint32_t> keys_in_runs(const Inputs& inputs, std::uint32_t mean) {
  std::vector<std::uint32_t> keys(inputs.words.size());
  for (std::size_t i = 1; i < keys.size(); ++i) keys[i] = keys[i - 1] + (inputs.words[i] % mean == 0 ? 1 : 0);
  return keys;
}

inline std::vector<int> offsets_of_segments(const Inputs& inputs, std::uint32_t mean) {
  std::vector<int> offsets{0};
  for (std::size_t i = 1; i <= inputs.words.size(); ++i) {
    if (i == inputs.words.size() || inputs.words[i] % mean == 0) offsets.push_back(int(i));
  }
  return offsets;
}

inline constexpr std::uint32_t mean_run = 16, mean_segments[] = {8, 256, 16384};

// Stands for an array's contents, or its first `count` words.
template <class T>
double digest(const std::vector<T>& values, std::size_t count = SIZE_MAX) {
  static_assert(sizeof(T) % 4 == 0);
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < values.size() * sizeof(T) / 4 && i < count; ++i) {
    std::uint32_t word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(values.data()) + 4 * i, sizeof word);
    hash = (hash + word) * 0x9e3779b97f4a7c15 + 1;
  }
  return static_cast<double>(hash >> 11);
}

Jobs lambent_jobs(const Inputs& inputs);
Jobs cub_jobs(const Inputs& inputs);
Jobs boost_compute_jobs(const Inputs& inputs, void* opencl_queue);
Jobs standard_jobs(const Inputs& inputs);

}  // namespace benchmarks
