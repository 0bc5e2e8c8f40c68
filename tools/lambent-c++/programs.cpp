#include "programs.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <unistd.h>

#include <cstring>

namespace lambent::driver {

using namespace llvm;

std::string find_clang() {
  const std::string named = sys::Process::GetEnv("LAMBENT_CLANG").value_or("");
  if (named.empty() && sys::fs::can_execute(LAMBENT_BUILT_WITH)) return LAMBENT_BUILT_WITH;
  const std::string clang = named.empty() ? "clang++-19" : named;
  const char* remedy = ". Install the package clang-19 (apt-get install clang-19), or set LAMBENT_CLANG to its clang++";
  const std::optional<std::string> version = output_of({clang, "--version"});
  if (!version) refuse("Lambent needs Clang 19, and there is no " + clang + remedy);
  if (!StringRef(*version).contains("clang version 19."))
    refuse("Lambent needs Clang 19, but " + clang + " is " + StringRef(*version).split('\n').first + remedy);
  return clang;
}

std::optional<std::string> output_of(const Words& command) {
  const ErrorOr<std::string> program = sys::findProgramByName(command.front());
  SmallString<128> file;
  if (const std::error_code error = sys::fs::createTemporaryFile("lambent", "txt", file))
    refuse("cannot make a temporary file: " + error.message());
  const FileRemover remover(file);
  const std::optional<StringRef> redirects[] = {"", file.str(), std::nullopt};
  const SmallVector<StringRef> words(command.begin(), command.end());
  if (!program || sys::ExecuteAndWait(*program, words, std::nullopt, redirects) != 0) return std::nullopt;
  const ErrorOr<std::unique_ptr<MemoryBuffer>> text = MemoryBuffer::getFile(file);
  return text ? std::optional((*text)->getBuffer().rtrim('\n').str()) : std::nullopt;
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
