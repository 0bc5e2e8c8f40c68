#include "backends/gpu/tile_builder.hpp"

#include "analysis/address_steps.hpp"
#include "analysis/work.hpp"
#include "backends/gpu/tuning.hpp"
#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"
#include "optimize/derived_kernels.hpp"
#include "optimize/optimize.hpp"

#include <llvm/IR/DebugInfo.h>

namespace lambent::compiler::gpu {

using namespace llvm;

void Candidate::keep_to_opencl() {
  tiled.guard |= detail::on_opencl;
  tiled.kernel.interface.only_targets = detail::for_opencl;
}

std::int64_t add_number(const Kernel& kernel, ScalarEvolution& evolution, const SCEV* number,
                        std::vector<detail::footprint_step>& steps) {
  constexpr std::size_t most_steps = 48;
  Uniformity uniformity(kernel);
  StepWriter writer(kernel, evolution, uniformity, steps.size() + most_steps);
  writer.steps = steps;
  Step step = writer.exact(number, /*is_signed=*/true);
  auto is_of_item = [](const detail::footprint_step& each) {
    using enum detail::footprint_operation;
    return is_contained({index, every_iteration, some_iterations}, each.operation);
  };
  if (writer.is_guess(step) || any_of(writer.steps, is_of_item)) return -1;
  steps = std::move(writer.steps);
  return step;
}

unsigned cost_of(const BasicBlock& block) {
  unsigned cost = 0;
  for (const Instruction& instruction : block) cost += gpu_cost_of(instruction);
  return cost;
}

unsigned cost_of(const Function& function) {
  unsigned cost = 0;
  for (const BasicBlock& block : function) cost += cost_of(block);
  return cost;
}

bool Table::can_hold(const Type& type) {
  return type.isFloatTy() || type.isDoubleTy() ||
         (type.isIntegerTy() && is_contained({1U, 8U, 16U, 32U, 64U}, type.getIntegerBitWidth()));
}

unsigned Table::size_of(const Type& type) { return divideCeil(type.getScalarSizeInBits(), 8); }

TileBuilder::TileBuilder(Candidate& candidate) : TileBuilder(candidate, candidate.item()) {}

TileBuilder::TileBuilder(Candidate& candidate, Function& item)
    : StructuredBuilder([&] {
        candidate.tiled.plan.dimensions = candidate.dimensions();
        StripDebugInfo(*candidate.kernel().module);
        return start_over_groups(candidate.kernel(), candidate.tiled.plan.group_dimensions());
      }()),
      candidate_(candidate),
      item_(item) {
  Kernel& groups = kernel();
  unsigned last = groups.interface.dimensions - 1;
  std::fill_n(groups.interface.groups->extent, last, 1);
  groups.interface.groups->extent[last] = plan().threads;
  groups.local_id(last)->addAttr(
      Attribute::get(Context, Attribute::Range, ConstantRange(APInt(32, 0), APInt(32, plan().threads))));
  thread_ = groups.local_id(last);
  for (auto [from, to] : zip(item.args(), groups.item->args()))
    if (from.hasNoAliasAttr()) to.addAttr(Attribute::NoAlias), from.removeAttr(Attribute::NoAlias);

  for (unsigned dimension = 0; !plan().has_runs() && dimension < plan().dimensions; ++dimension) {
    Value* extent = getInt64(plan().extents[dimension]);
    Value* number = groups.index(plan().place_of(dimension));
    if (plan().place_of(dimension) == 0) number = start_with_last(number, dimension);
    Value* corner = CreateMul(number, extent, "corner", true, true);
    corners_.push_back(dimension == 0 ? CreateAdd(corner, added(detail::tile_first), "corner", true, true) : corner);
    Value* rest = CreateSub(added(detail::tile_ends + dimension), corners_.back());
    left_.push_back(plan().extents[dimension] == 1 ? getInt32(1)
                                                   : CreateTrunc(least(rest, extent), getInt32Ty(), "left"));
    first_indices_.push_back(CreateTrunc(corners_.back(), item.getArg(argument_of(dimension))->getType()));
  }
}

// Tiles at an edge are slower, and would keep the whole device waiting if they came last.
Value* TileBuilder::start_with_last(Value* number, unsigned dimension) {
  Value* length = added(detail::tile_ends + dimension);
  if (dimension == 0) length = CreateSub(length, added(detail::tile_first));
  Value* last = CreateUDiv(CreateSub(length, getInt64(1)), getInt64(plan().extents[dimension]));
  Value* moved = least(last, getInt64(2));
  return CreateSelect(CreateICmpSLT(number, moved), CreateSub(last, number), CreateSub(number, moved));
}

void TileBuilder::keep_resident(unsigned threads) { emit_keep_resident(*this, threads / plan().threads); }

Value* TileBuilder::index_at(unsigned dimension, Value* place) {
  return advanced(dimension, first_indices_[dimension], place);
}

Value* TileBuilder::advanced(unsigned dimension, Value* index, Value* distance) {
  const Argument* parameter = item_.getArg(argument_of(dimension));
  return CreateAdd(index, CreateZExtOrTrunc(distance, index->getType()), parameter->getName(), /*HasNUW=*/true,
                   /*HasNSW=*/parameter->getRange().has_value());
}

SmallVector<Value*> TileBuilder::parameters() const {
  Function& groups = *kernel().item;
  return SmallVector<Value*>(
      make_pointer_range(make_range(groups.arg_begin(), groups.arg_begin() + kernel().interface.parameter_count())));
}

SmallVector<Value*> TileBuilder::arguments() {
  SmallVector<Value*> all = parameters();
  append_range(all, first_indices_);
  return all;
}

Table TileBuilder::add_table(Type* type, unsigned count, const Twine& name) {
  return {&add_local(*kernel().module, std::uint64_t{count} * Table::size_of(*type), Align(tuning::access_width), name),
          type};
}

Value* TileBuilder::address(const Table& table, Value* place) {
  return CreateInBoundsGEP(table.type->isIntegerTy(1) ? getInt8Ty() : table.type, table.memory,
                           CreateZExt(place, getInt64Ty(), "", /*IsNonNeg=*/true));
}

Value* TileBuilder::read(const Table& table, Value* place) {
  return table.type->isIntegerTy(1) ? CreateIsNotNull(CreateLoad(getInt8Ty(), address(table, place)))
                                    : CreateLoad(table.type, address(table, place));
}

void TileBuilder::write(const Table& table, Value* place, Value* value) {
  CreateStore(table.type->isIntegerTy(1) ? CreateZExt(value, getInt8Ty()) : value, address(table, place));
}

void TileBuilder::update(const Table& table, Value* place, AtomicRMWInst::BinOp operation, Value* operand) {
  CreateAtomicRMW(operation, address(table, place), operand, Align(4), AtomicOrdering::Monotonic);
}

void TileBuilder::barrier() { emit_barrier(*this); }

void TileBuilder::finish(function_ref<void(Kernel&)> simplify_more) {
  Module& module = *kernel().module;
  for (Function& part : make_early_inc_range(module))
    if (!part.isDeclaration() && &part != kernel().item) part.eraseFromParent();
  if (simplify_more) {
    candidate_.passes.run(*kernel().item, "sroa<modify-cfg>");
    simplify_more(kernel());
  }
  tidy(kernel(), candidate_.passes);
  candidate_.tiled.plan.local_bytes = std::int64_t(kernel().interface.groups->local_bytes = lay_out_locals(module));
}

}  // namespace lambent::compiler::gpu
