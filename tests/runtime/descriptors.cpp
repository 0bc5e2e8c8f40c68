// Descriptors that no healthy compiler makes, derived from one that it did.
#include "support/helpers.hpp"

#include <deque>
#include <span>

namespace {

namespace detail = lambent::detail;

struct Increment {
  std::span<int> cells;
  std::span<const int> steps;

  void operator()(int i) const { cells[i] += steps[i]; }
};

class Descriptors : public OnDevice {
 protected:
  Descriptors() {
    static auto& loaded = *new std::deque<void*>;  // the runtime keeps code until the process ends
    code.runtime_state = &loaded.emplace_back();
    descriptor.variants = {&code, 1};
  }

  void launch(std::span<const int> steps) {
    const Increment body{cells, steps};
    const detail::extent count{4, false};
    const std::uint64_t limit = 100;
    detail::launch(queue, {&descriptor, &body, detail::run_host_row<const Increment, int>, &count, &limit, 1,
                           std::source_location::current()});
  }

  std::vector<int> cells = counting(4);
  detail::kernel_descriptor descriptor = *detail::descriptor_of<const Increment, int>();
  detail::kernel_variant code = descriptor.first_variant_for(0);
};

TEST_F(Descriptors, AnotherVersionIsRefused) {
  for (const std::uint32_t version : {detail::descriptor_version - 1, detail::descriptor_version + 1}) {
    descriptor.version = version;
    EXPECT_THAT(thrown<lm::usage_error>([&] { launch(cells); }),
                mentions("version " + std::to_string(version), "rebuild"));
  }
}

TEST_F(Descriptors, CodeThatTheDriverRefusesGivesItsLogAndLeavesTheQueueUsable) {
  if (!has_own_memory || is_simulated) GTEST_SKIP() << "no driver builds code here, or it reports the failure as ours";
  const detail::kernel_variant healthy = code;
  code.ptx.text = ".version 6.0\n.target sm_70\n.address_size 64\n.entry broken() { bra nowhere; }\n";
  code.opencl.text = "kernel void broken(void) { goto nowhere; }";
  EXPECT_THAT(thrown<lm::build_error>([&] { launch(cells); }), mentions(device.id(), "nowhere"));
  code = healthy;
  launch(cells);
  EXPECT_EQ(cells, (std::vector{0, 2, 4, 6}));
}

TEST_F(Descriptors, DisjointCodeRunsOnlyWithoutOverlap) {
  if (device.backend() == lm::backend::host) GTEST_SKIP() << "host runs the lambda itself";
  void* never_loaded = nullptr;
  detail::kernel_variant absent{};
  absent.guard = detail::if_arrays_are_disjoint;
  absent.runtime_state = &never_loaded;
  const detail::kernel_variant variants[] = {absent, code};
  descriptor.variants = {variants, std::size(variants)};
  launch(cells);
  EXPECT_EQ(cells, (std::vector{0, 2, 4, 6}));
  EXPECT_THAT(thrown<lm::unsupported_error>([&] { launch(counting(4)); }), mentions(device.id()));
}

}  // namespace
