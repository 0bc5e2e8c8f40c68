// A buffer's elements on their way to the host.
#pragma once

#include <lambent/detail/buffer_runtime.hpp>
#include <lambent/event.hpp>

#include <cstddef>
#include <source_location>
#include <utility>

namespace lambent {

template <class T, std::size_t N>
class buffer;

// A shared handle. It may be dropped, or outlive its buffer and queue, before the elements arrive.
template <class Container>
class future {
  using location = std::source_location;

 public:
  // Ready and empty.
  future() = default;

  bool ready(location where = location::current()) const { return snapshot_.arrival.ready(where); }
  void wait(location where = location::current()) const { snapshot_.arrival.wait(where); }

  // Waits. Each call gives the same elements.
  Container get(location where = location::current()) const {
    wait(where);
    const auto* first = static_cast<const typename Container::value_type*>(snapshot_.elements.get());
    return first != nullptr ? Container(first, first + snapshot_.bytes / sizeof *first) : Container();
  }

 private:
  template <class, std::size_t>
  friend class buffer;

  explicit future(detail::snapshot snapshot) : snapshot_(std::move(snapshot)) {}

  detail::snapshot snapshot_;
};

}  // namespace lambent
