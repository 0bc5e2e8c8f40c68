#include "cpu/item_loops.hpp"

#include "kernel/item_memory.hpp"
#include "kernel/target.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr std::size_t max_accesses = 256;

// In a loop marked parallel, LLVM gathers strided accesses into groups without asking whether that reorders two that
// conflict within one item. Such a loop is left to LLVM's own analysis and run-time checks.
bool is_safe_to_mark_parallel(const Kernel& kernel) {
  ItemMemory memory(kernel);
  ArrayRef<SharedAccess> accesses = memory.accesses();
  auto is_contiguous = [](const SharedAccess& access) {
    return access.address && std::abs(access.address->stride) <= access.size;
  };
  return accesses.size() <= max_accesses && none_of(accesses, [&](const SharedAccess& write) {
           return write.writes && any_of(accesses, [&](const SharedAccess& later) {
                    return !(is_contiguous(write) && is_contiguous(later)) && ItemMemory::conflict(write, later) &&
                           memory.may_follow(later, write);
                  });
         });
}

// Private arrays are reused from item to item, so one access to them leaves the loop unmarked.
MDNode* mark_independent_accesses(const Kernel& kernel) {
  MDNode* group = MDNode::getDistinct(kernel.item->getContext(), {});
  if (any_of(instructions(*kernel.item), IsaPred<AllocaInst>) || !is_safe_to_mark_parallel(kernel)) return group;
  for (Instruction& instruction : instructions(*kernel.item))
    if (instruction.mayReadOrWriteMemory()) instruction.setMetadata(LLVMContext::MD_access_group, group);
  return group;
}

}  // namespace

Function& build_item_loops(Kernel& kernel) {
  LLVMContext& context = kernel.module->getContext();
  const Interface& interface = kernel.interface;
  MDNode* independent = mark_independent_accesses(kernel);
  IRBuilder<> builder(context);
  Type* pointer = builder.getPtrTy();
  Function& loops = *Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer}, false),
                                      Function::ExternalLinkage, "loops", *kernel.module);
  loops.setDoesNotThrow();
  loops.setUWTableKind(UWTableKind::Default);
  loops.addFnAttr("no-builtins");
  builder.SetInsertPoint(BasicBlock::Create(context, "start", &loops));
  auto read = [&](unsigned list, unsigned position, Type* type) {
    return builder.CreateLoad(type,
                              builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), loops.getArg(list), position));
  };

  SmallVector<Value*> arguments;
  for (unsigned number = 0; number < interface.parameter_count(); ++number)
    arguments.push_back(read(0, number, kernel.item->getArg(number)->getType()));
  // The last index, and not the end, is sure to fit the index type.
  SmallVector<Value*, 3> firsts;
  SmallVector<Value*, 3> lasts;
  Value* is_empty = builder.getFalse();
  for (unsigned dimension = 0; dimension < interface.dimensions; ++dimension) {
    Type* type = kernel.index(dimension)->getType();
    Value* begin = read(1, dimension, builder.getInt64Ty());
    Value* end = read(2, dimension, builder.getInt64Ty());
    is_empty = builder.CreateOr(builder.CreateICmpSGE(begin, end), is_empty);
    firsts.push_back(builder.CreateTrunc(begin, type));
    lasts.push_back(builder.CreateTrunc(builder.CreateSub(end, builder.getInt64(1)), type));
  }
  BasicBlock* exit = BasicBlock::Create(context, "exit", &loops);
  IRBuilder<>(exit).CreateRetVoid();

  SmallVector<PHINode*, 3> indices;
  for (Value* first : firsts) {
    BasicBlock* header = BasicBlock::Create(context, "items", &loops);
    BasicBlock* before = builder.GetInsertBlock();
    builder.CreateCondBr(indices.empty() ? is_empty : builder.getFalse(), exit, header);
    builder.SetInsertPoint(header);
    indices.emplace_back(builder.CreatePHI(first->getType(), 2, "index"))->addIncoming(first, before);
  }
  append_range(arguments, indices);
  builder.CreateCall(kernel.item, arguments);
  for (unsigned dimension = interface.dimensions; dimension-- > 0;) {
    PHINode* index = indices[dimension];
    bool is_signed = kernel.index(dimension)->getRange().has_value();
    index->addIncoming(
        builder.CreateAdd(index, ConstantInt::get(index->getType(), 1), "next", /*HasNUW=*/true, is_signed),
        builder.GetInsertBlock());
    BasicBlock* after = BasicBlock::Create(context, "done", &loops);
    Instruction* back_edge =
        builder.CreateCondBr(builder.CreateICmpEQ(index, lasts[dimension]), after, index->getParent());
    if (index == indices.back())
      back_edge->setMetadata(LLVMContext::MD_loop,
                             make_loop_hints(context, {{"llvm.loop.parallel_accesses", independent}}));
    builder.SetInsertPoint(after);
  }
  builder.CreateBr(exit);
  inline_everywhere(*std::exchange(kernel.item, nullptr));
  return loops;
}

}  // namespace lambent::compiler::cpu
