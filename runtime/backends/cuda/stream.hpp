// A CUDA stream that does not synchronise with the default one, and graphs captured from one.
#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/driver.hpp"

#include <memory>

namespace lambent::detail::cuda {

std::unique_ptr<Stream> open_stream(const Context& context);

// Waits for the work so far of all that open_stream has made. To wait for the whole context would spoil any capture
// that another thread is making.
void finish_streams(const Context& context);

std::unique_ptr<Replay> capture(const Context& context, DeviceAddress pass_counter,
                                const std::function<void(Stream&)>& launches);

}  // namespace lambent::detail::cuda
