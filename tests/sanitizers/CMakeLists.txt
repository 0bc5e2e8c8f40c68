# The runtime and its tests again, under ASan with UBSan, and under TSan. Unoptimised and in few units, to build soon.
# The instrumented objects are linked by the compiler that made them.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

get_target_property(runtime_sources lambent SOURCES)
list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/ REGEX "^[^/]")
set(test_sources addresses buffers compile descriptors faults graphs host_arrays lifetime parts process programs queues ranges
  several_devices slices streaming swapping_steps transfers transform views ../support/main)
list(TRANSFORM test_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/tests/runtime/\\0.cpp")

configure_file(llvm-symbolizer.in llvm-symbolizer @ONLY)

function(add_sanitized name)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_library(lambent_${name} SHARED ${runtime_sources})
  target_compile_options(lambent_${name} PUBLIC -O0 -gline-tables-only -fno-sanitize-recover=all ${ARGN})
  target_link_options(lambent_${name} PUBLIC ${ARGN})
  target_include_directories(lambent_${name} PUBLIC $<TARGET_PROPERTY:lambent,INCLUDE_DIRECTORIES>)
  target_compile_definitions(lambent_${name} PRIVATE $<TARGET_PROPERTY:lambent,COMPILE_DEFINITIONS>)
  target_link_libraries(lambent_${name} PRIVATE Boost::context fmt::fmt-header-only ${LAMBENT_ICONV} PUBLIC TBB::tbb)
  set_target_properties(lambent_${name} PROPERTIES OUTPUT_NAME lambent LIBRARY_OUTPUT_DIRECTORY ${folder})

  add_executable(runtime_${name} ${test_sources})
  add_executable(drivers_${name} ../drivers/failures.cpp ../drivers/resources.cpp)
  target_compile_definitions(drivers_${name} PRIVATE KERNEL_LIBRARY="$<TARGET_FILE:kernel_library>")
  target_link_libraries(drivers_${name} PRIVATE fake_gpu GTest::gmock_main)
  add_dependencies(drivers_${name} kernel_library)
  # Only optimised code keeps arrays on a device.
  add_executable(residency_${name} ../residency/host_programs.cpp ../residency/staying.cpp ${name}_programs.cpp
    ../support/main.cpp)
  add_custom_command(OUTPUT ${name}_programs.cpp DEPENDS ../residency/write_programs.py VERBATIM
    COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/residency/write_programs.py ${name}_programs.cpp --count 20)
  set_source_files_properties(${name}_programs.cpp PROPERTIES COMPILE_FLAGS -w)
  set_source_files_properties(../residency/host_programs.cpp ../residency/staying.cpp ${name}_programs.cpp ../support/main.cpp
    PROPERTIES COMPILE_OPTIONS -O1 SKIP_UNITY_BUILD_INCLUSION ON)
  lambent_link_foreign_code(residency_${name})
  set(programs runtime_${name} drivers_${name} residency_${name})
  if(name STREQUAL asan)
    add_executable(pointers_asan ../pointers/arrays.cpp ../pointers/repeated.cpp ../pointers/scratch.cpp ../pointers/tables.cpp ../support/main.cpp)
    set_source_files_properties(../pointers/arrays.cpp ../pointers/repeated.cpp ../pointers/scratch.cpp ../pointers/tables.cpp
      PROPERTIES COMPILE_OPTIONS -O1 SKIP_UNITY_BUILD_INCLUSION ON)
    list(APPEND programs pointers_asan)
  endif()
  foreach(program IN LISTS programs)
    target_include_directories(${program} PRIVATE ..)
    target_link_libraries(${program} PRIVATE lambent_${name} GTest::gmock)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
    lambent_enable(${program})
    get_target_property(libraries ${program} LINK_LIBRARIES)
    list(REMOVE_ITEM libraries lambent::lambent)
    set_target_properties(${program} PROPERTIES LINK_LIBRARIES "${libraries}")
  endforeach()

  set(here ${CMAKE_CURRENT_SOURCE_DIR})
  set(settings LAMBENT_TEST_BRIEFLY=1 LSAN_OPTIONS=suppressions=${here}/leaks.supp
    TSAN_OPTIONS=atexit_sleep_ms=0:suppressions=${here}/races.supp:external_symbolizer_path=${CMAKE_CURRENT_BINARY_DIR}/llvm-symbolizer)
  # Only a real driver builds hand-written source, and says how much local memory code has.
  set(building "Programs.*:ProgramDevices.*:Descriptors.Code*:Compile.Reports*:Compile.ASmall*")
  if(name STREQUAL tsan)
    # It allows no thread after fork, and is slow to pass over what it cannot see of oneTBB.
    set(left_out "*Fork*:*TbbTask")
    list(APPEND settings LAMBENT_COPY_THREADS=1)
  endif()
  lambent_register_device_test(runtime_${name} cpu LAMBENT_DEVICE=cpu GTEST_FILTER=-${left_out} ${settings})
  if(name STREQUAL asan)
    lambent_register_device_test(runtime_asan opencl LAMBENT_DEVICE=opencl GTEST_FILTER=${building} ${settings})
    lambent_register_device_test(pointers_asan cpu LAMBENT_DEVICE=cpu ${settings})
    lambent_register_on_fake_devices(pointers_asan ${settings})
  endif()
  lambent_register_on_fake_devices(runtime_${name} GTEST_FILTER=-${building}:${left_out} ${settings})
  lambent_register_device_test(runtime_${name} small-device LAMBENT_DEVICE=opencl LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS}
    LAMBENT_MEMORY_LIMIT=256K GTEST_FILTER=Streaming.* ${settings})
  lambent_register_on_fake_devices(drivers_${name} GTEST_FILTER=-*LargeArrays:*ForLackOfMemory* ${settings})
  # A sanitizer ends a program whose allocation fails, and makes no tail calls. TSan puts off signals, and objects when an
  # upload reads bytes that another thread is writing and no kernel uses.
  set(left_out "*FailedAllocation*:HostCode.*")
  if(name STREQUAL tsan)
    string(APPEND left_out ":*SignalHandlers*:*AnotherThreadKeeps*")
  endif()
  lambent_register_on_fake_devices(residency_${name} GTEST_FILTER=-${left_out} ${settings})
endfunction()

add_sanitized(asan -fsanitize=address,undefined)
add_sanitized(tsan -fsanitize=thread)
