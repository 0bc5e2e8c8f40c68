#include "analysis/access_patterns.hpp"

#include "analysis/guards.hpp"
#include "analysis/item_memory.hpp"
#include "analysis/update_targets.hpp"
#include "ir/builtins.hpp"
#include "ir/line_tags.hpp"
#include "ir/shared_update.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::access_pattern;

// They are stored in the program, and a launch runs them.
constexpr std::size_t most_patterns = 1024, most_pattern_steps = 4096;
constexpr unsigned most_values_followed = 256, deepest_choice = 3, deepest_container = 2;

// Visits what `first` follows from, or what follows from it, until `visit` returns true.
bool follow(const Value* first, function_ref<bool(const Value*, SmallVectorImpl<const Value*>& next)> visit) {
  SmallPtrSet<const Value*, 16> seen;
  for (SmallVector<const Value*> next{first}; !next.empty() && seen.size() < most_values_followed;)
    if (const Value* value = next.pop_back_val(); seen.insert(value).second && visit(value, next)) return true;
  return false;
}

bool is_aligned_to_words(Instruction& access) {
  if (const auto* block = dyn_cast<MemIntrinsic>(&access)) return block->getDestAlign().valueOrOne() >= 4;
  return !isa<LoadInst, StoreInst>(access) || getLoadStoreAlignment(&access) >= 4;
}

class PatternFinder {
 public:
  explicit PatternFinder(Kernel& kernel)
      : kernel_(kernel),
        analyses_(*kernel.item),
        evolution_(analyses_.evolution),
        followers_(*kernel.item),
        uniformity_(kernel),
        writer_(kernel, evolution_, uniformity_, most_pattern_steps),
        guards_(analyses_, followers_, writer_) {}

  void find_targets() { find_update_targets(kernel_, evolution_, writer_); }

  AccessPatterns run(ArrayRef<const Instruction*> ignored = {}) {
    may_wait_ = any_of(instructions(*kernel_.item), [&](const Instruction& each) {
      return each.isAtomic() && !each.use_empty() && analyses_.loops.getLoopFor(each.getParent());
    });
    std::size_t steps_of_targets = writer_.steps.size();
    bool is_complete = all_of(instructions(*kernel_.item), [&](Instruction& instruction) {
      return is_contained(ignored, &instruction) || add(instruction);
    });
    if (!is_complete) {
      writer_.steps.resize(steps_of_targets);
      guards_.guards.clear();
      sites_.clear();
    }
    return {std::move(writer_.steps), std::move(guards_.guards), std::move(sites_)};
  }

 private:
  struct Place {
    std::uint32_t array;
    std::uint32_t depth = 0;
    Step offset = -1;
  };

  bool add(Instruction& instruction) {
    return all_of(accesses_of(instruction), [&](const Access& access) {
      SmallVector<const Argument*, 2> arrays;
      if (!find_arrays(*access.pointer->get(), kernel_, arrays)) return false;
      if (!arrays.empty()) add_access(access, arrays);
      return sites_.size() <= most_patterns && !writer_.is_full();
    });
  }

