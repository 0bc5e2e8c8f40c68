#include "binary_file.hpp"

#include <ar.h>
#include <elf.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string_view>

namespace lambent::tool {
namespace {

// Linkers and assemblers put the table of sections last, so a cut always reaches it.
bool is_whole_elf(std::string_view bytes) {
  Elf64_Ehdr header;
  if (bytes.size() < sizeof header) return false;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return true;  // not ours to judge, and it will hold no kernels
  return header.e_shoff <= bytes.size() &&
         std::uint64_t{header.e_shnum} * header.e_shentsize <= bytes.size() - header.e_shoff;
}

bool is_whole_archive(std::string_view bytes) {
  for (std::size_t position = SARMAG; position < bytes.size();) {
    ar_hdr member;
    if (bytes.size() - position < sizeof member) return false;
    std::memcpy(&member, bytes.data() + position, sizeof member);
    position += sizeof member;
    const std::size_t size = std::strtoull(std::string(member.ar_size, sizeof member.ar_size).c_str(), nullptr, 10);
    if (size > bytes.size() - position) return false;
    position += size + size % 2;
  }
  return true;
}

std::string read_file(const std::string& path) {
  std::error_code problem;
  const std::uintmax_t size = std::filesystem::file_size(path, problem);
  if (problem) throw std::runtime_error(fmt::format("cannot read {}: {}", path, problem.message()));
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw std::runtime_error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  return bytes;
}

}  // namespace

std::string read_binary_file(const std::string& path) {
  std::string bytes = read_file(path);
  if (bytes.starts_with("BC\xc0\xde")) {
    throw std::runtime_error(fmt::format("{} is LLVM bitcode, as -flto makes; give the linked program instead", path));
  }
  if (bytes.starts_with("!<thin>\n")) {
    throw std::runtime_error(fmt::format("{} is a thin archive, which holds no code; give one of its members", path));
  }
  const bool is_elf = bytes.starts_with(ELFMAG);
  if (!is_elf && !bytes.starts_with(ARMAG)) {
    throw std::runtime_error(
        fmt::format("{} is not an object file, archive, library or program; give a file that lambent-c++ made", path));
  }
  if (!(is_elf ? is_whole_elf(bytes) : is_whole_archive(bytes))) {
    throw std::runtime_error(fmt::format("{} is truncated; build or copy it again", path));
  }
  return bytes;
}

}  // namespace lambent::tool
