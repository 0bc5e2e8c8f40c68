// Drivers tear themselves down among the static destructors, in an order that we do not control. Handles that die later
// are left to the system.
#pragma once

namespace lambent::detail {

// Set as the library is loaded, to what finishes the work in flight.
inline void (*before_drivers_unload)() = nullptr;

// To be called just after a driver has been started.
void stop_before_driver_unloads();

// When true, destructors must not call a driver: it is being unloaded, or was left behind by fork.
bool drivers_unloading();

}  // namespace lambent::detail
