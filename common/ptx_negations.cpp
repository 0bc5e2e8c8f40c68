#include "common/ptx_negations.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace lambent::detail {
namespace {

using RegisterNames = std::vector<std::string_view>;

// Those of 16 and 32 bits, such as %rs1 and %r2.
RegisterNames narrow_registers(std::string_view text) {
  RegisterNames names;
  for (std::size_t at = 0; (at = text.find("%r", at)) != std::string_view::npos; ++at) {
    const std::size_t digits = at + (text.substr(at).starts_with("%rs") ? 3 : 2);
    const std::size_t end = std::min(text.find_first_not_of("0123456789", digits), text.size());
    if (end > digits) names.push_back(text.substr(at, end - at));
  }
  return names;
}

struct PtxInstruction {
  bool is(std::string_view name) const { return operation.starts_with(name); }
  bool is_extreme() const { return (is("min.") || is("max.")) && operation.find(".f") == std::string_view::npos; }
  // A choice after a comparison may be an extreme too.
  bool may_join(const PtxInstruction& inner) const {
    return inner.is_extreme() && (is("selp.") || is(inner.operation.substr(0, 4)));
  }

  std::string_view operation;  // such as max.s32
  std::string_view sources;
  std::size_t end;  // of its line
};

class Negations {
 public:
  explicit Negations(std::string_view ptx) {
    for (std::size_t start = 0, end = 0; start < ptx.size(); start = end + 1) {
      end = std::min(ptx.find('\n', start), ptx.size());
      read(ptx.substr(start, end - start), end);
    }
    for (const auto& [result, outer] : definitions_) {
      if (!outer.is_extreme() && !outer.is("selp.")) continue;
      for (const std::string_view operand : narrow_registers(outer.sources)) {
        std::set<std::string_view> seen;
        follow_chain(outer, operand, seen);
      }
    }
  }

  // Each register, with the end of the line that sets it.
  std::set<std::pair<std::size_t, std::string_view>> to_hide;

 private:
  void read(std::string_view line, std::size_t end) {
    const std::size_t first = line.find_first_not_of(" \t"), gap = line.find_first_of(" \t", first);
    const std::size_t comma = line.find(',', line.find('{') < line.find(',') ? line.find('}') : 0);
    if (comma == std::string_view::npos || gap > comma) return;
    for (const std::string_view result : narrow_registers(line.substr(gap, comma - gap)))
      definitions_.emplace(result, PtxInstruction{line.substr(first, gap - first), line.substr(comma + 1), end});
  }

  void for_each_definition(std::string_view name, auto visit) const {
    for (auto [each, end] = definitions_.equal_range(name); each != end; ++each) visit(each->second);
  }

  void follow_chain(const PtxInstruction& outer, std::string_view name, std::set<std::string_view>& seen) {
    if (!seen.insert(name).second) return;
    for_each_definition(name, [&](const PtxInstruction& inner) {
      for (const std::string_view source : narrow_registers(inner.sources))
        if (inner.is("mov.") || inner.is("cvt.")) follow_chain(outer, source, seen);
      if (!outer.may_join(inner)) return;
      follow(inner.sources, false);
      follow(outer.sources, false);
    });
  }

  // When ptxas unrolls a loop, `k - p` or `k * p` may become `-p`.
  void follow(std::string_view operands, bool may_be_negated) {
    for (const std::string_view name : narrow_registers(operands)) {
      if (!followed_.emplace(name, may_be_negated).second) continue;
      for_each_definition(name, [&](const PtxInstruction& each) {
        if (each.is("neg.") || (may_be_negated && (each.is("ld.param") || each.is("ld.const"))))
          to_hide.emplace(each.end, name);
        if (each.is("mov.") || each.is("cvt.") || each.is("add.") || each.is("sub."))
          follow(each.sources, may_be_negated);
        if (each.is("sub.")) follow(each.sources.substr(each.sources.find(',') + 1), true);
        if (each.is("mul.") || each.is("mad.")) follow(each.sources, true);
      });
    }
  }

  std::multimap<std::string_view, PtxInstruction> definitions_;
  std::set<std::pair<std::string_view, bool>> followed_;
};

std::string unchanging_permutation(const std::string& name) {
  if (!name.starts_with("%rs")) return "\n\tprmt.b32 \t" + name + ", " + name + ", 0, 0x3210;";
  return "\n\t{ .reg .b32 tmp; cvt.u32.u16 tmp, " + name + "; prmt.b32 tmp, tmp, 0, 0x3210; cvt.u16.u32 " + name +
         ", tmp; }";
}

}  // namespace

std::string hide_negations(std::string_view ptx) {
  if (ptx.find("min.") == std::string_view::npos && ptx.find("max.") == std::string_view::npos) return std::string(ptx);
  const Negations negations(ptx);
  std::string result;
  std::size_t copied = 0;
  for (const auto& [end, name] : negations.to_hide) {
    result += ptx.substr(copied, end - copied);
    result += unchanging_permutation(std::string(name));
    copied = end;
  }
  return result += ptx.substr(copied);
}

}  // namespace lambent::detail
