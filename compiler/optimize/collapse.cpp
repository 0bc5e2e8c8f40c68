#include "optimize/collapse.hpp"

#include "analysis/access_patterns.hpp"
#include "analysis/item_loop.hpp"
#include "analysis/item_memory.hpp"
#include "analysis/loop_nest.hpp"
#include "analysis/running_ahead.hpp"
#include "captures/parameters.hpp"
#include "common/conflicts.hpp"
#include "ir/line_tags.hpp"
#include "ir/shared_update.hpp"
#include "optimize/optimize.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

void add_indices(Kernel& kernel, unsigned count) {
  LLVMContext& context = kernel.item->getContext();
  SmallVector<Type*> types(kernel.item->getFunctionType()->params());
  types.append(count, Type::getInt32Ty(context));
  Function* old = change_signature(kernel, types);
  kernel.item->setAttributes(old->getAttributes());
  for (auto [from, to] : zip(old->args(), kernel.item->args())) {
    to.takeName(&from);
    from.replaceAllUsesWith(&to);
  }
  ConstantRange not_negative(APInt(32, 0), APInt::getSignedMinValue(32));
  for (Argument& index : drop_begin(kernel.item->args(), old->arg_size())) {
    index.setName("iteration");
    index.addAttr(Attribute::get(context, Attribute::Range, not_negative));
  }
  old->eraseFromParent();
  kernel.interface.dimensions += count;
}

// What the loop knows of its counter's wrapping must not be lost, or the addresses would have no strides.
Value* emit_counter(IRBuilder<>& builder, const SCEVAddRecExpr& counter, Value* start, Value* stride, Value* index,
                    ScalarEvolution& evolution) {
  bool holds_index = stride->getType()->getIntegerBitWidth() >= 32;
  const SCEV* step = counter.getStepRecurrence(evolution);
  bool is_unsigned = holds_index && counter.hasNoUnsignedWrap();
  bool is_signed = holds_index && counter.hasNoSignedWrap() &&
                   (step->isOne() || step->isAllOnesValue() ||
                    (evolution.isKnownNonNegative(counter.getStart()) && evolution.isKnownNonNegative(step)));
  Value* distance =
      builder.CreateMul(builder.CreateZExtOrTrunc(index, stride->getType()), stride, "", is_unsigned, is_signed);
  return start->getType()->isPointerTy() ? builder.CreatePtrAdd(start, distance)
                                         : builder.CreateAdd(start, distance, "", is_unsigned, is_signed);
}

Value* emit_is_within(Instruction& place, Value* index, Value* last) {
  IRBuilder<> builder(&place);
  Type* type = last->getType()->getIntegerBitWidth() > 32 ? last->getType() : index->getType();
  return builder.CreateICmpULE(builder.CreateZExt(index, type), builder.CreateZExt(last, type));
}

// Leaves each of a level's loops the iteration that the index names.
class LevelCollapser {
 public:
  LevelCollapser(const NestLevel& level, Argument& index)
      : index_(index), item_(*index.getParent()), analyses_(item_), evolution_(analyses_.evolution) {
    for (BasicBlock* header : level.headers) loops_.push_back(analyses_.loops.getLoopFor(header));
    for (BasicBlock& block : item_)
      if (none_of(loops_, [&](Loop* loop) { return loop->contains(&block); }))
        for (Instruction& instruction : block)
          if (has_effect(instruction)) effects_outside_.push_back(&instruction);
    needs_tests_ = !level.is_same_for_all;
  }

  // False if something cannot be computed before its loop.
  bool run() {
    Instruction& start = *item_.getEntryBlock().getFirstInsertionPt();
    Value* is_item = needs_tests_ ? emit_common_test(start) : nullptr;
    SmallVector<Change, 2> changes;
    for (Loop* loop : loops_)
      if (!prepare(*loop, needs_tests_ && !is_item, changes.emplace_back())) return false;

    for (const Change& change : changes) apply(change);
    for (Instruction* effect : effects_outside_) {
      Value* is_first = IRBuilder<>(effect).CreateIsNull(&index_);
      effect->moveBefore(SplitBlockAndInsertIfThen(is_first, effect, /*Unreachable=*/false));
    }
    if (is_item) leave_unless(*is_item, start);
    removeUnreachableBlocks(item_);
    return true;
  }

 private:
  struct Change {
    BasicBlock *before, *header, *exiting, *after;
    Value* is_iteration = nullptr;
    SmallVector<std::pair<PHINode*, Value*>, 2> counters;
  };

  // One test at the start, if the loops have one length, keeps the rest free of branches.
  Value* emit_common_test(Instruction& start) {
    const SCEV* last = evolution_.getBackedgeTakenCount(loops_.front());
    SCEVExpander expander = make_expander(evolution_, "last");
    if (any_of(loops_, [&](Loop* loop) { return evolution_.getBackedgeTakenCount(loop) != last; }) ||
        !expander.isSafeToExpandAt(last, &start) || !evolution_.properlyDominates(last, start.getParent()))
      return nullptr;
    return emit_is_within(start, &index_, expander.expandCodeFor(last, last->getType(), &start));
  }

