#include "kernel/flatten.hpp"

#include "kernel/faults.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

class Flattener {
 public:
  Flattener(Kernel& kernel, const PointsTo& points_to, const Usage& usage, const ParameterPlan& plan)
      : kernel_(kernel),
        points_to_(points_to),
        regions_(points_to.regions()),
        usage_(usage),
        plan_(plan),
        builder_(&kernel.item->getEntryBlock().front()),
        bases_(regions_.count()),
        shadows_(regions_.count()) {}

  // Returns the address of the body.
  Value* run() {
    builder_.SetCurrentDebugLocation({});
    relax_bounds();
    for (RegionId id = 0; id < regions_.count(); ++id)
      if (regions_[id].is_host()) place(id);
    for (RegionId id = 0; id < regions_.count(); ++id)
      for (const ShadowEntry& entry : plan_.regions[id].shadow)
        builder_.CreateAlignedStore(content(entry), at(shadows_[id], entry.offset),
                                    commonAlignment(alignment(id), entry.offset));
    for (const auto& [access, footprints] : usage_.redirected) redirect(access, footprints);
    for (RegionId id = 0; id < regions_.count(); ++id)
      if (auto* global = dyn_cast_or_null<GlobalVariable>(regions_[id].root); global && regions_[id].is_host()) {
        convertUsersOfConstantsToInstructions(global);
        global->replaceUsesWithIf(bases_[id], [](Use& use) { return isa<Instruction>(use.getUser()); });
      }
    return bases_[0];
  }

 private:
  Value* at(Value* base, std::int64_t offset) {
    return offset == 0 ? base : builder_.CreatePtrAdd(base, builder_.getInt64(offset));
  }
  Align alignment(RegionId id) const { return Align(regions_.layout()[regions_[id].whole.shape].alignment); }

  // Only part of an object may be on the device, so an address in it need not be in bounds of anything there.
  void relax_bounds() {
    for (Instruction& instruction : instructions(*kernel_.item))
      if (auto* address = dyn_cast<GetElementPtrInst>(&instruction))
        for (Location location : points_to_.targets(address))
          if (const Region& region = regions_[location.region];
              region.kind == Region::Kind::object && usage_.regions[location.region].mirror != Span{0, region.size})
            address->setNoWrapFlags(GEPNoWrapFlags::none());
  }

  void place(RegionId id) {
    const RegionUsage& usage = usage_.regions[id];
    if (regions_[id].kind == Region::Kind::object) {
      // Whole words, as a slot is stored whole however little of it is read.
      Align step = std::max(alignment(id), Align(8));
      auto begin = std::int64_t(usage.shadow.empty() ? 0 : alignDown(usage.shadow.front().begin, step.value()));
      auto end = std::int64_t(usage.shadow.empty() ? 1 : alignTo(usage.shadow.back().end, step));
      AllocaInst* shadow =
          builder_.CreateAlloca(ArrayType::get(builder_.getInt8Ty(), end - begin), nullptr, regions_[id].name());
      shadow->setAlignment(step);
      bases_[id] = shadows_[id] = at(shadow, -begin);
    }
    if (std::optional<unsigned> array = plan_.regions[id].array)
      bases_[id] = at(kernel_.item->getArg(*array), -usage.mirror.begin);
  }

  Value* content(const ShadowEntry& entry) {
    Value* value = entry.value ? kernel_.item->getArg(kernel_.interface.arrays.size() + *entry.value) : nullptr;
    if (!entry.target) return value ? value : builder_.getInt64(0);
    Value* address = at(bases_[*entry.target], regions_[*entry.target].origin);
    return value ? builder_.CreateInBoundsPtrAdd(address, value) : address;
  }

  void redirect(const Access& access, ArrayRef<Footprint> footprints) {
    IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(&access.instruction());
    Value* original = access.pointer->get();
    bool is_certain = points_to_.targets(original).size() == 1;
    Value* result = original;
    for (const Footprint& footprint : footprints) {
      RegionId id = footprint.at.region;
      Value* offset = builder_.CreatePtrDiff(builder_.getInt8Ty(), original, bases_[id]);
      Span starts = footprint.at.is_exact() ? Span{footprint.at.offset, footprint.at.offset + 1} : footprint.at.span;
      Value* shadow =
          footprint.at.is_exact() ? at(shadows_[id], starts.begin) : builder_.CreatePtrAdd(shadows_[id], offset);
      Value* is_here = builder_.CreateICmpULT(builder_.CreateSub(offset, builder_.getInt64(starts.begin)),
                                              builder_.getInt64(starts.size()));
      result = is_certain ? shadow : builder_.CreateSelect(is_here, shadow, result);
    }
    access.pointer->set(result);
  }

  Kernel& kernel_;
  const PointsTo& points_to_;
  const Regions& regions_;
  const Usage& usage_;
  const ParameterPlan& plan_;
  IRBuilder<> builder_;
  std::vector<Value*> bases_;  // what the kernel takes for each region's address
  std::vector<Value*> shadows_;
};

void describe_indices(const Kernel& kernel, const CaptureTree& tree) {
  for (unsigned dimension = 0; dimension < kernel.interface.dimensions; ++dimension) {
    Argument* index = kernel.index(dimension);
    index->setName(tree.indices[dimension].name);
    index->addAttr(Attribute::NoUndef);
    // An unsigned index narrower than 64 bits may use its top bit.
    unsigned bits = index->getType()->getIntegerBitWidth();
    if (bits == 64 || tree.indices[dimension].is_signed)
      index->addAttr(Attribute::get(index->getContext(), Attribute::Range,
                                    ConstantRange(APInt(bits, 0), APInt::getSignedMinValue(bits))));
  }
}

}  // namespace

void flatten(Kernel& kernel, const PointsTo& points_to, const Usage& usage, ParameterPlan plan,
             const Diagnostics& diagnostics) {
  Interface& interface = kernel.interface = std::move(plan.interface);
  interface.dimensions = kernel.item->arg_size() - 1;
  Type* pointer = PointerType::getUnqual(kernel.item->getContext());
  bool can_fault = any_of(instructions(*kernel.item), is_fault);
  std::vector<Type*> types(interface.arrays.size(), pointer);
  append_range(types, plan.value_types);
  if (can_fault) types.push_back(pointer);
  append_range(types, kernel.item->getFunctionType()->params().drop_front());

  Function* entry = change_signature(kernel, types);
  Argument* argument = kernel.item->arg_begin();
  for (const ArrayParameter& array : interface.arrays) (argument++)->setName(array.name);
  for (const ValueParameter& value : interface.values) (argument++)->setName(value.name);
  Argument* record = can_fault ? argument++ : nullptr;
  if (record) record->setName("fault");

  Value* body = Flattener(kernel, points_to, usage, plan).run();
  entry->getArg(0)->replaceAllUsesWith(body);
  SmallVector<Value*, 3> indices;
  for (Argument& index : drop_begin(entry->args())) index.replaceAllUsesWith(indices.emplace_back(argument++));
  entry->eraseFromParent();
  lower_faults(*kernel.item, record, indices, interface, diagnostics);
  describe_indices(kernel, points_to.regions().layout().tree());
}

}  // namespace lambent::compiler
