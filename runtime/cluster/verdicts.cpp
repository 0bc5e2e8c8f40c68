#include "cluster/verdicts.hpp"

#include <algorithm>

namespace lambent::detail {
namespace {

constexpr std::size_t most_verdicts = 16;

footprint_step filled_in(footprint_step step, const KernelCall& call) {
  if (step.operation == footprint_operation::value) step.first = static_cast<std::int64_t>(call.values[step.first]);
  return step;
}

}  // namespace

std::optional<bool> Verdicts::find(const KernelCall& call, const BoundArray& array) const {
  const auto is_same = [&](const footprint_step& known, const footprint_step& step) {
    return known.operation == step.operation && known.bits == step.bits && known.first == filled_in(step, call).first &&
           known.second == step.second;
  };
  for (const Verdict& verdict : verdicts_) {
    if (verdict.path == array.path && verdict.sizes == call.extents.sizes &&
        verdict.offset_in_buffer == array.offset_in_buffer() &&
        std::ranges::equal(verdict.steps, array.path->footprint, is_same)) {
      return verdict.may_read_halos;
    }
  }
  return std::nullopt;
}

void Verdicts::add(const KernelCall& call, const BoundArray& array, bool may_read_halos) {
  Verdict verdict{array.path, call.extents.sizes, array.offset_in_buffer(), {}, may_read_halos};
  for (const footprint_step& step : array.path->footprint) verdict.steps.push_back(filled_in(step, call));
  verdicts_.push_front(std::move(verdict));
  if (verdicts_.size() > most_verdicts) verdicts_.pop_back();
}

}  // namespace lambent::detail
