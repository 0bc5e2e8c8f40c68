#include "updates/sharing.hpp"

#include "analysis/item_memory.hpp"
#include "ir/dump.hpp"
#include "ir/shared_update.hpp"
#include "updates/ownership.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::update_kind;

// An update that the user wrote plainly, or an atomic whose result is unused.
struct Candidate {
  const LocatedAccess* where;
  std::optional<update_kind> kind;  // empty if it must be made at once
  SmallVector<Instruction*, 4> parts;
  const PlaceUpdate* plain = nullptr;
};

class Sharing {
 public:
  explicit Sharing(Kernel& kernel) : places_(kernel), interface_(kernel.interface) {
    for (Place& place : places_.places) {
      std::optional<PlaceUpdate> update = recognize_update(place, places_);
      if (update && (update->may_be_put_off() || !places_.is_fixed(place.where))) updates_.push_back(*update);
    }
  }

  void report(PlaceNamer name_of, Diagnostics& diagnostics) {
    report_running_values(places_, updates_, name_of, diagnostics);
  }

  // Takes out the updates that seem to be own, and returns their arrays. What an atomic or a shared update may reach
  // too is no one's own.
  SmallVector<unsigned> leave_own_updates() {
    SmallVector<const LocatedAccess*> shared;
    SmallVector<PlaceUpdate> own, others;
    for (const PlaceUpdate& update : updates_) {
      bool is_own = !update.place->where.arrays.empty() && all_of(update.place->stores, [&](StoreInst* store) {
        return seems_own(*store, *store->getPointerOperand(), places_);
      });
      (is_own ? own : others).push_back(update);
      if (!is_own) shared.push_back(&update.place->where);
    }
    for (const LocatedAccess& access : places_.accesses)
      if (access.writes && access.instruction().isAtomic()) shared.push_back(&access);
    for (std::size_t next = 0; next < shared.size(); ++next)
      erase_if(own, [&, other = shared[next]](const PlaceUpdate& update) {
        if (!places_.may_alias(update.place->where, *other)) return false;
        others.push_back(update);
        shared.push_back(&update.place->where);
        return true;
      });
    updates_ = std::move(others);
    SmallVector<unsigned> arrays;
    for (const PlaceUpdate& update : own)
      for (const Argument* array : update.place->where.arrays) arrays.push_back(array->getArgNo());
    return arrays;
  }

  // Returns whether the kernel has changed.
  bool rewrite() {
    std::vector<Candidate> candidates = list_candidates();
    // One that must be made at once can hold back others.
    for (bool changed = true; std::exchange(changed, false);)
      for (Candidate& candidate : candidates)
        if (candidate.kind && !may_put_off(candidate, candidates)) {
          candidate.kind.reset();
          changed = true;
        }
    for (const Candidate& candidate : candidates) {
      if (candidate.plain && candidate.plain->spans_other_writes)
        for (const Argument* array : candidate.where->arrays)
          interface_.arrays[array->getArgNo()].further_access |= detail::access_updates_alone;
      if (candidate.plain)
        rewrite_as_shared(*candidate.plain, candidate.kind.has_value());
      else if (candidate.kind)
        put_off(*cast<AtomicRMWInst>(candidate.parts[0]));
    }
    return any_of(candidates, [](const Candidate& each) { return each.plain || each.kind; });
  }

 private:
  static bool is_blind_update(const Instruction& instruction) {
    const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
    return atomic && atomic->use_empty() && !atomic->isVolatile() && kind_of(*atomic) &&
           is_contained({8, 16, 32, 64}, atomic->getType()->getScalarSizeInBits());
  }

  std::vector<Candidate> list_candidates() {
    std::vector<Candidate> candidates;
    for (const PlaceUpdate& update : updates_) {
      Candidate& added = candidates.emplace_back(Candidate{&update.place->where, std::nullopt, {}, &update});
      if (update.may_be_put_off()) added.kind = update.kind;
      append_range(added.parts, update.place->loads);
      append_range(added.parts, update.place->stores);
    }
    // An order means something only if an item can see it.
    sees_order_ = any_of(instructions(*places_.kernel.item), [&](Instruction& each) {
      if (isa<FenceInst>(each)) return true;
      return !is_blind_update(each) &&
             any_of(accesses_of(each), [&](const Access& access) { return !access.is_plain && places_.find(access); });
    });
    for (const LocatedAccess& access : places_.accesses) {
      if (!is_blind_update(access.instruction())) continue;
      auto& atomic = cast<AtomicRMWInst>(access.instruction());
      if (!sees_order_ || atomic.getOrdering() == AtomicOrdering::Monotonic)
        candidates.push_back({&access, kind_of(atomic), {&atomic}});
    }
    for (auto [number, candidate] : enumerate(candidates))
      for (const Instruction* part : candidate.parts) owners_[part] = number;
    return candidates;
  }

