// Arrays stay on their devices across output that the standard library alone handles, and no other thread waits for.
#pragma once

namespace lambent::detail {

// Of a FILE, which may be null.
bool is_plain_file(const void* file);
// Of a std::ostream.
bool is_plain_stream(const void* stream);

// The first std::endl in a program calls the locale through a pointer. This makes that call for it.
void prepare_for_output();

}  // namespace lambent::detail
