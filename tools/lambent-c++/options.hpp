// A command line, read by Clang's own option table, so that an option's value is never taken for an option or a file.
#pragma once

#include "compiler/versions/driver_options.hpp"
#include "programs.hpp"

#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>

#include <string>
#include <vector>

namespace lambent::driver {

// One option with its values, or one file.
struct Flag {
  llvm::opt::Option option;  // without aliases. OPT_UNKNOWN if Clang lacks it, as it does lambent-c++'s own
  Words words;               // as they were written
  std::string value;         // the first

  bool is(options::ID other) const { return option.matches(other); }
};

std::vector<Flag> read_flags(llvm::ArrayRef<const char*> arguments);

}  // namespace lambent::driver
