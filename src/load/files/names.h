#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/table.h"

// Headers as column names, and users' text in messages.
namespace longshore::load {

// Trimmed, and with one blank for each run of blanks and line breaks.
std::string TidyName(std::string_view header);

// The column of this name in any case; else the only one that differs just in blanks, dashes and underscores.
std::optional<size_t> MatchColumn(const Table& table, std::string_view header);

std::vector<std::string> ColumnNames(const Table& table);
std::vector<std::string> ColumnNames(const Table& table, const ColumnList& columns);

// "a, b, c"
std::string JoinNames(const std::vector<std::string>& names);

// In quotes, on one line, and cut if it is long.
std::string QuotedValue(std::string_view text);

}  // namespace longshore::load
