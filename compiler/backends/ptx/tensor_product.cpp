#include "backends/ptx/tensor_product.hpp"

#include "analysis/strides.hpp"
#include "backends/gpu/lockstep.hpp"
#include "backends/gpu/tuning.hpp"
#include "ir/builtins.hpp"
#include "ir/embedded.hpp"
#include "ir/item_copy.hpp"
#include "ir/target.hpp"
#include "optimize/derived_kernels.hpp"
#include "optimize/straight_code.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/FormatVariadic.h>

LAMBENT_EMBED(lambent_tensor_product_bitcode, LAMBENT_TENSOR_PRODUCT_BITCODE)

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;
namespace tensor = detail::tensor;

constexpr unsigned local_address_space = 3;
// A lane has 8 sums in each of two rows of a piece.
constexpr unsigned sums_in_row = 8, sums_of_lane = 16;

class Assembler {
 public:
  Assembler(std::vector<Kernel> parts, const ProductPlan& plan, Level level, PassRunner& passes)
      : plan_(plan),
        level_(level),
        piece_(tensor::pieces_for(plan.format, level == Level::sm_90)),
        passes_(passes),
        own_values_end_(parts.back().interface.arrays.size() + parts.back().interface.values.size()),
        kernel_(with_more_parameters(parts.back(), {}, SmallVector<std::string>(tensor::value_count, "launch"))) {
    take_last_step();
    for (unsigned side : {0, 1}) take_factor(std::move(parts[plan.factor_of(side)]), side);
  }

  Kernel assemble() {
    inline_library_kernel();
    replace("lambent_format", [&](StructuredBuilder& b, CallInst&) { return b.getInt32(plan_.format); });
    replace("lambent_finish_run", [&](StructuredBuilder& b, CallInst&) { return b.getInt32(run_); });
    replace("lambent_runs_along_terms", [&](StructuredBuilder& b, CallInst& call) {
      return b.getInt1(plan_.sides[first_of(call)].runs_along_terms);
    });
    replace("lambent_only_loads",
            [&](StructuredBuilder& b, CallInst& call) { return b.getInt1(plan_.sides[first_of(call)].array >= 0); });
    replace("lambent_value", [&](StructuredBuilder&, CallInst& call) { return added(first_of(call)); });
    replace("lambent_maps", [&](StructuredBuilder& b, CallInst&) { return address_of_maps(b); });
    passes_.run(*kernel_.item, "sccp,simplifycfg,early-cse");
    replace("lambent_element", [&](StructuredBuilder& b, CallInst& call) { return element(b, call); });
    replace("lambent_finish", [&](StructuredBuilder& b, CallInst& call) { return finish(b, call), nullptr; });
    replace("lambent_prefetch", [&](StructuredBuilder& b, CallInst& call) { return prefetch(b, call), nullptr; });
    replace("lambent_start_product",
            [&](StructuredBuilder& b, CallInst& call) { return start_product(b, call), nullptr; });
    for (Function* part : {factors_[0], factors_[1], last_step_}) part->eraseFromParent();
    passes_.run(*kernel_.item, "sroa<modify-cfg>,early-cse,instsimplify,simplifycfg");
    return std::move(kernel_);
  }

 private:
  static unsigned first_of(const CallInst& call) { return cast<ConstantInt>(call.getArgOperand(0))->getZExtValue(); }
  Value* added(unsigned which) const { return kernel_.item->getArg(own_values_end_ + which); }

  // It takes the sum after its indices.
  void take_last_step() {
    Function* old = kernel_.item;
    ValueToValueMapTy copies;
    last_step_ = &copy_item(*old, {Type::getInt64Ty(old->getContext())}, copies);
    replace_calls(Builtin::ends_sum, *last_step_, [&](CallInst&) { return last_step_->getArg(old->arg_size()); });
    unsigned widest = 2;
    for (const Instruction& store : instructions(*last_step_))
      if (isa<StoreInst>(store)) widest = std::max(widest, store.getOperand(0)->getType()->getScalarSizeInBits() / 8);
    run_ = bit_floor(std::max(gpu::tuning::access_width / widest, 2U));
    start_over_groups(kernel_, 1);
    old->eraseFromParent();
  }

