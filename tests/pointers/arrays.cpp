// Raw pointers into arrays. Where a bound that is too wide would matter, the array lies between guard pages.
#include "guarded.hpp"

#include <cstdlib>
#include <cstring>
#include <ranges>

namespace {

int in_a_global[700];
int* global_pointer;

class Arrays : public Pointers {
 protected:
  Arrays() { std::iota(in.begin(), in.end(), 1); }

  Guarded<int> in, out;
  const int n = in.size();
  const int* const x = in.data();
  int* const y = out.data();
};

TEST_F(Arrays, ComeFromAnywhere) {
  const auto fill = [&](int* first, int count) {
    std::span all(first, count);
    std::ranges::fill(all, 0);
    expect_as_loop(count, [=](int i) { first[i] += 3 * i + 1; }, all);
  };
  int on_stack[300];
  fill(on_stack, 300);
  fill(in_a_global, 700);
  fill(std::make_unique<int[]>(5).get(), 5);
  fill(std::unique_ptr<int, decltype(&std::free)>(static_cast<int*>(std::malloc(4 * 9001)), std::free).get(), 9001);
  fill(y, n);
  global_pointer = y;
  expect_as_loop(n, [](int i) { global_pointer[i] = -i; }, out);
}

TEST_F(Arrays, MayBeEnteredInTheMiddleOrFromOutside) {
  expect_as_loop(n, [middle = x + 500, end = y + n](int i) { end[-1 - i] = middle[i - 500]; }, out);
  expect_as_loop(n, [from_one = x - 1, to = y - 1](int i) { to[i + 1] = 2 * from_one[i + 1]; }, out);
}

TEST_F(Arrays, OnlyWhatIsReachedTravels) {
  lm::parallel_for(queue, 100, [x = x, y = y](int i) { y[i + 7] = x[i + 900]; });
  EXPECT_EQ(y[7], 901);
  expect_copied(400, 400);
}

TEST_F(Arrays, EndWhereTestsOfTheIndexEndThem) {
  const auto* x = this->x;
  int* y = this->y;
  const int n = this->n;
  expect_as_loop(
      n + 99,
      [=](int i) {
        if (i < n) y[i] = (i > 0 ? x[i - 1] : 0) + (i + 1 < n ? x[i + 1] : 0);
      },
      out);
  expect_as_loop(n, [=](int i) { y[i] = x[std::max(i - 3, 0)] - x[std::min(i + 3, n - 1)]; }, out);
  expect_as_loop(n, [=](int i) { y[i] = x[(i + 1) % n] * x[(i + n - 1) % n]; }, out);
  expect_as_loop(63, [=](int i) { y[i] = x[i * (63 - i)]; }, out);
  expect_as_loop(n, [=](int i) { y[i ^ 5] = x[__builtin_popcount(i) * 100]; }, out);
}

TEST_F(Arrays, EndWhereTheirContentsEndThem) {
  const auto* x = this->x;
  int* y = this->y;
  const int n = this->n;
  in[n - 1] = 0;
  expect_as_loop(
      n,
      [=](int i) {
        int length = 0;
        while (length < 5000 && x[i + length] != 0) ++length;
        y[i] = length;
      },
      out);
  expect_as_loop(
      n,
      [=](int i) {
        if (x[i] != 0) y[i + 1] = x[i + 1];
      },
      out);
  expect_as_loop(n, [=](int i) { y[i] = x[x[i] != 0 ? i + 1 : i - 1] + 9; }, out);
}

TEST_F(Arrays, MayBeNullOrDangleBehindATest) {
  const auto add = [&](const int* bias, bool has_more, const int* more) {
    expect_as_loop(n, [=, y = y](int i) { y[i] += 1 + (bias ? bias[i] : 0) + (has_more ? more[i] + *more : 0); }, out);
  };
  add(nullptr, false, nullptr);
  add(x, false, in.forbidden());
  add(nullptr, true, x);
  const auto add_one = [&](const int* one) {
    expect_as_loop(n, [=, x = x, y = y](int i) { y[i] += x[i] < 0 ? *one : 1; }, out);
  };
  add_one(in.forbidden());
  add_one(nullptr);
}

TEST_F(Arrays, ANullOneThatIsFollowedIsAnError) {
  int* nothing = nullptr;
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, 10, [=](int i) { nothing[i] = i; }); }),
              mentions("nothing", "null"));
}

