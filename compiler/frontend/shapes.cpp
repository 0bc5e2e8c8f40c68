#include "frontend/shapes.hpp"

#include "frontend/algorithms.hpp"
#include "versions/clang.hpp"

#include <clang/AST/CXXInheritance.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace lambent::compiler::frontend {
namespace {

using namespace clang;
using Kind = Shape::Kind;

constexpr std::int64_t pointer_size = 8;
// What lies behind more pointers works too, but has no names and no sizes. One pointer may lead to a whole program.
constexpr int deepest_described_pointer = 4;

bool has_layout(QualType type) {
  if (type->isIncompleteType() || type->isFunctionType() || type->isVariablyModifiedType()) return false;
  const RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return !record || !record->isInvalidDecl();
}

bool holds_address(QualType type) {
  const Type* element = type->getBaseElementTypeUnsafe();
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!record) return element->isPointerType() || element->isReferenceType() || element->isMemberFunctionPointerType();
  return llvm::any_of(record->fields(), [](const FieldDecl* field) { return holds_address(field->getType()); }) ||
         llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) { return holds_address(base.getType()); });
}

// The members of `shape` that are not records, with offsets from its start.
void collect_scalars(const CaptureTree& tree, const Shape& shape, std::int64_t base, std::vector<Member>& scalars) {
  for (const Member& member : shape.members) {
    const Shape& inner = tree[member.shape];
    if (inner.kind == Kind::record)
      collect_scalars(tree, inner, base + member.offset, scalars);
    else
      scalars.push_back({member.name, base + member.offset, member.shape});
  }
}

// The class that `base` is a CRTP base of, and the offset of `base` in it. Such a base casts `this` down.
std::pair<QualType, std::int64_t> most_derived(ASTContext& context, QualType base) {
  const auto* specialization = dyn_cast_or_null<ClassTemplateSpecializationDecl>(base->getAsCXXRecordDecl());
  if (!specialization) return {base, 0};
  for (const TemplateArgument& argument : specialization->getTemplateArgs().asArray()) {
    if (argument.getKind() != TemplateArgument::Type || !has_layout(argument.getAsType())) continue;
    const CXXRecordDecl* derived = argument.getAsType()->getAsCXXRecordDecl();
    CXXBasePaths paths;
    if (!derived || !derived->isDerivedFrom(specialization, paths) || paths.getDetectedVirtual()) continue;
    std::int64_t offset = 0;
    for (const CXXBasePathElement& step : paths.front())
      offset += context.getASTRecordLayout(step.Class)
                    .getBaseClassOffset(step.Base->getType()->getAsCXXRecordDecl())
                    .getQuantity();
    return {argument.getAsType(), offset};
  }
  return {base, 0};
}

bool is_standard(const CXXRecordDecl& declaration) {
  const DeclContext* scope = declaration.getDeclContext();
  while (scope->getParent() && !scope->isStdNamespace()) scope = scope->getParent();
  return scope->isStdNamespace();
}

bool is_handle(QualType type, StringRef name) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->getName() == name &&
         record->getQualifiedNameAsString() == ("lambent::detail::" + name).str();
}

bool is_mpi_array(const RecordDecl& record) {
  return record.getName() == "array" && record.getQualifiedNameAsString() == "lambent::mpi::array";
}

// The T of the nearest enclosing template<class T, ...>.
QualType element_type_of(const DeclContext* scope) {
  for (; scope; scope = scope->getParent())
    if (const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(scope))
      if (const auto& arguments = specialization->getTemplateArgs();
          arguments.size() > 0 && arguments[0].getKind() == TemplateArgument::Type)
        return arguments[0].getAsType();
  return {};
}

}  // namespace

ShapeId ShapeBuilder::describe(QualType type) {
  type = type.getCanonicalType().getUnqualifiedType();
  if (auto found = known_.find(type.getTypePtr()); found != known_.end()) return found->second;
  // The id comes first, since a type may reach itself through a reference or a container.
  ShapeId id = known_[type.getTypePtr()] = add({});
  if (type->isPointerType()) pointees_[id] = type->getPointeeType().getUnqualifiedType();
  Shape shape = build(type);
  tree_.shapes[id] = std::move(shape);
  return id;
}

