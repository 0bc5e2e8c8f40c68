// What the plugin and Lambent's `ld` agree on, for kernels that call functions of other files.
#pragma once

#include <string_view>

namespace lambent::detail {

// Such a kernel's descriptor is an undefined symbol that starts so, which is all that a plain link can say about it.
inline constexpr std::string_view unfinished_kernel_prefix =
    "a kernel that calls other files: link with lambent-c++, or with the flags of pkg-config --libs lambent: ";

// A module with this metadata asks for those descriptors. It lists the inputs, as the linker's --trace prints them.
inline constexpr std::string_view link_inputs_metadata = "lambent.link";

}  // namespace lambent::detail
