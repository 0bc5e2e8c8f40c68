// The copy on a device of a launch's nested containers. The host keeps the image that it sent, and so can tell which
// bytes kernels have changed. What lies on the heap may stay after the launch. Other pieces travel at each.
#pragma once

#include "placement/arena_layout.hpp"
#include "placement/resident_arrays.hpp"

namespace lambent::detail {

class Arena final : public DeviceCopy {
 public:
  // Finds or makes one, and has it ready on the device. Throws out_of_memory.
  static std::shared_ptr<Arena> prepare_for(const HostRegions& regions, Queue& queue, ResidentArrays& resident,
                                            bool may_stay);

  Arena(ArenaLayout layout, std::unique_ptr<HostMemory> image, const char* name, Queue& queue);
  ~Arena() override;

  DeviceAddress start() const { return at(places_.begin); }
  // After the launch, brings back the pieces that do not stay.
  void copy_out();

  void end_launch() override;
  bool holds(HostRange some) const override;
  bool vouches_for(HostRange some) const override { return holds(some); }
  bool may_share_object_with(std::uintptr_t address) const override;
  bool rewrites_raw_pointers() const override { return layout_.has_raw_pointers; }
  bool tracks_changes(HostRange) const override { return true; }
  void prepare(HostRange some, Use use, CopyReason reason) override;
  bool is_ready(HostRange some, Use use) override;
  void make_ready(HostRange some, Use use, const char* cause) override;
  Remains forget(HostRange freed) override;

 private:
  using Piece = ArenaLayout::Piece;
  class Unpacker;

  // Returns false, having changed nothing, unless it has a place for all that the launch needs.
  bool adapt_to(const HostRegions& regions, ResidentArrays& resident);
  void send(HostRange places, CopyReason reason);
  void pack(HostRange offsets);
  HostRange places_of(const Piece& piece) const {
    return {places_.begin + piece.offset, places_.begin + piece.offsets().end};
  }

  bool has_bytes_in(HostRange some) const override;
  std::uintptr_t place_of(std::uintptr_t host_address) const override {
    return places_.begin + layout_.offset_of(host_address);
  }
  HostRange places_of(HostRange some) const override;
  void fetch_part(HostRange places, Copies copies, CopyReason reason) override;

  ArenaLayout layout_;
  const std::unique_ptr<HostMemory> image_;
  std::size_t staying_pieces_ = 0;
  std::vector<Piece*> passing_;  // through this launch alone
};

}  // namespace lambent::detail
