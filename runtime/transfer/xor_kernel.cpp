#include "transfer/xor_kernel.hpp"

#include "queue/driver_room.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel_copy.hpp"
#include "transfer/selection.hpp"

// Under another name, since g++ may have declared it already, with a linkage of its own.
extern void* this_library asm("__dso_handle");

namespace lambent::detail {
namespace {

// An item takes one word. Of the first and the last word, only the bits of `head` and `tail` count.
constexpr const char* xor_ptx = R"ptx(.version 6.3
.target sm_70
.address_size 64

.visible .entry lambent_xor(.param .u64 to, .param .u64 from, .param .u64 head, .param .u64 tail, .param .u64 clears,
                             .param .u64 last, .param .u64 extent, .param .u64 origin) {
  .reg .pred %p;
  .reg .b32 %block, %size, %thread;
  .reg .b64 %i, %to, %from, %last, %mask, %x, %kept, %word;
  mov.u32 %block, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %i, %thread;
  mad.wide.u32 %i, %block, %size, %i;
  ld.param.u64 %last, [last];
  setp.gt.u64 %p, %i, %last;
  @%p ret;
  ld.param.u64 %to, [to];
  ld.param.u64 %from, [from];
  mad.lo.u64 %to, %i, 8, %to;
  mad.lo.u64 %from, %i, 8, %from;
  ld.global.u64 %word, [%from];
  ld.param.u64 %x, [head];
  setp.eq.u64 %p, %i, 0;
  selp.b64 %mask, %x, -1, %p;
  ld.param.u64 %x, [tail];
  setp.eq.u64 %p, %i, %last;
  @%p and.b64 %mask, %mask, %x;
  ld.param.u64 %x, [clears];
  and.b64 %x, %x, %mask;
  not.b64 %kept, %x;
  setp.ne.u64 %p, %kept, 0;
  @%p ld.global.u64 %x, [%to];
  and.b64 %kept, %kept, %x;
  and.b64 %word, %word, %mask;
  xor.b64 %word, %word, %kept;
  st.global.u64 [%to], %word;
  ret;
}
)ptx";

constexpr const char* xor_opencl = R"cl(
kernel void lambent_xor(global char* to, ulong to_offset, global const char* from, ulong from_offset, ulong head,
                         ulong tail, ulong clears, ulong last, ulong extent, ulong first) {
  const ulong i = first + get_global_id(0);
  if (i > last) return;
  global ulong* place = (global ulong*)(to + to_offset) + i;
  const ulong word = ((global const ulong*)(from + from_offset))[i];
  const ulong mask = (i == 0 ? head : ~0UL) & (i == last ? tail : ~0UL), kept = ~(clears & mask);
  *place = (kept != 0 ? *place & kept : 0) ^ (word & mask);
}
)cl";

constexpr std::uint32_t xor_group_size = 256;
void* xor_state = nullptr;

constexpr value_path word_value{"", 0, 0, 0, nullptr, value_kind::bytes, sizeof(std::uint64_t)};
constexpr value_path xor_values[] = {word_value, word_value, word_value, word_value};
constexpr array_path xor_arrays[2] = {};
constexpr kernel_variant xor_variant = [] {
  kernel_variant variant{};
  variant.ptx = {xor_ptx, 1, xor_group_size, 0};
  variant.opencl = {xor_opencl, {}, 0, xor_group_size, 0};
  variant.runtime_state = &xor_state;
  return variant;
}();

constexpr kernel_descriptor xor_descriptor = [] {
  kernel_descriptor descriptor{};
  descriptor.version = descriptor_version;
  descriptor.dimensions = 1;
  descriptor.file = "Lambent's runtime";
  descriptor.name = "lambent_xor";
  descriptor.arrays = {xor_arrays, std::size(xor_arrays)};
  descriptor.values = {xor_values, std::size(xor_values)};
  descriptor.variants = {&xor_variant, 1};
  descriptor.owner = static_cast<void*>(&this_library);
  return descriptor;
}();

}  // namespace

XorKernel::XorKernel(Queue& queue) : queue_(queue), loaded_(load_making_room(xor_descriptor, xor_variant, queue)) {}

// A processor's driver runs the kernel more slowly than memcpy.
void XorKernel::copy(DeviceAddress to, DeviceAddress from, std::size_t bytes) {
  const std::shared_ptr<std::byte> source =
      bytes >= bytes_worth_mapping ? queue_.stream().map(from, bytes, /*overwrites=*/false) : nullptr;
  if (source == nullptr) return launch(to, from, bytes, /*keeps=*/false);
  const std::shared_ptr<std::byte> destination = queue_.stream().map(to, bytes, /*overwrites=*/true);
  for_bytes_in_parallel(bytes, [&](std::size_t offset, std::size_t length) {
    std::memcpy(destination.get() + offset, source.get() + offset, length);
  });
}

void XorKernel::launch(DeviceAddress to, DeviceAddress from, std::size_t bytes, bool keeps) {
  constexpr std::uint64_t all = ~std::uint64_t{0};
  const std::size_t lead = from.offset % word_bytes;
  const auto words = static_cast<std::int64_t>(divide_up(lead + bytes, word_bytes));
  const DeviceAddress arrays[] = {to + -lead, from + -lead};
  const std::uint64_t values[] = {all << 8 * lead, all >> 8 * (-(lead + bytes) % word_bytes), keeps ? 0 : all,
                                  static_cast<std::uint64_t>(words - 1)};
  launch_request request{};
  request.descriptor = &xor_descriptor;
  const Extents extents{{words, 1, 1}, 1, words};
  Scratch scratch;
  start_making_room(queue_, [&] {
    return queue_.stream().launch(loaded_, {request, extents, scratch, &xor_variant, arrays, values}, /*timed=*/false);
  });
}

}  // namespace lambent::detail
