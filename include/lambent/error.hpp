// The exceptions that Lambent throws. Queues and buffers stay usable after all but device_error.
#pragma once

#include <lambent/detail/linkage.hpp>

#include <stdexcept>

namespace lambent {

class LAMBENT_API error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The program asked for something that the interface forbids.
class LAMBENT_API usage_error : public error {
 public:
  using error::error;
};

// The device lacks a feature.
class LAMBENT_API unsupported_error : public error {
 public:
  using error::error;
};

// The driver refused a kernel's code. The message holds its log.
class LAMBENT_API build_error : public error {
 public:
  using error::error;
};

// An item threw, or failed an assertion or a check.
class LAMBENT_API kernel_error : public error {
 public:
  using error::error;
};

class LAMBENT_API out_of_memory : public error {
 public:
  using error::error;
};

// The device is absent, or its driver failed.
class LAMBENT_API device_error : public error {
 public:
  using error::error;
};

}  // namespace lambent
