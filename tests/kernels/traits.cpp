// Containers that lambent::array_traits describes.
#include "support/helpers.hpp"

#include <memory>

namespace {

template <class T>
class Grid {
 public:
  Grid(int rows, int columns) : rows_(rows), columns_(columns), cells_(new T[size()]()) {}

  T& operator()(int row, int column) const { return cells_[row * columns_ + column]; }
  T* data() const { return cells_.get(); }
  std::size_t size() const { return std::size_t(rows_) * columns_; }

 private:
  int rows_, columns_;
  std::unique_ptr<T[]> cells_;
};

struct Stretch {
  int* first;
  int* last;
};

struct Particles {
  float* mass;
  int* kind;
  float* speed;
  const double* unlisted;
  std::size_t count;
};

template <bool Says>
struct Haloed {
  int* interior;
  std::size_t size;
};

}  // namespace

template <class T>
struct lambent::array_traits<Grid<T>> {
  static auto elements(const Grid<T>& grid) { return std::span(grid.data(), grid.size()); }
};

template <>
struct lambent::array_traits<Stretch> {
  static auto elements(const Stretch& stretch) { return std::span(stretch.first, stretch.last); }
};

template <>
struct lambent::array_traits<Particles> {
  static auto elements(const Particles& all) {
    return std::tuple(std::span(all.mass, all.count), std::span(all.kind, all.count), std::span(all.speed, all.count));
  }
};

template <bool Says>
struct lambent::array_traits<Haloed<Says>> {
  static constexpr bool points_inside = Says;
  static auto elements(const Haloed<Says>& row) { return std::span(row.interior - 1, row.size + 2); }
};

namespace {

using Traits = OnDevice;
using testing::ElementsAre;

TEST_F(Traits, AnOwningContainerTravelsAsAVectorWould) {
  const Grid<int> in(3, 5), out(3, 5);
  in(2, 4) = 20;
  lm::parallel_for(queue, 15, [&](int i) { out.data()[i] = in(i / 5, i % 5) + i; });
  EXPECT_EQ(out(0, 3), 3);
  EXPECT_EQ(out(2, 4), 34);
  EXPECT_EQ(queue.stats().bytes_to_host, has_own_memory ? 15 * sizeof(int) : 0);
}

TEST_F(Traits, AnEndPointerBelongsToItsArray) {
  std::vector<int> cells = counting(4), got(4);
  const Stretch stretch{cells.data(), cells.data() + 4};
  lm::parallel_for(queue, 4,
                   [=, &got](int i) { got[i] = 10 * int(stretch.last - stretch.first) + stretch.last[-1 - i]; });
  EXPECT_THAT(got, ElementsAre(43, 42, 41, 40));
}

TEST_F(Traits, EachPointerFindsItsOwnArray) {
  std::vector<float> joined{1, 2, 3, 0, 0, 0};
  std::vector<int> kinds{4, 5, 6};
  const Particles all{joined.data(), kinds.data(), joined.data() + 3, nullptr, 3};
  lm::parallel_for(queue, all.count, [&](int i) { all.speed[i] = all.mass[i] * float(all.kind[i]); });
  EXPECT_THAT(joined, ElementsAre(1, 2, 3, 4, 10, 18));
}

TEST_F(Traits, APointerIntoTheMiddleMustBeDeclared) {
  std::vector<int> cells = counting(5), got(3);
  const auto sum_neighbours = [&](auto row) {
    lm::parallel_for(queue, 3, [&](int i) { got[i] = row.interior[i - 1] + row.interior[i + 1]; });
  };
  sum_neighbours(Haloed<true>{cells.data() + 1, 3});
  EXPECT_THAT(got, ElementsAre(2, 4, 6));
  EXPECT_THAT(thrown<lm::usage_error>([&] { sum_neighbours(Haloed<false>{cells.data() + 1, 3}); }),
              mentions("row", "points_inside"));
}

TEST_F(Traits, ContainersMayBeNestedOrEmpty) {
  std::vector<Grid<std::vector<int>>> grids;
  grids.reserve(3);
  for (int columns = 0; columns < 3; ++columns) grids.emplace_back(1, columns);
  grids[2](0, 1) = {7, 8};
  lm::parallel_for(queue, grids.size(), [&](int i) {
    for (int column = 0; column < int(grids[i].size()); ++column)
      for (int& number : grids[i](0, column)) number *= i;
  });
  EXPECT_THAT(grids[2](0, 1), ElementsAre(14, 16));
}

}  // namespace
