#include "device.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

// A release that fails has still released, since nothing could be done about it.
#define ENTER(...)                 \
  use_thread_state();              \
  const fake::Call call(__func__); \
  __VA_ARGS__;                     \
  if (call.fails()) return failure()
#define ENTER_CREATING()                                                  \
  use_thread_state();                                                     \
  const fake::Call call(__func__);                                        \
  if (status != nullptr) *status = call.fails() ? failure() : CL_SUCCESS; \
  if (call.fails()) return nullptr

namespace {

using namespace fake;

// The least that OpenCL allows.
constexpr std::size_t most_parameter_bytes = 1024;

cl_int failure() { return settings().fails_for_lack_of_memory ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES; }

void use_thread_state() {
  static thread_local bool is_gone = false;
  static thread_local const struct State {
    ~State() { is_gone = true; }
  } state;
  require(!is_gone, "a thread calls the driver only while the driver's thread-local objects live");
}

struct Program : Object {
  std::shared_ptr<Code> code;
};

struct Kernel : Program {
  std::map<cl_uint, std::uint64_t> arguments;  // for local memory, its size
};

template <class Handle>
Handle give(const char* kind, std::shared_ptr<Object> object) {
  return static_cast<Handle>(add_object(kind, std::move(object)));
}

template <class Handle>
cl_int list_one(Handle* handles, cl_uint* count) {
  if (handles != nullptr) *handles = reinterpret_cast<Handle>(1);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

struct Query {
  std::size_t room;
  void* place;
  std::size_t* needed;

  template <class T>
  cl_int operator()(const T& value) const {
    if (place != nullptr && room < sizeof value) return CL_INVALID_VALUE;
    if (place != nullptr) std::memcpy(place, &value, sizeof value);
    if (needed != nullptr) *needed = sizeof value;
    return CL_SUCCESS;
  }
};

cl_int submit(cl_command_queue queue, cl_event* event, Command command, cl_bool is_blocking = CL_FALSE) {
  const std::shared_ptr<Stream> stream = get<Stream>(queue);
  stream->pending.push_back(std::move(command));
  const auto end = std::make_shared<Event>();
  end->record(stream);
  if (is_blocking != CL_FALSE) end->wait();
  if (event != nullptr) *event = give<cl_event>("event", end);
  return CL_SUCCESS;
}

// Keeps the memory alive, as a command does.
std::shared_ptr<std::byte> part_of(cl_mem handle, std::size_t offset, std::size_t bytes) {
  const std::shared_ptr<Memory> memory = get<Memory>(handle);
  require(bytes != 0 && offset + bytes <= memory->size, "a copy lies within its memory");
  return {memory, memory->bytes + offset};
}

}  // namespace

extern "C" {

cl_int clGetPlatformIDs(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  ENTER();
  return list_one(platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id, cl_platform_info, std::size_t room, void* place, std::size_t* needed) {
  ENTER();
  return Query{room, place, needed}("Fake");
}

cl_int clGetDeviceIDs(cl_platform_id, cl_device_type, cl_uint, cl_device_id* devices, cl_uint* count) {
  ENTER();
  return list_one(devices, count);
}

cl_int clGetDeviceInfo(cl_device_id, cl_device_info which, std::size_t room, void* place, std::size_t* needed) {
  ENTER(const Query answer{room, place, needed});
  switch (which) {
    case CL_DEVICE_TYPE: return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR:
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION: return answer("Fake GPU");
    case CL_DEVICE_OPENCL_C_VERSION: return answer("OpenCL C 1.2");
    case CL_DEVICE_EXTENSIONS: return answer("cl_khr_int64_base_atomics");
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(settings().memory_bytes);
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return answer(cl_ulong{32 << 10});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer(std::size_t{256});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer(Triple{256, 256, 256});
    case CL_DEVICE_SINGLE_FP_CONFIG: return answer(cl_device_fp_config{CL_FP_INF_NAN});
    case CL_DEVICE_DOUBLE_FP_CONFIG: return answer(cl_device_fp_config{settings().has_double});
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer(cl_uint{2048});
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(static_cast<cl_uint>(settings().compute_units));
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return answer(cl_uint{1000});
    case CL_DEVICE_MAX_PARAMETER_SIZE: return answer(most_parameter_bytes);
    default: return answer(cl_uint{1});
  }
}

cl_context clCreateContext(const cl_context_properties*, cl_uint, const cl_device_id*,
                           void (*)(const char*, const void*, std::size_t, void*), void*, cl_int* status) {
  ENTER_CREATING();
  return give<cl_context>("context", std::make_shared<Object>());
}

cl_program clCreateProgramWithSource(cl_context, cl_uint, const char** texts, const std::size_t*, cl_int* status) {
  ENTER_CREATING();
  const auto program = std::make_shared<Program>();
  if (settings().has_double || std::string_view(*texts).find("double") == std::string_view::npos) {
    program->code = Code::find(*texts, offsetof(lambent::detail::kernel_variant, opencl));
  }
  return give<cl_program>("program", program);
}

cl_int clBuildProgram(cl_program program, cl_uint, const cl_device_id*, const char*, void (*)(cl_program, void*),
                      void*) {
  ENTER();
  if (fake::settings().builds_to_fail > 0) {
    --fake::settings().builds_to_fail;
    return CL_BUILD_PROGRAM_FAILURE;
  }
  return get<Program>(program)->code != nullptr ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

cl_kernel clCreateKernel(cl_program program, const char*, cl_int* status) {
  ENTER_CREATING();
  const auto kernel = std::make_shared<Kernel>();
  kernel->code = get<Program>(program)->code;
  return give<cl_kernel>("code", kernel);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel, cl_device_id, cl_kernel_work_group_info which, std::size_t room, void* place,
                                std::size_t* needed) {
  ENTER(const Query answer{room, place, needed});
  if (which == CL_KERNEL_COMPILE_WORK_GROUP_SIZE) return answer(Triple{});
  return answer(std::size_t{which == CL_KERNEL_LOCAL_MEM_SIZE || which == CL_KERNEL_PRIVATE_MEM_SIZE ? 0U : 256U});
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, std::size_t size, const void* value) {
  ENTER();
  std::uint64_t& argument = get<Kernel>(kernel)->arguments[position] = value != nullptr ? 0 : size;
  if (value != nullptr) std::memcpy(&argument, value, size);
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const std::size_t* offset,
                              const std::size_t* global, const std::size_t* local, cl_uint, const cl_event*,
                              cl_event* event) {
  ENTER();
  const std::shared_ptr<Kernel> kernel = get<Kernel>(handle);
  if (!has_room_to_launch()) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (kernel->code->array_count() * 2 * sizeof(cl_mem) > most_parameter_bytes) return CL_OUT_OF_RESOURCES;
  if (*std::max_element(global, global + dimensions) > UINT32_MAX) return CL_INVALID_GLOBAL_WORK_SIZE;
  cl_uint position = 0;
  std::vector<std::shared_ptr<Memory>> used;
  const auto next = [&] { return kernel->arguments.at(position++); };
  const auto next_memory = [&]() -> std::uint64_t {
    const auto* memory = reinterpret_cast<const void*>(next());
    return memory != nullptr ? reinterpret_cast<std::uint64_t>(used.emplace_back(get<Memory>(memory))->bytes) : 0;
  };
  std::vector<std::uint64_t> slots;
  for (std::size_t array = 0; array < kernel->code->array_count(); ++array) {
    slots.push_back(next_memory());
    slots.back() += next();
  }
  for (std::size_t value = 0; value < kernel->code->value_count(); ++value) slots.push_back(next());
  if (kernel->code->has_record()) slots.push_back(next_memory());
  if (kernel->code->variant->opencl.constants.count != 0) next_memory();

  const bool is_plain = kernel->code->is_plain();
  require(offset == nullptr, "no global offset, which NVIDIA's driver cuts to 32 bits");
  Triple begin{}, end{}, group{1, 1, 1};
  for (cl_uint axis = dimensions; is_plain && axis-- > 0;) end[axis] = next();
  const std::uint64_t local_bytes = is_plain ? 0 : next();
  for (cl_uint axis = dimensions; axis-- > 0;) {
    require(global[axis] != 0 && global[axis] % local[axis] == 0, "groups divide the range");
    group[axis] = local[axis];
    begin[axis] = next();
    end[axis] = is_plain ? std::min<std::int64_t>(begin[axis] + global[axis], end[axis])
                         : begin[axis] + global[axis] / local[axis];
  }
  return submit(queue, event, [used, run = kernel->code->launch(slots, begin, end, group, local_bytes)] { run(); });
}

cl_mem clCreateBuffer(cl_context, cl_mem_flags flags, std::size_t bytes, void* contents, cl_int* status) {
  ENTER_CREATING();
  const std::shared_ptr<Memory> memory = Memory::allocate(bytes, (flags & CL_MEM_ALLOC_HOST_PTR) != 0);
  if (memory == nullptr) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  if (contents != nullptr) std::memcpy(memory->bytes, contents, bytes);
  return give<cl_mem>(memory->is_on_host ? "pinned memory" : "memory", memory);
}

cl_command_queue clCreateCommandQueue(cl_context, cl_device_id, cl_command_queue_properties, cl_int* status) {
  ENTER_CREATING();
  return give<cl_command_queue>("stream", open_stream());
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool is_blocking, std::size_t offset,
                            std::size_t bytes, const void* from, cl_uint, const cl_event*, cl_event* event) {
  ENTER();
  return submit(
      queue, event, [=, to = part_of(memory, offset, bytes)] { std::memcpy(to.get(), from, bytes); }, is_blocking);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool is_blocking, std::size_t offset,
                           std::size_t bytes, void* to, cl_uint, const cl_event*, cl_event* event) {
  ENTER();
  return submit(
      queue, event, [=, from = part_of(memory, offset, bytes)] { std::memcpy(to, from.get(), bytes); }, is_blocking);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void* pattern, std::size_t pattern_bytes,
                           std::size_t offset, std::size_t bytes, cl_uint, const cl_event*, cl_event* event) {
  ENTER(require(offset % pattern_bytes == 0 && bytes % pattern_bytes == 0, "a fill is of whole patterns"));
  const int byte = *static_cast<const unsigned char*>(pattern);
  return submit(queue, event, [=, to = part_of(memory, offset, bytes)] { std::memset(to.get(), byte, bytes); });
}

void* clEnqueueMapBuffer(cl_command_queue, cl_mem memory, cl_bool, cl_map_flags, std::size_t offset, std::size_t bytes,
                         cl_uint, const cl_event*, cl_event*, cl_int* status) {
  ENTER_CREATING();
  return part_of(memory, offset, bytes).get();
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem, void*, cl_uint, const cl_event*, cl_event* event) {
  ENTER();
  return submit(queue, event, [] {});
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint, const cl_event*, cl_event* event) {
  ENTER();
  return submit(queue, event, [] {});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* events, cl_event*) {
  ENTER();
  for (cl_event earlier : std::span(events, count))
    submit(queue, nullptr, [end = get<Event>(earlier)] { end->wait(); });
  return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue) {
  ENTER(get<Stream>(queue));
  return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue) {
  ENTER();
  return submit(queue, nullptr, [] {}, CL_TRUE);
}

cl_int clGetEventInfo(cl_event event, cl_event_info, std::size_t room, void* place, std::size_t* needed) {
  ENTER();
  return Query{room, place, needed}(cl_int{get<Event>(event)->query() ? CL_COMPLETE : CL_RUNNING});
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info which, std::size_t room, void* place,
                               std::size_t* needed) {
  ENTER();
  if (get<Event>(event)->stream->done < get<Event>(event)->position) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return Query{room, place, needed}(cl_ulong{which == CL_PROFILING_COMMAND_END ? 1000U : 0U});
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  ENTER();
  for (cl_event event : std::span(events, count)) get<Event>(event)->wait();
  return CL_SUCCESS;
}

// Unlike a real driver, this one has no copy of the code, which may be about to be unloaded.
cl_int clReleaseProgram(cl_program program) {
  ENTER(run_all_streams(); remove_object(program));
  return CL_SUCCESS;
}

#define DEFINE_RELEASE(function, Handle) \
  cl_int function(Handle handle) {       \
    ENTER(remove_object(handle));        \
    return CL_SUCCESS;                   \
  }
DEFINE_RELEASE(clReleaseKernel, cl_kernel)
DEFINE_RELEASE(clReleaseMemObject, cl_mem)
DEFINE_RELEASE(clReleaseCommandQueue, cl_command_queue)
DEFINE_RELEASE(clReleaseEvent, cl_event)

// These serve only hand-written source, which the fake device cannot build.
cl_int clGetProgramBuildInfo(cl_program, cl_device_id, cl_program_build_info, std::size_t, void*, std::size_t*) {
  return CL_INVALID_OPERATION;
}
cl_program clCreateProgramWithBinary(cl_context, cl_uint, const cl_device_id*, const std::size_t*,
                                     const unsigned char**, cl_int*, cl_int* status) {
  *status = CL_INVALID_OPERATION;
  return nullptr;
}
cl_int clGetProgramInfo(cl_program, cl_program_info, std::size_t, void*, std::size_t*) { return CL_INVALID_OPERATION; }
cl_int clGetKernelInfo(cl_kernel, cl_kernel_info, std::size_t, void*, std::size_t*) { return CL_INVALID_OPERATION; }
cl_int clGetKernelArgInfo(cl_kernel, cl_uint, cl_kernel_arg_info, std::size_t, void*, std::size_t*) {
  return CL_INVALID_OPERATION;
}
cl_int clEnqueueCopyBuffer(cl_command_queue, cl_mem, cl_mem, std::size_t, std::size_t, std::size_t, cl_uint,
                           const cl_event*, cl_event*) {
  return CL_INVALID_OPERATION;
}
cl_mem clCreateSubBuffer(cl_mem, cl_mem_flags, cl_buffer_create_type, const void*, cl_int* status) {
  *status = CL_INVALID_OPERATION;
  return nullptr;
}
}
