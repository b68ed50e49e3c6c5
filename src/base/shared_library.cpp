#include "base/shared_library.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/error.h"

namespace longshore {

SharedLibrary::SharedLibrary(const std::string& name, const std::string& role)
    : title_(fmt::format("the {} {}", role, name)) {
  const bool here = name.find('/') == std::string::npos && access(name.c_str(), F_OK) == 0;
  void* handle = dlopen((here ? "./" + name : name).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw SevereError(
        fmt::format("cannot load {} ({}); name a library built for this machine with cc -shared -fPIC",
                    title_, dlerror()));
  }
  handle_.reset(handle, dlclose);
}

bool SharedLibrary::Has(const char* symbol) const { return dlsym(handle_.get(), symbol) != nullptr; }

void* SharedLibrary::Find(const char* symbol) const {
  if (void* address = dlsym(handle_.get(), symbol)) return address;
  throw SevereError(
      fmt::format(R"({} has no entry point {}; define it, as extern "C" in C++)", title_, symbol));
}

}  // namespace longshore
