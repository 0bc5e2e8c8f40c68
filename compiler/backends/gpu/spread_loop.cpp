#include "backends/gpu/spread_loop.hpp"

#include "analysis/address_model.hpp"
#include "analysis/running_ahead.hpp"
#include "analysis/strides.hpp"
#include "analysis/uniformity.hpp"
#include "analysis/work.hpp"
#include "ir/access.hpp"

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;
using Layout = SpreadLoop::Layout;

bool is_plain_access(Instruction& access) {
  return isa<LoadInst, StoreInst>(access) && !access.isAtomic() && !access.isVolatile() &&
         origin_of(getLoadStorePointerOperand(&access));
}

class WorkDivider {
 public:
  WorkDivider(SpreadLoop& result, const Kernel& kernel, LoopAnalyses& analyses)
      : result_(result), loop_(*result.loop), kernel_(kernel), analyses_(analyses), uniformity_(kernel) {
    LoopBlocksRPO order(&loop_);
    order.perform(&analyses.loops);
    for (BasicBlock* block : order) append_range(all_, make_pointer_range(*block));
  }

  void divide() {
    if (depends_on_data(result_.steps)) find_runs();
    if (!result_.runs.empty()) result_.layout = Layout::joined;
    for (Instruction* instruction : all_)
      if (is_free(*instruction)) free_.insert(instruction);
    for (Instruction* instruction : all_)
      if (auto* store = dyn_cast<StoreInst>(instruction); store && !is_joined() && can_move(*store))
        (is_available(store->getValueOperand()) ? result_.free_stores : result_.drained).push_back(store);
    find_owners_part();
    for (Instruction* value : result_.handed) need(value);
    for (StoreInst* store : result_.free_stores) need(store->getValueOperand());
    for (StoreInst* store : concat<StoreInst*>(result_.free_stores, result_.drained)) need(store->getPointerOperand());
    result_.mixes_same_with_own |=
        any_of(result_.free_stores, [&](StoreInst* store) { return is_same_load(store->getValueOperand()); });
    erase_if(result_.runs, [&](const SpreadLoop::Run& run) { return !needed_.contains(run.load); });
    if (is_joined())
      result_.gains = !result_.runs.empty();
    else
      choose_layout();
  }

 private:
  bool is_joined() const { return result_.layout == Layout::joined; }
  bool is_inside(const Value* value) const {
    return isa<Instruction>(value) && loop_.contains(cast<Instruction>(value));
  }
  bool runs_each_step(const Instruction& instruction) const {
    return analyses_.dominators.dominates(instruction.getParent(), loop_.getExitingBlock());
  }
  bool is_run(const Value* value) const {
    return any_of(result_.runs, [&](const SpreadLoop::Run& run) { return run.load == value; });
  }

  bool depends_on_data(const Value* value, unsigned depth = 12) {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction && depth > 0 && !uniformity_.is_uniform(value) &&
           (isa<LoadInst>(value) ||
            any_of(instruction->operands(), [&](const Value* operand) { return depends_on_data(operand, depth - 1); }));
  }

  bool is_disturbed(Instruction& load) const {
    return any_of(all_, [&](Instruction* other) { return other != &load && may_interfere(load, *other); });
  }

  // Whether the owner can compute it for its first step, before the loop.
  bool follows_from_counters(const Value* value) const {
    return !is_inside(value) || result_.counters.contains(value) ||
           (follows_from_operands(*cast<Instruction>(value)) && !isa<LoadInst>(value) &&
            all_of(cast<Instruction>(value)->operands(),
                   [&](const Value* each) { return follows_from_counters(each); }));
  }

  void find_runs() {
    AddressModel addresses(kernel_);
    for (Instruction* instruction : all_) {
      auto* load = dyn_cast<LoadInst>(instruction);
      if (!load || !is_plain_access(*load) || !runs_each_step(*load) || is_disturbed(*load) ||
          !Table::can_hold(*load->getType()))
        continue;
      std::optional<Address> address = addresses.of(load->getOperandUse(0));
      auto moves = [&](const SCEV* part) {
        return isa<SCEVUnknown>(part) && is_inside(cast<SCEVUnknown>(part)->getValue());
      };
      if (!address || address->loop_strides.size() != 1 || SCEVExprContains(address->base, moves) ||
          !follows_from_counters(load->getPointerOperand()))
        continue;
      // One that all items make alike, as of w[k - first], is no part of what is joined.
      const auto* stride = dyn_cast<SCEVConstant>(address->loop_strides[0].second);
      if (stride && !stride->isZero() && stride->getAPInt().ult(256) && (address->irregular & Address::by_data) != 0)
        result_.runs.push_back({load, stride->getAPInt().getSExtValue()});
    }
  }