  // It stores the element through a last argument.
  void take_factor(Kernel factor, unsigned side) {
    ValueToValueMapTy copies;
    Function& copy = copy_item(*factor.item, /*pointers=*/1, copies);
    replace_calls(Builtin::ends_factor, copy, [&](CallInst& end) {
      IRBuilder<>(&end).CreateStore(end.getArgOperand(1), copy.getArg(copy.arg_size() - 1));
      return nullptr;
    });
    factor.item->eraseFromParent();
    copy.setLinkage(Function::ExternalLinkage);
    std::string name = formatv("lambent.factor.{0}", side);
    copy.setName(name);
    Linker::linkModules(*kernel_.module, std::move(factor.module));
    factors_[side] = kernel_.module->getFunction(name);
  }

  void inline_library_kernel() {
    Module& module = *kernel_.module;
    kernel_.interface.groups->extent[0] = tensor::threads;
    std::string name = formatv("lambent_product_{0}_{1}", size_of(plan_.format), unsigned(level_));
    IRBuilder<> builder(kernel_.item->getEntryBlock().getTerminator());
    emit_keep_resident(builder, 1);
    builder.CreateCall(module.getOrInsertFunction(name, builder.getVoidTy()));
    std::unique_ptr<Module> library =
        cantFail(getLazyBitcodeModule(lambent_tensor_product_bitcode(), module.getContext()));
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded);
    inline_everywhere(*module.getFunction(name));
  }

  void replace(StringRef hook, function_ref<Value*(StructuredBuilder&, CallInst&)> emit) {
    Function* declaration = kernel_.module->getFunction(hook);
    if (!declaration) return;
    for (User* user : to_vector(declaration->users())) {
      auto* call = cast<CallInst>(user);
      StructuredBuilder builder(call);
      if (Value* result = emit(builder, *call)) call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }

  // By name, since LLVM would copy a parameter whose address is taken.
  Value* address_of_maps(StructuredBuilder& b) const {
    std::string text =
        formatv("cvta.param.u64 $0, {0}_param_{1};", kernel_.interface.name, kernel_.interface.parameter_count());
    return b.CreateCall(InlineAsm::get(FunctionType::get(b.getInt64Ty(), false), text, "=l", /*hasSideEffects=*/false));
  }

  // The user's index for a line of that side.
  Value* index_for(StructuredBuilder& b, unsigned side, Value* line, Type* type) const {
    if (plan_.factor_of(side) == 0)
      line = b.CreateAdd(b.CreateTrunc(added(tensor::first_row), line->getType()), line, "", true, true);
    return b.CreateSExtOrTrunc(line, type);
  }

  Value* element(StructuredBuilder& b, const CallInst& call) {
    Function& factor = *factors_[first_of(call)];
    SmallVector<Value*> arguments;
    for (unsigned number : seq(kernel_.interface.parameter_count()))
      if (number < own_values_end_ || number >= own_values_end_ + tensor::value_count)
        arguments.push_back(kernel_.item->getArg(number));
    arguments.push_back(
        index_for(b, first_of(call), call.getArgOperand(1), factor.getArg(arguments.size())->getType()));
    arguments.push_back(b.CreateSExtOrTrunc(call.getArgOperand(2), factor.getArg(arguments.size())->getType()));
    AllocaInst* result = b.variable(b.getInt64(0), "element");
    arguments.push_back(result);
    b.run_inline(factor, arguments);
    return b.get(result);
  }

  // From a lane's first sum in a piece to one of the others.
  Value* distance_of(StructuredBuilder& b, unsigned side, Value* sum) const {
    if (side == tensor::rows)
      return b.CreateMul(b.CreateUDiv(sum, b.getInt32(sums_in_row)), b.getInt32(piece_.rows() / 2));
    return b.CreateOr(b.CreateMul(b.CreateAnd(sum, sums_in_row - run_), b.getInt32(piece_.lanes_in_row)),
                      b.CreateAnd(sum, run_ - 1));
  }

  // Whether it can be computed for any indices, with no load and no sum.
  bool is_known_ahead(const Value* value, unsigned depth = 16) const {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return value != last_step_->getArg(last_step_->arg_size() - 1);
    return depth > 0 && !instruction->mayReadFromMemory() && isSafeToSpeculativelyExecute(instruction) &&
           all_of(instruction->operands(), [&](const Value* each) { return is_known_ahead(each, depth - 1); });
  }

  // What only the row or only the column selects is in the cache anyway. A prefetch takes any address.
  void prefetch(StructuredBuilder& b, const CallInst& call) {
    unsigned parameters = kernel_.interface.parameter_count();
    Strides down(*last_step_, last_step_->getArg(parameters)), across(*last_step_, last_step_->getArg(parameters + 1));
    for (unsigned sum = 0; sum < sums_of_lane; sum += run_) {
      Recomputation ahead(b, [&](Value* value, Recomputation&) -> Value* {
        const auto* argument = dyn_cast<Argument>(value);
        if (!argument || argument->getArgNo() < parameters)
          return argument ? kernel_.item->getArg(argument->getArgNo()) : nullptr;
        unsigned side = plan_.factor_of(argument->getArgNo() - parameters);
        return index_for(b, side, b.CreateAdd(call.getArgOperand(side), distance_of(b, side, b.getInt32(sum))),
                         value->getType());
      });
      for (Instruction& load : instructions(*last_step_)) {
        if (!isa<LoadInst>(load) || down.stays(load) || across.stays(load) || !is_known_ahead(load.getOperand(0)))
          continue;
        auto* type = FunctionType::get(b.getVoidTy(), b.getPtrTy(), false);
        b.CreateCall(InlineAsm::get(type, "prefetch.L2 [$0];", "l", /*hasSideEffects=*/true),
                     b.CreateFreeze(ahead(load.getOperand(0))));
      }
    }
  }

  // As many sums together as the code's size allows, so that their loads are under way at once and their stores merge.
  void finish(StructuredBuilder& b, const CallInst& call) {
    unsigned parameters = kernel_.interface.parameter_count(), sum_size = sum_size_of(plan_.format);
    gpu::Lockstep lockstep(*last_step_, {parameters, parameters + 1, parameters + 2});
    unsigned count = sums_of_lane;
    while (count > 1 && count * lockstep.cost_of_lane() > gpu::tuning::max_lockstep_cost) count /= 2;
    auto plus = [&](Value* first, Value* second) { return b.CreateAdd(first, second, "", true, true); };
    auto distance = [&](unsigned side, Value* sum) { return distance_of(b, side, sum); };
    auto take_round = [&](Value* round) {
      Value* first = b.CreateMul(round, b.getInt32(count));
      auto line_of = [&](unsigned side, Value* lane) {
        return plus(plus(call.getArgOperand(side), distance(side, first)), distance(side, lane));
      };
      auto exists = [&](Value* lane) {
        auto is_inside = [&](unsigned side) {
          return b.CreateICmpSLT(line_of(side, lane), b.CreateTrunc(added(tensor::lines + side), b.getInt32Ty()));
        };
        return b.CreateAnd(is_inside(tensor::rows), is_inside(tensor::columns));
      };
      Type* sum = b.getIntNTy(8 * sum_size);
      auto address_of = [&](Value* lane) {
        Value* address = b.CreateIntToPtr(call.getArgOperand(2), b.getPtrTy(local_address_space));
        for (Value* each : {first, lane}) {
          Value* column = distance(tensor::columns, each);
          Value* gaps = b.CreateMul(b.CreateUDiv(column, b.getInt32(32)), b.getInt32(piece_.place_of(0, 32) - 32));
          Value* rows = b.CreateMul(distance(tensor::rows, each), b.getInt32(piece_.place_of(1, 0)));
          address = b.CreateInBoundsGEP(sum, address, plus(rows, plus(column, gaps)));
        }
        return address;
      };
      // Volatile, or each would be put off until its use, and waited for there.
      unsigned together = std::min({run_, count, gpu::tuning::access_width / sum_size});
      auto loaded = map_to_vector(seq(count / together), [&](unsigned number) {
        return b.CreateAlignedLoad(FixedVectorType::get(sum, together), address_of(b.getInt32(number * together)),
                                   Align(together * sum_size), /*isVolatile=*/true);
      });
      auto sum_of = [&](Value* lane) {
        const auto* known = dyn_cast<ConstantInt>(lane);
        return b.CreateZExt(
            known ? b.CreateExtractElement(loaded[known->getZExtValue() / together], known->getZExtValue() % together)
                  : b.CreateLoad(sum, address_of(lane)),
            b.getInt64Ty());
      };
      SmallVector<Value*> arguments(
          make_pointer_range(make_range(kernel_.item->arg_begin(), kernel_.item->arg_begin() + parameters)));
      arguments.resize(last_step_->arg_size());
      lockstep.emit(b, {count, arguments, exists, [&](unsigned argument, Value* lane) {
                          if (argument == parameters + 2) return sum_of(lane);
                          unsigned side = plan_.factor_of(argument - parameters);
                          return index_for(b, side, line_of(side, lane), last_step_->getArg(argument)->getType());
                        }});
    };
    count == sums_of_lane ? take_round(b.getInt32(0)) : b.repeat(b.getInt32(sums_of_lane / count), 1, take_round);
  }

  // Here, since C++ cannot write an instruction for any number of operands.
  void start_product(StructuredBuilder& b, const CallInst& call) {
    bool has_bytes = plan_.format == tensor::bytes;
    unsigned width = cast<ConstantInt>(call.getArgOperand(1))->getZExtValue(), count = width / 2;
    Type* sum = has_bytes ? b.getInt32Ty() : b.getFloatTy();
    SmallVector<Value*> operands{call.getArgOperand(2), call.getArgOperand(3)};
    SmallVector<std::string> names, results, ties;
    auto place_of = [&](unsigned number) { return b.CreateConstInBoundsGEP1_32(sum, call.getArgOperand(0), number); };
    for (unsigned number : seq(count)) {
      operands.push_back(b.CreateLoad(sum, place_of(number)));
      names.push_back("$" + utostr(number));
      results.emplace_back(has_bytes ? "=r" : "=f");
      ties.push_back(utostr(number));
    }
    StringRef types = has_bytes                        ? "k32.s32.s8.s8"
                      : plan_.format == tensor::halves ? "k16.f32.f16.f16"
                                                       : "k16.f32.bf16.bf16";
    std::string manner = has_bytes ? ""
                                   : formatv(", 1, 1, {0}, {1}", int(!plan_.sides[0].runs_along_terms),
                                             int(!plan_.sides[1].runs_along_terms))
                                         .str();
    std::string text = formatv("wgmma.mma_async.sync.aligned.m64n{0}{1} {2}, ${3}, ${4}, 1{5};", width, types,
                               "{" + join(names, ", ") + "}", count, count + 1, manner);
    auto* type = FunctionType::get(StructType::get(b.getContext(), SmallVector<Type*>(count, sum)),
                                   map_to_vector(operands, std::mem_fn(&Value::getType)), false);
    CallInst* product = b.CreateCall(
        InlineAsm::get(type, text, join(results, ",") + ",l,l," + join(ties, ","), /*hasSideEffects=*/true), operands);
    product->setConvergent();
    for (unsigned number : seq(count)) b.CreateStore(b.CreateExtractValue(product, number), place_of(number));
  }

  const ProductPlan& plan_;
  Level level_;
  tensor::piece_shape piece_;
  PassRunner& passes_;
  unsigned own_values_end_;
  Kernel kernel_;
  std::array<Function*, 2> factors_ = {};  // for each side
  Function* last_step_ = nullptr;
  unsigned run_ = 0;
};

}  // namespace

Kernel assemble_tensor_product(std::vector<Kernel> parts, const ProductPlan& plan, Level level, PassRunner& passes) {
  for (Kernel& factor : drop_end(parts)) straighten(*factor.item);
  for (Kernel& part : parts)
    if (choose_code_for(level, *part.item)) passes.run(*part.item, "combine,adce,simplifycfg");
  return Assembler(std::move(parts), plan, level, passes).assemble();
}

}  // namespace lambent::compiler::ptx
