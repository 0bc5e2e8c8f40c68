// lambent-c++: reads its own options, and becomes Clang.
#include "gcc_flags.hpp"
#include "programs.hpp"

#include <lambent/detail/targets.hpp>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace lambent::driver {
namespace {

using namespace llvm;

constexpr StringLiteral usage = R"(Usage: lambent-c++ [OPTION...] [CLANG_FLAG...] FILE...
Clang with Lambent's plugin, headers and runtime added, in C++20 by default. Its own options:
  --check          Turn indices out of bounds, races and misplaced barriers into errors
  --openmp         Run OpenMP's loops as kernels where they can be; implies -fopenmp
  --stdpar         Run the standard algorithms under std::execution::par and par_unseq as kernels likewise
  --report         Say of each such loop or call that it became a kernel, or why not
  --targets=LIST   Compile kernels only for these of: cuda, opencl, cpu, cpu-baseline, cpu-avx2, cpu-avx512
  --gcc[=COMPILER] The flags are meant for g++, which will link the object
  --launcher=WORD  Start Clang through this command, such as ccache; repeat it for each further word
  --help, --version
LAMBENT_CLANG names another copy of Clang, of the version that --version shows.
)";

unsigned read_targets(StringRef list) {
  struct Target {
    StringLiteral name;
    unsigned device;
    unsigned instruction_sets;
  };
  constexpr unsigned baseline = detail::without_baseline, every_set = 7 * baseline;
  constexpr Target known[] = {{"cuda", detail::for_cuda, 0},
                              {"opencl", detail::for_opencl, 0},
                              {"cpu", detail::for_cpu, every_set},
                              {"cpu-baseline", detail::for_cpu, baseline},
                              {"cpu-avx2", detail::for_cpu, 2 * baseline},
                              {"cpu-avx512", detail::for_cpu, 4 * baseline}};
  constexpr StringLiteral choices = "cuda, opencl, cpu, cpu-baseline, cpu-avx2 and cpu-avx512";
  SmallVector<StringRef> names;
  SplitString(list, names, ", \t\n");
  if (names.empty()) refuse("--targets needs one or more of " + choices);
  unsigned devices = 0, left_out = every_set;
  for (const StringRef name : names) {
    const Target* target = find_if(known, [&](const Target& each) { return each.name.equals_insensitive(name); });
    if (target == std::end(known)) refuse("unknown target '" + name + "'; the choices are " + choices);
    devices |= target->device;
    left_out &= ~target->instruction_sets;
  }
  if (devices == detail::for_cuda && !LAMBENT_HAS_CUDA)
    refuse("the only target is cuda, but Lambent was built without a CUDA toolkit; add opencl, which NVIDIA cards run");
  return devices | left_out;
}

struct Command {
  std::vector<Flag> flags;  // for Clang
  Words macros;
  Words launcher;
  std::string gcc;
  bool openmp = false, stdpar = false, report = false;

  void add(Flag flag) {
    StringRef word = flag.words.front();
    if (word == "-h" || word == "--help") {
      outs() << usage;
      std::exit(0);
    } else if (word == "--version") {
      outs() << output_of({find_clang(), "--version"}).value_or("") << "\nlambent-c++ " LAMBENT_VERSION "\n";
      std::exit(0);
    } else if (word == "--check") {
      macros.emplace_back("-D__LAMBENT_CHECK__");
    } else if (word == "--openmp") {
      openmp = true;
    } else if (word == "--stdpar") {
      stdpar = true;
    } else if (word == "--report") {
      report = true;
    } else if (word.consume_front("--targets=")) {
      macros.insert(macros.end(), {"-U__LAMBENT_TARGETS__", "-D__LAMBENT_TARGETS__=" + utostr(read_targets(word))});
    } else if (word == "--targets") {
      refuse("write the list after an equals sign, as in --targets=cuda,cpu");
    } else if (word == "--gcc") {
      gcc = "g++";
    } else if (word.consume_front("--gcc=")) {
      gcc = word;
    } else if (word.consume_front("--launcher=")) {
      launcher.emplace_back(word);
    } else {
      flags.push_back(std::move(flag));
    }
  }

  const Flag* last(options::ID option) const {
    const auto found = find_if(reverse(flags), [&](const Flag& flag) { return flag.is(option); });
    return found != flags.rend() ? &*found : nullptr;
  }

  // From the standard input, or to the standard output, nothing can be done twice.
  bool compiles_files() const {
    const auto is_source = [](const Flag& flag) {
      const StringRef extension = sys::path::extension(flag.value);
      return flag.is(options::OPT_INPUT) && flag.value != "-" && !is_contained({".o", ".a", ".so"}, extension);
    };
    const Flag* output = last(options::OPT_o);
    return any_of(flags, is_source) && last(options::OPT_E) == nullptr && (output == nullptr || output->value != "-");
  }

  // Clang would try to link a library even when it has no input, or is only precompiling a header.
  bool links() const {
    const auto stops_early = [](const Flag& flag) {
      return flag.is(options::OPT_Action_Group) || flag.is(options::OPT_M) || flag.is(options::OPT_MM) ||
             (flag.is(options::OPT_x) && StringRef(flag.value).ends_with("-header"));
    };
    return none_of(flags, stops_early) && any_of(flags, [](const Flag& flag) {
             return flag.is(options::OPT_INPUT) || flag.option.hasFlag(options::LinkerInput);
           });
  }
};

// How much of a program's own parallel code goes where. Each is tried if the one before it does not compile.
enum class Ambition { kernels, threads, serial };

