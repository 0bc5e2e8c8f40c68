#include "checked/bounds.hpp"

#include "analysis/item_memory.hpp"
#include "captures/flatten.hpp"
#include "checked/origins.hpp"
#include "extract/faults.hpp"
#include "extract/subscripts.hpp"
#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"

#include <llvm/IR/MDBuilder.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral of_parameter_kind = "lambent.of-parameter";

struct Guard {
  Instruction* before;
  Value* is_inside;
  Value* site;
  Value* position;
  Value* size;
  bool is_of_parameter = false;
};

std::string verb_for(const Access& access) { return access.writes ? "wrote " : "read "; }

// Copying a struct may copy padding, or members that were never set. SROA names the pieces that it cuts a copy into.
bool only_copies(const Access& access) {
  Instruction& instruction = access.instruction();
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    return getUnderlyingObject(copy->getRawDest())->getName().contains(".sroa.");
  return instruction.getName().contains(".copyload") &&
         all_of(instruction.users(), IsaPred<StoreInst, PHINode, SelectInst>);
}

class BoundsChecker {
 public:
  BoundsChecker(Kernel& kernel, ArrayTags& tags, CheckedSites& sites)
      : kernel_(kernel), tags_(tags), sites_(sites), origins_(*kernel.item, tags) {}

