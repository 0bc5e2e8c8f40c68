#include "analysis/update_targets.hpp"

#include <llvm/Analysis/Utils/Local.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// A variable costs every item registers, and a table local memory.
constexpr std::size_t most_variables = 32, most_tables = 8;
constexpr StringLiteral target_attribute = "lambent-target";

bool follows_from_values(ArrayRef<detail::footprint_step> steps, Step number) {
  using Operation = detail::footprint_operation;
  const detail::footprint_step& step = steps[number];
  if (step.operation <= Operation::index) return step.operation != Operation::index;
  if (step.operation == Operation::every_iteration || step.operation == Operation::some_iterations) return false;
  return follows_from_values(steps, step.first) &&
         (step.operation < Operation::add || follows_from_values(steps, step.second));
}

// Empty if the list is full.
std::optional<unsigned> find_or_add(std::vector<detail::update_target>& list, detail::update_target target,
                                    std::size_t capacity) {
  auto found = find_if(list, [&](const detail::update_target& each) {
    return std::tie(each.array, each.offset, each.kind, each.size) ==
           std::tie(target.array, target.offset, target.kind, target.size);
  });
  if (found != list.end()) return found - list.begin();
  if (list.size() == capacity) return std::nullopt;
  list.push_back(target);
  return list.size() - 1;
}

}  // namespace

void find_update_targets(Kernel& kernel, ScalarEvolution& evolution, StepWriter& writer) {
  Interface& interface = kernel.interface;
  auto mark = [&](const Update& update, std::size_t number) {
    update.call->addFnAttr(Attribute::get(update.call->getContext(), target_attribute, std::to_string(number)));
  };
  SmallVector<std::pair<Update, unsigned>> in_tables;
  for (const Update& update : updates_of(*kernel.item)) {
    const SCEV* place = evolution.getSCEV(update.place());
    const auto* base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(place));
    const auto* array = base ? dyn_cast<Argument>(base->getValue()) : nullptr;
    if (!array) continue;
    detail::update_target target{array->getArgNo(), -1, update.kind,
                                 update.operand()->getType()->getScalarSizeInBits() / 8};
    Step offset = writer.translate(evolution.removePointerBase(place));
    std::optional<unsigned> number;
    if (!writer.is_guess(offset) && follows_from_values(writer.steps, offset)) {
      target.offset = std::int32_t(offset);
      number = find_or_add(interface.combined_variables, target, most_variables);
      if (number) mark(update, *number);
    }
    target.offset = -1;
    if (!number) {
      number = find_or_add(interface.combined_tables, target, most_tables);
      if (number) in_tables.emplace_back(update, *number);
    }
    if (number) interface.arrays[target.array].further_access |= detail::access_is_combined;
  }
  for (const auto& [update, number] : in_tables) mark(update, interface.combined_variables.size() + number);
}

std::optional<unsigned> target_of(const Update& update) {
  unsigned number = 0;
  if (update.call->getFnAttr(target_attribute).getValueAsString().getAsInteger(10, number)) return std::nullopt;
  return number;
}

Value* emit_offset(IRBuilderBase& builder, Value* place, Value* array) {
  if (place == array) return builder.getInt64(0);
  auto* step = dyn_cast<GetElementPtrInst>(place);
  if (!step) return builder.CreatePtrDiff(builder.getInt8Ty(), place, array);
  Value* own = emitGEPOffset(&builder, step->getDataLayout(), step);
  return builder.CreateAdd(own, emit_offset(builder, step->getPointerOperand(), array));
}

}  // namespace lambent::compiler
