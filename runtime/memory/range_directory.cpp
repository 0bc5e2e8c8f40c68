#include "memory/range_directory.hpp"

#include <boost/icl/interval_map.hpp>

#include <ranges>

namespace lambent::detail {
namespace {

namespace icl = boost::icl;
using AddressInterval = icl::right_open_interval<std::uintptr_t>;

std::pair<AddressInterval, RangeDirectory::Copies> entry(HostRange range, RangeDirectory::Copies copies) {
  return {{range.begin, range.end}, copies};
}

}  // namespace

// It joins neighbours that are alike, and keeps those that are current nowhere.
struct RangeDirectory::Parts : icl::interval_map<std::uintptr_t, Copies, icl::partial_enricher, std::less,
                                                 icl::inplace_bit_add, icl::inter_section, AddressInterval> {
  auto within(HostRange range) const {
    const auto [first, last] = range.empty() ? std::pair(end(), end()) : equal_range({range.begin, range.end});
    return std::ranges::subrange(first, last);
  }
};

RangeDirectory::RangeDirectory(HostRange whole) : whole_(whole) {}
RangeDirectory::~RangeDirectory() = default;

void RangeDirectory::change_parts(auto&& change) {
  if (parts_ == nullptr) {
    auto parts = std::make_unique<Parts>();
    parts->set(entry(whole_, everywhere_));
    parts_ = std::move(parts);
  }
  change(*parts_);
  if (parts_->iterative_size() != 1) return;
  everywhere_ = parts_->begin()->second;
  parts_.reset();
}

bool RangeDirectory::is_current_in_parts(Copies copies, HostRange range) const {
  return std::ranges::all_of(parts_->within(range), [&](const auto& part) { return (part.second & copies) != 0; });
}

bool RangeDirectory::is_stale_in_parts(Copies copies, HostRange range) const {
  return std::ranges::all_of(parts_->within(range), [&](const auto& part) { return (part.second & copies) == 0; });
}

boost::container::small_vector<RangeDirectory::Part, 4> RangeDirectory::parts_of(HostRange range) const {
  boost::container::small_vector<Part, 4> found;
  if (parts_ != nullptr) {
    for (const auto& [part, copies] : parts_->within(range))
      found.push_back({range.intersection({part.lower(), part.upper()}), copies});
  } else if (!range.empty()) {
    found.push_back({range, everywhere_});
  }
  return found;
}

void RangeDirectory::refresh(Copies copy, HostRange range, const std::function<void(HostRange, Copies)>& fetch) {
  for (const auto& [part, sources] : parts_of(range)) {
    if ((sources & copy) != 0) continue;
    fetch(part, sources);
    note_current(copy, part);
  }
}

void RangeDirectory::note_written_in_parts(Copies copy, HostRange range) {
  change_parts([&](Parts& parts) { parts.set(entry(range, copy)); });
}

void RangeDirectory::note_current(Copies copy, HostRange range) {
  if (parts_ == nullptr && range.size() == whole_.size()) {
    everywhere_ |= copy;
  } else {
    change_parts([&](Parts& parts) { parts.add(entry(range, copy)); });
  }
}

void RangeDirectory::forget(Copies copy, HostRange range) {
  if (parts_ == nullptr && range.size() == whole_.size()) {
    everywhere_ &= ~copy;
  } else if (!is_stale(copy, range)) {
    change_parts([&](Parts& parts) { parts.subtract(entry(range, copy)); });
  }
}

}  // namespace lambent::detail
