#include "captures/points_to.hpp"

#include "versions/llvm.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <numeric>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Kind = Region::Kind;

constexpr std::int64_t max_copy_by_words = 1024;
constexpr long max_locations_per_region = 32;

// Whether `address` is computed from its own earlier value, as an iterator in a loop is.
bool feeds_itself(const GEPOperator& address) {
  SmallPtrSet<const Value*, 8> seen;
  SmallVector<const Value*> pending{address.getPointerOperand()};
  while (!pending.empty()) {
    const Value* value = pending.pop_back_val();
    if (value == &address) return true;
    if (seen.insert(value).second && isa<PHINode, SelectInst, GetElementPtrInst>(value))
      for (const Value* source : cast<User>(value)->operands())
        if (source->getType()->isPointerTy()) pending.push_back(source);
  }
  return false;
}

// Whether the word at `offset` of a slot or a raw pointer can be an address.
bool is_pointer_word(const Shape& leaf, std::int64_t offset) {
  if (leaf.kind != Shape::Kind::container && leaf.kind != Shape::Kind::local) return true;
  return offset >= leaf.offset && (leaf.pointer_words >> (offset - leaf.offset) / word & 1) != 0;
}

}  // namespace

PointsTo::PointsTo(Function& entry, Layout& layout, const Readings& readings)
    : data_layout_(entry.getDataLayout()), regions_(layout, readings) {
  targets_[entry.getArg(0)] = {regions_.start_of(*entry.getArg(0))};
  ReversePostOrderTraversal<Function*> order(&entry);
  do {
    changed_ = false;
    for (BasicBlock* block : order)
      for (Instruction& instruction : *block) {
        for (Value* constant : instruction.operands())
          if (isa<Constant>(constant)) operand(constant);
        if (Targets found = evaluate(instruction); !found.empty()) changed_ |= add(targets_[&instruction], found);
      }
  } while (changed_);
}

bool PointsTo::add(Targets& set, const Targets& more) const {
  bool grew = false;
  for (Location location : more) {
    if (is_contained(set, location)) continue;
    // A pointer that walks through memory would otherwise never stop growing the set.
    if (count_if(set, [&](const Location& other) { return other.region == location.region; }) >=
        max_locations_per_region)
      location = {location.region, 0, 1, {0, regions_[location.region].size}};
    if (is_contained(set, location)) continue;
    set.push_back(location);
    grew = true;
  }
  return grew;
}

PointsTo::Targets PointsTo::operand(Value* value) {
  if (auto known = targets_.find(value); known != targets_.end()) return known->second;
  Targets found;
  if (isa<GlobalVariable>(value)) {
    found = {regions_.start_of(*value)};
  } else if (isa<ConstantExpr>(value) && isa<GEPOperator>(value)) {
    found = offset(*cast<GEPOperator>(value));
  } else if (isa<ConstantExpr, ConstantAggregate>(value)) {
    for (Value* part : cast<User>(value)->operands()) add(found, operand(part));
  }
  if (!found.empty()) targets_[value] = found;
  return found;
}

PointsTo::Targets PointsTo::offset(GEPOperator& address) {
  Targets bases = operand(address.getPointerOperand());
  OffsetTerms terms;
  APInt constant(64, 0);
  std::int64_t stride = address.collectOffset(data_layout_, 64, terms, constant) ? 0 : 1;
  std::int64_t bytes = constant.getSExtValue();
  bool is_forward = true;
  for (auto& [index, scale] : terms) {
    stride = std::gcd(stride, scale.getSExtValue());
    bool is_subscript = address.getNumIndices() > 1 && index != address.getOperand(1);
    is_forward = is_forward && (is_subscript || isKnownNonNegative(index, data_layout_));
  }
  auto [steps, is_new] = steps_.try_emplace(&address);
  if (is_new) steps->second = feeds_itself(address);
  if (steps->second) {
    is_forward = is_forward && bytes >= 0;
    stride = std::gcd(stride, std::exchange(bytes, 0));
  }
  Targets result;
  for (Location base : bases) add(result, {regions_.moved(base, bytes, stride, is_forward)});
  return result;
}

