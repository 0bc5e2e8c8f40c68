#include "host/residency/known_calls.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lambent::compiler::residency {
namespace {

using namespace llvm;

struct NamedCalls {
  CallKind kind;
  StringLiteral names;  // between spaces
};

constexpr StringLiteral maths_names =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fdim floor fma"
    " fmax fmin fmod hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround nearbyint"
    " nextafter pow remainder rint round scalbn sin sinh sqrt tan tanh tgamma trunc y0 y1 yn cabs carg cexp clog cpow"
    " csqrt csin ccos ";

// An exception needs no check where it is thrown: see unwinding.hpp.
constexpr NamedCalls c_functions[] = {
    {CallKind::foreign,
     " __cxa_end_catch __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __cxa_atexit __cxa_thread_atexit"
     " pthread_mutex_lock pthread_mutex_unlock read write fread fgets getc "},
    {CallKind::harmless,
     " rand random drand48 lrand48 mrand48 getpid __errno_location __dynamic_cast __muldc3 __mulsc3 __divdc3 __divsc3"
     " __cxa_allocate_exception __cxa_free_exception __cxa_throw __cxa_rethrow __cxa_begin_catch _exit tolower toupper "
     "isalnum isalpha isdigit isspace __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc lambent_buffer_retain"
     " lambent_buffer_release omp_get_level omp_get_max_threads omp_get_num_threads omp_get_thread_num omp_in_parallel"
     " __kmpc_global_thread_num __kmpc_push_num_threads __kmpc_push_proc_bind "},
    {CallKind::meets_team,
     " __kmpc_barrier __kmpc_for_static_init_4 __kmpc_for_static_init_4u __kmpc_for_static_init_8"
     " __kmpc_for_static_init_8u __kmpc_for_static_fini __kmpc_dispatch_init_4 __kmpc_dispatch_init_4u"
     " __kmpc_dispatch_init_8 __kmpc_dispatch_init_8u __kmpc_dispatch_next_4 __kmpc_dispatch_next_4u"
     " __kmpc_dispatch_next_8 __kmpc_dispatch_next_8u __kmpc_dispatch_deinit __kmpc_single __kmpc_end_single"
     " __kmpc_master __kmpc_end_master __kmpc_masked __kmpc_end_masked __kmpc_reduce __kmpc_end_reduce"
     " __kmpc_reduce_nowait __kmpc_end_reduce_nowait "},
    {CallKind::launches, " lambent_lend_arrays lambent_reclaim_arrays "},
    {CallKind::allocates, " malloc calloc aligned_alloc "},
    {CallKind::waits, " clock clock_gettime getrusage gettimeofday time times timespec_get omp_get_wtime MPI_Wtime "},
    {CallKind::uses_objects,
     " strlen strnlen strcmp strncmp strchr strrchr strstr memcpy memmove memset strcpy strncpy strtod strtof strtol "
     "strtoll strtoul "
     "strtoull sprintf snprintf __sprintf_chk"
     " __snprintf_chk __memcpy_chk __memmove_chk __memset_chk posix_memalign sincos sincosf frexp frexpf modf modff "},
    {CallKind::reads_bytes, " memcmp bcmp memchr "},
    {CallKind::frees, " free "},
    {CallKind::reallocates, " realloc "},
    {CallKind::prints_to_stdout, " printf __printf_chk puts putchar "},
    {CallKind::prints_to_file, " fprintf __fprintf_chk fflush "},
    {CallKind::writes_to_file, " fputs fputc putc fwrite "},
};

struct PrefixedCall {
  CallKind kind;
  StringLiteral prefix;  // of the demangled name
};

constexpr PrefixedCall cpp_functions[] = {
    {CallKind::allocates, "operator new("},
    {CallKind::allocates, "operator new[]("},
    {CallKind::deletes, "operator delete("},
    {CallKind::deletes, "operator delete[]("},
    {CallKind::waits, "std::chrono::_V2::steady_clock::now("},
    {CallKind::waits, "std::chrono::_V2::system_clock::now("},
    {CallKind::waits, "std::__1::chrono::steady_clock::now("},
    {CallKind::waits, "std::__1::chrono::system_clock::now("},
    {CallKind::uses_objects, "std::to_chars("},
    {CallKind::uses_objects, "std::from_chars("},
    {CallKind::reads_bytes, "std::_Hash_bytes("},
    // These touch only links and counts, which no kernel uses.
    {CallKind::harmless, "std::__throw_"},
    {CallKind::harmless, "std::_Rb_tree_"},
    {CallKind::harmless, "std::__detail::_List_node_base::"},
    {CallKind::harmless, "std::__detail::_Prime_rehash_policy::"},
    // A string stream comes and goes with these.
    {CallKind::harmless,
     "std::__cxx11::basic_ostringstream<char, std::char_traits<char>, std::allocator<char>>::basic_ostringstream()"},
    {CallKind::harmless, "std::basic_ios<char, std::char_traits<char>>::init("},
    {CallKind::harmless, "std::ios_base::ios_base()"},
    {CallKind::harmless, "std::ios_base::~ios_base()"},
    {CallKind::harmless, "std::locale::locale()"},
    {CallKind::harmless, "std::locale::~locale()"},
    // And these set up a stream's state.
    {CallKind::harmless, "std::ctype<char>::_M_widen_init("},
    {CallKind::harmless, "std::basic_ios<char, std::char_traits<char>>::clear("},
    {CallKind::harmless, "std::basic_ios<char, std::char_traits<char>>::widen("},
    {CallKind::prints_to_stream, "std::ostream& std::ostream::_M_insert<"},
    {CallKind::prints_to_stream, "std::ostream::operator<<(int)"},
    {CallKind::prints_to_stream, "std::ostream::operator<<(short)"},
    {CallKind::prints_to_stream, "std::ostream::put("},
    {CallKind::prints_to_stream, "std::ostream::write("},
    {CallKind::prints_to_stream, "std::ostream::flush("},
    {CallKind::prints_to_stream, "std::ostream& std::__ostream_insert<char"},
    {CallKind::prints_to_stream, "std::ostream& std::endl<char"},
    {CallKind::prints_to_stream, "std::ostream& std::flush<char"},
    {CallKind::prints_to_stream, "std::ostream& std::operator<<<std::char_traits<char>>("},        // C strings
    {CallKind::prints_to_stream, "std::ostream& std::operator<<<char, std::char_traits<char>>("},  // manipulators
    {CallKind::prints_to_stream, "std::ostream& std::operator<<<float, char,"},                    // complex numbers
    {CallKind::prints_to_stream, "std::ostream& std::operator<<<double, char,"},
    // The runtime sees to whatever these touch.
    {CallKind::launches, "lambent::detail::launch(lambent::queue const&"},
    {CallKind::launches, "lambent::detail::launch_loop("},
    {CallKind::launches, "lambent::detail::claim_buffer_elements("},
    {CallKind::launches, "lambent::detail::open_buffer_view("},
    {CallKind::launches, "lambent::detail::algorithms::choose_queue("},
    {CallKind::waits, "lambent::event::ready("},
    {CallKind::harmless, "lambent::default_queue("},
    {CallKind::harmless, "lambent::device::backend("},
    {CallKind::harmless, "lambent::device::id["},
    {CallKind::harmless, "lambent::device::info("},
    {CallKind::harmless, "lambent::event::elapsed("},
    {CallKind::harmless, "lambent::event::event("},
    {CallKind::harmless, "lambent::event::operator=("},
    {CallKind::harmless, "lambent::event::wait("},
    {CallKind::harmless, "lambent::event::~event("},
    {CallKind::harmless, "lambent::queue::device("},
    {CallKind::harmless, "lambent::queue::operator=("},
    {CallKind::harmless, "lambent::queue::queue(lambent::queue const&)"},
    {CallKind::harmless, "lambent::queue::stats("},
    {CallKind::harmless, "lambent::queue::wait("},
    {CallKind::harmless, "lambent::queue::wait_for("},
    {CallKind::harmless, "lambent::queue::~queue("},
    {CallKind::harmless, "lambent::detail::algorithms::"},
    {CallKind::harmless, "lambent::detail::check_output_length("},
    {CallKind::harmless, "lambent::detail::close_buffer_view("},
    {CallKind::harmless, "lambent::detail::create_buffer("},
    {CallKind::harmless, "lambent::detail::create_local_array("},
    {CallKind::harmless, "lambent::detail::may_offload("},
    {CallKind::harmless, "lambent::detail::note_handle_event("},
};

constexpr StringLiteral string_scope =
    "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char>>::";
constexpr StringLiteral string_members =
    " _M_append _M_assign _M_create _M_erase _M_mutate _M_replace _M_replace_aux _M_replace_cold compare find reserve "
    "resize rfind "
    "swap ";

bool is_among(StringRef names, StringRef word) { return names.contains((" " + word + " ").str()); }

CallKind find_kind(const Function& callee) {
  StringRef name = callee.getName();
  if (name.starts_with("_Z")) {
    constexpr StringLiteral stream = "std::basic_ostream<char, std::char_traits<char>>";
    std::string plain = demangle(name);
    if (StringRef(plain).starts_with(stream)) plain.replace(0, stream.size(), "std::ostream");
    // Before C++20, the library has compiled these.
    if (StringRef member = plain; member.consume_front(string_scope))
      return is_among(string_members, member.split('(').first) ? CallKind::uses_strings : CallKind::unknown;
    // An allocation with arguments of the user's own is the user's function.
    if (StringRef(plain).starts_with("operator") && !callee.hasFnAttribute(Attribute::NoBuiltin))
      return CallKind::unknown;
    for (const PrefixedCall& known : cpp_functions)
      if (StringRef(plain).starts_with(known.prefix)) return known.kind;
    return CallKind::unknown;
  }
  if (name.starts_with("__ubsan_handle_") || name == "__asan_handle_no_return") return CallKind::harmless;
  for (const NamedCalls& known : c_functions)
    if (is_among(known.names, name)) return known.kind;
  bool has_suffix = name.ends_with("f") || name.ends_with("l");
  bool is_maths = is_among(maths_names, name) || (has_suffix && is_among(maths_names, name.drop_back()));
  return is_maths && none_of(callee.args(), [](const Argument& each) { return each.getType()->isPointerTy(); })
             ? CallKind::harmless
             : CallKind::unknown;
}

bool is_pointer(const Value* value) { return value->getType()->isPointerTy(); }

// Whether a conversion in it may follow a pointer.
bool may_follow_pointers(StringRef format) {
  while (!(format = format.split('%').second).empty()) {
    format = format.ltrim("-+ #'0123456789.*$hlLjzt");
    if (format.starts_with("s") || format.starts_with("S") || format.starts_with("n")) return true;
    format = format.substr(1);
  }
  return false;
}

void use_objects(CallBase& call, const Value* except, SmallVectorImpl<Check>& checks) {
  FunctionType* type = call.getFunctionType();
  StringRef format;
  bool skips_rest = type->isVarArg() && getConstantStringInfo(call.getArgOperand(type->getNumParams() - 1), format) &&
                    !may_follow_pointers(format);
  for (Value* argument :
       make_range(call.arg_begin(), skips_rest ? call.arg_begin() + type->getNumParams() : call.arg_end()))
    if (is_pointer(argument) && argument != except) checks.push_back({Action::use_object, argument});
}

}  // namespace

