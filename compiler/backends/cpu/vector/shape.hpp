#pragma once

#include "analysis/lane_shape.hpp"

namespace lambent::compiler::cpu {

using lanes::choose_between;
using lanes::extends_linearly;
using lanes::infer_shape;
using lanes::is_signed_extension;
using lanes::linear_stride;
using lanes::Shape;
using lanes::ShapeOf;

}  // namespace lambent::compiler::cpu
