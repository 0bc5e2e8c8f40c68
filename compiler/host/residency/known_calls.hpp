// The library functions that arrays may stay on a device across, since all that they touch is known.
#pragma once

#include "host/residency/check.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstrTypes.h>

namespace lambent::compiler::residency {

enum class CallKind {
  unknown,
  foreign,  // but it calls nothing of the user's last, so no launch can return through it
  harmless,
  allocates,
  meets_team,  // OpenMP's
  launches,    // Lambent's own, which may leave arrays on a device
  waits,
  uses_objects,  // that its arguments point to, and nothing else
  uses_strings,  // likewise, and the characters of those that are a std::string
  reads_bytes,   // as many as its only 64-bit or last argument says, at each pointer
  deletes,
  frees,
  reallocates,
  prints_to_stdout,
  prints_to_file,  // which is its first argument
  writes_to_file,  // which is its last
  prints_to_stream,
};

class KnownCalls {
 public:
  // Of a function that is only declared.
  CallKind kind_of(const llvm::Function& callee);

 private:
  llvm::DenseMap<const llvm::Function*, CallKind> known_;
};

// For a call that allocates. Null unless it makes an array that may be large enough to stay on a device.
llvm::Value* size_of_new_array(llvm::CallBase& call);

void add_checks_for(llvm::CallBase& call, CallKind kind, llvm::SmallVectorImpl<Check>& checks);

}  // namespace lambent::compiler::residency
