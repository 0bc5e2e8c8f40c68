// The constant data that the compiler leaves in an object file for each kernel: its only link to the runtime.
// A change to the layout needs a new descriptor_version, so that the runtime refuses programs built for another.
#pragma once

#include <lambent/detail/dry_run.hpp>
#include <lambent/detail/footprint.hpp>
#include <lambent/detail/patterns.hpp>
#include <lambent/detail/updates.hpp>

#include <cstdint>

namespace lambent::detail {

inline constexpr std::uint32_t descriptor_version = 13;

template <class T>
struct table {
  const T* items;
  std::uint64_t count;

  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  const T& operator[](std::uint64_t index) const { return items[index]; }
};

// How a launch finds a host object. Object 0 is the body. Parents come before their children.
struct object_path {
  const void* global;       // the object itself, when it is a global variable
  std::int64_t parent;      // else, when not negative, the object that refers to this one...
  std::int64_t offset;      // ...with a pointer at this offset
  std::int64_t may_dangle;  // not 0 if it need not exist, since only some paths through the kernel use it
};

struct byte_range {
  std::int64_t offset;
  std::int64_t size;
};

enum class array_kind : std::uint32_t {
  begin_end,    // a pointer at `offset`, and the end pointer at `extent`
  begin_count,  // a pointer at `offset`, and a 64-bit count of elements at `extent`
  begin_fixed,  // a pointer at `offset` to `extent` elements
  in_place,     // the `extent` bytes at `offset` in the object itself
  buffer,       // a buffer_handle at `offset`
  arena,        // the start of the block in which all nested arrays lie
  listed,       // a pointer at `offset`, into an array that `finder` knows
  string,       // as begin_count, and one more element ends it
  pointer,      // a pointer at `offset` to whatever the items reach through it: see dry_run.hpp
};

struct listed_array {
  const void* first;
  std::uint64_t bytes;
};

// For one pointer in a container that has lambent::array_traits.
struct array_finder {
  // Returns how many arrays there are, and fills in as many as fit.
  std::uint64_t (*list)(const void* container, listed_array* arrays, std::uint64_t capacity);
  std::int64_t pointer_offset;  // in the container
  std::int64_t points_inside;   // 0 if the pointer is its array's start
};

// An array that is neither read nor written is only measured: nothing moves, and its address may be null.
enum access_flags : std::uint32_t {
  access_read = 1,
  access_write = 2,
  access_by_global_row = 4,  // beside one of those: through an mpi::array, rather than its local() buffer
  // The code is right only if no two items store to the same byte. Else the launch takes the descriptor's fallback.
  access_updates_own_places = 8,
  access_is_combined = 16,    // the combining code puts off its updates, so it must overlap no other array
  access_updates_alone = 32,  // an update's load and store have a write to another array between them
  access_is_compared = 64,    // its address, with null or with another array's
  access_is_measured = 128,   // beside that: their order or their distance matters
  access_is_on_heap = 256,    // it is an allocation of its own, from operator new
  access_may_stray = 512,     // the user's own arithmetic on its pointers may lead outside the view or the reference
  access_may_dangle = 1024,   // it need not exist, unless an item reaches it
  access_gives_addresses = 2048,      // the dry run reads it
  access_copies_addresses = 4096,     // the kernel reads or writes pointers in it that keep the host's values
  access_is_found_by_dry_run = 8192,  // for a nested_path: only the slots that items read are known to hold one
  access_belongs_to_thread = 16384,   // in OpenMP's terms, so a launch must prove that items only meet there in updates
  access_is_packed = 32768,           // its type promises less alignment than its accesses could use
  access_leads_to_no_slots = 65536,   // what the dry run finds for the nested paths does not depend on it
  access_is_reached_alike = 131072,   // every item reaches the same bytes of it
};

// Memory that the kernel reaches through a pointer parameter, which is the address of its first element.
struct array_path {
  const char* name;
  std::int64_t object;
  std::int64_t offset;
  std::int64_t extent;
  const array_finder* finder;
  std::int64_t element_size;
  // When not 0, the kernel does nothing with the array but overwrite these many bytes for each item, densely from the
  // start and in row-major order. Unless it overlaps another array, that prefix needs no upload and the rest no copy.
  std::int64_t overwritten_per_item;
  table<byte_range> written;        // for in_place: the parts that may change, from the array's first byte
  table<footprint_step> footprint;  // empty when any item may touch any byte
  array_kind kind;
  std::uint32_t access;
  std::uint64_t mark;  // for the dry run; 0 if its size is sure
};

// The containers at one place in the elements of another array. On a device with its own memory they are packed into
// the arena, and the pointers in the elements become offsets into it, with 0 for null. Elsewhere the arena's address is
// 0.
struct nested_path {
  const char* name;
  std::int64_t parent;  // an index in `arrays`, or the number of those plus an earlier index in `nested`
  std::int64_t offset;  // within an element; this and the next three are as in array_path
  std::int64_t extent;
  const array_finder* finder;
  std::int64_t element_size;
  std::uint64_t pointers;  // a bit for each word from `offset` on that points into the container
  std::int64_t alignment;
  array_kind kind;  // not in_place, buffer or arena
  std::uint32_t access;
  std::uint64_t mark;  // for the dry run
};

enum class value_kind : std::uint32_t {
  bytes,         // the `size` bytes (1, 2, 4 or 8) at `offset`
  distance,      // the pointer at `offset` less the one at `origin`, in bytes, as 64 bits
  is_set,        // 0 if the pointer at `offset` is null, and else 1
  local_offset,  // where in dynamic local memory the local_handle at `offset` has its elements
  // These four are facts of the launch, and of no object.
  group_size,    // in dimension `offset`
  group_count,   // likewise
  pass,          // of a recorded step, less the pass counter
  pass_counter,  // 0, or on CUDA the device address of a 64-bit number
  // Of the pointer at `offset`, into an array that `finder` knows:
  listed_position,  // how many bytes into its array it points
  listed_bytes,     // the array's size
};

// A read-only value that is passed as a parameter.
struct value_path {
  const char* name;
  std::int64_t object;
  std::int64_t offset;
  std::int64_t origin;
  const array_finder* finder;
  value_kind kind;
  std::uint32_t size;
};

// A place where an item can stop with an error.
struct fault_site {
  const char* what;
  const char* file;
  std::uint64_t line;
};

// A call of printf, or with null `arguments` a text that one of them prints through %s.
struct print_site {
  const char* text;
  const char* arguments;   // a letter for each: i for 32 bits, l for 64, f for float, d for double, s for a print_site
  std::uint64_t is_error;  // not 0 if it goes to stderr
};

inline constexpr std::uint32_t print_capacity = 1 << 17;

// Zeroed before a launch. The first item to fault fills it in. For a kernel that prints, print_capacity 64-bit words
// follow it: for each call, the index of its print_site and then its arguments. A call that does not fit is cut short.
struct fault_record {
  std::uint32_t site;  // 1 + the index in kernel_descriptor::faults
  std::uint32_t printed_words;
  std::int64_t index[3];
};

inline constexpr std::uint64_t local_alignment = 128;

// What a kernel over an nd_range asks of its groups. Its dynamic local memory starts at a multiple of local_alignment,
// and holds first exchange_bytes for each sub-group, then the local arrays.
struct group_needs {
  std::uint64_t extent[3];    // all 0 when any will do
  std::uint64_t local_bytes;  // besides the dynamic ones
  std::uint64_t exchange_bytes;
};

// Every back end takes the kernel's parameters in this order: the arrays, the values, and the address of a
// fault_record if the kernel has fault or print sites. Dimensions are listed as the user wrote them, the last fastest.

// The workspace is aligned to local_alignment. It has room for the local bytes rounded up to that, then
// kernel_variant::item_bytes for as many items as the group has rounded up likewise, then the dynamic local memory.
// For a plain range it has room for cpu_tiles::workspace_bytes.
struct cpu_group {
  std::int64_t extent[3];
  void* workspace;
  std::uint64_t cache_bytes_per_item;  // for a plain range: the last cache's size over the launch's items
};

// How `cpu` runs a plain range whose items share work or cache lines. All is 0 if it runs row by row.
struct cpu_tiles {
  std::uint64_t workspace_bytes;
  std::int64_t extents[3];  // a smaller box is right, but slower
};

// Runs the items of the box [begin, end), or with an nd_range its groups. Each parameter is in the low bytes of one
// slot.
using cpu_function = void (*)(const std::uint64_t* slots, const std::int64_t* begin, const std::int64_t* end,
                              const cpu_group* group);
// On x86-64 these are its first level, -v3 and -v4. AArch64 has only the first, which is NEON.
enum cpu_isa : std::uint32_t { isa_baseline, isa_avx2, isa_avx512, isa_count };

// After the kernel's parameters come a 64-bit extent for each dimension, then a 64-bit origin for each dimension but
// the last of several. The items from the origins up to the extents run, so a range can take several launches. The last
// dimension is x, the one before it y. For n items in x, the grid must have ceil((n + items_per_thread - 1) /
// items_per_thread) threads, which leaves the kernel room to align its accesses. Any block shape is right, and so are
// excess threads.
// With an nd_range a block is a group, there are no extents, the origins count groups, and the last dimension has none.
struct ptx_code {
  const char* text;  // for sm_70 and later, unless the guard asks for more; null if the kernel is not compiled for CUDA
  std::uint32_t items_per_thread;
  std::uint32_t group_size;         // the preferred number of threads in a block
  std::uint64_t moved_local_bytes;  // fixed ones that are too many to declare, and so come before the dynamic ones
};

enum opencl_features : std::uint32_t {
  needs_double = 1,
  needs_int64_atomics = 2,
  needs_int64_extended_atomics = 4,
  divides_under_a_condition = 8,  // which some drivers must not vectorise
  has_fences = 16,                // calls of mem_fence
  // With atomic_add_float and atom_add_double, which the text has unless they are defined before it.
  adds_floats = 32,
  adds_doubles = 64,
  // Through sub_group_size, _take, _vote, _meet and _leave, which stand for the functions of builtins.hpp. An item
  // calls the last when it has stopped, and the others must not wait for it. The text defines them all for sub-groups
  // of one item, unless HAS_SUB_GROUPS is defined before it.
  uses_sub_groups = 128,
};

// Each array is two parameters: a cl_mem, which may be null, and a 64-bit byte offset into it. The fault record is one
// cl_mem. Then come a cl_mem with `constants`, unless that is empty, and a 64-bit extent for each dimension. The last
// dimension is OpenCL's dimension 0. An item's index is its global id; excess work-items do nothing.
// With an nd_range, the extents give way to a local array for the dynamic local memory, of at least one byte, and
// work-groups are the kernel's groups.
struct opencl_code {
  const char* text;
  table<unsigned char> constants;
  std::uint32_t features;
  std::uint32_t group_size;      // the preferred number of work-items in a group on a GPU
  std::uint32_t resident_items;  // for how many a compute unit's registers should have room, or 0
};

inline constexpr std::uint64_t packed_alignment = 16;

// What must hold for a launch to run a variant.
enum variant_guard : std::uint32_t {
  if_arrays_are_disjoint = 1,        // no written array overlaps another array
  if_footprints_lie_inside = 2,      // their arrays, so that a checked kernel need not check those
  if_updates_can_wait = 4,           // until the launch ends, since no item could see their places under another name
  if_packed_arrays_are_aligned = 8,  // those with access_is_packed start at a multiple of packed_alignment
  if_tiles_pay = 16,                 // at these sizes, on this device
  if_loops_collapse = 32,            // see collapse.hpp
  launch_facts = 0xff,
  // The rest are about the device.
  on_cpu = 0x100,
  on_gpu = 0x200,
  on_opencl_processor = 0x400,
  if_driver_breaks_groups = 0x800,
  on_opencl = 0x1000,
  on_sm80 = 0x2000,  // or later
  on_sm90 = 0x4000,  // exactly
};

// How a launch shares out its items.
enum class variant_shape : std::uint32_t {
  items,   // as the user's plain range has them
  groups,  // as the user's nd_range has them
  // In OpenCL, each work-item is alone in its work-group and runs a whole group. The parameters are those of a plain
  // range of groups, then the group's extents in 32 bits each, then the local array. The macro ITEM_CAPACITY must be at
  // least the number of items in a group.
  serial_groups,
  // These two gather shared updates in private copies, and apply them together. See updates.hpp.
  combining_threads,
  combining_groups,
  tiles,           // see tiles.hpp
  tensor_product,  // see tensor_product.hpp
};

struct gpu_tiles;

// One way to run a kernel, with its code for each back end that can take that way.
struct kernel_variant {
  std::uint32_t guard;
  variant_shape shape;
  // Parameters after the kernel's own arrays, and 64-bit ones after its own values, which the shape explains.
  std::uint32_t added_arrays;
  std::uint32_t added_values;
  std::uint64_t private_bytes;  // of an item's variables that are not in registers
  std::uint64_t item_bytes;     // that each item keeps across barriers, on `cpu` and in serial groups
  cpu_tiles tiles;
  const gpu_tiles* tile_plan;  // null unless its shape is `tiles`
  ptx_code ptx;
  opencl_code opencl;
  cpu_function cpu[isa_count];
  void** runtime_state;  // one writable pointer, at first null, where the runtime keeps what it has loaded