TEST_F(Arrays, MayAliasOneAnother) {
  const auto scale = [&](const int* from, int* to, int count) {
    expect_as_loop(
        count,
        [=](int i) {
          to[i] = from[i] + 1;
          to[i] += 2 * from[i];
        },
        in);
  };
  scale(x, in.data(), n);
  scale(x, in.data() + n / 2, n / 2);
  expect_as_loop(n / 2, [even = in.data(), odd = in.data() + 1](int i) { even[2 * i] += odd[2 * i]; }, in);
  expect_as_loop(
      n - 1,
      [all = in.data(), factor = x + 4](int i) {
        if (i > 4) all[i] *= *factor;
      },
      in);
  std::vector<int> numbers = counting(200);
  expect_as_loop(100, [&numbers, upper = numbers.data() + 100](int i) { upper[i] += numbers[i]; }, numbers);
}

TEST_F(Arrays, AShiftThroughTwoOfThemIsRefused) {
  const auto shift = [&] {
    lm::parallel_for(queue, n - 1, [from = x, to = in.data() + 1](int i) { to[i] = from[i] + 1; });
  };
  EXPECT_THAT(thrown<lm::usage_error>(shift), mentions("to", "from"));
}

TEST_F(Arrays, MayBeIndexedThroughOthers) {
  Guarded<int> starts, columns(2);
  for (int row = 0; row < n; ++row) starts[row] = row < n - 1 ? 2 * row - row % 3 : columns.size();
  starts[1] = 0;
  for (int k = 0; k < columns.size(); ++k) columns[k] = k * 37 % n;
  expect_as_loop(
      n - 1,
      [start = starts.data(), column = columns.data(), x = x, y = y](int row) {
        for (int k = start[row]; k < start[row + 1]; ++k) y[row] += x[column[k]] + x[x[column[k]] - 1];
      },
      out);
  expect_as_loop(n, [column = columns.data(), y = y](int i) { y[column[i]] = i; }, out);
  const lm::buffer<int> order(counting(n));
  lm::parallel_for(queue, n, [=, n = n](int i) { order[i] = n - 1 - i; });
  on_the_device([&] { lm::parallel_for(queue, n, [order, x = x, y = y](int i) { y[i] = x[order[i]]; }); });
  EXPECT_EQ(y[0], n);
  EXPECT_EQ(y[n - 1], 1);
}

TEST_F(Arrays, TakeSharedUpdates) {
  Guarded<long> totals;
  long* last = totals.end() - 1;
  expect_as_loop(n, [x = x, last](int i) { *last += x[i]; }, totals);
  expect_as_loop(n, [x = x, last](int i) { ++last[-(x[i] % 7)]; }, totals);
  expect_as_loop(n, [x = x, before = totals.data() - 100](int i) { before[100 + x[i] % 9] += i; }, totals);
  expect_as_loop(n, [x = x, y = y](int i) { y[i % 3] = std::max(y[i % 3], x[i]); }, out);
  expect_as_loop(
      n,
      [x = x, y = y](int i) {
        const std::atomic_ref place(y[x[i] % 5]);
        for (int old = place.load(); !place.compare_exchange_weak(old, old + 2);) {
        }
      },
      out);
}

TEST_F(Arrays, MayBeComparedAndSubtracted) {
  const auto measure = [&](const int* first, const int* last, const int* special) {
    expect_as_loop(
        20,
        [=, y = y](int i) {
          int sum = 0;
          for (const int* at = first + i; at < last; at += 20) sum += at == special ? 1000 : *at;
          y[i] = sum + int(last - first) + (special == nullptr ? 7 : 0);
        },
        out);
  };
  measure(x, x + n, x + 5);
  measure(x + 100, x + 130, nullptr);
  measure(x + 3, x + 3, y);
  expect_as_loop(10, [same = y, y = y](int i) { y[i] = same == y ? same[i + 1000] + 5 : -1; }, out);
}

TEST_F(Arrays, OneThatIsOnlyCopiedKeepsItsValue) {
  std::vector<const int*> places(n);
  expect_as_loop(n, [&places, x = x](int i) { places[i] = x + i; }, places);
}

TEST_F(Arrays, MayBeChosenAtRunTime) {
  Guarded<int> other;
  std::iota(other.begin(), other.end(), -5000);
  expect_as_loop(
      n, [x = x, z = other.data() + 10, y = y](int i) { y[i] = (x[i] % 2 != 0 && i > 20 ? z - 10 : x)[i]; }, out);
  expect_as_loop(
      n,
      [x = x, z = other.data() + n, y = y](int i) {
        const int* sources[] = {x + i, z - 1 - i, x};
        y[i] = *sources[x[i] % 3];
      },
      out);
  const int* fields[] = {x, other.data(), other.forbidden()};
  expect_as_loop(n, [=, y = y](int i) { y[i] = fields[i % 2][i] + 1; }, out);
}

