#include "extract/importer.hpp"

#include "ir/builtins.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

AttributeList essential_attributes(LLVMContext& context, const AttributeList& source, unsigned parameters) {
  AttributeList kept;
  if (source.hasFnAttr(Attribute::NoReturn)) kept = kept.addFnAttribute(context, Attribute::NoReturn);
  for (unsigned parameter = 0; parameter < parameters; ++parameter)
    for (Attribute::AttrKind kind : {Attribute::ByVal, Attribute::Alignment, Attribute::ElementType})
      if (source.hasParamAttr(parameter, kind))
        kept = kept.addParamAttribute(context, ArrayRef(parameter), source.getParamAttr(parameter, kind));
  return kept;
}

}  // namespace

Function& Importer::declare(const Function& source) {
  if (Function* known = destination_.getFunction(source.getName())) return *known;
  Function* copy =
      Function::Create(source.getFunctionType(), Function::ExternalLinkage, source.getName(), destination_);
  // Of all the declarations, only Lambent's own and the maths functions' may say more than the caller can see.
  bool is_pure_declaration = source.isDeclaration() && source.isSpeculatable();
  if (is_pure_declaration || source.getName().starts_with("lambent."))
    copy->setAttributes(source.getAttributes());
  else if (!copy->isIntrinsic())
    copy->setAttributes(essential_attributes(source.getContext(), source.getAttributes(), source.arg_size()));
  describe_builtin(*copy);
  return *copy;
}

Value* Importer::materialize(Value* value) {
  if (auto* alias = dyn_cast<GlobalAlias>(value))
    if (GlobalObject* object = alias->getAliaseeObject()) return materialize(object);
  if (auto* function = dyn_cast<Function>(value)) return &declare(*function);
  if (auto* resolver = dyn_cast<GlobalIFunc>(value))
    return destination_.getOrInsertFunction(resolver->getName(), cast<FunctionType>(resolver->getValueType()))
        .getCallee();
  auto* source = dyn_cast<GlobalVariable>(value);
  if (!source) return nullptr;
  if (WeakTrackingVH known = values_.lookup(source)) return known;

  if (!source->hasName()) source->setName("constant");  // the descriptor may have to find it again
  bool is_known = source->isConstant() && source->hasDefinitiveInitializer();
  auto* copy = new GlobalVariable(destination_, source->getValueType(), is_known,
                                  is_known ? GlobalValue::PrivateLinkage : GlobalValue::ExternalLinkage, nullptr,
                                  source->getName(), nullptr, source->getThreadLocalMode());
  copy->setAlignment(source->getAlign());
  values_[source] = copy;
  if (is_known) pending_initializers_.emplace_back(copy, source->getInitializer());
  return copy;
}

void Importer::import_initializers() {
  while (!pending_initializers_.empty()) {
    auto [variable, initializer] = pending_initializers_.pop_back_val();
    variable->setInitializer(MapValue(initializer, values_, RF_NoModuleLevelChanges, nullptr, this));
  }
}

void Importer::define(Function& declaration, const Function& source) {
  ValueToValueMapTy locals;
  for (auto [from, to] : zip(source.args(), declaration.args())) {
    to.setName(from.getName());
    locals[&from] = &to;
  }
  for (const BasicBlock& block : source) locals[&block] = CloneBasicBlock(&block, locals, "", &declaration);

  for (Instruction& instruction : make_early_inc_range(instructions(declaration))) {
    instruction.dropDbgRecords();
    instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    instruction.setMetadata("heapallocsite", nullptr);
    if (isa<DbgInfoIntrinsic>(instruction)) {
      instruction.eraseFromParent();
      continue;
    }
    RemapInstruction(&instruction, locals, RF_NoModuleLevelChanges, nullptr, this);
    if (auto* call = dyn_cast<CallBase>(&instruction))
      call->setAttributes(essential_attributes(call->getContext(), call->getAttributes(), call->arg_size()));
  }
  import_initializers();
}

}  // namespace lambent::compiler
