#include "choice/choice.hpp"

#include "choice/account.hpp"
#include "observe/log.hpp"
#include "queue/handles.hpp"
#include "residency/device_copy.hpp"
#include "residency/host_code.hpp"
#include "residency/new_array.hpp"
#include "residency/private_memory.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

// In seconds.
struct Costs {
  double on_cpu = 0;
  double on_gpu = 0;     // with the copies of arrays that cannot stay
  double to_gpu = 0;     // of the others, with the return of what the work writes
  double to_host = 0;    // of what only the GPU has, and back again for what the work writes
  double expected = 0;   // what the GPU gained last time, over all the arrays' life
  double recurring = 0;  // copies that would be needed even if all work ran on the GPU
  // The launches of one loop move together, since one that moved alone would have the next fetch its results.
  double lost = 0;  // so far, on all arrays in use
  double others_to_gpu = 0;

  bool favour_cpu() const {
    const double gain = on_cpu + to_host - on_gpu;
    return gain < 0 || (to_gpu > std::max(gain, expected) && to_gpu + others_to_gpu > gain + lost);
  }
};

// Arrays that so many launches have not used are no part of the present loop.
constexpr int longest_loop = 32;

// Of its bytes, on the device and on the host.
std::pair<double, double> missing_shares(const OwnTable& table, const Queue& queue, HostRange range) {
  const auto is_copy = [&](Entry& entry) { return DeviceCopy::from(entry) != nullptr && entry.overlaps(range); };
  const auto* copy = table ? static_cast<DeviceCopy*>(table->find(range, is_copy)) : nullptr;
  if (copy == nullptr) return {1, 0};
  const auto [on_device, on_host] = copy->missing_shares(range);
  const double inside = double(range.intersection(copy->range).size()) / double(range.size());
  return {copy->is_on(*queue.accelerator) ? 1 - inside * (1 - on_device) : 1, inside * on_host};
}

class Chooser {
 public:
  Chooser(const Work& work, Queue& queue, const void* return_address)
      : work_(work), queue_(queue), return_address_(return_address) {}

  bool chooses_cpu() {
    costs_.on_cpu = seconds_on_cpu(work_, access::state(*queue_.alternative).device.info);
    costs_.on_gpu = seconds_on_gpu(work_, queue_.device.info);
    if (!table_ && costs_.on_cpu <= costs_.on_gpu) return explain(true), true;
    may_keep_ = may_keep_arrays_for(return_address_);
    add_copies();
    const bool is_cpu = costs_.favour_cpu();
    explain(is_cpu);
    settle_accounts(is_cpu);
    return is_cpu;
  }

 private:
  bool may_stay(const Operand& operand) const {
    return may_keep_ && operand.bytes >= smallest_resident_bytes && !may_be_on_stack(operand.range);
  }

  void for_each_account_in_use(auto&& visit) const {
    if (!table_) return;
    for (const std::shared_ptr<Entry>& entry : table_->entries()) {
      if (Account* account = Account::from(*entry); account != nullptr && account->idle_launches < longest_loop)
        visit(*account);
    }
  }

  void add_copies() {
    double of_new_arrays = 0;
    bool has_old_arrays = false;
    for (const Operand& operand : work_.operands) {
      const auto [on_device, on_host] = missing_shares(table_, queue_, operand.range);
      prices_.push_back(0);
      // An array that the work uses only in part is never all on one side.
      const double unused = 1 - std::min(operand.bytes / double(operand.range.size()), 1.0);
      const auto seconds_for = [&](double share) {
        return seconds_to_copy(std::max(share - unused, 0.0) / (1 - unused) * operand.bytes);
      };
      Account* account = may_stay(operand) ? Account::find(table_, operand.range) : nullptr;
      const bool is_scratch =
          account != nullptr ? account->is_scratch : table_ && table_->scratch_sites.contains(site_of(operand));
      const double copies = (operand.is_read && !is_blank(operand) ? seconds_for(on_device) : 0) +
                            (operand.is_written && !is_scratch ? seconds_for(1 - on_host) : 0);
      if (operand.is_read) costs_.to_host += seconds_to_copy(std::min(on_host / (1 - unused), 1.0) * operand.bytes);
      if (operand.is_written)
        costs_.to_host += seconds_to_copy(std::min((1 - on_device) / (1 - unused), 1.0) * operand.bytes);
      if (!may_stay(operand)) {
        costs_.on_gpu += on_device < 1 ? 0 : copies;
        continue;
      }
      staying_bytes_ += operand.bytes;
      costs_.to_gpu += copies;
      prices_.back() = copies;
      if (account != nullptr) {
        has_old_arrays = true;
        account->price_seconds = 0;
        account->idle_launches = 0;
        costs_.expected += account->expected_seconds;
        costs_.recurring += account->seconds_of_host_uses();
      } else {
        of_new_arrays += copies;
        costs_.expected += Account::expected_seconds_for(identity_of(operand));
      }
    }
    for_each_account_in_use([&](Account& account) {
      costs_.lost += account.lost_seconds;
      costs_.others_to_gpu += account.price_seconds;
      ++account.idle_launches;
    });
    if (has_old_arrays) costs_.recurring += of_new_arrays;
    // The last time tells nothing once this one has gone differently.
    if (costs_.recurring > costs_.on_cpu - costs_.on_gpu) costs_.expected = 0;
    costs_.lost = std::max(costs_.lost - costs_.recurring, 0.0);
  }

