// The target-neutral kernel: what the stages hand on, and every back end consumes.
#pragma once

#include "ir/capture_tree.hpp"

#include <lambent/detail/checks.hpp>

#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lambent::compiler {

// The parts of a kernel's interface. detail/descriptor.hpp explains the fields that it shares with them.
struct HostObject {
  std::string global;  // its symbol, when it is a global variable
  std::int64_t parent = -1;
  std::int64_t offset = 0;
  bool may_dangle = false;
};

struct AccessSite {
  std::int32_t step = -1;
  std::uint32_t facts = 0;
  unsigned line_tag = 0;
  SourcePlace place = {};  // once the tag has been looked up
};

struct ArrayParameter {
  std::string name;  // as the user would write it, such as `grid.cells`
  std::string type;
  llvm::Type* element = nullptr;  // when the elements are numbers
  detail::array_kind kind = detail::array_kind::in_place;
  std::int64_t object = 0;
  std::int64_t offset = 0;
  std::int64_t extent = 0;
  std::int64_t element_size = 1;
  std::int64_t overwritten_per_item = 0;
  std::uint32_t further_access = 0;  // of detail::access_flags
  unsigned mark = 0;
  std::vector<detail::byte_range> written_ranges;
  std::vector<detail::footprint_step> footprint;
  std::vector<AccessSite> sites;
  std::optional<ArrayFinder> finder;
  bool read = false;
  bool written = false;
  bool is_distributed = false;
  bool holds_totals = false;  // for the lanes of a thread, which stay in its first cache
};

struct ValueParameter {
  std::string name;
  std::string type;
  detail::value_kind kind = detail::value_kind::bytes;
  std::int64_t object = 0;
  std::int64_t offset = 0;
  std::int64_t origin = 0;
  unsigned size = 0;
  std::optional<ArrayFinder> finder = {};
};

struct FaultSite {
  std::string what;
  SourcePlace place;
  std::optional<detail::checked_site> check = {};
};

struct CodeNote {
  std::string text;
  SourcePlace place;
  bool operator==(const CodeNote&) const = default;
};

struct NestedArray {
  ArrayParameter array;  // its `object` is the parent
  std::int64_t pointers = 1;
  std::int64_t alignment = 1;
};

struct PrintSite {
  std::string text;
  std::optional<std::string> arguments;
  bool is_error = false;
};

struct CheckPlan {
  detail::independence items = detail::independence::unknown;
  std::uint64_t instrumented_local_bytes = 0;
};

struct DryRunPlan {
  unsigned array_marks = 1;
  unsigned nested_marks = 1;
  std::uint64_t values = 0;
  std::uint32_t flags = 0;
};

struct PatternSite {
  detail::access_pattern facts;  // without its file and line
  unsigned line_tag = 0;
  SourcePlace place = {};  // once the tag has been looked up
};

struct AccessPatterns {
  std::vector<detail::footprint_step> steps;
  std::vector<detail::access_guard> guards;
  std::vector<PatternSite> sites;
};

// The most that every OpenCL device takes, and that CUDA does.
inline constexpr std::size_t opencl_parameter_bytes = 1024, cuda_parameter_bytes = 4096;
// Beside the kernel's own parameters.
inline constexpr std::size_t words_for_the_launch = 8;
// On OpenCL an array takes two words.
inline constexpr std::size_t most_arrays = (cuda_parameter_bytes / 8 - words_for_the_launch) / 2;

struct Interface {
  std::string name;  // an ASCII identifier
  SourcePlace place;
  unsigned dimensions = 1;
  bool fast_math = false;
  std::vector<HostObject> objects;
  std::vector<ArrayParameter> arrays;
  std::vector<ValueParameter> values;
  std::vector<FaultSite> faults;
  std::vector<NestedArray> nested;
  std::vector<PrintSite> prints;
  std::optional<detail::group_needs> groups;
  std::optional<CheckPlan> checks;
  std::optional<DryRunPlan> dry_run;
  AccessPatterns patterns;
  std::vector<detail::footprint_step> work;
  std::vector<detail::update_target> combined_variables;
  std::vector<detail::update_target> combined_tables;
  std::uint64_t private_bytes = 0;
  std::uint32_t file_targets = detail::for_all;
  std::optional<std::uint32_t> only_targets;  // that the kernel itself asks for
  bool is_tiled = false;                      // for GPUs, by the compiler
  std::vector<CodeNote> cpu_notes;            // how it was vectorised
  std::vector<CodeNote> gpu_notes;            // how it was rewritten, or why not

  bool has_tiny_launch = false;  // written with a count of one or two items
  bool has_one_item = false;     // in every launch
  bool may_conflict = false;
  bool is_optional = false;
  bool sees_alignment = true;
  bool items_may_stop_early = true;  // else an item that faults still comes to every barrier

  bool has_target(std::uint32_t target) const {
    return (file_targets & only_targets.value_or(detail::for_all) & target) != 0;
  }
  bool has_independent_items() const { return !groups && !has_one_item; }
  bool has_isa(unsigned isa) const { return (file_targets & (detail::without_baseline << isa)) == 0; }
  bool has_record() const { return !faults.empty() || !prints.empty() || checks; }
  // The arrays, the values, and the fault record if there is one.
  unsigned parameter_count() const { return arrays.size() + values.size() + (has_record() ? 1 : 0); }
  // At most.
  std::size_t parameter_bytes() const { return 8 * (2 * arrays.size() + values.size() + words_for_the_launch); }
};

// The module defines one function, which runs one item:
//
//   void item(ptr arrays..., values..., [ptr fault_record], indices...)
//
// A value is an i8, i16, i32, i64, float or double. An index is an integer of the width that the user's lambda takes,
// and is never negative, though one of an unsigned type may use its top bit. Parameters and many instructions carry the
// user's names. Over an nd_range, the indices are the group's ids, as i64, then the item's within it, as i32.
// The function is optimised, and:
//   - calls only LLVM's target-independent intrinsics, and the functions of math_functions.hpp and builtins.hpp,
//     and until it goes to a back end those of shared_update.hpp;
//   - has no vector values, and no floating point but float and double; integers may have any width;
//   - has only fixed-size allocas, in its entry block;
//   - uses no globals but constants, which hold no addresses, and the locals of local_memory.hpp;
//   - derives every pointer that it follows from a parameter, an alloca or a global, all in address space 0, though
//     perhaps through a phi, a select, a stack slot or an integer.
struct Kernel {
  Interface interface;
  std::unique_ptr<llvm::Module> module;
  llvm::Function* item = nullptr;

  llvm::Argument* index(unsigned dimension) const {
    return item->getArg(item->arg_size() - (interface.groups ? 2 : 1) * interface.dimensions + dimension);
  }
  llvm::Argument* local_id(unsigned dimension) const { return index(interface.dimensions + dimension); }
  llvm::Argument* record() const {
    return interface.has_record() ? item->getArg(interface.parameter_count() - 1) : nullptr;
  }

  // A copy that a back end may change.
  Kernel clone() const;
};

// Of its variables that are not in registers.
std::uint64_t private_bytes_of(const llvm::Function& item);

}  // namespace lambent::compiler
