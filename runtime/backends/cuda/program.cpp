#include "backends/cuda/program.hpp"

#include "backends/cuda/kernel.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/group_shape.hpp"
#include "support/host_range.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

namespace lambent::detail::cuda {
namespace {

constexpr std::int64_t usual_block_size = 256;

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name != nullptr ? name.get() : symbol;
}

class SourceKernel final : public Launchable {
 public:
  SourceKernel(const Context& context, const device_info& device, CUfunction function,
               std::vector<PlacedParameter> parameters)
      : context_(context), device_(device), function_(function), parameters_(std::move(parameters)) {
    facts = read_facts(context, function);
    allow_all_local_memory(context, device, function);
  }

  void launch(const KernelCall& call, CUstream stream) const override {
    const Triple threads = call.extents.fastest_first();
    const Triple block = call.groups != nullptr
                             ? call.groups->size.fastest_first()
                             : exact_group_shape(threads, std::min(usual_block_size, facts.max_group_size), device_);
    Triple blocks;
    for (int axis = 0; axis < 3; ++axis) {
      blocks[axis] = threads[axis] / block[axis];
      if (blocks[axis] <= max_groups[axis]) continue;
      fail<usage_error>("a range of {} needs {} blocks in {}, and {} takes up to {}; reshape the range",
                        call.extents.text(), blocks[axis], "xyz"[axis], context_.device, max_groups[axis]);
    }

    ScratchVector<std::uint64_t> addresses = call.slots();
    auto arguments = call.scratch.vector<void*>(parameters_.size());
    std::uint64_t shared_bytes = 0;
    for (std::size_t array = 0; const auto& [type, offset] : parameters_) {
      auto* place = static_cast<std::byte*>(const_cast<void*>(call.request.body)) + offset;
      if (type.kind == parameter_kind::local_array) {
        shared_bytes = round_up(shared_bytes, type.alignment) + load<ArraySlot>(place).bytes;
      } else {
        arguments.push_back(type.kind == parameter_kind::value ? static_cast<void*>(place) : &addresses[array++]);
      }
    }
    starting([&] {
      context_.check(driver().launch_kernel(function_, blocks[0], blocks[1], blocks[2], block[0], block[1], block[2],
                                            shared_bytes, stream, arguments.data(), nullptr),
                     "launch a kernel");
    });
  }

 private:
  Context context_;
  const device_info& device_;
  CUfunction function_;
  std::vector<PlacedParameter> parameters_;
};

class CudaProgram final : public Program {
 public:
  CudaProgram(const Context& context, Device& device, ProgramSource text)
      : Program(device, std::move(text)),
        context_(context),
        card_{std::stoi(device.info.version.substr(std::size("sm_") - 1)),
              std::stoi(device.info.driver_version.substr(std::size("CUDA ") - 1))} {
    CompiledSource compiled = compile_source(source, card_, device.id);
    symbols_ = std::move(compiled.symbols);
    const ContextScope scope(context_);
    module_.emplace(context_, compiled.image.c_str(), source.origin(), "check the options");
  }
  FoundKernel find(const std::string& name, const std::vector<PlacedParameter>& parameters) override {
    const KernelDeclaration& declaration = declaration_of(name);
    const ContextScope scope(context_);
    CUfunction function = module_->find(declaration.symbol.c_str());
    return {std::make_shared<SourceKernel>(context_, device.info, function, parameters), declaration.parameters, false};
  }

 private:
  const KernelDeclaration& declaration_of(const std::string& name) {
    const std::lock_guard lock(declarations_mutex_);
    if (const auto known = declarations_.find(name); known != declarations_.end()) return known->second;
    std::optional<KernelDeclaration> found = find_declaration(source, card_, device.id, name);
    if (found && std::ranges::count(symbols_, found->symbol) != 0) {
      return declarations_[name] = std::move(*found);
    }
    if (found && name.ends_with('>')) {
      fail<usage_error>("{} has no instance of the template {}; add `template __global__ {};`", source.origin(), name,
                        demangled(found->symbol));
    }
    std::vector<std::string> kernels(symbols_.size());
    std::ranges::transform(symbols_, kernels.begin(), demangled);
    fail_to_find(name, kernels);
  }

  Context context_;
  CardVersions card_;
  std::optional<Module> module_;
  std::vector<std::string> symbols_;
  std::mutex declarations_mutex_;
  std::map<std::string, KernelDeclaration> declarations_;  // each has cost a compile
};

}  // namespace

std::shared_ptr<Program> build_source(const Context& context, Device& device, ProgramSource source) {
  return std::make_shared<CudaProgram>(context, device, std::move(source));
}

}  // namespace lambent::detail::cuda
