# Settings for all code that is loaded into Clang. It spends its time inside LLVM, so -O1 serves, and builds sooner.
add_library(lambent_compiler_settings INTERFACE)
target_include_directories(lambent_compiler_settings INTERFACE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
target_include_directories(lambent_compiler_settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(lambent_compiler_settings INTERFACE -O1 -fno-exceptions -fvisibility=hidden)
target_link_libraries(lambent_compiler_settings INTERFACE LLVM)

add_subdirectory(library)

# Nearly all the time that a file takes to compile, or to lint, goes to LLVM's headers. So files are taken in batches.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

add_library(lambent_kernel STATIC
  kernel/access.cpp
  kernel/access_patterns.cpp
  kernel/address_steps.cpp
  kernel/array_footprints.cpp
  kernel/atomic_loops.cpp
  kernel/back_off.cpp
  kernel/barrier_regions.cpp
  kernel/builtins.cpp
  kernel/capture_tree.cpp
  kernel/certain_conflicts.cpp
  kernel/conditions.cpp
  kernel/diagnostics.cpp
  kernel/extractor.cpp
  kernel/faults.cpp
  kernel/flatten.cpp
  kernel/guarded_divisions.cpp
  kernel/guards.cpp
  kernel/host_code.cpp
  kernel/importer.cpp
  kernel/indirect_calls.cpp
  kernel/item_memory.cpp
  kernel/kernel.cpp
  kernel/layout.cpp
  kernel/limits.cpp
  kernel/line_tags.cpp
  kernel/linear_address.cpp
  kernel/local_memory.cpp
  kernel/long_double.cpp
  kernel/math_functions.cpp
  kernel/nesting.cpp
  kernel/optimize.cpp
  kernel/parameters.cpp
  kernel/pass_runner.cpp
  kernel/points_to.cpp
  kernel/printing.cpp
  kernel/regions.cpp
  kernel/scalarize.cpp
  kernel/small_atomics.cpp
  kernel/stack_arrays.cpp
  kernel/standard_library.cpp
  kernel/target.cpp
  kernel/uniformity.cpp
  kernel/usage.cpp
  kernel/validate_captures.cpp
  kernel/validate_code.cpp
  kernel/x86.cpp
  kernel/checks/array_tags.cpp
  kernel/checks/bounds.cpp
  kernel/checks/origins.cpp
  kernel/checks/subscripts.cpp
  kernel/checks/variants.cpp
  kernel/checks/watch.cpp
  kernel/updates/arithmetic_form.cpp
  kernel/updates/extreme_form.cpp
  kernel/updates/gpu_combiner.cpp
  kernel/updates/group_combiner.cpp
  kernel/updates/influence.cpp
  kernel/updates/logical_form.cpp
  kernel/updates/operation.cpp
  kernel/updates/ownership.cpp
  kernel/updates/places.cpp
  kernel/updates/processor_combiner.cpp
  kernel/updates/recognition.cpp
  kernel/updates/running_values.cpp
  kernel/updates/sharing.cpp
  kernel/updates/structured_builder.cpp
  kernel/updates/table_cache.cpp
  kernel/updates/targets.cpp
  kernel/updates/thread_combining.cpp
  ${LAMBENT_COMMON_SOURCES})
target_link_libraries(lambent_kernel PUBLIC lambent_compiler_settings)
target_precompile_headers(lambent_kernel PRIVATE precompiled.hpp)
add_dependencies(lambent_kernel lambent_library)

# Lets `source` embed the file at `path`, which it knows as the macro `name`.
function(lambent_embed source name path)
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS "${name}=\"${path}\"" OBJECT_DEPENDS "${path}")
endfunction()
lambent_embed(kernel/standard_library.cpp LAMBENT_LIBRARY_BITCODE ${CMAKE_CURRENT_BINARY_DIR}/library/library.bc)

function(lambent_add_backend name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC lambent_kernel)
  target_precompile_headers(${name} REUSE_FROM lambent_kernel)
endfunction()

add_subdirectory(opencl)
add_subdirectory(cpu)

# Clang's own symbols come from the process that loads the plugin.
set(frontend frontend/action.cpp frontend/reach.cpp frontend/shapes.cpp frontend/traits.cpp)
set(driver code_generator.cpp descriptor.cpp entries.cpp pipeline.cpp plugin.cpp summary.cpp)
add_library(lambent_plugin MODULE ${frontend} ${driver})
# Clang's names and LLVM's would clash in one batch.
set_source_files_properties(${frontend} PROPERTIES UNITY_GROUP frontend)
set_source_files_properties(${driver} PROPERTIES UNITY_GROUP driver)
set_target_properties(lambent_plugin PROPERTIES PREFIX "" OUTPUT_NAME lambent-plugin UNITY_BUILD_MODE GROUP)
# A cache that starts lambent-c++ knows the compiler by that file's time.
add_custom_command(TARGET lambent_plugin POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${PROJECT_BINARY_DIR}/bin/lambent-c++)
target_link_libraries(lambent_plugin PRIVATE lambent_cpu lambent_opencl)
target_compile_definitions(lambent_plugin PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")

if(LAMBENT_HAS_CUDA)
  lambent_add_backend(lambent_ptx
    ptx/atomics.cpp ptx/backend.cpp ptx/batch.cpp ptx/early_loads.cpp ptx/entry.cpp ptx/groups.cpp
    ptx/libdevice.cpp ptx/merging.cpp ptx/streams.cpp ptx/unrolling.cpp)
  lambent_embed(ptx/libdevice.cpp LAMBENT_LIBDEVICE ${LAMBENT_LIBDEVICE})
  target_link_libraries(lambent_plugin PRIVATE lambent_ptx)
  target_compile_definitions(lambent_plugin PRIVATE LAMBENT_HAS_CUDA)
endif()