  bool is_blank(const Operand& operand) const {
    const NewArray* array = table_ && operand.is_written ? NewArray::around(operand.range) : nullptr;
    return array != nullptr && array->is_blank();
  }

  std::uint64_t hash(const Operand& operand, std::uint64_t bytes) const {
    const std::uint64_t parts[] = {reinterpret_cast<std::uintptr_t>(work_.origin),
                                   std::uint64_t(&operand - work_.operands.data()), bytes};
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(parts), sizeof parts});
  }
  std::uint64_t identity_of(const Operand& operand) const { return hash(operand, operand.range.size()); }
  std::uint64_t site_of(const Operand& operand) const { return hash(operand, 0); }

  void settle_accounts(bool is_cpu) {
    const double gain = costs_.on_cpu - costs_.on_gpu - costs_.recurring + (is_cpu ? costs_.to_host : 0);
    if (!is_cpu && costs_.lost > 0) {
      const double left = costs_.others_to_gpu > 0 ? costs_.others_to_gpu / (costs_.others_to_gpu + costs_.to_gpu) : 0;
      for_each_account_in_use([&](Account& account) { account.lost_seconds *= left; });
    }
    for (const Operand& operand : work_.operands) {
      if (!may_stay(operand)) continue;
      Account* account = Account::find(table_, operand.range);
      if (account == nullptr && costs_.on_cpu > costs_.on_gpu && !table_.open().is_full()) {
        const auto opened = std::make_shared<Account>(*table_, operand.range, identity_of(operand), site_of(operand));
        table_->add(opened);
        account = opened.get();
      }
      if (account == nullptr) continue;
      account->add(gain * operand.bytes / staying_bytes_, is_cpu, operand.is_written);
      account->price_seconds = is_cpu ? prices_[&operand - work_.operands.data()] : 0;
    }
    if (table_) table_.note_use();
  }

  void explain(bool is_cpu) const {
    if (!logs(Topic::launches)) return;
    const auto on = [](std::string_view device, double seconds, double copies) {
      return fmt::format("{:.1f} us on {}{}", seconds * 1e6, device,
                         copies > 0 ? fmt::format(" with {:.1f} us more for copies", copies * 1e6) : "");
    };
    std::string text =
        fmt::format("choose {}: expect {}, and {}", is_cpu ? "cpu" : queue_.device.id,
                    on("cpu", costs_.on_cpu, costs_.to_host), on(queue_.device.id, costs_.on_gpu, costs_.to_gpu));
    if (costs_.lost > 0)
      text += fmt::format("; cpu has lost {:.1f} us so far, and the other arrays in use need {:.1f} us of copies",
                          costs_.lost * 1e6, costs_.others_to_gpu * 1e6);
    if (costs_.expected > 0 && costs_.to_gpu > 0)
      text += fmt::format("; last time, {} stood to gain {:.1f} us on such arrays", queue_.device.id,
                          costs_.expected * 1e6);
    print_message(CallSite::lead(text));
  }

  const Work& work_;
  Queue& queue_;
  const void* return_address_;
  OwnTable table_;
  bool may_keep_ = false;
  Costs costs_;
  Scratch scratch_;
  ScratchVector<double> prices_ = scratch_.vector<double>(work_.operands.size());  // for each operand
  double staying_bytes_ = 0;
};

Queue& switch_to_cpu(Queue& queue) {
  queue.await_host_side();
  queue.drain();
  return access::state(*queue.alternative);
}

}  // namespace

bool is_open_to_choice(const kernel_descriptor& descriptor) {
  const auto is_buffer = [](const array_path& path) { return path.kind == array_kind::buffer; };
  return descriptor.groups == nullptr && !descriptor.is_checked() && std::ranges::none_of(descriptor.arrays, is_buffer);
}

bool may_choose_for(const kernel_descriptor& descriptor, const Queue& queue) {
  return queue.alternative != nullptr && is_open_to_choice(descriptor) &&
         static_cast<InlineDevice&>(access::state(*queue.alternative).device).has_code(descriptor.first_variant_for(0));
}

Queue& choose_for(const Work& work, Queue& queue, const void* return_address) {
  return Chooser(work, queue, return_address).chooses_cpu() ? switch_to_cpu(queue) : queue;
}

Queue& choose_without_sizes(Queue& queue) {
  if (logs(Topic::launches))
    print_message(CallSite::lead(
        fmt::format("choose cpu: {} needs the bounds of a pointer, which cost too much to find, or cannot be known",
                    queue.device.id)));
  return switch_to_cpu(queue);
}

}  // namespace lambent::detail
