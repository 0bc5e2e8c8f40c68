// Compile errors. Each leads with the user's own line, says what to do, and gives the chain of calls.
#pragma once

#include "ir/capture_tree.hpp"
#include "ir/line_tags.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Instruction.h>

#include <functional>

namespace lambent::compiler {

enum class Severity { error, note, remark };

// Without a printer, as when the passes run in another process than the front end, errors go to the LLVM context.
using DiagnosticPrinter = std::function<void(Severity, const SourcePlace&, llvm::StringRef text)>;
void set_diagnostic_printer(DiagnosticPrinter printer);

std::string with_place(const SourcePlace& place, llvm::StringRef text);
void print_remark(const SourcePlace& place, llvm::StringRef text);

// `std::vector::at` for the symbol of any vector's `at`: no parameters and no template arguments.
std::string short_name(llvm::StringRef symbol);

// An algorithm has several kernels, and a mistake shows in each.
using PrintedErrors = llvm::StringSet<>;

// The problems of one kernel.
class Diagnostics {
 public:
  Diagnostics(const llvm::Module& host, const CaptureTree& tree);

  LineTags line_tags;

  // `what` follows the name of the function at fault: "allocates memory". One mistake tends to show in several ways, so
  // only the first report for a line counts, unless the reports name different subjects.
  void report(const llvm::Instruction& at, const llvm::Twine& what, const llvm::Twine& advice,
              llvm::StringRef subject = {});
  void report(const llvm::DILocation* at, const llvm::Twine& what, const llvm::Twine& advice,
              llvm::StringRef subject = {});
  // For a problem of the whole kernel.
  void report(const llvm::Twine& what, const llvm::Twine& advice);
  // For a fault of Lambent's own.
  void report_bug(const llvm::Twine& what);

  bool has_errors() const { return !problems_.empty(); }

  // Prints the problems in source order, but not those that other kernels have shown.
  void print(PrintedErrors& printed) const;

  // The first of them, in one line.
  std::string summary() const;

  // The innermost line of the user's that leads to `instruction`.
  SourcePlace user_place(const llvm::Instruction& instruction) const;
  SourcePlace user_place(const llvm::DILocation* location) const;

  // Whether the user wrote it, and no library.
  bool is_users_own(const llvm::Instruction& instruction) const;

  // Of the whole kernel. It is no warning, which -Werror would make an error of.
  void inform(const llvm::Twine& text) const;
  // Printed at once, if -Rpass=lambent asks for it.
  void remark(const SourcePlace& place, llvm::StringRef text) const;

 private:
  struct Frame {
    const llvm::DISubprogram* function;
    SourcePlace place;
    bool is_library;
  };
  struct Line {
    SourcePlace place;
    std::string text;
  };
  struct Problem {
    Line error;
    std::string subject;
    std::vector<Line> notes;
  };

  std::vector<Frame> frames_of(const llvm::DILocation* innermost) const;
  std::string name_of(const Frame& frame) const;

  const llvm::Module& host_;
  SourcePlace kernel_place_;
  std::map<std::string, std::string> operands_;
  std::vector<std::string> library_folders_;
  std::vector<Problem> problems_;
};

// As the user named the file.
std::string path_of(const llvm::DILocation& location);

}  // namespace lambent::compiler
