#include "load/files/names.h"

#include <fmt/core.h>

#include "base/text.h"
#include "input/simd.h"
#include "value/utf8.h"

namespace longshore::load {
namespace {

std::string LooseName(std::string_view name) {
  std::string loose;
  LowerCaseText(name.substr(0, input::CountValidUtf8(name)), loose);
  std::erase_if(loose, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return loose;
}

}  // namespace

std::string TidyName(std::string_view header) {
  std::string name;
  for (const char letter : header) {
    const bool is_blank = static_cast<unsigned char>(letter) <= ' ';
    if (!is_blank || !name.ends_with(' ')) name += is_blank ? ' ' : letter;
  }
  return std::string(Trim(name));
}

std::optional<size_t> MatchColumn(const Table& table, std::string_view header) {
  const std::string name = TidyName(header);
  if (const std::optional<size_t> exact = table.FindColumn(name)) return exact;
  const std::string loose = LooseName(name);
  std::optional<size_t> found;
  for (size_t column = 0; column < table.columns.size() && !loose.empty(); ++column) {
    if (LooseName(table.columns[column].name) != loose) continue;
    if (found) return std::nullopt;
    found = column;
  }
  return found;
}

std::vector<std::string> ColumnNames(const Table& table) { return ColumnNames(table, table.StoredColumns()); }

std::vector<std::string> ColumnNames(const Table& table, const ColumnList& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const size_t column : columns) names.push_back(table.columns[column].name);
  return names;
}

std::string JoinNames(const std::vector<std::string>& names) {
  std::string joined;
  for (const std::string& name : names) joined += (joined.empty() ? "" : ", ") + name;
  return joined;
}

std::string QuotedValue(std::string_view text) {
  constexpr size_t kMostCharacters = 60;
  const std::string_view shown = FirstCharacters(text, kMostCharacters);
  return fmt::format("'{}'{}", TidyName(shown), shown.size() < text.size() ? "..." : "");
}

}  // namespace longshore::load