Words offloading_flags(const Command& command, const std::string& prefix) {
  Words words;
  if (command.report) words.insert(words.end(), {"-D__LAMBENT_REPORT__", "-fplugin-arg-lambent-report"});
  if (command.openmp)
    words.insert(words.end(), {"-fplugin-arg-lambent-openmp", "-include", "lambent/detail/openmp/loops.hpp"});
  if (!command.stdpar) return words;
  words.insert(words.end(), {"-isystem", prefix + "/include/lambent/stdpar"});
  // The algorithms are written in C++20.
  const Flag* standard = command.last(options::OPT_std_EQ);
  if (standard != nullptr &&
      (StringRef(standard->value).ends_with("++17") || StringRef(standard->value).ends_with("++1z")))
    words.push_back("-std=" + StringRef(standard->value).drop_back(2).str() + "20");
  return words;
}

// Exceptions, strings and functions pass between a program and the runtime, so each standard library has its own.
std::string runtime_for(const Command& command, const std::string& prefix) {
  const Flag* library = command.last(options::OPT_stdlib_EQ);
  if (library == nullptr || library->value != "libc++") return "-llambent";
  if (!sys::fs::exists(prefix + "/lib/liblambent-libc++.so")) {
    refuse("this build of Lambent has no runtime for libc++. Install libc++-" + Twine(LLVM_VERSION_MAJOR) +
           "-dev and libc++abi-" + Twine(LLVM_VERSION_MAJOR) + "-dev, and build it with -DLAMBENT_LIBCXX=ON");
  }
  return "-llambent-libc++";
}

Words clang_command(const Command& command, const std::string& prefix, Ambition ambition) {
  const std::string plugin = prefix + "/lib/lambent-plugin.so";
  // The system's folders are searched anyway, and naming its headers again would put them before libstdc++'s.
  const bool is_in_system = prefix == "/usr";

  Words words = command.launcher;
  words.insert(words.end(),
               {find_clang(), "--start-no-unused-arguments", "-std=c++20", "-D__LAMBENT__=1", "-fplugin=" + plugin,
                "-fpass-plugin=" + plugin, "-Xclang", "-fdepfile-entry=" + plugin, "-fno-discard-value-names"});
  if (!is_in_system) words.insert(words.end(), {"-isystem", prefix + "/include"});
  append_range(words, command.macros);
  if (command.openmp) words.emplace_back("-fopenmp");
  if (command.openmp || command.stdpar) append_range(words, tolerate_gcc_code());
  words.emplace_back("--end-no-unused-arguments");
  if (!command.gcc.empty()) {
    append_range(words, adapt_gcc_flags(command.flags, command.gcc));
  } else {
    for (const Flag& flag : command.flags) append_range(words, flag.words);
  }
  if (ambition == Ambition::serial) words.insert(words.end(), {"-fno-openmp", "-Wsource-uses-openmp"});
  if (ambition == Ambition::kernels && (command.openmp || command.stdpar)) {
    words.emplace_back("--start-no-unused-arguments");
    append_range(words, offloading_flags(command, prefix));
    words.emplace_back("--end-no-unused-arguments");
  }
  if (command.links()) {
    if (!is_in_system)
      words.insert(words.end(), {"-L" + prefix + "/lib", "-Xlinker", "-rpath", "-Xlinker", prefix + "/lib"});
    words.insert(words.end(), {"-B" + prefix + "/lib/lambent", runtime_for(command, prefix)});
    if (command.stdpar) words.emplace_back("-l:libtbb.so.12");  // on which libstdc++ runs what stays
  }
  return words;
}

std::vector<Ambition> ambitions_of(const Command& command) {
  std::vector<Ambition> ambitions{Ambition::kernels};
  if (!command.compiles_files()) return ambitions;
  if (command.openmp || command.stdpar) ambitions.push_back(Ambition::threads);
  // Under -fopenmp, Clang refuses some C++ that g++ takes, such as a structured binding in a region.
  if (!command.gcc.empty() && !command.openmp && command.last(options::OPT_fopenmp) != nullptr)
    ambitions.push_back(Ambition::serial);
  return ambitions;
}

std::string first_error(StringRef output) {
  for (const StringRef line : split(output, '\n'))
    if (line.contains("error: ")) return line.str();
  return "Clang has failed";
}

int run(ArrayRef<const char*> arguments) {
  Command command;
  for (Flag& flag : read_flags(arguments.drop_front())) command.add(std::move(flag));
  const std::string self = sys::fs::getMainExecutable(arguments.front(), nullptr);
  const std::string prefix = sys::path::parent_path(sys::path::parent_path(self)).str();
  const std::vector<Ambition> ambitions = ambitions_of(command);
  if (ambitions.size() == 1) replace_process(clang_command(command, prefix, ambitions.front()));

  // A program that builds without these options builds with them, and a real mistake is reported in its own terms.
  const TemporaryFile complaints("txt");
  Words first = clang_command(command, prefix, ambitions.front());
  if (errs().has_colors() && command.last(options::OPT_fno_color_diagnostics) == nullptr)
    first.insert(first.begin() + std::ssize(command.launcher) + 1, "-fcolor-diagnostics");
  if (run_program(first, std::nullopt, complaints.path()) == 0) {
    errs() << complaints.read();
    return 0;
  }
  const int status = run_program(clang_command(command, prefix, ambitions.back()));
  if (status == 0 && (command.report || ambitions.back() == Ambition::serial)) {
    errs() << "lambent-c++: remark: "
           << (ambitions.back() == Ambition::serial ? "OpenMP is off for this file"
                                                    : "all loops and calls stay on the host's threads")
           << ", since it does not compile otherwise: " << first_error(complaints.read()) << "\n";
  }
  return status;
}

}  // namespace
}  // namespace lambent::driver

int main(int count, const char** arguments) { return lambent::driver::run({arguments, arguments + count}); }
