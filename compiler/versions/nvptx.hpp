// What differs between the versions of LLVM's back end for PTX.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

namespace lambent::compiler::ptx {

// Sets a directive of an entry, such as "maxntid", to one number or to one for each axis from x on.
inline void set_directive(llvm::Function& entry, llvm::StringRef name, llvm::ArrayRef<std::uint64_t> values) {
#if LLVM_VERSION_MAJOR >= 21
  entry.addFnAttr(("nvvm." + name).str(),
                  llvm::join(llvm::map_range(values, [](auto n) { return llvm::utostr(n); }), ","));
#else
  llvm::LLVMContext& context = entry.getContext();
  for (auto [axis, value] : llvm::enumerate(values)) {
    const std::string key = name == "maxntid" ? name.str() + "xyz"[axis] : name.str();
    llvm::Metadata* parts[] = {
        llvm::ValueAsMetadata::get(&entry), llvm::MDString::get(context, key),
        llvm::ValueAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value))};
    entry.getParent()->getOrInsertNamedMetadata("nvvm.annotations")->addOperand(llvm::MDNode::get(context, parts));
  }
#endif
}

inline void mark_as_entry(llvm::Function& entry) {
#if LLVM_VERSION_MAJOR >= 20
  entry.setCallingConv(llvm::CallingConv::PTX_Kernel);
#else
  set_directive(entry, "kernel", 1);
#endif
}

inline llvm::Value* emit_plain_barrier(llvm::IRBuilderBase& builder) {
#if LLVM_VERSION_MAJOR >= 21
  return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all, {}, {builder.getInt32(0)});
#else
  return builder.CreateIntrinsic(builder.getVoidTy(), llvm::Intrinsic::nvvm_barrier0, {});
#endif
}

// Gives the number of threads that came to it.
inline llvm::Value* emit_counting_barrier(llvm::IRBuilderBase& builder) {
#if LLVM_VERSION_MAJOR >= 22
  return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_red_popc_aligned_all, {},
                                 {builder.getInt32(0), builder.getTrue()});
#else
  return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier0_popc, {}, {builder.getInt32(1)});
#endif
}

}  // namespace lambent::compiler::ptx
