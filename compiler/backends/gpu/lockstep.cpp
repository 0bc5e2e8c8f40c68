#include "backends/gpu/lockstep.hpp"

#include "analysis/running_ahead.hpp"
#include "analysis/strides.hpp"
#include "analysis/work.hpp"
#include "backends/gpu/tuning.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

using Blocks = df_iterator_default_set<const BasicBlock*>;

void add_followers(const BasicBlock& block, Blocks& followers) {
  for (const BasicBlock* next : successors(&block))
    for ([[maybe_unused]] const BasicBlock* each : depth_first_ext(next, followers)) {
    }
}

void add_comparisons(const Value* condition, SmallSetVector<const ICmpInst*, 4>& found, unsigned depth = 8) {
  if (const auto* comparison = dyn_cast<ICmpInst>(condition))
    found.insert(comparison);
  else if (depth > 0 && isa<BinaryOperator, SelectInst, FreezeInst>(condition))
    for (const Value* operand : cast<Instruction>(condition)->operands()) add_comparisons(operand, found, depth - 1);
}

}  // namespace

Lockstep::Lockstep(Function& function, ArrayRef<unsigned> differing_arguments)
    : function_(function), differing_arguments_(differing_arguments), loops_(DominatorTree(function)) {
  if (any_of(function.getEntryBlock(), IsaPred<AllocaInst>)) return;
  find_likely_agreements();
  find_differences();
  find_common_part();
}

// To part late in a loop would waste all that came before. So there a test must keep its distance from the lanes, as
// `row <= y + r` does, or be one against a border.
void Lockstep::find_likely_agreements() {
  Blocks after_effects;
  for (const BasicBlock& block : function_)
    if (any_of(block, has_effect)) add_followers(block, after_effects);
  Strides strides(function_, map_to_vector(differing_arguments_, [&](unsigned number) -> const Argument* {
                    return function_.getArg(number);
                  }));
  SmallPtrSet<const Value*, 8> unlikely;
  for (const BasicBlock& block : function_) {
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    SmallSetVector<const ICmpInst*, 4> tests;
    if (branch && branch->isConditional()) add_comparisons(branch->getCondition(), tests);
    for (const ICmpInst* test : tests) {
      lanes::Shape left = strides(test->getOperand(0)), right = strides(test->getOperand(1));
      const Loop* loop = loops_.getLoopFor(&block);
      auto is_border = [&](const Value* operand) {
        return strides(operand).is_uniform() && loop->getOutermostLoop()->isLoopInvariant(operand);
      };
      bool is_likely = !loop || (left == right && left.kind == lanes::Shape::linear) ||
                       (!loop->isLoopExiting(&block) && !test->isEquality() && any_of(test->operands(), is_border));
      if (!is_likely || after_effects.contains(test->getParent()) ||
          std::any_of(test->getParent()->begin(), test->getIterator(), has_effect))
        unlikely.insert(test);
      likely_agreed_.insert(test);
    }
  }
  for (const Value* test : unlikely) likely_agreed_.erase(test);
}

void Lockstep::find_differences() {
  for (unsigned number : differing_arguments_) {
    const Argument* argument = function_.getArg(number);
    differing_.insert(argument);
  }
  for (bool has_grown = true; std::exchange(has_grown, false);)
    for (const Instruction& instruction : instructions(function_)) {
      auto any_operand_in = [&](const auto& values) {
        return any_of(instruction.operands(), [&](const Value* operand) { return values.contains(operand); });
      };
      bool is_by_data = has_effect(instruction) || any_operand_in(by_data_) ||
                        (instruction.mayReadFromMemory() && any_operand_in(differing_));
      if (is_by_data) has_grown |= by_data_.insert(&instruction).second;
      if (is_by_data || (any_operand_in(differing_) && !likely_agreed_.contains(&instruction)))
        has_grown |= differing_.insert(&instruction).second;
    }
}

void Lockstep::find_common_part() {
  Blocks apart;
  for (const BasicBlock& block : function_)
    if (parts_at(block)) add_followers(block, apart);
  for (const BasicBlock* block : ReversePostOrderTraversal(&function_))
    if (!apart.contains(block)) together_.insert(block);
}

unsigned Lockstep::cost_of_lane() const {
  unsigned cost = 0;
  for (const BasicBlock* block : together_) {
    for (const Instruction& instruction : *block) cost += differs(&instruction) ? gpu_cost_of(instruction) : 0;
    Blocks rest;
    for (const BasicBlock* next : successors(block))
      if (!covers(next))
        for (const BasicBlock* each : depth_first_ext(next, rest)) cost += cost_of(*each);
  }
  return cost;
}

