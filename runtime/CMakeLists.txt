find_package(TBB REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_path(LAMBENT_OPENCL_HEADERS CL/cl.h REQUIRED)

add_library(lambent SHARED
  devices.cpp
  meter.cpp
  profile.cpp
  queue.cpp
  queue_api.cpp
  shutdown.cpp
  backends/group_shape.cpp
  backends/processor.cpp
  backends/cpu/chunks.cpp
  backends/cpu/cpu_device.cpp
  backends/host/fibers.cpp
  backends/host/host_device.cpp
  backends/opencl/discovery.cpp
  backends/opencl/driver.cpp
  backends/opencl/kernel.cpp
  backends/opencl/opencl_device.cpp
  backends/opencl/stream.cpp
  launch/arena.cpp
  launch/arguments.cpp
  launch/groups.cpp
  launch/held_buffers.cpp
  launch/launch.cpp
  launch/report.cpp
  launch/staging.cpp
  memory/buffer.cpp
  memory/buffer_api.cpp
  memory/host_memory.cpp
  memory/pool.cpp
  support/environment.cpp
  support/extents.cpp
  support/log.cpp)
if(LAMBENT_HAS_CUDA)
  target_sources(lambent PRIVATE
    backends/cuda/cuda_device.cpp
    backends/cuda/driver.cpp
    backends/cuda/kernel.cpp
    backends/cuda/stream.cpp)
  target_include_directories(lambent SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
else()
  target_sources(lambent PRIVATE backends/cuda/left_out.cpp)
endif()

target_include_directories(lambent PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_include_directories(lambent SYSTEM PRIVATE ${LAMBENT_OPENCL_HEADERS})
target_compile_features(lambent PUBLIC cxx_std_20)
target_compile_definitions(lambent PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(lambent PRIVATE Boost::context TBB::tbb fmt::fmt-header-only ${CMAKE_DL_LIBS})
# Never unloaded, since it leaves exit handlers and threads behind.
target_link_options(lambent PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
# In a few large units the library builds much sooner, since most of the time goes to the headers.
set_target_properties(lambent PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
