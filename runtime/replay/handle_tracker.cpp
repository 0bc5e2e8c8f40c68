#include "replay/handle_tracker.hpp"

#include "support/failure.hpp"

#include <algorithm>
#include <numeric>

namespace lambent::detail {
namespace {

std::span<const std::size_t> extents_after(const buffer_handle* handle, std::size_t dimensions) {
  return {reinterpret_cast<const std::size_t*>(handle + 1), dimensions};
}

}  // namespace

HandleTracker::Value& HandleTracker::value_of(const buffer_handle* handle) {
  const auto [known, is_new] = values_.try_emplace(handle, Value{variables.size(), handle->state});
  if (is_new) {
    variable_at_[handle] = variables.size();
    variables.push_back({const_cast<buffer_handle*>(handle), *handle});
  }
  return known->second;
}

HandleTracker::Value& HandleTracker::about_to_change(const buffer_handle* handle, std::size_t dimensions) {
  Value& value = value_of(handle);
  if (const auto at = variable_at_.find(handle);
      at != variable_at_.end() && variables[at->second].first_extents.empty()) {
    const std::span<const std::size_t> extents = extents_after(handle, dimensions);
    variables[at->second].first_extents.assign(extents.begin(), extents.end());
  }
  return value;
}

void HandleTracker::note(handle_event event, buffer_handle* handle, const buffer_handle* other,
                         std::size_t dimensions) {
  switch (event) {
    case handle_event::made: values_[handle] = {std::nullopt, handle->state}; break;
    case handle_event::copied: values_[handle] = Value(value_of(other)); break;
    case handle_event::moved: values_[handle] = std::exchange(about_to_change(other, dimensions), {}); break;
    case handle_event::exchanged:
      std::swap(about_to_change(handle, dimensions), about_to_change(other, dimensions));
      break;
    case handle_event::destroyed:
      values_.erase(handle);
      if (const auto node = variable_at_.extract(handle)) variables[node.mapped()].is_destroyed = true;
      break;
  }
}

std::vector<HandleTracker::Capture> HandleTracker::take_captures(const void* body, std::size_t bytes) {
  std::vector<Capture> captures;
  std::erase_if(values_, [&](const auto& entry) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(entry.first) - reinterpret_cast<std::uintptr_t>(body);
    if (const auto& [variable, state] = entry.second; offset < bytes && variable && state != nullptr) {
      captures.push_back({offset, *variable});
      variables[*variable].is_captured = true;
    }
    return offset < bytes;
  });
  return captures;
}

bool HandleTracker::still_refers_to(const Buffer& buffer) const {
  return std::ranges::any_of(values_, [&](const auto& entry) { return entry.second.state == &buffer; });
}

bool HandleTracker::has_changed(std::size_t variable) const {
  const Variable& each = variables[variable];
  return each.is_destroyed || (!each.first_extents.empty() &&
                               (values_.at(each.address).variable != variable || *each.address != each.first_value));
}

std::vector<std::size_t> HandleTracker::find_sources() const {
  std::vector<std::size_t> sources(variables.size());
  std::iota(sources.begin(), sources.end(), 0);
  const auto source_of = [&](std::size_t variable) {
    return variables[variable].is_destroyed ? std::nullopt : values_.at(variables[variable].address).variable;
  };
  std::vector<int> heirs(variables.size());
  for (std::size_t variable = 0; variable < variables.size(); ++variable) {
    if (const std::optional<std::size_t> source = source_of(variable); source && has_changed(variable))
      ++heirs[*source];
  }

  for (std::size_t variable = 0; variable < variables.size(); ++variable) {
    if (!has_changed(variable)) continue;
    const Variable& each = variables[variable];
    const std::optional<std::size_t> source = source_of(variable);
    // Every pass would leave it as the first has.
    const bool is_constant = !source || !has_changed(*source);
    if (is_constant && (each.first_value.state == nullptr || (!each.is_captured && heirs[variable] == 0))) continue;
    if (is_constant || heirs[variable] != 1 || *each.address != variables[*source].first_value) {
      fail<usage_error>(
          "the step assigns to a buffer's handle, moves it or destroys it, which a recording cannot repeat; a step may "
          "only swap or rotate handles, so do the rest before or after lambent::record");
    }
    if (!std::ranges::equal(each.first_extents, extents_after(each.address, each.first_extents.size()))) {
      fail<usage_error>(
          "the step swaps buffers of different extents, which a recording cannot repeat; record as many steps in one "
          "as it takes for the handles to return");
    }
    sources[variable] = *source;
  }
  return sources;
}

}  // namespace lambent::detail
