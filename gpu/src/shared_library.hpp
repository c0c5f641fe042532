// A library that is opened only when it is needed, and then stays for the life of the process.
#pragma once

#include <dlfcn.h>

#include <string>

#include "vdc/support/error.hpp"

namespace vdc::gpu {

class SharedLibrary {
 public:
  SharedLibrary() = default;
  explicit SharedLibrary(const std::string& name)
      : name_(name), handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {}

  [[nodiscard]] bool is_open() const { return handle_ != nullptr; }

  /// Throws DeviceError if the library lacks it.
  template <class Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    void* address = is_open() ? dlsym(handle_, symbol) : nullptr;
    if (address == nullptr) throw DeviceError("cannot find " + (symbol + (" in " + name_)));
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_ = nullptr;
};

/// The function of this name in a library, with the type that its header declares.
#define VDC_FROM(library, function) (library).find<decltype(function)>(#function)

}  // namespace vdc::gpu
