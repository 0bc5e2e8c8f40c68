#include "backends/registry.hpp"

#include "backends/targets.hpp"
#include "backends/unloading.hpp"
#include "support/environment.hpp"
#include "support/failure.hpp"

#include <fmt/ranges.h>

#include <mutex>

namespace lambent::detail {
namespace {

class Backend {
 public:
  constexpr Backend(std::string_view name, Discovery (*discover)(), bool has_driver)
      : name(name), has_driver(has_driver), discover_(discover) {}

  const Discovery& found() {
    const std::lock_guard lock(mutex_);
    if (found_ == nullptr) {
      if (has_driver) memory_limit();       // a mistake in it is the user's, and no reason for a device to be absent
      found_ = new Discovery(discover_());  // never freed, as the user's static objects may outlive ours
      if (has_driver && !found_->devices.empty()) stop_before_driver_unloads();
    }
    return *found_;
  }

  const std::string_view name;
  const bool has_driver;  // and so numbered devices

 private:
  Discovery (*discover_)();
  std::mutex mutex_;
  const Discovery* found_ = nullptr;
};

// In the order of preference, which is also that of lambent::backend.
constinit Backend backends[] = {{"cuda", discover_cuda, true},
                                {"opencl", discover_opencl, true},
                                {"cpu", discover_cpu, false},
                                {"host", discover_host, false}};

struct Choice {
  Backend* backend;
  std::string id;
};

Choice parse_choice(const std::string& word, const char* source) {
  const std::size_t colon = word.find(':');
  const std::optional<int> number = colon == std::string::npos ? 0 : parse_count(word.substr(colon + 1));
  for (Backend& backend : backends) {
    if (word.substr(0, colon) != backend.name || !number) continue;
    if (backend.has_driver) return {&backend, fmt::format("{}:{}", backend.name, *number)};
    if (*number == 0) return {&backend, std::string(backend.name)};
  }
  fail<usage_error>("{} names the unknown device '{}'; the choices are cuda, cuda:N, opencl, opencl:N, cpu and host{}",
                    source, word, source == std::string_view("LAMBENT_DEVICE") ? ", or auto alone" : "");
}

std::string explain_absence(const Choice& choice) {
  const Discovery& found = choice.backend->found();
  std::vector<std::string> parts;
  parts.reserve(found.devices.size() + found.notes.size());
  for (const auto& device : found.devices)
    parts.push_back(fmt::format("there is {} ({})", device->id, device->info.name));
  for (const backend_note& note : found.notes) parts.push_back(fmt::format("{}; {}", note.reason, note.fix));
  return fmt::format("\n  {}: {}", choice.id, fmt::join(parts, "; "));
}

}  // namespace

Device& first_present(const std::vector<std::string>& words, const char* source) {
  // All are parsed first, so that a misspelling shows on every machine.
  std::vector<Choice> choices;
  choices.reserve(words.size());
  for (const std::string& word : words) choices.push_back(parse_choice(word, source));
  std::string absences;
  for (const Choice& choice : choices) {
    for (const auto& device : choice.backend->found().devices) {
      if (device->id == choice.id) return *device;
    }
    absences += explain_absence(choice);
  }
  fail<device_error>("no device that {} names is present; `lambent devices` lists those that are{}", source, absences);
}

Device& default_device() {
  for (Backend& backend : backends) {
    const auto kind = static_cast<lambent::backend>(&backend - backends);
    if (!every_file_targets(kind) || kind == backend::host) continue;
    const auto& found = backend.found().devices;
    const auto usual = std::ranges::find_if(found, [](const auto& device) { return device->is_default_candidate; });
    if (usual != found.end()) return **usual;
    // OpenCL on a processor stands in for `cpu`.
    if (!found.empty() && !every_file_targets(backend::cpu)) return *found.front();
  }
  fail<device_error>(
      "no device here is among the --targets that every file of the program was compiled for; add cpu to them, or set "
      "LAMBENT_DEVICE=host to run one item after another");
}

const Discovery& discovered(backend kind) { return backends[static_cast<int>(kind)].found(); }

InlineDevice& host_device() { return static_cast<InlineDevice&>(*discovered(backend::host).devices.front()); }

}  // namespace lambent::detail
