#include "residency/output.hpp"

#include "residency/table.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>
#ifdef __GLIBCXX__
#include <ext/stdio_filebuf.h>
#include <ext/stdio_sync_filebuf.h>
#endif

namespace lambent::detail {

namespace {

// The program may have given a stream one of its arrays, or a kernel a stream's text.
bool is_in_table(const char* first, const char* end) {
  return std::ranges::any_of(Table::own()->entries(),
                             [&](auto& entry) { return entry->overlaps(range_at(first, end - first)); });
}

struct PutArea : std::streambuf {
  static bool is_in_table(const std::streambuf& buffer) {
    return detail::is_in_table((buffer.*&PutArea::pbase)(), (buffer.*&PutArea::epptr)());
  }
};

bool is_standard_buffer(const std::type_info& kind) {
#ifdef __GLIBCXX__
  if (kind == typeid(__gnu_cxx::stdio_sync_filebuf<char>) || kind == typeid(__gnu_cxx::stdio_filebuf<char>))
    return true;
#endif
  return kind == typeid(std::filebuf) || kind == typeid(std::stringbuf);
}

}  // namespace

bool is_plain_file(const void* file) {
  if (file == nullptr) return false;
  auto* stream = static_cast<std::FILE*>(const_cast<void*>(file));
  if (is_in_table(stream->_IO_buf_base, stream->_IO_buf_end)) return false;
  const int number = fileno(stream);
  struct stat facts{};
  return number == STDOUT_FILENO || number == STDERR_FILENO ||
         (number >= 0 && fstat(number, &facts) == 0 && (S_ISREG(facts.st_mode) || S_ISCHR(facts.st_mode)));
}

bool is_plain_stream(const void* stream) {
  const auto& output = *static_cast<const std::ostream*>(stream);
  const std::streambuf* buffer = output.rdbuf();
  if (buffer == nullptr) return true;
  return is_standard_buffer(typeid(*buffer)) && !PutArea::is_in_table(*buffer) &&
         (output.tie() == nullptr || is_plain_stream(output.tie()));
}

void prepare_for_output() { std::use_facet<std::ctype<char>>(std::locale::classic()).widen('\n'); }

}  // namespace lambent::detail
