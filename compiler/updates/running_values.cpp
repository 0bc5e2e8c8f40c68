#include "updates/running_values.hpp"

#include "updates/influence.hpp"
#include "updates/ownership.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

bool is_read_too(const LocatedAccess& write, Places& places) {
  return any_of(places.accesses, [&](const LocatedAccess& read) {
    if (!read.reads || read.instruction().isAtomic() || !places.is_fixed(read)) return false;
    std::optional<std::int64_t> lead = places.distance(write, read);
    return lead && *lead < write.size.value_or(1) && -*lead < read.size.value_or(1);
  });
}

std::pair<std::string, StringRef> explain(const LocatedAccess& write, const std::string& name, Places& places) {
  auto place =
      find_if(places.places, [&](const Place& each) { return is_contained(each.stores, &write.instruction()); });
  std::optional<Influence> influence;
  if (place != places.places.end()) influence.emplace(place->loads, *place, places);
  if (!influence || influence->stores.empty())
    return {"keeps each item's values in '" + name + "', which all items share",
            "give each item its own, by declaring it inside the lambda"};
  if (influence->escapes)
    return {"uses the running value of '" + name + "', which all items change at once",
            "use lambent::inclusive_scan for running totals, lambent::copy_if to gather elements, lambent::reduce to "
            "find a best one, or lambent::atomic_ref for a counter whose order does not matter"};
  if (place->where.type->isIntegerTy() &&
      any_of(influence->values, [](const Instruction* value) { return value->getType()->isFloatingPointTy(); }))
    return {"rounds '" + name + "' in every item, so its value depends on their order",
            "convert each term to its type first, or make it a float or a double"};
  return {"changes '" + name + "' in every item, and not by one kind of update such as +=, *= or std::max",
          "give each kind of update a variable of its own, or use lambent::inclusive_scan, lambent::reduce or "
          "lambent::atomic_ref"};
}

}  // namespace

void report_running_values(Places& places, ArrayRef<PlaceUpdate> updates, PlaceNamer name_of,
                           Diagnostics& diagnostics) {
  for (const LocatedAccess& write : places.accesses) {
    Instruction& instruction = write.instruction();
    if (!write.writes || instruction.isAtomic() || write.arrays.empty() || !places.is_fixed(write)) continue;
    // All items agree on the value, as in `if (!found && ...) found = true`.
    if (write.stored ? places.uniformity.is_uniform(write.stored) : isa<MemSetInst>(instruction)) continue;
    if (any_of(updates, [&](const PlaceUpdate& each) { return is_contained(each.place->stores, &instruction); }) ||
        !is_read_too(write, places) || is_left_to_one_item(instruction, places))
      continue;
    std::optional<Span> bytes;
    if (write.size) bytes = Span{write.phase, write.phase + *write.size};
    auto [what, advice] = explain(write, name_of(write.arrays[0]->getArgNo(), bytes), places);
    diagnostics.report(instruction, what, advice);
  }
}

}  // namespace lambent::compiler