  bool is_right_for(std::uint32_t facts) const { return (guard & ~facts) == 0; }
  bool collapses() const { return (guard & if_loops_collapse) != 0; }
};

enum kernel_flags : std::uint32_t {
  fast_math = 1,
  checked = 2,
  may_conflict = 4,     // even if no arrays overlap, its patterns must be examined before a launch
  is_optional = 8,      // it stands in for code on threads: see optional_kernels.hpp
  sees_alignment = 16,  // of its arrays, beyond 16 bytes
};

// A step often launches one kernel with several sets of arguments.
inline constexpr std::uint64_t findings_kept = 8;

// A number that moves evenly with a factor's line and term. Each member is the step that gives it.
struct affine_steps {
  std::int64_t first, line_stride, term_stride;
  std::int64_t limit;  // no step: if the number is ever negative or above this, it may have wrapped
};

// Where one factor of a matmul has its elements, if it only loads them.
struct factor_plan {
  std::int64_t array;             // or -1
  std::int64_t runs_along_terms;  // else along the lines: the code is made for memory that lies so
  table<affine_steps> offsets;    // that in bytes, and then each narrow index that is part of it
};

// For the variants of the shape `tensor_product`.
struct product_plan {
  std::uint32_t format;
  std::uint32_t is_turned;  // a tile's rows are then the user's columns
  table<footprint_step> numbers;
  std::int64_t terms;
  factor_plan sides[2];
};

struct check_plan;
struct collapse_plan;

// The shared updates that a variant may combine.
struct combining_plan {
  table<update_target> variables;
  table<update_target> tables;