void ShapeBuilder::describe_pointees() {
  ShapeId untyped = pointees_.empty() ? -1 : add(untyped_bytes());
  std::size_t next = 0;
  for (int depth = 0; next < pointees_.size(); ++depth)
    for (std::size_t end = pointees_.size(); next < end; ++next) {
      auto [pointer, pointee] = pointees_.begin()[std::ptrdiff_t(next)];
      if (pointee->isFunctionType()) continue;
      bool is_described = has_layout(pointee) && !context_.getTypeSizeInChars(pointee).isZero() &&
                          (depth < deepest_described_pointer || !holds_address(pointee));
      ShapeId target = is_described ? describe(pointee) : untyped;
      tree_.shapes[pointer].target = target;
    }
}

ShapeId ShapeBuilder::add(Shape shape) {
  tree_.shapes.push_back(std::move(shape));
  return ShapeId(tree_.shapes.size() - 1);
}

Shape ShapeBuilder::blank(QualType type, Kind kind) const {
  PrintingPolicy policy = context_.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  policy.SuppressUnwrittenScope = true;
  Shape shape;
  shape.kind = kind;
  shape.type = type.getAsString(policy);
  if (has_layout(type)) {
    shape.size = context_.getTypeSizeInChars(type).getQuantity();
    shape.alignment = context_.getTypeAlignInChars(type).getQuantity();
  }
  return shape;
}

Shape ShapeBuilder::reference_to(QualType target) {
  Shape shape = blank(context_.getPointerType(target), Kind::pointer);
  if (target->isFunctionType()) return shape;
  if (!has_layout(target)) {
    shape.target =
        target->isIncompleteArrayType() ? describe(context_.getBaseElementType(target)) : add(untyped_bytes());
    return shape;
  }
  shape.kind = Kind::reference;
  std::tie(target, shape.offset) = most_derived(context_, target);
  shape.target = describe(target);
  return shape;
}

Shape ShapeBuilder::build(QualType type) {
  if (type->isReferenceType()) return reference_to(type->getPointeeType());
  if (!has_layout(type)) return blank(type, Kind::bytes);
  if (const auto* atomic = type->getAs<AtomicType>()) return build(atomic->getValueType());
  if (const CXXRecordDecl* declaration = type->getAsCXXRecordDecl(); declaration && !declaration->isUnion())
    return record(*declaration, type);

  QualType element;
  if (const ConstantArrayType* array = context_.getAsConstantArrayType(type)) element = array->getElementType();
  if (const auto* vector = type->getAs<VectorType>()) element = vector->getElementType();
  if (const auto* complex = type->getAs<ComplexType>()) element = complex->getElementType();
  if (!element.isNull()) {
    Shape shape = blank(type, Kind::array);
    shape.target = describe(element);
    return shape;
  }

  if (holds_address(type)) return blank(type, type->isUnionType() ? Kind::mixed : Kind::pointer);
  if (type->isSpecificBuiltinType(BuiltinType::Float) || type->isSpecificBuiltinType(BuiltinType::Double))
    return blank(type, Kind::floating);
  bool is_integer = type->isIntegralOrEnumerationType() && context_.getTypeSize(type) <= 64;
  return blank(type, is_integer ? Kind::integer : Kind::bytes);
}

// A copy, since ordinary buffers of that type share the shape.
ShapeId ShapeBuilder::distributed(ShapeId buffer) {
  Shape copy = tree_[buffer];
  copy.is_distributed = copy.kind == Kind::container;
  for (Member& member : copy.members) member.shape = distributed(member.shape);
  return add(std::move(copy));
}

Member ShapeBuilder::member(const FieldDecl& field, const LambdaCapture* capture) {
  std::uint64_t first_bit = context_.getFieldOffset(&field);
  Member member{field.getName().str(), std::int64_t(first_bit / 8)};
  if (capture && capture->capturesVariable()) member.name = capture->getCapturedVar()->getName();
  // What the translation of an OpenMP loop keeps in the place of the user's variable.
  if (StringRef name = member.name; name.consume_front("__lambent_reduced_") || name.consume_front("__lambent_last_"))
    member.name = name.str();
  if (isReservedInAllContexts(field.isReserved(context_.getLangOpts())) ||
      llvm::StringRef(member.name).starts_with("__"))
    member.name.clear();
  if (belongs_to_an_algorithm(dyn_cast<CXXRecordDecl>(field.getParent())))
    member.name = name_for_users(field, member.name);

  if (field.isBitField()) {
    Shape bits = blank(field.getType(), Kind::bytes);
    bits.size = std::int64_t(llvm::divideCeil(first_bit % 8 + bit_width_of(field), 8));
    member.shape = add(std::move(bits));
  } else if (capture && capture->getCaptureKind() == LCK_This) {
    member.shape = add(reference_to(field.getType()->getPointeeType()));
  } else if (QualType element = element_type_of(field.getParent());
             is_handle(field.getType(), "buffer_handle") && !element.isNull() && has_layout(element)) {
    Shape handle = blank(context_.getTypeDeclType(cast<TypeDecl>(field.getParent())), Kind::container);
    handle.size = context_.getTypeSizeInChars(field.getType()).getQuantity();
    handle.container = detail::array_kind::buffer;
    handle.target = describe(element);
    member.name.clear();
    member.shape = add(std::move(handle));
  } else if (is_handle(field.getType(), "local_handle")) {
    member.name.clear();
    Shape handle = blank(field.getType(), Kind::local);
    handle.target = describe(element);
    member.shape = add(std::move(handle));
  } else if (field.getName() == "cells_" && is_mpi_array(*field.getParent())) {
    member.name.clear();
    member.shape = distributed(describe(field.getType()));
  } else {
    member.shape = describe(field.getType());
  }
  return member;
}

