#include "backends/opencl/source/program.hpp"

#include "backends/opencl/lower/builtins.hpp"
#include "backends/opencl/lower/rewriting.hpp"
#include "backends/opencl/lower/serial_groups.hpp"
#include "backends/opencl/source/control_flow.hpp"
#include "backends/opencl/source/declarations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using Kind = Statement::Kind;
using Texts = SmallVector<std::string>;

constexpr std::size_t list_width = 100;

// A line break, a backslash or a trigraph in a file's name could end the comment or extend it over the next line.
std::string comment_on(const SourcePlace& place) {
  std::string file = place.file;
  std::replace_if(file.begin(), file.end(), [](char c) { return !isPrint(c) || c == '\\' || c == '?'; }, '_');
  return formatv("// The kernel at {0}:{1}\n", file, place.line);
}

std::string write_pragmas(const Function& item, std::uint32_t& features) {
  auto is_double = [](const Value* value) { return value->getType()->isDoubleTy(); };
  bool uses_double = any_of(make_pointer_range(item.args()), is_double);
  for (const Instruction& instruction : instructions(item)) {
    uses_double |= is_double(&instruction) || any_of(instruction.operands(), is_double);
    std::optional<Builtin> builtin = builtin_of(instruction);
    if (!builtin) continue;
    features |= StringSwitch<std::uint32_t>(builtin->name)
                    .Case("mem_fence", detail::has_fences)
                    .Case("atomic_add_float", detail::adds_floats)
                    .Case("atom_add_double", detail::adds_doubles)
                    .StartsWith("sub_group_", detail::uses_sub_groups)
                    .Default(0);
    if (!builtin->name.consume_front("atom_")) continue;
    features |= detail::needs_int64_atomics;
    if (is_contained({"and", "or", "xor", "min", "max"}, builtin->name))
      features |= detail::needs_int64_extended_atomics;
  }
  if (uses_double) features |= detail::needs_double;

  std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
  auto enable = [&](StringRef extension) {
    text += formatv("#pragma OPENCL EXTENSION cl_khr_{0} : enable\n", extension);
  };
  if (uses_double) enable("fp64");
  if (features & detail::needs_int64_atomics) enable("int64_base_atomics");
  if (features & detail::needs_int64_extended_atomics) enable("int64_extended_atomics");
  return text;
}

// `head(a, b)`, over as many lines as it needs. `head` starts at `column`.
std::string write_list(const std::string& head, const Texts& items, std::size_t column = 0) {
  std::string text = head + "(";
  std::size_t indent = column + std::min<std::size_t>(text.size(), list_width / 3);
  column += text.size();
  for (auto [index, item] : enumerate(items)) {
    if (index > 0) {
      bool wraps = column + item.size() + 3 > list_width;
      text += wraps ? ",\n" + std::string(indent, ' ') : ", ";
      column = wraps ? indent : column + 2;
    }
    text += item;
    column += item.size();
  }
  return text + ")";
}

std::string declare_array(const Value& array, std::uint64_t bytes, Align alignment, const ValueWriter& values,
                          bool is_per_item = false) {
  CType element = values.type_of(&array).element();
  std::string text = formatv("{0} {1}[{2}{3}]", element.name(), values.variable(&array),
                             divideCeil(std::max<std::uint64_t>(bytes, 1), element.element_size()),
                             is_per_item ? " * ITEM_CAPACITY" : "");
  if (alignment > element.element_size()) text += formatv(" __attribute__((aligned({0})))", alignment.value());
  return text;
}

std::string write_item(const std::string& name, Function& item, ValueWriter& values, const Variables& variables,
                       Names& names) {
  Texts parameters;
  for (const Argument& parameter : item.args())
    parameters.push_back(values.type_of(&parameter).name() + " " + values.variable(&parameter));
  Statements arrays;
  for (const Instruction& instruction : instructions(item))
    if (const auto* array = dyn_cast<AllocaInst>(&instruction)) {
      const std::optional<std::uint64_t> part = bytes_per_item(*array);
      const std::uint64_t bytes = part.value_or(*array->getAllocationSize(array->getDataLayout()));
      arrays.push_back({Kind::simple, declare_array(*array, bytes, array->getAlign(), values, part.has_value())});
    }
  Statements body = write_control_flow(item, values, names);
  declare_variables(body, variables.locals);
  return write_list("static void " + name, parameters) + " {\n" + to_text(arrays) + to_text(body) + "}\n";
}

