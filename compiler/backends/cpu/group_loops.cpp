#include "backends/cpu/group_loops.hpp"

#include "backends/cpu/function_builder.hpp"
#include "backends/cpu/group_regions.hpp"
#include "backends/cpu/packed_items.hpp"
#include "backends/cpu/row.hpp"
#include "ir/local_memory.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/FormatVariadic.h>

#include <deque>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

class GroupFunction {
 public:
  GroupFunction(const Kernel& kernel, const GroupRegions& regions, std::deque<Row>& rows, const InstructionSet& set)
      : kernel_(kernel), regions_(regions), set_(set), rows_(&rows), builder_(kernel) {}
  GroupFunction(const Kernel& kernel, const PackedItems& packed, const InstructionSet& set)
      : kernel_(kernel), regions_(packed.regions), set_(set), packed_(&packed), builder_(kernel) {}

  Loops::Built build() {
    arguments_ = builder_.read_slots();
    read_extents();
    divide_workspace();
    builder_.emit_box([&](ArrayRef<FunctionBuilder::Bounds> box) {
      builder_.emit_loops(box, [&](ArrayRef<Value*> group) { run_group(group); });
    });
    builder_.inline_calls();
    for (auto [local, address] : locals_) {
      convertUsersOfConstantsToInstructions(local, &builder_.function());
      local->replaceUsesWithIf(address, [&](Use& use) {
        auto* user = dyn_cast<Instruction>(use.getUser());
        return user && user->getFunction() == &builder_.function();
      });
    }
    return {&builder_.function(), builder_.has_vector_code, builder_.has_scalar_code, code_};
  }

 private:
  // A value that the group has once must not change until all its items have run the region, so they write to `next`.
  struct Storage {
    Value* current;
    Value* next = nullptr;
    std::uint64_t stride = 0;
  };

  void read_extents() {
    for (unsigned dimension = 0; dimension < kernel_.interface.dimensions; ++dimension) {
      std::uint64_t fixed = kernel_.interface.groups->extent[dimension];
      extents_.push_back(fixed != 0 ? builder_.getInt32(fixed)
                                    : builder_.read(FunctionBuilder::group, dimension, builder_.getInt32Ty()));
    }
  }

  // Each slot is an array with an element for every item, which is the layout that vectors across items want.
  void divide_workspace() {
    constexpr std::uint64_t alignment = detail::local_alignment;
    Module& module = *kernel_.module;
    Value* next =
        builder_.read(FunctionBuilder::group, offsetof(detail::cpu_group, workspace) / 8, builder_.getPtrTy());
    std::uint64_t local_bytes = lay_out_locals(module, [&](GlobalVariable& local, std::uint64_t offset) {
      locals_.emplace_back(&local, builder_.CreateInBoundsPtrAdd(next, builder_.getInt64(offset)));
    });
    next = builder_.CreateInBoundsPtrAdd(next, builder_.getInt64(alignTo(local_bytes, alignment)));

    items_ = builder_.getInt32(1);
    for (Value* extent : extents_) items_ = builder_.CreateMul(items_, extent);
    items_ = builder_.CreateZExt(
        builder_.CreateAnd(builder_.CreateAdd(items_, builder_.getInt32(alignment - 1)), -alignment),
        builder_.getInt64Ty());
    auto take = [&](std::uint64_t bytes, std::uint64_t stride) {
      Value* end = builder_.CreateInBoundsPtrAdd(next, builder_.CreateMul(items_, builder_.getInt64(bytes)));
      return Storage{.current = std::exchange(next, end), .stride = stride};
    };
    Storage records = packed_ ? take(packed_->record.bytes, packed_->record.bytes) : Storage{};
    for (const GroupRegions::Slot& slot : regions_.slots) {
      if (slot.bytes == 0)
        storage_.push_back({builder_.CreateAlloca(slot.type), builder_.CreateAlloca(slot.type)});
      else if (packed_)
        storage_.push_back(slot.is_variable ? take(slot.bytes, slot.bytes) : records);
      else
        storage_.push_back(take(slot.bytes, slot.stride));
    }
    locals_.emplace_back(&dynamic_local(module), next);
  }

  void copy_shared(Value* Storage::* from, Value* Storage::* to) {
    for (unsigned slot : used_slots_)
      if (const Storage& storage = storage_[slot]; storage.next)
        builder_.CreateStore(builder_.CreateLoad(regions_.slots[slot].type, storage.*from), storage.*to);
  }

  SmallVector<Value*> start_item(ArrayRef<Value*> group, ArrayRef<Value*> row, Value* column) {
    SmallVector<Value*> arguments = arguments_;
    append_range(arguments, concat<Value* const>(group, row));
    arguments.push_back(column);
    Value* position = builder_.getInt32(0);
    for (auto [id, extent] : zip(ArrayRef(arguments).take_back(extents_.size()), extents_))
      position = builder_.CreateNSWAdd(builder_.CreateNSWMul(position, extent), id);
    for (unsigned slot : used_slots_) {
      const Storage& storage = storage_[slot];
      Type* element = ArrayType::get(builder_.getInt8Ty(), storage.stride);
      arguments.push_back(storage.next ? storage.next : builder_.CreateInBoundsGEP(element, storage.current, position));
    }
    arguments.push_back(items_);
    copy_shared(&Storage::current, &Storage::next);
    return arguments;
  }

