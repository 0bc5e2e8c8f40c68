lambent_add_backend(lambent_ptx
  atomics.cpp
  backend.cpp
  batch.cpp
  early_loads.cpp
  entry.cpp
  groups.cpp
  hoisting.cpp
  libdevice.cpp
  merging.cpp
  streams.cpp
  zero_dividends.cpp)
target_link_libraries(lambent_ptx PUBLIC lambent_gpu)
lambent_embed(libdevice.cpp LAMBENT_LIBDEVICE ${LAMBENT_LIBDEVICE})
