#include "backends/opencl/source/declarations.hpp"

#include "backends/opencl/source/names.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using Kind = Statement::Kind;

// The statements that enclose a mention, outermost first.
struct Step {
  const Statements* block;
  Statement* statement;
};
using Path = SmallVector<Step, 4>;

class Declarer {
 public:
  explicit Declarer(const StringMap<CType>& variables) : variables_(variables) {}

  void run(Statements& body) {
    find_mentions(body);
    for (auto& [name, path] : first_mentions_) {
      // The body of a switch can hold only cases.
      Statement& first = *path[path.size() - (path.back().statement->kind == Kind::cases ? 2 : 1)].statement;
      std::string type = variables_.at(name).name() + " ";
      if (first.kind == Kind::simple && StringRef(first.text).starts_with((name + " = ").str()))
        first.text.insert(0, type);
      else
        declarations_[&first].push_back({Kind::simple, type + name.str()});
    }
    insert_declarations(body);
  }

 private:
  void find_mentions(Statements& block) {
    for (Statement& statement : block) {
      path_.push_back({&block, &statement});
      for_each_identifier(statement.text, [&](StringRef name) {
        if (auto variable = variables_.find(name); variable != variables_.end()) mention(variable->first());
      });
      find_mentions(statement.body);
      find_mentions(statement.otherwise);
      path_.pop_back();
    }
  }

  // Cuts the path to the first mention back to the blocks that hold this one too.
  void mention(StringRef name) {
    Path& first = first_mentions_.try_emplace(name, path_).first->second;
    std::size_t shared = 0;
    while (shared < first.size() && shared < path_.size() && first[shared].block == path_[shared].block) ++shared;
    first.truncate(shared);
  }

  void insert_declarations(Statements& block) {
    Statements result;
    for (Statement& statement : block) {
      insert_declarations(statement.body);
      insert_declarations(statement.otherwise);
      if (auto found = declarations_.find(&statement); found != declarations_.end())
        append_range(result, found->second);
      result.push_back(std::move(statement));
    }
    block = std::move(result);
  }

  const StringMap<CType>& variables_;
  Path path_;
  MapVector<StringRef, Path> first_mentions_;
  DenseMap<const Statement*, Statements> declarations_;
};

}  // namespace

void declare_variables(Statements& body, const StringMap<CType>& variables) { Declarer(variables).run(body); }

}  // namespace lambent::compiler::opencl
