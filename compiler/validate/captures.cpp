#include "validate/captures.hpp"

#include "validate/limits.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Kind = Region::Kind;

StringRef advice_for_type(StringRef type) {
  if (type.starts_with("std::function<")) return "pass the lambda itself, through auto or a template parameter";
  if (type.contains("(*)") || type.contains("::*)")) return "pass a lambda that calls the function instead";
  return "capture a reference to the value in it";
}

class Validator {
 public:
  Validator(const PointsTo& points_to, Diagnostics& diagnostics)
      : points_to_(points_to), regions_(points_to.regions()), layout_(regions_.layout()), diagnostics_(diagnostics) {}

  void check(Instruction& instruction) {
    for (const Access& access : accesses_of(instruction))
      for (const AccessedBytes& accessed : points_to_.bytes_of(access)) {
        check(access, accessed);
        check_hidden_pointers(access, accessed);
      }
    if (auto* call = dyn_cast<CallInst>(&instruction); call && !isa<IntrinsicInst>(call)) check_call(*call);
    if (isa<ICmpInst>(instruction) || instruction.getOpcode() == Instruction::Sub) check_comparison(instruction);
  }

 private:
  std::string described(const Part& part) const {
    const std::string& type = layout_[part.named].type;
    return "'" + (part.path.empty() ? "*this" : part.path) + "'" + (type.empty() ? "" : " (" + type + ")");
  }

  void report_unmappable(const Instruction& at, const Region& region) {
    const Part& part = region.whole;
    StringRef type = layout_[part.named].type;
    if (layout_[part.shape].type == virtual_table_type)
      diagnostics_.report(at, "uses a virtual function or base of " + described(part),
                          "use std::variant or a template parameter, or mark the class final", part.path);
    else if (region.kind == Kind::nested)
      diagnostics_.report(at, "uses " + described(part) + ", a handle inside an array's elements",
                          "capture it by itself, or keep a few in a std::array", part.path);
    else if (region.kind == Kind::too_deep)
      report_links(at, region);
    else if (region.kind == Kind::too_many)
      diagnostics_.report(
          at,
          "reaches thousands of separate arrays and objects, and a launch can pass " + Twine(most_arrays) + " at most",
          advice_for_many_arrays, "references");
    else
      diagnostics_.report(at, "uses " + described(part) + ", which holds a pointer that a device cannot follow",
                          advice_for_type(type), part.path);
  }

  void report_links(const Instruction& at, const Region& last) {
    const Region* first = &last;
    for (const Region* region = &last; region->parent >= 0 && region->is_behind_pointer;
         region = &regions_[region->parent])
      if (region->slot.shape == last.slot.shape ||
          StringRef(region->slot.path).rtrim("[]") == StringRef(first->slot.path).rtrim("[]"))
        first = region;
    bool is_standard = StringRef(layout_[first->slot.named].type).starts_with("std::");
    diagnostics_.report(at, "follows links without end, from " + described(first->slot),
                        is_standard ? "copy what the kernel needs into a std::vector, sorted if it must search"
                                    : "keep the nodes in a std::vector, and link them by index",
                        "references");
  }

  void check_hidden_pointers(const Access& access, const AccessedBytes& accessed) {
    const Region& region = regions_[accessed.at.region];
    const Instruction& at = access.instruction();
    if (region.kind == Kind::object && regions_.find_hidden_target(access, accessed) &&
        (!isa<LoadInst>(at) || !accessed.at.is_exact() || points_to_.bytes_of(access).size() != 1))
      diagnostics_.report(at,
                          "chooses at run time among pointers that the type of " + described(region.whole) + " hides",
                          "copy them to variables of their own types before the launch", region.name());
    if (!access.writes) return;
    for (RegionId id = accessed.at.region + 1; id < regions_.count(); ++id) {
      const Region& target = regions_[id];
      if (target.parent != accessed.at.region || !target.is_hidden || !target.is_mappable()) continue;
      if (region.kind == Kind::object ? accessed.overlaps(layout_.span_of(target.slot))
                                      : access.type && access.type->isPointerTy())
        diagnostics_.report(at, "changes a pointer in " + described(region.whole) + ", which it also follows",
                            "use an index instead", region.name());
    }
  }

