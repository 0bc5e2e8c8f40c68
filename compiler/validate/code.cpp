#include "validate/code.hpp"

#include "extract/faults.hpp"
#include "extract/host_code.hpp"
#include "extract/printing.hpp"
#include "ir/access.hpp"
#include "ir/builtins.hpp"
#include "ir/math_functions.hpp"
#include "versions/llvm.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral heap_advice = "a kernel has no heap, so use std::array, or a container made before the launch";

constexpr StringLiteral vector_advice =
    "if a library chose it, turn that library's SIMD code off, for Eigen with -DEIGEN_DONT_VECTORIZE";

bool is_portable(const IntrinsicInst& call) {
  if (isa<MemIntrinsic, MinMaxIntrinsic, BinaryOpIntrinsic>(call)) return true;
  switch (call.getIntrinsicID()) {
    case Intrinsic::abs:
    case Intrinsic::bitreverse:
    case Intrinsic::bswap:
    case Intrinsic::ctlz:
    case Intrinsic::ctpop:
    case Intrinsic::cttz:
    case Intrinsic::fmuladd:
    case Intrinsic::fshl:
    case Intrinsic::fshr:
    case Intrinsic::is_fpclass:
    case Intrinsic::maximum:
    case Intrinsic::minimum:
    case Intrinsic::powi:
    case Intrinsic::ptrmask:
    case Intrinsic::scmp:
    case Intrinsic::ucmp:
    case Intrinsic::assume:
    // These also come as vectors, where math_function_of does not see them.
    case Intrinsic::ceil:
    case Intrinsic::copysign:
    case Intrinsic::fabs:
    case Intrinsic::floor:
    case Intrinsic::fma:
    case Intrinsic::maxnum:
    case Intrinsic::minnum:
    case Intrinsic::rint:
    case Intrinsic::sqrt:
    case Intrinsic::trunc: return true;
    default: return false;
  }
}

bool is_one_of(StringRef name, std::initializer_list<StringRef> prefixes, std::initializer_list<StringRef> names) {
  return is_contained(names, name) || any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

bool allocates(StringRef symbol) {
  return is_one_of(symbol, {"_Znw", "_Zna"}, {"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign"});
}

bool frees(StringRef symbol) { return is_one_of(symbol, {"_Zdl", "_Zda"}, {"free"}); }

bool does_io(StringRef symbol) {
  return symbol.contains("printf") || symbol.contains("scanf") || symbol.contains("basic_ostream") ||
         is_one_of(symbol, {"_ZNSo", "_ZNSi"}, {"fputs", "fwrite", "fread", "fopen", "fflush"});
}

bool is_in_c_library(StringRef symbol) {
  static const TargetLibraryInfoImpl library = unknown_library();
  LibFunc known{};
  return library.getLibFunc(symbol, known) || symbol.starts_with("__");
}

std::optional<Complaint> complain_of_undefined(StringRef symbol, const MissingFunction& missing) {
  std::string name = short_name(symbol);
  if (symbol == catch_marker)
    return Complaint{"is inside a try block that catches", "catch lambent::kernel_error around the launch instead"};
  if (allocates(symbol)) return Complaint{"allocates memory", heap_advice.str()};
  if (frees(symbol)) return Complaint{"frees memory", heap_advice.str()};
  if (does_io(symbol))
    return Complaint{"does input or output", "use std::printf, or store the values and write them after the launch"};
  if (is_one_of(symbol, {"__cxa_guard"}, {"__cxa_atexit"}))
    return Complaint{"uses a static variable that is initialised at run time", "make it constexpr, or capture it"};
  if (symbol == "__dynamic_cast") return Complaint{"uses dynamic_cast", "use std::variant or a template instead"};
  if (symbol == "__errno_location") return Complaint{"uses errno", "test the result instead, as with std::isfinite"};
  if (is_one_of(symbol, {}, {"rand", "random", "drand48", "srand"}))
    return Complaint{"calls '" + name + "', whose state is shared", "give each item its own generator from <random>"};
  if (symbol.starts_with("__atomic_"))
    return Complaint{"uses an atomic of more than 8 bytes", "use 32- or 64-bit atomics"};
  if (symbol.starts_with("_ZT") && symbol.size() > 3 && (symbol[3] == 'W' || symbol[3] == 'H'))
    return Complaint{"uses a thread_local variable", "copy it to a local variable before the launch"};
  if (is_one_of(symbol, {"pthread_mutex", "pthread_rwlock", "pthread_spin", "__kmpc_critical", "__kmpc_end_critical"},
                {}))
    return Complaint{"takes a lock", "use an atomic update, or a reduction"};
  if (is_one_of(symbol, {"omp_", "__kmpc_", "pthread_"}, {}))
    return Complaint{"depends on the host's threads, through '" + name + "'", "let it depend only on its index"};
  if (is_one_of(name, {},
                {"lambent::detail::launch", "lambent::default_queue", "lambent_descriptor_of", "lambent_has_kernels"}))
    return Complaint{"starts a launch of its own", "write a loop, or give the outer range another dimension"};
  if (StringRef(name).starts_with("lambent") || StringRef(name).starts_with("std::") || is_in_c_library(symbol))
    return Complaint{"calls '" + name + "', which works only on the host", "call it before or after the launch"};
  return missing(symbol);
}

std::optional<Complaint> check_call(const CallBase& call, Extractor& extractor, const MissingFunction& missing) {
  if (call.isInlineAsm()) return Complaint{"uses inline assembly", ("write it in C++; " + vector_advice).str()};
  const Function* callee = call.getCalledFunction();
  if (!callee)
    return Complaint{"calls a virtual function or a function pointer that is chosen at run time",
                     "use a lambda, a template parameter or std::variant, or mark the class final"};
  if (is_fault(call) || is_print_marker(call) || math_function_of(call) || builtin_of(call) != Builtin::none)
    return std::nullopt;

  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&call)) {
    if (is_portable(*intrinsic)) return std::nullopt;
    if (intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address)
      return Complaint{"uses the thread_local variable '" + demangle(call.getArgOperand(0)->getName()) + "'",
                       "copy it to a local variable before the launch"};
    if (isa<ConstrainedFPIntrinsic>(intrinsic))
      return Complaint{"needs the floating-point environment",
                       "compile this file without -frounding-math, -ftrapping-math and -ffp-model=strict"};
    return Complaint{("uses the processor-specific operation " + callee->getName()).str(),
                     ("write it in plain C++; " + vector_advice).str()};
  }
  if (!extractor.has_definition(*callee)) return complain_of_undefined(callee->getName(), missing);
  if (callee->isVarArg())
    return Complaint{"calls '" + short_name(callee->getName()) + "', which takes a C-style ... list",
                     "use a variadic template"};
  return Complaint{"calls '" + short_name(callee->getName()) + "' recursively",
                   "rewrite the recursion as a loop, with a std::array for its stack if it needs one"};
}

