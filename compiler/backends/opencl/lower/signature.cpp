#include "backends/opencl/lower/signature.hpp"

#include "backends/opencl/lower/rewriting.hpp"
#include "ir/local_memory.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

// `bytes` starts as zeros, which also serve for padding and undefined values.
void write_bytes(const Constant& constant, const DataLayout& layout, unsigned char* bytes) {
  if (const auto* data = dyn_cast<ConstantDataSequential>(&constant)) {
    copy(data->getRawDataValues(), bytes);
  } else if (const auto* integer = dyn_cast<ConstantInt>(&constant)) {
    StoreIntToMemory(integer->getValue(), bytes, layout.getTypeStoreSize(constant.getType()));
  } else if (const auto* real = dyn_cast<ConstantFP>(&constant)) {
    StoreIntToMemory(real->getValue().bitcastToAPInt(), bytes, layout.getTypeStoreSize(constant.getType()));
  } else if (isa<ConstantExpr>(constant)) {
    write_bytes(*cast<Constant>(constant.getOperand(0)), layout, bytes);  // the number that stands for a function
  } else if (isa<ConstantAggregate>(constant)) {
    auto* structure = dyn_cast<StructType>(constant.getType());
    for (auto [index, member] : enumerate(constant.operands())) {
      std::uint64_t offset = structure ? layout.getStructLayout(structure)->getElementOffset(index).getFixedValue()
                                       : index * layout.getTypeAllocSize(member->getType()).getFixedValue();
      write_bytes(*cast<Constant>(member), layout, bytes + offset);
    }
  }
}

void append(const GlobalVariable& table, ConstantTables& tables) {
  const DataLayout& layout = table.getParent()->getDataLayout();
  std::uint64_t offset = alignTo(tables.bytes.size(), layout.getPreferredAlign(&table));
  tables.offsets.push_back(offset);
  tables.bytes.resize(offset + std::max<std::uint64_t>(layout.getTypeAllocSize(table.getValueType()), 1));
  write_bytes(*table.getInitializer(), layout, &tables.bytes[offset]);
}

// Clang names a table by its mangled name, or as in `__const.function.variable`.
std::string name_of(const GlobalVariable& table) {
  std::string qualified = demangle(table.getName());
  StringRef name = StringRef(qualified).rtrim(".0123456789");
  name = name.substr(name.find_last_of(":.") + 1);
  return name.empty() ? "table" : name.str();
}

}  // namespace

Function& make_global_signature(Function& item, ConstantTables& tables, std::vector<LocalVariable>& locals) {
  Module& module = *item.getParent();
  Builder builder(item.getContext());
  SmallVector<Value*> inputs(make_pointer_range(item.args()));
  for (GlobalVariable& table : module.globals()) {
    convertUsersOfConstantsToInstructions({&table});
    if (table.use_empty() || !table.hasInitializer()) continue;
    append(table, tables);
    inputs.push_back(&table);
  }

  for (GlobalVariable& local : module.globals()) {
    if (local.use_empty() || !is_local(local)) continue;
    std::uint64_t bytes = local.getValueType()->getArrayNumElements();
    locals.push_back({is_dynamic_local(local) ? std::nullopt : std::optional(bytes), local.getAlign().valueOrOne()});
    inputs.push_back(&local);
  }

  SmallVector<Type*> types;
  for (Value* input : inputs) {
    Type* type = input->getType();
    types.push_back(type->isPointerTy() ? builder.getPtrTy(is_local(*input) ? local_space : global_space)
                                        : (is_odd_integer(type) ? builder.getInt64Ty() : type));
  }
  Function* function =
      Function::Create(FunctionType::get(builder.getVoidTy(), types, false), Function::ExternalLinkage, "", module);
  function->splice(function->begin(), &item);
  builder.SetInsertPointPastAllocas(function);
  for (auto [input, parameter] : zip(inputs, function->args())) {
    auto* table = dyn_cast<GlobalVariable>(input);
    parameter.setName(table ? name_of(*table) : input->getName().str());
    auto* argument = dyn_cast<Argument>(input);
    if (argument ? argument->hasNoAliasAttr() : table->isConstant()) parameter.addAttr(Attribute::NoAlias);
    if (argument ? argument->onlyReadsMemory() : table->isConstant()) parameter.addAttr(Attribute::ReadOnly);
    input->replaceAllUsesWith(input->getType()->isPointerTy()
                                  ? builder.CreateAddrSpaceCast(&parameter, input->getType())
                                  : builder.CreateIntCast(&parameter, input->getType(), false));
  }
  return *function;
}

}  // namespace lambent::compiler::opencl
