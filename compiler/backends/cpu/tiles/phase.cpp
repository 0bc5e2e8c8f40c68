#include "backends/cpu/tiles/phase.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

Function& declare_phase(Function& item, StringRef name) {
  IRBuilder<> types(item.getContext());
  SmallVector<Type*> all(item.getFunctionType()->params());
  all.append(Phase::first_step, types.getPtrTy());
  all.append(Phase::parameters - Phase::first_step, types.getInt64Ty());
  return *Function::Create(FunctionType::get(item.getReturnType(), all, false), Function::InternalLinkage, name,
                           item.getParent());
}

Value* advanced(IRBuilder<>& builder, Value* index, Value* distance, bool is_signed) {
  Value* narrow = builder.CreateTrunc(distance, index->getType(), "", /*IsNUW=*/true, is_signed);
  return builder.CreateAdd(index, narrow, "index", /*HasNUW=*/true, is_signed);
}

}  // namespace

Phase::Phase(const TiledItem& item, Axes axes, StringRef name)
    : IRBuilder<>(item.function->getContext()), item_(item), function_(declare_phase(*item.function, name)) {
  SetInsertPoint(BasicBlock::Create(Context, "start", &function_));
  for (auto [original, argument] : zip(item.function->args(), function_.args())) copies_[&original] = &argument;
  for (auto [dimension, place] : {std::pair(axes.down, row), std::pair(std::optional(axes.across), column)}) {
    if (!dimension) continue;
    Argument* index = item.function->getArg(item.function->arg_size() - item.dimensions + *dimension);
    copies_[index] = advanced(*this, copy_of(index), get(place), index->getRange().has_value());
  }
}

void Phase::copy_item() {
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(&function_, item_.function, copies_, CloneFunctionChangeType::LocalChangesOnly, returns);
  BasicBlock& body = copy_of(item_.function->getEntryBlock());
  CreateBr(&body);
  for (Instruction& variable : make_early_inc_range(body))
    if (isa<AllocaInst>(variable)) variable.moveBefore(&function_.getEntryBlock().front());
}

Value* Phase::copy_of(Value* original) const { return isa<Constant>(original) ? original : &*copies_.lookup(original); }

std::unique_ptr<Row> Phase::finish(Parameter along) {
  item_.passes->run(function_, "simplifycfg,adce,simplifycfg");
  return std::make_unique<Row>(function_, shapes_along(function_, parameters - along), *item_.passes);
}

SmallVector<Value*> Tile::arguments(Value* row, Value* column, Value* destination) const {
  SmallVector<Value*> all = corner;
  all.append({workspace, destination ? destination : workspace, first_step, steps, row, column});
  return all;
}

void Tile::emit_line(Row& phase, Value* count, Row::ArgumentsAt arguments_at) const {
  phase.emit(builder, set, {builder.getInt64(0), builder.CreateSub(count, builder.getInt64(1))}, arguments_at);
}

void Tile::emit_all(Row& phase) const {
  builder.emit_steps(builder.getInt64(0), rows, 1, [&](Value* row) {
    emit_line(phase, columns, [&](Value* column) { return arguments(row, column); });
  });
}

void emit_tiles(FunctionBuilder& builder, const InstructionSet& set, ArrayRef<Value*> parameters, Tiling::Box box,
                Axes axes, const detail::cpu_tiles& size, function_ref<void(Tile&)> body) {
  Tile tile{builder, set, to_vector(parameters), builder.workspace(), builder.getInt64(1), builder.getInt64(1)};
  tile.corner.resize(parameters.size() + box.size());
  SmallVector<unsigned, 3> order;
  for (unsigned dimension : seq<unsigned>(box.size()))
    if (dimension != axes.down && dimension != axes.across) order.push_back(dimension);
  if (axes.down) order.push_back(*axes.down);
  order.push_back(axes.across);

  std::function<void(ArrayRef<unsigned>)> descend = [&](ArrayRef<unsigned> left) {
    if (left.empty()) return body(tile);
    unsigned dimension = left.front();
    builder.emit_pieces(builder.emit_length(box[dimension]), builder.getInt64(size.extents[dimension]),
                        [&](Value* first, Value* count) {
                          tile.corner[parameters.size() + dimension] = builder.emit_index(box[dimension], first);
                          if (dimension == axes.down) tile.rows = count;
                          if (dimension == axes.across) tile.columns = count;
                          descend(left.drop_front());
                        });
  };
  descend(order);
}

}  // namespace lambent::compiler::cpu
