# From the bottom up: each folder uses only those before it.
set(sources
  support/environment.cpp
  support/extents.cpp
  support/forks.cpp
  support/parallel_copy.cpp
  observe/log.cpp
  observe/profile.cpp
  observe/trace.cpp
  addresses/footprint.cpp
  backends/code_cache.cpp
  backends/group_shape.cpp
  backends/memory_limit.cpp
  backends/processor.cpp
  backends/registry.cpp
  backends/targets.cpp
  backends/unloading.cpp
  backends/cpu/chunks.cpp
  backends/cpu/combining.cpp
  backends/cpu/cpu_device.cpp
  backends/cpu/private_table.cpp
  backends/cpu/transposition.cpp
  backends/cpu/workers.cpp
  backends/host/fibers.cpp
  backends/host/host_device.cpp
  backends/opencl/dialect.cpp
  backends/opencl/discovery.cpp
  backends/opencl/driver.cpp
  backends/opencl/kernel.cpp
  backends/opencl/opencl_device.cpp
  backends/opencl/program.cpp
  backends/opencl/quirks.cpp
  backends/opencl/serial_kernel.cpp
  backends/opencl/source_kernel.cpp
  backends/opencl/stream.cpp
  backends/opencl/sub_group_trial.cpp
  queue/accounting.cpp
  queue/exit.cpp
  queue/host_memory.cpp
  queue/pool.cpp
  queue/queue.cpp
  queue/task.cpp
  transfer/changed_bytes.cpp
  transfer/copier.cpp
  transfer/pinned_memory.cpp
  transfer/staged_copier.cpp
  transfer/store_changes.cpp
  transfer/written_bytes.cpp
  transfer/xor_kernel.cpp
  memory/buffer.cpp
  memory/buffer_transfers.cpp
  memory/eviction.cpp
  memory/range_directory.cpp
  memory/temporaries.cpp
  residency/action.cpp
  residency/actions.cpp
  residency/array_copy.cpp
  residency/device_copy.cpp
  residency/host_code.cpp
  residency/loan.cpp
  residency/new_array.cpp
  residency/open_buffer.cpp
  residency/output.cpp
  residency/private_memory.cpp
  residency/table.cpp
  checked/history.cpp
  checked/instrumented_run.cpp
  checked/messages.cpp
  binding/arguments.cpp
  binding/checked_launch.cpp
  binding/collapse.cpp
  binding/dry_run.cpp
  binding/groups.cpp
  binding/host_objects.cpp
  binding/independence.cpp
  binding/kept_dry_run.cpp
  binding/listed_arrays.cpp
  binding/pattern_checks.cpp
  binding/pattern_reach.cpp
  binding/probe.cpp
  binding/reach.cpp
  binding/related_arrays.cpp
  binding/request.cpp
  binding/tile_grid.cpp
  placement/arena.cpp
  placement/arena_layout.cpp
  placement/chunk_plan.cpp
  placement/chunks.cpp
  placement/host_regions.cpp
  placement/mapping.cpp
  placement/no_room.cpp
  placement/overlap.cpp
  placement/placement.cpp
  placement/report.cpp
  placement/resident_arrays.cpp
  placement/staying.cpp
  choice/account.cpp
  choice/choice.cpp
  choice/stand_in.cpp
  choice/work.cpp
  launch/atomic_turns.cpp
  launch/combining_groups.cpp
  launch/dispatch.cpp
  launch/held_buffers.cpp
  launch/run.cpp
  replay/graph.cpp
  replay/handle_tracker.cpp
  replay/player.cpp
  replay/recording.cpp
  replay/rotation.cpp
  multi_device/multi_device.cpp
  multi_device/shared_launch.cpp
  multi_device/speeds.cpp
  cluster/distribution.cpp
  cluster/halo_exchange.cpp
  cluster/halo_needs.cpp
  cluster/launch.cpp
  cluster/row_checks.cpp
  cluster/world.cpp
  api/algorithms.cpp
  api/buffer.cpp
  api/choice.cpp
  api/cluster.cpp
  api/compile.cpp
  api/devices.cpp
  api/host_checks.cpp
  api/launch.cpp
  api/matmul.cpp
  api/offload.cpp
  api/program.cpp
  api/queue.cpp
  api/hand_written/program_kernel.cpp
  api/hand_written/signature.cpp
  api/hand_written/source_file.cpp
  ${LAMBENT_COMMON_SOURCES})
if(LAMBENT_HAS_CUDA)
  list(APPEND sources
    backends/cuda/cuda_device.cpp
    backends/cuda/driver.cpp
    backends/cuda/kernel.cpp
    backends/cuda/nvrtc.cpp
    backends/cuda/product_shape.cpp
    backends/cuda/program.cpp
    backends/cuda/stream.cpp
    backends/cuda/tensor_product.cpp)
  find_path(LAMBENT_NVTX_HEADERS nvtx3/nvToolsExt.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
else()
  list(APPEND sources backends/cuda/left_out.cpp)
endif()

function(lambent_add_runtime name)
  add_library(${name} SHARED ${sources})
  add_library(lambent::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE . ${PROJECT_SOURCE_DIR})
  target_include_directories(${name} SYSTEM PRIVATE ${LAMBENT_OPENCL_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_compile_definitions(${name} PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")
  if(LAMBENT_NVTX_HEADERS)
    target_compile_definitions(${name} PRIVATE LAMBENT_HAS_NVTX)
  endif()
  target_link_libraries(${name} PRIVATE Boost::context TBB::tbb fmt::fmt-header-only nlohmann_json::nlohmann_json
    ${LAMBENT_ICONV} Threads::Threads ${CMAKE_DL_LIBS})
  # The checks in the host's code need the library's thread-local data at a fixed place, so its own code may rely on that.
  target_compile_options(${name} PRIVATE -ftls-model=initial-exec)
  # Never unloaded, since it leaves exit handlers and threads behind.
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:-z,defs
    INTERFACE $<BUILD_INTERFACE:$<HOST_LINK:-B${PROJECT_BINARY_DIR}/lib/lambent>>
              $<INSTALL_INTERFACE:$<HOST_LINK:-B$<INSTALL_PREFIX>/lib/lambent>>)
  add_dependencies(${name} lambent_linker)
  # In a few large units the library builds much sooner, since most of the time goes to the headers.
  set_target_properties(${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 40)
  # A shipped copy finds oneTBB and Boost.Context beside itself.
  set_target_properties(${name} PROPERTIES SOVERSION 0 INSTALL_RPATH $ORIGIN BUILD_RPATH $ORIGIN)
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${name} PROPERTIES SYSTEM ON)
  endif()
endfunction()

lambent_add_runtime(lambent)
if(LAMBENT_LIBCXX)
  lambent_add_runtime(lambent-libc++)
  target_compile_options(lambent-libc++ PUBLIC -stdlib=libc++)
  target_link_options(lambent-libc++ PUBLIC -stdlib=libc++)
  # For std::jthread in libc++ 19, and for a Boost that is older than it.
  target_compile_definitions(lambent-libc++ PRIVATE
    _LIBCPP_ENABLE_EXPERIMENTAL _LIBCPP_ENABLE_CXX20_REMOVED_TYPE_TRAITS BOOST_NO_CXX98_FUNCTION_BASE)
  set_target_properties(lambent-libc++ PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
