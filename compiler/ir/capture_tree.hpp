// What the front end knows of a kernel and the IR does not: the names, types and offsets of all that it may reach.
// It travels as JSON in an annotation on the kernel's entry, so it survives -save-temps and can be written in a test.
#pragma once

#include "ir/source_place.hpp"

#include <lambent/detail/descriptor.hpp>
#include <lambent/detail/targets.hpp>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <optional>
#include <vector>

namespace lambent::compiler {

inline constexpr llvm::StringLiteral entry_annotation = "lambent.entry";
inline constexpr llvm::StringLiteral checked_entry_annotation = "lambent.checked-entry";
inline constexpr llvm::StringLiteral tree_annotation_prefix = "lambent.tree:";
inline constexpr llvm::StringLiteral lister_annotation_prefix = "lambent.lister:";

// Between the name of a static variable and its file's identity, in the symbol that other files know it by.
inline constexpr llvm::StringLiteral exposed_infix = ".lambent.";

inline constexpr llvm::StringLiteral virtual_table_type = "virtual table";

using ShapeId = int;

struct Member {
  std::string name;  // empty for what users never spell: bases, `this`, the library's private members
  std::int64_t offset = 0;
  ShapeId shape = 0;
};

// As detail::array_finder.
struct ArrayFinder {
  std::string lister;  // the function's annotation, until take_entries puts its symbol here
  std::int64_t pointer_offset = 0;
  bool points_inside = false;
};

// The layout of one C++ type.
struct Shape {
  enum class Kind {
    integer,
    floating,
    bytes,      // a union, a bit-field or the like, with no pointer in it
    pointer,    // a raw pointer to `target`; without one, to a function or a virtual table
    mixed,      // a union that may hold a pointer
    reference,  // to `target`
    container,  // of `target`
    local,      // a lambent::local_array's handle
    array,      // of `target`
    record,
  };

  Kind kind = Kind::bytes;
  std::string type;
  std::int64_t size = 0;
  std::int64_t alignment = 1;
  std::vector<Member> members;
  ShapeId target = -1;
  // For a reference, how far into the target it points: not 0 when a base class stands for the class derived from it.
  // For a container, where its pointer is.
  std::int64_t offset = 0;
  // For a container, as in detail::array_path. Pointers that follow its first are positions in the same array.
  detail::array_kind container = detail::array_kind::in_place;
  std::int64_t extent = 0;
  std::optional<ArrayFinder> finder;  // for a listed array
  std::int64_t pointer_words = 1;     // a bit for each word from `offset` on that is an address
  bool is_untyped = false;            // void, or what a pointer to an incomplete type leads to
  bool is_on_heap = false;            // for a vector with the usual allocator
  bool is_distributed = false;        // for the buffer inside an mpi::array
};

inline Shape untyped_bytes() {
  Shape bytes;
  bytes.size = 1;
  bytes.is_untyped = true;
  return bytes;
}

struct Index {
  std::string name;
  bool is_signed = false;
};

struct CaptureTree {
  std::vector<Shape> shapes;
  ShapeId body = 0;
  std::map<std::string, Member> globals;       // by symbol
  std::map<std::string, std::string> headers;  // likewise: where each function without a definition is declared
  std::vector<Index> indices;
  std::vector<int> group_extent;                // empty for a plain range; zeros where the item's type does not fix it
  SourcePlace place;                            // of the user's lambda, or of their call of an algorithm
  std::string algorithm;                        // empty unless the kernel is one's
  std::map<std::string, std::string> operands;  // what that call has for `input` and its kin
  std::vector<std::string> library_folders;
  int targets = detail::for_all;              // of the file
  bool fast_math = false;                     // likewise
  int glibc_minor = 0;                        // 35 if the file was compiled against glibc 2.35
  std::vector<std::string> thread_variables;  // captures that are declared inside an OpenMP parallel region
  bool is_optional = false;                   // see optional/gates.hpp
  bool reports = false;                       // why it is refused

  const Shape& operator[](ShapeId id) const { return shapes[id]; }
};

std::string to_json(const CaptureTree& tree);
llvm::Expected<CaptureTree> parse_capture_tree(llvm::StringRef json);

}  // namespace lambent::compiler
