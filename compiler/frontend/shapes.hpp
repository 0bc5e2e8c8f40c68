#pragma once

#include "frontend/traits.hpp"
#include "ir/capture_tree.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/LambdaCapture.h>
#include <llvm/ADT/MapVector.h>

namespace lambent::compiler::frontend {

// Describes C++ types in a capture tree, each once, following references, containers and pointers.
class ShapeBuilder {
 public:
  ShapeBuilder(clang::ASTContext& context, Traits& traits, CaptureTree& tree)
      : context_(context), traits_(traits), tree_(tree) {}

  ShapeId describe(clang::QualType type);
  // Last of all. It waits until then since a type may hold a vector of itself, which is known by its pointers' shapes.
  void describe_pointees();

 private:
  Shape build(clang::QualType type);
  Shape blank(clang::QualType type, Shape::Kind kind) const;
  Shape reference_to(clang::QualType target);
  Shape record(const clang::CXXRecordDecl& declaration, clang::QualType type);
  bool recognize(const clang::CXXRecordDecl& declaration, Shape& shape);
  bool recognize_owner(const clang::CXXRecordDecl& declaration, Shape& shape);
  void apply_traits(clang::QualType type, Shape& shape);
  void replace_members(Shape& record, std::int64_t base, const std::map<std::int64_t, ShapeId>& by_offset);
  ShapeId distributed(ShapeId buffer);
  Member member(const clang::FieldDecl& field, const clang::LambdaCapture* capture);
  ShapeId add(Shape shape);

  clang::ASTContext& context_;
  Traits& traits_;
  CaptureTree& tree_;
  llvm::DenseMap<const clang::Type*, ShapeId> known_;
  llvm::MapVector<ShapeId, clang::QualType> pointees_;  // of raw pointers
};

}  // namespace lambent::compiler::frontend
