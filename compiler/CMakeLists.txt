# Settings for all code that is loaded into Clang. It spends its time inside LLVM, so -O1 serves, and builds sooner.
add_library(lambent_compiler_settings INTERFACE)
target_include_directories(lambent_compiler_settings INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(lambent_compiler_settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(lambent_compiler_settings INTERFACE -O1 -fno-exceptions -fvisibility=hidden)
target_link_libraries(lambent_compiler_settings INTERFACE LLVM)

add_library(lambent_kernel STATIC
  kernel/kernel.cpp
  kernel/math_functions.cpp
  kernel/pass_runner.cpp
  kernel/small_atomics.cpp)
target_link_libraries(lambent_kernel PUBLIC lambent_compiler_settings)
target_precompile_headers(lambent_kernel PRIVATE precompiled.hpp)

function(lambent_add_backend name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC lambent_kernel)
  target_precompile_headers(${name} REUSE_FROM lambent_kernel)
endfunction()

add_subdirectory(opencl)
