// NVIDIA's compiler of CUDA C++, loaded when it is first needed. Nothing here touches a card.
#pragma once

#include "backends/program.hpp"

#include <optional>
#include <string>
#include <vector>

namespace lambent::detail::cuda {

struct CardVersions {
  int architecture;  // such as 90
  int driver_major;  // of CUDA
};

struct CompiledSource {
  std::string image;                 // machine code, or PTX for a card that is newer than NVRTC
  std::vector<std::string> symbols;  // of its kernels
};

struct KernelDeclaration {
  std::string symbol;
  std::vector<DeclaredParameter> parameters;
};

// Throws unsupported_error without NVRTC, and build_error with its log.
CompiledSource compile_source(const ProgramSource& source, const CardVersions& card, const std::string& device);

// `name` is as in C++, such as "solver::step<float>". Nothing if it does not name exactly one kernel.
std::optional<KernelDeclaration> find_declaration(const ProgramSource& source, const CardVersions& card,
                                                  const std::string& device, const std::string& name);

}  // namespace lambent::detail::cuda
