#include "extract/subscripts.hpp"

#include "ir/builtins.hpp"
#include "ir/diagnostics.hpp"

#include <llvm/Demangle/Demangle.h>

#include <span>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral member_name_kind = "lambent.member";

void emit_subscript(IRBuilder<>& builder, Value* element, Value* index, Value* size) {
  Type* word = builder.getInt64Ty();
  FunctionCallee mark = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      "lambent_subscript", builder.getVoidTy(), builder.getPtrTy(), word, word, builder.getInt32Ty());
  describe_builtin(*cast<Function>(mark.getCallee()));
  builder.CreateCall(mark, {element, builder.CreateSExtOrTrunc(index, word), size, builder.getInt32(-1)});
}

bool is_known_below(const Value* index, const Value* size) {
  return isa<ConstantInt>(index) && isa<ConstantInt>(size) &&
         cast<ConstantInt>(index)->getZExtValue() < cast<ConstantInt>(size)->getZExtValue();
}

// Clang gives each subscript of an array an address computation of its own. An array of one may be C's way of ending a
// struct with any number.
ArrayType* subscripted_array(const GEPOperator& address) {
  auto* array = dyn_cast<ArrayType>(address.getSourceElementType());
  return array && array->getNumElements() > 1 && address.getNumIndices() == 2 ? array : nullptr;
}

void mark_array_subscript(GetElementPtrInst& address) {
  ArrayType* array = subscripted_array(cast<GEPOperator>(address));
  if (!array) return;
  IRBuilder<> builder(address.getNextNode());
  builder.SetCurrentDebugLocation(address.getDebugLoc());
  Value* size = builder.getInt64(array->getNumElements());
  if (!is_known_below(address.getOperand(2), size)) emit_subscript(builder, &address, address.getOperand(2), size);
}

// A span is a pointer, and beside it the size unless the type has that.
void mark_span_subscript(Function& function) {
  std::string name = demangle(function.getName());
  std::size_t extent = 0;
  if (StringRef(name).rsplit(">::operator[]").first.rsplit(", ").second.rtrim("ul").getAsInteger(10, extent)) return;
  auto reach_pointer = find_if(instructions(function), [](Instruction& each) {
    auto* member = dyn_cast<GetElementPtrInst>(&each);
    return member && member->getSourceElementType()->isStructTy() && member->getResultElementType()->isPointerTy();
  });
  if (reach_pointer == inst_end(function)) return;
  bool is_pointer_first = cast<GetElementPtrInst>(*reach_pointer).hasAllZeroIndices();
  for (BasicBlock& block : function) {
    auto* end = dyn_cast<ReturnInst>(block.getTerminator());
    if (!end) continue;
    IRBuilder<> builder(end);
    Value* size = builder.getInt64(extent);
    if (extent == std::dynamic_extent)
      size = builder.CreateLoad(
          size->getType(), builder.CreateConstInBoundsGEP1_64(size->getType(), function.getArg(0), is_pointer_first));
    emit_subscript(builder, end->getReturnValue(), function.getArg(1), size);
  }
}

bool stays_in_element(const GEPOperator& address) {
  auto* first = dyn_cast<ConstantInt>(address.getOperand(1));
  return first && (first->isZero() || (address.getSourceElementType()->isIntegerTy(8) && !first->isNegative()));
}

std::optional<Access> find_access(Value& element) {
  for (User* user : element.users()) {
    auto* instruction = dyn_cast<Instruction>(user);
    if (!instruction) continue;
    for (const Access& access : accesses_of(*instruction))
      if (access.pointer->get() == &element && access.size) return access;
    if (auto* member = dyn_cast<GEPOperator>(user); member && stays_in_element(*member))
      if (std::optional<Access> access = find_access(*member)) return access;
  }
  return std::nullopt;
}

// Clang names the address of a member after the member. Inlining adds suffixes.
std::string path_to(const Value& pointer) {
  const auto* address = dyn_cast<GEPOperator>(&pointer);
  if (!address) return "";
  std::string outer = path_to(*address->getPointerOperand());
  bool is_member = address->getSourceElementType()->isStructTy() && address->getNumIndices() == 2;
  if (!is_member) return outer + (address->getSourceElementType()->isIntegerTy(8) ? "" : "[]");
  StringRef name = address->getName().split('.').first;
  return name.empty() || name.starts_with("_") ? outer : outer + "." + name.str();
}

}  // namespace

StringRef Subscript::member_name() const {
  MDNode* name = call.getMetadata(member_name_kind);
  return name ? cast<MDString>(name->getOperand(0))->getString() : "";
}

void Subscript::set_member_name(StringRef name) const {
  call.setMetadata(member_name_kind, MDNode::get(call.getContext(), MDString::get(call.getContext(), name)));
}

bool Subscript::is_of_array() const {
  return isa<GEPOperator>(element()) && subscripted_array(*cast<GEPOperator>(element()));
}

std::string Subscript::path() const {
  return is_of_array() ? path_to(*cast<GEPOperator>(element())->getPointerOperand()) : "";
}

std::optional<Access> Subscript::access() const { return find_access(*element()); }

std::optional<std::pair<Value*, std::int64_t>> furthest_reach(Value& pointer, const DataLayout& layout) {
  auto* address = dyn_cast<GEPOperator>(&pointer);
  if (!address) return {{&pointer, 0}};
  if (!stays_in_element(*address)) return std::nullopt;
  APInt step(64, 0);
  if (!address->accumulateConstantOffset(layout, step)) {
    ArrayType* array = subscripted_array(*address);
    if (!array) return std::nullopt;
    step = (array->getNumElements() - 1) * layout.getTypeAllocSize(array->getElementType());
  }
  auto reach = step.isNegative() ? std::nullopt : furthest_reach(*address->getPointerOperand(), layout);
  if (reach) reach->second += step.getSExtValue();
  return reach;
}

void mark_subscripts(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) mark_array_subscript(*address);
  if (function.getName().contains("4span") && short_name(function.getName()) == "std::span::operator[]")
    mark_span_subscript(function);
}

bool drop_safe_subscripts(Function& function) {
  bool found = false;
  for (CallInst* call : calls_of(Builtin::subscript, function))
    if (Subscript subscript{*call}; is_known_below(subscript.index(), subscript.size())) {
      call->eraseFromParent();
      found = true;
    }
  return found;
}

}  // namespace lambent::compiler
