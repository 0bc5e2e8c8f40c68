// Reads a user's specialisation of lambent::array_traits.
#pragma once

#include <clang/Sema/Sema.h>

namespace lambent::compiler::frontend {

struct ListedArrays {
  llvm::SmallVector<clang::QualType, 2> elements;  // of each array
  bool points_inside = false;
  std::string lister;  // the annotation of the host function that lists them, which is sure to be emitted
};

class Traits {
 public:
  // Either template is null if the file has not included it.
  Traits(clang::Sema& sema, clang::ClassTemplateDecl* array_traits, clang::ClassTemplateDecl* listed_arrays)
      : sema_(sema), array_traits_(array_traits), listed_arrays_(listed_arrays) {}

  // Empty without a specialisation, or after an error in it.
  std::optional<ListedArrays> of(clang::QualType container);

 private:
  clang::CXXRecordDecl* instantiate(clang::ClassTemplateDecl& pattern, clang::QualType argument);

  clang::Sema& sema_;
  clang::ClassTemplateDecl* array_traits_;
  clang::ClassTemplateDecl* listed_arrays_;
  unsigned listers_ = 0;
};

}  // namespace lambent::compiler::frontend
