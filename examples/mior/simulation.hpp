// The model on a device.
#pragma once

#include "model.hpp"

#include <lambent/lambent.hpp>

namespace mior {

namespace lm = lambent;

// A batch that has been started. Reading a buffer waits, and gives the agents as they ended.
struct Run {
  lm::buffer<Colony> colonies;
  lm::buffer<Deposit> deposits;
  lm::future<std::vector<Outcome>> outcomes;
};

class Simulator {
 public:
  explicit Simulator(const lm::device& device) : topology_queue_(device), life_queue_(device) {}

  // How many worlds a batch may have, for its links to take a modest amount of memory.
  static int batch_size(const Population& population);

  Run start(const Batch& batch) const;

 private:
  // With a queue each, a batch that is started early is linked while the one before it lives.
  lm::queue topology_queue_, life_queue_;
};

}  // namespace mior
