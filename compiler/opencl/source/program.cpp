#include "opencl/source/program.hpp"

#include "opencl/lower/builtins.hpp"
#include "opencl/source/control_flow.hpp"
#include "opencl/source/declarations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using Kind = Statement::Kind;
using Texts = SmallVector<std::string>;

constexpr std::size_t line_width = 100;

// A line break, a backslash or a trigraph in a file's name could end the comment or extend it over the next line.
std::string comment_on(const SourcePlace& place) {
  std::string file = place.file;
  std::replace_if(file.begin(), file.end(), [](char c) { return !isPrint(c) || c == '\\' || c == '?'; }, '_');
  return formatv("// The kernel at {0}:{1}\n", file, place.line);
}

std::string write_pragmas(const Function& item, std::uint32_t& features) {
  auto is_double = [](const Value* value) { return value->getType()->isDoubleTy(); };
  bool uses_double = any_of(make_pointer_range(item.args()), is_double);
  bool uses_extended_atomics = false;
  for (const Instruction& instruction : instructions(item)) {
    uses_double |= is_double(&instruction) || any_of(instruction.operands(), is_double);
    std::optional<Builtin> builtin = builtin_of(instruction);
    if (!builtin || !builtin->name.consume_front("atom_")) continue;
    features |= detail::needs_int64_atomics;
    uses_extended_atomics |= is_contained({"and", "or", "xor", "min", "max"}, builtin->name);
  }
  if (uses_double) features |= detail::needs_double;

  std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
  auto enable = [&](StringRef extension) {
    text += formatv("#pragma OPENCL EXTENSION cl_khr_{0} : enable\n", extension);
  };
  if (uses_double) enable("fp64");
  if (features & detail::needs_int64_atomics) enable("int64_base_atomics");
  if (uses_extended_atomics) enable("int64_extended_atomics");
  return text;
}

// `head(a, b)`, over as many lines as it needs. `head` starts at `column`.
std::string write_list(const std::string& head, const Texts& items, std::size_t column = 0) {
  std::string text = head + "(";
  std::size_t indent = column + std::min<std::size_t>(text.size(), line_width / 3);
  column += text.size();
  for (auto [index, item] : enumerate(items)) {
    if (index > 0) {
      bool wraps = column + item.size() + 3 > line_width;
      text += wraps ? ",\n" + std::string(indent, ' ') : ", ";
      column = wraps ? indent : column + 2;
    }
    text += item;
    column += item.size();
  }
  return text + ")";
}

std::string declare_private_array(const AllocaInst& array, const ValueWriter& values) {
  CType element = values.type_of(&array).element();
  std::uint64_t size = std::max<std::uint64_t>(*array.getAllocationSize(array.getDataLayout()), 1);
  std::string text =
      formatv("{0} {1}[{2}]", element.name(), values.variable(&array), divideCeil(size, element.element_size()));
  if (array.getAlign() > element.element_size())
    text += formatv(" __attribute__((aligned({0})))", array.getAlign().value());
  return text;
}

std::string write_item(const std::string& name, Function& item, ValueWriter& values, const Variables& variables,
                       Names& names) {
  Texts parameters;
  for (const Argument& parameter : item.args())
    parameters.push_back(values.type_of(&parameter).name() + " " + values.variable(&parameter));
  Statements arrays;
  for (const Instruction& instruction : instructions(item))
    if (const auto* array = dyn_cast<AllocaInst>(&instruction))
      arrays.push_back({Kind::simple, declare_private_array(*array, values)});
  Statements body = write_control_flow(item, values, names);
  declare_variables(body, variables.locals);
  return write_list("static void " + name, parameters) + " {\n" + to_text(arrays) + to_text(body) + "}\n";
}

// `restrict` goes here alone. It says as much as it would on the item's parameters, where Oclgrind cannot run it.
std::string write_entry(const std::string& item_name, const Function& item, const Interface& interface,
                        const ConstantTables& tables, const ValueWriter& values, Names& names) {
  Texts parameters;
  Texts arguments;
  auto at_offset = [&](const Argument& pointer, const std::string& memory, const std::string& offset) {
    arguments.push_back(formatv("({0})({1} + {2})", values.type_of(&pointer).name(), memory, offset));
  };
  for (unsigned index = 0; index < interface.parameter_count(); ++index) {
    const Argument& parameter = *item.getArg(index);
    const std::string& name = values.variable(&parameter);
    CType type = values.type_of(&parameter);
    if (index < interface.arrays.size()) {
      std::string offset = names.claim(name + "_offset");
      parameters.push_back(formatv("global {0}char* {1}{2}, ulong {3}", type.is_const ? "const " : "",
                                   parameter.hasNoAliasAttr() ? "restrict " : "", name, offset));
      at_offset(parameter, name, offset);
    } else {
      parameters.push_back(type.name() + " " + name);
      arguments.push_back(name);
    }
  }

  std::string constants = tables.bytes.empty() ? "" : names.claim("constants");
  if (!constants.empty()) parameters.push_back("global const char* restrict " + constants);
  Texts excess;
  for (unsigned dimension = 0; dimension < interface.dimensions; ++dimension) {
    const Argument* index = item.getArg(interface.parameter_count() + dimension);
    std::string extent = names.claim(values.variable(index) + "_extent");
    parameters.push_back("ulong " + extent);
    arguments.push_back(formatv("get_global_id({0})", interface.dimensions - 1 - dimension));
    excess.push_back(arguments.back() + " >= " + extent);
  }
  for (auto [table, offset] : zip(drop_begin(item.args(), arguments.size()), tables.offsets))
    at_offset(table, constants, utostr(offset));

  return write_list("kernel void " + interface.name, parameters) + " {\n  if (" + join(excess, " || ") +
         ") return;\n  " + write_list(item_name, arguments, 2) + ";\n}\n";
}

}  // namespace

Code write_program(Function& item, const Interface& interface, ConstantTables tables) {
  SmallVector<const Value*> written;
  for (auto [array, parameter] : zip(interface.arrays, item.args()))
    if (array.written) written.push_back(&parameter);
  if (!interface.faults.empty()) written.push_back(item.getArg(interface.parameter_count() - 1));

  Names names;
  names.claim(interface.name);
  CTypes types(item, written);
  Folded folded = choose_folded(item);
  Variables variables = assign_variables(item, folded, types, names);
  Accesses punned = find_punned_accesses(item);
  Helpers helpers(names);
  ValueWriter values(types, folded, variables, punned, helpers);
  std::string item_name = names.claim("run_item");
  std::string functions = write_item(item_name, item, values, variables, names) + "\n";
  functions += write_entry(item_name, item, interface, tables, values, names);

  Code code;
  code.text = comment_on(interface.place) + write_pragmas(item, code.features) + "\n";
  if (!helpers.definitions().empty()) code.text += helpers.definitions() + "\n";
  code.text += functions;
  code.constants = std::move(tables.bytes);
  return code;
}

}  // namespace lambent::compiler::opencl
