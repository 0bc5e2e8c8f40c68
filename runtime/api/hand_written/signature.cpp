#include "api/hand_written/signature.hpp"

#include "support/failure.hpp"

namespace lambent::detail {
namespace {

using Kind = DeclaredParameter::Kind;

Kind kind_of(const parameter_type& type) {
  if (type.kind == parameter_kind::value) return Kind::value;
  return type.kind == parameter_kind::local_array ? Kind::local_array : Kind::array;
}

std::string text_of(const DeclaredParameter& parameter) {
  const bool is_value = parameter.kind == Kind::value;
  const char* noun = parameter.number == number_kind::floating  ? "floating-point number"
                     : parameter.number == number_kind::integer ? "integer"
                     : is_value                                 ? "value"
                                                                : "element";
  const std::string element = parameter.size != 0 ? fmt::format("{}-byte {}", parameter.size, noun) : noun;
  const std::string whole = is_value                        ? "one " + element
                            : parameter.kind == Kind::array ? "an array of " + element + "s"
                                                            : "a local array of " + element + "s";
  return parameter.text.empty() ? whole : fmt::format("{} ({})", whole, parameter.text);
}

// Kernels often see an array of scalars as vectors, structs or wider integers, so elements agree unless that would
// plainly misread floating-point numbers.
bool agree(const DeclaredParameter& given, const DeclaredParameter& declared) {
  if (declared.kind == Kind::unknown) return true;
  if (given.kind != declared.kind) return false;
  const bool both_numbers = given.number != number_kind::other && declared.number != number_kind::other;
  if (both_numbers && given.number != declared.number) return false;
  const bool size_matters = given.kind == Kind::value || (both_numbers && given.number == number_kind::floating);
  return !size_matters || declared.size == 0 || declared.size == given.size;
}

}  // namespace

std::vector<DeclaredParameter> match_signature(const std::string& name, const std::vector<PlacedParameter>& given,
                                               const FoundKernel& found) {
  std::vector<std::size_t> positions;
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (found.declares_local_arrays || kind_of(given[at].type) != Kind::local_array) positions.push_back(at);
  }
  if (positions.size() != found.declared.size()) {
    fail<usage_error>("the signature gives {} {} parameters{}, and its source declares {}; make them agree", name,
                      positions.size(), positions.size() != given.size() ? " besides its shared memory" : "",
                      found.declared.size());
  }
  std::vector<DeclaredParameter> matched(given.size());
  for (std::size_t at = 0; at < positions.size(); ++at) {
    matched[positions[at]] = found.declared[at];
    const parameter_type& type = given[positions[at]].type;
    const DeclaredParameter stated{kind_of(type), type.number, type.size};
    if (agree(stated, found.declared[at])) continue;
    fail<usage_error>("parameter {} of {} is {} in the signature, but {} in the source; make them agree",
                      positions[at] + 1, name, text_of(stated), text_of(found.declared[at]));
  }
  return matched;
}

}  // namespace lambent::detail
