#include "cluster/world.hpp"

#include "backends/registry.hpp"
#include "queue/handles.hpp"
#include "replay/recording.hpp"
#include "support/arithmetic.hpp"
#include "support/environment.hpp"
#include "support/failure.hpp"

#include <boost/container_hash/hash.hpp>

#include <sched.h>

#include <algorithm>
#include <bit>

namespace lambent::detail {
namespace {

// device::best(), or another of its kind in turn, unless LAMBENT_DEVICE gives numbers.
device best_device_for(int rank_on_node) {
  const device best = device::best(CallSite::where());
  if (environment_word("LAMBENT_DEVICE").value_or("").find(':') != std::string::npos) return best;
  std::vector<Device*> alike;
  for (const auto& other : discovered(best.backend()).devices) {
    if (other->info.is_gpu == best.info().is_gpu && other->info.vendor == best.info().vendor)
      alike.push_back(other.get());
  }
  return access::make_device(*alike[rank_on_node % alike.size()], access::is_named(best));
}

// MPI counts in an int.
constexpr std::size_t largest_message = std::size_t{1} << 30;

void for_each_message(std::size_t bytes, auto&& visit) {
  for (std::size_t done = 0; done < bytes; done += largest_message) {
    visit(done, static_cast<int>(std::min(largest_message, bytes - done)));
  }
}

// An exception crosses to other ranks as its place in this list. Any that is not Lambent's counts as the last.
template <class... Error>
struct ErrorKinds {
  static std::uint64_t kind_of(const std::exception& thrown) {
    const bool matches[] = {dynamic_cast<const Error*>(&thrown) != nullptr...};
    return std::min<std::uint64_t>(std::ranges::find(matches, true) - matches, other);
  }
  static std::exception_ptr make(std::uint64_t kind, const std::string& message) {
    return std::array{std::make_exception_ptr(Error(message))...}[kind];
  }
  static constexpr std::uint64_t other = sizeof...(Error) - 1;
};
using Kinds = ErrorKinds<usage_error, unsupported_error, build_error, kernel_error, out_of_memory, device_error, error>;

std::pair<std::uint64_t, std::string> describe_failure(const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const std::exception& thrown) {
  return {Kinds::kind_of(thrown), thrown.what()};
} catch (...) {
  return {Kinds::other, "it threw an exception"};
}

// An MPI may say that it takes them when it was only built to, so the user must.
bool asks_for_device_pointers() {
  constexpr const char* variable = "LAMBENT_MPI_DEVICE_POINTERS";
  constexpr std::string_view choices[] = {"off", "on"};
  const std::optional<std::string> word = environment_word(variable);
  return word && choose(variable, *word, choices) == 1;
}

enum Standing : std::uint64_t { stays = 1, leaves = 2, has_failed = 4 };
using AgreementWords = std::array<std::uint64_t, 6>;

}  // namespace

Signature& Signature::add(std::uint64_t number) {
  boost::hash_combine(hash_, number);
  return *this;
}

World::World(std::unique_ptr<transport> link, const lambent::queue* given)
    : rank(link->rank), size(link->size), link_(std::move(link)) {
  share_cores();
  together(Signature("mpi::world"), [&] {
    takes_cuda_pointers = asks_for_device_pointers();
    queue_ = given != nullptr ? *given : lambent::queue(best_device_for(link_->rank_on_node), CallSite::where());
    Accelerator* device = access::state(*queue_).accelerator;
    if (device != nullptr && device->streams_may_share_memory()) halo_stream = device->open_stream(tracing());
  });
}

// Ranks that mpirun has not bound to cores of their own would each start a thread for every core.
void World::share_cores() {
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  auto words = std::bit_cast<std::array<std::uint64_t, sizeof own / 8>>(own);
  link_->combine_bits(words, /*on_node=*/true);
  const auto all = std::bit_cast<cpu_set_t>(words);
  const int share = std::max(CPU_COUNT(&all) / link_->size_on_node, 1);
  if (share < CPU_COUNT(&own) && !environment_word("LAMBENT_THREADS")) {
    thread_limit_.emplace(tbb::global_control::max_allowed_parallelism, share);
  }
}

World::Flags World::agree(const Signature& signature, const Outcome& outcome, Flags flags) {
  // This rank is on its way out of nested calls, and the others have been told.
  if (outcome.failure != nullptr && outcome.failure == agreed_failure_) std::rethrow_exception(outcome.failure);
  if (link_ == nullptr) {
    fail<usage_error>("{} needs every rank, and the mpi::world has been destroyed on one of them", signature.call);
  }
  Outcome own = outcome;
  own.attempt([&] { refuse_while_recording(signature.call); });
  AgreementWords words{own.failure != nullptr ? stays | has_failed : stays,
                       signature.hash(),
                       ~signature.hash(),
                       flags[0],
                       flags[1],
                       flags[2]};
  link_->combine_bits(words, /*on_node=*/false);
  if (words[0] == stays && (words[1] & words[2]) == 0) return {words[3], words[4], words[5]};

  if (words[0] != stays) {
    agreed_failure_ = share_failure(own.failure);
  } else {
    agreed_failure_ = std::make_exception_ptr(usage_error(CallSite::lead(fmt::format(
        "rank {} is in {}, and another is in a different call, or gave other sizes or arrays; every rank must make the "
        "same calls in the same order",
        rank, signature.call))));
  }
  if ((words[0] & leaves) != 0) link_.reset();
  std::rethrow_exception(agreed_failure_);
}

void World::leave() {
  thread_limit_.reset();
  if (link_ == nullptr) return;
  AgreementWords words{leaves};
  link_->combine_bits(words, /*on_node=*/false);
  if (words[0] != leaves) {
    share_failure(std::make_exception_ptr(
        error(std::uncaught_exceptions() != 0
                  ? "an exception has destroyed its mpi::world; work inside world.together() passes its errors on"
                  : "it has destroyed its mpi::world, and makes no more calls")));
  }
  link_.reset();
}

std::exception_ptr World::share_failure(std::exception_ptr own) {
  std::vector<std::uint64_t> failed(divide_up(size, 64));
  if (own != nullptr) failed[rank / 64] = std::uint64_t{1} << rank % 64;
  link_->combine_bits(failed, /*on_node=*/false);
  const auto word = std::ranges::find_if(failed, std::identity());
  const int root = static_cast<int>(word - failed.begin()) * 64 + std::countr_zero(*word);

  auto [kind, message] = rank == root ? describe_failure(own) : std::pair<std::uint64_t, std::string>();
  std::uint64_t header[] = {kind, message.size()};
  broadcast(header, sizeof header, root);
  message.resize(header[1]);
  broadcast(message.data(), message.size(), root);
  return own != nullptr ? std::move(own) : Kinds::make(header[0], fmt::format("on rank {}: {}", root, message));
}

void World::start_send(const void* data, std::size_t bytes, int to) {
  for_each_message(
      bytes, [&](std::size_t at, int count) { link_->start_send(static_cast<const char*>(data) + at, count, to); });
}

void World::start_receive(void* data, std::size_t bytes, int from) {
  for_each_message(
      bytes, [&](std::size_t at, int count) { link_->start_receive(static_cast<char*>(data) + at, count, from); });
}

void World::broadcast(void* data, std::size_t bytes, int root) {
  for_each_message(bytes,
                   [&](std::size_t at, int count) { link_->broadcast(static_cast<char*>(data) + at, count, root); });
}

}  // namespace lambent::detail
