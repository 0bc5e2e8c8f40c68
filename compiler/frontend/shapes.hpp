#pragma once

#include "kernel/capture_tree.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/LambdaCapture.h>

namespace lambent::compiler::frontend {

// Describes C++ types in a capture tree, each once, following references and containers but never raw pointers.
class ShapeBuilder {
 public:
  ShapeBuilder(clang::ASTContext& context, CaptureTree& tree) : context_(context), tree_(tree) {}

  ShapeId describe(clang::QualType type);

 private:
  Shape build(clang::QualType type);
  Shape blank(clang::QualType type, Shape::Kind kind) const;
  Shape reference_to(clang::QualType target);
  Shape record(const clang::CXXRecordDecl& declaration, clang::QualType type);
  bool recognize(const clang::CXXRecordDecl& declaration, Shape& shape);
  Member member(const clang::FieldDecl& field, const clang::LambdaCapture* capture);
  ShapeId add(Shape shape);

  clang::ASTContext& context_;
  CaptureTree& tree_;
  llvm::DenseMap<const clang::Type*, ShapeId> known_;
};

}  // namespace lambent::compiler::frontend
