configure_file(lambent-c++.in ${PROJECT_BINARY_DIR}/bin/lambent-c++ @ONLY
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# The build folder has the shape of an installation, so that lambent-c++ finds everything beside itself.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
configure_file(gcc-flags.sh ${PROJECT_BINARY_DIR}/lib/lambent/gcc-flags.sh COPYONLY)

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
