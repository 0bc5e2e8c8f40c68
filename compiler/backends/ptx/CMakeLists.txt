lambent_add_backend(lambent_ptx
  atomics.cpp
  backend.cpp
  batch.cpp
  early_loads.cpp
  entry.cpp
  factors.cpp
  groups.cpp
  hoisting.cpp
  levels.cpp
  libdevice.cpp
  merging.cpp
  packing.cpp
  ptxas_faults.cpp
  streams.cpp
  tensor_product.cpp
  zero_dividends.cpp)
target_link_libraries(lambent_ptx PUBLIC lambent_gpu)
lambent_embed(libdevice.cpp LAMBENT_LIBDEVICE ${LAMBENT_LIBDEVICE})
lambent_embed(tensor_product.cpp LAMBENT_TENSOR_PRODUCT_BITCODE ${library}/tensor_product.bc)
