// Presents a hand-written kernel as a compiled one, with a body and a descriptor, so that its data is moved, ordered
// and recorded by the same code.
#pragma once

#include "backends/program.hpp"

#include <lambent/compile.hpp>
#include <lambent/event.hpp>
#include <lambent/queue.hpp>

#include <map>
#include <mutex>
#include <span>

namespace lambent::detail {

class ProgramKernel : public std::enable_shared_from_this<ProgramKernel> {
 public:
  ProgramKernel(std::shared_ptr<Program> program, std::string name, std::span<const parameter_type> signature);

  event launch(const queue& queue, const launch_shape& shape, std::span<const erased_argument> arguments);
  kernel_info info() const;

 private:
  struct Description {
    std::vector<array_path> arrays;
    kernel_descriptor descriptor;
  };

  void check_shape(launch_shape& shape) const;
  void check_local_arrays(const launch_shape& shape, std::span<const erased_argument> arguments) const;
  const kernel_descriptor& descriptor_for(std::span<const erased_argument> arguments);

  std::shared_ptr<Program> program_;
  std::string name_;
  std::vector<PlacedParameter> parameters_;
  std::vector<std::string> parameter_names_;
  std::vector<bool> source_may_write_;
  body_copier body_layout_{0, alignof(ArraySlot), true};
  std::shared_ptr<LoadedKernel> loaded_;

  std::mutex descriptions_mutex_;
  std::map<std::string, Description, std::less<>> descriptions_;  // by which arguments are buffers, or mutable
};

}  // namespace lambent::detail
