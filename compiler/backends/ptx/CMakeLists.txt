lambent_add_backend(lambent_ptx
  atomics.cpp
  backend.cpp
  batch.cpp
  early_loads.cpp
  entry.cpp
  groups.cpp
  libdevice.cpp
  merging.cpp
  streams.cpp
  unrolling.cpp)
lambent_embed(libdevice.cpp LAMBENT_LIBDEVICE ${LAMBENT_LIBDEVICE})
