#include "analysis/item_memory.hpp"
#include "analysis/running_ahead.hpp"
#include "backends/gpu/lockstep.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/struct_arrays.hpp"
#include "backends/gpu/tuning.hpp"
#include "ir/item_copy.hpp"
#include "optimize/scalarize.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

// Unread words are read all the same, unless they are so many bytes in a row that memory could skip them.
constexpr unsigned skippable_bytes = 32;

// A tile is staged if the items on both sides of it use each array. Then all that lies between is the array's.
class StructStaging {
 public:
  StructStaging(Candidate& candidate, ArrayRef<StructArray> arrays)
      : b_(candidate),
        arrays_(arrays),
        across_(b_.plan().across),
        items_(b_.plan().extents[across_]),
        lanes_(items_ / b_.plan().threads) {}

  void build() {
    if (cost_of(b_.item()) <= tuning::light_item_cost) b_.keep_resident(tuning::resident_when_staged);
    for (const StructArray& array : arrays_) {
      tables_.push_back(b_.add_table(word_type(array), items_ * array.pitch(), "members"));
      changes_.push_back(array.always_writes ? Table{} : b_.add_table(mask_type(array), items_, "changed"));
    }
    Function& staged = copy_with_tables();
    b_.when(
        is_between_users(),
        [&] {
          SmallVector<Value*> starts =
              map_to_vector(arrays_, [&](const StructArray& array) { return start_of(array); });
          fill(starts);
          b_.barrier();
          run_items(staged);
          b_.barrier();
          for (unsigned number : seq<unsigned>(arrays_.size())) drain(number, starts[number]);
        },
        [&] {
          for (const StructArray& array : arrays_) access_by_words(array);
          b_.for_each(b_.thread(), b_.left(across_), b_.getInt32(b_.plan().threads),
                      [&](Value* place) { b_.run_inline(b_.item(), arguments_with(b_.index_at(across_, place))); });
        });
    b_.finish();
  }

 private:
  Type* word_type(const StructArray& array) { return b_.getIntNTy(8 * array.word_bytes); }
  Type* mask_type(const StructArray& array) { return b_.getIntNTy(array.words > 32 ? 64 : 32); }

  SmallVector<Value*> arguments_with(Value* index) {
    SmallVector<Value*> arguments = b_.arguments();
    arguments[b_.argument_of(across_)] = index;
    return arguments;
  }

  // Replaces a load or a store by those of its words.
  void split(Instruction& access, unsigned words, Type* word, function_ref<Value*(unsigned)> load,
             function_ref<void(unsigned, Value*)> store) {
    unsigned bits = word->getIntegerBitWidth();
    Type* whole_type = b_.getIntNTy(words * bits);
    if (isa<StoreInst>(access)) {
      Value* whole = b_.CreateBitCast(access.getOperand(0), whole_type);
      for (unsigned part : seq(words)) store(part, b_.CreateTrunc(b_.CreateLShr(whole, part * bits), word));
      return;
    }
    Value* whole = ConstantInt::get(whole_type, 0);
    for (unsigned part : seq(words))
      whole = b_.CreateOr(b_.CreateShl(b_.CreateZExt(load(part), whole_type), part * bits), whole);
    access.replaceAllUsesWith(b_.CreateBitCast(whole, access.getType()));
  }

  // Since the tile's words may be any member, an access by its own type would make OpenCL C take both byte by byte.
  void access_by_words(const StructArray& array) {
    IRBuilderBase::InsertPointGuard guard(b_);
    for (const StructArray::Member& member : array.members) {
      b_.SetInsertPoint(member.access);
      auto address = [&](unsigned part) {
        return b_.CreateConstGEP1_32(word_type(array), getLoadStorePointerOperand(member.access), part);
      };
      split(
          *member.access, member.words, word_type(array),
          [&](unsigned part) { return b_.CreateLoad(word_type(array), address(part)); },
          [&](unsigned part, Value* value) { b_.CreateStore(value, address(part)); });
      member.access->eraseFromParent();
    }
  }

