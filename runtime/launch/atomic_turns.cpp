#include "launch/atomic_turns.hpp"

#include "residency/table.hpp"

#include <condition_variable>
#include <mutex>

namespace lambent::detail {
namespace {

struct Turns {
  static Turns& all() {
    static Turns& turns = *new Turns;
    return turns;
  }

  std::mutex mutex;
  std::condition_variable has_ended;
  std::vector<const AtomicTurn*> taken;
};

// Without patterns, as for a hand-written kernel, any write may be atomic.
bool may_update_atomically(const kernel_descriptor& descriptor, auto&& is_to_array) {
  return descriptor.patterns.count == 0 || std::ranges::any_of(descriptor.patterns, [&](const access_pattern& pattern) {
           return is_to_array(pattern) && pattern.writes_atomically();
         });
}

}  // namespace

AtomicTurn::AtomicTurn(const kernel_descriptor& descriptor, const Arguments& arguments, bool works_on_a_copy,
                       Scratch& scratch)
    : ranges_(scratch.vector<HostRange>(0)), works_on_a_copy_(works_on_a_copy) {
  for (std::uint32_t number = 0; number < arguments.arrays.size(); ++number) {
    const BoundArray& array = arguments.arrays[number];
    if (array.buffer == nullptr && array.written() &&
        may_update_atomically(descriptor, [&](const access_pattern& pattern) { return pattern.array == number; })) {
      ranges_.push_back(array.range);
    }
  }
  if (!arguments.nested.empty() && may_update_atomically(descriptor, [](const access_pattern&) { return true; })) {
    HostRange all;
    arguments.for_each_written_host_part([&](HostRange part, const char*) { all = all.hull(part); });
    ranges_.push_back(all);
  }
  if (ranges_.empty()) return;
  Turns& turns = Turns::all();
  std::unique_lock lock(turns.mutex);
  turns.has_ended.wait(lock, [&] {
    return std::ranges::none_of(turns.taken, [&](const AtomicTurn* other) { return excludes(*other); });
  });
  turns.taken.push_back(this);
  lock.unlock();
  try {
    release_from_other_threads(ranges_, "another thread's launch updates it atomically");
  } catch (...) {
    end();
    throw;
  }
}

void AtomicTurn::end() {
  if (ranges_.empty()) return;
  Turns& turns = Turns::all();
  const std::lock_guard lock(turns.mutex);
  std::erase(turns.taken, this);
  turns.has_ended.notify_all();
}

bool AtomicTurn::excludes(const AtomicTurn& other) const {
  return (works_on_a_copy_ || other.works_on_a_copy_) && std::ranges::any_of(ranges_, [&](HostRange own) {
           return std::ranges::any_of(other.ranges_, [&](HostRange theirs) { return own.overlaps(theirs); });
         });
}

}  // namespace lambent::detail
