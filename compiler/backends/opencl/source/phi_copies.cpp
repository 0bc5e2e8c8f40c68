#include "backends/opencl/source/phi_copies.hpp"

#include <llvm/ADT/StringSet.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

struct Copy {
  std::string target;
  CType type;
  Expression value;
  StringSet<> reads = {};
};

}  // namespace

Statements write_phi_copies(const BasicBlock& from, const BasicBlock& to, ValueWriter& values, Names& names) {
  std::vector<Copy> pending;
  StringMap<unsigned> readers;
  for (const PHINode& phi : to.phis()) {
    if (phi.use_empty()) continue;
    CType type = values.type_of(&phi);
    Copy copy{values.variable(&phi), type, values.use_for(type, phi.getIncomingValueForBlock(&from))};
    if (copy.value.text == copy.target) continue;
    for_each_identifier(copy.value.text, [&](StringRef name) {
      if (name != copy.target && copy.reads.insert(name).second) ++readers[name];
    });
    pending.push_back(std::move(copy));
  }

  Statements statements;
  Statements deferred;
  while (!pending.empty()) {
    auto copy = find_if(pending, [&](const Copy& candidate) { return readers[candidate.target] == 0; });
    if (copy != pending.end()) {
      statements.push_back({Statement::Kind::simple, assignment(copy->target, copy->value)});
    } else {
      copy = pending.begin();
      std::string temporary = names.claim("next_" + copy->target);
      statements.push_back({Statement::Kind::simple, copy->type.name() + " " + temporary + " = " + copy->value.text});
      deferred.push_back({Statement::Kind::simple, copy->target + " = " + temporary});
    }
    for (StringRef name : copy->reads.keys()) --readers[name];
    pending.erase(copy);
  }
  append_range(statements, deferred);
  return statements;
}

}  // namespace lambent::compiler::opencl