std::optional<Complaint> check_type(Type* type) {
  if (type->isX86_FP80Ty() || type->isFP128Ty())
    return Complaint{"computes with long double", "use double, and no L suffix on constants"};
  if (type->isFloatingPointTy() && !type->isFloatTy() && !type->isDoubleTy())
    return Complaint{"computes with a floating-point type other than float and double", "convert it before the launch"};
  if (type->isIntegerTy() && type->getIntegerBitWidth() > 128)
    return Complaint{"computes with an integer of more than 128 bits", "use an array of 64-bit words"};
  for (Type* part : type->subtypes())
    if (auto complaint = check_type(part)) return complaint;
  return std::nullopt;
}

std::optional<Complaint> check(Instruction& instruction, Extractor& extractor, const MissingFunction& missing) {
  if (auto complaint = check_type(instruction.getType())) return complaint;
  for (const Value* operand : instruction.operands())
    if (auto complaint = check_type(operand->getType())) return complaint;
  if (const auto* call = dyn_cast<CallBase>(&instruction)) return check_call(*call, extractor, missing);
  if (const auto* slot = dyn_cast<AllocaInst>(&instruction); slot && !slot->isStaticAlloca())
    return Complaint{"declares an array of run-time size", "give it a constant size"};
  if (isa<IndirectBrInst>(instruction)) return Complaint{"uses a computed goto", "use a switch"};
  for (const Access& access : accesses_of(instruction))
    if (instruction.isAtomic() && access.size > 8)
      return Complaint{"uses an atomic of more than 8 bytes", "use 32- or 64-bit atomics"};
  return std::nullopt;
}

bool calls(const Instruction& instruction, bool (*matches)(StringRef)) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call && matches(call->getCalledOperand()->getName());
}

}  // namespace

void validate_code(Function& entry, Extractor& extractor, const MissingFunction& missing, Diagnostics& diagnostics) {
  // A destructor's `delete` is no second mistake.
  bool has_allocation = any_of(instructions(entry), [](const Instruction& each) { return calls(each, allocates); });
  for (Instruction& instruction : instructions(entry))
    if (!(has_allocation && calls(instruction, frees)))
      if (std::optional<Complaint> complaint = check(instruction, extractor, missing))
        diagnostics.report(instruction, complaint->what, complaint->advice);
}

bool calls_other_files(Function& entry, Extractor& extractor) {
  bool found = false;
  MissingFunction note = [&](StringRef) { return found = true, std::nullopt; };
  for (Instruction& instruction : instructions(entry))
    if (const auto* call = dyn_cast<CallBase>(&instruction)) check_call(*call, extractor, note);
  return found;
}

}  // namespace lambent::compiler
