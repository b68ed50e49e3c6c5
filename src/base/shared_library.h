#pragma once

#include <memory>
#include <string>

namespace longshore {

// A user's library, loaded while this object lives. Its failures are SevereErrors that name its role.
class SharedLibrary {
 public:
  // A bare name is looked for in the current folder, then as the dynamic linker does. `role` is "INMOD", say.
  SharedLibrary(const std::string& name, const std::string& role);

  // "the INMOD orders.so"
  [[nodiscard]] const std::string& title() const { return title_; }

  [[nodiscard]] bool Has(const char* symbol) const;

  template <typename Function>
  Function* EntryPoint(const char* symbol) const {
    return reinterpret_cast<Function*>(Find(symbol));
  }

 private:
  [[nodiscard]] void* Find(const char* symbol) const;

  std::string title_;
  std::shared_ptr<void> handle_;
};

}  // namespace longshore
