// An array whose rows are divided among the ranks, and the launch in which each rank runs the items of its own.
#pragma once

#include <lambent/buffer.hpp>
#include <lambent/mpi/world.hpp>
#include <lambent/parallel_for.hpp>

#include <cstdint>
#include <span>

namespace lambent::mpi {

// How many rows before and after its own an item may read. Beyond the array's ends those hold zeros, or if `periodic`
// the rows of its other end.
struct halo {
  int rows = 0;
  bool periodic = false;
};

// A handle, like a buffer. A row is all the elements with one first index. Indices are those of the whole array.
template <class T, std::size_t N = 1>
class array {
  using location = std::source_location;

 public:
  using value_type = T;

  array() = default;
  // Zeroed.
  array(const world& world, const range<N>& shape, halo border = {}, location where = location::current())
      : rows_(shape[0]), halo_(border.rows) {
    const detail::row_block block =
        detail::distribute(detail::mpi_access::state(world),
                           {detail::range_access::extents(shape), N, sizeof(T), border.rows, border.periodic, where});
    own_rows_ = block.end - block.first;
    origin_ = block.first - halo_;
    cells_ = detail::buffer_access::adopt<buffer<T, N>>(block.elements, shape);
  }

  // Kernels may use the members from here to `size`. On the host, a rank may use the elements of its own rows.
  template <detail::integer... Index>
    requires(1 + sizeof...(Index) == N)
  T& operator()(std::int64_t row, Index... rest) const {
    return cells_(static_cast<std::size_t>(row - origin_), static_cast<std::size_t>(rest)...);
  }
  T& operator[](std::int64_t row) const
    requires(N == 1)
  {
    return (*this)(row);
  }
  std::size_t extent(std::size_t dimension) const {
    return dimension == 0 ? static_cast<std::size_t>(rows_) : cells_.extent(dimension);
  }
  std::size_t size() const { return extent(0) * row_size(); }

  range<N> shape() const {
    return [&]<std::size_t... dimension>(std::index_sequence<dimension...>) {
      return range<N>(extent(dimension)...);
    }(std::make_index_sequence<N>());
  }

  // This rank's rows, of which there may be none.
  std::int64_t first_row() const { return origin_ + halo_; }
  std::int64_t end_row() const { return first_row() + own_rows_; }
  // Their elements, for work on world::queue() that is this rank's alone.
  buffer<T> local(location where = location::current()) const {
    return cells_.subspan(static_cast<std::size_t>(halo_) * row_size(),
                          static_cast<std::size_t>(own_rows_) * row_size(), where);
  }

  // Every rank must call these two. The whole array is on rank 0; what the others give or get is empty.
  std::vector<T> gather(location where = location::current()) const {
    detail::World& world = detail::world_of(handle(), where);
    std::optional<buffer_view<const T>> own;
    detail::run_together(world, [&] { own.emplace(local(where).read(where)); }, where);
    return detail::gather_elements(world, own->data(), own->size(), where);
  }
  void scatter(std::span<const T> whole, location where = location::current()) const {
    detail::scatter_rows(handle(), whole.data(), whole.size_bytes(), where);
  }

 private:
  friend detail::mpi_access;

  const detail::buffer_handle& handle() const { return detail::buffer_access::handle(cells_); }
  std::size_t row_size() const {
    if constexpr (N == 1) return 1;
    if constexpr (N == 2) return cells_.extent(1);
    if constexpr (N == 3) return cells_.extent(1) * cells_.extent(2);
  }

  buffer<T, N> cells_;
  std::int64_t rows_ = 0, halo_ = 0, own_rows_ = 0;
  std::int64_t origin_ = 0;  // the row with which `cells_` starts
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Every rank must call it. An item writes only arrays of this world, and only the row of its first index. The halos
// that the body reads are brought up to date, while the items that need none run.
template <std::size_t N, class Body>
event parallel_for(const world& world, const range<N>& items, Body&& body,
                   std::source_location where = std::source_location::current()) {
  return detail::launch_body(detail::mpi_access::state(world), detail::range_access::extents(items), body,
                             detail::index_types<std::remove_reference_t<Body>, N>{}, where);
}

template <detail::integer Extent, class Body>
event parallel_for(const world& world, Extent count, Body&& body,
                   std::source_location where = std::source_location::current()) {
  return mpi::parallel_for(world, range<1>(count), body, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::mpi