  // Whether a helper can have the value.
  bool is_available(Value* value) {
    if (!isa<Instruction, Argument>(value) || free_.contains(value)) return true;
    if (is_inside(value)) return false;
    return (value->getType()->isPointerTy() ? origin_of(value) != nullptr : Table::can_hold(*value->getType())) &&
           (!is_joined() || uniformity_.is_uniform(value));
  }

  // The bytes by which it moves at each step, if it never comes back to a place.
  std::optional<std::int64_t> stride_of(Instruction& access) const {
    ScalarEvolution& evolution = analyses_.evolution;
    ScevPredicates assumed;
    const SCEVAddRecExpr* address = evolution.convertSCEVToAddRecWithPredicates(
        evolution.getSCEV(getLoadStorePointerOperand(&access)), &loop_, assumed);
    // A 32-bit index may wrap, but in steps of 1 it takes longer to come round than a spread loop runs.
    auto is_harmless = [](const SCEVPredicate* condition) {
      const auto* wrap = dyn_cast<SCEVWrapPredicate>(condition);
      const SCEV* step = wrap ? wrap->getExpr()->getOperand(1) : nullptr;
      return wrap && step->getType()->getIntegerBitWidth() >= 32 && (step->isOne() || step->isAllOnesValue());
    };
    const auto* stride =
        address && address->getLoop() == &loop_ ? dyn_cast<SCEVConstant>(address->getOperand(1)) : nullptr;
    if (!stride || !address->isAffine() || !all_of(assumed, is_harmless) || !stride->getAPInt().isSignedIntN(24))
      return std::nullopt;
    std::int64_t bytes = std::abs(stride->getAPInt().getSExtValue());
    return bytes >= size_of_access(access) ? std::optional(bytes) : std::nullopt;
  }

  // Whether the two keep to their own step's bytes, and the store is the last to use those that they share.
  bool keep_their_order(Instruction& other, Instruction& store) const {
    if (!isa<StoreInst>(store) || !is_plain_access(store) || !is_plain_access(other)) return false;
    ScalarEvolution& evolution = analyses_.evolution;
    std::optional<std::int64_t> stride = stride_of(store);
    const auto* distance = dyn_cast<SCEVConstant>(evolution.getMinusSCEV(
        evolution.getSCEV(getLoadStorePointerOperand(&other)), evolution.getSCEV(getLoadStorePointerOperand(&store))));
    if (!stride || !distance || !distance->getAPInt().isSignedIntN(24)) return false;
    std::int64_t begin = distance->getAPInt().getSExtValue(), end = begin + size_of_access(other);
    if (std::max(end, size_of_access(store)) - std::min<std::int64_t>(begin, 0) > *stride) return false;
    return end <= 0 || begin >= size_of_access(store) ||
           (isa<LoadInst>(other) && analyses_.dominators.dominates(&other, &store));
  }

  bool is_free(Instruction& instruction) {
    if (result_.counters.contains(&instruction))
      return !is_joined() &&
             all_of(result_.counters.parts_of(&instruction), [&](Value* part) { return is_available(part); });
    if (is_run(&instruction)) return true;
    if (instruction.isTerminator() || !follows_from_operands(instruction) || !runs_each_step(instruction) ||
        !all_of(instruction.operands(), [&](Value* operand) { return is_available(operand); }))
      return false;
    if (!isa<LoadInst>(instruction)) return true;
    return is_plain_access(instruction) && Table::can_hold(*instruction.getType()) &&
           all_of(all_, [&](Instruction* other) {
             return !may_interfere(instruction, *other) || (!is_joined() && keep_their_order(instruction, *other));
           });
  }

  bool can_move(StoreInst& store) {
    return is_plain_access(store) && runs_each_step(store) && is_available(store.getPointerOperand()) &&
           stride_of(store) && Table::can_hold(*store.getValueOperand()->getType()) &&
           all_of(all_, [&](Instruction* other) {
             return other == &store || !may_interfere(store, *other) ||
                    (keep_their_order(*other, store) && (isa<StoreInst>(other) || free_.contains(other)));
           });
  }

  // Whether a free value takes enough work for a table to be the better way.
  bool takes_work(const Value* value) {
    if (!is_inside(value) || isa<PHINode>(value)) return false;
    if (auto known = takes_work_.find(value); known != takes_work_.end()) return known->second;
    const auto& instruction = cast<Instruction>(*value);
    bool result =
        isa<LoadInst>(value) || gpu_cost_of(instruction) > 1 ||
        (!is_run(value) && any_of(instruction.operands(), [&](const Value* each) { return takes_work(each); }));
    return takes_work_[value] = result;
  }

