#include "optimize/product_parts.hpp"

#include "captures/parameters.hpp"
#include "ir/builtins.hpp"
#include "optimize/optimize.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

PHINode* term_of(const CallInst& start) {
  Value* term = start.getArgOperand(1);
  return dyn_cast<PHINode>(isa<SExtInst, ZExtInst>(term) ? cast<CastInst>(term)->getOperand(0) : term);
}

// A function that always throws leaves fewer.
bool has_all_marks(Function& item) {
  SmallVector<CallInst*> starts = calls_of(Builtin::starts_factor, item);
  return starts.size() == 2 && calls_of(Builtin::ends_factor, item).size() == 2 &&
         calls_of(Builtin::ends_sum, item).size() == 1 && term_of(*starts[0]) &&
         term_of(*starts[0]) == term_of(*starts[1]);
}

void keep_only_factor(Function& item, std::optional<unsigned> factor) {
  replace_calls(Builtin::starts_factor, item, [&](CallInst& start) {
    return ConstantInt::get(start.getType(),
                            cast<ConstantInt>(start.getArgOperand(0))->getZExtValue() == factor ? 1 : 0);
  });
}

void take_line_and_term(Kernel& part, unsigned factor) {
  const CallInst& start = *calls_of(Builtin::starts_factor, *part.item)[0];
  PHINode* term = term_of(start);
  unsigned parameters = part.interface.parameter_count(), bits = term->getType()->getIntegerBitWidth();
  SmallVector<Type*> types(part.item->getFunctionType()->params().take_front(parameters));
  types.append({part.index(factor)->getType(), term->getType()});
  Function* old = change_signature(part, types);
  for (auto [number, to] : enumerate(drop_end(part.item->args()))) {
    Argument* from = old->getArg(number < parameters ? number : parameters + factor);
    AttrBuilder attributes(to.getContext(), old->getAttributes().getParamAttrs(from->getArgNo()));
    to.addAttrs(attributes);
    from->replaceAllUsesWith(&to);
  }
  // Only a fault's report has the other index.
  Argument* other = old->getArg(parameters + 1 - factor);
  other->replaceAllUsesWith(Constant::getNullValue(other->getType()));
  old->eraseFromParent();
  if (bits >= 32 || isa<SExtInst>(start.getArgOperand(1)))
    part.index(1)->addAttr(Attribute::get(term->getContext(), Attribute::Range,
                                          ConstantRange(APInt(bits, 0), APInt::getSignedMaxValue(bits))));
  term->replaceAllUsesWith(part.index(1));
}

Kernel make_factor(Kernel part, unsigned factor, PassRunner& passes) {
  take_line_and_term(part, factor);
  Function* item = part.item;
  keep_only_factor(*item, factor);
  changeToUnreachable(calls_of(Builtin::ends_sum, *item)[0]);
  for (CallInst* end : calls_of(Builtin::ends_factor, *item)) {
    changeToUnreachable(end->getNextNode());
    ReplaceInstWithInst(end->getNextNode(), ReturnInst::Create(item->getContext()));
  }
  passes.run(*item, "sccp,simplifycfg");
  return part;
}

Kernel make_last_step(Kernel part, PassRunner& passes) {
  keep_only_factor(*part.item, std::nullopt);
  CallInst* sum = calls_of(Builtin::ends_sum, *part.item)[0];
  sum->setArgOperand(0, Constant::getNullValue(sum->getType()));
  passes.run(*part.item, "sccp,simplifycfg");
  return part;
}

}  // namespace

std::vector<Kernel> split_off_product(Kernel& kernel, PassRunner& passes) {
  if (none_of(*kernel.module, [](const Function& each) { return builtin_of(each) == Builtin::starts_factor; }))
    return {};
  std::vector<Kernel> parts;
  if (kernel.interface.has_target(detail::for_cuda) && has_all_marks(*kernel.item)) {
    for (unsigned factor : {0, 1}) parts.push_back(make_factor(kernel.clone(), factor, passes));
    parts.push_back(make_last_step(kernel.clone(), passes));
    for (Kernel& part : parts) optimize(part, passes);
  }
  remove_product_marks(*kernel.item);
  passes.run(*kernel.item, "instsimplify,simplifycfg");
  return parts;
}

}  // namespace lambent::compiler
