#include "link/kept_code.hpp"

#include "common/link_step.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral entries_metadata = "lambent.unfinished";

struct KeptCodeHeader {
  char magic[8] = {'L', 'M', 'B', 'T', 'C', 'O', 'D', 'E'};
  std::uint32_t version = detail::descriptor_version;
  std::uint32_t has_kernels = 0;
  std::uint64_t bytes = 0;

  // The part that is the same in all.
  StringRef start() const { return {magic, offsetof(KeptCodeHeader, has_kernels)}; }
};

bool may_be_used_by_other_files(const GlobalValue& value) {
  const auto* variable = dyn_cast<GlobalVariable>(&value);
  return !value.isDeclarationForLinker() && !value.isDiscardableIfUnused() && !isa<GlobalIFunc>(value) &&
         !value.getName().starts_with("llvm.") && value.getName() != "main" &&
         (!variable || (variable->isConstant() && !value.getName().starts_with("_ZT")));
}

// No kernel can launch another, and much code lies behind a launch.
bool starts_a_launch(const GlobalValue& value) {
  return value.getName().starts_with("_ZN7lambent") &&
         (value.getName().contains("12parallel_for") || value.getName().contains("13run_offloaded"));
}

// The host's optimiser makes a constant of it too.
bool is_never_changed(const GlobalVariable& variable) {
  GlobalStatus status;
  return variable.isConstant() ||
         (variable.hasLocalLinkage() && !variable.isThreadLocal() && !GlobalStatus::analyzeGlobal(&variable, status) &&
          status.StoredType == GlobalStatus::NotStored && !variable.getInitializer()->needsRelocation());
}

class CodeKeeper {
 public:
  explicit CodeKeeper(Module& host) : host_(host) {}

  std::vector<Constant*> run(ArrayRef<Entry> unfinished) {
    for (GlobalValue& value : host_.global_values())
      if (may_be_used_by_other_files(value)) reached_.insert(&value);
    for (const Entry& entry : unfinished) reached_.insert(entry.function);
    if (reached_.empty()) return {};
    for (std::size_t next = 0; next < reached_.size(); ++next) follow(*reached_[next]);

    kept_ = CloneModule(host_, copies_, [&](const GlobalValue* value) { return defined_.contains(value); });
    for (Constant* value : reached_)
      if (auto* variable = dyn_cast<GlobalVariable>(value)) refer_to_hosts(*variable);
    std::vector<Constant*> descriptors;
    for (const Entry& entry : unfinished) descriptors.push_back(add_entry(entry));
    tidy();
    embed(!unfinished.empty());
    appendToCompilerUsed(host_, must_stay_);
    return descriptors;
  }

 private:
  void follow(Constant& value) {
    auto add_operands = [&](User& user) {
      for (Value* operand : user.operands())
        if (isa_and_nonnull<GlobalValue, ConstantExpr, ConstantAggregate>(operand))
          reached_.insert(cast<Constant>(operand));
    };
    auto* global = dyn_cast<GlobalValue>(&value);
    auto* variable = dyn_cast<GlobalVariable>(&value);
    if (global && (global->isDeclaration() || isa<GlobalIFunc>(global) ||
                   (isa<GlobalAlias>(global) && !isa<Function>(global->getAliaseeObject())) ||
                   starts_a_launch(*global) || (variable && !is_never_changed(*variable))))
      return;
    if (global) defined_.insert(global);
    add_operands(value);
    if (auto* function = dyn_cast<Function>(&value))
      for (Instruction& instruction : instructions(*function)) add_operands(instruction);
  }

  const std::string& file_identity() {
    if (identity_.empty()) {
      std::string symbols = getUniqueModuleId(&host_);
      identity_ = symbols.empty() ? host_.getSourceFileName() + utohexstr(StructuralHash(host_, true)) : symbols;
      identity_ = utohexstr(MD5Hash(identity_));
    }
    return identity_;
  }

  // The symbol by which the descriptor of a kernel that is finished at the link can refer to it.
  std::string expose(GlobalValue& value) {
    if (!value.hasLocalLinkage()) {
      if (value.isDiscardableIfUnused() && !value.isDeclarationForLinker()) must_stay_.push_back(&value);
      return value.getName().str();
    }
    std::string name = (value.getName() + exposed_infix + file_identity()).str();
    if (!host_.getNamedValue(name))
      GlobalAlias::create(GlobalValue::ExternalLinkage, name, &value)->setVisibility(GlobalValue::HiddenVisibility);
    return name;
  }

  // A variable, or a constant that holds addresses, is the host's own. Other constants are copied.
  void refer_to_hosts(GlobalVariable& variable) {
    auto& copy = *cast<GlobalVariable>(copies_[&variable]);
    if (copy.hasInitializer() && !copy.getInitializer()->needsRelocation()) return copy.setConstant(true);
    // No kernel can use virtual tables, guards and the like.
    if (variable.isDeclaration() || variable.isThreadLocal() || variable.getName().starts_with("_ZT") ||
        variable.getName().starts_with("_ZG"))
      return;
    if (!variable.hasName()) variable.setName("constant");
    renamed_[variable.getName()] = expose(variable);
    copy.setName(renamed_[variable.getName()]);
    if (!variable.hasLocalLinkage()) return;
    copy.setLinkage(GlobalValue::ExternalLinkage);
    copy.setComdat(nullptr);
  }

