#include "captures/array_tags.hpp"

#include "ir/local_memory.hpp"

#include <llvm/Demangle/Demangle.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Through rows, and through std::array's one member.
Type* innermost_element(Type* type) {
  if (type->isArrayTy()) return innermost_element(type->getArrayElementType());
  bool wraps_array = type->isStructTy() && type->getStructNumElements() == 1 && type->getContainedType(0)->isArrayTy();
  return wraps_array ? innermost_element(type->getContainedType(0)) : type;
}

// Local memory is plain bytes, so only its uses show what it holds.
Type* element_type_in_use(const GlobalVariable& local) {
  for (const User* user : local.users())
    if (const auto* address = dyn_cast<GetElementPtrInst>(user); address && !address->hasAllConstantIndices())
      return innermost_element(address->getSourceElementType());
  return innermost_element(local.getValueType());
}

std::string variable_name(const Value& variable) {
  std::string symbol = demangle(variable.getName());
  StringRef name = symbol;
  if (name.starts_with(".str")) return "a string literal";
  if (name.starts_with("ref.tmp") || name.starts_with("agg.") || name.starts_with("retval")) return "a temporary";
  if (name.consume_front("__const.")) name = name.rsplit('.').second;  // after the name of its function
  if (is_local(variable)) name.consume_front("local.");
  name = name.substr(name.find_last_of(':') + 1).split('.').first;
  return name.empty() ? "a variable" : name.str();
}

}  // namespace

Value* ArrayTags::tag(IRBuilderBase& builder, Value* first, Value* count, KnownArray array, Value* slot) {
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      array_tag_function, first->getType(), first->getType(), count->getType(), builder.getInt32Ty(), first->getType());
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  arrays_.push_back(std::move(array));
  return builder.CreateCall(callee, {first, count, builder.getInt32(arrays_.size() - 1),
                                     slot ? slot : Constant::getNullValue(first->getType())});
}

std::optional<ArrayTags::Tag> ArrayTags::find(Value& start) {
  if (is_array_tag(start)) {
    auto& call = cast<CallInst>(start);
    return Tag{unsigned(cast<ConstantInt>(call.getArgOperand(2))->getZExtValue()), call.getArgOperand(1)};
  }
  if (auto known = variables_.find(&start); known != variables_.end()) return known->second;
  auto* slot = dyn_cast<AllocaInst>(&start);
  auto* global = dyn_cast<GlobalVariable>(&start);
  if (!slot && (!global || is_dynamic_local(*global))) return std::nullopt;

  const DataLayout& layout = slot ? slot->getDataLayout() : global->getDataLayout();
  std::uint64_t bytes = slot ? *slot->getAllocationSize(layout) : layout.getTypeAllocSize(global->getValueType());
  Type* element = slot                ? innermost_element(slot->getAllocatedType())
                  : is_local(*global) ? element_type_in_use(*global)
                                      : innermost_element(global->getValueType());
  std::uint64_t element_size = layout.getTypeAllocSize(element);
  if (element_size == 0 || bytes % element_size != 0) element_size = 1;
  arrays_.push_back({variable_name(start), std::int64_t(element_size)});
  return variables_[&start] = {unsigned(arrays_.size() - 1),
                               ConstantInt::get(Type::getInt64Ty(start.getContext()), bytes / element_size)};
}

void ArrayTags::remove_from(Function& item) {
  for (Instruction& instruction : make_early_inc_range(instructions(item)))
    if (is_array_tag(instruction)) {
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
}

}  // namespace lambent::compiler
