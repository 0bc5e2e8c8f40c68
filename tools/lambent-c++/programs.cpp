#include "programs.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

#include <cstring>

namespace lambent::driver {

using namespace llvm;

void refuse(const Twine& why) {
  errs() << "lambent-c++: error: " << why << "\n";
  std::exit(1);
}

TemporaryFile::TemporaryFile(StringRef extension) {
  if (const std::error_code error = sys::fs::createTemporaryFile("lambent", extension, path_))
    refuse("cannot make a temporary file: " + error.message());
  sys::RemoveFileOnSignal(path_);
}

TemporaryFile::~TemporaryFile() { std::ignore = sys::fs::remove(path_); }

std::string TemporaryFile::read() const {
  const ErrorOr<std::unique_ptr<MemoryBuffer>> text = MemoryBuffer::getFile(path_);
  return text ? (*text)->getBuffer().str() : "";
}

int run_program(const Words& command, std::optional<StringRef> output, std::optional<StringRef> errors) {
  const ErrorOr<std::string> program = sys::findProgramByName(command.front());
  if (!program) return 1;
  const std::optional<StringRef> redirects[] = {std::nullopt, output, errors};
  std::string failure;
  const int status = sys::ExecuteAndWait(*program, SmallVector<StringRef>(command.begin(), command.end()), std::nullopt,
                                         redirects, 0, 0, &failure);
  if (status == -2) errs() << command.front() << " has ended with: " << failure << "\n";
  return status < 0 ? 1 : status;
}

std::string find_clang() {
  const std::string named = sys::Process::GetEnv("LAMBENT_CLANG").value_or("");
  if (named.empty() && sys::fs::can_execute(LAMBENT_BUILT_WITH)) return LAMBENT_BUILT_WITH;
  const std::string major = std::to_string(LLVM_VERSION_MAJOR);
  const std::string clang = named.empty() ? "clang++-" + major : named;
  const std::string need = "this build of Lambent needs Clang " + major;
  const std::string remedy = ". Install the package clang-" + major + " (apt-get install clang-" + major +
                             "), or set LAMBENT_CLANG to its clang++";
  const std::optional<std::string> version = output_of({clang, "--version"});
  if (!version) refuse(need + ", and there is no " + clang + remedy);
  if (!StringRef(*version).contains("clang version " + major + "."))
    refuse(need + ", but " + clang + " is " + StringRef(*version).split('\n').first + remedy);
  return clang;
}

std::optional<std::string> output_of(const Words& command) {
  const TemporaryFile file("txt");
  return run_program(command, file.path()) == 0 ? std::optional(StringRef(file.read()).rtrim('\n').str())
                                                : std::nullopt;
}

void replace_process(const Words& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const char* cause = std::strerror(errno);
  refuse("cannot run " + command.front() + ": " + cause);
}

}  // namespace lambent::driver
