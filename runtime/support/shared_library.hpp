// A driver's library, loaded at run time so that programs also start without it. It is never unloaded.
#pragma once

#include <dlfcn.h>

#include <stdexcept>

namespace lambent::detail {

class LoadFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class SharedLibrary {
 public:
  // Converts to whichever function pointer it initialises.
  struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  explicit SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw LoadFailure(dlerror());
  }

  Symbol operator[](const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw LoadFailure(dlerror());
    return {address};
  }

 private:
  void* handle_;
};

}  // namespace lambent::detail
