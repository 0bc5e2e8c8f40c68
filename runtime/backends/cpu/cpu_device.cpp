// `cpu`: the compiler's vectorised code on all cores, through oneTBB.
#include "addresses/footprint.hpp"
#include "backends/backend.hpp"
#include "backends/code_cache.hpp"
#include "backends/cpu/chunks.hpp"
#include "backends/cpu/combining.hpp"
#include "backends/cpu/workers.hpp"
#include "backends/processor.hpp"
#include "backends/targets.hpp"
#include "observe/log.hpp"
#include "support/arithmetic.hpp"
#include "support/environment.hpp"
#include "support/failure.hpp"

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <atomic>
#include <optional>

namespace lambent::detail {
namespace {

constexpr std::string_view isa_names[isa_count] = {"baseline", "avx2", "avx512"};
constexpr int floats_in_vector[isa_count] = {4, 8, 16};
constexpr int max_threads = 1024;

#ifdef __x86_64__
cpu_isa supported_isa() {
  __builtin_cpu_init();
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))) {
    return isa_baseline;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  return has_avx512 ? isa_avx512 : isa_avx2;
}

bool is_by_amd() { return __builtin_cpu_is("amd"); }
#else
cpu_isa supported_isa() { return isa_baseline; }
bool is_by_amd() { return false; }
#endif

cpu_isa chosen_isa() {
  const std::optional<std::string> word = environment_word("LAMBENT_CPU_ISA");
  if (!word) return supported_isa();
  return std::min(supported_isa(), static_cast<cpu_isa>(choose("LAMBENT_CPU_ISA", *word, isa_names)));
}

int chosen_threads() {
  const std::optional<std::string> word = environment_word("LAMBENT_THREADS");
  if (!word) return tbb::info::default_concurrency();
  const std::optional<int> count = parse_count(*word);
  if (!count || *count < 1 || *count > max_threads) {
    fail<usage_error>("LAMBENT_THREADS is '{}'; it must be a whole number from 1 to {}", *word, max_threads);
  }
  return *count;
}

// An estimate, since a virtual machine reports the caches of its whole host.
std::uint64_t likely_cache_bytes(std::uint64_t threads) { return std::max<std::uint64_t>(32, 4 * threads) << 20; }

// Each thread keeps one, as large as any group or tile has needed.
void* workspace_of(std::size_t lines) {
  struct alignas(local_alignment) Line {
    std::byte bytes[local_alignment];
  };
  thread_local std::vector<Line> workspace;
  if (workspace.size() < lines) workspace = std::vector<Line>(lines);
  return workspace.data();
}

cpu_group prepare_group(const KernelCall& call) {
  const Extents& size = call.groups->size;
  const std::size_t lines = divide_up(call.request.descriptor->groups->local_bytes, local_alignment) +
                            divide_up<std::uint64_t>(size.items, local_alignment) * call.variant->item_bytes +
                            divide_up(call.groups->dynamic_local_bytes, local_alignment);
  return {{size.sizes[0], size.sizes[1], size.sizes[2]}, workspace_of(lines), 0};
}

// Of all its items, where that matters to the number of chunks.
double operations_of(const KernelCall& call, std::int64_t items) {
  constexpr std::int64_t few_items = 64, many_items = 1 << 20;
  const auto& work = call.request.descriptor->work;
  if (items <= few_items || items >= many_items || work.count == 0) return HUGE_VAL;
  const Offsets bounds = run_footprint(work, call.values, ItemBox::of(call.extents, call.items()), call.scratch).back();
  // They are counted for the items as the user wrote them.
  for (const std::int64_t added : call.extents.used().subspan(call.request.descriptor->dimensions)) items /= added;
  return bounds.low < 0 ? HUGE_VAL : double(bounds.high) * double(items);
}

struct CpuKernel final : LoadedKernel {
  explicit CpuKernel(cpu_function function) : function(function) {}

  cpu_function function;
  Pace pace;
};

class CpuDevice final : public InlineDevice {
 public:
  CpuDevice(device_info description, cpu_isa isa)
      : InlineDevice("cpu", backend::cpu, std::move(description)), isa_(isa), workers_(info.compute_units) {}

  bool has_code(const kernel_variant& variant) const override {
    return std::any_of(variant.cpu, variant.cpu + isa_ + 1, std::identity{});
  }

