// Arrays whose addresses a kernel compares or subtracts may be parts of one object. A device must then have them as far
// apart as the host does.
#pragma once

#include "binding/arguments.hpp"

namespace lambent::detail {

// Each spans such arrays, and the gaps between them, which need room but must not be read. One may be empty, for an
// array that needs nothing but an address.
std::vector<HostRange> spans_of_related_arrays(const Arguments& arguments);

}  // namespace lambent::detail
