#include "serial.hpp"

namespace mior {
namespace {

struct Source {
  int carbon, colonies, share;
};

struct Feeder {
  Colony colony;
  std::vector<Source*> sources;
};

// Returns whether anything was taken.
bool step(const Rules& rules, std::vector<Feeder>& feeders, const std::vector<Source*>& in_reach, int& co2) {
  for (Source* source : in_reach) source->share = rules.share(source->carbon, source->colonies);
  bool anything_taken = false;
  for (Feeder& feeder : feeders) {
    int offered = 0;
    for (const Source* source : feeder.sources) offered += source->share;
    const auto [breathed, grown] = rules.feed(feeder.colony, offered);
    co2 += breathed;
    int wanted = breathed + grown;
    anything_taken |= wanted > 0;
    for (auto next = feeder.sources.begin(); wanted > 0; ++next) {
      const int taken = std::min(wanted, (*next)->share);
      (*next)->carbon -= taken;
      wanted -= taken;
    }
  }
  return anything_taken;
}

Outcome simulate_world(const Rules& rules, std::span<const Colony> colonies, std::span<const Deposit> deposits) {
  Outcome outcome{};
  std::vector<Source> sources;
  for (const Deposit& deposit : deposits) sources.push_back({deposit.carbon, 0, 0});
  std::vector<Feeder> feeders;
  std::vector<Source*> in_reach;
  for (const Colony& colony : colonies) {
    Feeder& feeder = feeders.emplace_back(Feeder{colony, {}});
    for (std::size_t j = 0; j < deposits.size(); ++j) {
      if (!rules.linked(colony.position, deposits[j].position)) continue;
      feeder.sources.push_back(&sources[j]);
      if (sources[j].colonies++ == 0) in_reach.push_back(&sources[j]);
      ++outcome.links;
    }
  }

  while (step(rules, feeders, in_reach, outcome.co2)) ++outcome.steps;
  for (const Feeder& feeder : feeders) outcome.colonies += feeder.colony.carbon;
  for (const Source& source : sources) outcome.deposits += source.carbon;
  return outcome;
}

}  // namespace

std::vector<Outcome> simulate_serially(const Batch& batch) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(batch.worlds.size());
  for (const World& world : batch.worlds) {
    outcomes.push_back(simulate_world(world.rules,
                                      std::span(batch.colonies).subspan(world.first_colony, world.colony_count),
                                      std::span(batch.deposits).subspan(world.first_deposit, world.deposit_count)));
  }
  return outcomes;
}

}  // namespace mior
