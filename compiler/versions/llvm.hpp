// What differs between LLVM 19, 20, 21 and 22. No file outside this folder asks for the version.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace lambent::compiler {

// An intrinsic by its name without "llvm.", or not_intrinsic if this version has none.
inline llvm::Intrinsic::ID intrinsic_named(const llvm::Twine& name) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::lookupIntrinsicID(("llvm." + name).str());
#else
  return llvm::Function::lookupIntrinsicID(("llvm." + name).str());
#endif
}

#if LLVM_VERSION_MAJOR >= 20
using OffsetTerms = llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4>;
using ScevPredicates = llvm::SmallVector<const llvm::SCEVPredicate*, 2>;
using MatchedPredicate = llvm::CmpPredicate;

inline llvm::TypeBasedAAResult type_based_aliasing() { return {/*UsingTypeSanitizer=*/false}; }
inline llvm::SCEVUnionPredicate union_of(llvm::ArrayRef<const llvm::SCEVPredicate*> parts,
                                         llvm::ScalarEvolution& evolution) {
  return {parts, evolution};
}
inline bool stays_scalar(llvm::Intrinsic::ID id, unsigned operand) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(id, operand, nullptr);
}
inline auto insert_counting_loop(llvm::Value* count, llvm::Instruction* before) {
  return llvm::SplitBlockAndInsertSimpleForLoop(count, before->getIterator());
}
#else
using OffsetTerms = llvm::MapVector<llvm::Value*, llvm::APInt>;
using ScevPredicates = llvm::SmallPtrSet<const llvm::SCEVPredicate*, 2>;
using MatchedPredicate = llvm::CmpInst::Predicate;

inline llvm::TypeBasedAAResult type_based_aliasing() { return llvm::TypeBasedAAResult(); }
inline llvm::SCEVUnionPredicate union_of(llvm::ArrayRef<const llvm::SCEVPredicate*> parts, llvm::ScalarEvolution&) {
  return {parts};
}
inline bool stays_scalar(llvm::Intrinsic::ID id, unsigned operand) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(id, operand);
}
inline auto insert_counting_loop(llvm::Value* count, llvm::Instruction* before) {
  return llvm::SplitBlockAndInsertSimpleForLoop(count, before);
}
#endif

#if LLVM_VERSION_MAJOR >= 21
inline const llvm::Triple& as_llvm_takes(const llvm::Triple& triple) { return triple; }
inline void mark_not_captured(llvm::Argument& parameter) {
  parameter.addAttr(llvm::Attribute::getWithCaptureInfo(parameter.getContext(), llvm::CaptureInfo::none()));
}
inline void copy_debug_format(const llvm::Module&, llvm::Module&) {}
inline llvm::Value* emit_vscale(llvm::IRBuilderBase& builder) { return builder.CreateVScale(builder.getInt64Ty()); }
inline llvm::TargetLibraryInfoImpl unknown_library() { return llvm::TargetLibraryInfoImpl(llvm::Triple()); }
#else
inline const std::string& as_llvm_takes(const llvm::Triple& triple) { return triple.str(); }
inline void mark_not_captured(llvm::Argument& parameter) { parameter.addAttr(llvm::Attribute::NoCapture); }
inline void copy_debug_format(const llvm::Module& from, llvm::Module& to) {
  to.setIsNewDbgInfoFormat(from.IsNewDbgInfoFormat);
}
inline llvm::Value* emit_vscale(llvm::IRBuilderBase& builder) { return builder.CreateVScale(builder.getInt64(1)); }
inline llvm::TargetLibraryInfoImpl unknown_library() { return {}; }
#endif

inline llvm::SCEVExpander make_expander(llvm::ScalarEvolution& evolution, const char* name, bool keeps_lcssa = true) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::SCEVExpander(evolution, name, keeps_lcssa);
#else
  return llvm::SCEVExpander(evolution, evolution.getDataLayout(), name, keeps_lcssa);
#endif
}

}  // namespace lambent::compiler
