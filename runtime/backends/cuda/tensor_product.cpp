#include "backends/cuda/tensor_product.hpp"

#include "addresses/footprint.hpp"
#include "backends/cuda/product_shape.hpp"
#include "common/affine.hpp"

namespace lambent::detail::cuda {
namespace {

constexpr std::int64_t alignment = 16;

// A factor that lies in memory as `count` runs of `length` elements.
struct Runs {
  std::uint64_t address;
  std::int64_t pitch, length, count;
  int box = 0;  // the runs that the copy engine brings at once

  bool is_aligned() const { return address % alignment == 0 && pitch % alignment == 0; }
};

std::optional<Runs> find_runs(const product_plan& plan, const factor_plan& factor, const KernelCall& call,
                              ItemSlice lines, std::int64_t terms) {
  const int size = size_of(tensor::format(plan.format));
  if (factor.array < 0 || terms == 0 || (size == 1 && factor.runs_along_terms == 0)) return std::nullopt;
  const auto number = [&](std::int64_t step) { return value_of_step(plan.numbers.begin(), step, call.values); };
  for (const affine_steps& offset : factor.offsets) {
    const Wide down = Wide{number(offset.line_stride)} * (lines.end - 1),
               along = Wide{number(offset.term_stride)} * (terms - 1);
    const Wide first = number(offset.first), zero = 0;
    if (first + std::min(down, zero) + std::min(along, zero) < 0 ||
        first + std::max(down, zero) + std::max(along, zero) > offset.limit)
      return std::nullopt;
  }
  const affine_steps& bytes = factor.offsets[0];
  std::int64_t stride = number(bytes.term_stride);
  Runs runs{call.arrays[factor.array].flat() + number(bytes.first) + lines.begin * number(bytes.line_stride),
            number(bytes.line_stride), terms, lines.end - lines.begin};
  if (factor.runs_along_terms == 0) std::swap(stride, runs.pitch), std::swap(runs.length, runs.count);
  if (runs.count == 1) runs.pitch = round_up(runs.length * size, alignment);
  const bool suits = (stride == size || runs.length == 1) && runs.address % size == 0 && runs.pitch % size == 0 &&
                     runs.pitch >= runs.length * size && runs.pitch <= INT32_MAX;
  return suits ? std::optional(runs) : std::nullopt;
}

class TensorProduct : public CompiledFunction {
 public:
  TensorProduct(const Context& context, const device_info& device, const kernel_descriptor& descriptor,
                const kernel_variant& variant)
      : CompiledFunction(context, device, descriptor, variant),
        plan_(*descriptor.product),
        format_(tensor::format(plan_.format)),
        card_{.local_bytes = std::int64_t(device.local_memory_bytes)} {
    card_.clusters[1] = device.compute_units;
  }

  void launch(const KernelCall& call, CUstream stream) const final {
    Product product{format_, {}, value_of_step(plan_.numbers.begin(), plan_.terms, call.values), {}};
    std::array<std::uint64_t, tensor::value_count> values{};
    std::array<std::optional<Runs>, 2> runs;
    for (const int side : {tensor::rows, tensor::columns}) {
      const ItemSlice lines = side == int(plan_.is_turned) ? call.items() : ItemSlice{0, call.extents.sizes[1]};
      values[tensor::lines + side] = product.lines[side] = lines.end - lines.begin;
      const std::optional<Runs>& found = runs[side] = find_runs(plan_, plan_.sides[side], call, lines, product.terms);
      if (!found) continue;
      values[tensor::supplies + side] = product.supplies[side] = found->is_aligned() ? tensor::copied : tensor::shifted;
      values[tensor::address + side] = found->address;
      values[tensor::pitch + side] = found->pitch;
    }
    const ProductShape shape = choose_shape(product, card_);
    values[tensor::first_row] = call.items().begin;
    values[tensor::terms] = product.terms;
    values[tensor::width] = shape.width;
    values[tensor::stages] = shape.stages;
    values[tensor::splits] = shape.splits;
    values[tensor::mates] = shape.mates;
    for (const int side : {tensor::rows, tensor::columns}) {
      if (std::optional<Runs>& found = runs[side]) {
        const auto [fetched, box] = choose_box(product, shape, side, plan_.sides[side].runs_along_terms != 0);
        values[tensor::fetched + side] = fetched;
        values[tensor::box + side] = found->box = box;
      }
    }

    ScratchVector<std::uint64_t> slots = call.slots();
    const std::size_t own = call.arrays.size() + call.values.size();
    auto parameters = call.scratch.vector<void*>(slots.size() + values.size() + 1);
    for (std::size_t slot = 0; slot < own; ++slot) parameters.push_back(&slots[slot]);
    for (std::uint64_t& value : values) parameters.push_back(&value);
    if (slots.size() > own) parameters.push_back(&slots.back());
    start(shape, runs, parameters, stream);
  }

