#include "link/program.hpp"

#include "ir/pass_runner.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/IPO/FunctionImport.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// The source file that people put beside a header, or in a folder beside the header's.
std::optional<std::string> find_source_of(StringRef header) {
  StringRef folder = sys::path::parent_path(header);
  for (StringRef nearby : {"", "../src", "../../src"})
    for (StringRef extension : {".cpp", ".cc", ".cxx", ".c"}) {
      SmallString<128> path(folder);
      sys::path::append(path, nearby, sys::path::stem(header) + extension);
      sys::path::remove_dots(path, /*remove_dot_dot=*/true);
      if (path != header && sys::fs::exists(path)) return path.str().str();
    }
  return std::nullopt;
}

Error add_called_code(Module& kept, const LinkInputs& inputs) {
  auto drop_overridden = [&](Module& module, const LinkInput* input) {
    for (Function& function : module)
      if (function.isInterposable() && (!input || inputs.owner_of(function.getName()) != input)) function.deleteBody();
  };
  drop_overridden(kept, nullptr);
  for (StringSet<> sought;;) {
    SetVector<const LinkInput*> owners;
    for (const GlobalValue& value : kept.global_values())
      if (value.isDeclaration() && sought.insert(value.getName()).second)
        if (const LinkInput* owner = inputs.owner_of(value.getName()); owner && !owner->code.empty())
          owners.insert(owner);
    if (owners.empty()) return Error::success();
    for (const LinkInput* owner : owners)
      for (const KeptCode& code : owner->code) {
        std::unique_ptr<Module> module;
        Error error = getLazyBitcodeModule(code.bitcode, kept.getContext()).moveInto(module);
        if (!error) error = module->materializeMetadata();
        if (error) return createFileError(owner->name, std::move(error));
        drop_overridden(*module, owner);
        drop_entries(*module);
        if (Linker::linkModules(kept, std::move(module), Linker::LinkOnlyNeeded))
          return createStringError("the code of " + owner->name + " does not fit that of the other files");
      }
  }
}

}  // namespace

Expected<std::unique_ptr<Module>> load_program(const KeptCode& code, const LinkInputs& inputs, LLVMContext& context) {
  std::unique_ptr<Module> program;
  if (Error error = parseBitcodeFile(code.bitcode, context).moveInto(program))
    return createFileError(code.bitcode.getBufferIdentifier(), std::move(error));
  if (Error error = add_called_code(*program, inputs)) return error;
  return program;
}

Complaint explain_missing(StringRef symbol, const CaptureTree& tree, const LinkInputs& inputs) {
  StringRef header = tree.headers.contains(symbol.str()) ? StringRef(tree.headers.at(symbol.str())) : "";
  std::string calls = "calls '" + short_name(symbol) + "', ";
  const LinkInput* owner = inputs.owner_of(symbol);
  if (!owner) {
    std::optional<std::string> source = header.empty() ? std::nullopt : find_source_of(header);
    return {calls + "which no file of this link defines",
            source           ? "add " + *source
            : header.empty() ? "add the file that does"
                             : "add the file that defines what " + header.str() + " declares"};
  }
  if (owner->is_shared_library)
    return {calls + "which is in the shared library " + owner->name,
            "call it before the launch, or compile its source with lambent-c++ and link that statically"};
  return {calls + "which is in " + owner->name + ", and this lambent-c++ did not compile that",
          "compile " + (owner->source.empty() ? "its source" : owner->source) +
              " with lambent-c++; in CMake, give it to lambent_enable"};
}

void keep_only_descriptors(Module& kept, ArrayRef<std::pair<Function*, Constant*>> descriptors) {
  for (GlobalValue* value : to_vector(make_pointer_range(kept.global_values()))) {
    if (value->hasLocalLinkage() || is_contained(make_second_range(descriptors), value)) continue;
    value->setDSOLocal(!value->hasDefaultVisibility());
    if (!value->isDeclaration() && !convertToDeclaration(*value)) value->eraseFromParent();
  }
  for (auto [entry, constant] : descriptors) {
    auto* descriptor = cast<GlobalVariable>(constant);
    descriptor->takeName(entry);
    descriptor->setLinkage(GlobalValue::ExternalLinkage);
    descriptor->setVisibility(GlobalValue::HiddenVisibility);
  }
  PassRunner().run(kept, "globaldce");
  StripDebugInfo(kept);
  for (NamedMDNode& metadata : make_early_inc_range(kept.named_metadata())) metadata.eraseFromParent();
}

}  // namespace lambent::compiler
