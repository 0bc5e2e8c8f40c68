#include "backends/ptx/merging.hpp"

#include "backends/ptx/hoisting.hpp"
#include "backends/ptx/tuning.hpp"
#include "ir/loop_analyses.hpp"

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

unsigned size_of(Instruction* access) { return getLoadStoreType(access)->getPrimitiveSizeInBits() / 8; }

// Accesses that cover `bytes` bytes without a gap, in the order of their addresses.
struct Run {
  SmallVector<Instruction*, 4> members;
  unsigned bytes = 0;
  Value* array = nullptr;

  Value* address() const { return getLoadStorePointerOperand(members.front()); }
  Type* words() const { return FixedVectorType::get(Type::getInt32Ty(array->getContext()), bytes / word_bytes); }
};

// Loads, or stores, that can all be made at `place`.
struct Cluster {
  std::vector<Run> runs;
  Instruction* place = nullptr;
};

class Finder {
 public:
  explicit Finder(Function& entry) : analyses_(entry) {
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
    std::map<std::int64_t, Instruction*> members;
  };

  const SCEV* address_of(Instruction* access) {
    return analyses_.evolution.getSCEV(getLoadStorePointerOperand(access));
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
    auto distance_from = [&](const Family& family) {
      return dyn_cast<SCEVConstant>(analyses_.evolution.getMinusSCEV(address, family.origin));
    };
    auto family = find_if(families_, distance_from);
    if (family == families_.end()) {
      if (is_store && place_) return false;
      family = families_.insert(family, {address, {}});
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
    for (unsigned bytes = 1 << std::min(zeros, Log2_32(tuning::access_width)); bytes >= word_bytes; bytes /= 2) {
      Run run{{}, 0, array_of(first)};
      while (run.bytes < bytes) {
        auto next = family.members.find(offset + run.bytes);
        if (next == family.members.end() || run.bytes % size_of(next->second) != 0) break;
        run.members.push_back(next->second);
        run.bytes += size_of(next->second);
      }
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
  std::vector<Family> families_;
  Instruction* place_ = nullptr;
};

// Calls `visit` with each piece of a member that lies in one word: the word, and the piece's first bit in each.
void for_each_piece(Instruction* member, unsigned offset, function_ref<void(unsigned, unsigned, unsigned)> visit) {
  for (unsigned done = 0; done < size_of(member); done += word_bytes)
    visit((offset + done) / word_bytes, offset % word_bytes * 8, done * 8);
}

Value* pack(const Run& run, IRBuilder<>& builder) {
  SmallVector<Value*> words(run.bytes / word_bytes, builder.getInt32(0));
  unsigned offset = 0;
  for (Instruction* store : run.members) {
    Value* bits =
        builder.CreateBitCast(builder.CreateFreeze(store->getOperand(0)), builder.getIntNTy(8 * size_of(store)));
    for_each_piece(store, offset, [&](unsigned word, unsigned in_word, unsigned in_member) {
      Value* piece = builder.CreateZExtOrTrunc(builder.CreateLShr(bits, in_member), builder.getInt32Ty());
      words[word] = builder.CreateOr(builder.CreateShl(piece, in_word), words[word]);
    });
    offset += size_of(store);
  }
  Value* vector = PoisonValue::get(run.words());
  for (auto [index, word] : enumerate(words)) vector = builder.CreateInsertElement(vector, word, index);
  return vector;
}

void unpack(const Run& run, Value* words) {
  unsigned offset = 0;
  for (Instruction* load : run.members) {
    IRBuilder<> builder(load);
    Value* bits = builder.getIntN(8 * size_of(load), 0);
    for_each_piece(load, offset, [&](unsigned word, unsigned in_word, unsigned in_member) {
      Value* piece = builder.CreateLShr(builder.CreateExtractElement(words, word), in_word);
      bits = builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(piece, bits->getType()), in_member), bits);
    });
    load->replaceAllUsesWith(builder.CreateBitCast(bits, load->getType()));
    offset += size_of(load);
  }
}

void merge(const Cluster& cluster) {
  IRBuilder<> builder(cluster.place);
  bool stores = isa<StoreInst>(cluster.place);
  SetVector<std::pair<Value*, unsigned>> needs;
  SmallVector<Value*> stored;
  for (const Run& run : cluster.runs) {
    needs.insert({run.array, run.bytes});
    stored.push_back(stores ? pack(run, builder) : nullptr);
  }
  Value* excess = builder.getInt32(0);
  for (auto [array, bytes] : needs)
    excess = builder.CreateOr(builder.CreateAnd(builder.CreatePtrToInt(array, excess->getType()), bytes - 1), excess);
  Instruction* wide = nullptr;
  Instruction* narrow = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIsNull(excess, "is_aligned"), cluster.place, &wide, &narrow);

  for (auto [run, words] : zip(cluster.runs, stored)) {
    if (!stores) words = PHINode::Create(run.words(), 2, "words", cluster.place->getParent()->begin());
    for (Instruction* side : {wide, narrow}) {
      builder.SetInsertPoint(side);
      Align alignment = side == wide ? Align(run.bytes) : getLoadStoreAlignment(run.members.front());
      if (stores)
        builder.CreateAlignedStore(words, run.address(), alignment);
      else
        cast<PHINode>(words)->addIncoming(builder.CreateAlignedLoad(run.words(), run.address(), alignment),
                                          side->getParent());
    }
    if (!stores) unpack(run, words);
  }
  for (const Run& run : cluster.runs)
    for (Instruction* member : run.members) member->eraseFromParent();
}

}  // namespace

void merge_accesses(Function& entry) {
  std::vector<Cluster> clusters = Finder(entry).clusters;
  for (const Cluster& cluster : clusters) merge(cluster);
}

}  // namespace lambent::compiler::ptx
