// The MIOR soil model: its state, and the rules that the device and the serial loop share. docs/learn/examples.md
// describes it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace mior {

inline constexpr int world_width = 200;

// A world lives in local memory, and these fit into the 32 KiB that every device has.
inline constexpr int max_colonies = 300, max_deposits = 1800;

// In eighths of a unit, which keeps distances exact.
struct Position {
  static constexpr int per_unit = 8;
  std::int16_t x, y;
};

struct Colony {
  Position position;
  int carbon;
  bool dormant = false;
};

struct Deposit {
  Position position;
  int carbon;
};

// Rates are in thousandths.
struct Rules {
  int radius = 25, respiration_rate = 20, growth_rate = 10, decay_rate = 10;

  bool linked(Position a, Position b) const {
    const int dx = a.x - b.x, dy = a.y - b.y, reach = radius * Position::per_unit;
    return dx * dx + dy * dy <= reach * reach;
  }

  // What a deposit offers to each of the colonies that are linked to it.
  int share(int carbon, int colonies) const { return int(portion(decay_rate, carbon) / unsigned(colonies)); }

  struct Meal {
    int breathed, grown;
  };

  // One step of a colony's life. The caller takes the meal from its deposits.
  Meal feed(Colony& colony, int offered) const {
    const int need = int(portion(respiration_rate, colony.carbon));
    colony.dormant = offered < need || offered == 0;
    if (colony.dormant) return {0, 0};
    const int grown = std::min(int(portion(growth_rate, colony.carbon)), offered - need);
    colony.carbon += grown;
    return {need, grown};
  }

 private:
  // Nothing is negative, and unsigned division is the faster.
  static unsigned portion(unsigned rate, unsigned carbon) { return unsigned(std::uint64_t{rate} * carbon / 1000); }
};

// Where a world's agents lie in the arrays of its batch.
struct World {
  Rules rules;
  int first_colony, colony_count, first_deposit, deposit_count;
};

// Worlds that are simulated together. Each one's total carbon must fit an int.
struct Batch {
  std::vector<World> worlds;
  std::vector<Colony> colonies;
  std::vector<Deposit> deposits;

  void add(const Rules& rules, std::span<const Colony> new_colonies, std::span<const Deposit> new_deposits);
};

// How a world ended. The last three are amounts of carbon.
struct Outcome {
  int links, steps, colonies, deposits, co2;
  bool operator==(const Outcome&) const = default;
};

struct CountRange {
  int least, most;
};

// How many agents a world has. Within these ranges its seed decides.
struct Population {
  CountRange colonies{38, 38}, deposits{310, 310};
};

// The worlds of consecutive seeds, with the default rules. A world depends only on its seed and the population.
Batch generate_worlds(std::uint32_t first_seed, int count, const Population& population);

// Whether an outcome holds as much carbon as its world began with.
bool conserves_carbon(const Batch& batch, const World& world, const Outcome& outcome);

}  // namespace mior