  void run(const KernelCall& call) override {
    const kernel_descriptor& descriptor = *call.request.descriptor;
    CpuKernel& kernel = loaded(descriptor, *call.variant);
    const ScratchVector<std::uint64_t> slots = call.slots();
    auto* fault = static_cast<fault_record*>(call.fault.memory);
    Extents own = call.extents;
    own.sizes[0] = call.items().size();
    own.items = call.extents.items_in(call.items());
    const cpu_tiles& tiles = call.variant->tiles;
    const Chunks chunks =
        call.groups != nullptr ? Chunks(call.groups->count, info.compute_units, /*keep_vectors_whole=*/false)
        : tiles.extents[0] != 0
            ? Chunks(own, info.compute_units, tiles)
            : Chunks(own, info.compute_units, /*keep_vectors_whole=*/true, operations_of(call, own.items));

    // To fetch a sum's terms ahead gains a tenth on Intel's processors, and loses as much on AMD's.
    const bool relies_on_caches = call.combines() && descriptor.combining.tables.count == 0 && is_by_amd();
    const cpu_group plain{
        {}, nullptr, relies_on_caches ? UINT64_MAX : cache_bytes_ / std::max<std::uint64_t>(own.items, 1)};
    const std::int64_t first_row = call.items().begin;
    std::optional<CombiningRun> combining;
    if (call.combines()) combining.emplace(call, kernel.function, chunks.count(), info.compute_units);
    const auto run_chunk = [&](int thread, std::int64_t chunk) {
      if (fault != nullptr && std::atomic_ref(fault->site).load(std::memory_order_relaxed) != 0) return;
      Box box = chunks[chunk];
      box.begin[0] += first_row;
      box.end[0] += first_row;
      cpu_group group = call.groups != nullptr ? prepare_group(call) : plain;
      if (tiles.workspace_bytes != 0) group.workspace = workspace_of(divide_up(tiles.workspace_bytes, local_alignment));
      const auto run_with = [&](const CpuKernel& code) {
        code.function(slots.data(), box.begin.data(), box.end.data(), &group);
      };
      if (!combining) return run_with(kernel);
      combining->run_chunk(thread, chunk, box, group, [&] {
        run_with(loaded(descriptor, descriptor.first_variant_for(call.variant->guard & ~if_updates_can_wait)));
      });
    };
    workers_.run(chunks.count(), own.items, kernel.pace, run_chunk, call.shares_cores ? info.compute_units / 2 : 0);
    if (combining) combining->apply(workers_);
  }

  std::uint32_t traits() const override { return on_cpu; }

  std::unique_ptr<LoadedKernel> load(const kernel_descriptor& descriptor, const kernel_variant& variant) override {
    for (int isa = isa_; isa >= 0; --isa) {
      if (variant.cpu[isa] == nullptr) continue;
      log(Topic::code, "kernel {} ({}:{}) runs on cpu as {} code", descriptor.name, descriptor.file, descriptor.line,
          isa_names[isa]);
      auto kernel = std::make_unique<CpuKernel>(variant.cpu[isa]);
      kernel->facts = {.source = fmt::format("{} machine code, compiled from {}:{}", isa_names[isa], descriptor.file,
                                             descriptor.line),
                       .max_group_size = info.max_group_size,
                       .preferred_group_multiple = floats_in_vector[isa],
                       .private_bytes = std::max(variant.private_bytes, variant.item_bytes)};
      return kernel;
    }
    fail_for_target(fmt::format("cpu with {}", isa_names[isa_]), "cpu");
  }

 private:
  CpuKernel& loaded(const kernel_descriptor& descriptor, const kernel_variant& variant) {
    return static_cast<CpuKernel&>(CodeCache::find_or_load(descriptor, variant, *this));
  }

  cpu_isa isa_;
  Workers workers_;
  std::uint64_t cache_bytes_ = likely_cache_bytes(info.compute_units);
};

}  // namespace

Discovery discover_cpu() {
  const cpu_isa isa = chosen_isa();
  device_info info = describe_processor();
  info.language_version = isa_names[isa];
  info.compute_units = chosen_threads();
  Discovery found;
  found.devices.push_back(std::make_unique<CpuDevice>(std::move(info), isa));
  return found;
}

}  // namespace lambent::detail