  bool empty() const { return variables.count == 0 && tables.count == 0; }
};

struct kernel_descriptor {
  std::uint32_t version;
  std::uint32_t dimensions;
  std::uint32_t flags;
  std::uint32_t line;
  const char* file;
  const char* name;  // of the PTX entry and the OpenCL kernel
  table<object_path> objects;
  table<array_path> arrays;
  table<value_path> values;
  table<fault_site> faults;
  table<nested_path> nested;
  table<print_site> prints;
  const group_needs* groups;       // null for a plain range
  table<kernel_variant> variants;  // the fastest first; the last has no guard
  const check_plan* checks;        // only with the flag `checked`
  void* owner;                     // the __dso_handle of the program or shared library
  table<access_site> sites;        // in the order of their arrays
  table<footprint_step> pattern_steps;
  table<access_guard> guards;
  table<access_pattern> patterns;  // every access, or none if there are too many
  std::uint64_t pattern_values;    // a bit for each value that those use; the last stands for all from there on
  std::uint64_t* findings;         // findings_kept writable words, at first 0, for what the runtime has found in those
  // The same kernel with all its updates shared, or null. It is no variant, since it may use other captures.
  const kernel_descriptor* fallback;
  combining_plan combining;
  // For a plain range. The last step gives about how many operations an item makes, counted as additions of floats.
  table<footprint_step> work;
  const dry_run_plan* dry_run;    // null if every array's size is sure
  const collapse_plan* collapse;  // null unless a variant needs one
  const product_plan* product;    // likewise

  const kernel_variant& first_variant_for(std::uint32_t facts) const {
    const kernel_variant* variant = variants.begin();
    while (!variant->is_right_for(facts)) ++variant;
    return *variant;
  }
  bool is_checked() const { return (flags & checked) != 0; }
  bool has_record() const { return faults.count != 0 || prints.count != 0 || is_checked(); }
};

}  // namespace lambent::detail
