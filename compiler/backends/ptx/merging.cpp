#include "backends/ptx/merging.hpp"

#include "backends/ptx/hoisting.hpp"
#include "backends/ptx/tuning.hpp"
#include "ir/access.hpp"
#include "ir/loop_analyses.hpp"
#include "optimize/straight_code.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

constexpr unsigned word_bytes = 4;

unsigned size_of(const Instruction* access) { return size_of_access(*access); }

GuardedAddress guarded_address_of(Instruction* access) {
  return look_through_guard(getLoadStorePointerOperand(access));
}

// Accesses that cover `bytes` bytes without a gap, in the order of their addresses.
struct Run {
  SmallVector<Instruction*, 4> members;
  unsigned bytes = 0;
  Value* tested = nullptr;  // an address whose alignment gives the run's
  bool may_wrap = false;    // a narrow index, and then there is a gap after all

  Value* address() const { return getLoadStorePointerOperand(members.front()); }
  Type* words() const { return FixedVectorType::get(Type::getInt32Ty(tested->getContext()), bytes / word_bytes); }
};

// Loads, or stores, that can all be made at `place`.
struct Cluster {
  std::vector<Run> runs;
  Instruction* place = nullptr;
};

// Takes constants out of narrow indices, as if those could not wrap.
class Unwrapper : public SCEVRewriteVisitor<Unwrapper> {
 public:
  using SCEVRewriteVisitor::SCEVRewriteVisitor;

  const SCEV* visitSignExtendExpr(const SCEVSignExtendExpr* index) { return unwrap(index); }
  const SCEV* visitZeroExtendExpr(const SCEVZeroExtendExpr* index) { return unwrap(index); }

 private:
  const SCEV* constant_in(const SCEV* sum) {
    if (isa<SCEVAddRecExpr>(sum)) return constant_in(sum->operands()[0]);
    if (!isa<SCEVAddExpr>(sum)) return isa<SCEVConstant>(sum) ? sum : SE.getZero(sum->getType());
    auto parts = map_to_vector(sum->operands(), [&](const SCEV* each) { return constant_in(each); });
    return SE.getAddExpr(parts);
  }

  const SCEV* unwrap(const SCEVCastExpr* index) {
    const SCEV *narrow = index->getOperand(), *constant = constant_in(narrow);
    if (narrow->getType()->getIntegerBitWidth() != 32) return index;
    // Either extension serves, since only real addresses are used.
    return SE.getAddExpr(SE.getSignExtendExpr(constant, index->getType()),
                         SE.getSignExtendExpr(SE.getMinusSCEV(narrow, constant), index->getType()));
  }
};

class Finder {
 public:
  Finder(Function& entry, bool tests_each_address) : analyses_(entry), tests_each_address_(tests_each_address) {
    for (BasicBlock& block : entry) {
      for (Instruction* instruction : to_vector(make_pointer_range(block))) visit(*instruction);
      close();
    }
  }

  std::vector<Cluster> clusters;

 private:
  // Accesses whose addresses differ by constants, by their distance from the first.
  struct Family {
    const SCEV* origin;
    Value* condition;
    std::map<std::int64_t, Instruction*> members;
  };

  const SCEV* address_of(Instruction* access) {
    return analyses_.evolution.getSCEV(guarded_address_of(access).address);
  }

  Value* array_of(Instruction* access) {
    const auto* base = dyn_cast<SCEVUnknown>(analyses_.evolution.getPointerBase(address_of(access)));
    return base ? dyn_cast<Argument>(base->getValue()->stripPointerCasts()) : nullptr;
  }

  bool is_candidate(Instruction& access) {
    Type* type = getLoadStoreType(&access);
    unsigned bits = type->isVectorTy() ? 0 : type->getPrimitiveSizeInBits();
    return bits >= 8 && bits <= 64 && isPowerOf2_32(bits) && array_of(&access);
  }

