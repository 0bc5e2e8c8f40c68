#include "replay/rotation.hpp"

#include "support/failure.hpp"

#include <numeric>

namespace lambent::detail {
namespace {

// Each phase keeps its own copy of the step's launches.
constexpr std::int64_t longest_period = 1024;

// The lock also guards what other threads can change in a rotation.
struct RotatingHandles {
  static RotatingHandles& all() {
    static RotatingHandles& handles = *new RotatingHandles;
    return handles;
  }

  std::mutex mutex;
  std::unordered_multimap<const buffer_handle*, Rotation*> rotations;
};

}  // namespace

Rotation::Rotation(const HandleTracker& tracker) {
  const std::vector<std::size_t> sources = tracker.find_sources();
  for (std::size_t variable = 0; variable < sources.size(); ++variable) {
    const HandleTracker::Variable& each = tracker.variables[variable];
    Member& member = members_.emplace_back(Member{nullptr, each.first_value, sources[variable], nullptr});
    if (member.source == variable) continue;
    member.address = each.address;
    *member.address = member.first_value;
    if (member.first_value.state != nullptr) member.buffer = static_cast<Buffer*>(member.first_value.state)->share();
    std::int64_t length = 1;
    for (std::size_t next = member.source; next != variable; next = sources[next]) ++length;
    period_ = std::lcm(period_, length) > longest_period ? 0 : std::lcm(period_, length);
  }
  if (period_ == 0) {
    fail<usage_error>(
        "the handles that the step rotates take more than {} passes to return; rotate fewer, or index one buffer by "
        "lambent::pass()",
        longest_period);
  }
  if (period_ == 1) return;
  const std::lock_guard lock(RotatingHandles::all().mutex);
  for (const Member& member : members_) {
    if (member.address != nullptr) RotatingHandles::all().rotations.emplace(member.address, this);
  }
  ++std::atomic_ref(handle_watchers);
}

Rotation::~Rotation() {
  if (period_ == 1) return;
  const std::lock_guard lock(RotatingHandles::all().mutex);
  std::erase_if(RotatingHandles::all().rotations, [&](const auto& entry) { return entry.second == this; });
  --std::atomic_ref(handle_watchers);
}

const buffer_handle& Rotation::value_in(std::int64_t phase, std::size_t variable) const {
  for (; phase > 0; --phase) variable = members_[variable].source;
  return members_[variable].first_value;
}

buffer_handle Rotation::in_phase(const buffer_handle& copy, std::size_t variable, std::int64_t phase) const {
  const buffer_handle& whole = value_in(phase, variable);
  return {whole.state, whole.offset + (copy.offset - members_[variable].first_value.offset), copy.bytes};
}

std::int64_t Rotation::find_phase() const {
  if (period_ == 1) return 0;
  const std::lock_guard lock(RotatingHandles::all().mutex);
  for (std::int64_t tried = 0; tried < period_ && !has_lost_a_handle_; ++tried) {
    const std::int64_t phase = (phase_ + tried) % period_;
    const auto agrees = [&](const Member& member) {
      return member.address == nullptr || *member.address == value_in(phase, &member - members_.data());
    };
    if (std::ranges::all_of(members_, agrees)) return phase;
  }
  fail<usage_error>(
      "a handle that this step swaps has been moved, or given another buffer, since the step was recorded; record it "
      "again");
}

void Rotation::set_phase(std::int64_t phase) {
  if (period_ == 1) return;
  const std::lock_guard lock(RotatingHandles::all().mutex);
  phase_ = phase;
  for (std::size_t variable = 0; variable < members_.size(); ++variable) {
    buffer_handle* handle = members_[variable].address;
    if (handle == nullptr) continue;
    lambent_buffer_retain(value_in(phase, variable).state);
    lambent_buffer_release(std::exchange(*handle, value_in(phase, variable)).state);
  }
}

void Rotation::forget(const buffer_handle* handle) {
  RotatingHandles& all = RotatingHandles::all();
  const std::lock_guard lock(all.mutex);
  while (const auto node = all.rotations.extract(handle)) {
    Rotation& rotation = *node.mapped();
    std::ranges::find(rotation.members_, handle, &Member::address)->address = nullptr;
    rotation.has_lost_a_handle_ |= handle->state == nullptr;
  }
}

}  // namespace lambent::detail
