#include "placement/report.hpp"

#include "checked/messages.hpp"
#include "observe/log.hpp"
#include "support/failure.hpp"

#include <bit>
#include <cstdio>
#include <cstring>
#include <string>

namespace lambent::detail {
namespace {

constexpr std::size_t record_words = sizeof(fault_record) / sizeof(std::uint64_t);

// The compiler has checked the format against its arguments. Each conversion goes to printf with the text before it.
void print_call(const print_site& site, const std::uint64_t* words, const table<print_site>& sites) {
  const char* kind = site.arguments;
  std::FILE* stream = site.is_error != 0 ? stderr : stdout;
  std::string piece;
  for (const char* next = site.text; *next != '\0';) {
    piece += *next;
    if (*next++ != '%') continue;
    for (; std::strchr("-+ #0123456789.*hljzt", *next) != nullptr; ++next) {
      if (*next != '*') {
        piece += *next;
        continue;
      }
      const int number = (++kind, static_cast<int>(*words++));
      if (number < 0 && piece.back() == '.') {
        piece.pop_back();  // as if there were no precision
      } else if (number != 0 || piece.back() == '.') {
        piece += std::to_string(number);
      }
    }
    piece += *next;
    if (*next++ == '%') continue;
    const std::uint64_t word = *words++;
    switch (*kind++) {
      case 'i': std::fprintf(stream, piece.c_str(), static_cast<int>(word)); break;
      case 'l': std::fprintf(stream, piece.c_str(), word); break;
      case 'f':
        std::fprintf(stream, piece.c_str(), double{std::bit_cast<float>(static_cast<std::uint32_t>(word))});
        break;
      case 'd': std::fprintf(stream, piece.c_str(), std::bit_cast<double>(word)); break;
      default: std::fprintf(stream, piece.c_str(), word < sites.count ? sites[word].text : "");
    }
    piece.clear();
  }
  std::fprintf(stream, (piece + "%s").c_str(), "");
}

}  // namespace

Report::Report(const kernel_descriptor& descriptor) : descriptor_(descriptor) {
  if (descriptor.prints.count == 0) return;
  storage_ = std::make_unique_for_overwrite<std::uint64_t[]>(most_bytes / sizeof(std::uint64_t));
  new (storage_.get()) fault_record{};
}

std::size_t Report::bytes() const { return storage_ != nullptr ? most_bytes : sizeof short_; }

// Not counted as copies: they are none of the user's data.
void Report::fetch(Queue& queue, DeviceAddress address) {
  queue.stream().awaited_download(&record(), address, sizeof(fault_record), false);
  queue.finish();
  if (record().site != 0 && descriptor_.is_checked()) {
    queue.stream().awaited_download(&bounds(), address + bounds_record_offset(storage_ != nullptr),
                                    sizeof(bounds_record), false);
    queue.finish();
  }
  if (words().empty()) return;
  queue.stream().awaited_download(words().data(), address + sizeof(fault_record), words().size_bytes(), false);
  queue.finish();
}

std::span<std::uint64_t> Report::words() {
  if (storage_ == nullptr) return {};
  return {&storage_[record_words], std::min(record().printed_words, print_capacity)};
}

void Report::print(const Device& device) {
  const table<print_site>& sites = descriptor_.prints;
  flockfile(stdout);  // keeps another thread's launch out of the middle of a line
  for (std::span<const std::uint64_t> rest = words(); !rest.empty() && rest[0] < sites.count;) {
    const print_site& site = sites[rest[0]];
    if (site.arguments == nullptr || std::strlen(site.arguments) >= rest.size()) break;
    print_call(site, rest.data() + 1, sites);
    rest = rest.subspan(1 + std::strlen(site.arguments));
  }
  funlockfile(stdout);
  if (record().printed_words <= print_capacity) return;
  print_message(CallSite::lead(fmt::format(
      "warning: the kernel printed more on {} than the {} arguments that one launch holds, and the rest was dropped; "
      "print from fewer items",
      device.id, print_capacity)));
}

void Report::deliver(const Device& device) {
  if (storage_ != nullptr) print(device);
  const fault_record& fault = record();
  if (fault.site == 0) return;
  if (fault.site > descriptor_.faults.count) {
    fail<kernel_error>("the kernel wrote outside its arrays on {}; compile it with --check to find where", device.id);
  }
  const fault_site& site = descriptor_.faults[fault.site - 1];
  const bool is_overrun = descriptor_.is_checked() && descriptor_.checks->sites[fault.site - 1].unit != 0;
  ItemFailure failure(CallSite::lead(
      fmt::format("item {} failed on {} at {}:{}: {}", index_text({fault.index, descriptor_.dimensions}), device.id,
                  site.file, site.line, is_overrun ? describe_overrun(descriptor_, fault.site, bounds()) : site.what)));
  std::ranges::copy(fault.index, failure.index.begin());
  throw failure;  // NOLINT(misc-throw-by-value-catch-by-reference)
}

}  // namespace lambent::detail
