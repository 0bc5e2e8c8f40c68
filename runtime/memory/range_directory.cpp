#include "memory/range_directory.hpp"

#include <boost/icl/interval_map.hpp>

#include <vector>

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
  std::vector<std::pair<HostRange, Copies>> lacking(Copies copies, HostRange range) const {
    std::vector<std::pair<HostRange, Copies>> found;
    for (auto [part, last] = equal_range({range.begin, range.end}); part != last; ++part) {
      if ((part->second & copies) == 0)
        found.emplace_back(range.intersection({part->first.lower(), part->first.upper()}), part->second);
    }
    return found;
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
  return parts_->lacking(copies, range).empty();
}

void RangeDirectory::refresh(Copies copy, HostRange range, const std::function<void(HostRange, Copies)>& fetch) {
  const auto refresh_part = [&](HostRange part, Copies sources) {
    fetch(part, sources);
    note_current(copy, part);
  };
  if (parts_ != nullptr) {
    for (const auto& [part, sources] : parts_->lacking(copy, range)) refresh_part(part, sources);
  } else if ((everywhere_ & copy) == 0) {
    refresh_part(range, everywhere_);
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

void RangeDirectory::forget(Copies copy) {
  everywhere_ &= ~copy;
  if (parts_ != nullptr) change_parts([&](Parts& parts) { parts.subtract(entry(whole_, copy)); });
}

}  // namespace lambent::detail
