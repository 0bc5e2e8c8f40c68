#include "backends/cpu/value_packing.hpp"

#include "backends/cpu/vector/memory.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

using Values = SmallVector<Value*, 16>;

constexpr Intrinsic::ID vector_instructions[] = {
    Intrinsic::fma,    Intrinsic::fmuladd, Intrinsic::fabs, Intrinsic::sqrt, Intrinsic::minnum,
    Intrinsic::maxnum, Intrinsic::smin,    Intrinsic::smax, Intrinsic::umin, Intrinsic::umax};

bool is_number(const Value* value) { return value->getType()->isIntegerTy() || value->getType()->isFloatingPointTy(); }

unsigned operand_count(const Instruction& operation) { return operation.getNumOperands() - isa<CallInst>(operation); }

bool has_vector_form(const Instruction& operation) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&operation))
    return is_contained(vector_instructions, call->getIntrinsicID());
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, PHINode>(operation) &&
         !operation.isIntDivRem() && operation.getOpcode() != Instruction::FRem &&
         all_of(operation.operand_values(), is_number);
}

// Each lane's operands, with those of a commutative operation in the order that is most like the lane's before.
SmallVector<Values, 3> operands_by_lane(ArrayRef<Value*> values) {
  auto& first = *cast<Instruction>(values[0]);
  SmallVector<Values, 3> operands(operand_count(first));
  auto likeness = [](Value* some, Value* other) { return int(some == other) + int(are_alike(some, other)); };
  for (auto [lane, value] : enumerate(values)) {
    for (auto [number, lanes] : enumerate(operands))
      lanes.push_back(isa<PHINode>(first) ? cast<PHINode>(value)->getIncomingValueForBlock(
                                                cast<PHINode>(first).getIncomingBlock(number))
                                          : cast<Instruction>(value)->getOperand(number));
    if (lane == 0 || !first.isCommutative() || isa<CmpInst>(first)) continue;
    Value *&left = operands[0][lane], *&right = operands[1][lane];
    Value *last_left = operands[0][lane - 1], *last_right = operands[1][lane - 1];
    if (likeness(right, last_left) + likeness(left, last_right) >
        likeness(left, last_left) + likeness(right, last_right))
      std::swap(left, right);
  }
  return operands;
}

// Its operands are still to be set, unless it is a load.
Instruction* widened(const Instruction& model, unsigned lanes, Instruction& after) {
  IRBuilder<> builder(after.getNextNode());
  Type* type = FixedVectorType::get(model.getType(), lanes);
  if (const auto* call = dyn_cast<IntrinsicInst>(&model)) {
    builder.setFastMathFlags(isa<FPMathOperator>(model) ? model.getFastMathFlags() : FastMathFlags());
    return cast<Instruction>(
        builder.CreateIntrinsic(call->getIntrinsicID(), type, Values(call->arg_size(), PoisonValue::get(type))));
  }
  Instruction* vector = builder.Insert(model.clone());
  vector->mutateType(type);
  vector->dropUnknownNonDebugMetadata();
  return vector;
}

// The scalars stay until the end, so a vector may always be made of those instead.
class Packer {
 public:
  explicit Packer(Argument& record) : record_(record), analyses_(*record.getParent()) {}

  void store(ArrayRef<StoreInst*> run) {
    Values values = map_to_vector(run, [](StoreInst* each) { return each->getValueOperand(); });
    Value* vector = pack(values, run.back());
    IRBuilder<>(run.back()).CreateAlignedStore(vector, run[0]->getPointerOperand(), run[0]->getAlign());
    for (StoreInst* each : run) each->eraseFromParent();
  }

  // Or a few other uses would keep all the scalar code. A load is as cheap as taking a lane out.
  void replace_scalars() {
    for (auto [scalar, lane] : lanes_) {
      if (isa<LoadInst>(scalar)) continue;
      Instruction* taken = ExtractElementInst::Create(
          lane.vector, ConstantInt::get(Type::getInt32Ty(scalar->getContext()), lane.number));
      taken->insertBefore(*lane.vector->getParent(), *lane.vector->getInsertionPointAfterDef());
      scalar->replaceUsesWithIf(taken, [&](Use& use) { return analyses_.dominators.dominates(taken, use); });
    }
  }

 private:
  struct Lane {
    Instruction* vector = nullptr;
    int number = 0;
  };

