// Takes the place of the CUDA back end when Lambent is built without a toolkit.
#include "backends/backend.hpp"

namespace lambent::detail {

Discovery discover_cuda() {
  Discovery found;
  found.notes.push_back({"cuda", "Lambent was built without a CUDA toolkit",
                         "install one and rebuild Lambent, or use NVIDIA cards through OpenCL"});
  return found;
}

}  // namespace lambent::detail
