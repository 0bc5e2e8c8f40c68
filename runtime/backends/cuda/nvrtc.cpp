#include "backends/cuda/nvrtc.hpp"

#include "support/failure.hpp"
#include "support/shared_library.hpp"

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <sstream>

namespace lambent::detail::cuda {
namespace {

constexpr const char* nvrtc_versions[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"};

// Appended to a source, to make the compiler spell out a kernel's parameters in the mangled name of `signature`. PTX
// would not tell a pointer from an integer. Each becomes 32 * size + 16 * is_const + 4 * number + kind, as in
// DeclaredParameter.
constexpr const char* signature_probe = R"(
namespace lambent_probe {
template <int...> struct numbers {};
template <class T> struct scalar { enum { number = 0, size = sizeof(T) }; };
template <class T> struct scalar<const T> : scalar<T> {};
template <class T> struct scalar<volatile T> : scalar<T> {};
template <class T> struct scalar<const volatile T> : scalar<T> {};
#define LAMBENT_SCALAR(T, n) template <> struct scalar<T> { enum { number = n, size = sizeof(T) }; };
#define LAMBENT_INTEGER(T) LAMBENT_SCALAR(signed T, 1) LAMBENT_SCALAR(unsigned T, 1)
LAMBENT_INTEGER(short) LAMBENT_INTEGER(int) LAMBENT_INTEGER(long) LAMBENT_INTEGER(long long)
LAMBENT_SCALAR(float, 2) LAMBENT_SCALAR(double, 2)
template <class T, int kind> struct code { enum { value = 32 * scalar<T>::size + 4 * scalar<T>::number + kind }; };
template <class T, class = numbers<0>> struct element { enum { value = 2 }; };
template <class T> struct element<T, numbers<0 * sizeof(T)>> : code<T, 2> {};
template <class T> struct parameter : code<T, 1> {};
template <class T> struct parameter<T*> : element<T> {};
template <class T> struct parameter<const T*> { enum { value = element<T>::value + 16 }; };
template <class T> struct parameter<T* __restrict__> : parameter<T*> {};
template <class... P> __device__ numbers<parameter<P>::value...> describe(void (*)(P...));
template <class> __global__ void signature() {}
}
)";

std::vector<std::string> paths_of_nvrtc() {
  std::vector<std::string> folders{""}, paths;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* toolkit = std::getenv(variable)) folders.push_back(std::string(toolkit) + "/lib64/");
  }
  folders.emplace_back("/usr/local/cuda/lib64/");
  for (const std::string& folder : folders) {
    for (const char* version : nvrtc_versions) paths.push_back(folder + version);
  }
  return paths;
}

// Declared here, since a toolkit may be installed without nvrtc.h. Each function returns 0 for success.
struct Nvrtc {
  using Handle = void*;
  using GetSize = int (*)(Handle, std::size_t*);
  using GetBytes = int (*)(Handle, char*);

  SharedLibrary library;

  int (*get_version)(int*, int*) = library["nvrtcVersion"];
  const char* (*describe)(int) = library["nvrtcGetErrorString"];
  int (*count_architectures)(int*) = library["nvrtcGetNumSupportedArchs"];
  int (*list_architectures)(int*) = library["nvrtcGetSupportedArchs"];
  int (*create)(Handle*, const char*, const char*, int, const char* const*,
                const char* const*) = library["nvrtcCreateProgram"];
  int (*destroy)(Handle*) = library["nvrtcDestroyProgram"];
  int (*compile)(Handle, int, const char* const*) = library["nvrtcCompileProgram"];
  int (*add_name)(Handle, const char*) = library["nvrtcAddNameExpression"];
  int (*get_symbol)(Handle, const char*, const char**) = library["nvrtcGetLoweredName"];
  GetSize log_size = library["nvrtcGetProgramLogSize"];
  GetBytes get_log = library["nvrtcGetProgramLog"];
  GetSize ptx_size = library["nvrtcGetPTXSize"];
  GetBytes get_ptx = library["nvrtcGetPTX"];
  GetSize cubin_size = library["nvrtcGetCUBINSize"];
  GetBytes get_cubin = library["nvrtcGetCUBIN"];

  // The newest that it compiles for and that the card can run; or 0.
  int architecture_for(const CardVersions& card) const {
    int count = 0;
    count_architectures(&count);
    std::vector<int> known(count);
    list_architectures(known.data());
    const auto above = std::ranges::upper_bound(known, card.architecture);
    return above == known.begin() ? 0 : above[-1];
  }
  int major_version() const {
    int major = 0, minor = 0;
    get_version(&major, &minor);
    return major;
  }
};

// The first that knows the card and whose code the driver can load. Failing that, the first that knows the card.
Nvrtc choose_nvrtc(const CardVersions& card, const std::string& device) {
  std::optional<Nvrtc> newer_than_driver;
  std::string first_failure;
  bool has_any = false;
  for (const std::string& path : paths_of_nvrtc()) {
    try {
      const Nvrtc found{SharedLibrary(path.c_str())};
      has_any = true;
      if (found.architecture_for(card) == 0) continue;
      if (found.major_version() <= card.driver_major) return found;
      if (!newer_than_driver) newer_than_driver.emplace(found);
    } catch (const LoadFailure& failure) {
      if (first_failure.empty()) first_failure = failure.what();
    }
  }
  if (newer_than_driver) return *newer_than_driver;
  if (has_any) {
    fail<unsupported_error>(
        "no NVRTC here still compiles for {}, which is sm_{}; install an older one, and put its folder in "
        "LD_LIBRARY_PATH",
        device, card.architecture);
  }
  fail<unsupported_error>(
      "CUDA C++ needs NVRTC to run on {}, and that could not be loaded ({}); install it from the CUDA toolkit, or put "
      "its folder in LD_LIBRARY_PATH",
      device, first_failure);
}

