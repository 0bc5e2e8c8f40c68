#include "captures/flatten.hpp"

#include "extract/faults.hpp"
#include "extract/printing.hpp"
#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

class Flattener {
 public:
  Flattener(Kernel& kernel, const PointsTo& points_to, const Usage& usage, const ParameterPlan& plan, ArrayTags* tags)
      : kernel_(kernel),
        points_to_(points_to),
        regions_(points_to.regions()),
        usage_(usage),
        plan_(plan),
        tags_(tags),
        builder_(&kernel.item->getEntryBlock().front()),
        bases_(regions_.count()),
        private_copies_(regions_.count()) {}

  // Returns the address of the body.
  Value* run() {
    builder_.SetCurrentDebugLocation({});
    relax_bounds();
    for (RegionId id = 0; id < regions_.count(); ++id) place(id);
    for (RegionId id = 0; id < regions_.count(); ++id)
      for (const PrivateCopyEntry& entry : plan_.regions[id].private_copy)
        builder_.CreateAlignedStore(content(entry), at(private_copies_[id], entry.offset),
                                    commonAlignment(alignment(id), entry.offset));
    for (const auto& [access, footprints] : usage_.redirected) redirect(access, footprints);
    for (auto [test, id] : points_to_.null_tests) {
      Value* is_set = value(*plan_.regions[id].is_set);
      test->replaceAllUsesWith(
          builder_.CreateICmp(cast<ICmpInst>(test)->getPredicate(), is_set, Constant::getNullValue(is_set->getType())));
    }
    for (auto [load, id] : usage_.hidden_loads) load->replaceAllUsesWith(bases_[id]);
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
              region.kind == Region::Kind::object &&
              (region.may_grow || usage_.regions[location.region].device_copy != Span{0, region.size}))
            address->setNoWrapFlags(GEPNoWrapFlags::none());
  }

  void place(RegionId id) {
    const RegionUsage& usage = usage_.regions[id];
    if (regions_[id].kind == Region::Kind::object) {
      // Whole words, as a slot is stored whole however little of it is read.
      Align step = std::max(alignment(id), Align(8));
      auto begin =
          std::int64_t(usage.private_copy.empty() ? 0 : alignDown(usage.private_copy.front().begin, step.value()));
      auto end = std::int64_t(usage.private_copy.empty() ? 1 : alignTo(usage.private_copy.back().end, step));
      AllocaInst* private_copy =
          builder_.CreateAlloca(ArrayType::get(builder_.getInt8Ty(), end - begin), nullptr, regions_[id].name());
      private_copy->setAlignment(step);
      bases_[id] = private_copies_[id] = at(private_copy, -begin);
    }
    if (std::optional<unsigned> offset = plan_.regions[id].local_offset)
      bases_[id] = tagged(id, builder_.CreatePtrAdd(&dynamic_local(*kernel_.module),
                                                    builder_.CreateZExt(value(*offset), builder_.getInt64Ty())));
    if (std::optional<unsigned> array = plan_.regions[id].array)
      bases_[id] = at(tagged(id, kernel_.item->getArg(*array)), -usage.device_copy.begin);
  }

  Value* tagged(RegionId id, Value* first) {
    if (!tags_) return first;
    const Region& region = regions_[id];
    const RegionPlan& plan = plan_.regions[id];
    const ArrayParameter* array = plan.array ? &kernel_.interface.arrays[*plan.array] : nullptr;
    KnownArray known{array ? array->name : region.name(), 1, array && !array->written, array != nullptr};
    known.mark = array ? array->mark : 0;
    if (!kernel_.interface.checks || region.is_unsized) {
      known.has_size = false;
      known.element_size = std::max<std::int64_t>(region.size, 1);
      return tags_->tag(builder_, first, builder_.getInt64(0), known);
    }
    if (region.table_bytes != 0) return tags_->tag(builder_, first, builder_.getInt64(region.table_bytes), known);
    if (region.kind == Region::Kind::object) {
      std::int64_t number_size = array->element ? std::int64_t(array->element->getPrimitiveSizeInBits() / 8) : 1;
      if (array->extent % number_size == 0) known.element_size = number_size;
      known.name_member = [&region, &layout = regions_.layout(),
                           start = usage_.regions[id].device_copy.begin](Span bytes) {
        return layout.part_around(region.whole, {start + bytes.begin, start + bytes.end}).path;
      };
      return tags_->tag(builder_, first, builder_.getInt64(array->extent / known.element_size), known);
    }
    const Shape& container = regions_.layout()[region.slot.shape];
    known.element_size = std::max<std::int64_t>(regions_.layout()[container.target].size, 1);
    Value* count = plan.size ? value(*plan.size) : builder_.getInt64(container.extent);
    if (container.container == detail::array_kind::string)
      count = builder_.CreateAdd(count, builder_.getInt64(1));
    else if (plan.size && container.container != detail::array_kind::begin_count)
      count = builder_.CreateUDiv(count, builder_.getInt64(known.element_size));
    return tags_->tag(builder_, first, count, known);
  }

  Value* value(unsigned number) const { return kernel_.item->getArg(kernel_.interface.arrays.size() + number); }

  Value* content(const PrivateCopyEntry& entry) {
    if (!entry.target) return entry.value ? value(*entry.value) : builder_.getInt64(0);
    Value* address = at(bases_[*entry.target], regions_[*entry.target].origin);
    return entry.value ? builder_.CreateInBoundsPtrAdd(address, value(*entry.value)) : address;
  }

  void redirect(const Access& access, ArrayRef<AccessedBytes> footprints) {
    IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(&access.instruction());
    Value* original = access.pointer->get();
    bool is_certain = points_to_.targets(original).size() == 1;
    Value* result = original;
    for (const AccessedBytes& accessed : footprints) {
      RegionId id = accessed.at.region;
      Value* offset = builder_.CreatePtrDiff(builder_.getInt8Ty(), original, bases_[id]);
      Span starts = accessed.at.is_exact() ? Span{accessed.at.offset, accessed.at.offset + 1} : accessed.at.span;
      Value* private_copy = accessed.at.is_exact() ? at(private_copies_[id], starts.begin)
                                                   : builder_.CreatePtrAdd(private_copies_[id], offset);
      Value* is_here = builder_.CreateICmpULT(builder_.CreateSub(offset, builder_.getInt64(starts.begin)),
                                              builder_.getInt64(starts.size()));
      result = is_certain ? private_copy : builder_.CreateSelect(is_here, private_copy, result);
    }
    access.pointer->set(result);
  }

  Kernel& kernel_;
  const PointsTo& points_to_;
  const Regions& regions_;
  const Usage& usage_;
  const ParameterPlan& plan_;
  ArrayTags* tags_;
  IRBuilder<> builder_;
  std::vector<Value*> bases_;  // what the kernel takes for each region's address
  std::vector<Value*> private_copies_;
};

