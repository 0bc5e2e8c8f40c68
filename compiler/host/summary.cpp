#include "host/summary.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

StringRef access_of(const ArrayParameter& array) {
  if (array.overwritten_per_item != 0) return "overwritten";
  if (array.written) return array.read ? "read and written" : "written";
  return array.read ? "read" : "measured only";
}

}  // namespace

std::string summarize(const Interface& interface) {
  std::string text;
  raw_string_ostream out(text);
  out << formatv("kernel {0} at {1}:{2}, {3}-dimensional\n", interface.name, interface.place.file, interface.place.line,
                 interface.dimensions);
  auto row = [&](StringRef name, StringRef access, StringRef type) {
    out << StringRef(formatv("  {0,-24} {1,-18} {2}", name, access, type).str()).rtrim() << "\n";
  };
  for (const ArrayParameter& array : interface.arrays)
    if (array.kind != detail::array_kind::arena) row(array.name, access_of(array), array.type);
  for (const NestedArray& nested : interface.nested) row(nested.array.name, access_of(nested.array), nested.array.type);
  StringSet<> listed;
  for (const ValueParameter& value : interface.values)
    if (value.kind <= detail::value_kind::distance && listed.insert(value.name).second)
      row(value.name, "value", value.type);
  if (interface.groups)
    out << formatv("  in work-groups, with {0} bytes of fixed local memory\n", interface.groups->local_bytes);
  if (interface.dry_run) out << "  finds its bounds in a dry run, where the indices do not tell\n";
  if (interface.checks) out << "  checked\n";
  for (const FaultSite& fault : interface.faults)
    if (!fault.check) out << formatv("  may stop at {0}:{1}: {2}\n", fault.place.file, fault.place.line, fault.what);
  for (const CodeNote& note : interface.cpu_notes)
    out << formatv("  on cpu, {0}:{1}: {2}\n", note.place.file, note.place.line, note.text);
  for (const CodeNote& note : interface.gpu_notes)
    out << formatv("  on a GPU, {0}:{1}: {2}\n", note.place.file, note.place.line, note.text);
  return text;
}

}  // namespace lambent::compiler
