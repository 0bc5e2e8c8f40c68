// Each kernel is launched with an index that just fits, and with one that does not.
#include "support/helpers.hpp"

#include <array>
#include <memory_resource>
#include <span>

struct Numbers {
  int* first;
  std::size_t count;
};

template <>
struct lambent::array_traits<Numbers> {
  static auto elements(const Numbers& numbers) { return std::span(numbers.first, numbers.count); }
};

namespace {

using testing::Each;

class Bounds : public OnDevice {
 protected:
  // Of a kernel over 40 items.
  std::string failure(auto&& body) const {
    return thrown<lm::kernel_error>([&] { lm::parallel_for(queue, 40, body); });
  }
  void run(auto&& body) const { lm::parallel_for(queue, 40, body).wait(); }

  std::vector<int> out = std::vector<int>(40);
};

std::string at_line(int line) { return "bounds.cpp:" + std::to_string(line) + ":"; }

TEST_F(Bounds, StringsAndVectorsOfAnyKindAreCheckedBesideRawPointers) {
  const std::string text(39, 'a');
  const std::pmr::vector<int> pooled(39);
  const std::vector<int> order = counting(40);
  int* raw = out.data() + 20;
  run([&](int i) { raw[order[i] - 20] = static_cast<unsigned char>(text[i]); });
  EXPECT_EQ(out[38], 'a');
  EXPECT_THAT(failure([&](int i) { raw[i - 20] = static_cast<unsigned char>(text[i + 1]); }),
              mentions("item 39 ", "text"));
  EXPECT_THAT(failure([&](int i) { raw[i - 20] = pooled[i]; }), mentions("item 39 ", "pooled"));
  EXPECT_THAT(failure([&](int i) { raw[order[i * (i < 39 ? 1 : 100'000)] - 20] = 1; }), mentions("item 39 ", "order"));
}

TEST_F(Bounds, AnIntegerDivisionWithoutAResultIsNamed) {
  int zero_at = 17, dividend = 100;
  const int line = __LINE__ + 1;
  const auto divide = [&](int i) { out[i] = dividend / (i - zero_at); };
  EXPECT_THAT(failure(divide), mentions("item 17 ", at_line(line), "divided an integer by zero"));
  EXPECT_THAT(failure([&](int i) { out[i] = static_cast<int>(out.size() % (i ^ 5U)); }),
              mentions("item 5 ", "by zero"));
  zero_at = 40;
  run(divide);
  EXPECT_EQ(out[30], -10);
  dividend = std::numeric_limits<int>::min();
  EXPECT_THAT(failure(divide), mentions("item 39 ", "by -1, which overflows"));
}

TEST_F(Bounds, AWriteNamesTheArrayTheIndexTheSizeTheItemAndTheLineAndTouchesNothing) {
  std::vector<float> whole(100, 7);
  const std::span<float> cells(&whole[30], 39);
  std::int64_t shift = 0;
  const int line = __LINE__ + 1;
  const auto fill = [&](int i) { cells[i + shift] = 1; };
  EXPECT_THAT(failure(fill), mentions("item 39 ", device.id(), at_line(line), "wrote cells[39], but its size is 39"));
  shift = -1;
  EXPECT_THAT(failure(fill), mentions("item 0 ", "wrote cells[-1], but its size is 39"));
  shift = std::numeric_limits<std::int64_t>::min();  // whose offset in bytes is 0
  EXPECT_THAT(failure(fill), mentions("wrote cells[-92233720368547"));
  EXPECT_THAT(std::span(whole).first(30), Each(7));
  EXPECT_THAT(std::span(whole).subspan(69), Each(7));
  shift = 0;
  lm::parallel_for(queue, 39, fill);
  EXPECT_THAT(cells, Each(1));
}

TEST_F(Bounds, OfAGatherFromAVectorOfStructs) {
  struct Particle {
    double mass;
    int history[3];
  };
  std::vector<Particle> particles(5, {1, {1, 2, 3}});
  std::vector<int> order(40, 4), age(40, 2);
  const auto gather = [&](int i) { out[i] = particles[order[i]].history[age[i]]; };
  run(gather);
  EXPECT_THAT(out, Each(3));
  order[17] = 5;
  EXPECT_THAT(failure(gather), mentions("item 17 ", "read particles[5], but its size is 5"));
  order[17] = 0, age[3] = 3;
  EXPECT_THAT(failure(gather), mentions("item 3 ", "read particles[].history[3], but its size is 3"));
  particles = {};
  age[3] = 0;
  EXPECT_THAT(failure(gather), mentions("but its size is 0"));
}

TEST_F(Bounds, OfEachDimensionOfABufferAndOfASubspan) {
  const lm::buffer<int, 2> grid(4, 6);
  const lm::buffer<int> line(10);
  int row = 3, column = 5, within = 2;
  const auto read = [&](int i) { out[i] = grid(row, column) + line.subspan(4, 3)[within]; };
  run(read);
  row = 0, column = 6;
  EXPECT_THAT(failure(read), mentions("read grid at index 6 in dimension 1, but its extent there is 6"));
  row = 4, column = 0;
  EXPECT_THAT(failure(read), mentions("read grid at index 4 in dimension 0"));
  row = 0, within = 3;
  EXPECT_THAT(failure(read), mentions("read line[3], but its size is 3"));
}

TEST_F(Bounds, OfASpanMadeInTheKernelAndOfABlockCopy) {
  const std::vector<int> numbers = counting(20);
  std::size_t within = 4, count = 20;
  const auto read = [&](int i) {
    int copy[32];
    std::copy_n(numbers.begin(), count, copy);
    out[i] = std::span(numbers).subspan(5, 5)[within] + copy[i % 20];
  };
  run(read);
  EXPECT_EQ(out[3], 12);
  within = 5;
  EXPECT_THAT(failure(read), mentions("read numbers[5], but its size is 5"));
  within = 0, count = 21;
  EXPECT_THAT(failure(read), mentions("read numbers[20], but its size is 20"));
}

TEST_F(Bounds, FollowAPointerThroughChoicesLoopsAndTables) {
  const std::vector<int> first(8, 1), second(6, 2);
  int steps = 5, entry = 0;
  const auto walk = [&](int i) {
    const int* at = i == 9 ? second.data() : first.data();
    for (int step = 0; step < steps; ++step) at += *at > 0 ? 1 : 0;
    const int* table[3] = {first.data(), first.data() + 1, second.data() + 2};
    out[i] = *at + table[i == 11 ? 2 : i % 2][entry];
  };
  run(walk);
  EXPECT_EQ(out[9], 3);
  steps = 6;
  EXPECT_THAT(failure(walk), mentions("item 9 ", "read second[6], but its size is 6"));
  steps = 0, entry = 4;
  EXPECT_THAT(failure(walk), mentions("item 11 ", "read second[6], but its size is 6"));
}

TEST_F(Bounds, OfAContainerWithTraits) {
  Numbers numbers{out.data(), 40};
  const auto fill = [&](int i) { numbers.first[i] = 1; };
  run(fill);
  numbers.count = 39;
  EXPECT_THAT(failure(fill), mentions("wrote numbers[39], but its size is 39"));
}

TEST_F(Bounds, OfEachRowOfNestedVectors) {
  std::vector<std::vector<int>> rows(40, counting(3));
  std::size_t row_shift = 0, column = 2;
  const auto sum = [&](int i) {
    out[i] = rows[i + row_shift][column];
    for (const int number : rows[i]) out[i] += number;
  };
  run(sum);
  EXPECT_THAT(out, Each(5));
  rows[7].pop_back();
  EXPECT_THAT(failure(sum), mentions("item 7 ", "read rows[][2], but its size is 2"));
  column = 0, row_shift = 1;
  EXPECT_THAT(failure(sum), mentions("item 39 ", "read rows[40], but its size is 40"));
}

constexpr int primes[] = {2, 3, 5, 7};

TEST_F(Bounds, OfPrivateCapturedAndConstantArrays) {
  struct {
    std::array<int, 3> weights{1, 2, 3};
    int offsets[2] = {4, 5};
  } filter;
  std::array<int, 5> at{1, 2, 2, 1, 3};
  const auto read = [&](int i) {
    int square[2][3] = {};
    square[at[0]][at[1]] = i;
    out[i] = square[1][2] + filter.weights[at[2]] + filter.offsets[at[3]] + primes[at[4]];
  };
  run(read);
  EXPECT_EQ(out[1], 16);
  const char* const messages[] = {"wrote square[2], but its size is 2", "wrote square[][3], but its size is 3",
                                  "read filter.weights[3], but its size is 3",
                                  "read filter.offsets[2], but its size is 2", "read primes[4], but its size is 4"};
  for (int which = 0; which < 5; ++which) {
    ++at[which];
    EXPECT_THAT(failure(read), mentions(messages[which]));
    --at[which];
  }
}

TEST_F(Bounds, OfAConstantIndexThoughTheEndMayBeNamed) {
  const lm::buffer<int> cells(counting(3));
  bool overruns = false;
  const auto read = [&](int i) {
    std::array<int, 3> own{i, 1, 2};
    int plain[2] = {1, 2};
    out[i] = overruns ? own[3] : std::accumulate(&plain[0], &plain[2], 0) + std::accumulate(&cells[0], &cells[3], 0);
  };
  run(read);
  EXPECT_THAT(out, Each(6));
  overruns = true;
  EXPECT_THAT(failure(read), mentions("read own[3], but its size is 3"));
}

TEST_F(Bounds, OfLocalMemoryStopTheGroupAtItsBarrier) {
  const lm::local_array<int> scratch(8);
  int tile_shift = 0, scratch_shift = 0;
  const auto launch = [&] {
    lm::parallel_for(queue, lm::nd_range{40, 8}, [&](lm::item<1> it) {
      auto& tile = it.local<int[8]>();
      const int own = it.local_id(), is_odd_one = it.global_id() == 23;
      tile[own + is_odd_one * tile_shift] = scratch[own + is_odd_one * scratch_shift] = own;
      it.barrier();
      out[it.global_id()] = tile[7 - own] + scratch[own];
    });
  };
  launch();
  EXPECT_THAT(out, Each(7));
  tile_shift = 1;
  EXPECT_THAT(thrown<lm::kernel_error>(launch), mentions("item 23 ", "wrote tile[8], but its size is 8"));
  tile_shift = 0, scratch_shift = 1;
  EXPECT_THAT(thrown<lm::kernel_error>(launch), mentions("item 23 ", "wrote scratch[8], but its size is 8"));
}

TEST_F(Bounds, AreCheckedBesidePrintingInRecordingsAndInAlgorithms) {
  const lm::buffer<int> cells(4);
  const lm::graph step = lm::record(queue, [&] {
    lm::parallel_for(queue, 1, [=](int i) {
      if (lm::pass() > 100) std::printf("never\n");
      ++cells[lm::pass() + i];
    });
  });
  EXPECT_THAT(thrown<lm::kernel_error>([&] { step.run(5).wait(); }), mentions("cells[4], but its size is 4"));
  const auto look_up = [&](int key) { return cells[key]; };
  EXPECT_THAT(thrown<lm::kernel_error>([&] { lm::transform_reduce(queue, counting(5), 0, std::plus<>{}, look_up); }),
              mentions("cells[4], but its size is 4"));
}

}  // namespace
