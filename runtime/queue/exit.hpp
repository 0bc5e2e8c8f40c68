// Work in flight is finished before any static destructor runs, since drivers tear themselves down among those.
#pragma once

#include "queue/queue.hpp"

namespace lambent::detail {

void finish_at_exit(const std::shared_ptr<Queue>& queue);

}  // namespace lambent::detail
