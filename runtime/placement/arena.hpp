// For a launch with nested containers: packs all of its host arrays into one image, which travels in one copy. In the
// image, the pointers of the nested containers are offsets from its start.
#pragma once

#include "binding/arguments.hpp"
#include "transfer/selection.hpp"

#include <vector>

namespace lambent::detail {

class Arena final : public Selection {
 public:
  explicit Arena(const Arguments& arguments);

  std::vector<std::byte> image;

  // Never 0, which stands for null.
  std::size_t offset_of(std::uintptr_t host_address) const;

  // The part of the image that the kernel may change, as offsets.
  HostRange written_part() const;
  // For a part of the image. Stores the bytes that have changed where they came from.
  void deliver(HostRange part, const std::byte* arrived) const override;

 private:
  struct Piece {
    HostRange range;
    std::size_t alignment;
    std::size_t offset = 0;
  };

  void lay_out();
  void write_pointers();

  const Arguments& arguments_;
  std::vector<Piece> pieces_;
  std::vector<Piece> written_;  // in order, in the image too
};

}  // namespace lambent::detail
