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

  // What the process has already comes first, as it would in a program that links to the library. That is how tools
  // such as Oclgrind take a driver's place.
  SharedLibrary& behind_preloaded() {
    yields_ = true;
    return *this;
  }

  Symbol operator[](const char* name) const {
    void* address = yields_ ? dlsym(RTLD_DEFAULT, name) : nullptr;
    if (address == nullptr) address = dlsym(handle_, name);
    if (address == nullptr) throw LoadFailure(dlerror());
    return {address};
  }

 private:
  void* handle_;
  bool yields_ = false;
};

}  // namespace lambent::detail
