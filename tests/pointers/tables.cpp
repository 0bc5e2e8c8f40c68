// Pointers to objects, and pointers that lie behind others.
#include "guarded.hpp"

#include <deque>
#include <optional>
#include <variant>

namespace {

using Tables = Pointers;

struct Field {
  int count;
  float gain;
  float* values;
  const float* unused;
};

struct Base {
  int kind;
};
struct Scaled : Base {
  double factor;
};
struct Listed : Base {
  std::vector<int> numbers;
};

int* rows_in_a_global[100];

TEST_F(Tables, RowsMayBeSeparateAllocations) {
  std::deque<Guarded<int>> owned(40);
  std::vector<int*> table;
  table.reserve(owned.size() + 1);
  for (Guarded<int>& row : owned) table.push_back(row.data());
  table.push_back(owned[0].forbidden());
  const auto fill = [&](auto&& rows, int base) {
    on_the_device(
        [&] { lm::parallel_for(queue, lm::range{40, 1024}, [&](int r, int c) { rows[r][c] = base + r * c; }); });
    EXPECT_EQ(owned[39][1023], base + 39 * 1023);
    EXPECT_EQ(owned[0][0], base);
  };
  fill(table.data(), 1);
  fill(table, 2);
  int* on_stack[50] = {};
  std::copy_n(table.begin(), 41, on_stack);
  fill(on_stack, 3);
  std::copy_n(table.begin(), 41, rows_in_a_global);
  lm::parallel_for(queue, 40, [](int r) { rows_in_a_global[r][r] = -r; });
  EXPECT_EQ(owned[39][39], -39);
}

TEST_F(Tables, RowsMayBeNullRaggedOrShared) {
  Guarded<int> cells;
  std::vector<int*> rows{cells.end() - 3, nullptr, cells.data(), cells.end() - 3, cells.data() + 10};
  const std::vector<int> lengths{3, 9, 10, 2, 0};
  expect_as_loop(
      5,
      [rows = rows.data(), length = lengths.data()](int r) {
        for (int c = 0; rows[r] != nullptr && c < length[r]; ++c) rows[r][c] += r + c + 1;
      },
      cells);
}

TEST_F(Tables, HaveAnyDepth) {
  Guarded<int> cells;
  std::vector<int*> rows(64);
  for (int row = 0; row < 64; ++row) rows[row] = cells.data() + 16 * row - 1;
  std::vector<int**> planes(8);
  for (int plane = 0; plane < 8; ++plane) planes[plane] = rows.data() + 8 * plane;
  expect_as_loop(1024, [cube = planes.data()](int i) { cube[i / 128][i / 16 % 8][i % 16 + 1] = i + 1; }, cells);
}

TEST_F(Tables, AStructOfPointersMayLieBehindOne) {
  Guarded<float> cells;
  Field field{cells.size(), 2, cells.data(), cells.forbidden()};
  const auto scale = [&](const Field* maybe) {
    expect_as_loop(
        2000,
        [=, first = cells.data()](int i) {
          if (maybe == nullptr) {
            if (i == 0) *first += 1;
          } else if (i < maybe->count) {
            maybe->values[i] += maybe->gain * float(i);
          }
        },
        cells);
  };
  scale(&field);
  scale(nullptr);
}

TEST_F(Tables, AStructThatNoItemUsesNeedNotExist) {
  Guarded<Listed> none;
  std::vector<int> flags(100), out(100);
  const auto run = [&](const Listed* list) {
    expect_as_loop(100, [&, list](int i) { out[i] += flags[i] != 0 ? list->numbers[i] + list->kind : 1; }, out);
  };
  run(none.forbidden());
  std::memset(static_cast<void*>(none.data()), 0x11, sizeof(void*) * 2);
  std::memset(reinterpret_cast<char*>(none.data()) + sizeof(void*) * 2, 0x22, sizeof(void*) * 2);
  run(none.data());
  flags[99] = 1;
  const Listed real{{4}, counting(100)};
  run(&real);
}

TEST_F(Tables, ArraysOfStructsMayHoldPointersAndContainers) {
  Guarded<float> cells;
  std::vector<Field> fields;
  fields.reserve(32);
  for (int part = 0; part < 32; ++part)
    fields.push_back({part, 0.5F, cells.end() - 32 * (part + 1), cells.forbidden()});
  expect_as_loop(
      32,
      [all = fields.data()](int part) {
        const Field field = all[part];
        for (int i = 0; i < field.count; ++i) field.values[31 - i] += field.gain;
      },
      cells);
  std::vector<Field> copies(32);
  lm::parallel_for(queue, 32, [&](int part) { copies[part] = fields[part]; });
  EXPECT_EQ(copies[31].values, cells.data());

  std::vector<Listed> lists(20);
  for (int i = 0; i < 20; ++i) lists[i].numbers = counting(i);
  std::vector<int> sums(20);
  expect_as_loop(
      20,
      [&sums, list = lists.data()](int i) {
        for (const int number : list[i].numbers) sums[i] += number;
      },
      sums);
  std::vector<std::unique_ptr<Listed>> owners;
  owners.reserve(lists.size());
  for (const Listed& list : lists) owners.push_back(list.numbers.empty() ? nullptr : std::make_unique<Listed>(list));
  expect_as_loop(20, [&](int i) { sums[i] = owners[i] ? owners[i]->numbers.back() : -1; }, sums);
}

TEST_F(Tables, ElementsMayPointAtTheirNeighbours) {
  struct Cell {
    int value;
    const Cell* left;
  };
  std::vector<Cell> cells(300);
  for (int i = 0; i < 300; ++i) cells[i] = {i * i, &cells[(i + 299) % 300]};
  std::vector<int> out(300);
  expect_as_loop(300, [&](int i) { out[i] = cells[i].left->left->value + int(cells[i].left - cells.data()); }, out);
}

TEST_F(Tables, ElementsMayHoldRanges) {
  Guarded<int> cells;
  std::iota(cells.begin(), cells.end(), 0);
  std::vector<std::pair<const int*, const int*>> ranges(30);
  for (int i = 0; i < 30; ++i) ranges[i] = {cells.end() - i * i, cells.end() - i * (i - 1)};
  std::vector<int> out(30);
  expect_as_loop(
      30,
      [&](int i) {
        out[i] = std::accumulate(ranges[i].first, ranges[i].second, int(ranges[i].second - ranges[i].first));
      },
      out);
}

TEST_F(Tables, ABaseMayBeCastToItsRealType) {
  const Scaled scaled{{0}, 2.5};
  Listed listed{{1}, counting(50, 7)};
  std::vector<double> out(50);
  const auto read = [&](const Base& base) {
    expect_as_loop(
        50,
        [&](int i) {
          out[i] =
              base.kind == 0 ? static_cast<const Scaled&>(base).factor : static_cast<const Listed&>(base).numbers[i];
        },
        out);
  };
  read(scaled);
  read(listed);
  const std::vector<const Base*> mixed{&scaled, &listed};
  expect_as_loop(
      50,
      [&](int i) {
        const Base* base = mixed[i % 2];
        out[i] = base->kind == 0 ? -static_cast<const Scaled*>(base)->factor
                                 : static_cast<const Listed*>(base)->numbers[49 - i];
      },
      out);
  Scaled written{{0}, 1};
  Base& base = written;
  lm::parallel_for(queue, 50, [&](int i) { static_cast<Scaled&>(base).factor += i; });
  EXPECT_EQ(written.factor, 1 + 49 * 25);
}

TEST_F(Tables, PointersMayHideInUnionsAndBehindVoid) {
  Guarded<float> cells;
  Field field{cells.size(), 3, cells.data(), nullptr};
  expect_as_loop(
      cells.size(),
      [context = static_cast<void*>(&field)](int i) {
        const auto* own = static_cast<Field*>(context);
        own->values[i] = own->gain * float(own->count - i);
      },
      cells);
  const auto add = [&](const std::variant<float, std::vector<float>>& amount,
                       const std::optional<std::vector<float>>& more) {
    expect_as_loop(
        100,
        [&, out = cells.data()](int i) {
          out[i] += (amount.index() == 0 ? std::get<0>(amount) : std::get<1>(amount)[i]) + (more ? (*more)[i] : 0);
        },
        cells);
  };
  add(1.5F, std::nullopt);
  add(std::vector<float>(100, 2), std::vector<float>(100, 5));
}

TEST_F(Tables, AStructMayEndInAnOpenArray) {
  struct Packet {
    int count;
    int numbers[1];
  };
  Guarded<int> cells;
  cells[0] = cells.size() - 1;
  expect_as_loop(
      2000,
      [packet = reinterpret_cast<Packet*>(cells.data())](int i) {
        if (i < packet->count) packet->numbers[i] = i;
      },
      cells);
}

}  // namespace
