// The kernels of segmented_reduce. On a GPU, the segments' mean length decides how many items take each.
#pragma once

#include <lambent/detail/algorithms/reduce.hpp>

#include <stdexcept>

namespace lambent::detail::algorithms {

// Every warp-th element, from `first` on.
template <class Source>
struct lane_share {
  using value_type = typename Source::value_type;

  value_type operator[](std::int64_t k) const { return source[first + k * tuning::warp]; }

  const Source& source;
  std::int64_t first;
};

// A short one needs no memory for partial sums.
template <class Source, class Op>
auto fold_any_length(const Source& source, std::int64_t begin, std::int64_t end, std::int64_t run, const Op& op) {
  return end - begin <= run ? fold_run(source, begin, end, op) : fold_block(source, begin, end, run, op);
}

template <class Source, class Offsets, class Out, class Op>
struct segment_work {
  using T = typename Source::value_type;
  struct segment {
    std::int64_t begin, end;
  };

  segment at(std::int64_t number) const {
    const segment own{static_cast<std::int64_t>(offsets[number]), static_cast<std::int64_t>(offsets[number + 1])};
    if (own.begin < 0 || own.begin > own.end || own.end > count) {
#ifdef __cpp_exceptions
      throw std::out_of_range("the offsets of segmented_reduce must ascend, and lie within its values");
#else
      __builtin_trap();
#endif
    }
    return own;
  }

  void finish(std::int64_t number, const running<T>& sum) const {
    out[number] = sum.has_value ? static_cast<T>(op(init, *sum)) : init;
  }

  void alone(std::int64_t number, std::int64_t run) const {
    const auto [begin, end] = at(number);
    finish(number, begin < end ? running<T>(fold_any_length(source, begin, end, run, op)) : running<T>());
  }

  void by_warp(std::int64_t number, const sub_group& lanes) const {
    const auto [begin, end] = at(number);
    running<T> sum;
    if constexpr (commutes<Op, T>) {
      const std::int64_t share = (end - begin - lanes.lane() + tuning::warp - 1) / tuning::warp;
      const T own = fold_any_length(lane_share<Source>{source, begin + lanes.lane()}, 0, share, tuning::serial_run, op);
      sum = running<T>(fold_lanes<tuning::warp>(lanes, own, tuning::warp, op));
    } else {
      LAMBENT_ROLLED for (std::int64_t first = begin; first < end; first += tuning::warp) {
        const int present = static_cast<int>(smaller<std::int64_t>(end - first, tuning::warp));
        const T some =
            fold_lanes<tuning::warp>(lanes, T(source[first + smaller(lanes.lane(), present - 1)]), present, op);
        if (lanes.lane() == 0) sum.append(some, op);
      }
    }
    if (lanes.lane() == 0) finish(number, sum);
  }

  void by_group(const item<1, tuning::portable_group_size>& it) const {
    const auto [begin, end] = at(it.group_id());
    running<T> sum;
    if constexpr (commutes<Op, T>) {
      sum = fold_in_any_order<tuning::portable_unordered_reduce(Source::bytes_in_memory)>(it, source, begin, end, op);
    } else {
      sum = fold_in_order<tuning::portable_scan(sizeof(T))>(it, source, begin, end, op);
    }
    if (it.local_id() == 0) finish(it.group_id(), sum);
  }

  Source source;
  Offsets offsets;
  Out out;
  Op op;
  T init;
  std::int64_t count;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Source, class Offsets, class Out, class Op>
event reduce_segments(const queue& queue, const segment_work<Source, Offsets, Out, Op>& work, std::int64_t segments,
                      std::source_location where) {
  using T = typename Source::value_type;
  const machine device = machine_of(queue);
  if constexpr (has_tiles<T>) {
    constexpr int group_size = tuning::portable_group_size;
    const std::int64_t mean = work.count / larger<std::int64_t>(segments, 1);
    const bool uses_warps = device.best == strategy::warp_tiles;
    if (device.best != strategy::blocks &&
        mean >= (uses_warps ? tuning::segment_for_group : tuning::segment_for_items)) {
      return for_each_group<for_gpus, group_size>(
          queue, segments, [work](item<1, group_size> it) { work.by_group(it); }, where);
    }
    if (uses_warps && mean >= tuning::segment_for_warp) {
      constexpr int warps = group_size / tuning::warp;
      const auto kernel = [work, segments](item<1, group_size> it) {
        const std::int64_t number = it.group_id() * warps + it.local_id() / tuning::warp;
        if (number < segments) work.by_warp(number, it.sub_group());
      };
      return for_each_group<for_cuda, group_size>(queue, pieces(segments, warps), kernel, where);
    }
    if (device.best != strategy::blocks) {
      const auto kernel = [work, segments](item<1, group_size> it) {
        if (const std::int64_t number = it.group_id() * group_size + it.local_id(); number < segments)
          work.alone(number, tuning::serial_run);
      };
      return for_each_group<for_gpus, group_size>(queue, pieces(segments, group_size), kernel, where);
    }
  }
  const partition<1> parts(segments, larger<std::int64_t>(cut_into_blocks(device, work.count + segments).count(), 1));
  const auto kernel = [work, parts, run = choose_run<Source, Op>(device)](std::int64_t part) {
    LAMBENT_ROLLED for (std::int64_t number = parts.begin(part); number < parts.end(part); ++number)
        work.alone(number, run);
  };
  return for_each_block<has_tiles<T>>(queue, parts.count(), kernel, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
