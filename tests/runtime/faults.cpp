// An item that fails becomes a kernel_error, and work goes on afterwards.
#include "support/helpers.hpp"

#include <stdexcept>

namespace {

using Faults = OnDevice;

TEST_F(Faults, TheErrorNamesTheItemTheLineAndTheDevice) {
  std::vector<int> out(1000);
  int bad = 777;
  const int throw_line = __LINE__ + 2;
  const auto body = [&](int i) {
    if (i == bad) throw std::runtime_error("too hot");
    out[i] = i;
  };
  const int launch_line = __LINE__ + 1;
  const std::string message = thrown<lm::kernel_error>([&] { lm::parallel_for(queue, 1000, body); });
  EXPECT_THAT(message, mentions("item 777", device.id(), "faults.cpp:" + std::to_string(launch_line)));
  if (device.backend() == lm::backend::host) {
    EXPECT_THAT(message, mentions("too hot"));
  } else {
    EXPECT_THAT(message, mentions("faults.cpp:" + std::to_string(throw_line)));
  }

  bad = -1;
  lm::parallel_for(queue, 1000, body);
  EXPECT_EQ(out, counting(1000));
  EXPECT_EQ(queue.stats().launches, 2U);
}

TEST_F(Faults, TheIndexHasEveryDimension) {
  const std::vector<int> table(3, 1);
  const lm::buffer<int, 3> out(4, 5, 6);
  const auto body = [&](int z, int y, int x) { out(z, y, x) = table.at(z == 3 && y == 1 && x == 4 ? 9 : 0); };
  EXPECT_THAT(thrown<lm::kernel_error>([&] { lm::parallel_for(queue, lm::range{4, 5, 6}, body); }),
              mentions("(3, 1, 4)"));
}

TEST_F(Faults, WhatTheKernelOnlyReadsIsIntact) {
  const lm::buffer<int> in(counting(100)), out(100);
  const auto body = [=](int i) {
    if (in[i] == 50) throw 50;
    out[i] = in[i];
  };
  EXPECT_THAT(thrown<lm::kernel_error>([&] { lm::parallel_for(queue, 100, body).wait(); }), mentions("item 50"));
  EXPECT_EQ(in.to_vector(), counting(100));
  lm::parallel_for(queue, 50, body);
  EXPECT_EQ(out.subspan(0, 50).to_vector(), counting(50));
}

TEST_F(Faults, ASubspanPastTheEndStopsTheItem) {
  const lm::buffer<int> cells(40);
  const auto body = [=](int row) { cells.subspan(row * 4, 4)[1] = row; };
  lm::parallel_for(queue, 10, body);
  EXPECT_EQ(cells.read()[37], 9);
  EXPECT_THAT(thrown<lm::kernel_error>([&] { lm::parallel_for(queue, 11, body).wait(); }), mentions("item 10"));
}

}  // namespace
