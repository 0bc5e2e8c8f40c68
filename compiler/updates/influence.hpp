// What follows, within an item, from the value that it finds at a place.
#pragma once

#include "updates/places.hpp"

#include <llvm/ADT/SetVector.h>

namespace lambent::compiler {

class Influence {
 public:
  Influence(llvm::ArrayRef<llvm::LoadInst*> loads, const Place& place, Places& places);

  llvm::SmallSetVector<llvm::Instruction*, 8> values;  // the loads, and all that is computed or chosen by them
  llvm::SmallSetVector<llvm::StoreInst*, 2> stores;    // to the place, of such a value or under such a test
  // For each block that such a test decides on, those tests.
  llvm::DenseMap<llvm::BasicBlock*, llvm::SmallVector<llvm::BranchInst*, 1>> deciders;
  bool escapes = false;           // it reaches anything but those stores
  bool mixes_iterations = false;  // a loop carries it to where the address is another

  bool has(const llvm::Value* value) const {
    return llvm::isa<llvm::Instruction>(value) &&
           values.contains(llvm::cast<llvm::Instruction>(const_cast<llvm::Value*>(value)));
  }

 private:
  void reach(llvm::Instruction& user);
  void reach_by_control(llvm::BranchInst& branch);
  void reach_effect(llvm::Instruction& effect);

  const Place& place_;
  Places& places_;
};

}  // namespace lambent::compiler
