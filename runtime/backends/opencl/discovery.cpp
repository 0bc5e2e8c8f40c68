// Lists the usable devices of every OpenCL platform, GPUs first.
#include "backends/opencl/opencl_device.hpp"
#include "support/environment.hpp"
#include "support/failure.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <climits>
#include <map>
#include <vector>

namespace lambent::detail::opencl {
namespace {

struct Properties {
  cl_device_id device;

  bool has_failed = false;

  cl_int read(cl_device_info name, std::size_t size, void* into, std::size_t* needed) {
    const cl_int status = driver().get_device_info(device, name, size, into, needed);
    // Before OpenCL 1.2, a device without doubles need not know of them.
    has_failed |= status != CL_SUCCESS && !(name == CL_DEVICE_DOUBLE_FP_CONFIG && status == CL_INVALID_VALUE);
    return status;
  }

  template <class T>
  T number(cl_device_info name) {
    T value{};
    return read(name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
  }

  std::string text(cl_device_info name) {
    return query_text(
        [&](std::size_t size, char* into, std::size_t* needed) { return read(name, size, into, needed); });
  }
};

constexpr cl_uint first_nvidia_to_add_doubles = 6;

int saturated(std::size_t value) { return static_cast<int>(std::clamp<std::size_t>(value, 1, INT_MAX)); }

// From cl_ext_float_atomics and OpenCL 3.0, which older headers lack.
constexpr cl_device_info float_atomics_query = 0x4231, double_atomics_query = 0x4232, atomic_scopes_query = 0x1063;
constexpr cl_bitfield adds_in_global_memory = 1 << 1, has_device_scope = 1 << 5;

// On a processor, sub-groups would need the driver's vectoriser, which quirks.hpp turns off.
SubGroups offered_sub_groups(const Candidate& candidate, std::string_view extensions) {
  const auto has = [&](std::string_view name) { return extensions.find(name) != std::string_view::npos; };
  const RewriteUse use = use_of_rewrite("LAMBENT_OPENCL_SUB_GROUPS");
  const Quirks quirks = candidate.capabilities.quirks;
  if (use == RewriteUse::never || quirks == Quirks::pocl || (use != RewriteUse::always && !candidate.info.is_gpu))
    return SubGroups::none;
  if (quirks == Quirks::nvidia) return SubGroups::nvidia;
  if (has("cl_amd_device_attribute_query")) return SubGroups::amd;
  return has("cl_intel_required_subgroup_size") && has("cl_khr_subgroup_shuffle") && has("cl_khr_subgroup_ballot")
             ? SubGroups::khronos
             : SubGroups::none;
}

// It takes a copy of the properties, since a device need not answer these.
Additions offered_additions(const Candidate& candidate, std::string_view extensions, Properties properties,
                            cl_device_info query) {
  if (candidate.capabilities.quirks == Quirks::nvidia) return Additions::nvidia;
  const bool adds = extensions.find("cl_ext_float_atomics") != std::string_view::npos &&
                    (properties.number<cl_bitfield>(atomic_scopes_query) & has_device_scope) != 0 &&
                    (properties.number<cl_bitfield>(query) & adds_in_global_memory) != 0;
  return adds ? Additions::khronos : Additions::by_retries;
}

Candidate describe_device(cl_platform_id platform, Properties& properties) {
  Candidate candidate{platform, properties.device, properties.number<cl_device_type>(CL_DEVICE_TYPE), {}, {}};
  device_info& info = candidate.info;
  info.name = properties.text(CL_DEVICE_NAME);
  info.vendor = properties.text(CL_DEVICE_VENDOR);
  info.version = properties.text(CL_DEVICE_VERSION);
  info.driver_version = properties.text(CL_DRIVER_VERSION);
  info.language_version = properties.text(CL_DEVICE_OPENCL_C_VERSION);
  info.clock_mhz = properties.number<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.compute_units = properties.number<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  info.global_memory_bytes = properties.number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.local_memory_bytes = properties.number<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info.constant_memory_bytes = properties.number<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  info.max_allocation_bytes = properties.number<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.max_group_size = saturated(properties.number<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
  // There is room to spare, as a device may have more than three dimensions.
  const auto extents = properties.number<std::array<std::size_t, 16>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  info.max_group_extent = {saturated(extents[2]), saturated(extents[1]), saturated(extents[0])};
  info.has_double = properties.number<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  info.is_gpu = (candidate.type & CL_DEVICE_TYPE_GPU) != 0;

  const std::string extensions = properties.text(CL_DEVICE_EXTENSIONS);
  candidate.capabilities.has_int64_atomics = extensions.find("cl_khr_int64_base_atomics") != std::string::npos;
  candidate.capabilities.has_int64_extended_atomics =
      extensions.find("cl_khr_int64_extended_atomics") != std::string::npos;
  candidate.capabilities.rounds_division_correctly =
      (properties.number<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  if ((candidate.type & CL_DEVICE_TYPE_CPU) != 0) candidate.capabilities.quirks = processor_quirks(info, extensions);
  if (extensions.find("cl_nv_device_attribute_query") != std::string::npos &&
      properties.number<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= first_nvidia_to_add_doubles) {
    candidate.capabilities.quirks = Quirks::nvidia;
  }
  const std::string platform_name = query_text([&](std::size_t size, char* into, std::size_t* needed) {
    return driver().get_platform_info(platform, CL_PLATFORM_NAME, size, into, needed);
  });
  if (platform_name == "rusticl") candidate.capabilities.quirks = Quirks::rusticl;
  candidate.capabilities.dialect = {offered_sub_groups(candidate, extensions),
                                    offered_additions(candidate, extensions, properties, float_atomics_query),
                                    offered_additions(candidate, extensions, properties, double_atomics_query)};
  candidate.capabilities.parameter_bytes = properties.number<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
  candidate.capabilities.sub_buffer_alignment =
      saturated(properties.number<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT);
  return candidate;
}

// Null if there is none.
const char* obstacle(const Candidate& candidate, Properties& properties) {
  const auto has = [&](cl_device_info name) { return properties.number<cl_bool>(name) != CL_FALSE; };
  const bool is_available = has(CL_DEVICE_AVAILABLE), has_compiler = has(CL_DEVICE_COMPILER_AVAILABLE),
             is_little_endian = has(CL_DEVICE_ENDIAN_LITTLE);
  if (properties.has_failed) return "does not report its properties";
  if (!is_available) return "is not available";
  if (!has_compiler) return "has no compiler";
  if (!is_little_endian) return "is big-endian";
  const std::string& language = candidate.info.language_version;
  if (language.starts_with("OpenCL C 1.0") || language.starts_with("OpenCL C 1.1")) return "predates OpenCL C 1.2";
  return nullptr;
}

// Calls list(capacity, items, count). A platform without devices, like a loader without platforms, reports an error.
template <class Handle>
std::vector<Handle> list_handles(auto&& list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  if (list(count, handles.data(), nullptr) != CL_SUCCESS) return {};
  return handles;
}

int rank(const Candidate& candidate) {
  if (candidate.info.is_gpu) return 0;
  return (candidate.type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? 1 : 2;
}

Discovery discover() {
  Discovery found;
  std::multimap<int, Candidate> usable;  // by rank
  for (cl_platform_id platform : list_handles<cl_platform_id>(driver().get_platform_ids)) {
    const auto list_devices = [&](cl_uint capacity, cl_device_id* items, cl_uint* count) {
      return driver().get_device_ids(platform, CL_DEVICE_TYPE_ALL, capacity, items, count);
    };
    for (cl_device_id handle : list_handles<cl_device_id>(list_devices)) {
      Properties properties{handle};
      const Candidate candidate = describe_device(platform, properties);
      if (const char* problem = obstacle(candidate, properties)) {
        found.notes.push_back({"opencl", fmt::format("{} {}", candidate.info.name, problem), "try a newer driver"});
      } else {
        usable.emplace(rank(candidate), candidate);
      }
    }
  }
  for (const auto& [rank, candidate] : usable) {
    found.devices.push_back(make_device(fmt::format("opencl:{}", found.devices.size()), candidate));
  }
  if (found.devices.empty() && found.notes.empty()) {
    found.notes.push_back({"opencl", "no OpenCL driver reports a device",
                           "install your GPU vendor's OpenCL driver, or pocl-opencl-icd for the processor, and check "
                           "that /etc/OpenCL/vendors lists it"});
  }
  return found;
}

}  // namespace
}  // namespace lambent::detail::opencl

namespace lambent::detail {

Discovery discover_opencl() {
  try {
    return opencl::discover();
  } catch (const LoadFailure& failure) {
    Discovery found;
    found.notes.push_back({"opencl", fmt::format("the OpenCL loader could not be loaded ({})", failure.what()),
                           "install ocl-icd-libopencl1 and your GPU vendor's OpenCL driver"});
    return found;
  }
}

}  // namespace lambent::detail