  void add_access(const Access& access, ArrayRef<const Argument*> arrays) {
    const BasicBlock& block = *access.instruction().getParent();
    const SCEV* address = evolution_.getSCEVAtScope(access.pointer->get(), analyses_.loops.getLoopFor(&block));
    SmallVector<Place, 2> places;
    if (!find_places(address, places)) {
      places.clear();
      for (const Argument* array : arrays) places.push_back({array->getArgNo()});
    }
    GuardWriter::Path path = guards_.path_to(block);
    bool is_certain = path.is_certain && !GuardWriter::outlives_its_loop(address, block) &&
                      isa<Argument>(cast<SCEVUnknown>(evolution_.getPointerBase(address))->getValue()) &&
                      (access.writes || (!may_wait_ && is_surely_used(access.instruction()))) &&
                      !isa<AtomicCmpXchgInst>(access.instruction());
    access_pattern pattern{};
    pattern.guard = path.last_guard;
    pattern.size = access.size && isUInt<31>(*access.size) ? *access.size : 1;
    pattern.facts = (access.reads ? detail::pattern_reads : 0) | (access.writes ? detail::pattern_writes : 0) |
                    (is_certain ? detail::pattern_is_certain : 0) | (access.is_plain ? 0 : detail::pattern_is_atomic);
    if (pattern.size % 4 == 0 && is_aligned_to_words(access.instruction()))
      pattern.facts |= detail::pattern_is_in_words;
    if (is_update(access.instruction())) pattern.facts |= detail::pattern_is_update;
    if (access.stored) describe_stored_value(access, arrays, pattern);
    for (Place place : places) {
      if (place.offset >= 0 && pattern.size != access.size) place.offset = each_byte_from(place.offset, access);
      pattern.array = place.array;
      pattern.depth = place.depth;
      pattern.offset = std::int32_t(place.offset);
      if (listed_.insert({pattern.array, pattern.offset, pattern.guard, pattern.size, pattern.facts}).second)
        sites_.push_back({pattern, line_tag_of(access.instruction())});
    }
  }

  Step each_byte_from(Step first, const Access& access) {
    using Operation = StepWriter::Operation;
    Step length = writer_.exact(evolution_.getSCEV(cast<MemIntrinsic>(access.instruction()).getLength()), false);
    Step last = writer_.emit(Operation::add, length, writer_.constant(-1, -1));
    return writer_.emit(Operation::add, first, writer_.emit(Operation::every_iteration, last));
  }

  bool find_places(const SCEV* address, SmallVectorImpl<Place>& places, unsigned choices = 0) {
    const auto* base = dyn_cast<SCEVUnknown>(evolution_.getPointerBase(address));
    if (!base) return false;
    const SCEV* offset = evolution_.removePointerBase(address);
    if (const auto* choice = dyn_cast<SelectInst>(base->getValue()))
      return choices < deepest_choice &&
             all_of(
                 drop_begin(choice->operands()),
                 [&](Value* each) {
                   return find_places(evolution_.getAddExpr(evolution_.getSCEV(each), offset), places, choices + 1);
                 });
    const auto* array = dyn_cast<Argument>(base->getValue());
    if (!array) return isa<AllocaInst, Constant>(base->getValue());
    if (kernel_.interface.arrays[array->getArgNo()].kind == detail::array_kind::arena)
      return find_place_in_container(offset, places);
    places.push_back({array->getArgNo(), 0, exact_offset(offset)});
    return true;
  }

  // The offset in the arena is that of a container, as loaded from its owner, plus that within it.
  bool find_place_in_container(const SCEV* offset, SmallVectorImpl<Place>& places) {
    const SCEV* start = offset;
    while (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(start)) start = recurrence->getStart();
    for (const SCEV* term : isa<SCEVAddExpr>(start) ? start->operands() : ArrayRef(start)) {
      auto* load = isa<SCEVUnknown>(term) ? dyn_cast<LoadInst>(cast<SCEVUnknown>(term)->getValue()) : nullptr;
      SmallVector<Place, 1> owners;
      if (!load || !find_places(evolution_.getSCEV(load->getPointerOperand()), owners) || owners.size() != 1 ||
          !holds_containers(owners[0]) || owners[0].depth == deepest_container)
        continue;
      Step within = exact_offset(evolution_.getMinusSCEV(offset, term));
      places.push_back({owners[0].array, owners[0].depth + 1,
                        writer_.emit(StepWriter::Operation::in_container, owners[0].offset, within)});
      return true;
    }
    return false;
  }

  bool holds_containers(const Place& place) const {
    return any_of(kernel_.interface.nested, [&](const NestedArray& each) { return each.array.object == place.array; });
  }

  Step exact_offset(const SCEV* offset) {
    auto [known, is_new] = offsets_.try_emplace(offset);
    return is_new ? known->second = writer_.exact(offset, /*is_signed=*/true) : known->second;
  }

