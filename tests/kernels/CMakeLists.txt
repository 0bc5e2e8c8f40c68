set(language control_flow.cpp memory.cpp standard_library.cpp)
lambent_add_device_test(kernels_language SOURCES ${language} atomics.cpp integers.cpp layout.cpp)
lambent_add_device_test(kernels_unoptimized SOURCES ${language} OPTIONS -O0 -g)
lambent_add_device_test(kernels_updates SOURCES updates.cpp conflicts.cpp)
lambent_add_device_test(kernels_updates_unoptimized SOURCES updates.cpp conflicts.cpp OPTIONS -O0 -g)
lambent_register_on_fake_devices(kernels_updates)
lambent_add_device_test(kernels_maths SOURCES maths.cpp OPTIONS -ffp-contract=off)
lambent_add_device_test(kernels_fast_math SOURCES fast_math.cpp OPTIONS -O2 -ffast-math -Wno-nan-infinity-disabled)
lambent_add_device_test(kernels_libraries SOURCES eigen.cpp libraries.cpp traits.cpp)
target_link_libraries(kernels_libraries PRIVATE Eigen3::Eigen)

if(CMAKE_CROSSCOMPILING)
  return()
endif()
add_library(kernels_readable_source OBJECT readable_source.cpp)
lambent_enable(kernels_readable_source)
add_test(NAME kernels_readable_source COMMAND sh -c [["$0" show "$1" --target=opencl | "$2" "$3"]]
  $<TARGET_FILE:lambent_command> $<TARGET_OBJECTS:kernels_readable_source> ${LAMBENT_FILECHECK}
  ${CMAKE_CURRENT_SOURCE_DIR}/readable_source.cpp)