  bool run_rows_together(Row& row, ArrayRef<Value*> group) {
    const auto& extent = kernel_.interface.groups->extent;
    return extents_.size() == 2 && extent[0] != 0 &&
           row.emit_in_lockstep(builder_, set_, extent[0], extent[1],
                                [&](Value* id) { return start_item(group, id, builder_.getInt32(0)); });
  }

  // Returns the region that the items go on to. They all agree on it.
  Value* run_region(unsigned number, ArrayRef<Value*> group) {
    SmallVector<FunctionBuilder::Bounds, 3> bounds;
    for (Value* extent : extents_)
      bounds.push_back({builder_.getInt32(0), builder_.CreateSub(extent, builder_.getInt32(1))});
    copy_shared(&Storage::current, &Storage::next);
    if (packed_) {
      builder_.has_vector_code = true;
      builder_.emit_loops(bounds, [&](ArrayRef<Value*> ids) {
        builder_.CreateCall(packed_->functions.lookup(set_.name)[number],
                            start_item(group, ids.drop_back(), ids.back()));
      });
    } else if (Row& row = (*rows_)[number]; !run_rows_together(row, group)) {
      builder_.emit_loops(ArrayRef(bounds).drop_back(), [&](ArrayRef<Value*> ids) {
        row.emit(builder_, set_, bounds.back(), [&](Value* column) { return start_item(group, ids, column); });
      });
    }
    copy_shared(&Storage::next, &Storage::current);
    Value* next = builder_.CreateLoad(builder_.getInt32Ty(), storage_.back().current);
    if (kernel_.interface.faults.empty()) return next;
    LoadInst* site = builder_.CreateAlignedLoad(builder_.getInt32Ty(), arguments_.back(), Align(4));
    site->setAtomic(AtomicOrdering::Monotonic);
    return builder_.CreateSelect(builder_.CreateIsNull(site), next, builder_.getInt32(0));
  }

  void run_group(ArrayRef<Value*> group) {
    BasicBlock* done = builder_.add_block("group_done");
    SmallVector<BasicBlock*> starts;
    for (std::size_t region = 0; region < regions_.all.size(); ++region) starts.push_back(builder_.add_block("region"));
    builder_.CreateBr(starts.front());
    for (auto [number, start, region] : enumerate(starts, regions_.all)) {
      used_slots_ = region.used_slots;
      builder_.SetInsertPoint(start);
      SwitchInst* choice = builder_.CreateSwitch(run_region(number, group), done);
      for (unsigned next : region.successors) choice->addCase(builder_.getInt32(next), starts[next - 1]);
      code_.push_back({start, choice});
    }
    builder_.SetInsertPoint(done);
  }

  const Kernel& kernel_;
  const GroupRegions& regions_;
  const InstructionSet& set_;
  std::deque<Row>* rows_ = nullptr;  // unless the items are packed
  const PackedItems* packed_ = nullptr;
  FunctionBuilder builder_;
  std::vector<RegionCode> code_;
  SmallVector<Value*> arguments_;
  SmallVector<Value*, 3> extents_;
  Value* items_ = nullptr;
  SmallVector<std::pair<GlobalVariable*, Value*>> locals_;
  SmallVector<Storage> storage_;
  ArrayRef<unsigned> used_slots_;  // by the region that is being built
};

class GroupLoops final : public Loops {
 public:
  GroupLoops(Kernel& kernel, PassRunner& passes)
      : kernel_(kernel), passes_(passes), packed_(pack_items(kernel, passes)) {}

  Built build(const InstructionSet& set) override {
    if (packed_ && packed_->functions.contains(set.name)) return GroupFunction(kernel_, *packed_, set).build();
    if (rows_.empty()) {
      regions_ = split_into_regions(kernel_, passes_);
      for (const GroupRegions::Region& region : regions_.all)
        rows_.emplace_back(*region.function, region.argument_shapes, passes_);
    }
    return GroupFunction(kernel_, regions_, rows_, set).build();
  }

  Report report() const override {
    Report report;
    if (packed_)
      report.emplace_back("the kernel is vectorised within each item, over its block of sums, for " +
                          join(reverse(make_first_range(packed_->functions)), ", "));
    for (auto [number, row] : enumerate(rows_))
      row.report(report,
                 rows_.size() == 1 ? "the kernel"
                 : number == 0     ? "the code before the first barrier"
                                   : "the code after this barrier",
                 regions_.all[number].line_tag);
    return report;
  }

  std::uint64_t item_bytes() const override {
    std::uint64_t bytes = 0;
    for (const GroupRegions::Slot& slot : regions_.slots) bytes += slot.bytes;
    return std::max(bytes, packed_ ? packed_->bytes() : 0);
  }

 private:
  Kernel& kernel_;
  PassRunner& passes_;
  std::optional<PackedItems> packed_;
  GroupRegions regions_;
  std::deque<Row> rows_;
};

}  // namespace

std::unique_ptr<Loops> make_group_loops(Kernel& kernel, PassRunner& passes) {
  return std::make_unique<GroupLoops>(kernel, passes);
}

}  // namespace lambent::compiler::cpu
