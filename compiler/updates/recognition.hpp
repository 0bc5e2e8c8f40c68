// Tells whether the loads and stores of a place amount to updates, and rewrites them so that items may share it.
#pragma once

#include "updates/places.hpp"

#include <lambent/detail/updates.hpp>

namespace lambent::compiler {

struct PlaceUpdate {
  enum class Form {
    arithmetic,
    ordered,     // a minimum, a maximum or `&&`, whose loads stay
    logical_or,  // of a number that may be neither 0 nor 1
    // The rest cannot be put off.
    observed,    // a minimum or a maximum whose tests do more
    fetching,    // one operation whose result the item uses, as in `out[next[bin]++] = v`
    converting,  // an integer to which a float is added, or a half
  };

  Place* place;
  Form form;
  detail::update_kind kind = {};
  bool spans_other_writes = false;  // to other arrays, between a load and its store

  bool may_be_put_off() const { return form <= Form::logical_or; }
};

// It may add loads to the place, which change nothing.
std::optional<PlaceUpdate> recognize_update(Place& place, Places& places);

// Makes shared updates if they are to be put off, and otherwise atomics. This outdates all analyses.
void rewrite_as_shared(const PlaceUpdate& update, bool is_put_off);

// As a shared update, or as one for each place that `pointer` chooses from.
void emit_update_of_choice(llvm::Instruction& before, detail::update_kind kind, llvm::Value* pointer,
                           llvm::Value* operand, llvm::AtomicOrdering ordering);

}  // namespace lambent::compiler
