// Makes a dry run on the device that has its inputs: see dry_run_plan::probe.
#pragma once

#include "binding/arguments.hpp"
#include "binding/dry_run.hpp"

namespace lambent::detail {

// Whether there is a probe, and a dry run on the host would have to fetch something.
bool should_probe(const dry_run_plan& plan, std::span<const BoundArray> arrays);

// `known` has, by mark, what need not be looked for. Empty if the host must make the dry run after all.
std::optional<DryRunResult> run_probe(const dry_run_plan& plan, const void* body, std::span<const BoundArray> arrays,
                                      std::span<const probe_bounds> known, const Extents& extents,
                                      const BindingOptions& options);

}  // namespace lambent::detail
