#include "optimize/derived_kernels.hpp"

#include "captures/parameters.hpp"

#include <llvm/IR/Instructions.h>

namespace lambent::compiler {

using namespace llvm;

Kernel with_more_parameters(const Kernel& kernel, ArrayRef<std::string> arrays, ArrayRef<std::string> values) {
  Kernel copy = kernel.clone();
  Interface& interface = copy.interface;
  LLVMContext& context = copy.module->getContext();
  std::size_t arrays_end = interface.arrays.size(), values_end = arrays_end + interface.values.size();
  SmallVector<Type*> types(copy.item->getFunctionType()->params());
  types.insert(types.begin() + values_end, values.size(), Type::getInt64Ty(context));
  types.insert(types.begin() + arrays_end, arrays.size(), PointerType::getUnqual(context));

  Function* old = change_signature(copy, types);
  for (Argument& from : old->args()) {
    unsigned number = from.getArgNo();
    Argument* to = copy.item->getArg(number + (number >= arrays_end ? arrays.size() : 0) +
                                     (number >= values_end ? values.size() : 0));
    AttrBuilder attributes(context, old->getAttributes().getParamAttrs(number));
    to->addAttrs(attributes);
    to->takeName(&from);
    from.replaceAllUsesWith(to);
  }
  old->eraseFromParent();
  for (const std::string& name : arrays) {
    copy.item->getArg(interface.arrays.size())->setName(name);
    ArrayParameter& array = interface.arrays.emplace_back();
    array.name = name;
    array.read = array.written = true;
  }
  for (const std::string& name : values) {
    copy.item->getArg(interface.arrays.size() + interface.values.size())->setName(name);
    interface.values.push_back({.name = name, .type = "", .size = 8});
  }
  return copy;
}

Instruction* start_over_groups(Kernel& kernel, unsigned dimensions) {
  Interface& interface = kernel.interface;
  Function& old = *kernel.item;
  LLVMContext& context = old.getContext();
  SmallVector<Type*> types(old.getFunctionType()->params().take_front(interface.parameter_count()));
  types.append(dimensions, Type::getInt64Ty(context));
  types.append(dimensions, Type::getInt32Ty(context));
  old.setName("one_item");
  kernel.item = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false), Function::ExternalLinkage,
                                 "item", *kernel.module);
  kernel.item->setDoesNotThrow();
  for (unsigned number = 0; number < interface.parameter_count(); ++number)
    kernel.item->getArg(number)->setName(old.getArg(number)->getName());
  interface.dimensions = dimensions;
  interface.groups = detail::group_needs{};
  interface.items_may_stop_early = false;
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    kernel.index(dimension)->setName("group_id");
    kernel.local_id(dimension)->setName("local_id");
    kernel.local_id(dimension)->addAttr(
        Attribute::get(context, Attribute::Range, ConstantRange(APInt(32, 0), APInt(32, 1024))));
  }
  return ReturnInst::Create(context, BasicBlock::Create(context, "start", kernel.item));
}

}  // namespace lambent::compiler
