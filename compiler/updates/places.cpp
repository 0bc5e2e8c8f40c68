#include "updates/places.hpp"

#include "analysis/item_memory.hpp"
#include "optimize/scalarize.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral tidying_passes = "sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instsimplify,adce";
constexpr unsigned most_unfoldings = 8;

const SCEV* at_first_iteration(const SCEV* number) {
  while (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(number)) number = recurrence->getStart();
  return number;
}

// Arithmetic on addresses does not wrap.
void add_terms(const SCEV* number, LocatedAccess& access, bool is_step = false) {
  if (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(number)) {
    for (auto [position, operand] : enumerate(recurrence->operands()))
      add_terms(operand, access, is_step || position != 0);
  } else if (isa<SCEVAddExpr>(number)) {
    for (const SCEV* term : number->operands()) add_terms(term, access, is_step);
  } else if (const auto* constant = dyn_cast<SCEVConstant>(isa<SCEVMulExpr>(number) ? number->operands()[0] : number)) {
    if (constant == number && !is_step)
      access.phase += constant->getAPInt().getSExtValue();
    else
      access.period = std::gcd(access.period, constant->getAPInt().abs().getZExtValue());
  } else {
    access.period = 1;
  }
}

bool was_loaded_before(Value* pointer, const LoadInst& load, const DominatorTree& dominators) {
  if (auto* choice = dyn_cast<SelectInst>(pointer); choice &&
                                                    was_loaded_before(choice->getTrueValue(), load, dominators) &&
                                                    was_loaded_before(choice->getFalseValue(), load, dominators))
    return true;
  return any_of(pointer->users(), [&](const User* user) {
    const auto* earlier = dyn_cast<LoadInst>(user);
    return earlier && earlier->getType() == load.getType() && dominators.dominates(earlier, &load);
  });
}

// std::min returns a reference to one of two numbers that it has just loaded.
bool load_before_choosing(Function& item) {
  DominatorTree dominators(item);
  bool changed = false;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(item)))) {
    auto* load = dyn_cast<LoadInst>(instruction);
    auto* choice = load && load->isSimple() ? dyn_cast<SelectInst>(load->getPointerOperand()) : nullptr;
    if (!choice || !was_loaded_before(choice->getTrueValue(), *load, dominators) ||
        !was_loaded_before(choice->getFalseValue(), *load, dominators))
      continue;
    IRBuilder<> builder(load);
    // With the load's own type information, each is seen to repeat the earlier one.
    auto load_from = [&](Value* pointer) {
      Instruction* copy = load->clone();
      copy->setOperand(0, pointer);
      return builder.Insert(copy);
    };
    Value* first = load_from(choice->getTrueValue());
    Value* second = load_from(choice->getFalseValue());
    load->replaceAllUsesWith(builder.CreateSelect(choice->getCondition(), first, second));
    load->eraseFromParent();
    changed = true;
  }
  return changed;
}

// As in `low = std::min({low, a, b})`.
bool lists_what_it_overwrites(Function& item) {
  DenseSet<const Value*> listed, stored;
  for (const Access& access : accesses_of(item)) {
    if (!access.stored) continue;
    if (!is_private(access))
      stored.insert(access.pointer->get());
    else if (isa<LoadInst>(access.stored))
      listed.insert(getLoadStorePointerOperand(access.stored));
  }
  return any_of(listed, [&](const Value* place) { return stored.contains(place); });
}

// A sanitizer's report is gone by now, but not the form of its arithmetic.
bool drop_idle_overflow_tests(Function& item) {
  bool changed = false;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(item))))
    if (isa<AssumeInst>(instruction)) {
      instruction->eraseFromParent();
      changed = true;
    }
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(item)))) {
    auto* part = dyn_cast<ExtractValueInst>(instruction);
    auto* checked =
        part && part->getIndices()[0] == 0 ? dyn_cast<WithOverflowInst>(part->getAggregateOperand()) : nullptr;
    if (!checked) continue;
    part->replaceAllUsesWith(
        IRBuilder<>(part).CreateBinOp(checked->getBinaryOp(), checked->getLHS(), checked->getRHS()));
    changed = true;
  }
  return changed;
}

// What is left of `sum += 0`, which is an update of no kind.
void drop_idle_stores(Function& item) {
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    auto* load = store ? dyn_cast<LoadInst>(store->getValueOperand()) : nullptr;
    if (!load || !load->isSimple() || !store->isSimple() || load->getPointerOperand() != store->getPointerOperand() ||
        load->getParent() != store->getParent() ||
        any_of(make_range(load->getIterator(), store->getIterator()), std::mem_fn(&Instruction::mayWriteToMemory)))
      continue;
    store->eraseFromParent();
    if (load->use_empty()) load->eraseFromParent();
  }
}

}  // namespace

