#include "backends/cpu/tiles/flat_rows.hpp"

#include "backends/cpu/vector/entry_values.hpp"
#include "optimize/flat_index.hpp"

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

class FlatRows final : public Tiling {
 public:
  FlatRows(Value& row_length, std::unique_ptr<Tiling> plane) : row_length_(row_length), plane_(std::move(plane)) {}

  Value* emit_test(FunctionBuilder& builder, ArrayRef<Value*> parameters, Box box) override {
    Plane plane = emit_plane(builder, parameters, box[0]);
    return builder.CreateLogicalAnd(plane.is_right, plane_->emit_test(builder, plane.parameters, plane.box));
  }

  void emit(FunctionBuilder& builder, const InstructionSet& set, ArrayRef<Value*> parameters, Box box) override {
    Plane plane = emit_plane(builder, parameters, box[0]);
    plane_->emit(builder, set, plane.parameters, plane.box);
  }

  // Only the launch knows the rows' length, so it asks for as much as a thread can have.
  detail::cpu_tiles needs() const override { return {plane_->needs().workspace_bytes, {INT64_MAX, 1, 1}}; }

  void report(Report& report) const override {
    report.emplace_back("the index is taken as two, for its quotient and its remainder");
    plane_->report(report);
  }

 private:
  struct Plane {
    SmallVector<Value*> parameters;
    std::array<FunctionBuilder::Bounds, 2> box;
    Value* is_right;
  };

  Plane emit_plane(FunctionBuilder& builder, ArrayRef<Value*> parameters, FunctionBuilder::Bounds items) const {
    EntryEvaluator evaluate(builder, parameters);
    Value* given = evaluate(&row_length_);
    Type *type = given->getType(), *index = items.last->getType();
    Value* n = builder.CreateBinaryIntrinsic(Intrinsic::smax, given, ConstantInt::get(type, shortest_row));
    Value *first = builder.CreateZExtOrTrunc(items.first, type), *last = builder.CreateZExtOrTrunc(items.last, type);
    Value *first_y = builder.CreateUDiv(first, n), *last_y = builder.CreateUDiv(last, n);

    Plane plane{to_vector(parameters),
                {{{first_y, last_y}, {ConstantInt::get(type, 0), builder.CreateSub(n, ConstantInt::get(type, 1))}}},
                nullptr};
    plane.parameters.append({n, first_y, builder.CreateURem(first, n), last_y, builder.CreateURem(last, n)});
    // The rest of the last row must fit too.
    std::uint64_t most = maxIntN(std::min(type->getIntegerBitWidth(), index->getIntegerBitWidth()));
    Value* end = builder.CreateAdd(builder.CreateZExt(items.last, builder.getInt64Ty()),
                                   builder.CreateZExt(n, builder.getInt64Ty()));
    plane.is_right = builder.CreateAnd(
        {builder.CreateICmpEQ(n, given), evaluate.is_exact(), builder.CreateICmpULE(end, builder.getInt64(most)),
         builder.CreateICmpUGT(builder.CreateSub(last_y, first_y), ConstantInt::get(type, 1))});
    return plane;
  }

  Value& row_length_;
  std::unique_ptr<Tiling> plane_;
};

}  // namespace

std::unique_ptr<Tiling> tile_flat_rows(Value& row_length, std::unique_ptr<Tiling> plane) {
  return std::make_unique<FlatRows>(row_length, std::move(plane));
}

}  // namespace lambent::compiler::cpu
