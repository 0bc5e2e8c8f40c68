#include "simulation.hpp"

#include <bit>
#include <functional>

namespace mior {
namespace {

constexpr int word_bits = 32;

// A batch on the device. What belongs to colonies has the colony as its last index, so that items read side by side.
struct Soil {
  lm::buffer<World> worlds;
  lm::buffer<Colony> colonies;
  lm::buffer<Deposit> deposits;
  int most_colonies, most_deposits;
  lm::buffer<std::uint32_t, 3> link_bits;  // by world, deposit / word_bits and colony
};

// An item for each pair of a colony and a deposit. Bits keep the links in order, whichever item runs first.
lm::event find_links(const lm::queue& queue, const Soil& soil) {
  const lm::range pairs{soil.worlds.size(), soil.most_colonies, soil.most_deposits};
  return lm::parallel_for(queue, pairs, [=](int w, int i, int j) {
    const World& world = soil.worlds[w];
    if (i >= world.colony_count || j >= world.deposit_count) return;
    if (world.rules.linked(soil.colonies[world.first_colony + i].position,
                           soil.deposits[world.first_deposit + j].position)) {
      lm::atomic_ref<std::uint32_t>(soil.link_bits(w, j / word_bits, i)) |= 1U << j % word_bits;
    }
  });
}

struct Source {
  int carbon, colonies, share;
};

struct Feeder {
  Colony colony;
  int links;
};

// The kernel in which one work-group takes one world from its first step to its last.
struct Life {
  Soil soil;
  lm::buffer<std::uint16_t, 3> neighbours;  // by world, rank among the colony's deposits, and colony
  lm::buffer<Outcome> outcomes;
  lm::local_array<Feeder> feeders;
  lm::local_array<Source> sources;

  void operator()(lm::item<1> it) const {
    const int w = int(it.group_id());
    const World world = soil.worlds[w];
    auto for_each = [&](int count, auto action) {
      for (int i = it.local_id(); i < count; i += it.local_size()) action(i);
    };
    Outcome own{};  // this item's part of the sums
    int& steps_with_food = it.local<int>();

    if (it.local_id() == 0) steps_with_food = 0;
    for_each(world.deposit_count, [&](int j) { sources[j] = {soil.deposits[world.first_deposit + j].carbon, 0, 0}; });
    it.barrier();
    for_each(world.colony_count, [&](int i) {
      feeders[i] = {soil.colonies[world.first_colony + i], list_neighbours(w, i)};
      own.links += feeders[i].links;
    });
    it.barrier();

    for (;; ++own.steps) {
      for_each(world.deposit_count, [&](int j) {
        Source& source = sources[j];
        if (source.colonies > 0) source.share = world.rules.share(source.carbon, source.colonies);
      });
      it.barrier();
      for_each(world.colony_count, [&](int i) {
        const auto [breathed, grown] = feed(world.rules, w, i);
        own.co2 += breathed;
        if (breathed + grown > 0) lm::atomic_ref<int>(steps_with_food).store(own.steps + 1);
      });
      it.barrier();
      if (steps_with_food == own.steps) break;
    }

    for_each(world.colony_count, [&](int i) {
      soil.colonies[world.first_colony + i] = feeders[i].colony;
      own.colonies += feeders[i].colony.carbon;
    });
    for_each(world.deposit_count, [&](int j) {
      soil.deposits[world.first_deposit + j].carbon = sources[j].carbon;
      own.deposits += sources[j].carbon;
    });
    const lm::int4 sums = it.reduce(lm::int4{own.links, own.colonies, own.deposits, own.co2}, std::plus<>{});
    if (it.local_id() == 0) outcomes[w] = {sums[0], own.steps, sums[1], sums[2], sums[3]};
  }

  // Turns a colony's bits into a list, which is quicker to walk at every step. Returns its length.
  int list_neighbours(int w, int i) const {
    int links = 0;
    for (int word = 0; word < int(soil.link_bits.extent(1)); ++word) {
      for (std::uint32_t bits = soil.link_bits(w, word, i); bits != 0; bits &= bits - 1) {
        const int j = word * word_bits + std::countr_zero(bits);
        neighbours(w, links++, i) = j;
        ++lm::atomic_ref<int>(sources[j].colonies);
      }
    }
    return links;
  }

  // Shares are fixed for the step, so a deposit can lose its carbon while other colonies still feed.
  Rules::Meal feed(const Rules& rules, int w, int i) const {
    int offered = 0;
    for (int rank = 0; rank < feeders[i].links; ++rank) offered += sources[neighbours(w, rank, i)].share;
    const Rules::Meal meal = rules.feed(feeders[i].colony, offered);
    for (int rank = 0, wanted = meal.breathed + meal.grown; wanted > 0; ++rank) {
      Source& source = sources[neighbours(w, rank, i)];
      const int taken = std::min(wanted, source.share);
      lm::atomic_ref<int>(source.carbon) -= taken;
      wanted -= taken;
    }
    return meal;
  }
};

// An item for each colony, in whole warps.
int group_size_for(int colonies) { return std::clamp((colonies + 31) / 32 * 32, 32, 256); }

}  // namespace

int Simulator::batch_size(const Population& population) {
  constexpr int most_pairs = 1 << 27, most_worlds = 1 << 14;
  return std::min(most_worlds, most_pairs / std::max(1, population.colonies.most * population.deposits.most));
}

Run Simulator::start(const Batch& batch) const {
  int colonies = 0, deposits = 0;
  for (const World& world : batch.worlds) {
    colonies = std::max(colonies, world.colony_count);
    deposits = std::max(deposits, world.deposit_count);
  }
  const int worlds = int(batch.worlds.size()), words = (deposits + word_bits - 1) / word_bits;
  const Soil soil{lm::buffer(batch.worlds), lm::buffer(batch.colonies), lm::buffer(batch.deposits), colonies, deposits,
                  {worlds, words, colonies}};
  const Life life{soil,
                  {worlds, deposits, colonies, lm::uninitialized},
                  {worlds, lm::uninitialized},
                  lm::local_array<Feeder>(colonies),
                  lm::local_array<Source>(deposits)};

  const lm::event linked = find_links(topology_queue_, soil);
  life_queue_.wait_for(linked);
  const int group_size = group_size_for(colonies);
  lm::parallel_for(life_queue_, lm::nd_range{worlds * group_size, group_size}, life);
  return {soil.colonies, soil.deposits, life.outcomes.to_vector_async(life_queue_)};
}

}  // namespace mior
