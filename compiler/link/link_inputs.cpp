#include "link/link_inputs.hpp"

#include "common/link_step.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>

namespace lambent::compiler {

using namespace llvm;

std::optional<LinkInputs> LinkInputs::named_by(Module& request) {
  NamedMDNode* list = request.getNamedMetadata(detail::link_inputs_metadata);
  if (!list) return std::nullopt;
  SmallVector<StringRef> trace;
  for (const MDOperand& line : list->getOperand(0)->operands()) trace.push_back(cast<MDString>(line)->getString());
  return LinkInputs(trace, request.getContext());
}

std::vector<KeptCode> LinkInputs::code_with_kernels() const {
  std::vector<KeptCode> found;
  for (const LinkInput& input : inputs_)
    copy_if(input.code, std::back_inserter(found), std::mem_fn(&KeptCode::has_kernels));
  return found;
}

LinkInputs::LinkInputs(ArrayRef<StringRef> trace, LLVMContext& context) : context_(context) {
  for (StringRef line : SetVector<StringRef>(trace.begin(), trace.end())) {
    line.consume_front("trace: ");  // mold's
    if (std::optional<MemoryBufferRef> file = open(line)) {
      add(*file, line.str());
    } else if (line.consume_front("(")) {  // GNU ld writes (archive)member, and the others archive(member)
      auto [archive, member] = line.rsplit(')');
      add_members(archive, member, (archive + "(" + member + ")").str());
    } else if (line.ends_with(")")) {
      auto [archive, member] = line.drop_back().rsplit('(');
      add_members(archive, member, line.str());
    }
  }
}

const LinkInput* LinkInputs::owner_of(StringRef symbol) const {
  auto found = definitions_.find(symbol);
  return found != definitions_.end() ? found->second.input : nullptr;
}

std::optional<MemoryBufferRef> LinkInputs::open(StringRef path) {
  auto [file, is_new] = files_.try_emplace(path);
  if (is_new)
    if (auto contents = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false))
      file->second = std::move(*contents);
  return file->second ? std::optional(file->second->getMemBufferRef()) : std::nullopt;
}

void LinkInputs::add_members(StringRef path, StringRef member, const std::string& name) {
  std::optional<MemoryBufferRef> file = open(path);
  std::unique_ptr<object::Binary>& binary = archives_[path];
  if (file && !binary) consumeError(object::createBinary(*file).moveInto(binary));
  const auto* archive = dyn_cast_or_null<object::Archive>(binary.get());
  if (!archive) return;
  Error error = Error::success();
  for (const object::Archive::Child& child : archive->children(error))
    if (expectedToOptional(child.getName()) == member)
      if (std::optional<MemoryBufferRef> contents = expectedToOptional(child.getMemoryBufferRef()))
        add(*contents, name);
  consumeError(std::move(error));
}

void LinkInputs::add(MemoryBufferRef contents, const std::string& name) {
  LinkInput& input = inputs_.emplace_back(LinkInput{name, ""});
  if (std::unique_ptr<Module> module; !errorToBool(getLazyBitcodeModule(contents, context_).moveInto(module))) {
    input.source = module->getSourceFileName();
    for (const GlobalValue& value : module->global_values()) {
      if (!value.isDeclarationForLinker() && !value.hasLocalLinkage())
        define(value.getName(), value.isWeakForLinker(), input);
      if (const auto* variable = dyn_cast<GlobalVariable>(&value);
          variable && variable->getSection() == kept_code_section)
        input.code = split_kept_code(
            sections_.emplace_back(cast<ConstantDataArray>(variable->getInitializer())->getRawDataValues()),
            input.name);
    }
    return;
  }

  std::optional<std::unique_ptr<object::ObjectFile>> file =
      expectedToOptional(object::ObjectFile::createObjectFile(contents));
  const auto* elf = file ? dyn_cast<object::ELFObjectFileBase>(file->get()) : nullptr;
  if (!elf) return;
  input.is_shared_library = !elf->isRelocatableObject();
  for (const object::ELFSymbolRef& symbol :
       input.is_shared_library ? elf->getDynamicSymbolIterators() : elf->symbols()) {
    StringRef text = expectedToOptional(symbol.getName()).value_or("");
    std::uint32_t flags = expectedToOptional(symbol.getFlags()).value_or(0);
    if (symbol.getELFType() == ELF::STT_FILE) input.source = text;
    if ((flags & (object::SymbolRef::SF_Global | object::SymbolRef::SF_Undefined)) == object::SymbolRef::SF_Global)
      define(text, (flags & object::SymbolRef::SF_Weak) != 0, input);
  }
  for (const object::SectionRef& section : elf->sections())
    if (expectedToOptional(section.getName()) == StringRef(kept_code_section))
      append_range(input.code, split_kept_code(expectedToOptional(section.getContents()).value_or(""), input.name));
}

void LinkInputs::define(StringRef symbol, bool is_weak, const LinkInput& input) {
  int strength = input.is_shared_library ? 0 : is_weak ? 1 : 2;
  auto [known, is_new] = definitions_.try_emplace(symbol, Definition{&input, strength});
  if (!is_new && strength > known->second.strength) known->second = {&input, strength};
}

}  // namespace lambent::compiler
