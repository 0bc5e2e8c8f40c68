// What the runtime's tests share.
#pragma once

#include <lambent/lambent.hpp>

#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace lm = lambent;

// The message of the Error that `action` must throw.
template <class Error>
std::string thrown(auto&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

inline auto mentions(const auto&... words) { return testing::AllOf(testing::HasSubstr(words)...); }

inline std::vector<int> counting(int count, int first = 0) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

// A fresh queue on the device under test, so that its counters start at zero.
class OnDevice : public testing::Test {
 protected:
  const lm::device device = lm::device::best();
  const lm::queue queue{device};
  const bool has_own_memory = device.backend() == lm::backend::cuda || device.backend() == lm::backend::opencl;
  const bool is_simulated = device.info().name.starts_with("Oclgrind");
  const bool is_fake = device.info().name == "Fake GPU";
  const bool is_brief = is_simulated || std::getenv("LAMBENT_TEST_BRIEFLY") != nullptr;  // as under a sanitizer

  // Of the queue's work so far. `cpu` and `host` must have copied nothing.
  void expect_copied(std::uint64_t to_device, std::uint64_t to_host,
                     std::source_location where = std::source_location::current()) const {
    const testing::ScopedTrace trace(where.file_name(), static_cast<int>(where.line()), "copies");
    EXPECT_EQ(queue.stats().bytes_to_device, has_own_memory ? to_device : 0);
    EXPECT_EQ(queue.stats().bytes_to_host, has_own_memory ? to_host : 0);
  }
};