SmallVector<AccessedBytes, 2> PointsTo::bytes_of(const Access& access) const {
  return map_to_vector<2>(targets(access.pointer->get()),
                          [&](Location at) { return regions_.bytes_at(at, access.size); });
}

// `type` is null for a copy.
PointsTo::Targets PointsTo::load(const AccessedBytes& from, Type* type) {
  RegionId id = from.at.region;
  const Region& region = regions_[id];
  Targets found;
  if (!region.is_mappable()) return {from.at};
  if (region.kind == Kind::stack)
    for (const auto& [place, addresses] : stack_contents_[id])
      if (place.overlaps(from)) add(found, addresses);

  if (type && type->isPointerTy() && regions_.hides_pointer(from)) return {regions_.hidden_target_of(from)};
  regions_.for_each_address(from, [&](const Part& leaf) {
    const Shape& shape = regions_.layout()[leaf.shape];
    for (std::int64_t offset = 0; offset < shape.size; offset += word)
      if (is_pointer_word(shape, offset) && from.overlaps(Span{leaf.offset + offset, leaf.offset + offset + word}))
        add(found, {regions_.target_of(id, leaf)});
  });
  return found;
}

void PointsTo::store(const Access& access, const AccessedBytes& to, const Targets& addresses) {
  if (addresses.empty()) return;
  add(stored_[access.pointer], addresses);
  if (regions_[to.at.region].kind == Kind::stack) changed_ |= add(stack_contents_[to.at.region][to], addresses);
}

void PointsTo::copy(const Access& source, const Access& destination) {
  for (const AccessedBytes& from : bytes_of(source)) {
    Targets all = load(from, nullptr);
    if (all.empty()) continue;
    for (const AccessedBytes& to : bytes_of(destination)) {
      if (!source.size || *source.size > max_copy_by_words) {
        store(destination, to, all);
        continue;
      }
      for (std::int64_t offset = 0; offset < *source.size; offset += word) {
        std::int64_t size = std::min(word, *source.size - offset);
        store(destination, {regions_.moved(to.at, offset), size},
              load({regions_.moved(from.at, offset), size}, nullptr));
      }
    }
  }
}

PointsTo::Targets PointsTo::evaluate(Instruction& instruction) {
  if (isa<AllocaInst>(instruction)) return {regions_.start_of(instruction)};
  if (auto* address = dyn_cast<GEPOperator>(&instruction)) return offset(*address);

  Targets found;
  if (SmallVector<Access, 2> accesses = accesses_of(instruction); !accesses.empty()) {
    const Access& access = accesses.front();
    if (!access.may_move_address()) return {};
    if (accesses.size() == 2) copy(access, accesses.back());
    for (const AccessedBytes& accessed : bytes_of(access)) {
      if (access.reads && access.type) add(found, load(accessed, access.type));
      if (access.stored) store(access, accessed, operand(access.stored));
    }
    return found;
  }

  if (!may_hold_address(instruction.getType())) return {};
  auto anywhere_near = [&](Value* value) {
    for (Location location : operand(value)) add(found, {regions_.moved(location, 0, 1)});
  };
  switch (instruction.getOpcode()) {
    case Instruction::Sub:
      // The difference of two addresses is no address.
      if (!isa<PtrToIntOperator>(instruction.getOperand(1)) && operand(instruction.getOperand(1)).empty())
        anywhere_near(instruction.getOperand(0));
      break;
    case Instruction::Add:
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      for (Value* value : instruction.operands()) anywhere_near(value);
      break;
    case Instruction::Call:
      if (auto* mask = dyn_cast<IntrinsicInst>(&instruction); mask && mask->getIntrinsicID() == Intrinsic::ptrmask)
        anywhere_near(mask->getArgOperand(0));
      break;
    case Instruction::Shl:
    case Instruction::LShr:
      // These pack an address into a wider integer and take it out again.
      if (instruction.getType()->getScalarSizeInBits() > 64) found = operand(instruction.getOperand(0));
      break;
    default:
      if (!instruction.isBinaryOp())
        for (Value* value : instruction.operands()) add(found, operand(value));
  }
  return found;
}

}  // namespace lambent::compiler
