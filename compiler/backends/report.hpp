// What -Rpass=lambent and `lambent show` say about a kernel's code.
#pragma once

#include "ir/line_tags.hpp"

#include <string>
#include <vector>

namespace lambent::compiler {

struct Remark {
  explicit Remark(std::string text, unsigned line_tag = 0) : text(std::move(text)), line_tag(line_tag) {}
  Remark(std::string text, const llvm::Instruction* about) : Remark(std::move(text), line_tag_of(*about)) {}
  bool operator==(const Remark&) const = default;

  std::string text;
  unsigned line_tag;  // see ir/line_tags.hpp
};

using Report = std::vector<Remark>;

}  // namespace lambent::compiler
