// mior's command line.
#pragma once

#include "model.hpp"

#include <optional>
#include <string>

namespace mior {

struct Options {
  int worlds = 1000;
  std::uint32_t seed = 1;
  Population population;
  bool check = false;
  std::string picture;  // empty if none is wanted
};

// Nothing if the help was asked for, and has been printed. Throws if an argument is wrong.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace mior