  std::vector<CheckedAccess> run() {
    Function& item = *kernel_.item;
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(item)))) {
      if (builtin_of(*instruction) == Builtin::subscript) check(Subscript{*cast<CallInst>(instruction)});
      for (const Access& access : accesses_of(*instruction)) check(access);
      if (instruction->isIntDivRem() && instruction->getType()->isIntegerTy()) check_division(*instruction);
    }
    branch_at_guards();
    for (CallInst* subscript : calls_of(Builtin::subscript, item)) subscript->eraseFromParent();
    return std::move(shared_);
  }

 private:
  // The site for whichever of `starts` is the array at run time.
  Value* choose_site(IRBuilder<>& builder, ArrayRef<Value*> starts, Value& pointer,
                     function_ref<Value*(const KnownArray&)> site_for) {
    if (starts.empty()) return site_for({"an array"});
    Value* actual = starts.size() > 1 ? origins_.origin_of(pointer, builder).array : nullptr;
    Value* site = nullptr;
    for (Value* start : starts) {
      unsigned array = tags_.find(*start)->array;
      Value* own = site_for(tags_[array]);
      site = site ? builder.CreateSelect(builder.CreateICmpEQ(actual, builder.getInt32(array)), own, site) : own;
    }
    return site;
  }

  void check(const Subscript& subscript) {
    // The check of the access itself says the same.
    if (std::optional<Element> element = origins_.element_at(*subscript.element(), 1);
        element && element->index == subscript.index() && element->array.count == subscript.size() &&
        !subscript.is_of_array())
      return;
    IRBuilder<> builder(&subscript.call);
    std::optional<Access> access = subscript.access();
    auto site_for = [&](const KnownArray& array) {
      std::string name =
          subscript.member_name().empty() ? array.name + subscript.path() : subscript.member_name().str();
      return sites_.add(subscript.call, (access ? verb_for(*access) : "indexed ") + name,
                        {1, subscript.dimension(), 0});
    };
    Value* site = choose_site(builder, origins_.arrays_of(*subscript.element()), *subscript.element(), site_for);
    Value* is_inside =
        builder.CreateICmp(access ? CmpInst::ICMP_ULT : CmpInst::ICMP_ULE, subscript.index(), subscript.size());
    guards_.push_back({&subscript.call, is_inside, site, subscript.index(), subscript.size()});
  }

  void check_division(Instruction& division) {
    IRBuilder<> builder(&division);
    auto guard = [&](Value* is_valid, const char* what) {
      if (is_valid != builder.getTrue())
        guards_.push_back(
            {&division, is_valid, sites_.add(division, what, {}), builder.getInt64(0), builder.getInt64(0)});
    };
    Value* divisor = division.getOperand(1);
    guard(builder.CreateIsNotNull(divisor), "divided an integer by zero");
    Value* keeps_sign = builder.CreateICmpNE(divisor, Constant::getAllOnesValue(divisor->getType()));
    if (!is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode()) || keeps_sign == builder.getTrue())
      return;
    Value* lowest = builder.getInt(APInt::getSignedMinValue(divisor->getType()->getIntegerBitWidth()));
    guard(builder.CreateOr(keeps_sign, builder.CreateICmpNE(division.getOperand(0), lowest)),
          "divided the lowest integer of its type by -1, which overflows");
  }

  void check(const Access& access) {
    Value& pointer = *access.pointer->get();
    if (const Value* object = getUnderlyingObject(&pointer, 0); object == kernel_.record() || is_dynamic_local(*object))
      return;
    IRBuilder<> builder(&access.instruction());
    SmallVector<Value*, 2> starts = origins_.arrays_of(pointer);
    std::optional<Element> element = access.size ? origins_.element_at(pointer, *access.size) : std::nullopt;
    Guard guard{&access.instruction(), builder.getTrue(), nullptr, builder.getInt64(0), nullptr};
    if (element) {
      guard.position = element->index;
      guard.size = element->array.count;
      guard.is_inside = builder.CreateICmpULT(guard.position, guard.size);
    } else if (!starts.empty()) {
      Origin origin = origins_.origin_of(pointer, builder);
      guard.position = origin.offset;
      guard.size = origin.bytes;
      guard.is_inside = fits(builder, access, origin);
    }
    auto has_size = [&](Value* start) { return tags_[tags_.find(*start)->array].has_size; };
    if (follows_from_subscripts(access) || !all_of(starts, has_size)) guard.is_inside = builder.getTrue();
    bool is_shared = !is_private(access);
    if (guard.is_inside == builder.getTrue() && !is_shared) return;

    guard.site = choose_site(builder, starts, pointer, [&](const KnownArray& array) {
      return add_site(access, array, element ? 1 : array.element_size, dyn_cast<ConstantInt>(guard.position));
    });
    guard.is_of_parameter = starts.size() == 1 && tags_[tags_.find(*starts[0])->array].is_parameter;
    if (guard.is_inside != builder.getTrue()) guards_.push_back(guard);
    if (is_shared) shared_.push_back({access, guard.site, guard.position});
  }

  // `offset` is null unless it is a constant.
  Value* add_site(const Access& access, const KnownArray& array, std::int64_t unit, const ConstantInt* offset) {
    std::string member;
    if (offset && access.size && array.name_member)
      member = array.name_member({offset->getSExtValue(), offset->getSExtValue() + *access.size});
    bool stores_true = access.size == 1 && access.stored && PatternMatch::match(access.stored, PatternMatch::m_One());
    std::uint32_t flags = 0;
    for (auto [flag, holds] : {std::pair{detail::site_reads, access.reads},
                               {detail::site_writes, access.writes},
                               {detail::site_is_atomic, access.is_atomic()},
                               {detail::site_only_copies, only_copies(access)},
                               {detail::site_is_read_only, array.is_read_only},
                               {detail::site_sets_flag, stores_true && offset && array.is_parameter},
                               {detail::site_has_no_index, !member.empty()}})
      if (holds) flags |= flag;
    return sites_.add(access.instruction(), verb_for(access) + (member.empty() ? array.name : member),
                      {unit, -1, flags});
  }

  bool follows_from_subscripts(const Access& access) {
    auto reach = furthest_reach(*access.pointer->get(), kernel_.item->getDataLayout());
    std::optional<ArrayTags::Tag> tag = reach && access.size ? tags_.find(*reach->first) : std::nullopt;
    auto* count = tag ? dyn_cast<ConstantInt>(tag->count) : nullptr;
    return count && reach->second + *access.size <= count->getSExtValue() * tags_[tag->array].element_size;
  }

  static Value* fits(IRBuilder<>& builder, const Access& access, const Origin& origin) {
    Value* length = emit_length(builder, access);
    Value* places = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, origin.bytes,
                                                  builder.CreateSub(length, builder.getInt64(1)));
    return builder.CreateOr(builder.CreateICmpULT(origin.offset, places), builder.CreateIsNull(length));
  }

  void branch_at_guards() {
    if (guards_.empty()) return;
    // Variables must stay in the first block.
    BasicBlock& entry = kernel_.item->getEntryBlock();
    for (Instruction& instruction : make_early_inc_range(drop_begin(entry)))
      if (isa<AllocaInst>(instruction)) instruction.moveBefore(&entry.front());

    FaultExit exit = add_fault_exit(*kernel_.item, kernel_.record(), global_indices(kernel_));
    IRBuilder<> builder(exit.site);
    PHINode* position = builder.CreatePHI(builder.getInt64Ty(), guards_.size(), "bad_position");
    PHINode* size = builder.CreatePHI(builder.getInt64Ty(), guards_.size(), "bad_size");
    builder.SetInsertPoint(exit.end_of_description);
    std::uint64_t start = detail::bounds_record_offset(!kernel_.interface.prints.empty());
    auto store = [&](Value* value, std::size_t offset) {
      builder.CreateStore(value, builder.CreatePtrAdd(kernel_.record(), builder.getInt64(start + offset)));
    };
    store(position, offsetof(detail::bounds_record, position));
    store(size, offsetof(detail::bounds_record, size));

    MDNode* likely = MDBuilder(entry.getContext()).createLikelyBranchWeights();
    // From the last, because a split moves all that follows it.
    for (const Guard& guard : reverse(guards_)) {
      BasicBlock* head = guard.before->getParent();
      BranchInst* branch =
          BranchInst::Create(head->splitBasicBlock(guard.before, "inside"), exit.site->getParent(), guard.is_inside);
      ReplaceInstWithInst(head->getTerminator(), branch);
      branch->setMetadata(LLVMContext::MD_prof, likely);
      if (guard.is_of_parameter) branch->setMetadata(of_parameter_kind, MDNode::get(entry.getContext(), {}));
      exit.site->addIncoming(guard.site, head);
      position->addIncoming(guard.position, head);
      size->addIncoming(guard.size, head);
    }
  }

  Kernel& kernel_;
  ArrayTags& tags_;
  CheckedSites& sites_;
  Origins origins_;
  std::vector<Guard> guards_;
  std::vector<CheckedAccess> shared_;
};

}  // namespace

std::vector<CheckedAccess> check_bounds(Kernel& kernel, ArrayTags& tags, CheckedSites& sites) {
  return BoundsChecker(kernel, tags, sites).run();
}

void assume_parameters_in_bounds(Function& item) {
  for (BasicBlock& block : item)
    if (block.getTerminator()->getMetadata(of_parameter_kind))
      cast<BranchInst>(block.getTerminator())->setCondition(ConstantInt::getTrue(item.getContext()));
}

}  // namespace lambent::compiler
