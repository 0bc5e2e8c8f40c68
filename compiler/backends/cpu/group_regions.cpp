#include "backends/cpu/group_regions.hpp"

#include "backends/cpu/tile_prefetch.hpp"
#include "backends/cpu/vector/divergence.hpp"
#include "backends/cpu/vector/normal_form.hpp"
#include "backends/cpu/vector/private_arrays.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "ir/builtins.hpp"
#include "ir/line_tags.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr StringLiteral region_passes = "simplifycfg,gvn,adce,combine,loop-mssa(licm<allowspeculation>)";

// The values that all items compute together and alike. Those that have left for good, as after a fault, do not count.
SmallPtrSet<const Value*, 16> find_shared_values(const Kernel& kernel) {
  Function& item = *kernel.item;
  std::vector<Shape> arguments(item.arg_size(), Shape::uniform());
  std::fill(arguments.end() - kernel.interface.dimensions, arguments.end(), Shape{Shape::varying});
  Divergence shapes(item, arguments);

  df_iterator_default_set<BasicBlock*> before_a_barrier;
  for (CallInst* barrier : calls_of(Builtin::barrier, item))
    for ([[maybe_unused]] BasicBlock* block : inverse_depth_first_ext(barrier->getParent(), before_a_barrier)) {
    }
  SmallPtrSet<const Value*, 16> shared;
  for (BasicBlock& block : item) {
    if (any_of(shapes.schedule().waiting_during(block),
               [&](BasicBlock* other) { return before_a_barrier.contains(other); }))
      continue;
    for (Instruction& instruction : block)
      if (!instruction.use_empty() && shapes(&instruction).is_uniform()) shared.insert(&instruction);
  }
  return shared;
}

// The step with its result in a last slot, and with the number of items.
Function& wrap(Function& step, const Function& item) {
  IRBuilder<> builder(step.getContext());
  SmallVector<Type*> types(step.getFunctionType()->params());
  types.append({builder.getPtrTy(), builder.getInt64Ty()});
  Function& wrapper = *Function::Create(FunctionType::get(builder.getVoidTy(), types, false), Function::InternalLinkage,
                                        "region", step.getParent());
  for (Argument& argument : step.args()) {
    unsigned number = argument.getArgNo();
    if (argument.hasNoAliasAttr()) wrapper.addParamAttr(number, Attribute::NoAlias);
    if (number < item.arg_size() && item.hasParamAttribute(number, Attribute::Range))
      wrapper.addParamAttr(number, item.getParamAttribute(number, Attribute::Range));
    argument.replaceAllUsesWith(wrapper.getArg(number));
  }
  wrapper.splice(wrapper.begin(), &step);
  for (BasicBlock& block : wrapper)
    if (auto* end = dyn_cast<ReturnInst>(block.getTerminator())) {
      builder.SetInsertPoint(end);
      builder.CreateStore(end->getReturnValue(), wrapper.getArg(step.arg_size()));
      builder.CreateRetVoid();
      end->eraseFromParent();
    }
  wrapper.addParamAttr(step.arg_size(), Attribute::NoAlias);
  step.eraseFromParent();
  return wrapper;
}

