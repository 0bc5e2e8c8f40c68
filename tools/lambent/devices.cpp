// `lambent devices`
#include "commands.hpp"

#include <lambent/detail/backend_notes.hpp>
#include <lambent/device.hpp>
#include <lambent/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <optional>

namespace lambent::tool {
namespace {

struct Survey {
  std::vector<device> devices = lambent::devices();
  std::vector<detail::backend_note> notes = detail::backend_notes();
  std::optional<device> chosen;
  std::string why_none_chosen;
};

Survey take_survey() {
  Survey survey;
  // The list is most needed when LAMBENT_DEVICE is wrong.
  try {
    survey.chosen = device::best(std::source_location());
  } catch (const error& failure) {
    survey.why_none_chosen = failure.what();
  }
  return survey;
}

std::string size_text(std::size_t bytes) {
  if (bytes >= std::size_t{1} << 30) return fmt::format("{:.1f} GiB", static_cast<double>(bytes) / (1 << 30));
  return bytes >= std::size_t{1} << 20 ? fmt::format("{} MiB", bytes >> 20) : fmt::format("{} KiB", bytes >> 10);
}

void print_text(const Survey& survey) {
  for (const device& device : survey.devices) {
    const device_info& info = device.info();
    fmt::print("{:<9} {}{}\n", device.id(), info.name, device == survey.chosen ? "  (default)" : "");
    fmt::print("          {}; {}; driver {}; runs {}\n", info.vendor, info.version, info.driver_version,
               info.language_version);
    fmt::print("          {}, {} compute unit{} at {} MHz, {}\n", info.is_gpu ? "GPU" : "not a GPU", info.compute_units,
               info.compute_units == 1 ? "" : "s", info.clock_mhz, info.has_double ? "has double" : "no double");
    fmt::print("          memory: {} global, {} in one allocation, {} local, {} constant\n",
               size_text(info.global_memory_bytes), size_text(info.max_allocation_bytes),
               size_text(info.local_memory_bytes), size_text(info.constant_memory_bytes));
    fmt::print("          groups: up to {} items, within {}\n", info.max_group_size,
               fmt::join(info.max_group_extent, " x "));
  }
  for (const detail::backend_note& note : survey.notes) {
    fmt::print("\n{:<9} absent: {}\n          fix: {}\n", note.backend, note.reason, note.fix);
  }
  if (!survey.chosen) fmt::print("\nThere is no default device: {}\n", survey.why_none_chosen);
}

nlohmann::ordered_json describe(const device& device) {
  const device_info& info = device.info();
  return {{"id", device.id()},
          {"backend", device.id().substr(0, device.id().find(':'))},
          {"name", info.name},
          {"vendor", info.vendor},
          {"version", info.version},
          {"driver_version", info.driver_version},
          {"language_version", info.language_version},
          {"clock_mhz", info.clock_mhz},
          {"compute_units", info.compute_units},
          {"global_memory_bytes", info.global_memory_bytes},
          {"local_memory_bytes", info.local_memory_bytes},
          {"constant_memory_bytes", info.constant_memory_bytes},
          {"max_allocation_bytes", info.max_allocation_bytes},
          {"max_group_size", info.max_group_size},
          {"max_group_extent", info.max_group_extent},
          {"has_double", info.has_double},
          {"is_gpu", info.is_gpu}};
}

void print_json(const Survey& survey) {
  using Json = nlohmann::ordered_json;
  Json report = {{"default", nullptr}, {"devices", Json::array()}, {"absent", Json::array()}};
  if (survey.chosen) {
    report["default"] = survey.chosen->id();
  } else {
    report["error"] = survey.why_none_chosen;
  }
  for (const device& device : survey.devices) report["devices"].push_back(describe(device));
  for (const detail::backend_note& note : survey.notes) {
    report["absent"].push_back({{"backend", note.backend}, {"reason", note.reason}, {"fix", note.fix}});
  }
  // A driver's strings need not be UTF-8.
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

void list_devices(bool as_json) { (as_json ? print_json : print_text)(take_survey()); }

}  // namespace lambent::tool