  Value* pack(ArrayRef<Value*> values, Instruction* place) {
    IRBuilder<> builder(place);
    Values distinct;
    SmallVector<int> picks;
    for (Value* value : values) {
      if (!is_contained(distinct, value)) distinct.push_back(value);
      picks.push_back(int(find(distinct, value) - distinct.begin()));
    }
    if (distinct.size() == 1) return builder.CreateVectorSplat(values.size(), values[0]);
    if (distinct.size() < values.size()) return builder.CreateShuffleVector(pack(distinct, place), picks);

    if (none_of(values, [&](Value* value) { return lanes_.contains(value); })) join(values);
    Instruction* source = lanes_.lookup(values[0]).vector;
    if (source && all_of(values, [&](Value* value) { return lanes_.lookup(value).vector == source; }) &&
        analyses_.dominators.dominates(source, place))
      return builder.CreateShuffleVector(source,
                                         map_to_vector(values, [&](Value* each) { return lanes_[each].number; }));
    std::size_t half = PowerOf2Ceil(values.size()) / 2;
    return concatenateVectors(builder, {pack(values.take_front(half), place), pack(values.drop_front(half), place)});
  }

  // Makes one instruction for all the values, after the last of them, if there is one.
  void join(ArrayRef<Value*> values) {
    if (!all_of(values.drop_front(), std::bind_front(are_alike, values[0]))) return;
    auto in_order = map_to_vector(values, [](Value* value) { return cast<Instruction>(value); });
    Instruction& model = *in_order[0];
    if (any_of(in_order, [&](Instruction* each) { return each->getParent() != model.getParent(); })) return;
    sort(in_order, [](Instruction* some, Instruction* other) { return some->comesBefore(other); });
    if (!(isa<LoadInst>(model) ? read_one_vector(values, *in_order.front(), *in_order.back()) : has_vector_form(model)))
      return;

    Instruction* vector = widened(model, values.size(), *in_order.back());
    for (auto [number, value] : enumerate(values)) {
      vector->andIRFlags(value);
      lanes_[value] = {vector, int(number)};
    }
    if (isa<LoadInst>(vector)) return;
    auto* variable = dyn_cast<PHINode>(vector);
    for (auto [number, lanes] : enumerate(operands_by_lane(values))) {
      int twin = variable ? variable->getBasicBlockIndex(variable->getIncomingBlock(number)) : int(number);
      Instruction* place = variable ? variable->getIncomingBlock(number)->getTerminator() : vector;
      vector->setOperand(number, twin == int(number) ? pack(lanes, place) : vector->getOperand(twin));
    }
  }

  bool read_one_vector(ArrayRef<Value*> loads, Instruction& first, Instruction& last) {
    ScalarEvolution& evolution = analyses_.evolution;
    Value* start = getLoadStorePointerOperand(loads[0]);
    if (!cast<LoadInst>(first).isSimple() || !is_vector_element(*first.getType())) return false;
    std::uint64_t size = first.getDataLayout().getTypeStoreSize(first.getType());
    for (auto [lane, load] : enumerate(loads)) {
      const auto* distance = dyn_cast<SCEVConstant>(
          evolution.getMinusSCEV(evolution.getSCEV(getLoadStorePointerOperand(load)), evolution.getSCEV(start)));
      if (!distance || distance->getAPInt() != lane * size) return false;
    }
    bool reads_record = getUnderlyingObject(start) == &record_;
    return none_of(make_range(first.getIterator(), last.getIterator()), [&](const Instruction& each) {
      return each.mayWriteToMemory() && (!reads_record || may_use(each, record_));
    });
  }

  const Argument& record_;
  LoopAnalyses analyses_;
  MapVector<Value*, Lane> lanes_;
};

}  // namespace

bool are_alike(const Value* some, const Value* other) {
  const auto *first = dyn_cast<Instruction>(some), *second = dyn_cast<Instruction>(other);
  return first && second && first->isSameOperationAs(second, Instruction::CompareIgnoringAlignment) &&
         (!isa<CallInst>(first) ||
          cast<CallInst>(first)->getCalledOperand() == cast<CallInst>(second)->getCalledOperand());
}

bool may_use(const Instruction& instruction, const Argument& record) {
  SmallVector<const Value*> objects;
  if (const Value* place = getLoadStorePointerOperand(&instruction)) getUnderlyingObjects(place, objects, nullptr, 0);
  return is_contained(objects, &record);
}

void pack_stores(ArrayRef<SmallVector<StoreInst*>> runs, Argument& record) {
  Packer packer(record);
  for (ArrayRef<StoreInst*> run : runs) packer.store(run);
  packer.replace_scalars();
}

}  // namespace lambent::compiler::cpu
