#include "cluster/halo_needs.hpp"

#include <algorithm>

namespace lambent::detail {
namespace {

constexpr std::size_t most_answers = 16;

footprint_step filled_in(footprint_step step, const KernelCall& call) {
  if (step.operation == footprint_operation::value) step.first = static_cast<std::int64_t>(call.values[step.first]);
  return step;
}

}  // namespace

std::optional<bool> HaloNeeds::find(const KernelCall& call, const BoundArray& array) const {
  const auto is_same = [&](const footprint_step& known, const footprint_step& step) {
    return known.operation == step.operation && known.bits == step.bits && known.first == filled_in(step, call).first &&
           known.second == step.second;
  };
  for (const Answer& answer : answers_) {
    if (answer.path == array.path && answer.sizes == call.extents.sizes &&
        answer.offset_in_buffer == array.offset_in_buffer() &&
        std::ranges::equal(answer.steps, array.path->footprint, is_same)) {
      return answer.may_read_halos;
    }
  }
  return std::nullopt;
}

void HaloNeeds::add(const KernelCall& call, const BoundArray& array, bool may_read_halos) {
  Answer answer{array.path, call.extents.sizes, array.offset_in_buffer(), {}, may_read_halos};
  for (const footprint_step& step : array.path->footprint) answer.steps.push_back(filled_in(step, call));
  answers_.push_front(std::move(answer));
  if (answers_.size() > most_answers) answers_.pop_back();
}

}  // namespace lambent::detail
