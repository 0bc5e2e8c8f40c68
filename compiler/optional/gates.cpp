#include "optional/gates.hpp"

#include "optional/thread_use.hpp"
#include "optional/unused_variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <set>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::gate_kind;

// The user's own calls that lead to `call`.
std::vector<SourcePlace> users_places(const CallBase& call) {
  std::vector<SourcePlace> places;
  SetVector<const CallBase*> calls;
  calls.insert(&call);
  for (std::size_t next = 0; next < calls.size(); ++next) {
    const Function& caller = *calls[next]->getFunction();
    if (const DILocation* place = calls[next]->getDebugLoc(); place && !is_library_function(caller))
      places.push_back({path_of(*place), place->getLine(), place->getColumn()});
    for (const User* user : caller.users())
      if (isa<CallBase>(user) && is_library_function(caller)) calls.insert(cast<CallBase>(user));
  }
  return places;
}

}  // namespace

Gates::Gates(Module& host, MutableArrayRef<Entry> entries) {
  Function* marker = host.getFunction("lambent_has_kernels");
  if (!marker) return;
  for (User* user : marker->users()) {
    auto* call = cast<CallBase>(user);
    auto number = [&](unsigned position) { return cast<ConstantInt>(call->getArgOperand(position))->getZExtValue(); };
    StringRef obstacle;
    getConstantStringInfo(call->getArgOperand(2), obstacle);
    Gate& gate = gates_.emplace_back(
        Gate{call, dyn_cast<Function>(call->getArgOperand(0)), gate_kind(number(1)), number(3) != 0, obstacle.str()});
    if (gate.work) by_work_[gate.work].push_back(&gate);
  }
  for (const auto& [place, name] : take_unused_markers(host)) {
    auto is_there = [place = place](const User* call) {
      return isa<CallBase>(call) && cast<CallBase>(call)->getDebugLoc() &&
             cast<CallBase>(call)->getDebugLoc()->getLine() == place->getLine() &&
             cast<CallBase>(call)->getDebugLoc()->getScope()->getSubprogram() == place->getScope()->getSubprogram();
    };
    for (Gate& gate : gates_)
      if (gate.kind == gate_kind::orphaned_loop && any_of(gate.call->getFunction()->users(), is_there))
        gate.obstacle =
            "each iteration sets '" + name + "', whose value may be used elsewhere; declare it inside the loop";
  }
  for (Entry& entry : entries) find_gates_of(entry);
  for (Gate& gate : gates_)
    if (gate.kind == gate_kind::region) examine_region(gate);
}

// Clang emits an inline function only if it is used, so each way up ends at a gate or at the user's own code.
void Gates::find_gates_of(Entry& entry) {
  SetVector<const Value*> reached;
  reached.insert(entry.function);
  SmallVector<Gate*, 1> found;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const auto* function = dyn_cast<Function>(reached[next]);
    // A region does not guard the launches that the user wrote in it.
    if (auto gates = by_work_.find(function); gates != by_work_.end() && gates->second[0]->kind != gate_kind::region) {
      append_range(found, gates->second);
      continue;
    }
    if (const auto* global = dyn_cast<GlobalValue>(reached[next]); global && !global->isDiscardableIfUnused()) return;
    for (const User* user : reached[next]->users())
      reached.insert(isa<Instruction>(user) ? cast<Instruction>(user)->getFunction() : user);
  }
  entry.tree.is_optional = !found.empty();
  entry.tree.reports =
      any_of(found, [](const Gate* gate) { return gate->reports && gate->kind != gate_kind::inner_loop; });
  by_entry_[entry.function] = std::move(found);
}

void Gates::examine_region(Gate& region) {
  SetVector<Gate*> loops;
  std::optional<std::string> use = find_thread_use(*region.work, [&](const Function& function) {
    SmallVector<Gate*, 1> gates = by_work_.lookup(&function);
    for (Gate* gate : gates)
      if (gate->kind == gate_kind::loop_of_region || gate->kind == gate_kind::orphaned_loop) loops.insert(gate);
    return !gates.empty() || function.getName().starts_with("_ZN7lambent6detail6openmp18run_without_kernel");
  });
  region.loops = to_vector(loops);
  for (Gate* loop : loops)
    if (loop->kind == gate_kind::loop_of_region) loop->region = &region;
  if (region.obstacle.empty()) region.obstacle = use.value_or(loops.empty() ? "it has no loop" : "");
}

