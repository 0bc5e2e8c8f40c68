#include "updates/ownership.hpp"

#include "analysis/item_memory.hpp"
#include "captures/array_tags.hpp"
#include "versions/llvm.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// A set of a range's dimensions, one bit each.
using Dimensions = unsigned;

constexpr unsigned deepest_test = 12;

class IndexTracer {
 public:
  explicit IndexTracer(Places& places) : places_(places), interface_(places.kernel.interface) {}

  Dimensions all() const { return (1U << interface_.dimensions) - 1; }

  // An index takes part whole if it does so undivided, or as both a quotient and a remainder.
  Dimensions whole_in(Value& pointer) {
    trace(&pointer, high | low);
    return seen_high_ & seen_low_;
  }

  Dimensions pinned_at(const BasicBlock* block) {
    const DominatorTree& dominators = places_.analyses.dominators;
    Dimensions pinned = 0;
    for (DomTreeNode* node = dominators.getNode(block); node; node = node->getIDom()) {
      Instruction* exit = node->getBlock()->getTerminator();
      auto leads_here = [&](BasicBlock* next) {
        return dominators.dominates(BasicBlockEdge(node->getBlock(), next), block);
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

 private:
  enum Part : unsigned { high = 1, low = 2 };

  bool is_uniform(const Value* value) { return places_.uniformity.is_uniform(value); }
  Dimensions dimension_of(const Argument& index) const {
    return 1U << (index.getArgNo() - interface_.parameter_count());
  }

  void trace(Value* value, unsigned parts) {
    if (parts == 0 || is_uniform(value) || !traced_.insert({value, parts}).second) return;
    if (const auto* index = dyn_cast<Argument>(value)) {
      seen_high_ |= (parts & high) != 0 ? dimension_of(*index) : 0;
      seen_low_ |= (parts & low) != 0 ? dimension_of(*index) : 0;
      return;
    }
    auto* instruction = cast<Instruction>(value);
    auto trace_all = [&](auto operands) {
      for (Value* operand : operands) trace(operand, parts);
    };
    switch (instruction->getOpcode()) {
      case Instruction::SDiv:
      case Instruction::UDiv:
      case Instruction::LShr:
      case Instruction::AShr: return trace(instruction->getOperand(0), parts & high);
      case Instruction::SRem:
      case Instruction::URem:
      case Instruction::And: return trace(instruction->getOperand(0), parts & low);
      case Instruction::Select: return trace_all(drop_begin(instruction->operands()));
      case Instruction::Call:
        if (is_array_tag(*instruction)) trace(instruction->getOperand(0), parts);
        return;
      case Instruction::GetElementPtr:
        // Each element of an array of containers has its own.
        if (auto* start = dyn_cast<LoadInst>(instruction->operands().end()[-1].get());
            start && is_arena(*instruction->getOperand(0)))
          trace(start->getPointerOperand(), parts);
        [[fallthrough]];
      case Instruction::PHI:
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Mul:
      case Instruction::Shl:
      case Instruction::Or:
      case Instruction::SExt:
      case Instruction::ZExt:
      case Instruction::Trunc:
      case Instruction::Freeze: return trace_all(instruction->operands());
      default: return;
    }
  }

  bool is_arena(const Value& pointer) const {
    const auto* array = dyn_cast<Argument>(&pointer);
    return array && array->getArgNo() < interface_.arrays.size() &&
           interface_.arrays[array->getArgNo()].kind == detail::array_kind::arena;
  }

  // The indices that `value` is made of, if it is one such as `y * width + x` that tells items apart.
  std::optional<Dimensions> indices_in(Value* value, unsigned depth = 0) {
    if (is_uniform(value)) return 0;
    if (auto* argument = dyn_cast<Argument>(value)) return dimension_of(*argument);
    auto* instruction = cast<Instruction>(value);
    static constexpr unsigned keep_apart[] = {Instruction::Add,  Instruction::Sub,  Instruction::Mul,
                                              Instruction::Shl,  Instruction::Or,   Instruction::SExt,
                                              Instruction::ZExt, Instruction::Trunc};
    if (depth > deepest_test || !is_contained(keep_apart, instruction->getOpcode())) return std::nullopt;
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

    MatchedPredicate predicate{};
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

  Places& places_;
  const Interface& interface_;
  DenseSet<std::pair<const Value*, unsigned>> traced_;
  Dimensions seen_high_ = 0, seen_low_ = 0;
};

}  // namespace

bool seems_own(const Instruction& store, Value& pointer, Places& places) {
  IndexTracer tracer(places);
  return (tracer.whole_in(pointer) | tracer.pinned_at(store.getParent())) == tracer.all();
}

bool is_left_to_one_item(const Instruction& instruction, Places& places) {
  IndexTracer tracer(places);
  return tracer.pinned_at(instruction.getParent()) == tracer.all();
}

}  // namespace lambent::compiler
