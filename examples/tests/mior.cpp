#include "../mior/serial.hpp"
#include "../mior/simulation.hpp"
#include "support/helpers.hpp"

namespace mior {

void PrintTo(const Outcome& outcome, std::ostream* out) {
  *out << outcome.links << ',' << outcome.steps << ',' << outcome.colonies << ',' << outcome.deposits << ','
       << outcome.co2;
}

namespace {

Position at(int x, int y) { return {std::int16_t(x * Position::per_unit), std::int16_t(y * Position::per_unit)}; }

class Mior : public OnDevice {
 protected:
  std::vector<Outcome> simulate(const Batch& batch) const { return Simulator(device).start(batch).outcomes.get(); }

  void expect_agreement(const Population& population, int worlds) const {
    const Batch batch = generate_worlds(100, worlds, population);
    EXPECT_EQ(simulate(batch), simulate_serially(batch));
  }
};

TEST_F(Mior, GivesTheReferenceTable) {
  Batch batch = generate_worlds(1, 3, {});
  batch.add({.radius = 5, .respiration_rate = 200, .growth_rate = 100, .decay_rate = 100},
            std::vector<Colony>{{at(0, 0), 100}, {at(6, 0), 200}},
            std::vector<Deposit>{{at(3, 0), 1000}, {at(0, 4), 400}, {at(50, 50), 700}});
  const std::vector<Outcome> table{{529, 562, 2403266, 7489495, 5645239},
                                   {485, 532, 2464211, 7293191, 5780598},
                                   {575, 512, 2626298, 6718614, 6193088},
                                   {3, 12, 462, 1403, 535}};
  EXPECT_EQ(simulate(batch), table);
  EXPECT_EQ(simulate_serially(batch), table);
}

TEST_F(Mior, TakesWorldsWithoutAgents) {
  expect_agreement({{0, 0}, {5, 5}}, 2);
  expect_agreement({{5, 5}, {0, 0}}, 2);
}

TEST_F(Mior, AgreesWithTheSerialLoopFromTheSmallestWorldsToTheLargest) {
  if (is_simulated) GTEST_SKIP() << "too slow";
  expect_agreement({{0, 3}, {0, 40}}, 20);
  expect_agreement({{1, 100}, {1, 500}}, 10);
  expect_agreement({{max_colonies, max_colonies}, {max_deposits, max_deposits}}, 1);
}

}  // namespace
}  // namespace mior
