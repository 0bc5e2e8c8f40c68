// The LLVM half of the plugin: the hooks in the host's pass pipeline. frontend/action.cpp is the Clang half.
#include "host/residency/instrument.hpp"
#include "pipeline.hpp"
#include "versions/pass_plugin.hpp"

#include <llvm/Passes/PassBuilder.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

struct Hook : PassInfoMixin<Hook> {
  explicit Hook(std::function<void(Module&)> action) : action(std::move(action)) {}

  PreservedAnalyses run(Module& module, ModuleAnalysisManager&) const {
    action(module);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
  static StringRef name() { return "lambent"; }

  std::function<void(Module&)> action;
};

void register_hooks(PassBuilder& builder) {
  auto pending = std::make_shared<std::vector<PendingCode>>();
  builder.registerPipelineStartEPCallback([pending](ModulePassManager& passes, OptimizationLevel level) {
    passes.addPass(Hook([pending, level](Module& host) { *pending = compile_kernels(host, level); }));
  });
  builder.registerOptimizerLastEPCallback([pending](ModulePassManager& passes, OptimizationLevel level, auto...) {
    if (level != OptimizationLevel::O0) passes.addPass(Hook(instrument_for_residency));
    passes.addPass(Hook([pending](Module& host) { link_cpu_code(host, std::exchange(*pending, {})); }));
    passes.addPass(Hook(finish_kernels));
  });
}

}  // namespace
}  // namespace lambent::compiler

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lambent", LAMBENT_VERSION, lambent::compiler::register_hooks};
}