  // A load whose value only some items use harms only those.
  bool is_surely_used(const Instruction& load) const {
    return follow(&load, [&](const Value* value, SmallVectorImpl<const Value*>& next) {
      const auto* instruction = cast<Instruction>(value);
      if (instruction->mayHaveSideEffects() || instruction->isTerminator())
        return followers_.dominates(instruction->getParent(), load.getParent());
      for (const Use& use : value->uses())
        if (!isa<SelectInst>(use.getUser()) || use.getOperandNo() == 0) next.push_back(use.getUser());
      return false;
    });
  }

  void describe_stored_value(const Access& write, ArrayRef<const Argument*> arrays, access_pattern& pattern) {
    follow(write.stored, [&](const Value* value, SmallVectorImpl<const Value*>& next) {
      if (const auto* argument = dyn_cast<Argument>(value); argument && !uniformity_.is_uniform(argument))
        pattern.varying_indices |= 1U << (argument->getArgNo() - kernel_.interface.parameter_count());
      const Value* source = isa<LoadInst>(value) ? getLoadStorePointerOperand(value) : nullptr;
      if (source && is_contained(arrays, getUnderlyingObject(source, 0)))
        pattern.facts |= detail::pattern_builds_on_array;
      if (const auto* instruction = dyn_cast<Instruction>(value)) append_range(next, instruction->operand_values());
      return false;
    });
    const SCEV* address = evolution_.getSCEV(write.pointer->get());
    bool may_keep = follow(write.stored, [&](const Value* value, SmallVectorImpl<const Value*>& next) {
      if (auto* load = dyn_cast<LoadInst>(const_cast<Value*>(value)))
        return evolution_.getSCEV(load->getPointerOperand()) == address;
      if (const auto* instruction = dyn_cast<Instruction>(value); instruction && may_yield_an_operand(*instruction))
        append_range(next, drop_begin(instruction->operand_values(), isa<SelectInst>(instruction) ? 1 : 0));
      return false;
    });
    if (may_keep) pattern.facts |= detail::pattern_may_keep;
  }

  static bool may_yield_an_operand(const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return isa<SelectInst, PHINode, CastInst, MinMaxIntrinsic>(instruction) ||
           is_contained({Instruction::And, Instruction::Or}, instruction.getOpcode()) ||
           (call && is_contained({Intrinsic::minnum, Intrinsic::maxnum}, call->getIntrinsicID()));
  }

  Kernel& kernel_;
  LoopAnalyses analyses_;
  ScalarEvolution& evolution_;
  PostDominatorTree followers_;
  Uniformity uniformity_;
  StepWriter writer_;
  GuardWriter guards_;
  DenseMap<const SCEV*, Step> offsets_;
  std::set<std::tuple<std::uint32_t, std::int32_t, std::int32_t, std::uint32_t, std::uint32_t>> listed_;
  std::vector<PatternSite> sites_;
  bool may_wait_ = false;  // for another item, as at a lock, after which a read is no conflict
};

}  // namespace

AccessPatterns access_patterns_of(Kernel& kernel, ArrayRef<const Instruction*> ignored) {
  return PatternFinder(kernel).run(ignored);
}

void find_access_patterns(Kernel& kernel) {
  ReturningBarriers barriers(*kernel.item);
  PatternFinder finder(kernel);
  finder.find_targets();
  kernel.interface.patterns = finder.run();
  if (kernel.interface.groups) return;
  ItemMemory memory(kernel);
  kernel.interface.may_conflict = any_of(enumerate(kernel.interface.arrays), [&](const auto& array) {
    auto is_plain = [](const SharedAccess& access) { return access.is_plain; };
    return array.value().read && array.value().written &&
           (kernel.interface.dimensions != 1 ||
            !stays_in_own_part(*kernel.item->getArg(array.index()), memory, is_plain));
  });
}

}  // namespace lambent::compiler