  Constant* add_entry(const Entry& entry) {
    CaptureTree tree = entry.tree;
    for (auto& [symbol, global] : std::exchange(tree.globals, {}))
      tree.globals[renamed_.contains(symbol) ? renamed_[symbol] : symbol] = global;
    for (Shape& shape : tree.shapes)
      if (Function* lister = shape.finder ? host_.getFunction(shape.finder->lister) : nullptr) {
        shape.finder->lister = expose(*lister);
        listers_.insert(kept_->getOrInsertFunction(shape.finder->lister, lister->getFunctionType()).getCallee());
      }
    std::string identity = entry.function->getName().str() + (entry.function->hasLocalLinkage() ? file_identity() : "");
    std::string name = std::string(detail::unfinished_kernel_prefix) + utohexstr(MD5Hash(identity));
    auto& copy = *cast<Function>(copies_[entry.function]);
    copy.setName(name);
    copy.setLinkage(GlobalValue::InternalLinkage);
    copy.setComdat(nullptr);

    LLVMContext& context = host_.getContext();
    auto number = [&](std::uint64_t value) {
      return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), value));
    };
    kept_->getOrInsertNamedMetadata(entries_metadata)
        ->addOperand(MDNode::get(
            context, {MDString::get(context, name), MDString::get(context, to_json(tree)), number(entry.is_checked),
                      number(entry.is_at_o1), number(entry.counts.least), number(entry.counts.most)}));
    auto* descriptor = cast<GlobalVariable>(host_.getOrInsertGlobal(name, Type::getInt8Ty(context)));
    descriptor->setVisibility(GlobalValue::HiddenVisibility);
    return descriptor;
  }

  void tidy() {
    // The flags of different files need not agree.
    for (NamedMDNode& metadata : make_early_inc_range(kept_->named_metadata()))
      if (metadata.getName() != entries_metadata && metadata.getName() != "llvm.dbg.cu") metadata.eraseFromParent();
    kept_->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
    kept_->setModuleInlineAsm("");
    if (any_of(kept_->debug_compile_units(),
               [](const DICompileUnit* unit) { return unit->getEmissionKind() == DICompileUnit::FullDebug; }))
      stripNonLineTableDebugInfo(*kept_);
    for (GlobalIFunc& resolved : make_early_inc_range(kept_->ifuncs())) {
      Function* declaration =
          Function::Create(cast<FunctionType>(resolved.getValueType()), Function::ExternalLinkage, "", *kept_);
      declaration->takeName(&resolved);
      resolved.replaceAllUsesWith(declaration);
      resolved.eraseFromParent();
    }
    for (GlobalValue* value : to_vector(make_pointer_range(kept_->global_values())))
      if (value->isDeclaration() && value->use_empty() && !listers_.contains(value)) value->eraseFromParent();
  }

  void embed(bool has_kernels) {
    SmallString<0> bitcode;
    raw_svector_ostream stream(bitcode);
    WriteBitcodeToFile(*kept_, stream);
    KeptCodeHeader header{.has_kernels = has_kernels, .bytes = bitcode.size()};
    bitcode.insert(bitcode.begin(), reinterpret_cast<const char*>(&header), reinterpret_cast<const char*>(&header + 1));
    embedBufferInModule(host_, MemoryBufferRef(bitcode, ""), kept_code_section, Align(8));
  }

  Module& host_;
  SetVector<Constant*> reached_;
  DenseSet<const GlobalValue*> defined_;
  ValueToValueMapTy copies_;
  std::unique_ptr<Module> kept_;
  StringMap<std::string> renamed_;
  DenseSet<const Value*> listers_;
  SmallVector<GlobalValue*> must_stay_;
  std::string identity_;
};

}  // namespace

std::vector<Constant*> keep_code(Module& host, ArrayRef<Entry> unfinished) {
  TimeTraceScope timer("Lambent keeping code");
  return CodeKeeper(host).run(unfinished);
}

std::vector<KeptCode> split_kept_code(StringRef section, StringRef name) {
  std::vector<KeptCode> found;
  for (KeptCodeHeader header;;) {
    section = section.substr(section.find(KeptCodeHeader().start()));
    if (section.size() < sizeof header) return found;
    std::memcpy(&header, section.data(), sizeof header);
    found.push_back({{section.substr(sizeof header, header.bytes), name}, header.has_kernels != 0});
    section = section.substr(sizeof header).substr(header.bytes);
  }
}

std::vector<Entry> unfinished_entries(Module& kept) {
  std::vector<Entry> entries;
  for (const MDNode* described : kept.getOrInsertNamedMetadata(entries_metadata)->operands()) {
    auto text = [&](unsigned position) { return cast<MDString>(described->getOperand(position))->getString(); };
    auto number = [&](unsigned position) {
      return mdconst::extract<ConstantInt>(described->getOperand(position))->getZExtValue();
    };
    entries.push_back({kept.getFunction(text(0)),
                       cantFail(parse_capture_tree(text(1))),
                       number(2) != 0,
                       number(3) != 0,
                       {number(4), number(5)}});
  }
  return entries;
}

void drop_entries(Module& kept) { kept.getOrInsertNamedMetadata(entries_metadata)->eraseFromParent(); }

}  // namespace lambent::compiler
