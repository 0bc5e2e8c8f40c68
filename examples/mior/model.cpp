#include "model.hpp"

namespace mior {
namespace {

constexpr int first_colony_carbon = 1000, first_deposit_carbon = 50'000;

class Positions {
 public:
  explicit Positions(std::uint32_t seed) : state_(seed) {}
  Position next() { return {coordinate(), coordinate()}; }

 private:
  std::int16_t coordinate() {
    state_ = 1664525 * state_ + 1013904223;
    return std::int16_t((state_ >> 16) % (Position::per_unit * world_width));
  }

  std::uint32_t state_;
};

// Multiples of an irrational fraction spread consecutive seeds evenly over the range.
int choose_count(CountRange range, std::uint32_t seed, std::uint32_t fraction) {
  const std::uint32_t place = seed * fraction;
  return range.least + int(std::uint64_t{place} * (range.most - range.least + 1) >> 32);
}

}  // namespace

void Batch::add(const Rules& rules, std::span<const Colony> new_colonies, std::span<const Deposit> new_deposits) {
  worlds.push_back(
      {rules, int(colonies.size()), int(new_colonies.size()), int(deposits.size()), int(new_deposits.size())});
  colonies.insert(colonies.end(), new_colonies.begin(), new_colonies.end());
  deposits.insert(deposits.end(), new_deposits.begin(), new_deposits.end());
}

Batch generate_worlds(std::uint32_t first_seed, int count, const Population& population) {
  constexpr std::uint32_t golden_fraction = 0x9e3779b9, root_two_fraction = 0x6a09e667;
  Batch batch;
  std::vector<Colony> colonies;
  std::vector<Deposit> deposits;
  for (int i = 0; i < count; ++i) {
    const std::uint32_t seed = first_seed + i;
    colonies.resize(choose_count(population.colonies, seed, golden_fraction));
    deposits.resize(choose_count(population.deposits, seed, root_two_fraction));
    Positions positions(seed);
    for (Colony& colony : colonies) colony = {positions.next(), first_colony_carbon};
    for (Deposit& deposit : deposits) deposit = {positions.next(), first_deposit_carbon};
    batch.add({}, colonies, deposits);
  }
  return batch;
}

bool conserves_carbon(const Batch& batch, const World& world, const Outcome& outcome) {
  std::int64_t carbon = 0;
  for (int i = 0; i < world.colony_count; ++i) carbon += batch.colonies[world.first_colony + i].carbon;
  for (int j = 0; j < world.deposit_count; ++j) carbon += batch.deposits[world.first_deposit + j].carbon;
  return carbon == std::int64_t{outcome.colonies} + outcome.deposits + outcome.co2;
}

}  // namespace mior
