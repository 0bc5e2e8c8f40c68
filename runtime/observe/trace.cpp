#include "observe/trace.hpp"

#include "observe/log.hpp"
#include "support/failure.hpp"

#include <nlohmann/json.hpp>
#ifdef LAMBENT_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace lambent::detail {
namespace {

std::mutex trace_mutex;
std::FILE* trace_file = nullptr;
pid_t traced_process = 0;

double trace_clock() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count();
}

// A path may hold any bytes, and JSON only Unicode.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Flushed at once, so that a crash keeps the events before it. Viewers accept an array without its end.
void write_event(const std::string& fields) {
  const std::lock_guard lock(trace_mutex);
  if (trace_file == nullptr) return;
  std::fputs(fmt::format(",\n{{\"pid\":1,{}}}", fields).c_str(), trace_file);
  std::fflush(trace_file);
}

bool open_trace() {
  const char* path = std::getenv("LAMBENT_TRACE");
  if (path == nullptr || *path == '\0') return false;
  std::FILE* file = std::fopen(path, "we");
  constexpr const char* start = R"([{"pid":1,"ph":"M","name":"process_name","args":{"name":"Lambent"}})";
  if (file == nullptr || std::fputs(start, file) < 0 || std::fflush(file) != 0) {
    const int reason = errno;
    if (file != nullptr) std::fclose(file);
    fail<usage_error>("LAMBENT_TRACE names '{}', which cannot be written: {}; name a file in a writable folder", path,
                      std::strerror(reason));
  }
  trace_file = file;
  traced_process = getpid();
  return true;
}

// A library's destructor runs after the program's own, whose launches thus count too.
[[gnu::destructor]] void close_trace() {
  if (getpid() != traced_process) return;
  const std::lock_guard lock(trace_mutex);
  std::fputs("\n]\n", trace_file);
  const bool failed = std::ferror(trace_file) != 0;
  if (std::fclose(std::exchange(trace_file, nullptr)) != 0 || failed) {
    print_message("warning: the file that LAMBENT_TRACE names is incomplete; is its disk full?");
  }
}

#ifdef LAMBENT_HAS_NVTX
// This is how a profiler attaches to NVTX.
bool profiler_attached() {
  static const bool attached = std::getenv("NVTX_INJECTION64_PATH") != nullptr;
  return attached;
}
#endif

}  // namespace

bool tracing() {
  static const bool open = open_trace();
  return open;
}

Track::Track(std::string_view name) {
  static std::atomic<int> tracks = 0;
  number_ = ++tracks;
  write_event(
      fmt::format(R"("tid":{},"ph":"M","name":"thread_name","args":{{"name":{}}})", number_, json_string(name)));
}

void Track::add(const Span& span, double seconds) {
  const double start = std::max(span.earliest_start, end_);
  end_ = start + seconds + 2e-9;  // so that rounding never makes neighbours overlap
  write_event(fmt::format(R"("tid":{},"ph":"X","cat":"{}","name":{},"ts":{:.3f},"dur":{:.3f},"args":{{"place":{}{}}})",
                          number_, span.category, json_string(span.name), start * 1e6, seconds * 1e6,
                          json_string(span.place), span.bytes != 0 ? fmt::format(",\"bytes\":{}", span.bytes) : ""));
}

Activity::Activity(const char* category, const char* subject, std::uint64_t bytes)
    : category_(category), subject_(subject), bytes_(bytes) {
  if (tracing()) start_ = trace_clock();
#ifdef LAMBENT_HAS_NVTX
  if (profiler_attached()) nvtxRangePushA(name().c_str());
#endif
}

Activity::~Activity() {
#ifdef LAMBENT_HAS_NVTX
  if (profiler_attached()) nvtxRangePop();
#endif
}

std::string Activity::name() const {
  return fmt::format("{} {}", category_, subject_ != nullptr ? subject_ : CallSite::place());
}

Track::Span Activity::span() const { return {category_, name(), CallSite::place(), bytes_, start_}; }

void trace_build(const Activity& build, double seconds) {
  if (!tracing()) return;
  thread_local Track builds("builds");
  builds.add(build.span(), seconds);
}

}  // namespace lambent::detail