std::string Gates::obstacle_of(const Gate& gate) {
  const auto* closed = find_if(gate.loops, [](const Gate* loop) { return !loop->obstacle.empty(); });
  return gate.obstacle.empty() && closed != gate.loops.end() ? (*closed)->obstacle : gate.obstacle;
}

bool Gates::needs(const Function& entry) const {
  return any_of(by_entry_.lookup(&entry), [](const Gate* gate) {
    return gate->obstacle.empty() && (!gate->region || gate->region->obstacle.empty());
  });
}

void Gates::refuse(const Function& entry, const std::string& reason) {
  for (Gate* gate : by_entry_.lookup(&entry))
    if (gate->obstacle.empty()) gate->obstacle = reason;
}

void Gates::wait_for_link(const Function& entry, Constant& descriptor) {
  for (Gate* gate : by_entry_.lookup(&entry)) gate->unfinished.push_back(&descriptor);
}

Value* Gates::emit_answer(const Gate& gate, IRBuilderBase& builder) {
  if (!obstacle_of(gate).empty()) return builder.getFalse();
  SmallVector<Value*> answers{builder.getTrue()};
  for (Constant* descriptor : gate.unfinished)
    answers.push_back(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), descriptor)));
  for (const Gate* loop : gate.loops) answers.push_back(emit_answer(*loop, builder));
  return builder.CreateAnd(answers);
}

std::string Gates::describe(const Gate& gate) {
  bool is_call = gate.kind == gate_kind::algorithm;
  std::string stays = is_call ? "this call stays with the standard library" : "this loop stays on OpenMP's threads";
  std::string of_region = gate.region ? obstacle_of(*gate.region) : "";
  if (gate.kind == gate_kind::inner_loop)
    return gate.obstacle.empty() && gate.unfinished.empty()
               ? "an inner loop is a further dimension, in each launch that proves its iterations independent"
               : "";
  if (!gate.obstacle.empty()) return stays + ": " + gate.obstacle;
  if (!of_region.empty()) return stays + " with its parallel region: " + of_region;
  return std::string(is_call ? "this call becomes kernels" : "this loop becomes a kernel") +
         (!gate.unfinished.empty() ? " at the link, unless that says otherwise" : "") +
         (gate.kind == gate_kind::orphaned_loop ? ", wherever one thread runs it and its iterations prove independent"
                                                : "");
}

void Gates::resolve() {
  std::set<std::tuple<SourcePlace, bool, std::string>> remarks;
  for (Gate& gate : gates_)
    if (std::string text = describe(gate); gate.reports && gate.kind != gate_kind::region && !text.empty())
      for (const SourcePlace& place : users_places(*gate.call))
        remarks.insert({place, gate.kind == gate_kind::inner_loop, text});
  // An inner loop counts only if the loop around it has a kernel.
  std::optional<SourcePlace> last_kernel;
  for (const auto& [place, is_inner, text] : remarks) {
    if (!is_inner || last_kernel == place) print_remark(place, text);
    if (StringRef(text).starts_with("this loop becomes")) last_kernel = place;
  }
  for (Gate& gate : gates_) {
    IRBuilder<> builder(gate.call);
    gate.call->replaceAllUsesWith(emit_answer(gate, builder));
    gate.call->eraseFromParent();
  }
}

GlobalVariable& refuse_at_link(const Entry& entry, const std::string& reason) {
  if (entry.tree.reports) print_remark(entry.tree.place, "this stays on the host's threads after all: " + reason);
  Constant* version = ConstantInt::get(Type::getInt32Ty(entry.function->getContext()), 0);
  return *new GlobalVariable(*entry.function->getParent(), version->getType(), /*isConstant=*/true,
                             GlobalValue::InternalLinkage, version);
}

}  // namespace lambent::compiler