  void visit(Instruction& instruction) {
    Value* pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer || instruction.isAtomic() || instruction.isVolatile()) {
      if (instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects()) close();
      return;
    }
    if (isa<AllocaInst, GlobalVariable>(getUnderlyingObject(pointer, /*MaxLookup=*/0))) return;
    bool is_store = isa<StoreInst>(instruction);
    if (place_ && is_store != isa<StoreInst>(place_)) close();
    if (!is_candidate(instruction)) {
      if (is_store) close();
      return;
    }
    if (add(instruction)) return;
    close();
    add(instruction);
  }

  // Loads move up to the first. Stores move down to the last, so none may touch the bytes of another.
  bool add(Instruction& access) {
    bool is_store = isa<StoreInst>(access);
    if (!is_store && place_ && !hoist(getLoadStorePointerOperand(&access), place_)) return false;
    const SCEV* address = address_of(&access);
    if (tests_each_address_) address = Unwrapper(analyses_.evolution).visit(address);
    Value* condition = guarded_address_of(&access).condition;
    auto distance_from = [&](const Family& family) {
      return family.condition == condition
                 ? dyn_cast<SCEVConstant>(analyses_.evolution.getMinusSCEV(address, family.origin))
                 : nullptr;
    };
    auto family = find_if(families_, distance_from);
    if (family == families_.end()) {
      if (is_store && place_) return false;
      family = families_.insert(family, {address, condition, {}});
    }
    std::int64_t offset = distance_from(*family)->getAPInt().getSExtValue();
    if (is_store && any_of(family->members, [&](const auto& member) {
          return member.first < offset + size_of(&access) && offset < member.first + size_of(member.second);
        }))
      return false;
    family->members.emplace(offset, &access);
    if (is_store || !place_) place_ = &access;
    return true;
  }

  // The widest that starts at `offset`. It has no members if there is none worth making.
  Run run_at(const Family& family, std::int64_t offset) {
    Instruction* first = family.members.at(offset);
    unsigned zeros = analyses_.evolution.getMinTrailingZeros(analyses_.evolution.removePointerBase(address_of(first)));
    std::int64_t start = family.members.begin()->first;
    for (unsigned bytes = tuning::access_width; bytes >= word_bytes; bytes /= 2) {
      bool follows_array = zeros >= Log2_32(bytes);
      if (!follows_array && (!tests_each_address_ || (offset - start) % bytes != 0)) continue;
      Run run{{}, 0, follows_array ? array_of(first) : getLoadStorePointerOperand(first)};
      while (run.bytes < bytes) {
        auto next = family.members.find(offset + run.bytes);
        if (next == family.members.end() || run.bytes % size_of(next->second) != 0) break;
        run.members.push_back(next->second);
        run.bytes += size_of(next->second);
      }
      run.may_wrap = any_of(run.members, [&](Instruction* member) {
        return !isa<SCEVConstant>(analyses_.evolution.getMinusSCEV(address_of(member), address_of(first)));
      });
      if (run.bytes == bytes && run.members.size() > 1) return run;
    }
    return {};
  }

  void close() {
    Cluster cluster{{}, std::exchange(place_, nullptr)};
    for (const Family& family : std::exchange(families_, {}))
      for (auto member = family.members.begin(); member != family.members.end();) {
        Run run = run_at(family, member->first);
        // LLVM merges those whose alignment it knows.
        if (run.bytes > getLoadStoreAlignment(member->second).value()) cluster.runs.push_back(run);
        member = family.members.lower_bound(member->first + std::max(run.bytes, 1U));
      }
    if (!cluster.runs.empty()) clusters.push_back(std::move(cluster));
  }

  LoopAnalyses analyses_;
  bool tests_each_address_;
  std::vector<Family> families_;
  Instruction* place_ = nullptr;
};

// Calls `visit` with each piece of a member that lies in one word: the word, and the piece's first bit in each.
void for_each_piece(Instruction* member, unsigned offset, function_ref<void(unsigned, unsigned, unsigned)> visit) {
  for (unsigned done = 0; done < size_of(member); done += word_bytes)
    visit((offset + done) / word_bytes, offset % word_bytes * 8, done * 8);
}

// `value_of` gives what each member loads or stores.
Value* pack(const Run& run, IRBuilder<>& builder, function_ref<Value*(Instruction*)> value_of) {
  SmallVector<Value*> words(run.bytes / word_bytes, builder.getInt32(0));
  unsigned offset = 0;
  for (Instruction* member : run.members) {
    Value* bits = builder.CreateBitCast(builder.CreateFreeze(value_of(member)), builder.getIntNTy(8 * size_of(member)));
    for_each_piece(member, offset, [&](unsigned word, unsigned in_word, unsigned in_member) {
      Value* piece = builder.CreateZExtOrTrunc(builder.CreateLShr(bits, in_member), builder.getInt32Ty());
      words[word] = builder.CreateOr(builder.CreateShl(piece, in_word), words[word]);
    });
    offset += size_of(member);
  }
  Value* vector = PoisonValue::get(run.words());
  for (auto [index, word] : enumerate(words)) vector = builder.CreateInsertElement(vector, word, index);
  return vector;
}

