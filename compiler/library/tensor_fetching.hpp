// The warps that fill the stages. Terms beyond the last are 0. Lines beyond the last may be anything, since their sums
// are not used.
#pragma once

#include "tensor_stages.hpp"

namespace {

// One factor's part of one stage.
template <class Kind, int Side>
class Part {
 public:
  Part(const Tile& tile, int block, const Ring& ring)
      : line_(tile.first_line[Side]),
        term_(tile.first_term + block * depth),
        to_(ring.part_of(Side)),
        full_(ring.full()) {}

  static tensor::supply supply() {
    const bool lies_alike = lambent_only_loads(Side) && lambent_runs_along_terms(Side) == Kind::lies_along_terms(Side);
    return lies_alike ? tensor::supply(value_of(tensor::supplies + Side)) : tensor::evaluated;
  }

  // By one thread. Mates each bring half of their columns, for both.
  void copy_in_boxes() const {
    const bool along_terms = Kind::lies_along_terms(Side), is_shared = Side == tensor::columns && Kind::mates() > 1;
    const int box = value_of(tensor::box + Side), fetched = value_of(tensor::fetched + Side);
    const int share = is_shared ? fetched / 2 : fetched;
    const int first = is_shared ? Kind::rank() * share : 0;
    const Long map = lambent_maps() + Long{Side} * tensor::map_bytes;
    expect_bytes(full_, fetched * tensor::line_bytes);
#pragma nounroll
    for (int line = first; line < first + share; line += box) {
      const int inner = along_terms ? term_ : line_ + line, outer = along_terms ? line_ + line : term_;
      const Address to = to_ + line * tensor::line_bytes;
      is_shared ? start_box_for_pair(to, map, inner, outer, full_) : start_box(to, map, inner, outer, full_);
    }
  }

  void copy_by_threads() const {
    static_assert(Kind::widest <= batch_lines);
    const int own = thread<false>(), byte = own % 8 * 16;
    if (line_ + height() <= lines() && term_ + depth <= terms()) {
      const Long from = source_of(own / 8, byte).address;
      const Address to = to_ + Kind::place_in_run(Side, own / 8, byte);
#pragma unroll
      for (int turn = 0; turn < turns; ++turn)
        if (has_turn(turn)) start_copy(to + turn * runs_in_turn * tensor::line_bytes, from + offset_of(turn), 16);
      return;
    }
#pragma unroll 4
    for (int run = own / 8; run < height(); run += runs_in_turn) {
      const auto [from, bytes] = source_of(run, byte);
      start_copy(to_ + Kind::place_in_run(Side, run, byte), from, bytes);
    }
  }

  void fetch_through_registers() const {
    if (supply() == tensor::copied) return;
#pragma nounroll
    for (int first = 0; first < height() && line_ + first < lines(); first += batch_lines) {
      if (supply() == tensor::shifted) {
        line_ + first + batch_lines <= lines() && term_ + depth <= terms() ? shift<true>(first) : shift<false>(first);
      } else if (lambent_runs_along_terms(Side) != Kind::lies_along_terms(Side)) {
        is_whole(first) ? evaluate_across<true>(first) : evaluate_across<false>(first);
      } else {
        // One that only loads comes here if its elements have gaps, so its loads cannot be merged.
        is_whole(first) && !lambent_only_loads(Side) ? evaluate_along<true>(first) : evaluate_along<false>(first);
      }
    }
  }

 private:
  // A thread takes 16 bytes of a run in each turn.
  static constexpr int size = Kind::size, depth = Kind::depth, runs_in_turn = tensor::fetching_threads / 8;
  static constexpr int batch_lines = 128, turns = batch_lines / runs_in_turn;

  struct Source {
    Long address;
    int bytes;  // of the 16 there, that are inside the factor
  };

  struct Element {
    int line, term;
  };

  // The usual case may keep what it knows of its lines in registers. Others would only crowd that out.
  template <bool IsUsual>
  static int thread() {
    return (IsUsual ? thread_number() : fresh_thread_number()) % tensor::fetching_threads;
  }
  static bool has_turn(int turn) {
    return turn * runs_in_turn < tensor::narrowest_tile || height() > tensor::narrowest_tile;
  }
  static int lines() { return value_of(tensor::lines + Side); }
  static int terms() { return value_of(tensor::terms); }
  static int height() { return Side == tensor::rows ? tensor::tile_rows : value_of(tensor::width); }

