// Ends the process safely. Drivers tear themselves down among the static destructors, in an order that we do not
// control, so work in flight is finished before any of those run, and handles that die later are left to the system.
#pragma once

#include <memory>

namespace lambent::detail {

class Queue;

void finish_at_exit(const std::shared_ptr<Queue>& queue);

// To be called just after a driver has been started.
void stop_before_driver_unloads();

// When true, destructors must not call a driver: it is being unloaded, or was left behind by fork.
bool drivers_unloading();

}  // namespace lambent::detail
