configure_file(lambent-c++.in ${PROJECT_BINARY_DIR}/bin/lambent-c++ @ONLY
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# The build folder has the shape of an installation, so that lambent-c++ finds everything beside itself.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