  // It also takes the item's place in the tile.
  Function& copy_with_tables() {
    ValueToValueMapTy copies;
    Function& staged = copy_item(b_.item(), b_.getInt32Ty(), copies);
    Value* place = staged.getArg(staged.arg_size() - 1);
    IRBuilderBase::InsertPointGuard guard(b_);
    for (unsigned number : seq<unsigned>(arrays_.size())) {
      const StructArray& array = arrays_[number];
      for (const StructArray::Member& member : array.members) {
        auto* access = cast<Instruction>(copies[member.access]);
        b_.SetInsertPoint(access);
        auto slot = [&](unsigned part) { return b_.plus(b_.times(place, array.pitch()), member.first_word + part); };
        split(
            *access, member.words, word_type(array),
            [&](unsigned part) { return b_.read(tables_[number], slot(part)); },
            [&](unsigned part, Value* value) { b_.write(tables_[number], slot(part), value); });
        if (const Table& changes = changes_[number]; changes.memory && isa<StoreInst>(access))
          b_.write(changes, place, b_.CreateOr(b_.read(changes, place), bits_of(member.first_word, member.words)));
        access->eraseFromParent();
      }
    }
    b_.simplify(staged);
    return staged;
  }

  Value* is_between_users() {
    Value *before = b_.CreateSub(b_.corner(across_), b_.getInt64(1)),
          *after = b_.CreateAdd(b_.corner(across_), b_.getInt64(items_));
    Value* first = across_ == 0 ? b_.added(detail::tile_first) : b_.getInt64(0);
    AllocaInst* is_between = b_.variable(
        b_.CreateAnd(b_.CreateICmpSGE(before, first), b_.CreateICmpSLT(after, b_.added(detail::tile_ends + across_))),
        "is_between");
    for (const StructArray& array : arrays_) {
      if (array.is_always_used) continue;
      ValueToValueMapTy copies;
      Function& probe = copy_item(b_.item(), 1, copies);
      IRBuilder<>(&keep_only_before(*cast<Instruction>(copies[array.first_access])))
          .CreateStore(b_.getTrue(), probe.getArg(probe.arg_size() - 1));
      for (Value* index : {before, after})
        b_.when(b_.get(is_between), [&] {
          b_.set(is_between, b_.getFalse());
          SmallVector<Value*> arguments =
              arguments_with(b_.CreateTrunc(index, b_.item().getArg(b_.argument_of(across_))->getType()));
          arguments.push_back(is_between);
          b_.run_inline(probe, arguments);
        });
    }
    return b_.get(is_between);
  }

  // The address is computed for the item before the tile, which is known to make the access.
  Value* start_of(const StructArray& array) {
    Type* type = b_.item().getArg(b_.argument_of(across_))->getType();
    SmallVector<Value*> arguments =
        arguments_with(b_.CreateTrunc(b_.CreateSub(b_.corner(across_), b_.getInt64(1)), type));
    Recomputation before(b_, [&](Value* value, Recomputation&) {
      return isa<Argument>(value) ? arguments[cast<Argument>(value)->getArgNo()] : nullptr;
    });
    return b_.CreatePtrAdd(before(getLoadStorePointerOperand(array.first_access)),
                           b_.getInt64(array.bytes() - array.first_offset));
  }

  // One of the tile's words, as the threads take them in turn.
  struct Word {
    Value* number;
    Value* item;
    Value* member;
    Value* slot;
  };

  Word word_at(const StructArray& array, unsigned turn) {
    Value* number = b_.plus(b_.thread(), turn * b_.plan().threads);
    Value* item = b_.over(number, array.words);
    return {number, item, b_.CreateSub(number, b_.times(item, array.words)),
            array.pitch() == array.words ? number : b_.plus(number, item)};
  }

  Value* has_bit(Value* mask, Value* member) {
    return b_.CreateTrunc(b_.CreateLShr(mask, b_.CreateZExt(member, mask->getType())), b_.getInt1Ty());
  }

  static bool has_skippable_gap(const StructArray& array) {
    unsigned gap = 0;
    for (unsigned word : seq(2 * array.words)) {
      gap = (array.read >> word % array.words & 1) != 0 ? 0 : gap + array.word_bytes;
      if (gap >= skippable_bytes) return true;
    }
    return false;
  }

