// What it costs to leave the copies, and the choice of a device, to Lambent.
// Usage: resident_arrays [heat | pointers | solver | managed | choice [MOST_ITEMS] | host]
#include "parts.hpp"

#include <lambent/lambent.hpp>

#include <cstdio>
#include <string>

int main(int argc, char** argv) try {
  const std::string part = argc > 1 ? argv[1] : "";
  bool has_run = false;
  const auto wants = [&](const char* name) { return (part.empty() || part == name) && (has_run = true); };
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const lambent::device device = lambent::default_queue().device();
  std::printf("On %s (%s)\n", device.id().c_str(), device.info().name.c_str());
  if (wants("heat")) compare_heat();
  if (wants("pointers")) compare_pointers();
  // Managed memory can hang a GPU that others are using, so it runs only when it is named.
  if (wants("solver") || (part == "managed" && wants("managed"))) compare_solvers(part == "managed");
  if (wants("choice")) compare_choices(argc > 2 ? std::stod(argv[2]) : 1e9);
  if (wants("host")) compare_host_code();
  if (!has_run) throw std::invalid_argument("the parts are heat, pointers, solver, managed, choice and host");
} catch (const std::exception& error) {
  std::fprintf(stderr, "resident_arrays: %s\n", error.what());
  return 1;
}
