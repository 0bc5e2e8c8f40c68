#pragma once

namespace lambent::compiler::cpu {

struct VectorUnit {
  unsigned bits;
  unsigned registers;
  bool has_mask_registers;  // and with them scatters, masked access of any size, and conversions of 64-bit integers
};

// A step of vector code runs `parts` independent vectors of `lanes` items, so that one hides the other's latency.
struct Width {
  unsigned lanes = 1;
  unsigned parts = 1;

  unsigned items() const { return lanes * parts; }
};

}  // namespace lambent::compiler::cpu