void prepare_for_places(Kernel& kernel, PassRunner& passes) {
  Function& item = *kernel.item;
  passes.run(item, "sroa<modify-cfg>,early-cse,sroa<modify-cfg>");
  scalarize(item, passes);
  passes.run(item, tidying_passes);
  if (drop_idle_overflow_tests(item)) {
    passes.run(item, "adce");
    passes.run(item, tidying_passes);
  }
  if (has_loops(item) && lists_what_it_overwrites(item)) {
    passes.run(item, "loop(loop-rotate,loop-unroll-full),instsimplify");
    passes.run(item, tidying_passes);
  }
  for (unsigned round = 0; round < most_unfoldings && load_before_choosing(item); ++round)
    passes.run(item, tidying_passes);
  drop_idle_stores(item);
}

Places::Places(Kernel& kernel) : kernel(kernel), analyses(*kernel.item), followers(*kernel.item), uniformity(kernel) {
  for (const Access& access : accesses_of(*kernel.item)) locate(access);
  group();
}

void Places::locate(const Access& access) {
  LocatedAccess located{access};
  if (!find_arrays(*access.pointer->get(), kernel, located.arrays))
    located.arrays.clear();
  else if (located.arrays.empty())
    return;
  located.address = analyses.evolution.getSCEV(access.pointer->get());
  located.base = analyses.evolution.getPointerBase(located.address);
  located.period = 0;
  add_terms(analyses.evolution.removePointerBase(located.address), located);
  positions_[access.pointer] = accesses.size();
  accesses.push_back(std::move(located));
}

void Places::group() {
  MapVector<std::pair<const SCEV*, std::int64_t>, Place> found;
  DenseMap<const SCEV*, std::size_t> uses;
  for (const LocatedAccess& access : accesses) {
    ++uses[at_first_iteration(access.address)];
    Instruction& instruction = access.instruction();
    bool is_number =
        access.type && (access.type->isIntegerTy() || access.type->isFloatTy() || access.type->isDoubleTy());
    if (!access.is_plain || !is_number || !is_contained({8, 16, 32, 64}, access.type->getScalarSizeInBits()) ||
        getLoadStoreAlignment(&instruction) < std::uint64_t(*access.size))
      continue;
    Place& place = found[{access.address, *access.size}];
    if (access.reads) {
      place.loads.push_back(cast<LoadInst>(&instruction));
    } else {
      if (place.stores.empty()) place.where = access;
      place.stores.push_back(cast<StoreInst>(&instruction));
    }
  }
  // Loops that start at the same element are different places, but no use of each other if both only update.
  DenseMap<const SCEV*, std::size_t> grouped;
  for (auto& [key, place] : found)
    if (!place.loads.empty() && !place.stores.empty())
      grouped[at_first_iteration(key.first)] += place.loads.size() + place.stores.size();
  for (auto& [key, place] : found) {
    if (place.loads.empty() || place.stores.empty()) continue;
    const SCEV* start = at_first_iteration(key.first);
    place.has_other_use = grouped[start] != uses[start];
    places.push_back(std::move(place));
  }
}

const LocatedAccess* Places::find(const Access& access) const {
  auto position = positions_.find(access.pointer);
  return position == positions_.end() ? nullptr : &accesses[position->second];
}

std::optional<std::int64_t> Places::distance(const LocatedAccess& some, const LocatedAccess& other) {
  if (some.base != other.base || some.period != other.period) return std::nullopt;
  ScalarEvolution& evolution = analyses.evolution;
  std::int64_t lead = other.phase - some.phase;
  const SCEV* shift = evolution.getConstant(Type::getInt64Ty(kernel.item->getContext()), lead, /*isSigned=*/true);
  return evolution.getAddExpr(some.address, shift) == other.address ? std::optional(lead) : std::nullopt;
}

bool Places::may_alias(const LocatedAccess& some, const LocatedAccess& other) {
  if (!some.arrays.empty() && !other.arrays.empty() &&
      none_of(some.arrays, [&](const Argument* array) { return is_contained(other.arrays, array); }))
    return false;
  if (some.base != other.base || !some.size || !other.size) return true;
  if (std::optional<std::int64_t> lead = is_fixed(some) ? distance(some, other) : std::nullopt)
    return *lead < *some.size && -*lead < *other.size;
  auto period = std::int64_t(std::gcd(some.period, other.period));
  if (period == 0) return true;
  std::int64_t lead = ((other.phase - some.phase) % period + period) % period;
  return lead < *some.size || lead + *other.size > period;
}

void Places::for_each_between(Instruction& first, Instruction& last, function_ref<void(Instruction&)> visit) const {
  auto visit_all = [&](auto begin, auto end) {
    for (Instruction& instruction : make_range(begin, end)) visit(instruction);
  };
  BasicBlock* from = first.getParent();
  BasicBlock* to = last.getParent();
  if (from == to && first.comesBefore(&last)) return visit_all(std::next(first.getIterator()), last.getIterator());

  df_iterator_default_set<BasicBlock*> after, before;
  after.insert(from);
  before.insert(from);
  SmallVector<BasicBlock*> between;
  for (BasicBlock* next : successors(from)) append_range(between, depth_first_ext(next, after));
  for (BasicBlock* earlier : predecessors(to))
    for (BasicBlock* block : inverse_depth_first_ext(earlier, before))
      if (after.contains(block)) visit_all(block->begin(), block->end());
  visit_all(std::next(first.getIterator()), from->end());
  visit_all(to->begin(), last.getIterator());
}

}  // namespace lambent::compiler