Shape ShapeBuilder::record(const CXXRecordDecl& declaration, QualType type) {
  Shape shape = blank(type, Kind::record);
  const ASTRecordLayout& layout = context_.getASTRecordLayout(&declaration);
  if (layout.hasOwnVFPtr()) {
    Shape table = blank(context_.VoidPtrTy, Kind::pointer);
    table.type = virtual_table_type;
    shape.members.push_back({"", 0, add(std::move(table))});
  }
  for (const CXXBaseSpecifier& base : declaration.bases()) {
    // Where a virtual base lies is known only at run time.
    if (base.isVirtual()) continue;
    std::int64_t offset = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity();
    shape.members.push_back({"", offset, describe(base.getType())});
  }
  const LambdaCapture* capture = declaration.isLambda() ? declaration.captures_begin() : nullptr;
  for (const FieldDecl* field : declaration.fields()) {
    if (!field->isZeroSize(context_)) shape.members.push_back(member(*field, capture));
    if (capture) ++capture;
  }
  if (is_standard(declaration) && recognize(declaration, shape)) shape.members.clear();
  if (is_standard(declaration) && recognize_owner(declaration, shape)) return shape;
  apply_traits(type, shape);
  return shape;
}

// Makes a container of each raw pointer that can point into one of the listed arrays.
void ShapeBuilder::apply_traits(QualType type, Shape& shape) {
  std::vector<Member> pointers;
  collect_scalars(tree_, shape, 0, pointers);
  std::erase_if(pointers, [&](const Member& scalar) { return !pointees_.contains(scalar.shape); });
  std::optional<ListedArrays> listed = pointers.empty() ? std::nullopt : traits_.of(type);
  if (!listed) return;

  std::map<std::int64_t, ShapeId> containers;
  for (const Member& pointer : pointers) {
    QualType pointee = pointees_.lookup(pointer.shape);
    bool is_untyped = pointee->isVoidType() || pointee->isCharType() || pointee->isStdByteType();
    auto arrays = llvm::count(listed->elements, pointee);
    if (arrays == 0 && !is_untyped) continue;
    auto siblings =
        llvm::count_if(pointers, [&](const Member& other) { return pointees_.lookup(other.shape) == pointee; });
    Shape container = blank(context_.VoidPtrTy, Kind::container);
    container.type = shape.type;
    container.container = detail::array_kind::listed;
    container.target = describe(arrays != 0                    ? pointee
                                : listed->elements.size() == 1 ? listed->elements[0]
                                                               : QualType(context_.UnsignedCharTy));
    // More pointers than arrays: one is an end or a cursor.
    container.finder = {listed->lister, pointer.offset, listed->points_inside || siblings > arrays};
    containers[pointer.offset] = add(std::move(container));
  }
  replace_members(shape, 0, containers);
}

// Other types share the shapes of inner records, so those are copied.
void ShapeBuilder::replace_members(Shape& record, std::int64_t base, const std::map<std::int64_t, ShapeId>& by_offset) {
  for (Member& member : record.members) {
    Shape inner = tree_[member.shape];
    auto next = by_offset.lower_bound(base + member.offset);
    if (next == by_offset.end() || next->first >= base + member.offset + inner.size) continue;
    if (inner.kind == Kind::record) replace_members(inner, base + member.offset, by_offset);
    member.shape = inner.kind == Kind::record ? add(std::move(inner)) : next->second;
    // Messages then name the container itself.
    if (by_offset.size() == 1) member.name.clear();
  }
}