  void check(const Access& access, const AccessedBytes& accessed) {
    const Region& region = regions_[accessed.at.region];
    const Instruction& at = access.instruction();
    if (!region.is_mappable()) return report_unmappable(at, region);
    if (region.kind == Kind::stack && region.parent >= 0 && layout_.tree().group_extent.empty())
      return diagnostics_.report(at, "uses the local array '" + region.name() + "', but a plain range has no groups",
                                 "launch it over a lambent::nd_range", region.name());
    if (region.kind == Kind::object && !region.may_grow && !Span{0, region.size}.contains(accessed.bounds()))
      return diagnostics_.report(at, "reaches outside " + described(region.whole), "check the index", region.name());
    if (!access.writes || !region.is_host()) return;

    if (accessed.at.is_exact() || access.may_move_address())
      regions_.for_each_address(accessed, [&](const Part& leaf) {
        if (layout_.has_slots(leaf.shape))
          diagnostics_.report(at, "resizes, swaps or reassigns " + described(leaf),
                              "size it before the launch; to append, take positions from an atomic counter", leaf.path);
        else if (regions_.is_slot(accessed.at.region, leaf))
          diagnostics_.report(at, "changes the pointer " + described(leaf) + ", which it also follows",
                              "copy it to a variable of the kernel's own, or use an index", leaf.path);
      });
    if (any_of(points_to_.stored_by(access), [&](Location stored) { return regions_[stored.region].is_mappable(); }))
      diagnostics_.report(at, "stores an address in '" + region.name() + "', where it would mean nothing to the host",
                          "store an index instead");
  }

  // A call that stayed a call is an error anyway, but the variable behind it is the better thing to name.
  void check_call(const CallInst& call) {
    for (const Value* operand : call.operands()) {
      for (Location location : points_to_.targets(operand))
        if (const Region& region = regions_[location.region]; !region.is_mappable()) report_unmappable(call, region);
    }
  }

  // A pointer that cannot be followed keeps its host value, and other addresses do not.
  void check_comparison(const Instruction& comparison) {
    for (Location left : points_to_.targets(comparison.getOperand(0)))
      for (Location right : points_to_.targets(comparison.getOperand(1))) {
        const Region& a = regions_[left.region];
        const Region& b = regions_[right.region];
        if (a.is_mappable() == b.is_mappable() || (!a.is_host() && !b.is_host()) || a.kind == Kind::too_deep ||
            b.kind == Kind::too_deep)
          continue;
        const Part& pointer = (a.is_mappable() ? b : a).whole;
        diagnostics_.report(comparison, "compares the host address in " + described(pointer) + " with a device address",
                            "use an index instead", pointer.path);
      }
  }

  const PointsTo& points_to_;
  const Regions& regions_;
  const Layout& layout_;
  Diagnostics& diagnostics_;
};

}  // namespace

void validate_captures(Function& entry, const PointsTo& points_to, Diagnostics& diagnostics) {
  Validator validator(points_to, diagnostics);
  for (Instruction& instruction : instructions(entry)) validator.check(instruction);
}

void validate_origins(Function& entry, const PointsTo& points_to, Diagnostics& diagnostics) {
  if (diagnostics.has_errors()) return;  // each of those leaves such pointers
  for (const Access& access : accesses_of(entry)) {
    Value* pointer = access.pointer->get();
    SmallVector<const Value*> sources;
    getUnderlyingObjects(pointer, sources, nullptr, /*MaxLookup=*/0);
    // Null and undefined pointers are left in paths that never run.
    if (any_of(sources, [&](const Value* source) {
          return points_to.targets(source).empty() && !isa<ConstantPointerNull, UndefValue>(source);
        }))
      diagnostics.report(access.instruction(), "follows a pointer that was made from an integer",
                         "cast it to a pointer before the launch, and capture that");
  }
}

}  // namespace lambent::compiler
