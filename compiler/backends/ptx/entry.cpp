#include "backends/ptx/entry.hpp"

#include "backends/ptx/batch.hpp"
#include "ir/builtins.hpp"
#include "ir/target.hpp"
#include "versions/nvptx.hpp"

#include <lambent/detail/tensor_product.hpp>

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

struct Axis {
  Intrinsic::ID block, block_size, thread;
};

constexpr Axis axes[] = {
    {Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_tid_x},
    {Intrinsic::nvvm_read_ptx_sreg_ctaid_y, Intrinsic::nvvm_read_ptx_sreg_ntid_y, Intrinsic::nvvm_read_ptx_sreg_tid_y},
    {Intrinsic::nvvm_read_ptx_sreg_ctaid_z, Intrinsic::nvvm_read_ptx_sreg_ntid_z, Intrinsic::nvvm_read_ptx_sreg_tid_z},
};

Function& declare_entry(const Kernel& kernel, bool has_maps) {
  LLVMContext& context = kernel.module->getContext();
  const Interface& interface = kernel.interface;
  SmallVector<Type*> types(kernel.item->getFunctionType()->params().take_front(interface.parameter_count()));
  types.append(interface.groups ? interface.dimensions - 1 : std::max(2 * interface.dimensions - 1, 2U),
               Type::getInt64Ty(context));
  if (has_maps) types.push_back(PointerType::getUnqual(context));
  Function* entry = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                     Function::ExternalLinkage, interface.name, *kernel.module);
  entry->setDoesNotThrow();
  entry->setConvergent();
  if (has_maps) {
    Argument* maps = entry->getArg(types.size() - 1);
    maps->addAttr(Attribute::getWithByValType(
        context, ArrayType::get(Type::getInt8Ty(context), 2UL * detail::tensor::map_bytes)));
    maps->addAttr(Attribute::getWithAlignment(context, Align(detail::tensor::map_alignment)));
  }
  for (auto [number, array] : enumerate(interface.arrays)) {
    // With both, loads go through the read-only cache.
    if (kernel.item->getArg(number)->hasNoAliasAttr()) entry->addParamAttr(number, Attribute::NoAlias);
    if (kernel.item->getArg(number)->hasNoAliasAttr() && !array.written)
      entry->addParamAttr(number, Attribute::ReadOnly);
  }
  mark_as_entry(*entry);
  // Knowing the group's size, ptxas gives each thread as many registers as that allows.
  if (interface.groups && interface.groups->extent[0] != 0)
    set_directive(
        *entry, "maxntid",
        to_vector_of<std::uint64_t>(reverse(ArrayRef(interface.groups->extent).take_front(interface.dimensions))));
  return *entry;
}

void build_group_entry(Kernel& kernel, Function& entry) {
  IRBuilder<> builder(BasicBlock::Create(entry.getContext(), "start", &entry));
  unsigned parameters = kernel.interface.parameter_count();
  unsigned dimensions = kernel.interface.dimensions;
  SmallVector<Value*> arguments(make_pointer_range(make_range(entry.arg_begin(), entry.arg_begin() + parameters)));
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    Value* block =
        builder.CreateZExt(builder.CreateIntrinsic(builder.getInt32Ty(), axes[dimensions - 1 - dimension].block, {}),
                           builder.getInt64Ty());
    arguments.push_back(dimension + 1 < dimensions ? builder.CreateAdd(entry.getArg(parameters + dimension), block)
                                                   : block);
  }
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    CallInst* thread = builder.CreateIntrinsic(builder.getInt32Ty(), axes[dimensions - 1 - dimension].thread, {});
    thread->addRetAttr(kernel.local_id(dimension)->getAttribute(Attribute::Range));
    arguments.push_back(thread);
  }
  builder.CreateCall(kernel.item, arguments);
  builder.CreateRetVoid();
  for (CallInst* wish : calls_of(Builtin::keep_resident, *kernel.item)) {
    if (std::uint64_t groups = cast<ConstantInt>(wish->getArgOperand(0))->getZExtValue())
      set_directive(entry, "minctasm", groups);
    wish->eraseFromParent();
  }
}

class EntryBuilder {
 public:
  EntryBuilder(Kernel& kernel, Function& entry)
      : kernel_(kernel), entry_(entry), builder_(block("start")), exit_(block("exit")) {
    IRBuilder<>(exit_).CreateRetVoid();
    const Interface& interface = kernel.interface;
    unsigned parameters = interface.parameter_count();
    for (unsigned number = 0; number < parameters; ++number) arguments_.push_back(entry.getArg(number));
    for (unsigned dimension = 0; dimension + 1 < interface.dimensions; ++dimension) {
      Value* origin = entry.getArg(parameters + interface.dimensions + dimension);
      Value* index = builder_.CreateAdd(origin, position(axes[interface.dimensions - 1 - dimension]));
      continue_if(builder_.CreateICmpULT(index, entry.getArg(parameters + dimension)), exit_);
      arguments_.push_back(builder_.CreateTrunc(index, kernel.index(dimension)->getType()));
    }
    extent_ = entry.getArg(parameters + interface.dimensions - 1);
    origin_ = interface.dimensions == 1 ? entry.getArg(parameters + 1) : cast<Value>(builder_.getInt64(0));
  }

  void one_item_per_thread() {
    Value* index = builder_.CreateAdd(origin_, position(axes[0]));
    run_if(builder_.CreateICmpULT(index, extent_), index, exit_);
  }

