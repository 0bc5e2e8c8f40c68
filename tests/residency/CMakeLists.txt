# It is linked first, so that its copies of inline functions win.
add_custom_command(OUTPUT foreign.o DEPENDS foreign.cpp foreign.hpp VERBATIM
  COMMAND ${LAMBENT_GXX} -std=c++20 -O2 -fPIC -Wall -Wextra -Werror -c ${CMAKE_CURRENT_SOURCE_DIR}/foreign.cpp -o foreign.o)
add_custom_target(foreign_code DEPENDS foreign.o)

function(lambent_link_foreign_code name)
  set(object ${PROJECT_BINARY_DIR}/tests/residency/foreign.o)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_link_options(${name} PRIVATE ${object})
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${object})
  add_dependencies(${name} foreign_code)
endfunction()

function(add_residency_test name)
  lambent_add_device_test(${name} SOURCES ${ARGN})
  lambent_link_foreign_code(${name})
  lambent_register_on_fake_devices(${name})
endfunction()

add_residency_test(residency_test staying.cpp)
lambent_add_device_test(own_allocator_test SOURCES with_own_allocator.cpp own_allocator.cpp)

add_library(host_program_support STATIC host_programs.cpp)
target_compile_options(host_program_support PRIVATE -O1)
target_link_libraries(host_program_support PRIVATE GTest::gtest)
lambent_enable(host_program_support)
add_custom_command(OUTPUT generated.cpp DEPENDS write_programs.py VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/write_programs.py generated.cpp --count 100)
add_residency_test(host_programs ${CMAKE_CURRENT_BINARY_DIR}/generated.cpp OPTIONS -O2 -w)
target_link_libraries(host_programs PRIVATE host_program_support)
set_target_properties(host_programs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(on_fake_gpu LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS})
lambent_register_device_test(host_programs fake-auto LAMBENT_DEVICE=auto ${on_fake_gpu})
lambent_register_device_test(host_programs small-device LAMBENT_DEVICE=opencl LAMBENT_MEMORY_LIMIT=900K ${on_fake_gpu})
# It would take many minutes.
set_tests_properties(host_programs.oclgrind PROPERTIES DISABLED ON)

add_library(missing_check MODULE missing_check.cpp)
target_include_directories(missing_check PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(missing_check PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME host_programs.missing_checks COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_missing_checks.py
  $<TARGET_FILE:host_programs> $<TARGET_FILE:missing_check>)
set_tests_properties(host_programs.missing_checks PROPERTIES ENVIRONMENT "LAMBENT_DEVICE=opencl;${on_fake_gpu}")
