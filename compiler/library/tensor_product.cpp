// matmul on tensor cores. It is compiled for CUDA, and the plugin puts the user's three functions into it. A third of a
// group's warps fill a ring of stages in local memory, while the others multiply.
#include "tensor_fetching.hpp"
#include "tensor_multiplying.hpp"

namespace {

// Of each thread. Together they are all that a multiprocessor has.
constexpr int multiplying_registers = 200, fetching_registers = 104;

template <class Kind, class Method>
void set_up_barriers() {
  if (const Ring own{thread_number()}; own.stage < value_of(tensor::stages)) {
    set_up_barrier(own.full(), Fetching<Kind>::arrivals());
    set_up_barrier(own.free(), Multiplying<Kind, Method>::arrivals());
    if constexpr (Kind::is_hopper) publish_barriers();
  }
  meet_in_group<0, tensor::threads>();
  if (Kind::mates() > 1) only_meet_in_cluster();
}

// No group may end while another can still reach its memory.
template <class Kind>
void leave_cluster() {
  if (Kind::mates() > 1) meet_in_cluster();  // its last arrivals may be on their way
  if (Kind::splits() > 1) only_meet_in_cluster();
}

template <class Kind, template <class> class MethodFor>
void run_group() {
  using Method = MethodFor<Kind>;
  set_up_barriers<Kind, Method>();
  if (same_in_warp(thread_number()) < tensor::multiplying_threads) {
    if constexpr (Kind::is_hopper) take_registers<multiplying_registers>();
    Multiplying<Kind, Method>().run();
    leave_cluster<Kind>();
  } else {
    if constexpr (Kind::is_hopper) give_up_registers<fetching_registers>();
    Fetching<Kind>::run();
    meet_in_warp();
    if (Kind::splits() > 1) only_meet_in_cluster();  // as the sums are posted
    leave_cluster<Kind>();
  }
}

}  // namespace

// Named for the bytes of an element, and the card.
extern "C" {
void lambent_product_1_80() { run_group<Kind<tensor::bytes, Word, Word, false>, Mma>(); }
void lambent_product_1_90() { run_group<Kind<tensor::bytes, Word, Word, true>, Wgmma>(); }
void lambent_product_2_80() { run_group<Kind<tensor::halves, float, Word, false>, Mma>(); }
void lambent_product_2_90() { run_group<Kind<tensor::halves, float, Word, true>, Wgmma>(); }
void lambent_product_4_80() { run_group<Kind<tensor::floats, float, float, false>, Fma>(); }
void lambent_product_4_90() { run_group<Kind<tensor::floats, float, float, true>, Fma>(); }
void lambent_product_8_80() { run_group<Kind<tensor::doubles, double, double, false>, Mma>(); }
void lambent_product_8_90() { run_group<Kind<tensor::doubles, double, double, true>, Mma>(); }
}
