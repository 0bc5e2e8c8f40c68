// `lambent show`
#include "binary_file.hpp"
#include "commands.hpp"

#include <lambent/detail/listing.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace lambent::tool {
namespace {

using detail::listing_kind;

struct Listing {
  listing_kind kind;
  detail::listing_variant variant;
  std::string_view text;
};

// A program that merely mentions the magic, as this one does, holds it with no header after it.
std::vector<Listing> find_listings(std::string_view bytes, const std::string& path) {
  const std::string_view magic(detail::listing_magic, sizeof detail::listing_magic);
  std::vector<Listing> listings;
  for (std::size_t position = 0; (position = bytes.find(magic, position)) != std::string_view::npos;) {
    detail::listing_header header;
    if (bytes.size() - position < sizeof header) break;
    std::memcpy(&header, bytes.data() + position, sizeof header);
    const std::string_view rest = bytes.substr(position + sizeof header);
    const bool well_formed = header.size != 0 && rest.find('\0') == header.size;
    position += magic.size();
    if (!well_formed) continue;
    if (header.version != detail::listing_version || header.kind > listing_kind::opencl ||
        header.variant > detail::listing_variant::sm_90) {
      throw std::runtime_error(
          fmt::format("{} lists its kernels in format {}, and this tool reads format {}; use the lambent that came "
                      "with its compiler",
                      path, header.version, detail::listing_version));
    }
    listings.push_back({header.kind, header.variant, rest.substr(0, header.size)});
  }
  return listings;
}

Target target_of(listing_kind kind) {
  if (kind == listing_kind::summary) return Target::all;
  return kind == listing_kind::ptx ? Target::ptx : Target::opencl;
}

void print(const Listing& listing) {
  if (listing.kind != listing_kind::summary) {
    constexpr const char* purposes[] = {"",
                                        ", for launches whose arrays do not overlap",
                                        ", for launches whose items turn out to update the same places",
                                        ", which combines shared updates on a GPU",
                                        ", which combines shared updates on a processor",
                                        ", which runs in tiles on a GPU, at sizes that gain by it",
                                        ", with its loops as further dimensions of the range",
                                        ", for sm_80 and later",
                                        ", for sm_90"};
    fmt::print("// ---- {}{} ----\n", target_of(listing.kind) == Target::ptx ? "PTX" : "OpenCL C",
               purposes[static_cast<int>(listing.variant)]);
  }
  fmt::print("{}{}\n", listing.text, listing.text.ends_with('\n') ? "" : "\n");
}

}  // namespace

void show_kernels(const std::string& path, Target target) {
  const std::string bytes = read_binary_file(path);
  const std::vector<Listing> listings = find_listings(bytes, path);
  if (listings.empty()) {
    throw std::runtime_error(
        fmt::format("{} holds no Lambent kernels; they come from launches in files that lambent-c++ compiles", path));
  }
  const auto is_ptx = [](const Listing& listing) { return target_of(listing.kind) == Target::ptx; };
  if (target == Target::ptx && std::none_of(listings.begin(), listings.end(), is_ptx)) {
    throw std::runtime_error(
        fmt::format("{} holds no PTX, as its --targets lack cuda or its compiler was built without a CUDA toolkit; try "
                    "--target=opencl",
                    path));
  }
  for (const Listing& listing : listings) {
    if (target == Target::all || listing.kind == listing_kind::summary || target_of(listing.kind) == target) {
      print(listing);
    }
  }
}

}  // namespace lambent::tool
