#include "ir/capture_tree.hpp"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace lambent::compiler {

namespace json = llvm::json;

// llvm::json finds these by name.
static json::Value toJSON(const Member& member) {
  return json::Object{{"name", member.name}, {"offset", member.offset}, {"shape", member.shape}};
}

static bool fromJSON(const json::Value& value, Member& member, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", member.name) && object.map("offset", member.offset) &&
         object.map("shape", member.shape);
}

static json::Value toJSON(const Index& index) {
  return json::Object{{"name", index.name}, {"signed", index.is_signed}};
}

static bool fromJSON(const json::Value& value, Index& index, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", index.name) && object.map("signed", index.is_signed);
}

static json::Value toJSON(const ArrayFinder& finder) {
  return json::Object{{"lister", finder.lister}, {"offset", finder.pointer_offset}, {"inside", finder.points_inside}};
}

static bool fromJSON(const json::Value& value, ArrayFinder& finder, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("lister", finder.lister) && object.map("offset", finder.pointer_offset) &&
         object.map("inside", finder.points_inside);
}

static json::Value toJSON(const Shape& shape) {
  return json::Object{{"kind", int(shape.kind)},
                      {"type", shape.type},
                      {"size", shape.size},
                      {"alignment", shape.alignment},
                      {"members", shape.members},
                      {"target", shape.target},
                      {"offset", shape.offset},
                      {"container", int(shape.container)},
                      {"extent", shape.extent},
                      {"finder", shape.finder},
                      {"pointer_words", shape.pointer_words},
                      {"is_untyped", shape.is_untyped},
                      {"is_on_heap", shape.is_on_heap},
                      {"is_distributed", shape.is_distributed}};
}

static bool fromJSON(const json::Value& value, Shape& shape, json::Path path) {
  json::ObjectMapper object(value, path);
  int kind = 0;
  int container = 0;
  bool complete = object && object.map("kind", kind) && object.map("type", shape.type) &&
                  object.map("size", shape.size) && object.map("alignment", shape.alignment) &&
                  object.map("members", shape.members) && object.map("target", shape.target) &&
                  object.map("offset", shape.offset) && object.map("container", container) &&
                  object.map("extent", shape.extent) && object.map("finder", shape.finder) &&
                  object.map("pointer_words", shape.pointer_words) && object.map("is_untyped", shape.is_untyped) &&
                  object.map("is_on_heap", shape.is_on_heap) && object.map("is_distributed", shape.is_distributed);
  shape.kind = Shape::Kind(kind);
  shape.container = detail::array_kind(container);
  return complete;
}

static bool fromJSON(const json::Value& value, CaptureTree& tree, json::Path path) {
  json::ObjectMapper object(value, path);
  int line = 0;
  int column = 0;
  bool complete = object && object.map("shapes", tree.shapes) && object.map("body", tree.body) &&
                  object.map("globals", tree.globals) && object.map("indices", tree.indices) &&
                  object.map("group", tree.group_extent) && object.map("file", tree.place.file) &&
                  object.map("line", line) && object.map("column", column) &&
                  object.map("libraries", tree.library_folders) && object.map("targets", tree.targets) &&
                  object.map("fast_math", tree.fast_math) && object.map("glibc", tree.glibc_minor) &&
                  object.map("algorithm", tree.algorithm) && object.map("operands", tree.operands) &&
                  object.map("headers", tree.headers) && object.map("thread", tree.thread_variables) &&
                  object.map("optional", tree.is_optional) && object.map("reports", tree.reports);
  tree.place.line = line;
  tree.place.column = column;
  return complete;
}

std::string to_json(const CaptureTree& tree) {
  auto object_of = [](const auto& map) {
    json::Object object;
    for (const auto& [key, value] : map) object[key] = value;
    return object;
  };
  json::Value value = json::Object{{"shapes", tree.shapes},
                                   {"body", tree.body},
                                   {"globals", object_of(tree.globals)},
                                   {"indices", tree.indices},
                                   {"group", tree.group_extent},
                                   {"file", tree.place.file},
                                   {"line", tree.place.line},
                                   {"column", tree.place.column},
                                   {"libraries", tree.library_folders},
                                   {"targets", tree.targets},
                                   {"fast_math", tree.fast_math},
                                   {"glibc", tree.glibc_minor},
                                   {"algorithm", tree.algorithm},
                                   {"operands", object_of(tree.operands)},
                                   {"headers", object_of(tree.headers)},
                                   {"thread", tree.thread_variables},
                                   {"optional", tree.is_optional},
                                   {"reports", tree.reports}};
  return llvm::formatv("{0}", value);
}

llvm::Expected<CaptureTree> parse_capture_tree(llvm::StringRef text) { return json::parse<CaptureTree>(text); }

}  // namespace lambent::compiler
