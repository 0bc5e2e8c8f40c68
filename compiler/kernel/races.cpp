#include "kernel/races.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// A set of a range's dimensions, one bit each.
using Dimensions = unsigned;

constexpr unsigned max_expression_depth = 12;

class RaceFinder {
 public:
  RaceFinder(Function& entry, const PointsTo& points_to, const Usage& usage)
      : points_to_(points_to),
        usage_(usage),
        accesses_(accesses_of(entry)),
        dominators_(entry),
        all_dimensions_((1U << (entry.arg_size() - 1)) - 1) {}

  void report(Diagnostics& diagnostics) {
    const Regions& regions = points_to_.regions();
    for (const Access& write : accesses_) {
      if (!write.writes || write.instruction().isAtomic()) continue;
      SmallVector<Footprint, 2> places = points_to_.footprints(write);
      if (places.empty() || !regions[places[0].at.region].is_host() || !races(write, places)) continue;
      const Region& region = regions[places[0].at.region];
      std::string name = regions.layout().part_around(region.whole, places[0].bounds()).path;
      if (name.empty()) name = region.name();
      diagnostics.report(
          write.instruction(), "reads and writes '" + name + "' in every item at once, which is a race",
          "combine the items' results with lambent::reduce or lambent::atomic_ref, or give each item its own");
    }
  }

 private:
  bool races(const Access& write, ArrayRef<Footprint> places) {
    bool is_fixed = places.size() == 1 && places[0].at.is_exact() &&
                    points_to_.regions()[places[0].at.region].kind == Region::Kind::object;
    if (!is_fixed && !is_uniform(write.pointer->get())) return false;
    // All items agree on the value, as in `if (!found && ...) found = true`.
    if (write.stored ? is_uniform(write.stored) : isa<MemSetInst>(write.instruction())) return false;
    bool is_read = any_of(accesses_, [&](const Access& read) {
      if (!read.reads || read.instruction().isAtomic()) return false;
      if (!is_fixed) return is_same(read.pointer->get(), write.pointer->get(), 0);
      return any_of(points_to_.footprints(read),
                    [&](const Footprint& other) { return other.at.is_exact() && other.overlaps(places[0]); });
    });
    return is_read && pinned_at(write.instruction().getParent()) != all_dimensions_;
  }

  // Whether all items see the same value.
  bool is_uniform(Value* value, unsigned depth = 0) {
    if (auto* argument = dyn_cast<Argument>(value)) return argument->getArgNo() == 0;
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return true;
    if (auto known = uniform_.find(value); known != uniform_.end()) return known->second;
    if (isa<PHINode, AllocaInst>(instruction) || instruction->mayHaveSideEffects() || depth > 8 * max_expression_depth)
      return false;
    bool result = all_of(instruction->operands(), [&](Value* operand) { return is_uniform(operand, depth + 1); });
    for (const Access& access : accesses_of(*instruction))
      for (const Footprint& footprint : points_to_.footprints(access)) result = result && !usage_.is_written(footprint);
    return uniform_[value] = result;
  }

  // For uniform values: whether they are computed alike.
  static bool is_same(const Value* a, const Value* b, unsigned depth) {
    if (a == b) return true;
    const auto* first = dyn_cast<Instruction>(a);
    const auto* second = dyn_cast<Instruction>(b);
    if (!first || !second || depth > max_expression_depth || isa<PHINode, AllocaInst>(first) ||
        !first->isSameOperationAs(second))
      return false;
    return all_of(zip(first->operands(), second->operands()),
                  [&](auto pair) { return is_same(std::get<0>(pair), std::get<1>(pair), depth + 1); });
  }

  // The indices that `value` is made of, if it is one such as `y * width + x` that tells items apart.
  std::optional<Dimensions> indices_in(Value* value, unsigned depth = 0) {
    if (is_uniform(value)) return 0;
    if (auto* argument = dyn_cast<Argument>(value)) return 1U << (argument->getArgNo() - 1);
    auto* instruction = cast<Instruction>(value);
    static constexpr unsigned keep_apart[] = {Instruction::Add,  Instruction::Sub,  Instruction::Mul,
                                              Instruction::Shl,  Instruction::Or,   Instruction::SExt,
                                              Instruction::ZExt, Instruction::Trunc};
    if (depth > max_expression_depth || !is_contained(keep_apart, instruction->getOpcode())) return std::nullopt;
    Dimensions found = 0;
    for (Value* operand : instruction->operands()) {
      std::optional<Dimensions> part = indices_in(operand, depth + 1);
      if (!part) return std::nullopt;
      found |= *part;
    }
    return found;
  }

  // The dimensions that have only one possible index when `condition` has the value `holds`.
  Dimensions pinned_by(Value* condition, bool holds) {
    Value* left = nullptr;
    Value* right = nullptr;
    if (match(condition, m_Not(m_Value(left)))) return pinned_by(left, !holds);
    if (holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
              : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))
      return pinned_by(left, holds) | pinned_by(right, holds);

    ICmpInst::Predicate predicate{};
    if (!match(condition, m_ICmp(predicate, m_Value(left), m_Value(right)))) return 0;
    if (!holds) predicate = ICmpInst::getInversePredicate(predicate);
    if (is_uniform(left)) {
      std::swap(left, right);
      predicate = ICmpInst::getSwappedPredicate(predicate);
    }
    bool leaves_one = (predicate == ICmpInst::ICMP_EQ && is_uniform(right)) ||
                      (ICmpInst::isLT(predicate) && match(right, m_One())) ||
                      (ICmpInst::isLE(predicate) && match(right, m_Zero()));
    return leaves_one ? indices_in(left).value_or(0) : 0;
  }

  Dimensions pinned_at(BasicBlock* block) {
    Dimensions pinned = 0;
    for (DomTreeNode* node = dominators_.getNode(block); node; node = node->getIDom()) {
      Instruction* exit = node->getBlock()->getTerminator();
      auto leads_here = [&](BasicBlock* next) {
        return dominators_.dominates(BasicBlockEdge(node->getBlock(), next), block);
      };
      if (auto* branch = dyn_cast<BranchInst>(exit); branch && branch->isConditional())
        for (unsigned side : {0, 1})
          if (leads_here(branch->getSuccessor(side))) pinned |= pinned_by(branch->getCondition(), side == 0);
      if (auto* choice = dyn_cast<SwitchInst>(exit))
        if (any_of(choice->cases(), [&](const auto& each) { return leads_here(each.getCaseSuccessor()); }))
          pinned |= indices_in(choice->getCondition()).value_or(0);
    }
    return pinned;
  }

  const PointsTo& points_to_;
  const Usage& usage_;
  std::vector<Access> accesses_;
  DominatorTree dominators_;
  Dimensions all_dimensions_;
  DenseMap<const Value*, bool> uniform_;
};

}  // namespace

void report_races(Function& entry, const PointsTo& points_to, const Usage& usage, Diagnostics& diagnostics) {
  RaceFinder(entry, points_to, usage).report(diagnostics);
}

}  // namespace lambent::compiler
