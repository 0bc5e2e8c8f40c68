#include "api/hand_written/program_kernel.hpp"

#include "api/hand_written/signature.hpp"
#include "binding/groups.hpp"
#include "queue/handles.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"
#include "support/scope_exit.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace lambent::detail {
namespace {

static_assert(sizeof(ArraySlot) == sizeof(buffer_handle) &&
              offsetof(ArraySlot, bytes) == offsetof(buffer_handle, bytes));

constexpr object_path only_the_body{nullptr, -1, 0, 0};
constexpr group_needs no_needs{};
constexpr kernel_variant the_source{};

void store_argument(std::byte* place, const parameter_type& type, const erased_argument& argument) {
  const ArraySlot slot{argument.data, 0, argument.bytes};
  if (type.kind == parameter_kind::value) {
    std::memcpy(place, argument.data, argument.bytes);
  } else if (argument.buffer != nullptr) {
    std::memcpy(place, argument.buffer, sizeof(buffer_handle));
    lambent_buffer_note(handle_event::copied, reinterpret_cast<buffer_handle*>(place), argument.buffer);
  } else {
    std::memcpy(place, &slot, sizeof slot);
  }
}

}  // namespace

ProgramKernel::ProgramKernel(std::shared_ptr<Program> program, std::string name,
                             std::span<const parameter_type> signature)
    : program_(std::move(program)), name_(std::move(name)) {
  for (const parameter_type& type : signature) {
    parameters_.push_back({type, body_layout_.size});
    parameter_names_.push_back(fmt::format("argument {} of {}", parameters_.size(), name_));
    body_layout_.size +=
        type.kind == parameter_kind::value ? round_up(type.size, alignof(ArraySlot)) : sizeof(ArraySlot);
  }
  FoundKernel found = program_->find(name_, parameters_);
  for (const DeclaredParameter& declared : match_signature(name_, parameters_, found))
    source_may_write_.push_back(!declared.is_const);
  loaded_ = std::move(found.loaded);
  check_local_memory(loaded_->facts.local_bytes, program_->device);
}

kernel_info ProgramKernel::info() const {
  KernelFacts facts = loaded_->facts;
  facts.source = program_->source.text;
  facts.compile_seconds = program_->compile_seconds;
  const auto [x, y, z] = facts.required_group;
  return access::make_kernel_info(facts, static_cast<int>(x * y * z));
}

event ProgramKernel::launch(const queue& queue, const launch_shape& asked, std::span<const erased_argument> arguments) {
  if (const Device& device = access::state(queue).device; &device != &program_->device) {
    fail<usage_error>("{} was built for {}, but this queue is on {}; give it a queue on {} as its first argument",
                      name_, program_->device.id, device.id, program_->device.id);
  }
  launch_shape shape = asked;
  check_shape(shape);
  check_local_arrays(shape, arguments);

  Scratch scratch;
  auto body = scratch.vector<std::byte>(body_layout_.size + 1);
  body.resize(body_layout_.size);
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    store_argument(&body[parameters_[at].offset], parameters_[at].type, arguments[at]);
  }
  const ScopeExit end_of_handles([&] {
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      if (arguments[at].buffer != nullptr)
        lambent_buffer_note(handle_event::destroyed, reinterpret_cast<buffer_handle*>(&body[parameters_[at].offset]));
    }
  });
  const group_request groups{shape.group, nullptr, nullptr};
  // Whoever keeps the kernel, as a recording does, keeps its descriptors too.
  const std::shared_ptr<LoadedKernel> kernel(shared_from_this(), loaded_.get());
  return detail::launch(queue,
                        {&descriptor_for(arguments), body.data(), nullptr, shape.global, nullptr, shape.dimensions,
                         CallSite::where(), shape.has_groups ? &groups : nullptr, &body_layout_, &kernel});
}

// A plain range gets the group that the source requires.
void ProgramKernel::check_shape(launch_shape& shape) const {
  const std::array<std::int64_t, 3>& required = loaded_->facts.required_group;
  if (required[0] == 0) return;
  for (std::size_t axis = 0; axis < required.size(); ++axis) {
    extent absent{1, false};
    extent& given = axis < shape.dimensions ? shape.group[shape.dimensions - 1 - axis] : absent;
    if (!shape.has_groups && axis < shape.dimensions) given.value = required[axis];
    if (given.value == required[axis]) continue;
    fail<usage_error>("the source of {} requires groups of ({}), the fastest dimension first; launch it with those",
                      name_, fmt::join(required, ", "));
  }
  shape.has_groups = true;
}

void ProgramKernel::check_local_arrays(const launch_shape& shape, std::span<const erased_argument> arguments) const {
  std::uint64_t bytes = loaded_->facts.local_bytes;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const parameter_type& type = parameters_[at].type;
    if (type.kind != parameter_kind::local_array) continue;
    if (!shape.has_groups) {
      fail<usage_error>("{} is a local array, which needs groups of a known size; launch over a lambent::nd_range",
                        parameter_names_[at]);
    }
    bytes = round_up(bytes, type.alignment) + arguments[at].bytes;
  }
  check_local_memory(bytes, program_->device);
}

const kernel_descriptor& ProgramKernel::descriptor_for(std::span<const erased_argument> arguments) {
  Scratch scratch;
  auto pattern = scratch.vector<char>(arguments.size());
  for (const erased_argument& argument : arguments)
    pattern.push_back(argument.buffer != nullptr ? 'b' : argument.is_mutable ? 'm' : '-');
  const std::string_view key(pattern.data(), pattern.size());
  const std::lock_guard lock(descriptions_mutex_);
  if (const auto known = descriptions_.find(key); known != descriptions_.end()) return known->second.descriptor;

  Description made{};
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto& [type, offset] = parameters_[at];
    if (type.kind != parameter_kind::read_array && type.kind != parameter_kind::written_array) continue;
    array_path& path = made.arrays.emplace_back();
    path.name = parameter_names_[at].c_str();
    path.offset = static_cast<std::int64_t>(offset);
    path.extent = static_cast<std::int64_t>(offset + offsetof(ArraySlot, bytes));
    path.element_size = 1;
    path.kind = arguments[at].buffer != nullptr ? array_kind::buffer : array_kind::begin_count;
    // The source has the last word on what is const, but a const array may lie in read-only memory.
    const bool is_written =
        type.kind == parameter_kind::written_array || (source_may_write_[at] && arguments[at].is_mutable);
    path.access = is_written ? access_read | access_write : access_read;
  }
  made.descriptor.version = descriptor_version;
  made.descriptor.file = program_->source.file.c_str();
  made.descriptor.name = name_.c_str();
  made.descriptor.objects = {&only_the_body, 1};
  made.descriptor.arrays = {made.arrays.data(), made.arrays.size()};
  made.descriptor.groups = &no_needs;
  made.descriptor.variants = {&the_source, 1};
  return descriptions_.emplace(key, std::move(made)).first->second.descriptor;
}

}  // namespace lambent::detail
