// Timelines: the file that LAMBENT_TRACE names, and NVTX ranges for NVIDIA's profilers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lambent::detail {

// The first call opens the file, and throws usage_error if it cannot.
bool tracing();

// A row of the trace. Its spans follow each other.
class Track {
 public:
  explicit Track(std::string_view name);

  struct Span {
    const char* category;
    std::string name;
    std::string place;
    std::uint64_t bytes;
    double earliest_start;
  };
  void add(const Span& span, double seconds);

 private:
  int number_;
  double end_ = 0;
};

// While it lives, this thread is compiling, copying or launching. It costs a test unless somebody is watching.
class Activity {
 public:
  // Without a subject, it is named after the user's line.
  Activity(const char* category, const char* subject, std::uint64_t bytes = 0);
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

  // Only when tracing.
  Track::Span span() const;

 private:
  std::string name() const;

  const char* category_;
  const char* subject_;
  std::uint64_t bytes_;
  double start_ = 0;
};

// Adds a build that this thread has just finished to the trace, if there is one.
void trace_build(const Activity& build, double seconds);

}  // namespace lambent::detail
