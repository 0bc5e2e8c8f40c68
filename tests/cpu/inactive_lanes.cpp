// A lane that has no item, or has taken another branch, must leave no trace: no access, no division, no fault.
#include "cpu_test.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <numeric>
#include <span>
#include <system_error>

namespace {

// One page between two that stop the program when they are touched.
class Fenced {
 public:
  Fenced() {
    if (start_ == MAP_FAILED || mprotect(start_ + page_, page_, PROT_READ | PROT_WRITE) != 0)
      throw std::system_error(errno, std::generic_category());
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(start_, 3 * page_); }

  // Holds 1, 2, 3...
  template <class T>
  std::span<T> array(std::size_t count, bool at_end) {
    const std::span all(reinterpret_cast<T*>(start_ + page_), page_ / sizeof(T));
    const std::span<T> part = at_end ? all.last(count) : all.first(count);
    std::iota(part.begin(), part.end(), T(1));
    return part;
  }

 private:
  std::size_t page_ = sysconf(_SC_PAGESIZE);
  char* start_ = static_cast<char*>(mmap(nullptr, 3 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

// Runs `item` for n indices, over arrays that end exactly where its last access does, `slack` short of n * `stride`.
template <class T>
void expect_no_stray_access(int stride, int slack, auto item) {
  Fenced first, second;
  for (const bool at_end : {false, true})
    for (const int n : {1, 2, 7, 8, 15, 16, 17, 33, 63, 64, 65, 128}) {
      const std::span<T> out = first.array<T>(n * stride - slack, at_end), in = second.array<T>(out.size(), at_end);
      std::vector<T> wanted(out.begin(), out.end());
      for (int i = 0; i < n; ++i) item(std::span(wanted), in, i, n);
      lm::parallel_for(n, [=](int i) {
        cpu_only();
        item(out, in, i, n);
      });
      ASSERT_EQ(std::vector(out.begin(), out.end()), wanted) << n << " items";
    }
}

template <class T>
class InactiveLanes : public testing::Test {};
using Sizes = testing::Types<std::uint8_t, float, std::int64_t>;
TYPED_TEST_SUITE(InactiveLanes, Sizes);

TYPED_TEST(InactiveLanes, PastTheEndOfARange) {
  expect_no_stray_access<TypeParam>(1, 0, [](auto out, auto in, int i, int n) { out[i] = in[i] + in[n - 1 - i]; });
}

TYPED_TEST(InactiveLanes, BetweenTheFieldsOfAStruct) {
  expect_no_stray_access<TypeParam>(3, 2, [](auto out, auto in, int i, int) { out[3 * i] = in[3 * i] + 1; });
  expect_no_stray_access<TypeParam>(3, 0, [](auto out, auto in, int i, int) {
    for (int k = 0; k < 3; ++k) out[3 * i + k] = in[3 * i + 2 - k];
  });
}

TYPED_TEST(InactiveLanes, AtAGuardedOrClampedNeighbour) {
  expect_no_stray_access<TypeParam>(1, 0, [](auto out, auto in, int i, int n) {
    if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];
    out[i] += in[std::max(i - 3, 0)] + in[std::min(i + 3, n - 1)] + in[(i + 5) % n];
  });
}

TYPED_TEST(InactiveLanes, ThatHaveLeftALoop) {
  expect_no_stray_access<TypeParam>(1, 0, [](auto out, auto in, int i, int n) {
    for (int k = i; k < n; k += 1 + i % 3) out[i] += in[k];
  });
}

TEST(IdleLanes, DoNotLoadFromOneAddressThatNoneOfThemReads) {
  expect_no_stray_access<int>(1, 0, [](auto out, auto in, int i, int n) {
    if (in[i] > n) out[i] = in[n] + in[-1];
  });
}

TEST(IdleLanes, DoNotDivide) {
  const auto divide = []<class T>(std::span<T> out, std::span<T> in, int i, int n) {
    const T divisor = in[i] % 3 - 1, lowest = std::numeric_limits<T>::min() + in[0] - 1;
    if (divisor > 0) out[i] = lowest / divisor + in[i] % divisor;
    if (in[i] > n) out[i] = n / (in[0] - 1);
  };
  expect_no_stray_access<int>(1, 0, divide);
  expect_no_stray_access<std::int64_t>(1, 0, divide);
}

TEST(IdleLanes, DoNotFaultOrCount) {
  expect_no_stray_access<int>(1, 0, [](auto out, auto in, int i, int n) {
    if (i >= n) throw std::out_of_range("no such item");
    if (in[i] % 3 == 0) lm::atomic_ref(out[0]) += in[i];
  });
}

}  // namespace
