#include "backends/ptx/ptxas_faults.hpp"

#include "common/ptx_negations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

// LLVM takes the upper half of a word by unpacking it. If a signed 16-bit load has filled the word, ptxas then reads
// the next two bytes of memory instead of the sign.
std::string shift_for_upper_half(StringRef line) {
  static const Regex upper(R"((\{ \.reg \.b16 tmp; )?mov\.b32[[:space:]]+\{(tmp|_), (%rs[0-9]+)\}, (%r[0-9]+);( \})?)");
  static const Regex both(R"(mov\.b32[[:space:]]+\{(%rs[0-9]+), (%rs[0-9]+)\}, (%r[0-9]+);)");
  if (line.contains("{%rs"))
    return both.sub(R"({ .reg .b32 tmp; cvt.u16.u32 \1, \3; shr.u32 tmp, \3, 16; cvt.u16.u32 \2, tmp; })", line);
  if (line.contains("{tmp,") || line.contains("{_,"))
    return upper.sub(R"({ .reg .b32 tmp; shr.u32 tmp, \4, 16; cvt.u16.u32 \3, tmp; })", line);
  return line.str();
}

unsigned register_bits(StringRef operand) {
  return operand.starts_with("%rs") ? 16 : operand.starts_with("%rd") ? 64 : operand.starts_with("%r") ? 32 : 0;
}

// Newer versions of LLVM keep floats in untyped registers. For a store of the low bits of one, ptxas converts the
// number to an integer.
std::string retype_narrowing_store(StringRef line) {
  static const Regex store(R"(^(.*st\.[^[:space:]]*)b(8|16|32)[[:space:]]+(\[.*\]), \{?([^{}]*)\}?;$)");
  SmallVector<StringRef> parts;
  if (!store.match(line, &parts)) return line.str();
  std::string copies;
  SmallVector<std::string> sources;
  for (StringRef source : split(parts[4], ", ")) {
    sources.push_back(source.str());
    if (register_bits(source) <= std::stoul(parts[2].str())) continue;
    sources.back() = "tmp" + utostr(sources.size());
    copies += formatv(".reg .u{0} {1}; mov.b{0} {1}, {2}; ", register_bits(source), sources.back(), source);
  }
  if (copies.empty()) return line.str();
  const std::string stored = sources.size() == 1 ? sources[0] : "{" + join(sources, ", ") + "}";
  return ("\t{ " + copies + parts[1].ltrim() + "u" + parts[2] + " " + parts[3] + ", " + stored + "; }").str();
}

}  // namespace

std::string avoid_ptxas_faults(StringRef text) {
  std::string result;
  for (StringRef line : split(text, '\n')) {
    result += line.ltrim().starts_with("st.") ? retype_narrowing_store(line) : shift_for_upper_half(line);
    result += '\n';
  }
  return detail::hide_negations(result);
}

}  // namespace lambent::compiler::ptx
