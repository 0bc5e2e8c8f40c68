#include "backends/cpu/vector/widen.hpp"

#include "backends/cpu/vector/cost.hpp"
#include "backends/cpu/vector/lane_builder.hpp"
#include "backends/cpu/vector/operations.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// Up to this many instructions, running them for no lane costs less than a branch around them.
constexpr unsigned cheap_region = 14;

Function& declare_like(Function& scalar, bool is_partial) {
  SmallVector<Type*> types(scalar.getFunctionType()->params());
  if (is_partial) types.push_back(Type::getInt32Ty(scalar.getContext()));
  Function* function = Function::Create(FunctionType::get(scalar.getReturnType(), types, false),
                                        Function::InternalLinkage, "items", scalar.getParent());
  for (Argument& argument : scalar.args())
    if (argument.hasNoAliasAttr()) function->addParamAttr(argument.getArgNo(), Attribute::NoAlias);
  return *function;
}

// Each phi, and each block's mask, is a variable that the edges assign and the block reads. LLVM then puts them into
// SSA form for the new control flow.
class Widener {
 public:
  Widener(const Divergence& shapes, VectorUnit unit, Width width, bool is_partial)
      : shapes_(shapes),
        schedule_(shapes.schedule()),
        function_(declare_like(shapes.function(), is_partial)),
        builder_(shapes, unit, width, is_partial, function_) {}

  Function& build() {
    measure_regions();
    declare_variables();
    enter();
    for (BasicBlock* block : schedule_.order()) emit(*block);
    removeUnreachableBlocks(function_);
    DominatorTree dominators(function_);
    PromoteMemToReg(storage_, dominators);
    return function_;
  }

 private:
  struct Block {
    BasicBlock* start = nullptr;
    Parts mask;
    bool has_lanes = false;
    unsigned region_size = 0;  // of all that it dominates
  };

  void measure_regions() {
    for (BasicBlock* block : reverse(schedule_.order())) {
      unsigned size = blocks_[block].region_size;
      for (const Instruction& instruction : block->instructionsWithoutDebug())
        if (!isa<PHINode>(instruction) && !instruction.isTerminator()) size += weight_of(instruction);
      blocks_[block].region_size = size;
      if (const DomTreeNode* parent = schedule_.dominators().getNode(block)->getIDom())
        blocks_[parent->getBlock()].region_size += size;
    }
  }

  unsigned weight_of(const Instruction& instruction) const {
    Method method = method_for(instruction, shapes_);
    if (method == Method::omitted || method == Method::scalar) return 0;
    if (method != Method::elementwise) return cheap_region;
    const auto* call = dyn_cast<CallInst>(&instruction);
    bool is_slow = instruction.getOpcode() == Instruction::FDiv || (call && call->getIntrinsicID() == Intrinsic::sqrt);
    return is_slow ? cheap_region : 1;
  }

  void declare(const Value& original, Type* type, unsigned parts) {
    for (unsigned part = 0; part < parts; ++part) {
      storage_.push_back(builder_.CreateAlloca(type, nullptr, original.getName()));
      variables_[&original].push_back(storage_.back());
    }
    clear(original);
  }

  void declare_variables() {
    for (BasicBlock* block : schedule_.order()) {
      blocks_[block].start = BasicBlock::Create(function_.getContext(), block->getName(), &function_);
      if (!block->isEntryBlock() && !schedule_.same_lanes_as(*block))
        declare(*block, builder_.vector_type(builder_.getInt1Ty()), builder_.width.parts);
      for (PHINode& phi : block->phis())
        if (shapes_(&phi).kind == Shape::linear)
          declare(phi, phi.getType(), 1);
        else
          declare(phi, builder_.vector_type(phi.getType()), builder_.width.parts);
    }
  }

  void clear(const Value& original) {
    for (AllocaInst* variable : variables_.at(&original)) {
      Type* type = variable->getAllocatedType();
      builder_.CreateStore(isa<BasicBlock>(original) ? Constant::getNullValue(type) : PoisonValue::get(type), variable);
    }
  }

  Parts read(const Value& original) {
    return map_to_vector<4>(variables_.at(&original), [&](AllocaInst* variable) -> Value* {
      return builder_.CreateLoad(variable->getAllocatedType(), variable, original.getName());
    });
  }

  // Clearing it keeps the value from living on into the next iteration.
  Parts take(const Value& original) {
    Parts parts = read(original);
    clear(original);
    return parts;
  }

  void enter() {
    for (auto [original, argument] : zip(shapes_.function().args(), function_.args()))
      builder_.define(original, {&argument});
    Block& entry = blocks_[&shapes_.function().getEntryBlock()];
    entry.mask = builder_.filled(builder_.getTrue());
    if (builder_.is_partial) {
      Type* type = builder_.getIntNTy(std::clamp(builder_.unit.bits / builder_.width.lanes, 8U, 32U));
      Parts lanes = builder_.sequence(ConstantInt::get(type, 0), 1);
      Parts count = builder_.sequence(builder_.CreateTrunc(function_.getArg(function_.arg_size() - 1), type), 0);
      entry.mask = builder_.each_part([&](unsigned part) { return builder_.CreateICmpSLT(lanes[part], count[part]); });
    }
    builder_.CreateBr(entry.start);
  }

