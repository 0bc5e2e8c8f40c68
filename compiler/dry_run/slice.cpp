#include "dry_run/slice.hpp"

#include "analysis/item_memory.hpp"
#include "dry_run/idle_variables.hpp"
#include "dry_run/reaches.hpp"
#include "ir/dry_run.hpp"
#include "ir/local_memory.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Returns its pointer, from which something is then loaded. The second argument says whether the item has written
// there.
constexpr StringLiteral source_function = "lambent.dry_run.source";
constexpr StringLiteral stop_function = "lambent.dry_run.stop";
// These must not merge or move two unknown values, which would look like one.
constexpr StringLiteral cutting_passes =
    "sroa<modify-cfg>,instsimplify,dse,adce,simplifycfg,loop(loop-deletion),adce,simplifycfg";
// With more stores, those to one array share one record of what the item has written.
constexpr std::size_t most_separate_stores = 16;

class Slicer {
 public:
  Slicer(Kernel& kernel, ArrayTags& tags, Interface& interface, PassRunner& passes)
      : kernel_(kernel), item_(*kernel.item), tags_(tags), interface_(interface), passes_(passes) {}

  void run() {
    untag_parameters();
    forward_own_stores();
    drop_repeated_reaches(item_);
    remove_group_operations();
    remove_writes();
    item_.setMustProgress();
    cut(item_);
    remove_idle_variables(item_, [&](Function& function) { cut(function); });
    note_arrays_without_slots();
    note_arrays_reached_alike();
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(item_))))
      if (auto* call = dyn_cast<CallInst>(instruction)) lower(*call);
    ArrayTags::remove_from(item_);
    invent_local_addresses();
    for (Argument& argument : item_.args()) argument.removeAttr(Attribute::NoAlias);
  }

 private:
  // A bit for each kind of memory that an access may reach.
  enum Memory : unsigned { in_own = 1, in_arrays = 2, in_group = 4 };

  void cut(Function& function) {
    for (unsigned size = 0; size != function.getInstructionCount();) {
      size = function.getInstructionCount();
      passes_.run(function, cutting_passes);
    }
  }

  // A launch that knows the other arrays' bounds needs only the slots, and those may outlast a change to the rest.
  void note_arrays_without_slots() {
    if (none_of(interface_.nested, [](const NestedArray& each) { return each.array.mark != 0; })) return;
    auto holds_slots = [&](std::size_t number) {
      return any_of(interface_.nested,
                    [&](const NestedArray& each) { return each.array.object == std::int64_t(number); });
    };
    DenseSet<std::uint64_t> others;
    for (auto [number, array] : enumerate(interface_.arrays))
      if (!holds_slots(number)) others.insert(array.mark);

    Function& part = copy_without(others);
    for (auto [number, array] : enumerate(interface_.arrays))
      if (!holds_slots(number) && part.getArg(number)->use_empty())
        array.further_access |= detail::access_leads_to_no_slots;
    part.eraseFromParent();
  }

  // As a table that every item looks up in the same loop. One item then finds its bounds.
  void note_arrays_reached_alike() {
    if (interface_.groups || !has_loops(item_)) return;
    const auto indices_of = [&](Function& item) {
      return drop_begin(item.args(), item.arg_size() - interface_.dimensions);
    };
    SetVector<Value*> varying;
    for (Argument& index : indices_of(item_)) varying.insert(&index);
    for (std::size_t next = 0; next < varying.size(); ++next)
      for (User* user : varying[next]->users()) varying.insert(user);

    DenseSet<std::uint64_t> alike, others;
    for (CallInst* reach : reaches_of(item_)) {
      const std::optional<std::uint64_t> mark = array_mark_of(*reach);
      if (!mark) return;
      (varying.contains(reach) ? others : alike).insert(*mark);
    }
    set_subtract(alike, others);
    if (alike.empty()) return;
    // The indices may still decide whether an item gets there.
    Function& part = copy_without(others);
    if (all_of(indices_of(part), std::mem_fn(&Argument::use_empty)))
      for (ArrayParameter& array : interface_.arrays)
        if (alike.contains(array.mark)) array.further_access |= detail::access_is_reached_alike;
    part.eraseFromParent();
  }

  // What would be left of the item if no one asked about the arrays with those marks. The caller erases it.
  Function& copy_without(const DenseSet<std::uint64_t>& marks) {
    ValueToValueMapTy copies;
    Function& part = *CloneFunction(&item_, copies);
    for (CallInst* reach : reaches_of(part))
      if (std::optional<std::uint64_t> mark = array_mark_of(*reach); mark && marks.contains(*mark))
        reach->eraseFromParent();
    cut(part);
    return part;
  }

  // They may still be compared, or chosen among others. These are apart, and no program's.
  void invent_local_addresses() {
    std::uint64_t address = std::uint64_t(1) << 62;
    for (GlobalVariable& variable : kernel_.module->globals())
      if (is_local(variable))
        variable.replaceAllUsesWith(ConstantExpr::getIntToPtr(
            ConstantInt::get(Type::getInt64Ty(item_.getContext()), address += std::uint64_t(1) << 32),
            variable.getType()));
  }

  void untag_parameters() {
    for (Instruction& instruction : make_early_inc_range(instructions(item_)))
      if (is_array_tag(instruction) && !tags_[tags_.find(instruction)->array].is_nested) {
        instruction.replaceAllUsesWith(instruction.getOperand(0));
        instruction.eraseFromParent();
      }
  }

  // As in `x[i] += dx; y[i] += dy; if (x[i] > limit) ...`, where only a launch can tell that y is not x.
  void forward_own_stores() {
    passes_.run(item_, "early-cse<memssa>,instsimplify,simplifycfg,gvn,loop-simplify");
    bool reloads = any_of(instructions(item_), [](Instruction& each) {
      auto* load = dyn_cast<LoadInst>(&each);
      return load && !isa<Constant>(load->getPointerOperand()) && !is_private(accesses_of(each)[0]) &&
             any_of(load->getPointerOperand()->users(), [&](User* user) {
               return isa<StoreInst>(user) && isPotentiallyReachable(cast<StoreInst>(user), load);
             });
    });
    if (!reloads) return;
    interface_.dry_run->flags |= detail::dry_run_needs_disjoint_arrays;
    for (auto [number, array] : enumerate(interface_.arrays))
      if (array.kind != detail::array_kind::arena) item_.addParamAttr(number, Attribute::NoAlias);
    passes_.run(item_, "loop-mssa(loop-rotate,licm<no-allowspeculation>),gvn,loop-simplify");
  }

  static void replace_by_unknown(Instruction& instruction) {
    IRBuilder<> builder(&instruction);
    if (!instruction.use_empty()) instruction.replaceAllUsesWith(emit_unknown(builder, instruction.getType()));
    instruction.eraseFromParent();
  }

  void remove_group_operations() {
    for (Instruction& instruction : make_early_inc_range(instructions(item_))) {
      Builtin builtin = builtin_of(instruction);
      if (builtin == Builtin::none && !isa<FenceInst>(instruction)) continue;
      if (builtin == Builtin::barrier || builtin == Builtin::sub_group_barrier || isa<FenceInst>(instruction))
        interface_.dry_run->flags |= detail::dry_run_skips_barriers;
      IRBuilder<> builder(&instruction);
      if (builtin == Builtin::read_counter) instruction.replaceAllUsesWith(builder.getInt64(0));
      if (builtin == Builtin::sub_group_size)
        instruction.replaceAllUsesWith(builder.CreateLoad(
            instruction.getType(),
            emit_dry_run_part(builder, dry_run_state_function, offsetof(detail::dry_run_state, sub_group_size))));
      replace_by_unknown(instruction);
    }
  }

  unsigned memory_of(const Access& access, bool variables_escape) const {
    unsigned memory = 0;
    for (const Value* object : objects_of(access)) {
      const auto* call = dyn_cast<CallInst>(object);
      if (isa<AllocaInst>(object) || (call && call->getCalledOperand()->getName() == dry_run_state_function))
        memory |= in_own;
      else if (is_local(*object) || object == kernel_.record())
        memory |= in_group;
      else if (isa<Argument, GlobalVariable>(object) || is_array_tag(*object))
        memory |= in_arrays;
      else if (!isa<ConstantData>(object))
        memory |= in_arrays | (variables_escape ? in_own : 0) | (interface_.groups ? in_group : 0);
    }
    return memory;
  }

  void remove_writes() {
    bool variables_escape = !escaping_variables(item_).empty();
    SmallVector<std::pair<Access, unsigned>> accesses;
    for (const Access& access : accesses_of(item_)) accesses.emplace_back(access, memory_of(access, variables_escape));
    auto stores_to_arrays = [](const auto& each) { return each.first.writes && (each.second & in_arrays) != 0; };
    bool keeps_apart = std::size_t(count_if(accesses, stores_to_arrays)) <= most_separate_stores;
    for (const auto& each : accesses)
      if (stores_to_arrays(each))
        note_write(each.first,
                   keeps_apart ? &each.first.instruction() : getUnderlyingObject(each.first.pointer->get(), 0));

    SetVector<Instruction*> removed;
    for (auto& [access, memory] : accesses) {
      Instruction& instruction = access.instruction();
      IRBuilder<> builder(&instruction);
      if (memory == in_own) continue;
      // A store that may be to a variable can be neither made nor left out.
      if (access.writes && (memory & in_own) != 0)
        emit_marker(builder, stop_function, builder.getVoidTy(), {}, MemoryEffects::inaccessibleMemOnly());
      if (access.writes)
        removed.insert(&instruction);
      else
        guard_read(access, /*is_unreadable=*/(memory & in_group) != 0);
    }
    for (Instruction* instruction : removed) replace_by_unknown(*instruction);
  }

  // Each store keeps the bounds of all that it has written in this item. They are dead unless a needed load follows.
  void note_write(const Access& write, const Value* key) {
    auto& [begin, end] = written_[key];
    if (!begin) {
      IRBuilder<> builder(&item_.getEntryBlock().front());
      begin = builder.CreateAlloca(builder.getInt64Ty());
      end = builder.CreateAlloca(builder.getInt64Ty());
      builder.CreateStore(builder.getInt64(UINT64_MAX), begin);
      builder.CreateStore(builder.getInt64(0), end);
    }
    // After the instruction, since a copy reads before it writes.
    IRBuilder<> builder(write.instruction().getNextNode());
    Value* first = builder.CreatePtrToInt(write.pointer->get(), builder.getInt64Ty());
    auto widen = [&](Value* bound, Intrinsic::ID extreme, Value* address) {
      builder.CreateStore(
          builder.CreateBinaryIntrinsic(extreme, builder.CreateLoad(builder.getInt64Ty(), bound), address), bound);
    };
    widen(begin, Intrinsic::umin, first);
    widen(end, Intrinsic::umax, builder.CreateAdd(first, emit_length(builder, write)));
  }

  void guard_read(const Access& read, bool is_unreadable) {
    IRBuilder<> builder(&read.instruction());
    Value* first = builder.CreatePtrToInt(read.pointer->get(), builder.getInt64Ty());
    Value* last = builder.CreateAdd(first, emit_length(builder, read));
    Value* is_written = builder.getInt1(is_unreadable);
    for (auto [begin, end] : make_second_range(written_)) {
      Value* starts_before = builder.CreateICmpULT(first, builder.CreateLoad(builder.getInt64Ty(), end));
      Value* ends_after = builder.CreateICmpUGT(last, builder.CreateLoad(builder.getInt64Ty(), begin));
      is_written = builder.CreateOr(builder.CreateAnd(starts_before, ends_after), is_written);
    }
    Value* source = is_unreadable ? Constant::getNullValue(builder.getPtrTy()) : read.pointer->get();
    read.pointer->set(
        emit_marker(builder, source_function, builder.getPtrTy(), {source, is_written}, MemoryEffects::none()));
    if (auto* load = dyn_cast<LoadInst>(&read.instruction())) {
      load->setVolatile(false);
      load->setAtomic(AtomicOrdering::NotAtomic);
    }
  }

  void note_source(const Value& pointer) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
    auto note = [](ArrayParameter& array) { array.further_access |= array.read ? detail::access_gives_addresses : 0; };
    for (const Value* object : objects) {
      const auto* argument = dyn_cast<Argument>(object);
      if (is_array_tag(*object)) {
        for (unsigned nested : tags_[tags_.find(*const_cast<Value*>(object))->array].candidates)
          note(interface_.nested[nested].array);
      } else if (argument && interface_.arrays[argument->getArgNo()].kind != detail::array_kind::arena) {
        note(interface_.arrays[argument->getArgNo()]);
      } else if (!isa<Constant, AllocaInst>(object)) {
        if (!argument) for_each(interface_.arrays, note);
        for (NestedArray& nested : interface_.nested) note(nested.array);
      }
    }
  }

  void lower(CallInst& call) {
    StringRef name = call.getCalledOperand()->getName();
    bool is_source = name == source_function;
    if (!is_source && name != stop_function && !is_unknown(call)) return;
    IRBuilder<> builder(&call);
    if (Value* gives_up = is_source ? call.getOperand(1) : builder.getTrue(); gives_up != builder.getFalse()) {
      Instruction* end = SplitBlockAndInsertIfThen(gives_up, &call, /*Unreachable=*/true);
      builder.SetInsertPoint(end);
      builder.CreateStore(builder.getInt32(1), emit_dry_run_part(builder, dry_run_state_function,
                                                                 offsetof(detail::dry_run_state, has_given_up)));
      builder.CreateRetVoid();
      end->eraseFromParent();
    }
    if (is_source) note_source(*call.getOperand(0));
    if (!call.use_empty())
      call.replaceAllUsesWith(is_source ? call.getOperand(0) : Constant::getNullValue(call.getType()));
    call.eraseFromParent();
  }

  Kernel& kernel_;
  Function& item_;
  ArrayTags& tags_;
  Interface& interface_;
  PassRunner& passes_;
  MapVector<const Value*, std::pair<Value*, Value*>> written_;
};

}  // namespace

void keep_only_reaches(Kernel& kernel, ArrayTags& tags, Interface& interface, PassRunner& passes) {
  Slicer(kernel, tags, interface, passes).run();
}

}  // namespace lambent::compiler
