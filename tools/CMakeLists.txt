link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

add_executable(lambent_driver
  lambent-c++/gcc_flags.cpp lambent-c++/main.cpp lambent-c++/options.cpp lambent-c++/programs.cpp)
target_include_directories(lambent_driver PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(lambent_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(lambent_driver PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}"
  LAMBENT_BUILT_WITH="${LAMBENT_CLANG}" LAMBENT_HAS_CUDA=$<BOOL:${LAMBENT_HAS_CUDA}>)
target_compile_options(lambent_driver PRIVATE -O1)  # it builds sooner
# The static libraries, since loading all of LLVM would take longer than all else that it does.
find_library(LAMBENT_CLANG_OPTIONS NAMES libclangOptions.a libclangDriver.a PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
target_link_libraries(lambent_driver PRIVATE ${LAMBENT_CLANG_OPTIONS})
foreach(library LLVMOption LLVMSupport LLVMDemangle)
  target_link_libraries(lambent_driver PRIVATE ${LLVM_LIBRARY_DIR}/lib${library}.a)
endforeach()
target_link_options(lambent_driver PRIVATE LINKER:--gc-sections)
# A generator expression keeps a configuration's name out of the path.
set_target_properties(lambent_driver PROPERTIES OUTPUT_NAME lambent-c++ UNITY_BUILD ON
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
add_dependencies(lambent_plugin lambent_driver)

# A compiler that gets -B with this folder starts it under the name of the linker that it wants.
add_executable(lambent_linker ld/main.cpp lambent-c++/programs.cpp)
target_include_directories(lambent_linker PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(lambent_linker SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(lambent_linker PRIVATE LAMBENT_BUILT_WITH="${LAMBENT_CLANG}"
  LAMBENT_LINK_OPENMP="${LAMBENT_LINK_OPENMP}")
target_compile_options(lambent_linker PRIVATE -O1)
target_link_libraries(lambent_linker PRIVATE ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
# It adds to the time of every link, and a shared libstdc++ would take most of that to load.
target_link_options(lambent_linker PRIVATE LINKER:--gc-sections LINKER:--as-needed -static-libstdc++ -static-libgcc)
set(linkers ${PROJECT_BINARY_DIR}/lib/lambent)
set_target_properties(lambent_linker PROPERTIES OUTPUT_NAME ld UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY $<1:${linkers}>)
file(MAKE_DIRECTORY ${linkers})
foreach(kind bfd gold lld mold)
  file(CREATE_LINK ld ${linkers}/ld.${kind} SYMBOLIC)
endforeach()

# scripts/run does without the `lambent` command, and so without the packages that only it needs.
if(LAMBENT_COMMAND)
  add_executable(lambent_command
    lambent/binary_file.cpp lambent/devices.cpp lambent/main.cpp lambent/selftest.cpp lambent/show.cpp)
  lambent_enable(lambent_command TARGETS cuda opencl cpu SOURCES lambent/selftest.cpp)
  target_compile_definitions(lambent_command PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")
  target_compile_options(lambent_command PRIVATE -O1)  # it builds sooner
  target_link_libraries(lambent_command PRIVATE CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
  set_target_properties(lambent_command PROPERTIES OUTPUT_NAME lambent)
endif()
