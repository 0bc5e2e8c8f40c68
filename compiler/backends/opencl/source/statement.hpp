#pragma once

#include <string>
#include <vector>

namespace lambent::compiler::opencl {

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum class Kind {
    simple,      // `text;`
    jump,        // `text;`, after which nothing runs
    label,       // `text:`
    if_else,     // `if (text) body else otherwise`
    endless,     // `for (;;) body`
    while_loop,  // `while (text) body`
    do_while,    // `do body while (text);`
    switch_on,   // `switch (text) body`, where the body holds only cases
    cases,       // `text body`, where the text is as in `case 1: case 2:`
  };

  Kind kind = Kind::simple;
  std::string text;
  std::string negation = {};  // of an if's condition
  Statements body = {};
  Statements otherwise = {};
  unsigned unroll_count = 0;  // of a loop, if it asks for one
};

// The statements as lines of source, indented by one level.
std::string to_text(const Statements& statements);

}  // namespace lambent::compiler::opencl
