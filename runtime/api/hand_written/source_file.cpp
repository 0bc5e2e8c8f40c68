#include "api/hand_written/source_file.hpp"

#include "support/failure.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string_view>

namespace lambent::detail {
namespace {

std::string read_bytes(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string bytes;
  char block[4096];
  while (file != nullptr && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(block, std::fread(block, 1, sizeof block, file.get()));
  }
  if (file != nullptr && std::ferror(file.get()) == 0) return bytes;
  const int reason = errno;
  std::error_code no_folder;
  fail<usage_error>("the kernel file '{}' cannot be read: {}; check its path{}", path.string(), std::strerror(reason),
                    path.is_relative() ? ", which starts at " + std::filesystem::current_path(no_folder).string() : "");
}

std::string from_utf16(std::string bytes, const std::filesystem::path& path) {
  std::string text(2 * bytes.size(), '\0');
  char *from = bytes.data(), *to = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  if (iconv_t converter = iconv_open("UTF-8", "UTF-16"); converter != reinterpret_cast<iconv_t>(-1)) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  if (unread != 0) fail<usage_error>("the kernel file '{}' is not valid UTF-16; save it as UTF-8", path.string());
  text.resize(text.size() - room);
  return text;
}

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (!text.starts_with("\r\n")) plain += text.front() == '\r' ? '\n' : text.front();
  }
  return plain;
}

}  // namespace

std::string read_source_file(const std::filesystem::path& path) {
  std::string text = read_bytes(path);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) text = from_utf16(std::move(text), path);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) {
    fail<usage_error>("the kernel file '{}' holds zero bytes, so it is no source code in UTF-8; save it as that",
                      path.string());
  }
  return with_plain_line_ends(text);
}

}  // namespace lambent::detail
