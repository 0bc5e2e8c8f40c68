#pragma once

#include "extract/importer.hpp"
#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Turns kernel entries into self-contained functions with everything inlined. It works on copies, from the leaves up,
// so the host's code is untouched and a helper that many kernels share is simplified once. Calls that cannot be inlined
// (to functions without a definition, through pointers, or recursive) remain, for validation to report.
//
// It takes no notice of type-based aliasing, which Clang describes only when it optimises.
class Extractor {
 public:
  Extractor(llvm::Module& host, PassRunner& passes, bool is_checked, bool is_at_o1);

  // The result has the entry's signature, and of an interface only whether it is checked. Empty, after an error, if it
  // would be too large.
  std::optional<Kernel> extract(const llvm::Function& entry, Diagnostics& diagnostics);

  // Whether the program or Lambent's library defines `function`.
  bool has_definition(const llvm::Function& function);

 private:
  // A kernel may not grow past this many instructions.
  static constexpr unsigned size_limit = 200'000;

  enum class Progress { started, done, too_large };

  llvm::Function* definition_of(const llvm::Function& function);
  Progress prepare(llvm::Function& function);
  void import(llvm::Function& function);
  bool inline_everything(llvm::Function& function);
  bool inline_calls(llvm::Function& function, bool& changed);

  llvm::Module& host_;
  PassRunner& passes_;
  bool is_checked_;
  bool is_at_o1_;
  std::unique_ptr<llvm::Module> library_;
  std::unique_ptr<llvm::Module> workshop_;
  Importer importer_;
  llvm::DenseMap<const llvm::Function*, Progress> progress_;
};

}  // namespace lambent::compiler
