// The members of lambent::device, and the list of them all.
#include "backends/registry.hpp"
#include "queue/handles.hpp"
#include "support/environment.hpp"
#include "support/failure.hpp"

namespace lambent {
namespace {

constexpr backend every_backend[] = {backend::cuda, backend::opencl, backend::cpu, backend::host};

}  // namespace

std::vector<detail::backend_note> detail::backend_notes() {
  std::vector<backend_note> notes;
  for (const backend kind : every_backend)
    notes.insert(notes.end(), discovered(kind).notes.begin(), discovered(kind).notes.end());
  return notes;
}

device device::best(std::source_location where) {
  const detail::CallSite site(where);
  const std::vector<std::string> words = detail::environment_words("LAMBENT_DEVICE");
  if (words.empty() || words == std::vector<std::string>{"auto"}) return {detail::default_device(), false};
  return {detail::first_present(words, "LAMBENT_DEVICE"), true};
}

device device::find(std::string_view id, std::source_location where) {
  const detail::CallSite site(where);
  std::vector<std::string> words = detail::split_words(id);
  if (words.size() != 1) words = {std::string(id)};  // to be refused as it was written
  return {detail::first_present(words, "device::find"), true};
}

std::string device::id() const { return state_->id; }
backend device::backend() const { return state_->backend; }
const device_info& device::info() const { return state_->info; }

std::vector<device> devices() {
  std::vector<device> all;
  for (const backend kind : every_backend) {
    for (const auto& state : detail::discovered(kind).devices) all.push_back(detail::access::make_device(*state, true));
  }
  return all;
}

}  // namespace lambent
