// An error on one rank is thrown on all, and none is left waiting.
#include "mpi/in_world.hpp"

#include <stdexcept>

namespace {

class Errors : public InWorld {
 protected:
  static constexpr int size = 40;
  const mpi::array<int> in{world, lm::range{size}, {.rows = 1}}, out{world, lm::range{size}};

  // The world must work after any error.
  void TearDown() override { EXPECT_EQ(world.gather(counting(1)).size(), world.rank() == 0 ? world.size() : 0U); }
};

TEST_F(Errors, AFaultInTheMiddleOrAtABorderReachesEveryRank) {
  for (const int bad : {0, 15, size - 1}) {
    mpi::parallel_for(world, size, [&](int i) { in[i] = i; });
    const auto launch = [&] {
      mpi::parallel_for(world, size, [&](int i) {
        if (in[i] == bad) throw std::runtime_error("bad");
        out[i] = in[i - 1] + in[i + 1];
      });
    };
    EXPECT_THAT(thrown<lm::kernel_error>(launch), mentions("item " + std::to_string(bad)));
  }
}

TEST_F(Errors, AnUpdateOfAPlaceThatRanksWouldShareIsRefused) {
  long sum = 0;
  const auto refusal = [&](auto&& body) {
    return thrown<lm::usage_error>([&] { mpi::parallel_for(world, size, body); });
  };
  EXPECT_THAT(refusal([&](int i) { sum += in[i]; }), mentions("writes sum", "mpi::reduce"));
  EXPECT_THAT(refusal([&](int i) { out[0] += in[i]; }), mentions("updates", "out", "another rank's"));
  EXPECT_THAT(refusal([&](int i) { ++out[in[i]]; }), mentions("updates", "out", "another rank's"));

  const mpi::array<int, 2> counts(world, lm::range{size, 3});
  mpi::parallel_for(world, lm::range{size, 30}, [&](int y, int x) {
    ++counts(y, (in[y] + x) % 3);
    out[y] += x;
  });
  EXPECT_EQ(mpi::reduce(counts, 0), size * 30);
  EXPECT_EQ(mpi::reduce(out, 0.5), size * 435 + 0.5);
}

TEST_F(Errors, AnExceptionInSharedWorkNamesItsRank) {
  const auto work = [&] {
    if (world.rank() == last_rank) throw std::invalid_argument("no such file");
    mpi::parallel_for(world, size, [&](int i) { out[i] = i; });
  };
  const std::string rank = "on rank " + std::to_string(last_rank) + ": ";
  EXPECT_EQ(thrown<std::exception>([&] { world.together(work); }),
            (world.rank() == last_rank ? "" : rank) + "no such file");
}

TEST_F(Errors, AnOpenViewOnOneRankStopsAll) {
  std::optional<lm::buffer_view<const int>> view;
  if (world.rank() == last_rank) view.emplace(out.local().read());
  EXPECT_THAT(thrown<lm::usage_error>([&] { mpi::parallel_for(world, size, [&](int i) { out[i] = in[i + 1]; }); }),
              mentions("view"));
}

TEST_F(Errors, RowsOutOfReachAreRefusedWithTheirLine) {
  const auto refusal = [&](auto&& body) {
    return thrown<lm::usage_error>([&] { mpi::parallel_for(world, size, body); });
  };
  EXPECT_THAT(refusal([&](int i) { out[i] = in[i + 2]; }), mentions(std::to_string(__LINE__), "reads row", "halo"));
  EXPECT_THAT(refusal([&](int i) { out[i] = in[size - 1 - i]; }), mentions("reads row 39", "row 0"));
  EXPECT_THAT(refusal([&](int i) { in[i + 1] = i; }), mentions("writes row", "own row"));
  std::vector<int> own(size);
  EXPECT_THAT(refusal([&](int i) { own[i] = in[i]; }), mentions("writes own", "mpi::array"));
}

TEST_F(Errors, AnOrdinaryLaunchMayUseOnlyAnArraysSizesAndLocalRows) {
  const auto refusal = [&](auto&& body) {
    return thrown<lm::usage_error>([&] { lm::parallel_for(world.queue(), size, body); });
  };
  EXPECT_THAT(refusal([&](int i) { out[i] = i; }), mentions("out is an mpi::array", "out.local()"));
  std::vector<int> seen(size);
  EXPECT_THAT(refusal([&](int i) { seen[i] = in[i]; }), mentions("in is an mpi::array"));

  const lm::buffer<int> own = out.local();
  lm::parallel_for(world.queue(), own.size(), [&](int i) { own[i] = static_cast<int>(in.size()); });
  EXPECT_EQ(whole(out), std::vector<int>(size, size));
}

TEST_F(Errors, SizesMustAgree) {
  using Array = mpi::array<int>;
  EXPECT_THAT(thrown<lm::usage_error>([&] { mpi::parallel_for(world, size - 1, [&](int i) { out[i] = i; }); }),
              mentions("40 rows", "39"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { out.scatter(counting(3)); }), mentions("exactly 40"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { return Array(world, lm::range{4}, {.rows = -1}); }), mentions("negative"));
  EXPECT_THAT(thrown<lm::usage_error>([] { Array().gather(); }), mentions("empty"));
  const Array shorter(world, lm::range{size - 1});
  EXPECT_THAT(thrown<lm::usage_error>([&] { mpi::transform_reduce(in, shorter, 0, std::plus<>(), std::plus<>()); }),
              mentions("differ in shape"));
}

TEST_F(Errors, RanksInDifferentCallsAreTold) {
  if (world.size() == 1) GTEST_SKIP() << "one rank cannot disagree";
  int value = 0;
  EXPECT_THAT(thrown<lm::usage_error>([&] { world.rank() == 0 ? world.broadcast(value) : void(out.gather()); }),
              mentions("different call"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { return mpi::array<int>(world, lm::range{world.rank() + 1}); }),
              mentions("other sizes"));
}

TEST_F(Errors, ARankThatLeavesEarlyIsMissed) {
  const mpi::world brief(world.queue());
  if (world.rank() == last_rank) {
    EXPECT_EQ(brief.rank(), last_rank);
    return;
  }
  int value = 0;
  EXPECT_THAT(thrown<lm::error>([&] { brief.broadcast(value); }), mentions("destroyed its mpi::world"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { brief.broadcast(value); }), mentions("needs every rank"));
}

}  // namespace