class Lockstep::Writer {
 public:
  Writer(const Lockstep& plan, StructuredBuilder& builder, const Lanes& lanes, BasicBlock* give_up, BasicBlock* end)
      : plan_(plan), builder_(builder), lanes_(lanes), give_up_(give_up), end_(end), own_(lanes.count) {}

  BasicBlock* write() {
    for (const BasicBlock* block : plan_.together_) starts_[block] = add_block(block->getName());
    builder_.SetInsertPoint(starts_[&plan_.function_.getEntryBlock()]->getTerminator());
    for (const Argument& argument : plan_.function_.args()) {
      common_[&argument] = lanes_.arguments[argument.getArgNo()];
      for (unsigned lane = 0; plan_.differs(&argument) && lane < lanes_.count; ++lane)
        own_[lane][&argument] = lanes_.own_argument(argument.getArgNo(), builder_.getInt32(lane));
    }
    for (const BasicBlock* block : plan_.together_) write(*block);
    for (const BasicBlock* block : plan_.together_)
      for (const PHINode& phi : block->phis())
        for (unsigned lane : seq(plan_.differs(&phi) ? lanes_.count : 1))
          for (auto [value, from] : zip(phi.incoming_values(), phi.blocks()))
            if (BasicBlock* copy = ends_.lookup(from))
              cast<PHINode>(value_of(&phi, lane))->addIncoming(value_of(value, lane), copy);
    return starts_[&plan_.function_.getEntryBlock()];
  }

 private:
  using Copies = DenseMap<const Value*, Value*>;

  // It ends in a branch to the end, for now.
  BasicBlock* add_block(StringRef name) {
    BasicBlock* block = BasicBlock::Create(builder_.getContext(), name, end_->getParent(), end_);
    BranchInst::Create(end_, block);
    return block;
  }

  void end_block_with(Instruction* terminator) { ReplaceInstWithInst(&*builder_.GetInsertPoint(), terminator); }

  Value* value_of(const Value* original, unsigned lane) const {
    if (!isa<Instruction, Argument>(original)) return const_cast<Value*>(original);
    Value* own = own_[lane].lookup(original);
    return own ? own : common_.lookup(original);
  }

  Instruction* copy_of(const Instruction& original, function_ref<Value*(const Value*)> operand_for) {
    if (isa<PHINode>(original)) return PHINode::Create(original.getType(), 2);
    Instruction* copy = original.clone();
    for (Use& operand : copy->operands()) operand = operand_for(operand);
    return copy;
  }

  Value* emit(const Instruction& original, unsigned lane) {
    return builder_.Insert(copy_of(original, [&](const Value* operand) { return value_of(operand, lane); }),
                           original.getName());
  }

  Value* emit_agreed(const Instruction& test) {
    SmallVector<Value*> answers;
    for (unsigned lane : seq(lanes_.count)) answers.push_back(builder_.CreateFreeze(emit(test, lane)));
    Value* agree = builder_.CreateICmpEQ(builder_.CreateAnd(answers), builder_.CreateOr(answers));
    BasicBlock* next = add_block("agreed");
    end_block_with(BranchInst::Create(next, give_up_, agree));
    builder_.SetInsertPoint(next->getTerminator());
    return answers.front();
  }

  void write(const BasicBlock& block) {
    builder_.SetInsertPoint(starts_[&block]->getTerminator());
    auto differs = [&](const Value* value) { return plan_.differs(value); };
    for (const Instruction& instruction : drop_end(block)) {
      if (differs(&instruction)) {
        for (unsigned lane : seq(lanes_.count)) own_[lane][&instruction] = emit(instruction, lane);
      } else {
        Value* copy = any_of(instruction.operands(), differs) ? emit_agreed(instruction) : emit(instruction, 0);
        common_[&instruction] = copy;
      }
    }
    const Instruction& last = *block.getTerminator();
    if (isa<ReturnInst>(last)) {
      for (unsigned lane = 0; last.getNumOperands() != 0 && lane < lanes_.count; ++lane)
        lanes_.take_result(builder_.getInt32(lane), value_of(last.getOperand(0), lane));
      return;
    }
    Instruction* place = &*builder_.GetInsertPoint();
    if (plan_.parts_at(block)) return ReplaceInstWithInst(place, BranchInst::Create(write_apart(block, nullptr)));
    ends_[&block] = builder_.GetInsertBlock();
    Copies exits;
    Instruction* copy = copy_of(last, [&](const Value* operand) -> Value* {
      const auto* next = dyn_cast<BasicBlock>(operand);
      if (!next || plan_.covers(next)) return next ? starts_[next] : value_of(operand, 0);
      if (!exits.contains(next)) exits[next] = write_apart(block, next);
      return exits[next];
    });
    ReplaceInstWithInst(place, copy);
  }

