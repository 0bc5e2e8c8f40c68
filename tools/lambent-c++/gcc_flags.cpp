#include "gcc_flags.hpp"

#include "programs.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace lambent::driver {
namespace {

using namespace llvm;

// Code that is clean under g++ may draw these from Clang.
constexpr StringLiteral clang_only_warnings =
    "absolute-value bitwise-instead-of-logical braced-scalar-init c++20-extensions c++23-extensions "
    "c99-designator cast-align deprecated deprecated-copy deprecated-declarations double-promotion extra-semi "
    "format-nonliteral gnu ignored-qualifiers implicit-fallthrough implicit-float-conversion implicit-int-conversion "
    "implicit-int-float-conversion inconsistent-missing-override infinite-recursion mismatched-tags missing-braces "
    "missing-field-initializers nan-infinity-disabled overloaded-virtual pass-failed range-loop-construct self-assign "
    "shorten-64-to-32 sign-conversion source-uses-openmp string-plus-int tautological-compare undefined-var-template "
    "unknown-attributes unknown-pragmas unneeded-internal-declaration unqualified-std-cast-call "
    "unused-but-set-variable unused-const-variable unused-function unused-lambda-capture unused-private-field "
    "vla-extension";

// And Clang makes errors of these without being asked.
constexpr StringLiteral clang_only_errors =
    "c++11-narrowing enum-constexpr-conversion missing-template-arg-list-after-template-kw register "
    "reserved-user-defined-literal";

bool is_unknown_to_clang(const Flag& flag) {
  const StringRef word = flag.words.front();
  return (flag.is(options::OPT_UNKNOWN) || flag.option.hasFlag(options::Unsupported)) &&
         (word.starts_with("-f") || word.starts_with("-m") || word.starts_with("-g"));
}

// These leave bitcode, or calls into Clang's own libraries, which g++ cannot link.
bool needs_clangs_linker(StringRef word) {
  return word.starts_with("-flto") || word.starts_with("-fprofile-") ||
         is_contained({"--coverage", "-coverage", "-ftest-coverage"}, word);
}

}  // namespace

Words tolerate_gcc_code() {
  Words words{"-Wno-unknown-warning-option"};  // each version of Clang has other ones
  for (const StringRef warning : split(clang_only_errors, ' ')) words.push_back(("-Wno-error=" + warning).str());
  return words;
}

Words adapt_gcc_flags(ArrayRef<Flag> flags, const std::string& gcc) {
  // Clang would take the newest libstdc++, which need not be the one that the program links.
  const std::optional<std::string> libgcc = output_of({gcc, "-print-libgcc-file-name"});
  if (!libgcc) refuse("cannot run " + gcc + ", which --gcc names");
  Words words{("--gcc-install-dir=" + sys::path::parent_path(*libgcc)).str()};

  const bool wants_sign_conversion =
      any_of(flags, [](const Flag& flag) { return flag.words[0] == "-Wsign-conversion"; });
  for (const Flag& flag : flags) {
    const StringRef word = flag.words.front();
    if (word == "-fsingle-precision-constant" || word.starts_with("-fsso-struct="))
      refuse("Clang lacks " + word + ", which changes what code means");
    if (is_unknown_to_clang(flag) || needs_clangs_linker(word) || word == "-mtune=intel") continue;
    append_range(words, flag.words);
    if (word.starts_with("-fsanitize=") && word.contains("undefined")) words.emplace_back("-fno-sanitize=function");
    if (word == "-Wconversion" && !wants_sign_conversion)
      words.emplace_back("-Wno-sign-conversion");  // as g++ means it
  }

  words.insert(words.end(), {"-Qunused-arguments", "-Wno-ignored-optimization-argument", "-Wno-ignored-gch",
                             "-Wno-deprecated-ofast"});
  append_range(words, tolerate_gcc_code());
  for (const StringRef warning : split(clang_only_warnings, ' ')) words.push_back(("-Wno-error=" + warning).str());
  return words;
}

}  // namespace lambent::driver
