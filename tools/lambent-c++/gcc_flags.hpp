#pragma once

#include "options.hpp"

namespace lambent::driver {

// Rewrites flags that are meant for `gcc`, so that Clang takes them and `gcc` can link the object.
Words adapt_gcc_flags(llvm::ArrayRef<Flag> flags, const std::string& gcc);

// Flags under which Clang accepts some mistakes that g++ does.
Words tolerate_gcc_code();

}  // namespace lambent::driver
