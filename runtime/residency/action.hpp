// What a check says that the host's code is about to do.
#pragma once

#include "residency/entry.hpp"

#include <lambent/detail/residency.hpp>

#include <functional>

namespace lambent::detail {

struct Action {
  // Takes a check's arguments.
  Action(host_action kind, const void* address, std::uint64_t bytes)
      : kind(kind), address(address), range(range_at(address, bytes)) {
    if (!is_access()) complete();
  }

  host_action kind;
  const void* address;
  HostRange range;

  bool is_access() const { return kind <= host_action::overwrite; }
  Use use() const {
    return kind == host_action::read ? Use::read : kind == host_action::write ? Use::write : Use::overwrite;
  }
  bool concerns(const Entry& entry) const {
    return kind == host_action::use_object || kind == host_action::delete_object
               ? entry.may_share_object_with(range.begin)
               : entry.overlaps(range);
  }

 private:
  void complete();
};

// For the log.
const char* cause_of(host_action action);
inline constexpr const char* too_many_checks =
    "the host has done so much work since the last launch that watching it costs more than the copy";

// No exception could pass from a check, so if a device fails twice, this reports that and ends the program.
void insist_on(const std::function<void()>& work) noexcept;

}  // namespace lambent::detail