  bool prepare(Loop& loop, bool needs_test, Change& change) {
    change = {loop.getLoopPreheader(), loop.getHeader(), loop.getExitingBlock(), loop.getExitBlock(), nullptr, {}};
    Instruction& place = *change.before->getTerminator();
    if (needs_test) {
      Value* last = emit_before(loop, evolution_.getBackedgeTakenCount(&loop), evolution_);
      if (!last) return false;
      change.is_iteration = emit_is_within(place, &index_, last);
    }
    Counters counters(loop, evolution_);
    IRBuilder<> builder(&place);
    for (PHINode& variable : change.header->phis()) {
      if (!counters.contains(&variable)) return false;
      auto [start, stride] = counters.parts_of(&variable);
      const auto& form = *cast<SCEVAddRecExpr>(evolution_.getSCEV(&variable));
      change.counters.emplace_back(&variable, emit_counter(builder, form, start, stride, &index_, evolution_));
    }
    return true;
  }

  static void apply(const Change& change) {
    FoldSingleEntryPHINodes(change.after);
    for (auto [variable, value] : change.counters) {
      value->takeName(variable);
      variable->replaceAllUsesWith(value);
      variable->eraseFromParent();
    }
    ReplaceInstWithInst(change.exiting->getTerminator(), BranchInst::Create(change.after));
    if (change.is_iteration)
      ReplaceInstWithInst(change.before->getTerminator(),
                          BranchInst::Create(change.header, change.after, change.is_iteration));
  }

  void leave_unless(Value& is_item, Instruction& start) {
    BasicBlock& entry = *start.getParent();
    BasicBlock* rest = entry.splitBasicBlock(&start);
    BasicBlock* idle = BasicBlock::Create(item_.getContext(), "idle", &item_);
    ReturnInst::Create(item_.getContext(), idle);
    ReplaceInstWithInst(entry.getTerminator(), BranchInst::Create(rest, idle, &is_item));
  }

  Argument& index_;
  Function& item_;
  LoopAnalyses analyses_;
  ScalarEvolution& evolution_;
  SmallVector<Loop*, 2> loops_;
  SmallVector<Instruction*> effects_outside_;  // which the first iteration's item has
  bool needs_tests_;
};

// A minimum or a maximum looks at its place first. In a loop, an update is put off only if that look needs no answer.
SmallVector<const Instruction*> loads_of_updates(Function& item) {
  SmallVector<const Instruction*> loads;
  LoopInfo loops((DominatorTree(item)));
  for (const Update& update : updates_of(item))
    if (const Loop* loop = loops.getLoopFor(update.call->getParent()))
      for (User* user : update.place()->users())
        if (auto* load = dyn_cast<LoadInst>(user); load && loop->contains(load)) loads.push_back(load);
  return loads;
}

// With sample values, in each order of size. It only saves making code that no launch would run.
bool may_keep_apart(const Interface& interface, unsigned given_dimensions) {
  auto patterns = map_to_vector(interface.patterns.sites, [](const PatternSite& site) { return site.facts; });
  detail::ItemSpace items{interface.dimensions};
  std::fill_n(items.indices.begin(), interface.dimensions, detail::Bounds{0, 23});
  return !patterns.empty() && any_of(ArrayRef({0, 14, -1}), [&](int growth) {
    SmallVector<std::uint64_t> values;
    for (int number : seq<int>(interface.values.size())) values.push_back(601 + growth * number);
    detail::AccessModel model({interface.patterns.steps, interface.patterns.guards, patterns}, values, items);
    return detail::iterations_keep_apart(model, given_dimensions);
  });
}

// A recorded step's launches all have the variant that was proved for the first.
bool changes_with_pass(const ValueParameter& value) { return value.kind == detail::value_kind::pass; }

}  // namespace

std::optional<CollapsedKernel> collapse_loops(const Kernel& given, bool keeps_outer_loop, PassRunner& passes) {
  const Interface& own = given.interface;
  if (!own.has_independent_items() || own.dimensions == 3 || own.has_record() || own.only_targets ||
      !has_loops(*given.item) || any_of(own.values, changes_with_pass))
    return std::nullopt;
  Kernel kernel = given.clone();
  passes.run(*kernel.item, "loop-simplify");
  LoopNest nest = find_loop_nest(kernel);
  if (nest.levels.empty() || (keeps_outer_loop && nest.levels.front().is_outermost)) return std::nullopt;

  CollapsedKernel collapsed{.steps = std::move(nest.steps)};
  for (const NestLevel& level : nest.levels) {
    collapsed.last_indices.push_back(level.last_index);
    for (const BasicBlock* header : level.headers) collapsed.line_tags.push_back(line_tag_of(*header->getTerminator()));
  }
  SmallVector<const Instruction*> harmless_loads = loads_of_updates(*kernel.item);
  add_indices(kernel, nest.levels.size());
  for (unsigned number : reverse(seq<unsigned>(nest.levels.size())))
    if (!LevelCollapser(nest.levels[number], *kernel.index(own.dimensions + number)).run()) return std::nullopt;
  // What only the first iteration's item stores, it alone should load. The patterns cannot wait for the optimiser,
  // which takes it for granted that items do not meet.
  passes.run(*kernel.item, "sink");
  kernel.interface.patterns = access_patterns_of(kernel, harmless_loads);
  if (!may_keep_apart(kernel.interface, own.dimensions)) return std::nullopt;

  kernel.interface.has_tiny_launch = false;
  if (own.nested.empty() && updates_of(*kernel.item).empty())
    for (unsigned array : seq<unsigned>(own.arrays.size())) kernel.item->addParamAttr(array, Attribute::NoAlias);
  // The tests before a collapsed loop are left in any loop that was around it.
  if (has_loops(*kernel.item)) passes.run(*kernel.item, "loop-mssa(licm,simple-loop-unswitch<nontrivial>)");
  optimize(kernel, passes);
  collapsed.kernel = std::move(kernel);
  return collapsed;
}

}  // namespace lambent::compiler
