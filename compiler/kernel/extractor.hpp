#pragma once

#include "kernel/importer.hpp"
#include "kernel/kernel.hpp"
#include "kernel/pass_runner.hpp"

namespace lambent::compiler {

// Turns kernel entries into self-contained functions with everything inlined. It works on copies, from the leaves up,
// so the host's code is untouched and a helper that many kernels share is simplified once. Calls that cannot be inlined
// (to functions without a definition, through pointers, or recursive) remain, for validation to report.
//
// It takes no notice of type-based aliasing, which Clang describes only when it optimises.
class Extractor {
 public:
  // A kernel may not grow past this many instructions.
  static constexpr unsigned size_limit = 200'000;

  Extractor(llvm::Module& host, PassRunner& passes, bool marks_subscripts);

  // The result has the entry's signature and no interface yet. Empty if it would be too large.
  std::optional<Kernel> extract(const llvm::Function& entry);

  // Whether the program or Lambent's library defines `function`.
  bool has_definition(const llvm::Function& function);

 private:
  enum class Progress { started, done, too_large };

  llvm::Function* definition_of(const llvm::Function& function);
  Progress prepare(llvm::Function& function);
  void import(llvm::Function& function);
  bool inline_everything(llvm::Function& function);
  bool inline_calls(llvm::Function& function, bool& changed);

  llvm::Module& host_;
  PassRunner& passes_;
  bool marks_subscripts_;
  std::unique_ptr<llvm::Module> library_;
  std::unique_ptr<llvm::Module> workshop_;
  Importer importer_;
  llvm::DenseMap<const llvm::Function*, Progress> progress_;
};

}  // namespace lambent::compiler
