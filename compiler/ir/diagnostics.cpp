#include "ir/diagnostics.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

DiagnosticPrinter& installed_printer() {
  static DiagnosticPrinter printer;
  return printer;
}

std::string absolute_path(const Twine& path) {
  SmallString<256> result;
  path.toVector(result);
  if (!sys::fs::make_absolute(result)) sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return std::string(result);
}

std::string without_template_arguments(StringRef name) {
  std::string result;
  int depth = 0;
  for (char letter : name) {
    if (letter == '<') ++depth;
    if (depth == 0) result += letter;
    if (letter == '>') --depth;
  }
  return result;
}

std::string take(char* text) {
  std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text ? text : "";
}

}  // namespace

// Clang splits off whatever a path shares with the working directory.
std::string path_of(const DILocation& location) {
  SmallString<256> working_directory;
  bool is_local = !sys::fs::current_path(working_directory) && location.getDirectory() == working_directory;
  if (is_local || location.getDirectory().empty() || sys::path::is_absolute(location.getFilename()))
    return location.getFilename().str();
  return (location.getDirectory() + "/" + location.getFilename()).str();
}

void set_diagnostic_printer(DiagnosticPrinter printer) { installed_printer() = std::move(printer); }

std::string with_place(const SourcePlace& place, StringRef text) {
  return formatv("{0}:{1}:{2}: {3}", place.file, place.line, place.column, text);
}

void print_remark(const SourcePlace& place, StringRef text) {
  if (installed_printer()) return installed_printer()(Severity::remark, place, text);
  errs() << with_place(place, "remark: " + text.str()) << "\n";
}

std::string short_name(StringRef symbol) {
  std::string terminated = symbol.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(terminated.c_str()) || !demangler.isFunction()) return demangle(symbol);
  std::string scope = without_template_arguments(take(demangler.getFunctionDeclContextName(nullptr, nullptr)));
  for (StringRef hidden : {"::__cxx11", "::__1", "(anonymous namespace)::", "(anonymous namespace)"})
    if (std::size_t at = scope.find(hidden); at != std::string::npos) scope.erase(at, hidden.size());
  const std::string base = take(demangler.getFunctionBaseName(nullptr, nullptr));
  return scope + (scope.empty() ? "" : "::") + base.substr(0, base.find("[abi:"));
}

Diagnostics::Diagnostics(const Module& host, const CaptureTree& tree)
    : host_(host), kernel_place_(tree.place), operands_(tree.operands) {
  for (const std::string& folder : tree.library_folders) library_folders_.push_back(absolute_path(folder) + "/");
}

// Innermost first, and without the library's frames around the kernel.
std::vector<Diagnostics::Frame> Diagnostics::frames_of(const DILocation* innermost) const {
  std::vector<Frame> frames;
  for (const DILocation* location = line_tags.resolve(innermost); location; location = location->getInlinedAt()) {
    if (location->getLine() == 0) continue;
    std::string path = path_of(*location);
    bool is_library = any_of(
        library_folders_, [file = absolute_path(path)](const std::string& folder) { return file.starts_with(folder); });
    frames.push_back(
        {location->getScope()->getSubprogram(), {path, location->getLine(), location->getColumn()}, is_library});
  }
  while (!frames.empty() && frames.back().is_library) frames.pop_back();
  return frames;
}

std::string Diagnostics::name_of(const Frame& frame) const {
  auto function =
      find_if(host_, [&](const Function& candidate) { return candidate.getSubprogram() == frame.function; });
  std::string name = function == host_.end() ? frame.function->getName().str() : short_name(function->getName());
  bool is_lambda = StringRef(name).contains("'lambda") || StringRef(name).contains("$_");
  return is_lambda ? "a lambda" : "'" + name + "'";
}

SourcePlace Diagnostics::user_place(const Instruction& instruction) const {
  return user_place(instruction.getDebugLoc().get());
}

SourcePlace Diagnostics::user_place(const DILocation* location) const {
  for (const Frame& frame : frames_of(location))
    if (!frame.is_library) return frame.place;
  return kernel_place_;
}

