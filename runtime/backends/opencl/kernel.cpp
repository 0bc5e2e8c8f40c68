#include "backends/opencl/kernel.hpp"

#include "backends/targets.hpp"
#include "common/ptx_negations.hpp"
#include "observe/log.hpp"
#include "support/failure.hpp"

#include <lambent/detail/collapse.hpp>

#include <pthread.h>

#include <algorithm>
#include <bit>

namespace lambent::detail::opencl {
namespace {

constexpr std::int64_t processor_group_size = 64;
// In one launch. AMD's driver takes no more.
constexpr std::int64_t most_items_in_a_dimension = UINT32_MAX;

// A driver for processors keeps the variables of all a group's items on one thread's stack.
std::int64_t group_size_on_processor(const kernel_variant& variant) {
  const std::uint64_t fitting = thread_stack_bytes() / 4 / std::max<std::uint64_t>(variant.private_bytes, 1);
  return static_cast<std::int64_t>(std::bit_floor(std::min<std::uint64_t>(fitting, processor_group_size)));
}

// An array is a memory object and an offset, a dimension is a start and an end, and no value needs more than a word.
std::size_t bytes_of_parameters(const kernel_descriptor& descriptor, const kernel_variant& variant) {
  std::size_t bytes = (2 * (descriptor.arrays.count + variant.added_arrays + dimensions_of(descriptor, variant)) +
                       variant.added_values) *
                      sizeof(cl_ulong);
  for (const value_path& value : descriptor.values) bytes += value.size;
  return bytes;
}

void require(bool present, const char* feature, const char* remedy, const Context& context) {
  if (present) return;
  fail<unsupported_error>("the kernel uses {}, which {} lacks; {}, or choose another device", feature, context.device,
                          remedy);
}

std::string build_options(Capabilities capabilities, const kernel_descriptor& descriptor, const opencl_code& code) {
  // Some drivers print warnings on the program's standard error.
  std::string options = fmt::format("{} -w", capabilities.dialect.standard_option(code.features));
  if ((descriptor.flags & fast_math) != 0) {
    options += " -cl-fast-relaxed-math";
  } else if (capabilities.rounds_division_correctly) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  return options + options_for(capabilities.quirks, code);
}

// Drivers for processors compile a kernel anew for each shape of group, so they are shown few different ranges.
Triple coarsened(Triple threads) {
  for (std::int64_t& extent : threads) {
    extent = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::min(extent, processor_group_size)));
  }
  return threads;
}