Value* unpack(const Run& run, Instruction* member, Value* words, IRBuilder<>& builder) {
  unsigned offset = 0;
  for (Instruction* earlier : make_range(run.members.begin(), find(run.members, member))) offset += size_of(earlier);
  Value* bits = builder.getIntN(8 * size_of(member), 0);
  for_each_piece(member, offset, [&](unsigned word, unsigned in_word, unsigned in_member) {
    Value* piece = builder.CreateLShr(builder.CreateExtractElement(words, word), in_word);
    bits = builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(piece, bits->getType()), in_member), bits);
  });
  return builder.CreateBitCast(bits, getLoadStoreType(member));
}

Value* emit_can_merge(const Cluster& cluster, IRBuilder<>& builder) {
  SetVector<std::pair<Value*, unsigned>> needs;
  for (const Run& run : cluster.runs) needs.insert({run.tested, run.bytes});
  Value* excess = builder.getInt32(0);
  for (auto [address, bytes] : needs)
    excess = builder.CreateOr(builder.CreateAnd(builder.CreatePtrToInt(address, excess->getType()), bytes - 1), excess);
  Value* can_merge = builder.CreateIsNull(excess, "is_aligned");
  for (const Run& run : cluster.runs) {
    if (!run.may_wrap) continue;
    auto [first, condition] = guarded_address_of(run.members.front());
    Value* last = builder.CreatePtrAdd(first, builder.getInt64(run.bytes - size_of(run.members.back())));
    Value* has_no_gap = builder.CreateICmpEQ(last, guarded_address_of(run.members.back()).address);
    // What is not read may be poison, and then either answer is right.
    can_merge = builder.CreateAnd(can_merge, condition ? builder.CreateFreeze(has_no_gap) : has_no_gap);
  }
  return can_merge;
}

// As wide as its alignment allows, or else member by member.
Value* emit_access(const Run& run, Value* stored, bool is_merged, IRBuilder<>& builder) {
  if (is_merged || !run.may_wrap) {
    Align alignment = is_merged ? Align(run.bytes) : getLoadStoreAlignment(run.members.front());
    if (stored) return builder.CreateAlignedStore(stored, run.address(), alignment);
    return builder.CreateAlignedLoad(run.words(), run.address(), alignment);
  }
  if (!stored) return pack(run, builder, [&](Instruction* load) { return builder.Insert(load->clone()); });
  for (Instruction* store : run.members) {
    Value* value = unpack(run, store, stored, builder);
    builder.Insert(store->clone())->setOperand(0, value);
  }
  return nullptr;
}

void merge(const Cluster& cluster) {
  IRBuilder<> builder(cluster.place);
  bool stores = isa<StoreInst>(cluster.place);
  SmallVector<Value*> stored;
  for (const Run& run : cluster.runs)
    stored.push_back(stores ? pack(run, builder, [](Instruction* store) { return store->getOperand(0); }) : nullptr);
  Instruction* wide = nullptr;
  Instruction* narrow = nullptr;
  SplitBlockAndInsertIfThenElse(emit_can_merge(cluster, builder), cluster.place, &wide, &narrow);

  for (auto [run, words] : zip(cluster.runs, stored)) {
    PHINode* loaded = stores ? nullptr : PHINode::Create(run.words(), 2, "words", cluster.place->getParent()->begin());
    for (Instruction* side : {wide, narrow}) {
      builder.SetInsertPoint(side);
      Value* access = emit_access(run, words, /*is_merged=*/side == wide, builder);
      if (loaded) loaded->addIncoming(access, side->getParent());
    }
    for (Instruction* load : stores ? ArrayRef<Instruction*>() : run.members) {
      builder.SetInsertPoint(load);
      load->replaceAllUsesWith(unpack(run, load, loaded, builder));
    }
  }
  for (const Run& run : cluster.runs)
    for (Instruction* member : run.members) member->eraseFromParent();
}

}  // namespace

void merge_accesses(Function& entry, bool tests_each_address) {
  std::vector<Cluster> clusters = Finder(entry, tests_each_address).clusters;
  for (const Cluster& cluster : clusters) merge(cluster);
}

}  // namespace lambent::compiler::ptx