// Copies only what the region reaches: a copy of everything for each would take quadratic time.
Function& clone_region(Function& all, Argument& number, unsigned region) {
  SmallVector<Type*> types(all.getFunctionType()->params());
  types.erase(types.begin() + number.getArgNo());
  Function& function = *Function::Create(FunctionType::get(all.getReturnType(), types, false),
                                         Function::InternalLinkage, "region", all.getParent());
  ValueToValueMapTy copies;
  copies[&number] = ConstantInt::get(number.getType(), region);
  SmallVector<AttributeSet> attributes;
  for (Argument& argument : all.args()) {
    if (&argument == &number) continue;
    copies[&argument] = function.getArg(attributes.size());
    attributes.push_back(all.getAttributes().getParamAttrs(argument.getArgNo()));
  }
  function.setAttributes(AttributeList::get(all.getContext(), {}, {}, attributes));
  SmallVector<ReturnInst*> returns;
  CloneAndPruneFunctionInto(&function, &all, copies, /*ModuleLevelChanges=*/false, returns);
  // The start has what any region may need.
  for (Instruction& instruction : make_early_inc_range(reverse(function.getEntryBlock())))
    if (isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
  return function;
}

// There are about as many slots as regions, so a parameter for each in each would take quadratic time.
void keep_used_slots(Function& function, unsigned first_slot, ArrayRef<GroupRegions::Slot> slots,
                     GroupRegions::Region& region) {
  region.argument_shapes.assign(first_slot, Shape::uniform());
  region.argument_shapes.back().stride = 1;
  ValueToValueMapTy dropped;
  for (auto [number, slot] : enumerate(slots)) {
    if (Argument* parameter = function.getArg(first_slot + number); parameter->use_empty()) {
      dropped[parameter] = PoisonValue::get(parameter->getType());
    } else {
      region.used_slots.push_back(number);
      region.argument_shapes.push_back({Shape::linear, std::int64_t(slot.stride)});
    }
  }
  region.argument_shapes.push_back(Shape::uniform());
  region.function = CloneFunction(&function, dropped);
  function.eraseFromParent();
}

// No region will have such a loop, but its plan should still know that what follows runs far less often.
void weigh_loops_with_barriers(Function& item, const LoopInfo& loops) {
  for (CallInst* barrier : calls_of(Builtin::barrier, item)) {
    const Loop* loop = loops.getLoopFor(barrier->getParent());
    if (!loop || !loop->getExitingBlock()) continue;
    Instruction& exit = *loop->getExitingBlock()->getTerminator();
    auto weight = [&](unsigned side) {
      return loop->contains(exit.getSuccessor(side)) ? unsigned(tuning::iterations) : 1;
    };
    setBranchWeights(exit, {weight(0), weight(1)}, /*IsExpected=*/false);
  }
}

}  // namespace

GroupRegions split_into_regions(Kernel& kernel, PassRunner& passes) {
  prefetch_next_tiles(*kernel.item);
  normalize_control_flow(*kernel.item, passes);
  LoopInfo loops((DominatorTree(*kernel.item)));
  weigh_loops_with_barriers(*kernel.item, loops);
  GroupRegions regions;
  regions.all.emplace_back();
  for (CallInst* barrier : calls_of(Builtin::barrier, *kernel.item))
    regions.all.push_back({.line_tag = line_tag_of(*barrier),
                           .frequency = std::pow(tuning::iterations, loops.getLoopDepth(barrier->getParent()))});
  BarrierRegions split = split_at_barriers(kernel, find_shared_values(kernel));
  Function& all = wrap(*split.step, *kernel.item);
  unsigned region_argument = kernel.item->arg_size();

  for (auto [number, slot] : enumerate(split.slots)) {
    std::uint64_t bytes = slot.is_shared ? 0 : alignTo(all.getDataLayout().getTypeAllocSize(slot.type), slot.alignment);
    Argument& start = *all.getArg(region_argument + 1 + number);
    std::uint64_t stride =
        bytes == 0 ? 0 : interleave_copies(start, slot.alignment, *all.getArg(all.arg_size() - 1)).value_or(bytes);
    regions.slots.push_back({slot.type, bytes, stride, slot.is_variable});
  }
  Type* number_type = all.getArg(region_argument)->getType();
  regions.slots.push_back({number_type, 0, 0});

  for (auto [number, region] : enumerate(regions.all)) {
    Function& function = clone_region(all, *all.getArg(region_argument), number + 1);
    for (User* store : function.getArg(function.arg_size() - 2)->users())
      if (unsigned next = cast<ConstantInt>(store->getOperand(0))->getZExtValue(); next != 0)
        region.successors.push_back(next);
    passes.run(function, region_passes);
    keep_used_slots(function, region_argument, regions.slots, region);
  }
  return regions;
}

}  // namespace lambent::compiler::cpu
