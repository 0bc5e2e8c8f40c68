#include "backends/opencl/program.hpp"

#include "backends/opencl/source_kernel.hpp"
#include "support/failure.hpp"

#include <algorithm>
#include <bit>
#include <iomanip>
#include <sstream>

namespace lambent::detail::opencl {
namespace {

struct ScalarType {
  std::string_view name;
  number_kind number;
  std::size_t size;
};

// A half has no built-in type on the host.
constexpr ScalarType scalar_types[] = {{"char", number_kind::integer, 1},   {"short", number_kind::integer, 2},
                                       {"int", number_kind::integer, 4},    {"long", number_kind::integer, 8},
                                       {"half", number_kind::other, 2},     {"float", number_kind::floating, 4},
                                       {"double", number_kind::floating, 8}};

// From a name such as "uint", "float4*" or that of a typedef, which says nothing.
void read_type(std::string_view name, DeclaredParameter& parameter) {
  name = name.substr(0, name.find('*'));
  if (name.starts_with("unsigned ")) name.remove_prefix(9);
  if (name.starts_with('u')) name.remove_prefix(1);
  for (const ScalarType& scalar : scalar_types) {
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
      if (name != (lanes == 1 ? std::string(scalar.name) : fmt::format("{}{}", scalar.name, lanes))) continue;
      const bool is_value = parameter.kind == DeclaredParameter::Kind::value;
      parameter.size = is_value ? scalar.size * std::bit_ceil(lanes) : scalar.size;
      if (is_value ? lanes == 1 : scalar.size != 1) parameter.number = scalar.number;
    }
  }
}

DeclaredParameter read_parameter(cl_kernel kernel, cl_uint position) {
  using Kind = DeclaredParameter::Kind;
  cl_kernel_arg_address_qualifier space = 0;
  if (driver().get_argument_info(kernel, position, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr) !=
      CL_SUCCESS) {
    return {};
  }
  const auto text = [&](cl_kernel_arg_info which) {
    return query_text([&](std::size_t size, char* into, std::size_t* needed) {
      return driver().get_argument_info(kernel, position, which, size, into, needed);
    });
  };
  const std::string type = text(CL_KERNEL_ARG_TYPE_NAME);
  if ((type.starts_with("image") && type.ends_with("_t")) || type == "sampler_t") {
    fail<unsupported_error>("parameter {} is of type {}, and Lambent passes no images or samplers; use a global array",
                            position + 1, type);
  }
  DeclaredParameter parameter{.kind = space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Kind::value
                                      : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local_array
                                                                             : Kind::array,
                              .text = type + " " + text(CL_KERNEL_ARG_NAME)};
  read_type(type, parameter);
  cl_kernel_arg_type_qualifier qualifiers = 0;
  driver().get_argument_info(kernel, position, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, nullptr);
  parameter.is_const = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
  return parameter;
}

class OpenclProgram final : public Program {
 public:
  OpenclProgram(const Context& context, Device& device, Capabilities capabilities, ProgramSource source)
      : Program(device, std::move(source)), context_(context), capabilities_(capabilities) {
    Build result = build_text(context, located_text().c_str(), all_options());
    if (result.program == nullptr) fail_to_build(result);
    program_ = std::move(result.program);
  }

  FoundKernel find(const std::string& name, const std::vector<PlacedParameter>& parameters) override {
    const std::vector<std::string> names = kernel_names();
    if (std::ranges::count(names, name) == 0) fail_to_find(name, names);
    cl_int status = CL_SUCCESS;
    Owned<cl_kernel> kernel(driver().create_kernel(program_.get(), name.c_str(), &status));
    context_.check(status, "find a kernel in its program");
    cl_uint count = 0;
    context_.check(driver().get_kernel_info(kernel.get(), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
                   "count a kernel's parameters");
    FoundKernel found;
    for (cl_uint position = 0; position < count; ++position) {
      found.declared.push_back(read_parameter(kernel.get(), position));
    }
    found.loaded = adopt_source_kernel(context_, device.info, capabilities_, std::move(kernel), parameters);
    return found;
  }

 private:
  // So that the driver's log names the file.
  std::string located_text() const {
    std::ostringstream text;
    text << preamble_for_source(device.info);
    if (!source.file.empty()) text << "#line 1 " << std::quoted(source.file.string()) << '\n';
    text << source.text << '\n';
    return text.str();
  }

  std::string all_options() const {
    std::string options = "-cl-kernel-arg-info " + source.options;
    // Drivers disagree on how to quote a path, so one is given only when it may be needed.
    if (source.file.empty() || source.text.find("include") == std::string::npos) return options;
    const std::string folder = std::filesystem::absolute(source.file).parent_path();
    return options + (folder.find(' ') != std::string::npos ? " -I \"" + folder + '"' : " -I " + folder);
  }

  [[noreturn]] void fail_to_build(const Build& result) const {
    if (!device.info.has_double && (result.log.find("cl_khr_fp64") != std::string::npos)) {
      fail<unsupported_error>("{} uses double precision, which {} lacks; use float, or choose another device\n{}",
                              source.origin(), device.id, result.log);
    }
    fail<build_error>("{} does not build on {} with the options '{}': {}\n{}", source.origin(), device.id,
                      source.options, describe(result.status), result.log);
  }

  std::vector<std::string> kernel_names() const {
    std::istringstream list(query_text([&](std::size_t size, char* into, std::size_t* needed) {
      return driver().get_program_info(program_.get(), CL_PROGRAM_KERNEL_NAMES, size, into, needed);
    }));
    std::vector<std::string> names;
    for (std::string name; std::getline(list, name, ';');) names.push_back(name);
    return names;
  }

  Context context_;
  Capabilities capabilities_;
  Owned<cl_program> program_;
};

}  // namespace

std::shared_ptr<Program> build_source(const Context& context, Device& device, Capabilities capabilities,
                                      ProgramSource source) {
  return std::make_shared<OpenclProgram>(context, device, capabilities, std::move(source));
}

}  // namespace lambent::detail::opencl