// Where a pointer may be into either of two arrays, and one is restrict and only read, NVIDIA's compiler reads through
// the cache for constant data, and so misses the kernel's own stores to the other. A null pointer counts as one.
bool is_restrict_safe(const Function& item) {
  return none_of(instructions(item), [](const Instruction& pointer) {
    if (!isa<PHINode, SelectInst, IntToPtrInst>(pointer) || !pointer.getType()->isPointerTy()) return false;
    SmallVector<const Value*, 2> objects;
    getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
    return pointer.getType()->getPointerAddressSpace() == global_space &&
           (objects.size() != 1 || !isa<Argument>(objects[0]));
  });
}

bool makes_local_pointers_from_numbers(const Function& item) {
  return any_of(instructions(item), [](const Instruction& pointer) {
    return isa<IntToPtrInst>(pointer) && pointer.getType()->getPointerAddressSpace() == local_space;
  });
}

class EntryWriter {
 public:
  EntryWriter(const Function& item, const Interface& interface, Form form, const ValueWriter& values, Names& names)
      : interface_(interface),
        form_(form),
        values_(values),
        names_(names),
        next_(item.arg_begin()),
        restrict_(is_restrict_safe(item) ? "restrict " : ""),
        exposes_locals_(makes_local_pointers_from_numbers(item)) {}

  std::string write(const std::string& item_name, const ConstantTables& tables, ArrayRef<LocalVariable> locals) {
    pass_parameters();
    std::string constants = tables.bytes.empty() ? "" : names_.claim("constants");
    if (!constants.empty()) parameters_.push_back("global const char* " + restrict_ + constants);
    if (interface_.groups && form_ == Form::parallel)
      pass_group_ids();
    else
      pass_indices();
    if (form_ == Form::serial)
      for (unsigned dimension = 0; dimension < interface_.dimensions; ++dimension) pass_value();
    for (std::uint64_t offset : tables.offsets) pass_pointer(formatv("({0} + {1})", constants, offset));
    if (interface_.groups) pass_locals(locals);
    append_range(parameters_, origin_);
    return attributes_ + write_list("kernel void " + interface_.name, parameters_) + " {\n" + prologue_ + "  " +
           write_list(item_name, arguments_, 2) + ";\n}\n";
  }

 private:
  void pass(std::string argument) {
    arguments_.push_back(std::move(argument));
    ++next_;
  }
  void pass_value() {
    parameters_.push_back(values_.type_of(next_).name() + " " + values_.variable(next_));
    pass(values_.variable(next_));
  }
  void pass_pointer(const std::string& address) { pass("(" + values_.type_of(next_).name() + ")" + address); }
  unsigned axis_of(unsigned dimension) const { return interface_.dimensions - 1 - dimension; }

  // `restrict` goes here alone. It says as much as it would on the item's parameters, where Oclgrind cannot run it.
  void pass_parameters() {
    for (std::size_t index = 0; index < interface_.arrays.size(); ++index) {
      const std::string& name = values_.variable(next_);
      std::string offset = names_.claim(name + "_offset");
      parameters_.push_back(formatv("global {0}char* {1}{2}, ulong {3}",
                                    values_.type_of(next_).is_const ? "const " : "",
                                    next_->hasNoAliasAttr() ? restrict_ : "", name, offset));
      pass_pointer(formatv("({0} + {1})", name, offset));
    }
    while (next_->getArgNo() < interface_.parameter_count()) pass_value();
  }

