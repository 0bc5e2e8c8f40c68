// The processes of one MPI job, each with a device.
#pragma once

#include <lambent/detail/mpi_transport.hpp>
#include <lambent/queue.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>
#include <vector>

namespace lambent::detail {

struct mpi_access {
  static World& state(const auto& world) { return *world.state_; }
  static const buffer_handle& handle(const auto& array) { return array.handle(); }
};

template <class T>
concept sendable = std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T> && !std::is_pointer_v<T>;

template <class T>
std::vector<T> gather_elements(World& world, const T* own, std::size_t count, std::source_location where) {
  static_assert(sendable<T>,
                "lambent::mpi: what passes between ranks is moved as bytes, so it cannot own memory or be a pointer");
  std::vector<T> all;
  const auto make_room = [&](std::size_t bytes) {
    all.resize(bytes / sizeof(T));
    return static_cast<void*>(all.data());
  };
  gather_bytes(world, own, count * sizeof(T), make_room, where);
  return all;
}

}  // namespace lambent::detail

namespace lambent::mpi {

// Every rank must construct it, make its calls in the same order, and destroy it. An error in a call on one rank is
// thrown on all. One thread at a time uses it and its arrays.
class world {
  using location = std::source_location;

 public:
  // Starts MPI if need be. The ranks on a node take its devices of device::best()'s kind in turn.
  explicit world(MPI_Comm ranks = MPI_COMM_WORLD, location where = location::current())
      : world(nullptr, ranks, where) {}
  explicit world(const lambent::queue& queue, MPI_Comm ranks = MPI_COMM_WORLD, location where = location::current())
      : world(&queue, ranks, where) {}
  world(const world&) = delete;
  world& operator=(const world&) = delete;
  ~world() {
    if (detail::mpi_transport::is_running()) detail::leave_world(*state_);
  }

  // These three are each rank's own.
  int rank() const { return rank_; }
  int size() const { return size_; }
  const lambent::queue& queue() const { return detail::queue_of(*state_); }

  // Returns work(). If that throws on any rank, this throws on all.
  template <class Work>
  auto together(Work&& work, location where = location::current()) const {
    if constexpr (std::is_void_v<std::invoke_result_t<Work&>>) {
      detail::run_together(*state_, [&] { work(); }, where);
    } else {
      std::optional<std::remove_cvref_t<std::invoke_result_t<Work&>>> result;
      detail::run_together(*state_, [&] { result.emplace(work()); }, where);
      return std::move(*result);
    }
  }

  // Gives every rank the value of rank 0. It may be a std::vector or a std::string.
  template <class T>
  void broadcast(T& value, location where = location::current()) const {
    if constexpr (requires { value.resize(value.size()), value.data(); }) {
      static_assert(detail::sendable<typename T::value_type>,
                    "lambent::mpi: the elements are moved as bytes, so they cannot own memory or be pointers");
      auto count = value.size();
      broadcast(count, where);
      together([&] { value.resize(count); }, where);
      detail::broadcast_bytes(*state_, value.data(), count * sizeof(typename T::value_type), where);
    } else {
      static_assert(detail::sendable<T>,
                    "lambent::mpi: the value is moved as bytes, so it cannot own memory or be a pointer");
      detail::broadcast_bytes(*state_, std::addressof(value), sizeof(T), where);
    }
  }

  // On rank 0, the elements of all the ranks in their order. Elsewhere, none.
  template <class T>
  std::vector<T> gather(const std::vector<T>& own, location where = location::current()) const {
    return detail::gather_elements(*state_, own.data(), own.size(), where);
  }

 private:
  friend detail::mpi_access;

  world(const lambent::queue* queue, MPI_Comm ranks, location where) {
    auto link = std::make_unique<detail::mpi_transport>(ranks);
    rank_ = link->rank;
    size_ = link->size;
    state_ = detail::join_world(std::move(link), queue, where);
  }

  int rank_, size_;
  std::shared_ptr<detail::World> state_;
};

}  // namespace lambent::mpi