// Turns `shape` into a container or a reference if it is a standard one. The name says what the type means; its members
// say how this library lays it out, and with a layout that is not expected its pointers stay raw ones.
bool ShapeBuilder::recognize(const CXXRecordDecl& declaration, Shape& shape) {
  QualType element = element_type_of(&declaration);
  if (element.isNull() || !has_layout(element) || !isa<ClassTemplateSpecializationDecl>(declaration)) return false;
  std::vector<Member> scalars;
  collect_scalars(tree_, shape, 0, scalars);
  auto laid_out_as = [&](std::initializer_list<Kind> kinds) {
    return shape.size == std::int64_t(kinds.size()) * pointer_size &&
           std::equal(scalars.begin(), scalars.end(), kinds.begin(), kinds.end(),
                      [&](const Member& scalar, Kind kind) { return tree_[scalar.shape].kind == kind; });
  };
  auto container = [&](detail::array_kind kind, std::int64_t offset, std::int64_t extent) {
    shape.kind = Kind::container;
    shape.container = kind;
    shape.offset = offset;
    shape.extent = extent;
    shape.target = describe(element);
    return true;
  };

  llvm::StringRef name = declaration.getName();
  if ((name == "reference_wrapper" || name == "ref_view") && laid_out_as({Kind::pointer})) {
    shape = reference_to(element);
    return true;
  }
  if (name == "span" || name == "basic_string_view" || name == "initializer_list" || name == "valarray") {
    shape.is_on_heap = name == "valarray";
    if (laid_out_as({Kind::pointer, Kind::integer})) return container(detail::array_kind::begin_count, 0, pointer_size);
    if (laid_out_as({Kind::integer, Kind::pointer})) return container(detail::array_kind::begin_count, pointer_size, 0);
  }
  if (name == "span" && laid_out_as({Kind::pointer})) {
    const TemplateArgument& count = cast<ClassTemplateSpecializationDecl>(declaration).getTemplateArgs()[1];
    return container(detail::array_kind::begin_fixed, 0, count.getAsIntegral().getExtValue());
  }
  return false;
}

// The same for a vector or a string, whose allocator's members, if it has any, stay beside the container.
bool ShapeBuilder::recognize_owner(const CXXRecordDecl& declaration, Shape& shape) {
  const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(&declaration);
  bool is_string = declaration.getName() == "basic_string";
  if (!specialization || (!is_string && declaration.getName() != "vector")) return false;
  QualType element = element_type_of(&declaration);
  if (!has_layout(element)) return false;
  bool has_bits = !is_string && element->isBooleanType();
  using Kinds = std::vector<Kind>;
  Kinds kinds = is_string  ? Kinds{Kind::pointer, Kind::integer, Kind::bytes}
                : has_bits ? Kinds{Kind::pointer, Kind::integer, Kind::pointer, Kind::integer, Kind::pointer}
                           : Kinds(3, Kind::pointer);
  std::vector<Member> scalars;
  collect_scalars(tree_, shape, 0, scalars);
  if (scalars.size() < kinds.size()) return false;
  ArrayRef<Member> own = ArrayRef(scalars).take_back(kinds.size());
  for (auto [position, scalar] : llvm::enumerate(own))
    if (tree_[scalar.shape].kind != kinds[position] ||
        scalar.offset != own[0].offset + std::int64_t(position) * pointer_size)
      return false;

  Shape container = blank(context_.VoidPtrTy, Kind::container);
  container.type = shape.type;
  container.size = std::int64_t(kinds.size() - (is_string ? 1 : 0)) * pointer_size;
  container.container = is_string ? detail::array_kind::string : detail::array_kind::begin_end;
  container.extent = has_bits ? 4 * pointer_size : pointer_size;
  container.pointer_words = is_string ? 0b1 : has_bits ? 0b10101 : 0b111;
  container.target = describe(has_bits ? pointees_.lookup(own[0].shape) : element);
  const CXXRecordDecl* allocator = specialization->getTemplateArgs().asArray().back().getAsType()->getAsCXXRecordDecl();
  container.is_on_heap = !is_string && is_standard(*allocator) && allocator->getName() == "allocator";
  if (container.size == shape.size) {
    shape = std::move(container);
    return true;
  }
  shape.members.assign(scalars.begin(), scalars.end() - std::ptrdiff_t(kinds.size()));
  shape.members.push_back({"", own[0].offset, add(std::move(container))});
  if (is_string) shape.members.push_back(own.back());
  return true;
}

}  // namespace lambent::compiler::frontend
