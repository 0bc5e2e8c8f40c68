#include "optional/thread_use.hpp"

#include "ir/diagnostics.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

bool starts_with_any(StringRef name, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

// In a team of one, these share out nothing and wait for no one.
bool suits_one_thread(StringRef name) {
  return name.consume_front("__kmpc_") &&
         starts_with_any(name, {"global_thread_num", "for_static_", "dispatch_", "barrier", "reduce", "end_reduce",
                                "single", "end_single", "master", "end_master", "masked", "end_masked", "flush"});
}

std::optional<std::string> check_declaration(const Function& callee) {
  static const TargetLibraryInfoImpl c_library = unknown_library();
  StringRef name = callee.getName();
  LibFunc known{};
  if (name == "omp_get_wtime" || name == "MPI_Abort" || suits_one_thread(name)) return std::nullopt;
  if (name.starts_with("__kmpc_"))
    return "it calls a function that has a directive other than 'for', 'single', 'master' and 'barrier'";
  if (starts_with_any(name, {"omp_", "pthread_"})) return "it calls " + name.str() + ", which depends on the threads";
  if (callee.isIntrinsic() || is_library_function(callee) || c_library.getLibFunc(name, known) ||
      starts_with_any(name, {"__", "lambent_"}))
    return std::nullopt;
  return "it calls '" + short_name(name) +
         "', which is in another file and may depend on the threads; call it from a "
         "loop, or outside the region";
}

const Function* function_of(const Value& value) {
  return isa<GlobalValue>(value) ? dyn_cast_or_null<Function>(cast<GlobalValue>(value).getAliaseeObject()) : nullptr;
}

std::optional<std::string> check_thread_use(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallBase>(&instruction); call && call->isIndirectCall())
    return "it calls a virtual function or a function pointer, which may depend on the threads";
  for (const Value* operand : instruction.operands()) {
    if (isa<GlobalValue>(operand) && cast<GlobalValue>(operand)->isThreadLocal())
      return "it uses a threadprivate or thread_local variable";
    if (const Function* callee = function_of(*operand); callee && callee->isDeclaration())
      if (std::optional<std::string> use = check_declaration(*callee)) return use;
  }
  return std::nullopt;
}

}  // namespace

bool is_library_function(const Function& function) {
  StringRef name = function.getName();
  return name.consume_front("_Z") && starts_with_any(name.ltrim("ZNK"), {"S", "7lambent", "9__gnu_cxx", "6__pstl"});
}

std::optional<std::string> find_thread_use(const Function& region, function_ref<bool(const Function&)> is_boundary) {
  std::optional<std::string> use;
  SetVector<const Function*> reached;
  reached.insert(&region);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    // Lambent's own code asks for the number of threads, and the standard library's may lock.
    bool is_users = !is_library_function(*reached[next]);
    for (const Instruction& instruction : instructions(*reached[next])) {
      if (is_users && !use) use = check_thread_use(instruction);
      for (const Value* operand : instruction.operands())
        if (const Function* callee = function_of(*operand); callee && !callee->isDeclaration() && !is_boundary(*callee))
          reached.insert(callee);
    }
  }
  return use;
}

}  // namespace lambent::compiler
