#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "script/splitter.h"

namespace longshore::script {

// Knows what feeds a logon, and keeps it out of sight. Names are in upper case.
class Secrets {
 public:
  // Finds the variables that a logon uses, those they are made from, and those made from them.
  void Scan(const Script& script, Utility utility);

  void Add(const std::string& variable);
  [[nodiscard]] bool Has(const std::string& variable) const { return secret_.contains(variable); }
  [[nodiscard]] const std::set<std::string>& variables() const { return secret_; }

  // Fills in unit.source.hidden, and keeps what it holds.
  void Hide(Unit& unit) const;

 private:
  using Links = std::multimap<std::string, std::string>;

  void Follow(const Links& links);
  [[nodiscard]] bool AnyIn(std::string_view text) const;

  std::set<std::string> secret_;
  Links sources_;  // a variable -> one that its .SET reads
  Links users_;    // the reverse
};

// The names that follow an & in `text`, in upper case.
std::vector<std::string> SubstitutedNames(std::string_view text);

}  // namespace longshore::script
