// The ways in which a kernel reaches the host's data.
#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <tuple>
#include <valarray>

namespace {

namespace lm = lambent;
using Ints = std::vector<int>;

Ints counting(int count, int first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// `read` only reads, so a plain loop over it is the reference.
void expect_same_as_loop(int count, const auto& read) {
  std::vector<decltype(read(0))> got(count), wanted;
  lm::parallel_for(count, [&](int i) { got[i] = read(i); });
  wanted.reserve(count);
  for (int i = 0; i < count; ++i) wanted.push_back(read(i));
  EXPECT_EQ(got, wanted);
}

TEST(Values, OfEverySizeAreReadAtTheLaunch) {
  bool flag = true;
  signed char tiny = -3;
  unsigned short small = 60000;
  float single = 1.5f;
  long long large = 1LL << 40;
  auto read = [&](int i) { return (flag ? tiny : 0) + small + static_cast<long long>(single * float(i)) + large; };
  expect_same_as_loop(5, read);
  flag = false, small = 7, single = -2;
  expect_same_as_loop(5, read);
}

TEST(Values, KeepTheirLayout) {
  struct alignas(32) Mixed {
    char tag;
    double weight;
    unsigned low : 3, high : 11;
    int : 0;
    short count;
    union {
      int whole;
      unsigned char bytes[4];
    };
  };
  struct [[gnu::packed]] Packed {
    char tag;
    int number;
  };
  Mixed mixed{'x', 2.5, 5, 1234, -7, {0x01020304}};
  Packed packed{1, 123456};
  expect_same_as_loop(4, [=](int i) {
    return mixed.tag + int(mixed.weight * 2) + mixed.low * 1000 + mixed.high + mixed.count + mixed.bytes[i] +
           packed.number;
  });
}

TEST(Values, BeyondTheParameterLimitStillArrive) {
  std::array<std::array<int, 40>, 16> table{};
  for (int i = 0; i < 640; ++i) table[i / 40][i % 40] = i * i;
  expect_same_as_loop(3, [=](int i) {
    return std::apply(
        [i](auto... rows) { return (std::apply([i](auto... x) { return ((x ^ i) + ...); }, rows) + ...); }, table);
  });
}

TEST(Values, AWholeStructIsCopiedToAnElement) {
  struct Record {
    char tag;
    long long key;
    std::array<short, 200> payload;
    bool operator==(const Record&) const = default;
  };
  Record model{'m', -5, {}};
  model.payload.fill(9);
  expect_same_as_loop(3, [&](int i) {
    Record copy = model;
    copy.payload[i] = 1;
    return copy;
  });
}

TEST(Values, RawPointersCanBeCopiedAndTestedForNull) {
  int target = 0;
  const int* present = &target;
  const int* absent = nullptr;
  expect_same_as_loop(2, [=](int i) { return i == 0 ? present : absent; });
  expect_same_as_loop(2, [=](int i) { return (i == 0 ? present : absent) == nullptr ? 1 : 2; });
}

TEST(References, AreFollowedThroughMembersWrappersAndOtherLambdas) {
  Ints data = counting(10, 100);
  int bias = 3;
  struct View {
    const Ints& values;
    std::reference_wrapper<int> bias;
  } view{data, bias};
  auto inner = [&](int i) { return view.values[i] + view.bias; };
  auto outer = [&inner](int i) { return 2 * inner(i); };
  expect_same_as_loop(10, outer);
}

TEST(References, InStandardViews) {
  Ints data = counting(10, 1);
  int scale = 7;
  auto view = data | std::views::transform([&](int x) { return x * scale; }) | std::views::reverse;
  expect_same_as_loop(10, [&](int i) { return view[i]; });
}

TEST(References, InTuplesAndPairs) {
  Ints left = counting(4), right = counting(4, 10);
  auto both = std::tie(left, right);
  std::pair<Ints, float> owned{counting(4, 100), 2};
  expect_same_as_loop(
      4, [&](int i) { return std::get<0>(both)[i] + std::get<1>(both)[i] + owned.first[i] * int(owned.second); });
}

TEST(Containers, OfEveryKind) {
  Ints data = counting(8, 1);
  std::span<const int> dynamic = std::span(data).subspan(2);
  std::span<const int, 3> fixed = std::span(data).first<3>();
  std::string_view text = "kernel";
  std::initializer_list<int> list = {5, 6, 7};
  std::valarray<int> numbers = {9, 8, 7};
  expect_same_as_loop(3, [=, &numbers](int i) {
    return dynamic[i] + int(dynamic.size()) + 10 * fixed[i] + text[i] + int(text.find('n')) + list.begin()[i] +
           numbers[i];
  });
}

TEST(Containers, SizeAndCapacityMoveNoElements) {
  Ints data(100'000), out(1);
  data.reserve(150'000);
  lm::queue queue(lm::device::best());
  lm::parallel_for(queue, 1, [&](int i) { out[i] = int(data.capacity() - data.size()) + data.empty(); });
  EXPECT_EQ(out[0], data.capacity() - data.size());
  EXPECT_LT(queue.stats().bytes_to_device, 1000);
}

TEST(Containers, DataIsNullOnlyWhereItIsOnTheHost) {
  Ints data(3);
  std::span<int> present = data, absent;
  expect_same_as_loop(1, [=](int) { return (present.data() != nullptr) + 2 * (absent.data() != nullptr); });
}

TEST(Containers, ChosenAtRunTime) {
  struct Fields {
    Ints a = Ints(6), b = Ints(6);
    std::array<Ints, 3> layers{Ints(2), Ints(3), Ints(4)};
    int writes[6] = {};
  } fields;
  lm::parallel_for(6, [&](int i) {
    (i % 2 ? fields.a : fields.b)[i] = i + 1;
    Ints& layer = fields.layers[i % 3];
    layer[i / 3] = int(layer.size());
    fields.writes[i] = i;
  });
  EXPECT_EQ(fields.a, (Ints{0, 2, 0, 4, 0, 6}));
  EXPECT_EQ(fields.b, (Ints{1, 0, 3, 0, 5, 0}));
  EXPECT_EQ(fields.layers, (std::array{Ints{2, 2}, Ints{3, 3, 0}, Ints{4, 4, 0, 0}}));
  EXPECT_EQ(fields.writes[5], 5);
}

TEST(Containers, InAPrivateTable) {
  Ints a(4, 1), b(4, 2), c(4, 3);
  lm::parallel_for(4, [&](int i) {
    std::span<int> all[] = {a, b, c};
    for (int k = 0; k <= i % 3; ++k) all[k][i] *= 10;
  });
  EXPECT_EQ(a, (Ints{10, 10, 10, 10}));
  EXPECT_EQ(b, (Ints{2, 20, 20, 2}));
  EXPECT_EQ(c, (Ints{3, 3, 30, 3}));
}

TEST(Containers, SwappedLocallyInALoop) {
  Ints a(5, 1), b(5, 0);
  lm::parallel_for(5, [&](int i) {
    std::span<int> from = a, to = b;
    for (int step = 0; step < i; ++step) {
      to[i] = 2 * from[i];
      std::swap(from, to);
    }
  });
  EXPECT_EQ(a, (Ints{1, 1, 4, 4, 16}));
  EXPECT_EQ(b, (Ints{0, 2, 2, 8, 8}));
}

TEST(Containers, TwoNamesForOneCompareEqual) {
  Ints data(2), other(2);
  auto same = [](const Ints& a, const Ints& b) {
    Ints out(1);
    lm::parallel_for(1, [&](int i) { out[i] = (&a == &b) + 2 * (a.data() == b.data()); });
    return out[0];
  };
  EXPECT_EQ(same(data, data), 3);
  EXPECT_EQ(same(data, other), 0);
}

TEST(Buffers, AreCopiedSlicedAndChosenInAKernel) {
  lm::buffer<int> even(counting(12)), odd = lm::buffer<int>(counting(14, 100)).subspan(2);
  auto last_of = [](lm::buffer<int> part) { return *(part.end() - 1); };  // NOLINT(performance-unnecessary-value-param)
  Ints out(4);
  lm::parallel_for(4, [&out, even, odd, last_of](int i) { out[i] = last_of((i % 2 ? odd : even).subspan(3 * i, 3)); });
  EXPECT_EQ(out, (Ints{2, 107, 8, 113}));
}

TEST(MemberArrays, AnEndIsNotTheNextMembersStart) {
  struct Rows {
    std::array<int, 4> first{1, 2, 3, 4}, second{10, 20, 30, 40};
    Ints tail{100};
  } rows;
  expect_same_as_loop(4, [&](int i) { return *(rows.first.end() - 1 - i); });
  expect_same_as_loop(
      4, [&](int i) { return std::accumulate(rows.second.rbegin(), rows.second.rbegin() + i, rows.tail[0]); });
  lm::parallel_for(4, [&](int i) { rows.first.rbegin()[i] = rows.second[i]; });
  EXPECT_EQ(rows.first, (std::array{40, 30, 20, 10}));
}

TEST(MemberArrays, ANeighbourIsNotMoved) {
  struct Planes {
    int x[5000], y[5000], z[5000];
  };
  auto owner = std::make_unique<Planes>();
  Planes& planes = *owner;
  lm::queue queue(lm::device::best());
  lm::parallel_for(queue, 5000, [&](int i) { planes.y[i] += i; });
  EXPECT_EQ(planes.y[4999], 4999);
  EXPECT_LT(queue.stats().bytes_to_device + queue.stats().bytes_to_host, 2 * sizeof planes.y + 1000);
}

TEST(Members, ChosenAtRunTime) {
  struct Point {
    char name[4];
    int x, y, z;
  } point{"abc", 1, 2, 3};
  int Point::* member = &Point::z;
  expect_same_as_loop(1, [&](int) { return point.*member; });
  expect_same_as_loop(3, [&](int i) { return i == 0 ? point.x : i == 1 ? point.y : point.z; });
  expect_same_as_loop(sizeof point, [&](int i) { return int(reinterpret_cast<const unsigned char*>(&point)[i]); });
}

template <class Derived>
struct Solver {  // NOLINT(bugprone-crtp-constructor-accessibility): as users write it
  int steps = 2;
  void run() {
    lm::parallel_for(3, [this](int i) { static_cast<Derived*>(this)->update(i); });
  }
};

struct Named {
  std::map<int, std::string> labels{{1, "unused"}};
  virtual ~Named() = default;
};

struct Doubler : Named, Solver<Doubler> {
  Ints cells{1, 2, 3};
  void update(int i) { cells[i] *= steps; }
  void add_copy_to(Ints& out) const {
    lm::parallel_for(3, [*this, &out](int i) { out[i] += cells[i] + int(labels.size()); });
  }
};

TEST(This, ABaseReachesItsDerivedClass) {
  Doubler doubler;
  doubler.run();
  EXPECT_EQ(doubler.cells, (Ints{2, 4, 6}));
  Ints out(3, 10);
  doubler.add_copy_to(out);
  EXPECT_EQ(out, (Ints{13, 15, 17}));
}

TEST(FunctionObjects, MayWriteTheirOwnMembers) {
  struct Squares {
    Ints out = Ints(4);
    std::atomic<int> calls = 0;
    void operator()(int i) { out[i] = i * i, ++calls; }
  } squares;
  lm::parallel_for(4, squares);
  EXPECT_EQ(squares.out, (Ints{0, 1, 4, 9}));
  EXPECT_EQ(squares.calls, 4);
}

TEST(WrittenObjects, ChangeOnlyWhereWritten) {
  struct Status {
    bool found = false;
    int where = -1;
    Ints data = counting(100);
    std::optional<float> best;
    double untouched = 0.25;
  } status;
  lm::parallel_for(100, [&](int i) {
    if (!status.found && status.data[i] == 42) status.found = true, status.where = i, status.best = 1.5f;
    if (status.data[i] < 0) status.untouched = 0;
  });
  EXPECT_TRUE(status.found);
  EXPECT_EQ(status.where, 42);
  EXPECT_EQ(status.best, 1.5f);
  EXPECT_EQ(status.untouched, 0.25);
}

TEST(WrittenObjects, OneItemMayUpdateThem) {
  int first = 1, last = 1, corner = 1, count = 50;
  lm::parallel_for(count, [&](int i) {
    if (i == 0) first += 10;
    if (i != count - 1) return;
    last += i;
  });
  lm::parallel_for(lm::range{4, 5}, [&](int y, int x) {
    if (y == 3 && !x) corner *= 7;
  });
  EXPECT_EQ((Ints{first, last, corner}), (Ints{11, 50, 7}));
}

// Nothing on the host reads these back, so an optimiser that does not see the kernel would drop their stores.
float scale = 1;
int lookup[4];
Ints shared_table;
std::atomic<int> visits;
int& alias = lookup[2];
const Ints made_at_start_up = counting(3, 5);

struct Settings {
  static inline std::array<Ints, 2> tables;
};

struct Element {
  const char* name;
  float mass;
};
constexpr Element elements[] = {{"hydrogen", 1}, {"helium", 4}, {"lithium", 7}};

int next_ticket(int i) {
  static int base = 500;
  return base + i;
}

TEST(Globals, AreReadAndWritten) {
  scale = 3, lookup[1] = 20, alias = 30, shared_table = Ints(3), visits = 0;
  Settings::tables = {Ints{1000}, Ints{2000}};
  lm::parallel_for(3, [](int i) {
    shared_table[i] =
        int(scale) + lookup[i] + alias + made_at_start_up[i] + Settings::tables[i % 2][0] + next_ticket(i);
    ++visits;
  });
  EXPECT_EQ(shared_table, (Ints{1538, 2560, 1572}));
  EXPECT_EQ(visits, 3);
}

TEST(Globals, AConstantTableMayHoldPointersThatAreNotFollowed) {
  expect_same_as_loop(3, [](int i) { return elements[i].mass; });
  expect_same_as_loop(3, [](int i) { return elements[i].name; });
}

}  // namespace