  bool may_put_off(const Candidate& candidate, ArrayRef<Candidate> candidates) {
    if (candidate.where->arrays.empty()) return false;
    // With several items, whoever looks at such a place races with them already.
    bool is_surely_shared =
        places_.is_fixed(*candidate.where) && places_.is_unconditional(candidate.where->instruction());
    return none_of(places_.accesses, [&](const LocatedAccess& other) {
      if (auto owner = owners_.find(&other.instruction()); owner != owners_.end()) {
        const Candidate& rival = candidates[owner->second];
        if (rival.kind == candidate.kind && other.size == candidate.where->size) return false;
      }
      if (!places_.may_alias(*candidate.where, other)) return false;
      if (sees_order_ || !other.is_plain || owners_.contains(&other.instruction())) return true;
      return !is_surely_shared && any_of(candidate.parts, [&](const Instruction* part) {
        return part->mayWriteToMemory() &&
               isPotentiallyReachable(part, &other.instruction(), nullptr, &places_.analyses.dominators,
                                      &places_.analyses.loops);
      });
    });
  }

  static void put_off(AtomicRMWInst& atomic) {
    IRBuilder<> builder(&atomic);
    Value* operand = atomic.getValOperand();
    if (atomic.getOperation() == AtomicRMWInst::Sub) operand = builder.CreateNeg(operand);
    if (atomic.getOperation() == AtomicRMWInst::FSub) operand = builder.CreateFNeg(operand);
    emit_update_of_choice(atomic, *kind_of(atomic), atomic.getPointerOperand(), operand, atomic.getOrdering());
    atomic.eraseFromParent();
  }

  Places places_;
  Interface& interface_;
  SmallVector<PlaceUpdate> updates_;
  bool sees_order_ = false;
  DenseMap<const Instruction*, std::size_t> owners_;
};

}  // namespace

std::optional<Kernel> share_updates(Kernel& kernel, PassRunner& passes, PlaceNamer name_of, Diagnostics& diagnostics) {
  if (!kernel.interface.has_independent_items() ||
      none_of(kernel.interface.arrays, [](const ArrayParameter& array) { return array.read && array.written; }))
    return std::nullopt;
  Kernel prepared = kernel.clone();
  prepare_for_places(prepared, passes);
  dump("preparing for updates", *prepared.module);
  std::optional<Kernel> fallback;
  SmallVector<unsigned> trusted;
  bool has_changed = false;
  {
    Sharing sharing(prepared);
    sharing.report(name_of, diagnostics);
    trusted = sharing.leave_own_updates();
    if (!trusted.empty()) fallback = prepared.clone();
    has_changed = sharing.rewrite();
  }
  if (fallback) Sharing(*fallback).rewrite();
  if (has_changed) kernel = std::move(prepared);
  for (unsigned array : trusted) kernel.interface.arrays[array].further_access |= detail::access_updates_own_places;
  return fallback;
}

bool needs_proof_at_launch(Kernel& kernel) {
  Interface& interface = kernel.interface;
  ItemMemory memory(kernel);
  auto is_plain_write = [](const SharedAccess& access) { return access.writes && access.is_plain; };
  bool is_needed = false;
  for (auto [number, array] : enumerate(interface.arrays)) {
    if ((array.further_access & detail::access_updates_own_places) == 0) continue;
    if (interface.dimensions == 1 && stays_in_own_part(*kernel.item->getArg(number), memory, is_plain_write))
      array.further_access &= ~detail::access_updates_own_places;
    else
      is_needed = true;
    // The patterns of containers stand under the arrays that hold them.
    if (array.kind == detail::array_kind::arena)
      for (const NestedArray& nested : interface.nested)
        if (nested.array.object < std::ssize(interface.arrays))
          interface.arrays[nested.array.object].further_access |= detail::access_updates_own_places;
  }
  return is_needed;
}

}  // namespace lambent::compiler
