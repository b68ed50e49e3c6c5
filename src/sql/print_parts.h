#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/statement.h"

// What the printers share.
namespace longshore::sql {

template <typename Items, typename PrintItem>
std::string PrintEach(const Items& items, const PrintItem& print, std::string_view separator = ", ") {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    if (!first) text += separator;
    text += print(item);
    first = false;
  }
  return text;
}

inline std::string Provided(bool condition, std::string_view text) {
  return condition ? std::string(text) : "";
}

// Each of these is empty, or starts with a blank.
std::string PrintNameList(const std::vector<std::string>& names);
std::string PrintAlias(const std::string& alias);
std::string PrintClause(std::string_view keyword, const std::optional<Expression>& condition);
std::string PrintOrderBy(const std::vector<OrderItem>& items);
std::string PrintFrom(const std::vector<FromItem>& items);
std::string PrintAttributes(const Type& type, CaseRule case_rule, bool uppercase);

std::string PrintExpressions(const std::vector<Expression>& expressions);

}  // namespace longshore::sql
