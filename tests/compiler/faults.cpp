// `assert`, `throw` and the standard library's checks stop an item and become a kernel_error.
#undef NDEBUG
#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cassert>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>

namespace {

namespace lm = lambent;

bool on_host() { return lm::default_queue().device().backend() == lm::backend::host; }

// On `host` the line is the launch's, and the text is the exception's own.
void expect_fault(const auto& extent, const auto& body, const std::string& item, int line, const std::string& what) {
  try {
    lm::parallel_for(extent, body);
    ADD_FAILURE() << "no kernel_error";
  } catch (const lm::kernel_error& error) {
    std::string message = error.what();
    EXPECT_NE(message.find(item), std::string::npos) << message;
    if (on_host()) return;
    EXPECT_NE(message.find("faults.cpp:" + std::to_string(line)), std::string::npos) << message;
    EXPECT_NE(message.find(what), std::string::npos) << message;
  }
}

TEST(Faults, LibraryChecksNameTheUsersLine) {
  std::vector<int> in(100, 1), out(5000);
  expect_fault(5000, [&](int i) { out[i] = in.at(i == 4321 ? 100 : 0); }, "4321", __LINE__, "std::out_of_range");
  auto maybe = [](int i) { return i == 977 ? std::nullopt : std::optional(i); };
  expect_fault(1000, [&](int i) { out[i] = maybe(i).value(); }, "977", __LINE__, "bad_optional_access");
  auto either = [](int i) { return i == 613 ? std::variant<int, float>(1.f) : i; };
  expect_fault(1000, [&](int i) { out[i] = std::get<int>(either(i)); }, "613", __LINE__, "bad_variant_access");
}

TEST(Faults, EachSiteIsToldApart) {
  const int line = __LINE__;
  for (int mode : {0, 1}) {
    auto body = [mode](int i) {
      if (i == 707 && mode == 0) throw std::domain_error("negative mass");
      if (i == 707) throw 5;
    };
    expect_fault(1000, body, "707", line + 3 + mode, mode == 0 ? "std::domain_error(\"negative mass\")" : "threw int");
  }
}

constexpr int line_of_fail = __LINE__ + 1;
void fail(const std::string& why) { throw std::runtime_error("failed: " + why); }

TEST(Faults, CodeThatOnlyBuildsTheMessageIsDropped) {
  const int line = __LINE__;
  auto in_steps = [](int i) {
    if (i != 811) return;
    std::string message = "item ";
    for (int k = 0; k < 3; ++k) message += std::to_string(i + k);
    throw std::runtime_error(message);
  };
  expect_fault(1000, in_steps, "811", line + 5, "std::runtime_error");
  expect_fault(
      1000,
      [](int i) {
        if (i == 812) fail("item " + std::to_string(i));
      },
      "812", line_of_fail, "std::runtime_error");
}

TEST(Faults, NameEveryIndex) {
  auto body = [](int z, int y, int x) { (void)std::array<int, 1>{}.at(z == 11 && y == 22 && x == 33); };
  expect_fault(lm::range{12, 23, 34}, body, "11, 22, 33", __LINE__ - 1, "std::out_of_range");
}

TEST(Faults, AssertionsQuoteTheirCondition) {
  if (on_host()) GTEST_SKIP() << "assert aborts on host";
  expect_fault(1000, [](int i) { assert(i != 999); }, "999", __LINE__, "i != 999");
}

TEST(Faults, LeaveInputsIntactAndTheQueueUsable) {
  lm::buffer<int> in(std::vector<int>(300, 4)), out(300);
  int bad = 250;
  auto body = [&](int i) {
    if (i == bad) throw std::logic_error("bad");
    out[i] = in[i] + 1;
  };
  EXPECT_THROW(lm::parallel_for(300, body).wait(), lm::kernel_error);
  bad = -1;
  lm::parallel_for(300, body).wait();
  EXPECT_EQ(in.to_vector(), std::vector<int>(300, 4));
  EXPECT_EQ(out.to_vector(), std::vector<int>(300, 5));
}

}  // namespace
