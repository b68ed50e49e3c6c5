#include "sql/place.h"

#include <algorithm>

namespace longshore::sql {

std::string Source::Shown(size_t begin, size_t end) const {
  std::string shown;
  for (const Hidden& part : hidden) {
    if (part.end <= begin || part.begin >= end) continue;
    if (part.begin > begin) shown.append(text, begin, part.begin - begin);
    shown += part.shown;
    begin = std::min(part.end, end);
  }
  return shown.append(text, begin, end - begin);
}

SourceSpot Place::Spot() const {
  if (!source) return {};
  const std::string_view text = source->text;
  const std::string_view before = text.substr(0, offset);
  const size_t line_begin = before.rfind('\n') + 1;  // npos + 1 is 0
  const size_t line_end = std::min(text.find_first_of("\r\n", before.size()), text.size());
  // A generated script may be one huge line: show only the part around the place.
  constexpr size_t kContext = 400;
  const size_t begin = std::max(line_begin, before.size() - std::min(before.size(), kContext));
  const size_t end = std::min(line_end, before.size() + kContext);
  return {.file = source->file,
          .line = source->first_line + static_cast<int>(std::count(before.begin(), before.end(), '\n')),
          .column = static_cast<int>(source->Shown(begin, before.size()).size()) + 1,
          .text = source->Shown(begin, end)};
}

Error ErrorAt(const Place& place, const std::string& message) { return UserError(message, place.Spot()); }

}  // namespace longshore::sql
