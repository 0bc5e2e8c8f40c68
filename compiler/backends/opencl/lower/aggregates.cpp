#include "backends/opencl/lower/aggregates.hpp"

#include "backends/opencl/lower/value_splitter.hpp"

#include <llvm/CodeGen/Analysis.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

struct Member {
  Type* type;
  std::uint64_t offset;
  SmallVector<unsigned, 2> path;
};

void collect_members(const Member& whole, const DataLayout& layout, SmallVectorImpl<Member>& members) {
  auto descend = [&](unsigned index, Type* type, std::uint64_t offset) {
    Member member{type, whole.offset + offset, whole.path};
    member.path.push_back(index);
    collect_members(member, layout, members);
  };
  if (auto* structure = dyn_cast<StructType>(whole.type)) {
    for (auto [index, type] : enumerate(structure->elements()))
      descend(index, type, layout.getStructLayout(structure)->getElementOffset(index));
  } else if (auto* array = dyn_cast<ArrayType>(whole.type)) {
    for (unsigned index = 0; index < array->getNumElements(); ++index)
      descend(index, array->getElementType(), index * layout.getTypeAllocSize(array->getElementType()).getFixedValue());
  } else {
    members.push_back(whole);
  }
}

class AggregateSplitter : public ValueSplitter {
 public:
  explicit AggregateSplitter(Function& function) : ValueSplitter(function), layout_(function.getDataLayout()) {}

 private:
  SmallVector<Member> members_of(const Value& value) const {
    SmallVector<Member> members;
    collect_members({value.getType(), 0, {}}, layout_, members);
    return members;
  }

  bool splits(Type* type) const override { return type->isAggregateType(); }

  Types part_types(Value& value) override {
    Types types;
    for (const Member& member : members_of(value)) types.push_back(member.type);
    return types;
  }

  Parts extract_all(Value& value) {
    Parts result;
    for (const Member& member : members_of(value)) result.push_back(builder.CreateExtractValue(&value, member.path));
    return result;
  }

  Parts split_constant(Constant& constant) override { return extract_all(constant); }

  Parts lower(Instruction& instruction) override {
    Parts result;
    if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      for (const Member& member : members_of(*load))
        result.push_back(load_part(builder, *load, member.type, member.offset));
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      for (auto [member, part] : zip(members_of(*store->getValueOperand()), parts(store->getValueOperand())))
        store_part(builder, *store, part, member.offset);
    } else if (auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
      result = parts(insert->getAggregateOperand());
      copy(parts(insert->getInsertedValueOperand()),
           result.begin() + ComputeLinearIndex(insert->getType(), insert->getIndices()));
    } else if (auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
      Parts whole = parts(extract->getAggregateOperand());
      auto* first =
          whole.begin() + ComputeLinearIndex(extract->getAggregateOperand()->getType(), extract->getIndices());
      result.assign(first, first + members_of(*extract).size());
    } else {
      result = extract_all(*builder.Insert(instruction.clone()));
    }
    return result;
  }

  const DataLayout& layout_;
};

}  // namespace

void split_aggregates(Function& function) { AggregateSplitter(function).run(); }

}  // namespace lambent::compiler::opencl