  bool needs_lanes(const BasicBlock& block) const {
    if (succ_size(&block) > 1 && !shapes_.branches_apart(block)) return true;
    if (any_of(successors(&block), [&](const BasicBlock* next) { return schedule_.loops().isLoopHeader(next); }))
      return true;
    return any_of(block, [&](const Instruction& instruction) {
      return !isa<PHINode>(instruction) && !instruction.isTerminator() && needs_an_active_lane(instruction, shapes_);
    });
  }

  void emit(BasicBlock& original) {
    Block& block = blocks_[&original];
    builder_.SetInsertPoint(block.start);
    BasicBlock* skip_to = schedule_.next(original, {});
    block.has_lanes = !skip_to || schedule_.loops().isLoopHeader(&original);
    if (const BasicBlock* twin = schedule_.same_lanes_as(original)) {
      block.mask = blocks_.at(twin).mask;
      block.has_lanes |= blocks_.at(twin).has_lanes;
    } else if (!original.isEntryBlock()) {
      block.mask = take(original);
    }
    builder_.mask = block.mask;
    for (PHINode& phi : original.phis()) builder_.define(phi, take(phi));

    if (!block.has_lanes && (block.region_size >= cheap_region || needs_lanes(original))) {
      BasicBlock* active = builder_.add_block(original.getName() + ".active");
      builder_.CreateCondBr(
          builder_.any_lane(block.mask), active, blocks_.at(skip_to).start,
          is_rare(original) ? MDBuilder(function_.getContext()).createUnlikelyBranchWeights() : nullptr);
      builder_.SetInsertPoint(active);
      block.has_lanes = true;
    }
    for (Instruction& instruction : make_range(original.getFirstNonPHIIt(), original.getTerminator()->getIterator()))
      emit_operation(builder_, instruction);
    leave(original);
  }

  void leave(BasicBlock& block) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch) {
      builder_.CreateRetVoid();
    } else if (branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1)) {
      move_together(block, *branch->getSuccessor(0));
    } else if (shapes_.branches_apart(block)) {
      Parts condition = builder_.vectors(branch->getCondition());
      for (unsigned side : {0, 1})
        move(block, *branch->getSuccessor(side), builder_.each_part([&](unsigned part) {
          return builder_.CreateLogicalAnd(builder_.mask[part],
                                           side == 0 ? condition[part] : builder_.CreateNot(condition[part]));
        }));
      builder_.CreateBr(blocks_.at(schedule_.next(block, to_vector(successors(&block)))).start);
    } else {
      BranchInst* choice = builder_.CreateCondBr(builder_.scalar(branch->getCondition()), builder_.add_block("edge"),
                                                 builder_.add_block("edge"));
      choice->copyMetadata(*branch, LLVMContext::MD_prof);
      for (unsigned side : {0, 1}) {
        builder_.SetInsertPoint(choice->getSuccessor(side));
        move_together(block, *branch->getSuccessor(side));
      }
    }
  }

  void move_together(BasicBlock& from, BasicBlock& to) {
    move(from, to, builder_.mask);
    builder_.CreateBr(blocks_.at(schedule_.next(from, &to)).start);
  }

  // Lanes that already wait at `to` keep their values.
  void move(BasicBlock& from, BasicBlock& to, const Parts& lanes) {
    bool others_wait = schedule_.waits_during(to, from);
    auto assign = [&](const Value& variable, const Parts& values) {
      Parts old = others_wait ? read(variable) : Parts();
      for (auto [part, storage] : enumerate(variables_.at(&variable)))
        builder_.CreateStore(others_wait ? builder_.CreateSelect(lanes[part], values[part], old[part]) : values[part],
                             storage);
    };
    if (variables_.contains(&to)) assign(to, others_wait ? builder_.filled(builder_.getTrue()) : lanes);
    for (PHINode& phi : to.phis()) {
      Value* incoming = phi.getIncomingValueForBlock(&from);
      if (isa<UndefValue>(incoming)) incoming = Constant::getNullValue(phi.getType());
      assign(phi, shapes_(&phi).kind == Shape::linear ? Parts{builder_.scalar(incoming)} : builder_.vectors(incoming));
    }
  }

  const Divergence& shapes_;
  const Schedule& schedule_;
  Function& function_;
  LaneBuilder builder_;
  DenseMap<const BasicBlock*, Block> blocks_;
  DenseMap<const Value*, SmallVector<AllocaInst*, 4>> variables_;
  SmallVector<AllocaInst*> storage_;
};

}  // namespace

Function& widen(const Divergence& shapes, VectorUnit unit, Width width, bool is_partial) {
  return Widener(shapes, unit, width, is_partial).build();
}

}  // namespace lambent::compiler::cpu
