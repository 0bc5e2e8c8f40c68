#include "algorithms/cases.hpp"

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace {

struct Effort {
  int cases;
  int most_multiple;
  int longest = 1 << 30;
};

// Oclgrind interprets every instruction. A GPU, real or simulated, needs more tiles than one look-back covers.
Effort effort_for(const lm::device& device) {
  if (device.info().name.starts_with("Oclgrind")) return {2, 1, 2100};
  if (device.info().is_gpu) return {60, 70};
  if (lm::detail::algorithms::machine_of(lm::default_queue()).is_gpu) return {14, 50};
  return {100, 5};
}

}  // namespace

void check_property(const std::vector<int>& edges, const std::function<bool(const Case&)>& holds) {
  EXPECT_TRUE(holds({0, 0, 0, 1})) << "with no elements";
  EXPECT_TRUE(holds({1, 1, 3, 2})) << "with one element";

  const Effort effort = effort_for(lm::device::best());
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  if (std::getenv("RC_PARAMS") == nullptr) {
    parameters.seed = 2024;
    parameters.maxSuccess = effort.cases;
  }
  const auto below = [](int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end)); };
  const auto property = [&] {
    const int edge = edges[below(static_cast<int>(edges.size()))];
    const int multiple = 1 + (below(2) == 0 ? 0 : below(effort.most_multiple));
    const int beyond = below(3) == 0 ? below(edge) : below(3) - 1;
    const bool is_offset = below(2) != 0;
    const Case test{static_cast<std::size_t>(std::min(edge * multiple + beyond, effort.longest)),
                    static_cast<std::size_t>(is_offset ? below(4) : 0),
                    static_cast<std::size_t>(is_offset ? below(4) : 0), scramble(below(1 << 30))};
    RC_LOG() << "size " << test.size << ", offsets " << test.in_offset << " and " << test.out_offset;
    RC_ASSERT(holds(test));
  };
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters, silent);
  if (result.is<rc::detail::SuccessResult>()) return;
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  ADD_FAILURE() << report.str();
}