  Element element_at(int first_line, Word run, int in_run) const {
    if (Kind::lies_along_terms(Side)) return {first_line + int(run), term_ + in_run};
    return {first_line + int(run / depth * depth) + in_run, term_ + int(run % depth)};
  }

  Source source_of(int run, int byte) const {
    const bool along_terms = Kind::lies_along_terms(Side);
    const auto [line, term] = element_at(line_, run, byte / size);
    const int inner = along_terms ? term : line, outer = along_terms ? line : term;
    const int count =
        outer < (along_terms ? lines() : terms()) ? least((along_terms ? terms() : lines()) - inner, 16 / size) : 0;
    const Long offset = Long{Word(outer)} * Word(value_of(tensor::pitch + Side)) + Word(inner * size);
    return {lambent_value(tensor::address + Side) + (count > 0 ? offset : 0), most(count, 0) * size};
  }

  // In memory, from a thread's first run to that of a later turn.
  static Long offset_of(int turn) {
    const int further = turn * runs_in_turn, per_box = Kind::lies_along_terms(Side) ? batch_lines : depth;
    return Long{Word(value_of(tensor::pitch + Side))} * (further % per_box) + further / per_box * tensor::line_bytes;
  }

  // It reads the aligned 16 bytes around each end of its own.
  template <bool IsWhole>
  void shift(int first) const {
    const int own = thread<false>(), byte = own % 8 * 16;
    const Source start = source_of(first + own / 8, byte);
    // Its runs are a multiple of 16 apart, so all have the same. If the first is outside, so are the others.
    const Word distance = start.address % 16;
    Word words[turns][8];
    int bytes[turns];
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      const Long offset = offset_of(turn);
      const Source source = IsWhole ? Source{0, 16} : source_of(first + turn * runs_in_turn + own / 8, byte);
      bytes[turn] = source.bytes;
      load_words(&words[turn][0], IsWhole ? (start.address & -16L) + offset : source.address & -16L);
      load_words(&words[turn][4], IsWhole ? ((start.address + 15) & -16L) + offset
                                          : (source.address + most(source.bytes - 1, 0)) & -16L);
    }
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      if (!has_turn(turn)) break;
      Word* all = words[turn];
#pragma unroll
      for (int word = 0; word < 6; ++word) all[word] = choose(distance >= 8, all[word + 2], all[word]);
#pragma unroll
      for (int word = 0; word < 5; ++word) all[word] = choose(distance % 8 >= 4, all[word + 1], all[word]);
#pragma unroll
      for (int word = 0; word < 4; ++word) {
        const int inside = Kind::lies_along_terms(Side) ? most(bytes[0] - 4 * word, 0) : bytes[turn] > 0 ? 4 : 0;
        all[word] =
            shift_down(all[word], all[word + 1], distance % 4 * 8) & (inside >= 4 ? ~0U : (1U << 8 * inside) - 1);
      }
      store_words<4>(to_ + Kind::place_in_run(Side, first + turn * runs_in_turn + own / 8, byte), all);
    }
  }

  // Whether neighbours in the factor's memory are all inside it.
  bool is_whole(int first) const {
    return lambent_runs_along_terms(Side) ? term_ + depth <= terms() : line_ + first + batch_lines <= lines();
  }

  // With no branch around it, so that a thread's loads are under way together.
  template <bool IsWhole>
  static Long element(Element at) {
    const bool has_term = IsWhole && lambent_runs_along_terms(Side), has_line = IsWhole && !has_term;
    return lambent_element(Side, has_line ? at.line : least(at.line, lines() - 1),
                           has_term ? at.term : least(at.term, terms() - 1));
  }

  void put(Address to, const Long* elements, int terms_inside) const {
    Word words[4] = {};
#pragma unroll
    for (int number = 0; number < 16 / size; ++number) {
      const Long bits = number < terms_inside ? elements[number] : 0;
      words[number * size / 4] |= Word(bits) << (number * size % 4 * 8);
      if constexpr (size == 8) words[2 * number + 1] = Word(bits >> 32);
    }
    store_words<4>(to_ + to, words);
  }

  template <bool IsWhole>
  void evaluate_along(int first) const {
    constexpr int count = 16 / size;
    const int own = thread<IsWhole>(), own_run = own / 8, in_run = own % 8 * count;
    Long elements[turns][count];
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      const Element start = element_at(line_ + first, turn * runs_in_turn + own_run, in_run);
#pragma unroll
      for (int number = 0; number < count; ++number) {
        elements[turn][number] =
            element<IsWhole>(Kind::lies_along_terms(Side) ? Element{start.line, start.term + number}
                                                          : Element{start.line + number, start.term});
      }
    }
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      if (!has_turn(turn)) break;
      const int run = turn * runs_in_turn + own_run, left = terms() - element_at(0, run, in_run).term;
      const int inside = !Kind::lies_along_terms(Side) ? (left > 0 ? count : 0) : IsWhole ? count : left;
      put(first * tensor::line_bytes + Kind::place_in_run(Side, run, in_run * size), elements[turn], inside);
    }
  }

  // For bytes whose memory runs along the lines, a thread transposes a block of them.
  template <bool IsWhole>
  void evaluate_across(int first) const {
    if constexpr (size == 1) {
      constexpr int own_lines = 4, own_terms = 16;
      const int own = thread<false>(), line = first + own % 32 * own_lines;
#pragma nounroll
      for (int term = own / 32 * own_terms; term < depth; term += tensor::fetching_threads / 32 * own_terms) {
        Long elements[own_lines][own_terms];
#pragma unroll
        for (int number = 0; number < own_lines * own_terms; ++number) {
          elements[number % own_lines][number / own_lines] =
              element<IsWhole>({line_ + line + number % own_lines, term_ + term + number / own_lines});
        }
        if (line >= height()) continue;
#pragma unroll
        for (int number = 0; number < own_lines; ++number)
          put(Kind::place_in_run(Side, line + number, term), elements[number], terms() - term_ - term);
      }
    }
  }

  int line_, term_;
  Address to_, full_;
};