TEST_F(Arrays, MayBeCast) {
  void* untyped = y;
  expect_as_loop(
      n,
      [=, bytes = reinterpret_cast<const char*>(x)](int i) {
        std::memcpy(static_cast<int*>(untyped) + i, bytes + 4 * i, 4);
      },
      out);
  expect_as_loop(
      32, [from = reinterpret_cast<const int(*)[32]>(x), y = y](int i) { std::copy_n(from[31 - i], i, y + 32 * i); },
      out);
}

TEST_F(Arrays, MayBeCastToLargerArrays) {
  using Row = int[4];
  using Table = Row[50];
  const auto* rows = reinterpret_cast<const Row*>(x);
  expect_as_loop(
      n, [rows, x = x, y = y](int i) { y[i] = (*reinterpret_cast<const Table*>(rows))[x[i] & 31][i % 4]; }, out);
  expect_as_loop(n, [x = x, y = y](int i) { y[i] = (*reinterpret_cast<const Table*>(x))[i % 50][3]; }, out);
}

TEST_F(Arrays, MayDependOnWhatTheItemHasJustStored) {
  Guarded<int> speeds;
  expect_as_loop(
      n,
      [x = in.data(), v = speeds.data(), y = y](int i) {
        x[i] += 3;
        v[i] += 1;
        if (x[i] > 10) y[i - 7] = v[i];
      },
      in, speeds, out);
}

TEST_F(Arrays, ServeWorkGroupsAndSeveralDimensions) {
  on_the_device([&] {
    lm::parallel_for(queue, lm::nd_range{n + 64, 64}, [x = x, y = y, n = n](lm::item<1, 64> it) {
      auto& tile = it.local<int[64]>();
      const auto i = it.global_id();
      tile[it.local_id()] = i < n ? x[x[i] - 1] : 0;
      it.barrier();
      if (i < n) y[i] = tile[63 - it.local_id()];
    });
  });
  EXPECT_EQ(y[0], 64);
  EXPECT_EQ(y[n - 1], n - 63);
  lm::parallel_for(queue, lm::range{8, 4, 32},
                   [x = x, y = y](int a, int b, int c) { y[c * 32 + b * 8 + a] = x[x[(a * 4 + b) * 32 + c] - 1]; });
  EXPECT_EQ(y[1], 129);
  EXPECT_EQ(y[n - 1], n);
}

// No one can know their bounds beforehand.
TEST_F(Arrays, ThoseThatDependOnOtherItemsRunOnTheHost) {
  int count = 0;
  lm::parallel_for(queue, n, [&count, x = x, y = y](int i) {
    if (x[i] % 2 == 0) y[std::atomic_ref(count)++] = x[i];
  });
  ASSERT_EQ(count, n / 2);
  std::sort(y, y + count);
  EXPECT_EQ(y[0], 2);
  EXPECT_EQ(y[count - 1], n);
  EXPECT_EQ(y[count], 0);

  Guarded<int> links;
  const auto follow = [&](int* written, const int* read) {
    lm::parallel_for(queue, n, [=, y = y, n = n](int i) {
      written[i] = n - 1 - i;
      y[read[i]] = i;
    });
  };
  std::ranges::fill(links, 1 << 28);
  follow(links.data(), links.data());
  EXPECT_EQ(y[0], n - 1);
  EXPECT_EQ(y[n - 1], 0);
}

TEST_F(Arrays, ServeTheAlgorithms) {
  if (is_fake) GTEST_SKIP() << "it runs no code that is only for GPUs";
  std::vector<int> order = counting(n), kept(n);
  const auto* x = this->x;
  EXPECT_EQ(lm::transform_reduce(queue, order, 0, std::plus<>(), [=](int i) { return x[i]; }), n * (n + 1) / 2);
  EXPECT_EQ(lm::copy_if(queue, order, kept, [=](int i) { return x[i] % 4 == 0; }), n / 4);
  EXPECT_EQ(kept[1], 7);
  lm::sort(queue, order, [=](int a, int b) { return x[a] > x[b]; });
  EXPECT_TRUE(std::ranges::equal(order, counting(n) | std::views::reverse));
}

TEST_F(Arrays, AKernelMayLeaveAViewOrAReference) {
  const std::span<const int> inside(x + 2, n - 4);
  expect_as_loop(n - 4, [inside, y = y](int i) { y[i] = (&inside[i])[-2] + inside.data()[i + 2]; }, out);
  expect_as_loop(
      n - 4, [inside, y = y](int i) { y[i] = inside[i] > 2 ? (&inside[i])[-2] : inside.data()[i + 9]; }, out);
  expect_as_loop(n, [inside, x = x, y = y](int i) { y[i] = -inside.data()[x[i] - 3]; }, out);
  const int& fifth = x[4];
  int& first = y[0];
  expect_as_loop(n, [&](int i) { (&first)[i] = 5 * (&fifth)[i - 4]; }, out);
}

}  // namespace