  void fill(ArrayRef<Value*> starts) {
    SmallVector<std::tuple<const Table*, Value*, Value*>> loaded;
    for (auto [array, table, start] : zip(arrays_, tables_, starts))
      for (unsigned turn : seq(array.read != 0 ? lanes_ * array.words : 0)) {
        Word word = word_at(array, turn);
        Value* source = word.number;
        if (array.has_small_members || has_skippable_gap(array))
          source = b_.CreateSelect(has_bit(ConstantInt::get(mask_type(array), array.read), word.member), source,
                                   b_.plus(b_.times(word.item, array.words), countr_zero(array.read)));
        loaded.emplace_back(&table, word.slot,
                            b_.CreateLoad(table.type, b_.CreateInBoundsGEP(table.type, start, source)));
      }
    for (auto [table, slot, value] : loaded) b_.write(*table, slot, value);
    for (const Table& changes : changes_)
      for (unsigned lane : seq(changes.memory ? lanes_ : 0))
        b_.write(changes, b_.plus(b_.thread(), lane * b_.plan().threads), ConstantInt::get(changes.type, 0));
  }

  void run_items(Function& staged) {
    SmallVector<Value*> arguments = b_.arguments();
    arguments.push_back(b_.thread());
    Lockstep(staged, {b_.argument_of(across_), unsigned(arguments.size() - 1)})
        .emit(b_, {lanes_, arguments, [&](Value*) { return b_.getTrue(); },
                   [&](unsigned argument, Value* lane) {
                     Value* place = b_.plus(b_.thread(), b_.times(lane, b_.plan().threads));
                     return argument == b_.argument_of(across_) ? b_.index_at(across_, place) : place;
                   }});
  }

  void drain(unsigned number, Value* start) {
    const StructArray& array = arrays_[number];
    for (unsigned turn : seq(array.written != 0 ? lanes_ * array.words : 0)) {
      Word word = word_at(array, turn);
      Value* mask = array.always_writes ? ConstantInt::get(mask_type(array), array.written)
                                        : b_.read(changes_[number], word.item);
      bool is_dense = array.always_writes && array.written == bits_of(0, array.words);
      b_.when(is_dense ? b_.getTrue() : has_bit(mask, word.member), [&] {
        b_.CreateStore(b_.read(tables_[number], word.slot), b_.CreateInBoundsGEP(word_type(array), start, word.number));
      });
    }
  }

  TileBuilder b_;
  ArrayRef<StructArray> arrays_;
  unsigned across_, items_, lanes_;
  SmallVector<Table> tables_, changes_;
};

}  // namespace

bool stage_structs(Candidate& candidate) {
  const Kernel& kernel = candidate.kernel();
  // A loop's time is its own, and an item that stops early must still have stored what it had.
  if (has_loops(candidate.item()) || kernel.interface.has_record()) return false;
  if (any_of(instructions(candidate.item()), IsaPred<MemIntrinsic>)) {
    scalarize(candidate.item(), candidate.passes, StructArray::most_words);
    candidate.passes.run(candidate.item(), "sroa<modify-cfg>");
  }
  SmallVector<StructArray> arrays;
  unsigned bytes = 0, table_bytes = 0, threads = tuning::struct_threads;
  for (const StructArray& array : find_struct_arrays(kernel)) {
    if ((table_bytes + array.table_bytes()) * threads / 2 > tuning::max_local_bytes) continue;
    bytes = std::max(bytes, array.bytes());
    table_bytes += array.table_bytes();
    arrays.push_back(array);
  }
  if (arrays.empty()) return false;
  // PTX takes such a struct in one access.
  if (all_of(arrays, [](const StructArray& array) { return array.bytes() == tuning::access_width; })) {
    if (!kernel.interface.has_target(detail::for_opencl)) return false;
    candidate.keep_to_opencl();
  }
  unsigned items = threads * bit_floor(std::max(tuning::struct_bytes_per_thread / bytes, 1U));
  while (items * table_bytes > tuning::max_local_bytes) items /= 2;

  TilePlan& plan = candidate.tiled.plan;
  plan.kind = detail::tile_kind::staged;
  plan.down = 1;
  plan.across = candidate.dimensions() - 1;
  plan.threads = std::min(threads, items);
  std::ranges::fill(plan.extents, 1);
  plan.extents[plan.across] = items;
  for (const StructArray& array : arrays)
    candidate.notes.emplace_back(
        formatv("each item has {0} bytes of this array, so those of {1} items pass through local memory", array.bytes(),
                items),
        array.first_access);
  StructStaging(candidate, arrays).build();
  return true;
}

}  // namespace lambent::compiler::gpu
