// A launch never leaves an open view stale, and never misses what is written through one.
#include "support/helpers.hpp"

#include <optional>
#include <span>
#include <utility>

namespace {

class Views : public OnDevice {
 protected:
  const lm::buffer<int> source{counting(10)}, target{10};

  void accumulate() const {
    lm::parallel_for(queue, 10, [this](int i) { target[i] += source[i]; });
  }
};

TEST_F(Views, AReadViewAllowsReadsAndRefusesWrites) {
  {
    const auto view = source.read();
    accumulate();
    EXPECT_EQ(view[9], 9);
  }
  {
    const auto view = target.subspan(8).read();
    EXPECT_THAT(thrown<lm::usage_error>([&] { accumulate(); }), mentions("target", "read()", device.id()));
    EXPECT_THAT(thrown<lm::usage_error>([&] { target.native(queue); }), mentions("read()"));
    EXPECT_EQ(view[1], 9);
  }
  accumulate();
  EXPECT_EQ(target[9], 18);
}

TEST_F(Views, AWriteViewRefusesEveryUseUntilItCloses) {
  accumulate();
  {
    const auto view = source.write();
    EXPECT_THAT(thrown<lm::usage_error>([&] { accumulate(); }), mentions("source", "write()"));
    EXPECT_THAT(thrown<lm::usage_error>([&] { source.prefetch(queue); }), mentions("write()"));
    view[0] = 100;
  }
  accumulate();
  EXPECT_EQ(target[0], 100);
}

TEST_F(Views, AMovedViewStaysOpenOnceAndOutlivesItsBuffer) {
  auto view = lm::buffer<int>(counting(3)).read();
  EXPECT_EQ(view[2], 2);
  view = target.read();
  std::optional moved(std::move(view));
  EXPECT_THROW(accumulate(), lm::usage_error);
  moved.reset();
  accumulate();
  EXPECT_EQ(target.to_vector(), counting(10));
}

TEST_F(Views, ASpanOverAViewIsAHostArray) {
  {
    const auto view = target.write();
    const std::span<int> cells = view;
    lm::parallel_for(queue, 10, [=](int i) { cells[i] = 5; });
  }
  accumulate();
  EXPECT_EQ(target.to_vector(), counting(10, 5));
}

TEST_F(Views, ASpanOverABufferConflictsWithThatBuffer) {
  std::span<const int> cells;
  const auto launch = [&] { lm::parallel_for(queue, 10, [&](int i) { target[i] += cells[i]; }); };
  {
    const auto view = target.read();
    cells = view;
    EXPECT_THAT(thrown<lm::usage_error>(launch), mentions("cells", "target"));
  }
  cells = {target.data(), target.size()};
  EXPECT_THAT(thrown<lm::usage_error>(launch), mentions("cells", "target", "subspan"));
}

}  // namespace
