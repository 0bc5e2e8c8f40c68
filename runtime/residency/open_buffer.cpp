#include "residency/open_buffer.hpp"

#include "residency/host_code.hpp"
#include "residency/look_ahead.hpp"
#include "residency/table.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

// A smaller one comes in hardly more time than a block of it.
constexpr std::size_t smallest_lazy_bytes = std::size_t{64} << 10;

class OpenBuffer final : public Entry {
 public:
  explicit OpenBuffer(Buffer& buffer) : Entry(buffer.range(), "a buffer", Kind::open_buffer), buffer(buffer.share()) {}

  const std::shared_ptr<Buffer> buffer;
  Use allowed = Use::read;
  LookAhead look_ahead;

  bool is_abandoned() const { return buffer->references == 1; }

  bool is_ahead_of_host() const override {
    const std::lock_guard lock(buffer->mutex);
    return !buffer->is_ready_on_host(Use::read, range);
  }
  bool is_ready(HostRange some, Use use) override {
    const std::lock_guard lock(buffer->mutex);
    return buffer->is_ready_on_host(use, some.intersection(range));
  }
  void make_ready(HostRange some, Use use, const char* cause) override {
    const HostRange part = some.intersection(range);
    prepare(use == Use::overwrite ? part : look_ahead.widen(part, range), use, cause);
  }
  void hand_back(const char* cause) override {
    if (!is_abandoned()) prepare(range, allowed, cause);
  }

 private:
  void prepare(HostRange part, Use use, const char* cause) const {
    const std::lock_guard lock(buffer->mutex);
    buffer->prepare_on_host(use, {name.c_str(), cause}, part);
  }
};

}  // namespace

bool open_lazily(Buffer& buffer, Use use, const void* return_address) {
  if (buffer.host.size() <= smallest_lazy_bytes) return false;
  {
    const std::lock_guard lock(buffer.mutex);
    buffer.await_tasks(use);
    if (buffer.is_ready_on_host(use, buffer.range()) || !may_keep_arrays_for(return_address)) return false;
    buffer.wait_for_writes();
  }
  OwnTable own;
  Table& table = own.open();
  const auto found = std::ranges::find(table.entries(), &buffer, [](auto& entry) { return buffer_opened_by(*entry); });
  if (found == table.entries().end() && table.is_full()) return false;
  const auto entry = found != table.entries().end() ? std::static_pointer_cast<OpenBuffer>(*found)
                                                    : std::make_shared<OpenBuffer>(buffer);
  if (found == table.entries().end()) {
    table.add(entry);
    own.note_use();
  }
  if (use != Use::read) entry->allowed = Use::write;
  // Each element access comes here, for as long as the buffer is not the host's alone.
  return !entry->is_worn_out_by_visit();
}

Buffer* buffer_opened_by(const Entry& entry) {
  return entry.kind == Entry::Kind::open_buffer ? static_cast<const OpenBuffer&>(entry).buffer.get() : nullptr;
}

bool keep_open_after_launch(Entry& entry, bool is_written) {
  auto& open = static_cast<OpenBuffer&>(entry);
  open.allowed = Use::read;
  open.look_ahead = {};
  open.visits = 0;
  return !is_written;
}

void close_if_abandoned(const Buffer* buffer) {
  if (Table::own() == nullptr) return;
  const CallSite site({});
  OwnTable()->discard_if([&](Entry& entry) {
    return buffer_opened_by(entry) == buffer && static_cast<OpenBuffer&>(entry).is_abandoned();
  });
}

}  // namespace lambent::detail