CallKind KnownCalls::kind_of(const Function& callee) {
  auto [known, is_new] = known_.try_emplace(&callee);
  if (is_new) known->second = find_kind(callee);
  return known->second;
}

Value* size_of_new_array(CallBase& call) {
  StringRef name = call.getCalledFunction()->getName();
  if (name.starts_with("_Znw")) return nullptr;  // one object, or the elements of a container, which knows their number
  Value* bytes = call.getArgOperand(name == "aligned_alloc" ? 1 : 0);
  if (name == "calloc") bytes = IRBuilder<>(&call).CreateMul(bytes, call.getArgOperand(1));
  const auto* known = dyn_cast<ConstantInt>(bytes);
  return known && known->getZExtValue() < detail::smallest_resident_bytes ? nullptr : bytes;
}

void add_checks_for(CallBase& call, CallKind kind, SmallVectorImpl<Check>& checks) {
  Value* first = call.arg_empty() ? nullptr : call.getArgOperand(0);
  Value* last = call.arg_empty() ? nullptr : call.getArgOperand(call.arg_size() - 1);
  auto print_to = [&](Action action, Value* target) {
    checks.push_back({action, target});
    use_objects(call, target, checks);
  };
  switch (kind) {
    case CallKind::foreign: return checks.push_back({Action::call});
    case CallKind::meets_team: return checks.push_back({Action::meet_team});
    case CallKind::waits: checks.push_back({Action::wait}); return use_objects(call, nullptr, checks);
    case CallKind::uses_objects: return use_objects(call, nullptr, checks);
    case CallKind::uses_strings: {
      use_objects(call, nullptr, checks);
      // A new string has no characters yet when it asks for room. S4_ is the mangled name of its own type.
      StringRef name = call.getCalledFunction()->getName();
      for (Value* argument : make_filter_range(call.args(), is_pointer))
        if (!name.contains("_M_create") && (argument == first || name.contains("S4_")))
          checks.push_back({Action::use_string, argument});
      return;
    }
    case CallKind::reads_bytes: {
      auto is_size = [](const Value* argument) { return argument->getType()->isIntegerTy(64); };
      Value* length = *find_if(call.args(), is_size);
      for (Value* argument : make_filter_range(call.args(), is_pointer))
        checks.push_back({Action::read, argument, 0, length});
      return;
    }
    case CallKind::deletes:
      // The second argument is otherwise an alignment.
      if (StringRef name = call.getCalledFunction()->getName(); name.drop_front(4).starts_with("Pvm"))
        return checks.push_back({Action::delete_bytes, first, 0, call.getArgOperand(1)});
      return checks.push_back({Action::delete_object, first});
    case CallKind::frees: return checks.push_back({Action::free, first});
    case CallKind::reallocates: return checks.push_back({Action::reallocate, first});
    case CallKind::prints_to_stdout: return print_to(Action::use_stdout, nullptr);
    case CallKind::prints_to_file: return print_to(Action::use_file, first);
    case CallKind::writes_to_file: return print_to(Action::use_file, last);
    case CallKind::prints_to_stream: return print_to(Action::use_stream, first);
    default: return;
  }
}

}  // namespace lambent::compiler::residency
