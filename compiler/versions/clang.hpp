// What differs between Clang 19, 20, 21 and 22.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Basic/Version.h>
#include <clang/Sema/Sema.h>

namespace lambent::compiler {

inline unsigned bit_width_of(const clang::FieldDecl& field) {
#if CLANG_VERSION_MAJOR >= 20
  return field.getBitWidthValue();
#else
  return field.getBitWidthValue(field.getASTContext());
#endif
}

inline clang::QualType specialization_of(clang::Sema& sema, clang::TemplateDecl& pattern, clang::SourceLocation place,
                                         clang::TemplateArgumentListInfo& arguments) {
#if CLANG_VERSION_MAJOR >= 22
  return sema.CheckTemplateIdType(clang::ElaboratedTypeKeyword::None, clang::TemplateName(&pattern), place, arguments,
                                  /*Scope=*/nullptr, /*ForNestedNameSpecifier=*/false);
#else
  return sema.CheckTemplateIdType(clang::TemplateName(&pattern), place, arguments);
#endif
}

}  // namespace lambent::compiler
