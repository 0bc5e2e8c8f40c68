// The Clang half of the plugin. It attaches a capture tree to every kernel entry, just before code generation.
#include "frontend/algorithms.hpp"
#include "frontend/lookup.hpp"
#include "frontend/openmp/code.hpp"
#include "frontend/openmp/pragmas.hpp"
#include "frontend/shapes.hpp"
#include "frontend/used_declarations.hpp"
#include "ir/diagnostics.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/ADT/StringExtras.h>

namespace lambent::compiler::frontend {
namespace {

using namespace clang;

SourcePlace place_of(const SourceManager& sources, SourceLocation location) {
  PresumedLoc presumed = sources.getPresumedLoc(sources.getExpansionLoc(location));
  if (presumed.isInvalid()) return {};
  return {presumed.getFilename(), presumed.getLine(), presumed.getColumn()};
}

void describe_indices(const FunctionDecl& entry, const FunctionDecl* body, CaptureTree& tree) {
  for (auto [position, index] : llvm::enumerate(entry.parameters().drop_front())) {
    StringRef name = body && position < body->getNumParams() ? body->getParamDecl(position)->getName() : "";
    name.consume_front("__lambent_index_");
    tree.indices.push_back({name.empty() ? "index" : name.str(), index->getType()->isSignedIntegerType()});
  }
}

void describe_group_ids(const FunctionDecl& entry, CaptureTree& tree) {
  const auto* item = cast<ClassTemplateSpecializationDecl>(
      entry.getTemplateSpecializationArgs()->get(1).getAsType()->getAsCXXRecordDecl());
  for (const TemplateArgument& extent : item->getTemplateArgs()[1].pack_elements())
    tree.group_extent.push_back(int(extent.getAsIntegral().getExtValue()));
  unsigned dimensions = (entry.getNumParams() - 1) / 2;
  tree.group_extent.resize(dimensions);
  for (StringRef kind : {"group", "local"})
    for (char axis : StringRef("zyx").take_back(dimensions))
      tree.indices.push_back({kind.str() + "_" + (dimensions == 1 ? "id" : std::string(1, axis)), true});
}

// Problems are found in LLVM passes, but shown by Clang, with its colours, source lines and error limit.
void show_through_clang(CompilerInstance& compiler, Severity severity, const SourcePlace& place, StringRef text) {
  SourceLocation location;
  if (OptionalFileEntryRef file = compiler.getFileManager().getOptionalFileRef(place.file); file && place.line > 0)
    location = compiler.getSourceManager().translateFileLineCol(*file, place.line, std::max(place.column, 1U));
  DiagnosticsEngine& engine = compiler.getDiagnostics();
  constexpr DiagnosticsEngine::Level levels[] = {DiagnosticsEngine::Error, DiagnosticsEngine::Note,
                                                 DiagnosticsEngine::Remark};
  unsigned id = engine.getCustomDiagID(levels[int(severity)], "%0");
  engine.Report(location, id) << (location.isValid() ? text.str() : with_place(place, text));
}

// Its launches would have no device code.
void refuse_plain_precompiled_header(CompilerInstance& compiler, const NamespaceDecl& detail) {
  const auto* plain = find_in<NamespaceDecl>(&detail, "detail_without_plugin");
  if (plain && plain->getFirstDecl()->isFromASTFile())
    show_through_clang(compiler, Severity::error, {},
                       "the precompiled header includes Lambent, but was compiled without it; precompile it with "
                       "lambent-c++, or leave Lambent's headers out of it");
}

// Those that the translation of an OpenMP region has declared, or copied the declarations of.
std::vector<std::string> thread_variables_of(const CXXRecordDecl* body) {
  std::vector<std::string> found;
  if (!body || !body->isLambda()) return {};
  for (const LambdaCapture& capture : body->captures())
    if (const ValueDecl* variable = capture.capturesVariable() ? capture.getCapturedVar() : nullptr;
        variable && openmp::is_generated(variable->getLocation(), body->getASTContext().getSourceManager()))
      found.push_back(variable->getName().str());
  return found;
}

class Consumer : public SemaConsumer {
 public:
  Consumer(CompilerInstance& compiler, std::vector<std::string> arguments)
      : compiler_(compiler), arguments_(std::move(arguments)) {}
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer() override { set_diagnostic_printer(nullptr); }

  void InitializeSema(Sema&) override {
    if (llvm::is_contained(arguments_, "openmp") && compiler_.getLangOpts().OpenMP != 0)
      openmp::translate_directives(compiler_.getPreprocessor(), llvm::is_contained(arguments_, "report"));
  }