 protected:
  virtual void start(const ProductShape& shape, const std::array<std::optional<Runs>, 2>& /*runs*/,
                     ScratchVector<void*>& parameters, CUstream stream) const {
    context_.check(driver().launch_kernel(function_, shape.clusters, 1, 1, tensor::threads, 1, 1,
                                          local_bytes_for(shape), stream, parameters.data(), nullptr),
                   "launch a kernel");
  }

  unsigned local_bytes_for(const ProductShape& shape) const {
    return shape.stages * tensor::stage_bytes(shape.width) + tensor::bytes_beside_stages(sum_size_of(format_));
  }

  const product_plan& plan_;
  tensor::format format_;
  TensorCard card_;
};

#if CUDA_VERSION >= 12'000
// With clusters, and with the copy engine that takes maps of matrices.
class HopperProduct final : public TensorProduct {
 public:
  HopperProduct(const Context& context, const device_info& device, const kernel_descriptor& descriptor,
                const kernel_variant& variant)
      : TensorProduct(context, device, descriptor, variant) {
    card_.is_hopper = true;
    for (int size = 2; size <= largest_cluster; ++size) {
      configure({.splits = size, .clusters = 1}, card_.local_bytes, nullptr, [&](const CUlaunchConfig& config) {
        context.check(count_clusters_(&card_.clusters[size], function_, &config), "count a card's clusters");
      });
    }
  }

 private:
  static void configure(const ProductShape& shape, unsigned local_bytes, CUstream stream, const auto& use) {
    CUlaunchAttribute cluster{};
    cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    cluster.value.clusterDim = {unsigned(shape.cluster_size()), 1, 1};
    use(CUlaunchConfig{unsigned(shape.clusters * shape.cluster_size()), 1, 1, tensor::threads, 1, 1, local_bytes,
                       stream, &cluster, shape.cluster_size() > 1 ? 1U : 0U});
  }

  void map(CUtensorMap& result, const Runs& runs, bool is_shuffled) const {
    const cuuint32_t depth = tensor::line_bytes / size_of(format_);
    const cuuint64_t extents[] = {cuuint64_t(runs.length), cuuint64_t(runs.count)}, pitch = runs.pitch;
    const cuuint32_t box[] = {depth, cuuint32_t(runs.box)}, steps[] = {1, 1};
    const CUtensorMapDataType type = format_ == tensor::floats    ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                                     : format_ == tensor::bytes   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                                     : format_ == tensor::doubles ? CU_TENSOR_MAP_DATA_TYPE_FLOAT64
                                                                  : CU_TENSOR_MAP_DATA_TYPE_UINT16;
    context_.check(encode_map_(&result, type, 2, reinterpret_cast<void*>(runs.address), extents, &pitch, box, steps,
                               CU_TENSOR_MAP_INTERLEAVE_NONE,
                               is_shuffled ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_NONE,
                               CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
                   "describe a matrix to the card");
  }

  void start(const ProductShape& shape, const std::array<std::optional<Runs>, 2>& runs,
             ScratchVector<void*>& parameters, CUstream stream) const override {
    static_assert(sizeof(CUtensorMap) == tensor::map_bytes);
    std::array<CUtensorMap, 2> maps{};
    for (const int side : {tensor::rows, tensor::columns})
      if (const std::optional<Runs>& found = runs[side]; found && found->is_aligned())
        map(maps[side], *found, tensor::is_shuffled(format_, plan_.sides[side].runs_along_terms != 0));
    parameters.push_back(maps.data());
    configure(shape, local_bytes_for(shape), stream, [&](const CUlaunchConfig& config) {
      context_.check(launch_(&config, function_, parameters.data(), nullptr), "launch a kernel");
    });
  }

  // Older drivers lack these.
  decltype(&cuLaunchKernelEx) launch_ = driver().library["cuLaunchKernelEx"];
  decltype(&cuOccupancyMaxActiveClusters) count_clusters_ = driver().library["cuOccupancyMaxActiveClusters"];
  decltype(&cuTensorMapEncodeTiled) encode_map_ = driver().library["cuTensorMapEncodeTiled"];
};
#endif

}  // namespace

std::unique_ptr<LoadedKernel> load_tensor_product(const Context& context, const device_info& device,
                                                  const kernel_descriptor& descriptor, const kernel_variant& variant) {
#if CUDA_VERSION >= 12'000
  if ((variant.guard & on_sm90) != 0) return std::make_unique<HopperProduct>(context, device, descriptor, variant);
#endif
  return std::make_unique<TensorProduct>(context, device, descriptor, variant);
}

}  // namespace lambent::detail::cuda
