#include "frontend/traits.hpp"

#include "frontend/lookup.hpp"
#include "ir/capture_tree.hpp"
#include "versions/clang.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

namespace lambent::compiler::frontend {

using namespace clang;

namespace {

ArrayRef<TemplateArgument> arguments_of(QualType type) {
  return cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs().asArray();
}

}  // namespace

CXXRecordDecl* Traits::instantiate(ClassTemplateDecl& pattern, QualType argument) {
  SourceLocation place = argument->getAsCXXRecordDecl()->getLocation();
  TemplateArgumentListInfo arguments(place, place);
  arguments.addArgument(sema_.getTrivialTemplateArgumentLoc(argument, QualType(), place));
  QualType type = specialization_of(sema_, pattern, place, arguments);
  return !type.isNull() && sema_.isCompleteType(place, type) ? type->getAsCXXRecordDecl() : nullptr;
}

std::optional<ListedArrays> Traits::of(QualType container) {
  if (!listed_arrays_ || !instantiate(*array_traits_, container)) return std::nullopt;
  CXXRecordDecl* listed = instantiate(*listed_arrays_, container);
  if (!listed || sema_.getDiagnostics().hasErrorOccurred()) return std::nullopt;

  auto* list = find_in<CXXMethodDecl>(listed, "list");
  if (!list->hasAttr<AnnotateAttr>()) {
    list->addAttr(
        AnnotateAttr::CreateImplicit(sema_.Context, (lister_annotation_prefix + Twine(listers_++)).str(), nullptr, 0));
    sema_.MarkFunctionReferenced(list->getLocation(), list);
    sema_.PerformPendingInstantiations();
  }
  ListedArrays arrays;
  arrays.lister = list->getAttr<AnnotateAttr>()->getAnnotation();
  arrays.points_inside = !find_in<EnumConstantDecl>(listed, "points_inside")->getInitVal().isZero();
  for (const TemplateArgument& span :
       arguments_of(find_in<TypeAliasDecl>(listed, "spans")->getUnderlyingType())[0].pack_elements())
    arrays.elements.push_back(arguments_of(span.getAsType())[0].getAsType().getUnqualifiedType());
  return arrays;
}

}  // namespace lambent::compiler::frontend
