#include "backends/opencl/source/control_flow.hpp"

#include "backends/opencl/source/flow_graph.hpp"
#include "backends/opencl/source/phi_copies.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using Kind = Statement::Kind;

// Compilers limit how deeply braces nest; C99 guarantees 127 levels.
constexpr unsigned deepest_nesting = 24;

// Where each way of leaving a statement leads. A null block is the end of the function.
struct Context {
  const BasicBlock* next;
  std::optional<const BasicBlock*> on_break;
  std::optional<const BasicBlock*> on_continue;

  Context followed_by(const BasicBlock* block) const { return {block, on_break, on_continue}; }
};

void append(Statements& statements, Statements more) {
  std::move(more.begin(), more.end(), std::back_inserter(statements));
}

bool ends_in_jump(const Statements& statements) { return !statements.empty() && statements.back().kind == Kind::jump; }

struct Extent {
  std::size_t lines = 0;
  unsigned depth = 0;
};

Extent extent_of(const Statements& statements) {
  Extent extent;
  for (const Statement& statement : statements) {
    ++extent.lines;
    for (Extent inner : {extent_of(statement.body), extent_of(statement.otherwise)}) {
      extent.lines += inner.lines;
      extent.depth = std::max(extent.depth, inner.depth + 1);
    }
  }
  return extent;
}

bool is_lone_break(const Statement& statement) {
  return statement.kind == Kind::if_else && statement.otherwise.empty() && statement.body.size() == 1 &&
         statement.body[0].text == "break";
}

bool continues(const Statements& statements) {
  return any_of(statements, [](const Statement& statement) {
    bool is_loop = is_contained({Kind::endless, Kind::while_loop, Kind::do_while}, statement.kind);
    return statement.text == "continue" || (!is_loop && (continues(statement.body) || continues(statement.otherwise)));
  });
}

Statement make_loop(Statements body) {
  Statement loop{Kind::endless, ""};
  if (!body.empty() && is_lone_break(body.front())) {
    loop = {Kind::while_loop, body.front().negation};
    body.erase(body.begin());
  } else if (!body.empty() && is_lone_break(body.back()) && !continues(body)) {
    loop = {Kind::do_while, body.back().negation};
    body.pop_back();
  }
  loop.body = std::move(body);
  return loop;
}

unsigned unroll_count_of(const BasicBlock& header) {
  for (const BasicBlock* earlier : predecessors(&header))
    if (MDNode* hints = earlier->getTerminator()->getMetadata(LLVMContext::MD_loop))
      if (MDNode* count = findOptionMDForLoopID(hints, "llvm.loop.unroll.count"))
        return mdconst::extract<ConstantInt>(count->getOperand(1))->getZExtValue();
  return 0;
}

class FlowWriter {
 public:
  FlowWriter(Function& function, ValueWriter& values, Names& names)
      : graph_(function, values), values_(values), names_(names) {}

  // The block and all that it dominates.
  Statements write_tree(const BasicBlock* block, const Context& context) {
    if (!graph_.heads_loop(block)) return write_node(block, context);
    return write_sequence(graph_[block].loop_followers, context, [&](const Context& outer) {
      Statement loop = make_loop(write_node(block, {block, outer.next, block}));
      Statements statements;
      if (auto label = loop_labels_.find(block); label != loop_labels_.end())
        statements.push_back({Kind::label, label->second});
      loop.unroll_count = unroll_count_of(*block);
      statements.push_back(std::move(loop));
      return statements;
    });
  }

 private:
  Statements write_sequence(ArrayRef<const BasicBlock*> followers, const Context& context,
                            function_ref<Statements(const Context&)> write_first) {
    auto before = [&](std::size_t index) {
      return index < followers.size() ? context.followed_by(followers[index]) : context;
    };
    Statements statements = write_first(before(0));
    for (auto [index, follower] : enumerate(followers)) {
      if (auto label = labels_.find(follower); label != labels_.end())
        statements.push_back({Kind::label, label->second});
      append(statements, write_tree(follower, before(index + 1)));
    }
    return statements;
  }

