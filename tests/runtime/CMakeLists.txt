lambent_add_device_test(launch_test SOURCES ranges.cpp faults.cpp host_arrays.cpp addresses.cpp transform.cpp OPTIONS -O1)
lambent_add_device_test(large_test SOURCES large.cpp)
lambent_add_device_test(buffer_test SOURCES buffers.cpp views.cpp queues.cpp OPTIONS -O1)
lambent_add_device_test(replay_test SOURCES compile.cpp graphs.cpp swapping_steps.cpp transfers.cpp programs.cpp
  OPTIONS -O1)
lambent_add_device_test(write_back_test SOURCES write_back.cpp OPTIONS -O1)
# The library hides its symbols, so the code that runs footprints is compiled again.
lambent_add_device_test(slices_test SOURCES slices.cpp ${PROJECT_SOURCE_DIR}/runtime/addresses/footprint.cpp)
target_include_directories(slices_test PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime)
lambent_add_device_test(process_test SOURCES process.cpp descriptors.cpp allocation.cpp OPTIONS -O1)
find_package(TBB REQUIRED CONFIG)
lambent_add_device_test(lifetime_test SOURCES lifetime.cpp OPTIONS -O1)
target_link_libraries(lifetime_test PRIVATE TBB::tbb)
lambent_add_device_test(streaming_test SOURCES parts.cpp streaming.cpp several_devices.cpp small_device.cpp OPTIONS -O1)
foreach(name launch_test buffer_test slices_test lifetime_test streaming_test write_back_test)
  lambent_register_on_fake_devices(${name})
endforeach()
lambent_register_on_fake_devices(replay_test GTEST_FILTER=SwappingSteps.*)
# Arrays that travel at every launch take other ways than those that stay.
foreach(name slices_test write_back_test)
  foreach(device opencl cuda)
    lambent_register_device_test(${name} travelling-${device} LAMBENT_DEVICE=${device} LAMBENT_RESIDENT=off)
  endforeach()
  lambent_register_device_test(${name} travelling-fake LAMBENT_DEVICE=opencl LAMBENT_RESIDENT=off
    LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS})
endforeach()
set(sliced LAMBENT_COPY_THREADS=2 LAMBENT_RESIDENT=off)
set(streamed LAMBENT_MEMORY_LIMIT=8M GTEST_FILTER=WriteBack.LeavesThe*:-*Strided*)
foreach(way sliced streamed)
  lambent_register_device_test(write_back_test ${way}-opencl LAMBENT_DEVICE=opencl ${${way}})
  lambent_register_device_test(write_back_test ${way}-cuda LAMBENT_DEVICE=cuda ${${way}})
endforeach()
# With chunks large enough for the staging buffers.
set(staged LAMBENT_MEMORY_LIMIT=24M LAMBENT_COPY_THREADS=2 GTEST_FILTER=Streaming.*)
lambent_register_device_test(streaming_test staged-opencl LAMBENT_DEVICE=opencl ${staged})
lambent_register_device_test(streaming_test staged-cuda LAMBENT_DEVICE=cuda ${staged})
if(LAMBENT_HAS_CUDA)
  lambent_register_device_test(streaming_test staged-fake-cuda LAMBENT_DEVICE=cuda LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS}
    ${staged})
endif()

# The scheduling arithmetic and the directory need no device. The library hides its symbols, so those files are compiled again.
add_executable(scheduling_test range_directory.cpp scheduling.cpp speeds.cpp workers.cpp
  ${PROJECT_SOURCE_DIR}/runtime/memory/range_directory.cpp
  ${PROJECT_SOURCE_DIR}/runtime/multi_device/speeds.cpp ${PROJECT_SOURCE_DIR}/runtime/backends/cpu/workers.cpp
  ${PROJECT_SOURCE_DIR}/runtime/backends/cpu/chunks.cpp ${PROJECT_SOURCE_DIR}/runtime/backends/group_shape.cpp
  ${PROJECT_SOURCE_DIR}/runtime/support/forks.cpp)
target_include_directories(scheduling_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/include)
find_package(fmt REQUIRED CONFIG)
target_link_libraries(scheduling_test PRIVATE GTest::gtest_main TBB::tbb fmt::fmt-header-only)
set_target_properties(scheduling_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME scheduling_test COMMAND scheduling_test)
