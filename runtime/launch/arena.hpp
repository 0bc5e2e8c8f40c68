// For a launch with nested containers: packs all of its host arrays into one image, which travels in one copy. In the
// image, the pointers of the nested containers are offsets from its start.
#pragma once

#include "launch/arguments.hpp"

#include <vector>

namespace lambent::detail {

class Arena {
 public:
  explicit Arena(const Arguments& arguments);

  std::vector<std::byte> image;

  // Never 0, which stands for null.
  std::size_t offset_of(std::uintptr_t host_address) const;

  // The part of the image that the kernel may change, as offsets.
  HostRange written_part() const;
  // Copies what the kernel may have changed from the image to where it came from.
  void unpack();

 private:
  struct Piece {
    HostRange range;
    std::size_t alignment;
    std::size_t offset = 0;
  };

  void lay_out();
  void write_pointers(bool as_offsets);

  const Arguments& arguments_;
  std::vector<Piece> pieces_;
};

}  // namespace lambent::detail
