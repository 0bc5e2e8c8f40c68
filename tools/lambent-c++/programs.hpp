// The other programs that lambent-c++ and Lambent's `ld` start.
#pragma once

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/Twine.h>

#include <optional>
#include <string>
#include <vector>

namespace lambent::driver {

using Words = std::vector<std::string>;

// Prints an error, and ends the program.
[[noreturn]] void refuse(const llvm::Twine& why);

class TemporaryFile {
 public:
  explicit TemporaryFile(llvm::StringRef extension);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  llvm::StringRef path() const { return path_; }
  std::string read() const;

 private:
  llvm::SmallString<128> path_;
};

// Returns its status, which is not 0 if it cannot be run. Its two outputs may go to files, or with "" nowhere.
int run_program(const Words& command, std::optional<llvm::StringRef> output = {},
                std::optional<llvm::StringRef> errors = {});

// The path of Clang: the one that Lambent was built with, unless LAMBENT_CLANG names another.
std::string find_clang();

// What the command prints, without the last line's end. Empty if it fails.
std::optional<std::string> output_of(const Words& command);

[[noreturn]] void replace_process(const Words& command);

}  // namespace lambent::driver
