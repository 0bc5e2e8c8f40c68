// What a back end provides for hand-written source code.
#pragma once

#include "backends/backend.hpp"

#include <lambent/detail/program_call.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace lambent::detail {

struct ProgramSource {
  std::string text;
  std::string options;
  std::filesystem::path file = {};  // empty for a string

  std::string origin() const { return file.empty() ? "the source" : file.string(); }
};

// A parameter as the source declares it.
struct DeclaredParameter {
  enum class Kind { unknown, value, array, local_array };

  Kind kind = Kind::unknown;
  number_kind number = number_kind::other;
  std::size_t size = 0;  // of the value or an element; 0 if that is not known
  std::string text = {};
  bool is_const = false;  // an array is known to be
};

// Where a call's body holds an argument: the bytes of a value, or else an ArraySlot.
struct PlacedParameter {
  parameter_type type;
  std::size_t offset;
};

// Laid out as a buffer_handle, which is what it holds for a buffer.
struct ArraySlot {
  const void* data;
  std::size_t unused;
  std::size_t bytes;
};

struct FoundKernel {
  std::shared_ptr<LoadedKernel> loaded;
  std::vector<DeclaredParameter> declared;
  bool declares_local_arrays = true;  // in CUDA they are dynamic shared memory, and no parameters
};

class Program : public Interface {
 public:
  Program(Device& device, ProgramSource source) : device(device), source(std::move(source)) {}

  Device& device;
  const ProgramSource source;
  double compile_seconds = 0;

  // Throws usage_error if there is no such kernel. The result may be launched once the parameters are known to agree.
  virtual FoundKernel find(const std::string& name, const std::vector<PlacedParameter>& parameters) = 0;

 protected:
  [[noreturn]] void fail_to_find(const std::string& name, const std::vector<std::string>& kernels) const;
};

}  // namespace lambent::detail
