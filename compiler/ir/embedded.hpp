#pragma once

#include <llvm/Support/MemoryBufferRef.h>

// Puts the file at `path` into the plugin, and defines `llvm::MemoryBufferRef name()` to return it.
// clang-format off
#define LAMBENT_EMBED(name, path)                                                   \
  asm(".pushsection .rodata\n.balign 16\n"                                          \
      #name "_begin:\n.incbin \"" path "\"\n"                                       \
      #name "_end:\n.popsection");                                                  \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[], name##_end[]; \
  static llvm::MemoryBufferRef name() { return {llvm::StringRef(name##_begin, name##_end - name##_begin), #name}; }
// clang-format on