  void find_owners_part() {
    SetVector<Value*> used;
    for (Instruction* each : all_) {
      bool is_result = any_of(each->users(), [&](const User* user) { return !is_inside(user); });
      if (is_contained(result_.drained, each))
        used.insert(each->getOperand(0));
      else if (is_result || (has_effect(*each) && !is_contained(result_.free_stores, each)))
        used.insert(each);
    }
    result_.owner_has_work = !used.empty();
    result_.owner_is_harmless = loop_.getNumBlocks() == 1 && result_.drained.empty();
    for (Instruction* each : all_)
      if (result_.owner_has_work && each->isTerminator() && !loop_.isLoopExiting(each->getParent())) used.insert(each);
    for (unsigned next = 0; next < used.size(); ++next) {
      if (!is_inside(used[next])) continue;
      auto* instruction = cast<Instruction>(used[next]);
      bool widens = isa<ZExtInst, SExtInst, FPExtInst>(instruction);
      if (free_.contains(instruction) && takes_work(instruction) && Table::can_hold(*instruction->getType()) &&
          !widens) {
        result_.handed.insert(instruction);
        continue;
      }
      result_.owner_is_harmless &= isa<PHINode>(instruction) ||
                                   (!instruction->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(instruction));
      result_.owner_cost += isa<PHINode>(instruction) ? 0 : gpu_cost_of(*instruction);
      used.insert(instruction->value_op_begin(), instruction->value_op_end());
    }
  }

  bool is_same_load(const Value* value) const { return needed_.lookup(value) && result_.same_for_all.contains(value); }

  // Takes it into the helpers' work. Returns whether it comes from a load in the loop.
  bool need(Value* value) {
    if (!isa<Instruction, Argument>(value)) return false;
    if (auto known = needed_.find(value); known != needed_.end()) return known->second;
    bool is_loaded = false, is_same = !is_joined();
    if (!is_inside(value)) {
      is_same = uniformity_.is_uniform(value);
      if (!isa<Argument>(value) || !is_same) result_.inputs.insert(value);
    } else {
      auto& instruction = cast<Instruction>(*value);
      SmallVector<Value*> operands;
      if (result_.counters.contains(value))
        append_range(operands, result_.counters.parts_of(value));
      else if (!is_run(value))
        append_range(operands, instruction.operand_values());
      for (Value* operand : operands) {
        is_loaded |= need(operand);
        is_same &= !isa<Instruction, Argument>(operand) || result_.same_for_all.contains(operand);
      }
      result_.mixes_same_with_own |= !is_same && any_of(operands, [&](Value* each) { return is_same_load(each); });
      if (auto* load = dyn_cast<LoadInst>(value))
        (std::exchange(is_loaded, true) ? result_.later_loads : result_.first_loads).push_back(load);
      result_.helper_cost += gpu_cost_of(instruction);
    }
    if (is_same) result_.same_for_all.insert(value);
    return needed_[value] = is_loaded;
  }

  void choose_layout() {
    Strides steps(loop_, analyses_.evolution), items(*kernel_.item, kernel_.index(kernel_.interface.dimensions - 1));
    int rows = 0, columns = 0;
    for (Instruction* access : all_) {
      if (!needed_.contains(access) && !is_contained(result_.free_stores, access) &&
          !is_contained(result_.drained, access))
        continue;
      rows += int(steps.runs_along_memory(*access) && items.leaps(*access));
      columns += int(items.runs_along_memory(*access) && steps.leaps(*access));
    }
    if (columns > rows) result_.layout = Layout::along_items;
    result_.gains = rows + columns > 0;
  }

  SpreadLoop& result_;
  Loop& loop_;
  const Kernel& kernel_;
  LoopAnalyses& analyses_;
  Uniformity uniformity_;
  SmallVector<Instruction*> all_;  // each after its operands, phis aside
  SmallPtrSet<const Value*, 32> free_;
  DenseMap<const Value*, bool> takes_work_, needed_;
};

}  // namespace

Value* origin_of(Value* pointer) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return objects.size() == 1 && isa<Argument, GlobalVariable>(objects[0]) ? const_cast<Value*>(objects[0]) : nullptr;
}

SpreadLoop::SpreadLoop(Loop& loop, ScalarEvolution& evolution)
    : loop(&loop), steps(emit_before(loop, steps_of(loop, evolution), evolution)), counters(loop, evolution) {}

void SpreadLoop::divide_work(const Kernel& kernel, LoopAnalyses& analyses) {
  WorkDivider(*this, kernel, analyses).divide();
}

}  // namespace lambent::compiler::gpu