  void HandleTranslationUnit(ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    const auto* lambent = find_in<NamespaceDecl>(context.getTranslationUnitDecl(), "lambent");
    const auto* detail = find_in<NamespaceDecl>(lambent, "detail");
    if (!detail) return;
    refuse_plain_precompiled_header(compiler_, *detail);
    set_diagnostic_printer(std::bind_front(show_through_clang, std::ref(compiler_)));
    if (const auto* targets = find_in<VarDecl>(detail, "file_targets"))
      targets_ = int(targets->evaluateValue()->getInt().getExtValue());
    ASTNameGenerator symbols(context);
    Traits traits(compiler_.getSema(), find_in<ClassTemplateDecl>(lambent, "array_traits"),
                  find_in<ClassTemplateDecl>(detail, "listed_arrays"));
    for (StringRef name : {"kernel_entry", "group_entry", "loop_entry"})
      if (const auto* entries = find_in<FunctionTemplateDecl>(detail, name))
        for (FunctionDecl* entry : llvm::to_vector(entries->specializations()))
          if (entry->hasBody()) annotate(*entry, *lambent, symbols, traits);
  }

 private:
  static bool allows_unsafe_math(const LangOptions& options) {
    return options.AllowFPReassoc && options.AllowRecip && options.NoSignedZero && options.ApproxFunc &&
           options.getDefaultFPContractMode() >= LangOptions::FPM_Fast;
  }

  int number_of_macro(StringRef name) {
    Preprocessor& preprocessor = compiler_.getPreprocessor();
    const MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
    int number = 0;
    return macro && macro->getNumTokens() == 1 && llvm::to_integer(preprocessor.getSpelling(macro->tokens()[0]), number)
               ? number
               : 0;
  }

  void annotate(FunctionDecl& entry, const NamespaceDecl& lambent, ASTNameGenerator& symbols, Traits& traits) {
    ASTContext& context = entry.getASTContext();
    CaptureTree tree;
    tree.targets = targets_;
    tree.fast_math = allows_unsafe_math(context.getLangOpts());
    tree.glibc_minor = number_of_macro("__GLIBC_MINOR__");
    ShapeBuilder shapes(context, traits, tree);
    tree.body = shapes.describe(entry.getParamDecl(0)->getType()->getPointeeType());

    UsedDeclarations used = find_used_declarations(entry);
    for (const VarDecl* global : used.globals)
      // Code generation numbers unnamed types in its own order, so such a symbol might be another variable's.
      if (std::string symbol = symbols.getName(global); !StringRef(symbol).contains("$_"))
        tree.globals[symbol] = {global->getNameAsString(), 0, shapes.describe(global->getType())};
    shapes.describe_pointees();
    for (const FunctionDecl* function : used.undefined)
      if (SourceLocation place = function->getFirstDecl()->getLocation();
          !context.getSourceManager().isInSystemHeader(place) && !context.getSourceManager().isInMainFile(place))
        tree.headers[symbols.getName(function)] = place_of(context.getSourceManager(), place).file;
    if (entry.getName() == "loop_entry")
      tree.thread_variables = thread_variables_of(entry.getParamDecl(0)->getType()->getPointeeCXXRecordDecl());
    if (entry.getName() == "group_entry")
      describe_group_ids(entry, tree);
    else
      describe_indices(entry, used.body, tree);
    const FunctionDecl* function = used.first_user_function ? used.first_user_function : &entry;
    tree.place = place_of(context.getSourceManager(), function->getLocation());
    if (const AlgorithmCall* call = find_call(entry, lambent)) {
      if (!used.first_user_function) tree.place = place_of(context.getSourceManager(), call->location);
      tree.algorithm = call->name;
      tree.operands = call->operands;
    }
    for (const HeaderSearchOptions::Entry& folder : compiler_.getHeaderSearchOpts().UserEntries)
      if (folder.Group >= clang::frontend::System) tree.library_folders.push_back(folder.Path);

    entry.addAttr(AnnotateAttr::CreateImplicit(context, (tree_annotation_prefix + to_json(tree)).str(), nullptr, 0));
  }

  const AlgorithmCall* find_call(const FunctionDecl& entry, const NamespaceDecl& lambent) {
    if (!belongs_to_an_algorithm(entry.getParamDecl(0)->getType()->getPointeeCXXRecordDecl())) return nullptr;
    if (!algorithm_calls_) algorithm_calls_ = find_algorithm_calls(lambent);
    auto found = algorithm_calls_->find(&entry);
    return found != algorithm_calls_->end() ? &found->second : nullptr;
  }

  CompilerInstance& compiler_;
  std::vector<std::string> arguments_;
  std::optional<AlgorithmCalls> algorithm_calls_;
  int targets_ = lambent::detail::for_all;
};

class Action : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }
  bool ParseArgs(const CompilerInstance&, const std::vector<std::string>& arguments) override {
    arguments_ = arguments;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    // Errors need source lines. This level gives instructions their locations and the object no debug sections.
    CodeGenOptions& options = compiler.getCodeGenOpts();
    if (options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
      options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    return std::make_unique<Consumer>(compiler, arguments_);
  }

  std::vector<std::string> arguments_;  // from -fplugin-arg-lambent-
};

const FrontendPluginRegistry::Add<Action> registration("lambent", "describes what kernels capture");

}  // namespace
}  // namespace lambent::compiler::frontend
