# lambent_add_device_test(NAME [CHECK|OPENMP|STDPAR] [CPU_ONLY] [ALWAYS_VECTORIZE] SOURCES FILE... [OPTIONS FLAG...])
#
# Builds the GoogleTest program build/tests/NAME through lambent-c++, and registers it once for each device as
# NAME.cuda, NAME.opencl, NAME.cpu-ISA, NAME.host and NAME.oclgrind, with that suffix as its label. Its main function
# (tests/support/main.cpp) reports an absent device or instruction set as skipped. ALWAYS_VECTORIZE gives `cpu`
# vector code even where scalar code would be faster.

find_file(LAMBENT_OCLGRIND_ICD liboclgrind-rt-icd.so PATH_SUFFIXES lib/oclgrind lib PATHS /usr /usr/local)

add_custom_target(device_tests)

function(lambent_register_device_test name label)
  add_dependencies(device_tests ${name})
  add_test(NAME ${name}.${label} COMMAND ${name})
  set_tests_properties(${name}.${label} PROPERTIES ENVIRONMENT "${ARGN}" LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

function(lambent_skip_test name why)
  add_test(NAME ${name} COMMAND sh -c "echo \"Skipped: ${why}\"; exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# On the two devices of tests/drivers/, as NAME.fake-cuda and NAME.fake-opencl. Further arguments are variables to set.
set(LAMBENT_FAKE_DRIVERS ${PROJECT_BINARY_DIR}/tests/drivers/fake)
function(lambent_register_on_fake_devices name)
  add_dependencies(device_tests fake_gpu)
  lambent_register_device_test(${name} fake-opencl LAMBENT_DEVICE=opencl LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS} ${ARGN})
  if(LAMBENT_HAS_CUDA)
    lambent_register_device_test(${name} fake-cuda LAMBENT_DEVICE=cuda LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS} ${ARGN})
  endif()
endfunction()

# Clang wants a precompiled header to agree with its user on optimisation, on fast maths and on -pthread.
function(lambent_reuse_test_headers name)
  get_target_property(options ${name} COMPILE_OPTIONS)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT CMAKE_BUILD_TYPE STREQUAL Release OR -ffast-math IN_LIST options)
    return()
  endif()
  set(level O3)
  foreach(option IN LISTS options)
    if(option MATCHES "^-(O.)$")
      set(level ${CMAKE_MATCH_1})
    endif()
  endforeach()
  target_compile_options(${name} PRIVATE -pthread)
  if(NOT TARGET test_headers_${level})
    file(CONFIGURE OUTPUT no_code.cpp CONTENT "")
    add_library(test_headers_${level} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/no_code.cpp)
    set_target_properties(test_headers_${level} PROPERTIES POSITION_INDEPENDENT_CODE OFF EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(test_headers_${level} PRIVATE -${level} -fPIE -pthread)
    target_link_libraries(test_headers_${level} PRIVATE GTest::gmock)
    target_precompile_headers(test_headers_${level} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/precompiled.hpp)
  endif()
  target_precompile_headers(${name} REUSE_FROM test_headers_${level})
endfunction()

function(lambent_add_device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CHECK;OPENMP;STDPAR;CPU_ONLY;ALWAYS_VECTORIZE" "" "SOURCES;OPTIONS")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  target_link_libraries(${name} PRIVATE lambent_test_main)
  if(NOT arg_OPENMP AND NOT arg_STDPAR)
    lambent_reuse_test_headers(${name})
  endif()
  if(arg_ALWAYS_VECTORIZE)
    set_target_properties(${name} PROPERTIES RULE_LAUNCH_COMPILE "env LAMBENT_ALWAYS_VECTORIZE=1")
  endif()
  if(arg_CHECK)
    lambent_enable(${name} CHECK)
  elseif(arg_OPENMP)
    lambent_enable(${name} OPENMP)
  elseif(arg_STDPAR)
    lambent_enable(${name} STDPAR)
  else()
    lambent_enable(${name})
  endif()

  foreach(isa baseline avx2 avx512)
    lambent_register_device_test(${name} cpu-${isa} LAMBENT_DEVICE=cpu LAMBENT_CPU_ISA=${isa})
  endforeach()
  if(arg_CPU_ONLY)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    return()
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  foreach(device cuda opencl host)
    lambent_register_device_test(${name} ${device} LAMBENT_DEVICE=${device})
  endforeach()
  # The loader is shown Oclgrind alone. If that is not installed, it finds no device and the test is skipped.
  # Its optimiser emits intrinsics that it cannot then run.
  lambent_register_device_test(${name} oclgrind LAMBENT_DEVICE=opencl OCL_ICD_VENDORS=${LAMBENT_OCLGRIND_ICD}
    OCLGRIND_BUILD_OPTIONS=-cl-opt-disable OCLGRIND_CHECK_API=1 OCLGRIND_LOG=${CMAKE_CURRENT_BINARY_DIR}/${name}.oclgrind.log)
  # main checks the log. These two kinds of diagnostic bypass it.
  set_tests_properties(${name}.oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "OCLGRIND FATAL;Oclgrind - OpenCL runtime")
endfunction()
