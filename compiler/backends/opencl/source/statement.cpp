#include "backends/opencl/source/statement.hpp"

#include <llvm/Support/raw_ostream.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using Kind = Statement::Kind;

constexpr std::size_t line_width = 100;

void print(const Statements& statements, unsigned indent, raw_ostream& out);

raw_ostream& print_block(const Statements& statements, unsigned indent, raw_ostream& out) {
  out << " {\n";
  print(statements, indent + 2, out);
  return out.indent(indent) << '}';
}

void print_if(const Statement& statement, unsigned indent, raw_ostream& out) {
  const Statements& body = statement.body;
  out << "if (" << statement.text << ')';
  if (statement.otherwise.empty() && body.size() == 1 && body[0].kind <= Kind::jump &&
      indent + statement.text.size() + body[0].text.size() < line_width) {
    out << ' ' << body[0].text << ';';
    return;
  }
  const Statement* link = &statement;
  print_block(body, indent, out);
  while (link->otherwise.size() == 1 && link->otherwise[0].kind == Kind::if_else) {
    link = &link->otherwise.front();
    print_block(link->body, indent, out << " else if (" << link->text << ')');
  }
  if (!link->otherwise.empty()) print_block(link->otherwise, indent, out << " else");
}

void print_cases(const Statement& statement, unsigned indent, raw_ostream& out) {
  out << statement.text;
  if (statement.body.size() == 1)
    out << ' ' << statement.body[0].text << ';';  // every case ends in a jump
  else
    print_block(statement.body, indent, out);
}

void print(const Statements& statements, unsigned indent, raw_ostream& out) {
  for (const Statement& statement : statements) {
    if (statement.unroll_count != 0) out.indent(indent) << "#pragma unroll " << statement.unroll_count << '\n';
    out.indent(statement.kind == Kind::label ? indent - 2 : indent);
    switch (statement.kind) {
      case Kind::simple:
      case Kind::jump: out << statement.text << ';'; break;
      case Kind::label: out << statement.text << ":;"; break;
      case Kind::if_else: print_if(statement, indent, out); break;
      case Kind::endless: print_block(statement.body, indent, out << "for (;;)"); break;
      case Kind::while_loop: print_block(statement.body, indent, out << "while (" << statement.text << ')'); break;
      case Kind::do_while:
        print_block(statement.body, indent, out << "do") << " while (" << statement.text << ");";
        break;
      case Kind::switch_on: print_block(statement.body, indent, out << "switch (" << statement.text << ')'); break;
      case Kind::cases: print_cases(statement, indent, out); break;
    }
    out << '\n';
  }
}

}  // namespace

std::string to_text(const Statements& statements) {
  std::string text;
  raw_string_ostream out(text);
  print(statements, 2, out);
  return text;
}

}  // namespace lambent::compiler::opencl
