# Settings for all code that is loaded into Clang. It spends its time inside LLVM, so -O1 serves, and builds sooner.
add_library(lambent_compiler_settings INTERFACE)
target_include_directories(lambent_compiler_settings INTERFACE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
target_include_directories(lambent_compiler_settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# Newer versions deprecate forms whose successors the oldest lacks.
target_compile_options(lambent_compiler_settings INTERFACE -O1 -fno-exceptions -fvisibility=hidden -Wno-deprecated-declarations)
target_link_libraries(lambent_compiler_settings INTERFACE LLVM)

add_subdirectory(library)

# Nearly all the time that a file takes to compile, or to lint, goes to LLVM's headers. So files are taken in batches.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# From the bottom up: each folder uses only those before it.
add_library(lambent_kernel STATIC
  ir/access.cpp
  ir/atomic_loops.cpp
  ir/builtins.cpp
  ir/capture_tree.cpp
  ir/diagnostics.cpp
  ir/item_copy.cpp
  ir/kernel.cpp
  ir/layout.cpp
  ir/line_tags.cpp
  ir/local_memory.cpp
  ir/math_functions.cpp
  ir/pass_runner.cpp
  ir/shared_update.cpp
  ir/small_atomics.cpp
  ir/structured_builder.cpp
  ir/target.cpp
  analysis/access_patterns.cpp
  analysis/address_model.cpp
  analysis/address_steps.cpp
  analysis/array_footprints.cpp
  analysis/conditions.cpp
  analysis/guards.cpp
  analysis/item_loop.cpp
  analysis/item_memory.cpp
  analysis/lane_shape.cpp
  analysis/loop_nest.cpp
  analysis/reuse.cpp
  analysis/running_ahead.cpp
  analysis/runs.cpp
  analysis/spellings.cpp
  analysis/strides.cpp
  analysis/uniformity.cpp
  analysis/update_targets.cpp
  analysis/work.cpp
  extract/bit_vectors.cpp
  extract/extractor.cpp
  extract/faults.cpp
  extract/host_code.cpp
  extract/importer.cpp
  extract/indirect_calls.cpp
  extract/launch_facts.cpp
  extract/long_double.cpp
  extract/neon.cpp
  extract/printing.cpp
  extract/stack_arrays.cpp
  extract/standard_library.cpp
  extract/subscripts.cpp
  extract/unsized_globals.cpp
  extract/x86.cpp
  captures/array_tags.cpp
  captures/captures.cpp
  captures/flatten.cpp
  captures/nesting.cpp
  captures/parameters.cpp
  captures/pointer_uses.cpp
  captures/points_to.cpp
  captures/regions.cpp
  captures/usage.cpp
  optimize/collapse.cpp
  optimize/derived_kernels.cpp
  optimize/flat_index.cpp
  optimize/loop_ends.cpp
  optimize/optimize.cpp
  optimize/product_parts.cpp
  optimize/scalarize.cpp
  optimize/straddling.cpp
  optimize/straight_code.cpp
  optimize/twins.cpp
  optimize/variants.cpp
  validate/captures.cpp
  validate/certain_conflicts.cpp
  validate/code.cpp
  validate/limits.cpp
  updates/arithmetic_form.cpp
  updates/extreme_form.cpp
  updates/influence.cpp
  updates/logical_form.cpp
  updates/ownership.cpp
  updates/places.cpp
  updates/recognition.cpp
  updates/running_values.cpp
  updates/sharing.cpp
  updates/combining/gpu_combiner.cpp
  updates/combining/group_combiner.cpp
  updates/combining/processor_combiner.cpp
  updates/combining/table_cache.cpp
  updates/combining/thread_combining.cpp
  checked/bounds.cpp
  checked/instrumentation.cpp
  checked/origins.cpp
  checked/variants.cpp
  dry_run/dry_run.cpp
  dry_run/idle_variables.cpp
  dry_run/probe.cpp
  dry_run/reaches.cpp
  dry_run/slice.cpp
  backends/back_off.cpp
  backends/barrier_regions.cpp
  backends/full_unrolling.cpp
  backends/guarded_divisions.cpp
  ${LAMBENT_COMMON_SOURCES})
target_link_libraries(lambent_kernel PUBLIC lambent_compiler_settings)
target_precompile_headers(lambent_kernel PRIVATE precompiled.hpp)
add_dependencies(lambent_kernel lambent_library)

# Lets `source` embed the file at `path`, which it knows as the macro `name`.
function(lambent_embed source name path)
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS "${name}=\"${path}\"" OBJECT_DEPENDS "${path}")
endfunction()
set(library ${CMAKE_CURRENT_BINARY_DIR}/library)
set_source_files_properties(extract/standard_library.cpp PROPERTIES
  COMPILE_DEFINITIONS "LAMBENT_LIBRARY_FOLDER=\"${library}\"" OBJECT_DEPENDS "${library}/x86_64.bc;${library}/aarch64.bc")

function(lambent_add_backend name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC lambent_kernel)
  target_precompile_headers(${name} REUSE_FROM lambent_kernel)
endfunction()

add_subdirectory(backends/gpu)
add_subdirectory(backends/opencl)
add_subdirectory(backends/cpu)

# Clang's own symbols come from the process that loads the plugin.
set(frontend frontend/action.cpp frontend/algorithms.cpp frontend/shapes.cpp frontend/traits.cpp
  frontend/used_declarations.cpp)
set(driver generate/code_generator.cpp host/cpu_code.cpp host/descriptor.cpp host/entries.cpp host/summary.cpp pipeline.cpp
  plugin.cpp)
set(openmp code.cpp directive.cpp loop_nest.cpp pragmas.cpp tokens.cpp translate_loop.cpp translate_region.cpp)
list(TRANSFORM openmp PREPEND frontend/openmp/)
set(optional optional/gates.cpp optional/rules.cpp optional/thread_use.cpp optional/unused_variables.cpp)
set(link link/kept_code.cpp link/link_inputs.cpp link/program.cpp)
set(residency effects.cpp emit.cpp instrument.cpp known_calls.cpp loops.cpp plan.cpp teams.cpp unwinding.cpp)
list(TRANSFORM residency PREPEND host/residency/)
add_library(lambent_plugin MODULE ${frontend} ${openmp} ${driver} ${optional} ${link} ${residency})
# Clang's names and LLVM's would clash in one batch.
set_source_files_properties(${frontend} PROPERTIES UNITY_GROUP frontend)
set_source_files_properties(${driver} PROPERTIES UNITY_GROUP driver)
set_source_files_properties(${openmp} PROPERTIES UNITY_GROUP openmp)
set_source_files_properties(${optional} ${link} PROPERTIES UNITY_GROUP link)
set_source_files_properties(${residency} PROPERTIES UNITY_GROUP residency)
set_target_properties(lambent_plugin PROPERTIES PREFIX "" OUTPUT_NAME lambent-plugin UNITY_BUILD_MODE GROUP)
# A cache that starts lambent-c++ knows the compiler by that file's time.
add_custom_command(TARGET lambent_plugin POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${PROJECT_BINARY_DIR}/bin/lambent-c++)
target_link_libraries(lambent_plugin PRIVATE lambent_cpu lambent_gpu lambent_opencl)
target_compile_definitions(lambent_plugin PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")

if(LAMBENT_HAS_CUDA)
  add_subdirectory(backends/ptx)
  target_link_libraries(lambent_plugin PRIVATE lambent_ptx)
  target_compile_definitions(lambent_plugin PRIVATE LAMBENT_HAS_CUDA)
endif()