class Compilation {
 public:
  Compilation(const ProgramSource& source, const std::string& text, const CardVersions& card, const std::string& device)
      : api(choose_nvrtc(card, device)), source_(source), card_(card), device_(device) {
    check(api.create(&handle_, text.c_str(), source.file.empty() ? "source.cu" : source.file.c_str(), 0, nullptr,
                     nullptr));
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { api.destroy(&handle_); }

  const Nvrtc api;

  void add_name(const std::string& expression) { check(api.add_name(handle_, expression.c_str())); }

  int run(bool wants_machine_code) {
    std::vector<std::string> options;
    std::istringstream words(source_.options);
    for (std::string word; words >> std::quoted(word);) {
      // NVRTC takes an option and its value only as one word.
      const bool is_value = !options.empty() && !word.starts_with('-');
      if (is_value) options.back() += (options.back().size() == 2 ? "" : "=") + word;
      if (!is_value) options.push_back(word);
    }
    const auto sets_target = [](const std::string& option) {
      return option.starts_with("-arch") || option.starts_with("--gpu-architecture");
    };
    if (std::ranges::none_of(options, sets_target)) options.push_back(target(wants_machine_code));
    if (!source_.file.empty()) options.push_back("-I" + std::filesystem::absolute(source_.file).parent_path().string());
    if (const std::filesystem::path headers = toolkit_headers(); !headers.empty()) {
      options.push_back("-I" + headers.string());
      options.push_back("-I" + (headers / "cccl").string());
    }
    std::vector<const char*> pointers(options.size());
    std::ranges::transform(options, pointers.begin(), &std::string::c_str);
    return api.compile(handle_, static_cast<int>(pointers.size()), pointers.data());
  }

  std::string read(Nvrtc::GetSize get_size, Nvrtc::GetBytes get_bytes) const {
    std::size_t size = 0;
    check(get_size(handle_, &size));
    std::string bytes(size, '\0');
    if (size != 0) check(get_bytes(handle_, bytes.data()));
    return bytes;
  }

  std::string symbol_of(const std::string& expression) const {
    const char* symbol = nullptr;
    check(api.get_symbol(handle_, expression.c_str(), &symbol));
    return symbol;
  }

 private:
  void check(int status) const {
    if (status != 0) fail<device_error>("NVRTC failed on {}: {}; reinstall it", device_, api.describe(status));
  }

  // Machine code loads even under a driver whose minor version is below NVRTC's.
  std::string target(bool wants_machine_code) const {
    const int known = api.architecture_for(card_);
    return fmt::format("-arch={}_{}", wants_machine_code && known == card_.architecture ? "sm" : "compute", known);
  }

  // For such as <cuda_fp16.h>. Empty if NVRTC did not come with a toolkit.
  std::filesystem::path toolkit_headers() const {
    Dl_info origin;
    if (dladdr(reinterpret_cast<void*>(api.compile), &origin) == 0) return {};
    const std::filesystem::path folder = std::filesystem::path(origin.dli_fname).parent_path() / "../include";
    std::error_code absent;
    return std::filesystem::exists(folder / "cuda_fp16.h", absent) ? folder : std::filesystem::path();
  }

  const ProgramSource& source_;
  CardVersions card_;
  const std::string& device_;
  Nvrtc::Handle handle_ = nullptr;
};

std::vector<std::string> entries_of(const std::string& ptx) {
  std::vector<std::string> symbols;
  std::istringstream words(ptx);
  for (std::string word; words >> word;) {
    if (word == ".entry" && words >> word) symbols.push_back(word.substr(0, word.find('(')));
  }
  return symbols;
}

// The probe's mangled name holds each number as Li<digits>E.
std::vector<DeclaredParameter> parameters_in(const std::string& symbol) {
  std::vector<DeclaredParameter> parameters;
  for (std::size_t at = symbol.find("Li"); at != std::string::npos; at = symbol.find("Li", at + 1)) {
    const std::size_t code = std::stoul(symbol.substr(at + 2));
    parameters.push_back({static_cast<DeclaredParameter::Kind>(code % 4), static_cast<number_kind>(code / 4 % 4),
                          code / 32, "", code / 16 % 2 != 0});
  }
  return parameters;
}

}  // namespace

CompiledSource compile_source(const ProgramSource& source, const CardVersions& card, const std::string& device) {
  Compilation compilation(source, source.text, card, device);
  const Nvrtc& api = compilation.api;
  if (const int status = compilation.run(true); status != 0) {
    fail<build_error>("{} does not build on {} with the options '{}': {}\n{}", source.origin(), device, source.options,
                      api.describe(status), compilation.read(api.log_size, api.get_log).c_str());
  }
  const std::string ptx = compilation.read(api.ptx_size, api.get_ptx);
  const std::string cubin = compilation.read(api.cubin_size, api.get_cubin);
  return {cubin.empty() ? ptx : cubin, entries_of(ptx)};
}

std::optional<KernelDeclaration> find_declaration(const ProgramSource& source, const CardVersions& card,
                                                  const std::string& device, const std::string& name) {
  Compilation compilation(source, source.text + '\n' + signature_probe, card, device);
  const std::string probe = "lambent_probe::signature<decltype(lambent_probe::describe(&" + name + "))>";
  compilation.add_name(name);
  compilation.add_name(probe);
  if (compilation.run(false) != 0) return std::nullopt;
  return KernelDeclaration{compilation.symbol_of(name), parameters_in(compilation.symbol_of(probe))};
}

}  // namespace lambent::detail::cuda
