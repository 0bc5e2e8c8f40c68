// Lambent: ordinary C++ lambdas on CUDA, OpenCL and the CPU.
#pragma once

// clang-format off
#include <lambent/detail/hide_macros.inc>
// clang-format on

#include <lambent/algorithms.hpp>
#include <lambent/array_traits.hpp>
#include <lambent/atomic_ref.hpp>
#include <lambent/buffer.hpp>
#include <lambent/buffer_view.hpp>
#include <lambent/compile.hpp>
#include <lambent/device.hpp>
#include <lambent/error.hpp>
#include <lambent/event.hpp>
#include <lambent/future.hpp>
#include <lambent/graph.hpp>
#include <lambent/half.hpp>
#include <lambent/item.hpp>
#include <lambent/local_array.hpp>
#include <lambent/matmul.hpp>
#include <lambent/nd_range.hpp>
#include <lambent/parallel_for.hpp>
#include <lambent/pass.hpp>
#include <lambent/program.hpp>
#include <lambent/queue.hpp>
#include <lambent/range.hpp>
#include <lambent/tile.hpp>
#include <lambent/vec.hpp>

// clang-format off
#include <lambent/detail/restore_macros.inc>
// clang-format on
