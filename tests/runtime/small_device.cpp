// Gives a test program a small device, before the runtime reads the variable.
#include <cstdlib>

extern const int device_is_small = setenv("LAMBENT_MEMORY_LIMIT", "2M", 0);
