// Tells when two integers or addresses are the same, however they are spelt. Each is multiplied out in the wrapping
// arithmetic of its own width, so this needs none of the flags that the optimiser drops as it regroups sums.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>

#include <map>
#include <vector>

namespace lambent::compiler {

class Spellings {
 public:
  // Values that get the same number are equal. With `advanced`, it is the number for when that value is 1 more.
  unsigned number_of(const llvm::Value* value, const llvm::Value* advanced = nullptr);

 private:
  using Factors = std::vector<unsigned>;  // sorted
  using Sum = std::map<Factors, std::uint64_t>;

  unsigned intern(const std::vector<std::uint64_t>& key);
  unsigned intern(const Sum& sum, const llvm::Type* type);
  Sum sum_of(const llvm::Value* value, const llvm::Value* advanced, unsigned depth);
  std::optional<Sum> multiply_out(const llvm::Instruction& instruction, const llvm::Value* advanced, unsigned depth);
  unsigned factor_of(const llvm::Value* value, const llvm::Value* advanced, unsigned depth);

  std::map<std::vector<std::uint64_t>, unsigned> numbers_;
  llvm::DenseMap<std::pair<const llvm::Value*, const llvm::Value*>, Sum> sums_;
};

}  // namespace lambent::compiler