bool Diagnostics::is_users_own(const Instruction& instruction) const {
  std::vector<Frame> frames = frames_of(instruction.getDebugLoc().get());
  return !frames.empty() && !frames.front().is_library;
}

void Diagnostics::report(const Instruction& at, const Twine& what, const Twine& advice, StringRef subject) {
  report(at.getDebugLoc().get(), what, advice, subject);
}

void Diagnostics::report(const DILocation* at, const Twine& what, const Twine& advice, StringRef subject) {
  SourcePlace place = user_place(at);
  bool is_repeat = any_of(problems_, [&](const Problem& other) {
    bool same_line = other.error.place.file == place.file && other.error.place.line == place.line;
    return subject.empty() ? same_line : other.subject == subject;
  });
  if (is_repeat) return;

  std::vector<Frame> frames = frames_of(at);
  auto lead = find_if(frames, [](const Frame& frame) { return !frame.is_library; });
  bool in_helper = lead != frames.end() && lead + 1 != frames.end();
  std::string text = (in_helper ? name_of(*lead) + ", called from a kernel, " : "the kernel ") + what.str();
  for (const auto& [role, operand] : operands_)
    if (std::size_t at = text.find("'" + role); at != std::string::npos && !isAlnum(text[at + 1 + role.size()]))
      text.replace(at + 1, role.size(), operand);
  if (lead != frames.begin()) text += " (in " + name_of(*std::prev(lead)) + ")";

  Problem problem{{place, text + "; " + advice.str()}, subject.str(), {}};
  for (auto callee = lead; in_helper && callee + 1 != frames.end(); ++callee)
    if (const Frame& caller = callee[1]; !caller.is_library)
      problem.notes.push_back(
          {caller.place, formatv("{0} calls {1} here", &caller == &frames.back() ? "the kernel" : name_of(caller),
                                 name_of(*callee))});
  problems_.push_back(std::move(problem));
}

void Diagnostics::report(const Twine& what, const Twine& advice) {
  problems_.push_back({{kernel_place_, ("the kernel " + what + "; " + advice).str()}, {}, {}});
}

void Diagnostics::report_bug(const Twine& what) {
  report("could not be compiled: " + what, "this is a bug in Lambent, so please report it with this file");
}

void Diagnostics::inform(const Twine& text) const { print_remark(kernel_place_, text.str()); }

std::string Diagnostics::summary() const {
  const Line& first =
      min_element(problems_, [](const Problem& a, const Problem& b) { return a.error.place < b.error.place; })->error;
  if (first.place == kernel_place_) return first.text;
  return formatv("at {0}:{1} {2}", sys::path::filename(first.place.file), first.place.line, first.text);
}

void Diagnostics::remark(const SourcePlace& place, StringRef text) const {
  if (installed_printer() && host_.getContext().getDiagHandlerPtr()->isPassedOptRemarkEnabled("lambent"))
    installed_printer()(Severity::remark, place, text);
}

void Diagnostics::print(PrintedErrors& printed) const {
  std::vector<Problem> ordered = problems_;
  sort(ordered, [](const Problem& a, const Problem& b) { return a.error.place < b.error.place; });
  for (const Problem& problem : ordered) {
    const SourcePlace& place = problem.error.place;
    // An algorithm's kernels may each put one mistake in other words.
    if (!printed.insert(with_place({place.file, place.line, 0}, operands_.empty() ? problem.error.text : "")).second)
      continue;
    if (const DiagnosticPrinter& printer = installed_printer()) {
      printer(Severity::error, problem.error.place, problem.error.text);
      for (const Line& note : problem.notes) printer(Severity::note, note.place, note.text);
      continue;
    }
    std::string text = with_place(problem.error.place, problem.error.text);
    for (const Line& note : problem.notes) text += "\n" + with_place(note.place, "note: " + note.text);
    host_.getContext().emitError(text);
  }
}

}  // namespace lambent::compiler
