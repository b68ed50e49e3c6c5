#include "engine/connection.h"

namespace longshore::engine {

const std::string& TextResult::Text(size_t row, size_t column) const {
  static const std::string none;
  const Cell& cell = rows.at(row).at(column);
  return cell ? *cell : none;
}

int64_t TextResult::Integer(size_t row, size_t column) const {
  const std::string& text = Text(row, column);
  return text.empty() ? 0 : std::stoll(text);
}

bool TextResult::Boolean(size_t row, size_t column) const { return Text(row, column).starts_with('t'); }

}  // namespace longshore::engine
