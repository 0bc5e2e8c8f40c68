// For one file of each example that writes a picture.
#pragma once

#define STB_IMAGE_WRITE_IMPLEMENTATION
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"  // in stb
#include <stb/stb_image_write.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace example {

// Each channel of a pixel is a byte.
inline void write_png(const std::string& path, int width, int height, int channels, const void* pixels) {
  if (stbi_write_png(path.c_str(), width, height, channels, pixels, 0) == 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace example
