// --openmp. Between the preprocessor and the parser, each loop or region gets an attempt to run it through kernels.
// The original stays behind that, for when the attempt cannot.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace lambent::compiler::frontend::openmp {

// Comes after the parser has added its own handlers. With `reports`, says why a loop gets no attempt.
void translate_directives(clang::Preprocessor& preprocessor, bool reports);

}  // namespace lambent::compiler::frontend::openmp
