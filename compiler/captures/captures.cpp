#include "captures/captures.hpp"

#include "extract/subscripts.hpp"

namespace lambent::compiler {
namespace {

using namespace llvm;

void name_member_subscripts(Function& entry, const PointsTo& points_to) {
  const Regions& regions = points_to.regions();
  for (CallInst* call : calls_of(Builtin::subscript, entry)) {
    if (!Subscript{*call}.is_of_array()) continue;
    auto* address = cast<GEPOperator>(Subscript{*call}.element());
    PointsTo::Targets arrays = points_to.targets(address->getPointerOperand());
    if (arrays.size() != 1 || regions[arrays[0].region].kind != Region::Kind::object) continue;
    auto bytes = std::int64_t(entry.getDataLayout().getTypeAllocSize(address->getSourceElementType()));
    std::string name =
        regions.layout().part_around(regions[arrays[0].region].whole, AccessedBytes{arrays[0], bytes}.bounds()).path;
    // The name is that of the outermost array, if this one lies in an element of it.
    if (std::string path = Subscript{*call}.path(); !arrays[0].is_exact() && path.find('[') != std::string::npos)
      name += path.substr(path.find('['));
    Subscript{*call}.set_member_name(name);
  }
}

}  // namespace

void Captures::find_uses(Diagnostics& diagnostics) {
  usage_ = find_usage(*kernel_.item, points_to, /*pass_values=*/true, diagnostics);
  nested_reads_ = find_nested_reads(*kernel_.item, points_to, usage_, diagnostics);
}

void Captures::flatten(Diagnostics& diagnostics) {
  Function& entry = *kernel_.item;
  ParameterPlan plan = plan_parameters(points_to, usage_, kernel_.interface, entry.getContext());
  if (plan.interface.parameter_bytes() > opencl_parameter_bytes) {
    usage_ = find_usage(entry, points_to, /*pass_values=*/false, diagnostics);
    plan = plan_parameters(points_to, usage_, kernel_.interface, entry.getContext());
  }
  plans_ = plan.regions;
  name_member_subscripts(entry, points_to);
  bool needs_tags = plan.interface.checks || plan.interface.dry_run;
  compiler::flatten(kernel_, points_to, usage_, nested_reads_, std::move(plan), needs_tags ? &tags : nullptr,
                    diagnostics);
  diagnostics.line_tags.replace_locations(*kernel_.item);
}

std::string Captures::name_of(unsigned array, std::optional<Span> bytes) const {
  const Regions& regions = points_to.regions();
  for (RegionId id = 0; id < regions.count(); ++id) {
    if (plans_[id].array != array) continue;
    const Region& region = regions[id];
    if (!bytes || region.size == 0) return region.name();
    std::int64_t begin = region.kind == Region::Kind::object ? usage_.regions[id].device_copy.begin + bytes->begin
                                                             : std::abs(bytes->begin) % region.size;
    std::string name = regions.layout().part_around(region.whole, {begin, begin + bytes->size()}).path;
    return name.empty() ? region.name() : name;
  }
  return "an inner container";
}

}  // namespace lambent::compiler
