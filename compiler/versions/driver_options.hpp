// Clang's table of options, which version 22 moved.
#pragma once

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>

namespace lambent::driver {
namespace options = clang::options;
using clang::getDriverOptTable;
}  // namespace lambent::driver
#else
#include <clang/Driver/Options.h>

namespace lambent::driver {
namespace options = clang::driver::options;
using clang::driver::getDriverOptTable;
}  // namespace lambent::driver
#endif
