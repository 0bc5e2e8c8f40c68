#include "updates/recognition.hpp"

#include "ir/atomic_loops.hpp"
#include "ir/shared_update.hpp"
#include "updates/forms.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::update_kind;
using Form = PlaceUpdate::Form;

// After `sum += a`, LLVM lets `sum += b` build on the stored value. With a load again, each stands alone.
void reload_after_stores(Place& place, Places& places) {
  if (place.stores.size() < 2) return;
  Influence influence(place.loads, place, places);
  for (StoreInst* store : place.stores) {
    Value* value = store->getValueOperand();
    auto comes_later = [&](Use& use) { return places.analyses.dominators.dominates(store, use); };
    if (!influence.has(value) || none_of(value->uses(), comes_later)) continue;
    IRBuilder<> builder(store->getNextNode());
    place.loads.push_back(builder.CreateAlignedLoad(value->getType(), store->getPointerOperand(), store->getAlign()));
    value->replaceUsesWithIf(place.loads.back(), comes_later);
  }
}

// Whether the item cannot write the place between a load and a store that builds on it.
bool is_undisturbed(PlaceUpdate& update, Places& places) {
  const Place& place = *update.place;
  bool is_disturbed = false;
  auto check = [&](Instruction& instruction) {
    for (const Access& access : accesses_of(instruction)) {
      const LocatedAccess* write = access.writes ? places.find(access) : nullptr;
      if (!write) continue;
      update.spans_other_writes |= write->arrays != place.where.arrays;
      std::optional<std::int64_t> lead = write->size ? places.distance(place.where, *write) : std::nullopt;
      is_disturbed |= lead ? *lead < *place.where.size && -*lead < *write->size : places.may_alias(place.where, *write);
    }
  };
  for (LoadInst* load : place.loads)
    for (StoreInst* store : Influence(load, place, places).stores) places.for_each_between(*load, *store, check);
  return !is_disturbed;
}

std::optional<AtomicRMWInst::BinOp> fetching_operation(const Place& place) {
  const auto* operation = dyn_cast<BinaryOperator>(place.stores[0]->getValueOperand());
  if (!operation || operation->getOperand(0) != place.loads[0]) return std::nullopt;
  switch (operation->getOpcode()) {
    case Instruction::Add: return AtomicRMWInst::Add;
    case Instruction::Sub: return AtomicRMWInst::Sub;
    case Instruction::And: return AtomicRMWInst::And;
    case Instruction::Or: return AtomicRMWInst::Or;
    case Instruction::Xor: return AtomicRMWInst::Xor;
    case Instruction::FAdd: return AtomicRMWInst::FAdd;
    case Instruction::FSub: return AtomicRMWInst::FSub;
    default: return std::nullopt;
  }
}

// For one load and one store in one block, where one atomic can stand for both.
std::optional<Form> find_single_step(const Place& place, const Influence& influence, Places& places) {
  LoadInst* load = place.loads[0];
  StoreInst* store = place.stores[0];
  if (place.loads.size() != 1 || place.stores.size() != 1 || load->getParent() != store->getParent() ||
      load->getType() != place.where.type || !influence.has(store->getValueOperand()))
    return std::nullopt;
  auto* result = cast<Instruction>(store->getValueOperand());
  bool is_seen_early = false;
  places.for_each_between(*load, *store, [&](Instruction& between) {
    is_seen_early |= between.mayReadOrWriteMemory() && result->comesBefore(&between);
  });
  auto follows_result = [&](const Use& use) {
    return use.getUser() == result ? use.getOperandNo() == 0 : places.analyses.dominators.dominates(result, use);
  };
  if (fetching_operation(place) && !is_seen_early && all_of(load->uses(), follows_result)) return Form::fetching;

  bool is_pure = !influence.escapes && influence.deciders.empty() && all_of(influence.values, [&](Instruction* value) {
    return value == load || (value->getParent() == load->getParent() && !value->mayReadFromMemory());
  });
  bool converts = place.where.type->isIntegerTy() &&
                  any_of(influence.values, [](Instruction* value) { return value->getType()->isFloatingPointTy(); });
  return is_pure && converts ? std::optional(Form::converting) : std::nullopt;
}

std::optional<PlaceUpdate> classify(Place& place, Places& places) {
  Influence influence(place.loads, place, places);
  if (influence.mixes_iterations || influence.stores.size() != place.stores.size()) return std::nullopt;
  if (std::optional<update_kind> kind = find_arithmetic(place, influence))
    return PlaceUpdate{&place, Form::arithmetic, *kind};
  if (std::optional<Extreme> extreme = find_extreme(place, influence, places))
    return PlaceUpdate{&place, extreme->is_plain ? Form::ordered : Form::observed, extreme->kind};
  // Items that all store the same, as in `if (!found && ...) found = true`, need nothing.
  auto stored = map_range(place.stores, [](StoreInst* store) { return store->getValueOperand(); });
  if (all_equal(stored) && isa<Constant>(*stored.begin())) return std::nullopt;
  if (std::optional<bool> truth = find_lasting_truth(place, influence, places))
    return PlaceUpdate{&place, *truth && !holds_a_bool(place) ? Form::logical_or : Form::ordered,
                       *truth ? update_kind::unsigned_max : update_kind::unsigned_min};
  if (std::optional<Form> form = find_single_step(place, influence, places)) return PlaceUpdate{&place, *form};
  return std::nullopt;
}

