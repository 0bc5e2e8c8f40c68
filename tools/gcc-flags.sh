# shellcheck shell=bash disable=SC2154
# Sourced by lambent-c++ for --gcc. Rewrites its `flags`, so that Clang takes them and `gcc` can link the object.

# Code that is clean under g++ may draw these from Clang.
clang_only_warnings=(absolute-value bitwise-instead-of-logical braced-scalar-init c++11-narrowing c++20-extensions
  c++23-extensions c99-designator cast-align deprecated deprecated-copy deprecated-declarations double-promotion
  extra-semi format-nonliteral gnu ignored-qualifiers implicit-fallthrough implicit-float-conversion
  implicit-int-conversion implicit-int-float-conversion inconsistent-missing-override infinite-recursion
  mismatched-tags missing-braces missing-field-initializers nan-infinity-disabled overloaded-virtual pass-failed
  range-loop-construct self-assign shorten-64-to-32 sign-conversion source-uses-openmp string-plus-int
  tautological-compare undefined-var-template unknown-attributes unknown-pragmas unneeded-internal-declaration
  unqualified-std-cast-call unused-but-set-variable unused-const-variable unused-function unused-lambda-capture
  unused-private-field vla-extension)

drop_unknown_flags() {
  local flag complaints candidates=() known=()
  for flag in "${flags[@]}"; do
    if [[ $flag == -[fmg]* ]]; then candidates+=("$flag"); fi
  done
  ((${#candidates[@]} > 0)) || return 0
  complaints=$("$clang" -### "${candidates[@]}" -fno-color-diagnostics -fsyntax-only -xc++ /dev/null 2>&1 || true)
  for flag in "${flags[@]}"; do
    [[ $complaints =~ (unknown\ argument|unsupported\ option):?\ \'"$flag"\' ]] || known+=("$flag")
  done
  flags=("${known[@]}")
}

adapt_gcc_flags() {
  local flag libgcc kept=()
  for flag in "${flags[@]}"; do
    case $flag in
      -fsingle-precision-constant | -fsso-struct=*) refuse "Clang lacks $flag, which changes what code means" ;;
      # These leave bitcode, or calls into Clang's own libraries, which g++ cannot link.
      -flto* | --coverage | -coverage | -ftest-coverage | -fprofile-*) ;;
      -fopenmp) kept+=(-Wsource-uses-openmp) ;; # -fopenmp-simd would silence it
      -fsanitize=*undefined*) kept+=("$flag" -fno-sanitize=function) ;;
      -Wconversion)
        kept+=("$flag")
        [[ " ${flags[*]} " == *" -Wsign-conversion "* ]] || kept+=(-Wno-sign-conversion) # as g++ means it
        ;;
      -mtune=intel) ;;
      *) kept+=("$flag") ;;
    esac
  done
  flags=("${kept[@]}")
  drop_unknown_flags

  # Clang would take the newest libstdc++, which need not be the one that the program links.
  libgcc=$("$gcc" -print-libgcc-file-name) || refuse "cannot run $gcc, which --gcc names"
  flags=("--gcc-install-dir=${libgcc%/*}" "${flags[@]}" -Qunused-arguments -Wno-unknown-warning-option
    -Wno-ignored-optimization-argument -Wno-ignored-gch -Wno-deprecated-ofast "${clang_only_warnings[@]/#/-Wno-error=}")
}
