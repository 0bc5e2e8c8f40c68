// The state behind mpi::world. Every call that the ranks make together starts with an agreement, at which they learn
// whether any has failed, has left or is in another call. Between two agreements nothing keeps a rank from its
// messages, so none can wait for ever.
#pragma once

#include "backends/backend.hpp"

#include <lambent/detail/cluster.hpp>

#include <oneapi/tbb/global_control.h>

#include <array>
#include <exception>
#include <optional>
#include <string_view>
#include <vector>

namespace lambent::detail {

class Distribution;

// What the ranks must have in common at an agreement.
class Signature {
 public:
  explicit Signature(const char* call) : call(call), hash_(std::hash<std::string_view>()(call)) {}

  const char* const call;

  Signature& add(std::uint64_t number);
  std::uint64_t hash() const { return hash_; }

 private:
  std::uint64_t hash_;
};

// Keeps a rank's first error until it can tell the others, and skips the work after it.
class Outcome {
 public:
  void attempt(auto&& work) {
    if (failure != nullptr) return;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
  }

  std::exception_ptr failure;
};

class World : public std::enable_shared_from_this<World> {
 public:
  using Flags = std::array<std::uint64_t, 3>;

  World(std::unique_ptr<transport> link, const lambent::queue* given);

  const int rank, size;
  bool takes_cuda_pointers = false;
  std::vector<std::weak_ptr<Distribution>> arrays;  // the oldest first
  std::uint64_t arrays_made = 0;
  // Copies halos while kernels run. Null if the device cannot.
  std::unique_ptr<Stream> halo_stream;

  const lambent::queue& queue() const { return *queue_; }
  // Only after an agreement.
  transport& link() { return *link_; }

  // Throws on every rank, or on none. Returns the bitwise or of their flags.
  Flags agree(const Signature& signature, const Outcome& outcome = {}, Flags flags = {});
  void together(const Signature& signature, auto&& work) {
    Outcome outcome;
    outcome.attempt(work);
    agree(signature, outcome);
  }
  void leave();

  // Of any size.
  void start_send(const void* data, std::size_t bytes, int to);
  void start_receive(void* data, std::size_t bytes, int from);
  void broadcast(void* data, std::size_t bytes, int root);

 private:
  void share_cores();
  // Returns the error of the lowest rank that has one, or this rank's own.
  std::exception_ptr share_failure(std::exception_ptr own);

  std::unique_ptr<transport> link_;  // null once any rank has left
  std::optional<lambent::queue> queue_;
  std::optional<tbb::global_control> thread_limit_;
  std::exception_ptr agreed_failure_;  // the last, which every rank has been told of
};

}  // namespace lambent::detail