// No device has larger groups.
constexpr std::uint64_t max_group_extent = 1 << 16;

void limit(Argument& argument, std::uint64_t first, std::uint64_t end) {
  unsigned bits = argument.getType()->getIntegerBitWidth();
  argument.addAttr(Attribute::NoUndef);
  argument.addAttr(Attribute::get(argument.getContext(), Attribute::Range,
                                  ConstantRange(APInt(64, first).trunc(bits), APInt(64, end).trunc(bits))));
}

void describe_indices(const Kernel& kernel, const CaptureTree& tree) {
  unsigned dimensions = kernel.interface.dimensions;
  for (auto [position, described] : enumerate(tree.indices)) {
    Argument& index = *kernel.index(position);
    index.setName(described.name);
    unsigned bits = index.getType()->getIntegerBitWidth();
    if (position >= dimensions) {
      int fixed = tree.group_extent[position - dimensions];
      limit(index, 0, fixed != 0 ? fixed : max_group_extent);
    } else if (bits == 64 || described.is_signed) {  // a narrower unsigned index may use its top bit
      limit(index, 0, std::uint64_t(1) << (bits - 1));
    }
  }
}

// Facts of the launch are value parameters too. All are offered, and those that stay unused are pruned.
void offer_launch_values(ParameterPlan& plan, LLVMContext& context) {
  using detail::value_kind;
  auto offer = [&](const Twine& name, value_kind kind, unsigned dimension) {
    plan.interface.values.push_back({.name = name.str(), .type = "", .kind = kind, .offset = dimension, .size = 8});
    plan.value_types.push_back(Type::getInt64Ty(context));
  };
  offer("pass", value_kind::pass, 0);
  offer("pass_counter", value_kind::pass_counter, 0);
  unsigned dimensions = plan.interface.groups ? plan.interface.dimensions : 0;
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    std::string axis = dimensions == 1 ? "" : std::string("_") + "zyx"[3 - dimensions + dimension];
    offer("group_size" + axis, value_kind::group_size, dimension);
    offer("group_count" + axis, value_kind::group_count, dimension);
  }
}