SmallSetVector<Instruction*, 8> computed_from(Instruction& value) {
  SmallSetVector<Instruction*, 8> found;
  found.insert(&value);
  for (std::size_t next = 0; next < found.size(); ++next)
    for (User* user : found[next]->users())
      if (!cast<Instruction>(user)->mayHaveSideEffects()) found.insert(cast<Instruction>(user));
  return found;
}

void rewrite_fetch(const Place& place) {
  auto* operation = cast<BinaryOperator>(place.stores[0]->getValueOperand());
  IRBuilder<> builder(operation);
  place.loads[0]->replaceAllUsesWith(
      builder.CreateAtomicRMW(*fetching_operation(place), place.loads[0]->getPointerOperand(), operation->getOperand(1),
                              place.stores[0]->getAlign(), AtomicOrdering::Monotonic));
}

void rewrite_as_retries(const Place& place) {
  SmallSetVector<Instruction*, 8> steps = computed_from(*place.loads[0]);
  StoreInst* store = place.stores[0];
  IRBuilder<> builder(store);
  DenseMap<Value*, Value*> copies;
  auto copy_of = [&](auto& itself, Value* value) -> Value* {
    if (Value* known = copies.lookup(value)) return known;
    if (!isa<Instruction>(value) || !steps.contains(cast<Instruction>(value))) return value;
    Instruction* copy = cast<Instruction>(value)->clone();
    for (Use& operand : copy->operands()) operand = itself(itself, operand);
    return copies[value] = builder.Insert(copy);
  };
  emit_atomic_loop(builder, store->getPointerOperand(), place.where.type, AtomicOrdering::Monotonic, SyncScope::System,
                   [&](Value* old) {
                     copies[place.loads[0]] = old;
                     return copy_of(copy_of, store->getValueOperand());
                   });
}

// What was known of sums that began with the place's value does not hold of those that begin with the identity.
void start_from_identity(const Place& place, update_kind kind, Type* type) {
  for (LoadInst* load : place.loads) {
    for (Instruction* step : computed_from(*load))
      if (!isa<FPMathOperator>(step)) step->dropPoisonGeneratingFlags();
    load->replaceAllUsesWith(ConstantExpr::getBitCast(identity(kind, type), load->getType()));
  }
}

}  // namespace

std::optional<PlaceUpdate> recognize_update(Place& place, Places& places) {
  if (place.has_other_use) return std::nullopt;
  reload_after_stores(place, places);
  std::optional<PlaceUpdate> update = classify(place, places);
  return update && is_undisturbed(*update, places) ? update : std::nullopt;
}

void emit_update_of_choice(Instruction& before, update_kind kind, Value* pointer, Value* operand,
                           AtomicOrdering ordering) {
  IRBuilder<> builder(&before);
  auto* choice = dyn_cast<SelectInst>(pointer);
  if (!choice && isa<AllocaInst>(getUnderlyingObject(pointer, 0)))
    return emit_atomic_update(builder, kind, pointer, operand);
  if (!choice) return emit_update(builder, kind, pointer, operand, ordering);
  Instruction* if_true = nullptr;
  Instruction* if_false = nullptr;
  SplitBlockAndInsertIfThenElse(choice->getCondition(), &before, &if_true, &if_false);
  emit_update_of_choice(*if_true, kind, choice->getTrueValue(), operand, ordering);
  emit_update_of_choice(*if_false, kind, choice->getFalseValue(), operand, ordering);
}

void rewrite_as_shared(const PlaceUpdate& update, bool is_put_off) {
  const Place& place = *update.place;
  if (update.form == Form::fetching || update.form == Form::converting) {
    update.form == Form::fetching ? rewrite_fetch(place) : rewrite_as_retries(place);
    place.stores[0]->eraseFromParent();
    return;
  }
  Type* type = number_type(update.kind, *place.where.size, place.where.type->getContext());
  if (update.form == Form::arithmetic) start_from_identity(place, update.kind, type);
  for (StoreInst* store : place.stores) {
    auto emit = [&](update_kind kind, Value* operand) {
      IRBuilder<> builder(store);
      operand = builder.CreateBitCast(operand, type);
      is_put_off ? emit_update_of_choice(*store, kind, store->getPointerOperand(), operand, AtomicOrdering::Monotonic)
                 : emit_atomic_update(builder, kind, store->getPointerOperand(), operand);
    };
    if (update.form == Form::logical_or) emit(update_kind::unsigned_min, ConstantInt::get(type, 1));
    emit(update.kind, store->getValueOperand());
    store->eraseFromParent();
  }
}

}  // namespace lambent::compiler
