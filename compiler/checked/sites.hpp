// Lists the places at which a checked kernel may report something, among the kernel's faults.
#pragma once

#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"

#include <llvm/IR/Constants.h>

#include <map>

namespace lambent::compiler {

class CheckedSites {
 public:
  CheckedSites(Interface& interface, const Diagnostics& diagnostics)
      : interface_(interface), diagnostics_(diagnostics) {}

  // Returns the number that fault_record::site would hold.
  llvm::ConstantInt* add(const llvm::Instruction& at, std::string what, detail::checked_site facts) {
    const llvm::DILocation* location = at.getDebugLoc().get();
    auto [entry, is_new] =
        numbers_.try_emplace({location, what, facts.unit, facts.dimension, facts.flags}, interface_.faults.size() + 1);
    if (is_new) interface_.faults.push_back({std::move(what), diagnostics_.user_place(location), facts});
    return llvm::ConstantInt::get(llvm::Type::getInt32Ty(at.getContext()), entry->second);
  }

  // Two barriers on one line are still two.
  llvm::ConstantInt* add_barrier(const llvm::Instruction& barrier) {
    return add(barrier, "barrier " + std::to_string(interface_.faults.size()), {});
  }

 private:
  Interface& interface_;
  const Diagnostics& diagnostics_;
  std::map<std::tuple<const llvm::DILocation*, std::string, std::int64_t, std::int32_t, std::uint32_t>, unsigned>
      numbers_;
};

}  // namespace lambent::compiler
