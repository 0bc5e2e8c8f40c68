// Where only the run can tell what a kernel writes, the bytes that differ from those sent are stored. A byte that was
// written with the value that it had needs no store.
#pragma once

#include "transfer/selection.hpp"

#include <functional>
#include <optional>

namespace lambent::detail {

// Gives so many bytes on the device for the length of the copies, if they are free.
using SpareMemory = std::function<std::optional<DeviceAddress>(std::size_t bytes)>;

// For an upload and the downloads within it. A GPU keeps a large range's old bytes itself if it can, since the host's
// memory is much slower. `in_words` is as for store_changes.
std::shared_ptr<Selection> select_changed_bytes(Queue& queue, const HostCopy& upload, bool in_words,
                                                const SpareMemory& spare);

}  // namespace lambent::detail