  Statements write_node(const BasicBlock* block, const Context& context) {
    const Node& node = graph_[block];
    bool is_loop = graph_.heads_loop(block);
    if (is_loop) open_loops_.insert(block);
    Statements result = write_sequence(node.followers, context, [&](const Context& inner) {
      Statements statements;
      for (const Instruction& instruction : drop_end(*block))
        if (!isa<PHINode, AllocaInst>(instruction) && !values_.is_folded(&instruction))
          statements.push_back({Kind::simple, values_.statement(instruction)});
      const auto* choice = dyn_cast<SwitchInst>(block->getTerminator());
      append(statements, node.edges.size() == 1 ? write_edge(node.edges[0], inner)
                         : choice               ? write_switch(*choice, node, inner)
                                                : write_if(node, inner));
      return statements;
    });
    if (is_loop) open_loops_.erase(block);
    return result;
  }

  Statements write_edge(const Edge& edge, const Context& context) {
    Statements statements;
    if (edge.to) statements = write_phi_copies(*edge.from, *edge.to, values_, names_);
    if (edge.to && graph_[edge.to].is_nested && !open_loops_.contains(edge.to))
      append(statements, write_tree(edge.to, context));
    else if (context.next != edge.to)
      statements.push_back(jump_to(edge.to, context));
    return statements;
  }

  Statement jump_to(const BasicBlock* target, const Context& context) {
    if (context.on_break == target) return {Kind::jump, "break"};
    if (context.on_continue == target) return {Kind::jump, "continue"};
    if (!target) return {Kind::jump, "return"};
    bool repeats = open_loops_.contains(target);
    std::string& label = (repeats ? loop_labels_ : labels_)[target];
    if (label.empty()) label = names_.claim(repeats ? "repeat" : "done");
    return {Kind::jump, "goto " + label};
  }

  Statements write_if(const Node& node, const Context& context) {
    Statement branch{Kind::if_else, node.holds.text, node.fails.text, write_edge(node.edges[0], context),
                     write_edge(node.edges[1], context)};
    auto swap_arms = [&] {
      std::swap(branch.text, branch.negation);
      std::swap(branch.body, branch.otherwise);
    };
    Extent first = extent_of(branch.body);
    Extent second = extent_of(branch.otherwise);
    if (first.lines + second.lines == 0) return {};

    // An arm that ends in a jump goes first, the shorter if both do, and the other then needs no `else`.
    if (std::max(first.depth, second.depth) >= deepest_nesting) {
      if (first.depth > second.depth) swap_arms();
      if (!ends_in_jump(branch.body)) branch.body.push_back(jump_to(context.next, context));
    } else if (ends_in_jump(branch.otherwise) ? !ends_in_jump(branch.body) || second.lines < first.lines
                                              : branch.body.empty()) {
      swap_arms();
    }
    Statements rest = ends_in_jump(branch.body) ? std::exchange(branch.otherwise, {}) : Statements();
    rest.insert(rest.begin(), std::move(branch));
    return rest;
  }

  Statements write_switch(const SwitchInst& choice, const Node& node, const Context& context) {
    Expression value = values_.use(choice.getCondition());
    auto leads_along = [&](const BasicBlock* target, const Edge& edge) {
      return edge.to ? target == edge.to : none_of(node.edges, [&](const Edge& other) { return other.to == target; });
    };
    Statement statement{Kind::switch_on, value.text};
    // The first edge is the default's, which goes last.
    for (const Edge& edge : concat<const Edge>(drop_begin(node.edges), ArrayRef(node.edges.front()))) {
      bool is_default = &edge == &node.edges.front();
      SmallVector<std::string> labels;
      for (const auto& alternative : choice.cases())
        if (!is_default && leads_along(alternative.getCaseSuccessor(), edge))
          labels.push_back("case " + bare_literal(alternative.getCaseValue()->getValue(), value.type).text + ":");
      Context inside{context.next, context.next, context.on_continue};
      Statements body = write_edge(edge, inside);
      if (is_default && body.empty()) continue;
      if (!ends_in_jump(body)) body.push_back({Kind::jump, "break"});
      statement.body.push_back({Kind::cases, is_default ? "default:" : join(labels, " "), "", std::move(body)});
    }
    return {std::move(statement)};
  }

  FlowGraph graph_;
  ValueWriter& values_;
  Names& names_;
  SmallPtrSet<const BasicBlock*, 8> open_loops_;
  DenseMap<const BasicBlock*, std::string> labels_;       // for jumps forward
  DenseMap<const BasicBlock*, std::string> loop_labels_;  // for jumps back to the start of an outer loop
};

}  // namespace

Statements write_control_flow(Function& function, ValueWriter& values, Names& names) {
  return FlowWriter(function, values, names)
      .write_tree(&function.getEntryBlock(), {nullptr, std::nullopt, std::nullopt});
}

}  // namespace lambent::compiler::opencl
