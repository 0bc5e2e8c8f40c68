// One file's unfinished kernels, with the code that they call in the other files of a link.
#pragma once

#include "link/link_inputs.hpp"
#include "validate/code.hpp"

namespace lambent::compiler {

// The file's code, with all that it calls and that the inputs have.
llvm::Expected<std::unique_ptr<llvm::Module>> load_program(const KeptCode& code, const LinkInputs& inputs,
                                                           llvm::LLVMContext& context);

// Why a function still has no definition.
Complaint explain_missing(llvm::StringRef symbol, const CaptureTree& tree, const LinkInputs& inputs);

// Gives each descriptor the name of its entry, and takes out all of the user's code and data that those do not own.
void keep_only_descriptors(llvm::Module& program,
                           llvm::ArrayRef<std::pair<llvm::Function*, llvm::Constant*>> descriptors);

}  // namespace lambent::compiler