template <class Kind>
class Fetching {
 public:
  // Before Hopper a thread arrives once for its stores, and once for its copies.
  static int arrivals() { return only_copies() ? 1 : tensor::fetching_threads * (Kind::is_hopper ? 1 : 2); }

  static void run() {
    if constexpr (Kind::is_hopper)
      if (only_copies()) return start_copies();
    for_each_block([](const Tile& tile, int block, const Ring& ring) {
      const Rows rows(tile, block, ring);
      const Columns columns(tile, block, ring);
      wait_at<Kind::is_hopper>(ring.free(), ring.parity ^ 1);
      copy(rows);
      copy(columns);
      rows.fetch_through_registers();
      columns.fetch_through_registers();
      Kind::is_hopper ? order_local_memory() : arrive_after_copies(ring.full());
      arrive_if(true, ring.full());
    });
  }

 private:
  using Rows = Part<Kind, tensor::rows>;
  using Columns = Part<Kind, tensor::columns>;

  static bool only_copies() {
    return Kind::is_hopper && Rows::supply() == tensor::copied && Columns::supply() == tensor::copied;
  }
  static int warp() { return same_in_warp(thread_number() % tensor::fetching_threads / 32); }

  static void for_each_block(const auto& body) {
    Ring ring;
    for_each_tile<Kind>([&](const Tile& tile) {
#pragma nounroll
      for (int block = 0; block < tile.blocks; ++block, ring.advance()) body(tile, block, ring);
    });
  }

  static void copy(const auto& part) {
    if (part.supply() != tensor::copied) return;
    if constexpr (!Kind::is_hopper) {
      part.copy_by_threads();
    } else if (warp() == 0 && is_chosen_lane()) {
      part.copy_in_boxes();
    }
  }

  // One warp would not keep up with a narrow tile. Each has its own stages, and so sees every phase of their barriers.
  static void start_copies() {
    const int own = warp();
    for_each_block([&](const Tile& tile, int block, const Ring& ring) {
      if (ring.stage % (tensor::fetching_threads / 32) != own) return;
      wait_at<true>(ring.free(), ring.parity ^ 1);
      if (is_chosen_lane()) {
        Rows(tile, block, ring).copy_in_boxes();
        Columns(tile, block, ring).copy_in_boxes();
        arrive_if(true, ring.full());
      }
      meet_in_warp();
    });
  }
};

}  // namespace
