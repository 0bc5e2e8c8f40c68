#include "backends/opencl/source/names.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

// Keywords, types without their vector lengths, predefined macros, and the built-in functions that kernels may call.
constexpr StringLiteral reserved_words =
    "asm auto break case const constant continue default defined do else enum extern false for generic global goto if "
    "inline kernel local main pipe private read_only read_write register restrict return signed sizeof static struct "
    "switch true typedef typeof uniform union unsigned vec_step void volatile while write_only complex imaginary "
    "linux unix i386 kernel_exec printf barrier mem_fence get_global_id get_group_id get_local_id "
    "abs add_sat clz max min mul_hi popcount rotate sub_sat isinf isnan islessgreater isordered isunordered "
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs floor fma "
    "fmax fmin fmod hypot ilogb ldexp lgamma log log10 log1p log2 logb nextafter pow pown remainder rint round sin "
    "sinh "
    "sqrt tan tanh tgamma trunc";
constexpr StringLiteral type_names =
    "bool char double float half int long quad short uchar uint ulong ulonglong ushort";

// What Clang calls its temporaries. It numbers them, which says nothing to a reader.
constexpr StringLiteral temporaries =
    "add and arrayidx call cmp cond conv dec div idxprom inc incdec mul neg or rem retval shl shr spec sub tobool xor";

StringSet<> words_of(StringRef text) {
  StringSet<> words;
  for (StringRef word : split(text, ' ')) words.insert(word);
  return words;
}

bool is_identifier_part(char c) { return isAlnum(c) || c == '_'; }

bool is_reserved(StringRef name) {
  static const StringSet<> words = words_of(reserved_words);
  static const StringSet<> types = words_of(type_names);
  bool may_be_macro = name.size() > 2 && isUpper(name[0]) && (isUpper(name[1]) || name[1] == '_');
  return may_be_macro || words.contains(name) || types.contains(name.rtrim("0123456789x")) || name.ends_with("_t") ||
         any_of(ArrayRef<StringRef>{"as_", "atom_", "atomic_", "cl_", "cles_", "memory_order", "memory_scope",
                                    "sub_group_"},
                [&](StringRef prefix) { return name.starts_with(prefix); });
}

std::string identifier_from(StringRef hint) {
  std::string name;
  for (char c : hint) {
    if (isAlnum(c))
      name += c;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  if (!name.empty() && name.back() == '_') name.pop_back();
  if (name.empty() || isDigit(name[0])) name.insert(0, "t");
  return is_reserved(name) ? name + "_" : name;
}

}  // namespace

std::string Names::claim(StringRef hint) {
  std::string stem = identifier_from(hint);
  std::string name = stem;
  while (!claims_.try_emplace(name, 1).second) name = stem + (stem.back() == '_' ? "" : "_") + utostr(++claims_[stem]);
  return name;
}

StringRef plain_name(StringRef name) {
  static const StringSet<> numbered = words_of(temporaries);
  name = name.split('.').first;
  StringRef stem = name.rtrim("0123456789");
  return numbered.contains(stem) ? stem : name;
}

void for_each_identifier(StringRef source, function_ref<void(StringRef)> visit) {
  while (!(source = source.drop_until(is_identifier_part)).empty()) {
    StringRef word = source.take_while(is_identifier_part);
    if (!isDigit(word[0])) visit(word);
    source = source.drop_front(word.size());
  }
}

}  // namespace lambent::compiler::opencl
