// The kernels of kernels.hpp, from one source that is compiled with --check and without.
#pragma once

#include "../kernels.hpp"

#include <lambent/buffer.hpp>

#include <functional>
#include <string>
#include <vector>

namespace benchmarks {

struct Inputs {
  int side;  // the arrays of numbers and of bytes have side^2 and 4 side^2 elements
  lambent::buffer<float> a, b;
  lambent::buffer<std::uint8_t> bytes;
  lambent::buffer<Body> bodies;
};

struct Outputs {
  lambent::buffer<float> numbers, more_numbers;
  lambent::buffer<std::uint8_t> bytes;
  lambent::buffer<int> counts;
  lambent::buffer<unsigned> totals;
};

struct Launch {
  std::string name;
  std::function<void()> start;
};

std::vector<Launch> checked_launches(const Inputs& in, const Outputs& out);
std::vector<Launch> unchecked_launches(const Inputs& in, const Outputs& out);

}  // namespace benchmarks
