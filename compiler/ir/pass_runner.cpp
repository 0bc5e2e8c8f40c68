#include "ir/pass_runner.hpp"

#include "ir/math_functions.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

namespace lambent::compiler {

using namespace llvm;

struct PassRunner::State {
  explicit State(TargetMachine* machine) : builder(machine) {
    library.disableAllFunctions();
    for (const MathFunction& math : math_functions())
      for (StringRef suffix : {"", "f"})
        if (LibFunc known{}; library.getLibFunc((math.name + suffix).str(), known)) library.setAvailable(known);
    functions.registerPass([this] { return TargetLibraryAnalysis(library); });
    builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager& manager, auto) {
      if (name == "scalarize-all") {
        ScalarizerPass scalarizer;
        scalarizer.setScalarizeLoadStore(true);
        manager.addPass(ScalarizerPass(scalarizer));
      } else if (name == "combine") {
        manager.addPass(InstCombinePass());
      }
      return name == "scalarize-all" || name == "combine";
    });
    builder.registerPipelineParsingCallback([](StringRef name, LoopPassManager& manager, auto) {
      if (name == "narrow-indvars") manager.addPass(IndVarSimplifyPass(/*WidenIndVars=*/false));
      return name == "narrow-indvars";
    });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graphs);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graphs, modules);
  }

  void forget_analyses() {
    loops.clear();
    functions.clear();
    call_graphs.clear();
    modules.clear();
  }

  PassBuilder builder;
  TargetLibraryInfoImpl library = unknown_library();
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graphs;
  ModuleAnalysisManager modules;
  StringMap<FunctionPassManager> parsed;
};

PassRunner::PassRunner(TargetMachine* machine) : state_(std::make_unique<State>(machine)) {}
PassRunner::~PassRunner() = default;

void PassRunner::run(Function& function, StringRef passes) {
  auto [entry, is_new] = state_->parsed.try_emplace(passes);
  if (is_new)
    if (Error error = state_->builder.parsePassPipeline(entry->second, passes)) report_fatal_error(std::move(error));
  entry->second.run(function, state_->functions);
  state_->forget_analyses();
}

void PassRunner::run(Module& module, StringRef passes) {
  ModulePassManager manager;
  if (Error error = state_->builder.parsePassPipeline(manager, passes)) report_fatal_error(std::move(error));
  manager.run(module, state_->modules);
  state_->forget_analyses();
}

}  // namespace lambent::compiler
