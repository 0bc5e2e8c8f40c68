#include "extract/printing.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral marker_name = "lambent.print";

// The letters of detail::print_site that `format` asks for, with d for either floating type. Empty if it has %n or the
// like.
std::optional<std::string> wanted_arguments(StringRef format) {
  std::string letters;
  while (!(format = format.drop_until([](char letter) { return letter == '%'; })).empty()) {
    StringRef options =
        format.drop_front().take_while([](char letter) { return StringRef("-+ #0123456789.*hljzt").contains(letter); });
    format = format.drop_front(1 + options.size());
    if (format.empty()) return std::nullopt;
    letters.append(options.count('*'), 'i');
    bool is_long = options.find_first_of("ljzt") != StringRef::npos;
    char conversion = format.front();
    format = format.drop_front();
    if (StringRef("diouxX").contains(conversion))
      letters += is_long ? 'l' : 'i';
    else if (StringRef("fFeEgGaA").contains(conversion))
      letters += 'd';
    else if (conversion == 'p')
      letters += 'l';
    else if ((conversion == 'c' || conversion == 's') && !is_long)
      letters += conversion == 'c' ? 'i' : 's';
    else if (conversion != '%')
      return std::nullopt;
  }
  return letters;
}

class PrintMarker {
 public:
  explicit PrintMarker(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void mark(CallInst& call) {
    StringRef name = call.getCalledOperand()->getName();
    unsigned first = call.getFunctionType()->isVarArg() ? call.getFunctionType()->getNumParams() : 0;
    StringRef format = name == "puts" ? "%s\n" : "%c";
    if (first > 0 && !getConstantStringInfo(call.getArgOperand(first - 1), format))
      return diagnostics_.report(call, "calls printf with a format that is not a string literal",
                                 "write the format in the call");
    if (!call.use_empty())
      return diagnostics_.report(call, "uses the result of " + name, "the text is formatted later, so ignore it");
    std::optional<std::string> letters = wanted_arguments(format);
    if (!letters || letters->size() > call.arg_size() - first)
      return diagnostics_.report(call, "calls printf with a format that it cannot follow",
                                 "give each conversion its argument, and use no %n, %L or wide characters");

    IRBuilder<> builder(&call);
    SmallVector<Value*> words{nullptr};
    for (auto [letter, argument] : zip(*letters, drop_begin(call.args(), first))) {
      words.push_back(to_word(builder, argument, letter));
      if (words.back()) continue;
      if (letter == 's')
        return diagnostics_.report(call, "prints a string that is not a literal", "print its characters with %c");
      return diagnostics_.report(call, "calls printf with an argument that does not match its conversion",
                                 "use %d for int, %ld or %zu for 64 bits, and %g for float and double");
    }
    words[0] = builder.getInt64(add_site(format, letters));
    sites_.back().is_error = prints_error(call);
    auto* stream = sites_.back().is_error ? cast<Instruction>(call.getArgOperand(0)) : nullptr;
    builder.CreateCall(call.getModule()->getOrInsertFunction(marker_name, FunctionType::get(builder.getVoidTy(), true)),
                       words);
    call.eraseFromParent();
    if (stream && stream->use_empty()) stream->eraseFromParent();
  }

  std::vector<PrintSite> take_sites() { return std::move(sites_); }

 private:
  std::size_t add_site(StringRef text, std::optional<std::string> arguments) {
    sites_.push_back({text.str(), std::move(arguments)});
    return sites_.size() - 1;
  }

  Value* string_number(IRBuilder<>& builder, Value* string) {
    if (StringRef text; getConstantStringInfo(string, text)) return builder.getInt64(add_site(text, std::nullopt));
    auto* choice = dyn_cast<SelectInst>(string);
    Value* first = choice ? string_number(builder, choice->getTrueValue()) : nullptr;
    Value* second = first ? string_number(builder, choice->getFalseValue()) : nullptr;
    return second ? builder.CreateSelect(choice->getCondition(), first, second) : nullptr;
  }

  Value* to_word(IRBuilder<>& builder, Value* argument, char& letter) {
    Type* type = argument->getType();
    if (letter == 's') return type->isPointerTy() ? string_number(builder, argument) : nullptr;
    if (letter == 'd' && type->isDoubleTy()) {
      // C's promotion is undone, so that a kernel of floats needs no double.
      auto* promotion = dyn_cast<FPExtInst>(argument);
      if (!promotion || !promotion->getSrcTy()->isFloatTy())
        return builder.CreateBitCast(argument, builder.getInt64Ty());
      letter = 'f';
      return builder.CreateZExt(builder.CreateBitCast(promotion->getOperand(0), builder.getInt32Ty()),
                                builder.getInt64Ty());
    }
    if (letter == 'l' && type->isPointerTy()) return builder.CreatePtrToInt(argument, builder.getInt64Ty());
    // %d of a size_t is common, and harmless on the host.
    bool fits = (letter == 'i' && type->isIntegerTy(32)) || (letter != 'd' && type->isIntegerTy(64));
    return fits ? builder.CreateZExt(argument, builder.getInt64Ty()) : nullptr;
  }

  Diagnostics& diagnostics_;
  std::vector<PrintSite> sites_;
};

void lower(CallInst& marker, Value* record) {
  IRBuilder<> builder(&marker);
  auto only_if_below = [&](Value* words, std::uint32_t limit) {
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateICmpULT(words, builder.getInt32(limit)),
                                                     builder.GetInsertPoint(), false));
  };
  Value* counter = builder.CreatePtrAdd(record, builder.getInt64(offsetof(detail::fault_record, printed_words)));
  // Once the record is full, the counter stops, and so cannot wrap.
  LoadInst* so_far = builder.CreateAlignedLoad(builder.getInt32Ty(), counter, Align(4));
  so_far->setAtomic(AtomicOrdering::Monotonic);
  only_if_below(so_far, detail::print_capacity + 1);
  Value* start = builder.CreateAtomicRMW(AtomicRMWInst::Add, counter, builder.getInt32(marker.arg_size()), Align(4),
                                         AtomicOrdering::Monotonic);
  Value* words = builder.CreatePtrAdd(record, builder.getInt64(sizeof(detail::fault_record)));
  words = builder.CreateGEP(builder.getInt64Ty(), words, builder.CreateZExt(start, builder.getInt64Ty()));
  for (auto [position, word] : enumerate(marker.args())) {
    if (position == 0) only_if_below(start, detail::print_capacity);
    if (position == 1) only_if_below(start, detail::print_capacity - marker.arg_size() + 1);
    builder.CreateStore(word, builder.CreateConstGEP1_64(builder.getInt64Ty(), words, position));
  }
  marker.eraseFromParent();
}

StringRef callee_name(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

}  // namespace

bool is_printf(StringRef symbol) { return is_contained({"printf", "__printf_chk", "puts", "putchar"}, symbol); }
bool calls_printf(const Instruction& instruction) { return is_printf(callee_name(instruction)); }
bool prints_error(const Instruction& instruction) {
  if (!is_contained({"fprintf", "__fprintf_chk"}, callee_name(instruction))) return false;
  const Value* variable = getLoadStorePointerOperand(instruction.getOperand(0));
  return isa_and_nonnull<GlobalVariable>(variable) && variable->getName() == "stderr";
}
bool is_print_marker(const Instruction& instruction) { return callee_name(instruction) == marker_name; }

std::vector<PrintSite> mark_prints(Function& entry, Diagnostics& diagnostics) {
  PrintMarker marker(diagnostics);
  for (Instruction& instruction : make_early_inc_range(instructions(entry)))
    if (calls_printf(instruction) || prints_error(instruction)) marker.mark(cast<CallInst>(instruction));
  return marker.take_sites();
}

void lower_prints(Function& item, Value* record) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(item))))
    if (is_print_marker(*instruction)) lower(*cast<CallInst>(instruction), record);
}

}  // namespace lambent::compiler
