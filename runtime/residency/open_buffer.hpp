// The host has the address of a buffer's elements. Where the caller has checks, the elements move as they are used.
#pragma once

#include "memory/buffer.hpp"

namespace lambent::detail {

class Entry;

// Returns false, having done nothing, if the whole buffer had better come to the host now. The caller must not hold
// the buffer's lock.
bool open_lazily(Buffer& buffer, Use use, const void* return_address);

// Null unless the entry is one that open_lazily made.
Buffer* buffer_opened_by(const Entry& entry);

// After a launch that has used the buffer, the address serves only for reading, and not at all if that has written it.
// Returns whether the entry is still needed.
bool keep_open_after_launch(Entry& entry, bool is_written);

// After a handle's end. An entry does not keep a buffer alive.
void close_if_abandoned(const Buffer* buffer);

}  // namespace lambent::detail
