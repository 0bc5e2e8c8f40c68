#include "analysis/address_model.hpp"
#include "analysis/update_targets.hpp"
#include "ir/structured_builder.hpp"
#include "optimize/derived_kernels.hpp"
#include "optimize/optimize.hpp"
#include "updates/combining/combining.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

void update_plainly(IRBuilderBase& builder, const Update& update, Value* place) {
  Value* old = builder.CreateLoad(update.operand()->getType(), place);
  builder.CreateStore(emit_combination(builder, update.kind, old, update.operand()), place);
}

void send_far(IRBuilderBase& builder, const Update& update, Value* table) {
  FunctionCallee callee = update.call->getModule()->getOrInsertFunction(
      "lambent_update_far", builder.getVoidTy(), builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty());
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setOnlyAccessesInaccessibleMemOrArgMem();
  Value* operand = update.operand();
  Value* bits = builder.CreateBitCast(operand, builder.getIntNTy(operand->getType()->getScalarSizeInBits()));
  builder.CreateCall(callee, {table, update.place(), builder.CreateZExt(bits, builder.getInt64Ty())});
}

}  // namespace

Kernel combine_in_threads(const Kernel& kernel, PassRunner& passes) {
  const Interface& given = kernel.interface;
  std::size_t variables = given.combined_variables.size(), tables = given.combined_tables.size();
  SmallVector<std::string> arrays(variables, "lanes");
  for (std::size_t table = 0; table < tables; ++table) arrays.append({"copy", "far"});
  Kernel copy = with_more_parameters(kernel, arrays, SmallVector<std::string>(tables, "copy_bytes"));
  Function& item = *copy.item;
  auto added_array = [&](std::size_t number) { return item.getArg(given.arrays.size() + number); };
  for (std::size_t number = 0; number < arrays.size(); ++number) added_array(number)->addAttr(Attribute::NoAlias);

  for (std::size_t number = 0; number < variables; ++number)
    copy.interface.arrays[given.arrays.size() + number].holds_totals = true;

  SmallVector<Update> updates = updates_of(item);
  // The lanes of a vector may meet at one element, which an atomic for one thread allows for.
  AddressModel addresses(copy);
  auto stay_apart = map_to_vector(updates, [&](const Update& update) {
    std::optional<RowAddress> address = addresses.along_row(update.call->getArgOperandUse(0));
    return address && std::abs(address->stride) >= update.operand()->getType()->getScalarSizeInBits() / 8 &&
           count_if(updates, [&](const Update& each) { return target_of(each) == target_of(update); }) == 1;
  });
  for (auto [number, each] : enumerate(updates)) {
    const Update& update = each;
    bool lanes_stay_apart = stay_apart[number];
    std::optional<unsigned> target = target_of(update);
    if (!target) continue;
    StructuredBuilder builder(update.call);
    if (*target < variables) {
      Value* lane = builder.CreateZExt(copy.index(given.dimensions - 1), builder.getInt64Ty());
      update_plainly(builder, update, builder.CreateGEP(update.operand()->getType(), added_array(*target), lane));
      continue;
    }
    std::size_t table = *target - variables;
    Value* offset = emit_offset(builder, update.place(), item.getArg(given.combined_tables[table].array));
    Value* bytes = item.getArg(copy.interface.arrays.size() + given.values.size() + table);
    // Only a view may be a part of something larger, which the kernel could reach.
    bool is_whole = is_contained({detail::array_kind::begin_end, detail::array_kind::buffer},
                                 given.arrays[given.combined_tables[table].array].kind);
    builder.when(
        is_whole ? builder.CreateIsNotNull(bytes) : builder.CreateICmpULT(offset, bytes),
        [&] {
          Value* place = builder.CreatePtrAdd(added_array(variables + 2 * table), offset);
          if (lanes_stay_apart) return update_plainly(builder, update, place);
          emit_atomic_update(builder, update.kind, place, update.operand(), AtomicOrdering::Monotonic,
                             SyncScope::SingleThread);
        },
        [&] { send_far(builder, update, added_array(variables + 2 * table + 1)); },
        MDBuilder(item.getContext()).createLikelyBranchWeights());
  }
  for (const Update& update : updates)
    if (target_of(update)) update.call->eraseFromParent();
  make_updates_atomic(item);
  optimize(copy, passes);
  return copy;
}

}  // namespace lambent::compiler