  // A launch may be one part of a range. Its start is a parameter, since NVIDIA's driver cuts OpenCL's own offset to a
  // signed 32 bits.
  void pass_counted_from_origin(const char* id_function, unsigned dimension) {
    std::string first = names_.claim(values_.variable(next_) + "_first");
    origin_.push_back("ulong " + first);
    pass(formatv("{0} + {1}({2})", first, id_function, axis_of(dimension)));
  }

  void pass_indices() {
    Texts excess;
    for (unsigned dimension = 0; dimension < interface_.dimensions; ++dimension) {
      std::string extent = names_.claim(values_.variable(next_) + "_extent");
      parameters_.push_back("ulong " + extent);
      pass_counted_from_origin("get_global_id", dimension);
      excess.push_back(arguments_.back() + " >= " + extent);
    }
    prologue_ = "  if (" + join(excess, " || ") + ") return;\n";
  }

  void pass_group_ids() {
    for (unsigned dimension = 0; dimension < interface_.dimensions; ++dimension)
      pass_counted_from_origin("get_group_id", dimension);
    Texts required(3, "1");
    for (unsigned dimension = 0; dimension < interface_.dimensions; ++dimension) {
      pass(formatv("get_local_id({0})", axis_of(dimension)));
      required[axis_of(dimension)] = utostr(interface_.groups->extent[dimension]);
    }
    if (interface_.groups->extent[0] != 0)
      attributes_ = "__attribute__((reqd_work_group_size(" + join(required, ", ") + ")))\n";
  }

  // The dynamic local's type gives it its alignment.
  void pass_locals(ArrayRef<LocalVariable> locals) {
    std::string dynamic = names_.claim("dynamic_memory");
    parameters_.push_back("local ulong16* " + dynamic);
    for (const LocalVariable& local : locals) {
      if (!local.bytes) {
        expose(dynamic);
        pass_pointer(dynamic);
        continue;
      }
      prologue_ += "  local " + declare_array(*next_, *local.bytes, local.alignment, values_) + ";\n";
      expose(values_.variable(next_));
      pass(values_.variable(next_));
    }
  }

  // Intel's compiler for processors takes a pointer that is made from a number to reach no local array, unless that
  // array's address has been stored as a pointer.
  void expose(const std::string& array) {
    if (exposes_locals_)
      prologue_ += formatv("  local void* volatile {0} = {1};\n", names_.claim(array + "_address"), array);
  }

  const Interface& interface_;
  Form form_;
  const ValueWriter& values_;
  Names& names_;
  const Argument* next_;  // of the item
  std::string restrict_;
  bool exposes_locals_;
  Texts parameters_;
  Texts origin_;  // the last parameters
  Texts arguments_;
  std::string attributes_;
  std::string prologue_;
};

}  // namespace

Code write_program(Function& item, const Interface& interface, Form form, ConstantTables tables,
                   ArrayRef<LocalVariable> locals) {
  SmallVector<const Value*> written;
  for (auto [array, parameter] : zip(interface.arrays, item.args()))
    if (array.written) written.push_back(&parameter);
  if (interface.has_record()) written.push_back(item.getArg(interface.parameter_count() - 1));

  Names names;
  names.claim(interface.name);
  CTypes types(item, written);
  Folded folded = choose_folded(item);
  Variables variables = assign_variables(item, folded, types, names);
  Accesses punned = find_punned_accesses(item);
  Helpers helpers(names);
  ValueWriter values(types, folded, variables, punned, helpers);
  std::string item_name = names.claim(form == Form::serial ? "run_group" : "run_item");
  // PoCL shares a kernel's local arrays between threads once they have been propagated into a function that it calls.
  std::string functions = locals.empty() ? "" : "__attribute__((always_inline))\n";
  functions += write_item(item_name, item, values, variables, names) + "\n";
  functions += EntryWriter(item, interface, form, values, names).write(item_name, tables, locals);

  Code code;
  code.text = comment_on(interface.place) + write_pragmas(item, code.features) + "\n";
  if (!helpers.definitions().empty()) code.text += helpers.definitions() + "\n";
  code.text += functions;
  code.constants = std::move(tables.bytes);
  return code;
}

}  // namespace lambent::compiler::opencl
