#include "options.hpp"

#include <CLI/CLI.hpp>

#include <cstdio>
#include <limits>
#include <stdexcept>

namespace mior {
namespace {

void add_count_option(CLI::App& app, const std::string& agents, CountRange& range, int limit) {
  const std::string name = "--" + agents;
  auto assign = [&range, name](const std::vector<int>& counts) {
    range = {counts.front(), counts.back()};
    if (range.least > range.most) throw CLI::ValidationError(name, "give the smaller count first");
  };
  app.add_option_function<std::vector<int>>(name, assign,
                                            "Of each world; or two counts, between which its seed chooses")
      ->expected(1, 2)
      ->check(CLI::Range(0, limit))
      ->default_str(std::to_string(range.least));
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  constexpr std::int64_t last_seed = std::numeric_limits<std::uint32_t>::max();
  Options options;
  std::int64_t seed = options.seed;
  CLI::App app("Simulates microbial colonies in many worlds of soil, and prints a row of CSV for each world.");
  app.add_option("--worlds", options.worlds, "How many")->check(CLI::Range(1, 1'000'000'000))->capture_default_str();
  app.add_option("--seed", seed, "Of the first world; the others follow on")
      ->check(CLI::Range(std::int64_t{0}, last_seed))
      ->capture_default_str();
  add_count_option(app, "colonies", options.population.colonies, max_colonies);
  add_count_option(app, "deposits", options.population.deposits, max_deposits);
  app.add_flag("--check", options.check, "Compare with a serial loop, and print both times on standard error");
  app.add_option("--draw", options.picture, "Draw the first world as it ends")->type_name("FILE.png");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::fputs(app.help().c_str(), stdout);
    return std::nullopt;
  }
  if (seed + options.worlds - 1 > last_seed) {
    throw std::invalid_argument("the seeds would pass " + std::to_string(last_seed) + "; lower --seed or --worlds");
  }
  options.seed = std::uint32_t(seed);
  return options;
}

}  // namespace mior
