// Loaded before the runtime, this swallows the checks of the kind whose number LAMBENT_TEST_MISSING_CHECK gives.
#include <lambent/detail/residency.hpp>

#include <dlfcn.h>

#include <cstdlib>

extern "C" lambent::detail::readable_bytes lambent_host_check(const void* address, std::uint64_t bytes,
                                                              std::uint32_t what, const char* file) {
  static const unsigned long missing = std::strtoul(std::getenv("LAMBENT_TEST_MISSING_CHECK"), nullptr, 10);
  static auto* const real = reinterpret_cast<decltype(&lambent_host_check)>(dlsym(RTLD_NEXT, "lambent_host_check"));
  return what % (1 << lambent::detail::action_bits) != missing ? real(address, bytes, what, file)
                                                               : lambent::detail::readable_bytes{};
}
