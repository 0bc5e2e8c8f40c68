add_library(lambent SHARED
  compile.cpp
  devices.cpp
  meter.cpp
  profile.cpp
  queue.cpp
  queue_api.cpp
  shutdown.cpp
  targets.cpp
  task.cpp
  trace.cpp
  algorithms/scratch.cpp
  algorithms/support.cpp
  backends/code_cache.cpp
  backends/group_shape.cpp
  backends/memory_limit.cpp
  backends/processor.cpp
  backends/cpu/chunks.cpp
  backends/cpu/combining.cpp
  backends/cpu/cpu_device.cpp
  backends/cpu/private_table.cpp
  backends/cpu/workers.cpp
  backends/host/fibers.cpp
  backends/host/host_device.cpp
  backends/opencl/discovery.cpp
  backends/opencl/driver.cpp
  backends/opencl/kernel.cpp
  backends/opencl/opencl_device.cpp
  backends/opencl/program.cpp
  backends/opencl/quirks.cpp
  backends/opencl/serial_kernel.cpp
  backends/opencl/source_kernel.cpp
  backends/opencl/stream.cpp
  checks/choice.cpp
  checks/history.cpp
  checks/messages.cpp
  checks/watched_run.cpp
  cluster/cluster_api.cpp
  cluster/distribution.cpp
  cluster/halo_exchange.cpp
  cluster/launch.cpp
  cluster/row_checks.cpp
  cluster/verdicts.cpp
  cluster/world.cpp
  launch/arena.cpp
  launch/arguments.cpp
  launch/atomic_turns.cpp
  launch/checks.cpp
  launch/chunk_plan.cpp
  launch/combining_groups.cpp
  launch/dispatch.cpp
  launch/footprint.cpp
  launch/groups.cpp
  launch/held_buffers.cpp
  launch/launch.cpp
  launch/listed_arrays.cpp
  launch/pattern_checks.cpp
  launch/reach.cpp
  launch/related_arrays.cpp
  launch/report.cpp
  launch/run.cpp
  launch/slices.cpp
  launch/staging.cpp
  launch/streaming.cpp
  launch/too_large.cpp
  launch/window.cpp
  memory/buffer.cpp
  memory/buffer_api.cpp
  memory/buffer_transfers.cpp
  memory/eviction.cpp
  memory/host_memory.cpp
  memory/landing.cpp
  memory/pool.cpp
  program/program_api.cpp
  program/program_kernel.cpp
  program/signature.cpp
  program/source_file.cpp
  replay/graph.cpp
  replay/handle_tracker.cpp
  replay/player.cpp
  replay/recording.cpp
  replay/rotation.cpp
  support/environment.cpp
  support/extents.cpp
  support/forks.cpp
  support/log.cpp
  team/shared_launch.cpp
  team/speeds.cpp
  team/team.cpp
  transfer/changed_bytes.cpp
  transfer/flip_kernel.cpp
  transfer/host_copier.cpp
  transfer/parallel_copy.cpp
  transfer/ring.cpp
  transfer/store_changes.cpp
  transfer/written_bytes.cpp
  ${LAMBENT_COMMON_SOURCES})
if(LAMBENT_HAS_CUDA)
  target_sources(lambent PRIVATE
    backends/cuda/cuda_device.cpp
    backends/cuda/driver.cpp
    backends/cuda/kernel.cpp
    backends/cuda/nvrtc.cpp
    backends/cuda/program.cpp
    backends/cuda/stream.cpp)
  target_include_directories(lambent SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  find_path(LAMBENT_NVTX_HEADERS nvtx3/nvToolsExt.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
  if(LAMBENT_NVTX_HEADERS)
    target_compile_definitions(lambent PRIVATE LAMBENT_HAS_NVTX)
  endif()
else()
  target_sources(lambent PRIVATE backends/cuda/left_out.cpp)
endif()

target_include_directories(lambent PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE . ${PROJECT_SOURCE_DIR})
target_include_directories(lambent SYSTEM PRIVATE ${LAMBENT_OPENCL_HEADERS})
target_compile_features(lambent PUBLIC cxx_std_20)
target_compile_definitions(lambent PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(lambent PRIVATE Boost::context TBB::tbb fmt::fmt-header-only nlohmann_json::nlohmann_json
  ${CMAKE_DL_LIBS})
# Never unloaded, since it leaves exit handlers and threads behind.
target_link_options(lambent PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
# In a few large units the library builds much sooner, since most of the time goes to the headers.
set_target_properties(lambent PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
# A shipped copy finds oneTBB and Boost.Context beside itself.
set_target_properties(lambent PROPERTIES SOVERSION 0 INSTALL_RPATH $ORIGIN BUILD_RPATH $ORIGIN)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(lambent PROPERTIES SYSTEM ON)
endif()
add_library(lambent::lambent ALIAS lambent)