  // What follows the end of `from`, or only its edge to `only`, for one lane after another. Returns the first block.
  BasicBlock* write_apart(const BasicBlock& from, const BasicBlock* only) {
    Blocks reached;
    if (only)
      for ([[maybe_unused]] const BasicBlock* each : depth_first_ext(only, reached)) {
      }
    else
      add_followers(from, reached);
    SmallVector<const BasicBlock*> rest;
    for (const BasicBlock* block : ReversePostOrderTraversal(&plan_.function_))
      if (reached.contains(block)) rest.push_back(block);
    BasicBlock* next_lane = end_;
    for (unsigned lane : reverse(seq(lanes_.count))) next_lane = write_lane(from, only, rest, lane, next_lane);
    return next_lane;
  }

  BasicBlock* write_lane(const BasicBlock& from, const BasicBlock* only, ArrayRef<const BasicBlock*> rest,
                         unsigned lane, BasicBlock* next_lane) {
    Copies copies;
    DenseMap<const BasicBlock*, const BasicBlock*> originals;
    auto operand_for = [&](const Value* original) {
      Value* copy = copies.lookup(original);
      return copy ? copy : value_of(original, lane);
    };
    BasicBlock* start = add_block("apart");
    originals[start] = &from;
    for (const BasicBlock* block : rest) {
      BasicBlock* copy = add_block(block->getName());
      copies[block] = copy;
      originals[copy] = block;
    }
    ReplaceInstWithInst(start->getTerminator(), only ? BranchInst::Create(cast<BasicBlock>(copies[only]))
                                                     : copy_of(*from.getTerminator(), operand_for));
    for (const BasicBlock* block : rest) {
      builder_.SetInsertPoint(cast<BasicBlock>(copies[block])->getTerminator());
      for (const Instruction& instruction : drop_end(*block)) {
        Value* copy = builder_.Insert(copy_of(instruction, operand_for), instruction.getName());
        copies[&instruction] = copy;
      }
      const Instruction& last = *block->getTerminator();
      if (isa<ReturnInst>(last) && last.getNumOperands() != 0)
        lanes_.take_result(builder_.getInt32(lane), operand_for(last.getOperand(0)));
      end_block_with(isa<ReturnInst>(last) ? BranchInst::Create(next_lane) : copy_of(last, operand_for));
    }
    for (const BasicBlock* block : rest)
      for (const PHINode& phi : block->phis())
        for (BasicBlock* earlier : predecessors(cast<BasicBlock>(copies[block])))
          cast<PHINode>(copies[&phi])
              ->addIncoming(operand_for(phi.getIncomingValueForBlock(originals[earlier])), earlier);
    return start;
  }

  const Lockstep& plan_;
  StructuredBuilder& builder_;
  const Lanes& lanes_;
  BasicBlock* give_up_;
  BasicBlock* end_;
  Copies common_;
  std::vector<Copies> own_;
  DenseMap<const BasicBlock*, BasicBlock*> starts_, ends_;
};

void Lockstep::emit(StructuredBuilder& builder, const Lanes& lanes) const {
  AllocaInst* is_done = builder.variable(builder.getFalse(), "is_done");
  if (lanes.count > 1 && lanes.count * cost_of_lane() <= tuning::max_lockstep_cost)
    emit_together(builder, lanes, is_done);
  builder.when(builder.CreateNot(builder.get(is_done)), [&] { emit_one_by_one(builder, lanes); });
}

void Lockstep::emit_together(StructuredBuilder& builder, const Lanes& lanes, AllocaInst* is_done) const {
  if (together_.empty()) return;
  Instruction* next = &*builder.GetInsertPoint();
  Value* are_all_there = lanes.exists(builder.getInt32(lanes.count - 1));
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* done = before->splitBasicBlock(next, "lanes_done");
  BasicBlock* after = done->splitBasicBlock(next, "lanes_tried");
  BasicBlock* together = Writer(*this, builder, lanes, after, done).write();
  ReplaceInstWithInst(before->getTerminator(), BranchInst::Create(together, after, are_all_there));
  builder.SetInsertPoint(done->getTerminator());
  builder.set(is_done, builder.getTrue());
  builder.SetInsertPoint(next);
}

void Lockstep::emit_one_by_one(StructuredBuilder& builder, const Lanes& lanes) const {
  builder.repeat(builder.getInt32(lanes.count), 1, [&](Value* lane) {
    builder.when(lanes.exists(lane), [&] {
      SmallVector<Value*> arguments = lanes.arguments;
      for (unsigned number : differing_arguments_) arguments[number] = lanes.own_argument(number, lane);
      if (Value* result = builder.run_inline(function_, arguments)) lanes.take_result(lane, result);
    });
  });
}

}  // namespace lambent::compiler::gpu
