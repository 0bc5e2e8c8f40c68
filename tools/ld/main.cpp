// Lambent's `ld`, which -B makes a compiler start in place of the linker of that name. It runs that one. If the link
// fails for want of kernels that call other files, it has the plugin finish those, and links again. It also keeps a
// program to one OpenMP runtime.
#include "../lambent-c++/programs.hpp"
#include "common/link_step.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

namespace lambent::driver {
namespace {

using namespace llvm;

// Where the compiler would have looked: g++ says so, and Clang starts beside itself. A folder named lambent is our own.
std::string find_linker(StringRef name) {
  SmallString<128> compiler;
  if (sys::fs::real_path("/proc/" + Twine(getppid()) + "/exe", compiler)) compiler.clear();
  const std::string list = sys::Process::GetEnv("COMPILER_PATH").value_or("") + ":" +
                           sys::path::parent_path(compiler).str() + ":" + sys::Process::GetEnv("PATH").value_or("");
  for (const StringRef folder : split(list, ':')) {
    const std::string path = (folder + "/" + name).str();
    if (!folder.empty() && sys::path::filename(folder.rtrim('/')) != "lambent" && sys::fs::can_execute(path))
      return path;
  }
  refuse("there is no linker " + name + " on the PATH");
}

void write_request(const TemporaryFile& file, StringRef trace) {
  std::error_code error;
  raw_fd_ostream out(file.path(), error);
  out << "source_filename = \"lambent\"\n!" << detail::link_inputs_metadata << " = !{!0}\n!0 = !{";
  ListSeparator comma;
  for (const StringRef line : split(trace, '\n')) {
    out << comma << "!\"";
    printEscapedString(line, out);
    out << '"';
  }
  out << "}\n";
}

int finish_kernels(const Words& link, const std::string& plugin, const TemporaryFile& object) {
  const TemporaryFile trace("txt"), request("ll");
  Words tracing = link;
  tracing.insert(tracing.end(), {"--trace", "--trace"});  // twice for the members of archives
  run_program(tracing, trace.path(), "");
  write_request(request, trace.read());
  Words compile{find_clang(),
                "-c",
                "-O2",
                "-fPIC",
                "-Wno-override-module",
                "-fno-discard-value-names",
                "-fpass-plugin=" + plugin,
                request.path().str(),
                "-o",
                object.path().str()};
  // The linker's -m names the processor, which need not be this machine's.
  if (any_of(link, [](StringRef word) { return word == "aarch64linux" || word == "-maarch64linux"; }))
    compile.emplace_back("--target=aarch64-linux-gnu");
  return run_program(compile);
}

bool names_libgomp(StringRef word) { return word == "-lgomp" || sys::path::filename(word).starts_with("libgomp."); }

// Clang's code needs libomp, which serves g++'s too. Two runtimes would each start their threads.
void prefer_libomp(Words& link) {
  if (none_of(link, names_libgomp)) return;
  const TemporaryFile trace("txt");
  Words tracing = link;
  for (const char* symbol : {"__kmpc_fork_call", "__kmpc_global_thread_num"})
    tracing.insert(tracing.end(), {"-y", symbol});
  run_program(tracing, trace.path(), trace.path());
  if (StringRef(trace.read()).contains("__kmpc_")) std::ranges::replace_if(link, names_libgomp, LAMBENT_LINK_OPENMP);
}

// A build tool would link again every time if the linker's list of its inputs named a file that is gone.
void rename_dependency(const Words& link, StringRef temporary, StringRef lasting) {
  for (auto [position, word] : enumerate(link)) {
    const auto [option, value] = StringRef(word).split('=');
    if (option != "--dependency-file" || (value.empty() && position + 1 == link.size())) continue;
    const StringRef path = value.empty() ? StringRef(link[position + 1]) : value;
    const ErrorOr<std::unique_ptr<MemoryBuffer>> list = MemoryBuffer::getFile(path);
    if (!list) continue;
    const std::string renamed = join(split((*list)->getBuffer(), temporary), lasting);
    std::error_code error;
    raw_fd_ostream(path, error) << renamed;
  }
}

int link(ArrayRef<const char*> arguments) {
  Words words(arguments.begin(), arguments.end());
  words.front() = find_linker(sys::path::filename(arguments.front()));
  prefer_libomp(words);
  const TemporaryFile complaints("txt");
  const int status = run_program(words, std::nullopt, complaints.path());
  const std::string said = complaints.read();
  if (status == 0 || !StringRef(said).contains(detail::unfinished_kernel_prefix)) {
    errs() << said;
    return status;
  }

  const std::string self = sys::fs::getMainExecutable(arguments.front(), nullptr);
  const TemporaryFile object("o");
  const std::string plugin = (sys::path::parent_path(sys::path::parent_path(self)) + "/lambent-plugin.so").str();
  if (finish_kernels(words, plugin, object) != 0) return 1;
  // First, so that every library is searched for what it needs.
  words.insert(words.begin() + 1, object.path().str());
  const int second_status = run_program(words);
  rename_dependency(words, object.path(), plugin);
  return second_status;
}

}  // namespace
}  // namespace lambent::driver

int main(int count, const char** arguments) { return lambent::driver::link({arguments, arguments + count}); }