Build build_program(const Context& context, Owned<cl_program> program, const std::string& options) {
  const cl_int status =
      driver().build_program(program.get(), 1, &context.device_handle, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return {std::move(program), status};
  if (means_out_of_memory(status)) context.check(status, "build a program");
  return {nullptr, status, query_text([&](std::size_t size, char* into, std::size_t* needed) {
            return driver().get_build_info(program.get(), context.device_handle, CL_PROGRAM_BUILD_LOG, size, into,
                                           needed);
          })};
}

Build build_once(const Context& context, const char* text, const std::string& options) {
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(driver().create_program(context.handle, 1, &text, nullptr, &status));
  context.check(status, "create a program");
  return build_program(context, std::move(program), options);
}

// NVIDIA's compiler makes negations of its own, so they can be found only in its PTX, which it gives as the binary.
Build with_hidden_negations(const Context& context, Build built, const std::string& options) {
  std::size_t size = 0;
  context.check(driver().get_program_info(built.program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
                "read a program's code");
  std::string ptx(size, '\0');
  char* place = ptx.data();
  context.check(driver().get_program_info(built.program.get(), CL_PROGRAM_BINARIES, sizeof place,
                                          static_cast<void*>(&place), nullptr),
                "read a program's code");
  const std::string safe = hide_negations(ptx);
  if (safe == ptx) return built;
  size = safe.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(safe.data());
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(
      driver().create_program_from_binary(context.handle, 1, &context.device_handle, &size, &bytes, nullptr, &status));
  context.check(status, "create a program");
  return build_program(context, std::move(program), options);
}

}  // namespace

std::uint64_t thread_stack_bytes() {
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes;
}

// PoCL fails now and then, and names no error, when several processes put the same program in its cache at once.
Build build_text(const Context& context, const char* text, const std::string& options) {
  constexpr int attempts = 4;
  for (int attempt = 1;; ++attempt) {
    Build result = build_once(context, text, options);
    const bool is_unexplained =
        result.status == CL_BUILD_PROGRAM_FAILURE && result.log.find("error") == std::string::npos;
    if (!is_unexplained || attempt == attempts) return result;
  }
}

KernelFacts read_facts(const Context& context, const device_info& device, cl_kernel kernel) {
  const auto read = [&](cl_kernel_work_group_info name, auto value) {
    context.check(driver().get_work_group_info(kernel, context.device_handle, name, sizeof value, &value, nullptr),
                  "read a kernel's limits");
    return value;
  };
  return {
      .max_group_size = static_cast<std::int64_t>(read(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{})),
      // NVIDIA's driver says 256 of every kernel, and refuses at the launch a group that really is too large.
      .may_take_larger_groups = device.vendor.starts_with("NVIDIA"),
      .preferred_group_multiple = static_cast<int>(read(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, std::size_t{})),
      .required_group = read(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, Triple{}),
      .local_bytes = read(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{}),
      .private_bytes = read(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong{})};
}

void Launchable::check_launch(cl_int status, const KernelCall& call, const Context& context) const {
  if (call.groups != nullptr && (status == CL_INVALID_WORK_GROUP_SIZE ||
                                 (status == CL_OUT_OF_RESOURCES && call.groups->size.items > facts.max_group_size))) {
    fail<usage_error>("a group of {} is too large for this kernel on {} ({}); use one of up to {} items",
                      call.groups->size.text(), context.device, describe(status), facts.max_group_size);
  }
  context.check(status, "launch a kernel");
}

Kernel::Kernel(const Context& context, const device_info& device, Capabilities capabilities,
               const kernel_descriptor& descriptor, const kernel_variant& variant, const std::string& macros)
    : context_(context),
      device_(device),
      descriptor_(descriptor),
      variant_(variant),
      quirks_(capabilities.quirks),
      definitions_(capabilities.dialect.definitions(variant.opencl.features)),
      options_(build_options(capabilities, descriptor, variant.opencl)),
      most_parameter_bytes_(capabilities.parameter_bytes) {
  const opencl_code& code = variant.opencl;
  if (code.text == nullptr) fail_for_target(context.device, "opencl");
  require((code.features & needs_double) == 0 || device.has_double, "double precision",
          "use float, in literals such as 0.5f too", context);
  require((code.features & needs_int64_atomics) == 0 || capabilities.has_int64_atomics, "64-bit atomics",
          "use 32-bit ones", context);

  require((code.features & needs_int64_extended_atomics) == 0 || capabilities.has_int64_extended_atomics,
          "64-bit atomic and, or, xor, min or max", "use 32-bit ones", context);
  build(macros);
  facts = read_facts(context, device, kernel_.get());
  facts.source = text_for(quirks_, definitions_ + macros, code);
  group_size_ = std::clamp<std::int64_t>(device.is_gpu ? code.group_size : group_size_on_processor(variant), 1,
                                         facts.max_group_size);

  if (code.constants.count != 0) {
    cl_int status = CL_SUCCESS;
    constants_.reset(driver().create_buffer(context.handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                            code.constants.count, const_cast<unsigned char*>(code.constants.items),
                                            &status));
    context.check(status, "upload a kernel's constants");
  }
}

void Kernel::build(const std::string& macros) {
  const std::string text = text_for(quirks_, definitions_ + macros, variant_.opencl);
  log(Topic::code, "kernel {} ({}:{}) for {}, built with {}:\n{}", descriptor_.name, descriptor_.file, descriptor_.line,
      context_.device, options_, text);
  // The tests' fake driver knows a kernel by the address of its text.
  Build built = build_text(context_, text == variant_.opencl.text ? variant_.opencl.text : text.c_str(), options_);
  if (built.program != nullptr && quirks_ == Quirks::nvidia)
    built = with_hidden_negations(context_, std::move(built), options_);
  if (built.program == nullptr) {
    blame_parameters();
    fail<build_error>(
        "the driver of {} could not build the kernel at {}:{}: {}; please report this, with the output of "
        "LAMBENT_LOG=code\n{}",
        context_.device, descriptor_.file, descriptor_.line, describe(built.status), built.log);
  }
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(driver().create_kernel(built.program.get(), descriptor_.name, &status));
  if (status != CL_SUCCESS) blame_parameters();
  context_.check(status, "find a kernel in its program");
  kernel_ = std::move(kernel);
  program_ = std::move(built.program);
}

// Some drivers take more than they promise, so the limit counts only once one has refused.
void Kernel::blame_parameters() const {
  const std::size_t bytes = bytes_of_parameters(descriptor_, variant_);
  if (bytes <= most_parameter_bytes_) return;
  fail<unsupported_error>(
      "the kernel at {}:{} uses {} arrays and {} values, which take {} bytes of parameters, and {} allows {}; join "
      "arrays, or choose another device",
      descriptor_.file, descriptor_.line, descriptor_.arrays.count, descriptor_.values.count, bytes, context_.device,
      most_parameter_bytes_);
}

void Kernel::add_argument(const void* value, std::size_t size) {
  const cl_int status = driver().set_kernel_argument(kernel_.get(), argument_count_++, size, value);
  if (status != CL_SUCCESS) blame_parameters();
  context_.check(status, "set a kernel's argument");
}

void Kernel::add_local_array(const GroupLayout& groups) {
  add_argument(nullptr, round_up(std::max<std::uint64_t>(groups.dynamic_local_bytes, 1), local_alignment));
}

void Kernel::set_own_arguments(const KernelCall& call) {
  argument_count_ = 0;
  const auto add_memory = [&](void* memory) { add_argument(static_cast<const void*>(&memory), sizeof(cl_mem)); };
  for (const DeviceAddress& array : call.arrays) {
    add_memory(array.memory);
    add_argument(&array.offset, sizeof array.offset);
  }
  for (std::size_t index = 0; index < call.values.size(); ++index) {
    add_argument(&call.values[index],
                 index < descriptor_.values.count ? descriptor_.values[index].size : sizeof(cl_ulong));
  }
  if (call.fault.memory != nullptr) add_memory(call.fault.memory);
  if (constants_ != nullptr) add_memory(constants_.get());
}

void Kernel::launch(const KernelCall& call, cl_command_queue queue, std::vector<Owned<cl_event>>* events) {
  const Triple threads = call.counts();
  const Triple group = call.groups != nullptr
                           ? call.groups->size.fastest_first()
                           : choose_group_shape(device_.is_gpu ? threads : coarsened(threads), group_size_, device_);

  const std::lock_guard lock(arguments_mutex_);
  set_own_arguments(call);
  if (call.groups != nullptr) {
    add_local_array(*call.groups);
  } else {
    for (std::size_t dimension = 0; dimension < call.extents.dimensions; ++dimension) {
      const std::int64_t end = call.end(dimension);
      add_argument(&end, sizeof end);
    }
  }
  enqueue(call, threads, group, queue, events);
}

void Kernel::enqueue(const KernelCall& call, const Triple& threads, const Triple& group, cl_command_queue queue,
                     std::vector<Owned<cl_event>>* events) {
  const Triple first = call.origin();
  const cl_uint origin_position = argument_count_;
  for_each_grid(threads, group, most_items_in_a_dimension, [&](const Triple& origin, const Triple& groups) {
    std::size_t global[3], local[3];
    argument_count_ = origin_position;
    for (std::size_t axis = call.extents.dimensions; axis-- > 0;) {
      const std::int64_t start = (first[axis] + origin[axis]) / (call.groups != nullptr ? group[axis] : 1);
      add_argument(&start, sizeof start);
      global[axis] = groups[axis] * group[axis];
      local[axis] = group[axis];
    }
    cl_event event = nullptr;
    const cl_int status = driver().enqueue_kernel(queue, kernel_.get(), call.extents.dimensions, nullptr, global, local,
                                                  0, nullptr, events != nullptr ? &event : nullptr);
    if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_KERNEL_ARGS) blame_parameters();
    check_launch(status, call, context_);
    if (events != nullptr) events->emplace_back(event);
  });
}

}  // namespace lambent::detail::opencl
