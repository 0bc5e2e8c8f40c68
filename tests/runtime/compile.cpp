// lambent::compile: what a kernel says of itself, and that asking runs nothing.
#include "support/helpers.hpp"

#include <cstdlib>

namespace {

using Compile = OnDevice;

TEST_F(Compile, RunsNothingAndBuildsOnce) {
  std::vector<int> in = counting(12), out(12);
  const auto body = [&](int y, long x) { out[y * 4 + x] = in[y * 4 + x] + 1; };
  const lm::kernel_info before = lm::compile(device, body);
  EXPECT_EQ(out, std::vector<int>(12));
  EXPECT_GE(before.max_group_size(), 1);
  EXPECT_LE(before.max_group_size(), device.info().max_group_size);
  EXPECT_GE(before.preferred_group_multiple(), 1);
  EXPECT_EQ(before.required_group_size(), 0);
  EXPECT_THAT(before.source(), mentions(device.backend() == lm::backend::cuda     ? ".entry"
                                        : device.backend() == lm::backend::opencl ? "get_global_id"
                                        : device.backend() == lm::backend::cpu    ? "compile.cpp"
                                                                                  : "host compiler"));
  lm::parallel_for(queue, lm::range{3, 4}, body);
  EXPECT_EQ(out, counting(12, 1));
  EXPECT_EQ(queue.stats().launches, 1U);
  if (has_own_memory) EXPECT_GT(before.compile_time().count(), 0);
  EXPECT_EQ(lm::compile(device, body).compile_time(), before.compile_time());
}

[[noreturn]] void compile_then_launch() {
  setenv("LAMBENT_LOG", "code", 1);
  const lm::buffer<int> in(8), out(8);
  auto body = [=](int i) { out[i] = in[i] + in[7 - i]; };
  lm::compile(lm::device::best(), body);
  std::fputs("compiled", stderr);
  lm::parallel_for(8, body);
  std::exit(out.read()[0]);
}

TEST_F(Compile, ALaunchUsesWhatWasBuilt) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(compile_then_launch(), testing::ExitedWithCode(0), testing::EndsWith("compiled"));
}

TEST_F(Compile, ReportsGroupsAndLocalMemory) {
  const lm::buffer<int> out(32);
  const lm::kernel_info info = lm::compile(device, [=](lm::item<2, 4, 8> it) {
    auto& tile = it.local<int[4][8]>();
    tile[it.local_id(0)][it.local_id(1)] = out[it.global_id(1)];
    it.barrier();
    out[it.local_id(0) * 8 + it.local_id(1)] = tile[3 - it.local_id(0)][it.local_id(1)];
  });
  EXPECT_EQ(info.required_group_size(), 32);
  EXPECT_GE(info.max_group_size(), 32);
  EXPECT_GE(info.local_bytes(), sizeof(int[4][8]));
}

TEST_F(Compile, RefusesTooMuchLocalMemory) {
  const lm::buffer<int> out(2);
  const auto body = [=](lm::item<1> it) {
    auto& huge = it.local<int[1 << 24]>();
    huge[out[it.local_id()]] = 1;
    it.barrier();
    out[it.local_id()] = huge[it.local_id()];
  };
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::compile(device, body); }),
              mentions("compile.cpp", "local memory", device.id()));
}

// NVIDIA's OpenCL driver reports a limit of 256 whatever the kernel.
TEST_F(Compile, ASmallKernelRunsInGroupsOf1024) {
  if (device.info().max_group_size < 1024) GTEST_SKIP() << "the device's groups are smaller";
  const lm::buffer<int> out(1024);
  lm::parallel_for(queue, lm::nd_range{1024, 1024}, [=](lm::item<1> it) { out[it.global_id()] = it.local_id(); });
  EXPECT_EQ(out.to_vector(), counting(1024));
}

}  // namespace