Argument* launch_value(const Kernel& kernel, detail::value_kind kind, std::int64_t dimension) {
  const std::vector<ValueParameter>& values = kernel.interface.values;
  auto found =
      find_if(values, [&](const ValueParameter& value) { return value.kind == kind && value.offset == dimension; });
  return kernel.item->getArg(kernel.interface.arrays.size() + (found - values.begin()));
}

void resolve_launch_values(const Kernel& kernel) {
  for (CallInst* call : calls_of(Builtin::launch_value, *kernel.item)) {
    auto constant = [&](unsigned position) { return cast<ConstantInt>(call->getArgOperand(position))->getSExtValue(); };
    auto kind = detail::value_kind(constant(0));
    Argument* argument = launch_value(kernel, kind, constant(1));
    if (kind == detail::value_kind::group_size) limit(*argument, 1, max_group_extent + 1);
    call->replaceAllUsesWith(argument);
    call->eraseFromParent();
  }
}

}  // namespace

SmallVector<Value*, 3> global_indices(const Kernel& kernel) {
  IRBuilder<> builder(&kernel.item->getEntryBlock().front());
  SmallVector<Value*, 3> indices;
  for (unsigned dimension = 0; dimension < kernel.interface.dimensions; ++dimension) {
    Value*& index = indices.emplace_back(kernel.index(dimension));
    if (kernel.interface.groups)
      index =
          builder.CreateAdd(builder.CreateMul(index, launch_value(kernel, detail::value_kind::group_size, dimension)),
                            builder.CreateZExt(kernel.local_id(dimension), builder.getInt64Ty()));
  }
  return indices;
}

void flatten(Kernel& kernel, const PointsTo& points_to, const Usage& usage, ArrayRef<NestedRead> nested_reads,
             ParameterPlan plan, ArrayTags* tags, const Diagnostics& diagnostics) {
  offer_launch_values(plan, kernel.item->getContext());
  Interface& interface = kernel.interface = std::move(plan.interface);
  Type* pointer = PointerType::getUnqual(kernel.item->getContext());
  bool has_record = interface.has_record() || any_of(instructions(*kernel.item), is_fault);
  std::vector<Type*> types(interface.arrays.size(), pointer);
  append_range(types, plan.value_types);
  if (has_record) types.push_back(pointer);
  append_range(types, kernel.item->getFunctionType()->params().drop_front());

  Function* entry = change_signature(kernel, types);
  Argument* argument = kernel.item->arg_begin();
  for (const ArrayParameter& array : interface.arrays) (argument++)->setName(array.name);
  for (const ValueParameter& value : interface.values) (argument++)->setName(value.name);
  Argument* record = has_record ? argument++ : nullptr;
  if (record) record->setName("fault");

  Value* body = Flattener(kernel, points_to, usage, plan, tags).run();
  if (plan.arena) rebase_nested_reads(nested_reads, kernel, plan, usage.tests_data_for_null, tags);
  for (Instruction* load : make_first_range(usage.hidden_loads)) load->eraseFromParent();
  entry->getArg(0)->replaceAllUsesWith(body);
  for (Argument& index : drop_begin(entry->args())) index.replaceAllUsesWith(argument++);
  entry->eraseFromParent();
  resolve_launch_values(kernel);
  lower_prints(*kernel.item, record);
  lower_faults(*kernel.item, record, global_indices(kernel), interface, diagnostics);
  describe_indices(kernel, points_to.regions().layout().tree());
}

}  // namespace lambent::compiler
