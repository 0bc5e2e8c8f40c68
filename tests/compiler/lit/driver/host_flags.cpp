// The host's settings do not leak into kernels, and Lambent's do not leak into the object file.
// RUN: %compile -O2 && llvm-readelf --sections %t.o | FileCheck %s --implicit-check-not=.debug_
// CHECK: .text
//
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// DEFINE: %{check} = %s -o program && env LAMBENT_DEVICE=cpu ./program
// RUN: lambent-c++ -O0 -g -fstack-protector-all -D_GLIBCXX_ASSERTIONS %{check}
// RUN: lambent-c++ -O3 -ffast-math -D_FORTIFY_SOURCE=2 -ffunction-sections -Wl,--gc-sections %{check}
// RUN: lambent-c++ -O2 -fno-builtin -save-temps %{check}
// RUN: %compile -O1 -fsanitize=address,undefined
// RUN: %compile -O0 -fsanitize=undefined -fno-sanitize-recover=all
// RUN: %compile -O0 -fsanitize=undefined -fsanitize-trap=all
// RUN: %compile -O1 -fprofile-instr-generate -fcoverage-mapping
// RUN: %compile -O2 -fno-exceptions -fno-rtti -finstrument-functions
// RUN: %compile -O2 -flto=thin -std=c++23
#include <lambent/lambent.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <string>

int main() {
  std::vector<float> out(100);
  lambent::parallel_for(out.size(), [&](int i) {
    std::array<float, 3> values{float(i * i), 1e6f, 2e6f};
    std::array<float, 3> copy{};
    std::memcpy(copy.data(), values.data(), sizeof(float) * (1 + i % 3));
#ifdef __cpp_exceptions
    if (out[i] < 0) throw std::runtime_error("negative at " + std::to_string(i));
#endif
    out[i] = std::sqrt(copy.at(0));
  });
  return std::abs(out[99] - 99) < 1e-3f ? 0 : 1;
}
