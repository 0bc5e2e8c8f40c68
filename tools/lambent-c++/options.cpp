#include "options.hpp"

namespace lambent::driver {

std::vector<Flag> read_flags(llvm::ArrayRef<const char*> arguments) {
  unsigned unfinished = 0, missing_values = 0;
  const llvm::opt::InputArgList parsed =
      getDriverOptTable().ParseArgs(arguments, unfinished, missing_values, llvm::opt::Visibility(options::ClangOption));
  if (missing_values != 0) refuse(llvm::Twine("a value must follow ") + arguments[unfinished]);
  std::vector<Flag> flags;
  std::size_t end = arguments.size();
  for (const llvm::opt::Arg* each : llvm::reverse(parsed)) {
    const llvm::ArrayRef words =
        arguments.take_front(std::exchange(end, each->getIndex())).drop_front(each->getIndex());
    flags.push_back(
        {each->getOption(), {words.begin(), words.end()}, each->getNumValues() != 0 ? each->getValue() : ""});
  }
  std::ranges::reverse(flags);
  return flags;
}

}  // namespace lambent::driver