  // A block covers a run of neighbouring items. Each thread takes neighbours if their accesses can merge, and otherwise
  // every block_size-th, so that a warp's addresses stay together. A thread at the range's edge takes them one by one.
  void several_items_per_thread(const Streams& streams) {
    Batch batch(kernel_, streams, arguments_, builder_);
    Value* count = builder_.getInt64(streams.items_per_thread);
    Value* thread = read(axes[0].thread);
    Value* step = read(axes[0].block_size);
    Value* block_start = builder_.CreateMul(builder_.CreateMul(read(axes[0].block), step), count);
    Value* merges = builder_.getFalse();
    Value* start = origin_;
    if (streams.can_merge) {
      start = builder_.CreateSub(origin_, batch.lead());
      merges = batch.is_aligned(start);
    }
    block_start = builder_.CreateAdd(block_start, start);
    BasicBlock* merged = block("merged");
    BasicBlock* spread = block("spread");
    BasicBlock* edge = block("edge");
    builder_.CreateCondBr(merges, merged, spread);
    IRBuilder<> at_edge(edge);
    PHINode* edge_first = at_edge.CreatePHI(count->getType(), 2);
    PHINode* edge_step = at_edge.CreatePHI(count->getType(), 2);

    auto continue_if_full = [&](Value* first, Value* spacing) {
      Value* last =
          builder_.CreateAdd(first, builder_.CreateMul(spacing, builder_.getInt64(streams.items_per_thread - 1)));
      edge_first->addIncoming(first, builder_.GetInsertBlock());
      edge_step->addIncoming(spacing, builder_.GetInsertBlock());
      continue_if(builder_.CreateAnd(builder_.CreateICmpSGE(first, origin_), builder_.CreateICmpSLT(last, extent_)),
                  edge);
      return first;
    };
    builder_.SetInsertPoint(merged);
    if (streams.can_merge)
      batch.emit_merged(
          continue_if_full(builder_.CreateAdd(block_start, builder_.CreateMul(thread, count)), builder_.getInt64(1)));
    builder_.CreateBr(exit_);
    builder_.SetInsertPoint(spread);
    batch.emit_spread(continue_if_full(builder_.CreateAdd(block_start, thread), step), step);
    builder_.CreateBr(exit_);
    builder_.SetInsertPoint(edge);
    one_by_one(edge_first, edge_step, count);
    batch.finish();
  }

 private:
  BasicBlock* block(StringRef name) { return BasicBlock::Create(entry_.getContext(), name, &entry_); }
  Value* read(Intrinsic::ID id) {
    return builder_.CreateZExt(builder_.CreateIntrinsic(builder_.getInt32Ty(), id, {}), builder_.getInt64Ty());
  }
  Value* position(const Axis& axis) {
    return builder_.CreateAdd(builder_.CreateMul(read(axis.block), read(axis.block_size)), read(axis.thread));
  }

  void continue_if(Value* condition, BasicBlock* otherwise) {
    BasicBlock* next = block("inside");
    builder_.CreateCondBr(condition, next, otherwise);
    builder_.SetInsertPoint(next);
  }

  void run_if(Value* is_in_range, Value* index, BasicBlock* after) {
    continue_if(is_in_range, after);
    SmallVector<Value*> arguments = arguments_;
    arguments.push_back(builder_.CreateTrunc(index, kernel_.item->getArg(arguments_.size())->getType()));
    builder_.CreateCall(kernel_.item, arguments);
    builder_.CreateBr(after);
  }

  void one_by_one(Value* first, Value* step, Value* count) {
    Value* end = builder_.CreateBinaryIntrinsic(Intrinsic::smin,
                                                builder_.CreateAdd(first, builder_.CreateMul(step, count)), extent_);
    BasicBlock* before = builder_.GetInsertBlock();
    continue_if(builder_.CreateICmpSLT(first, end), exit_);
    BasicBlock* loop = builder_.GetInsertBlock();
    BasicBlock* latch = block("next");
    PHINode* index = builder_.CreatePHI(first->getType(), 2, "index");
    run_if(builder_.CreateICmpSGE(index, origin_), index, latch);
    builder_.SetInsertPoint(latch);
    Value* next = builder_.CreateAdd(index, step);
    index->addIncoming(first, before);
    index->addIncoming(next, latch);
    builder_.CreateCondBr(builder_.CreateICmpSLT(next, end), loop, exit_)
        ->setMetadata(LLVMContext::MD_loop, make_loop_hints(entry_.getContext(), {{"llvm.loop.unroll.disable"}}));
  }

  Kernel& kernel_;
  Function& entry_;
  IRBuilder<> builder_;
  BasicBlock* exit_;
  SmallVector<Value*> arguments_;  // the item's, but for its last index
  Value* extent_ = nullptr;        // of the last dimension
  Value* origin_ = nullptr;        // likewise
};

}  // namespace

Function& build_entry(Kernel& kernel, const Streams& streams, bool has_maps) {
  Function& entry = declare_entry(kernel, has_maps);
  // The entry's parameters now say which arrays are disjoint.
  for (Argument& argument : kernel.item->args()) argument.removeAttr(Attribute::NoAlias);
  if (kernel.interface.groups)
    build_group_entry(kernel, entry);
  else if (streams.empty())
    EntryBuilder(kernel, entry).one_item_per_thread();
  else
    EntryBuilder(kernel, entry).several_items_per_thread(streams);
  inline_everywhere(*std::exchange(kernel.item, nullptr));
  return entry;
}

}  // namespace lambent::compiler::ptx
