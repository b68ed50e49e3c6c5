#include "record/write/vartext_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.h"
#include "record/write/value_text.h"
#include "value/utf8.h"

namespace longshore::record {
namespace {

std::string WithEachReplaced(std::string_view text, std::string_view from, const std::string& to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
}

// Most batches hold no value that needs care. So each is written without a look at its values, and again with
// care if it then has more bytes that may start a mark than the marks themselves have.
class VarTextFormatter : public RecordFormatter {
 public:
  VarTextFormatter(const std::vector<Column>& columns, const VarTextOptions& options)
      : columns_(columns), options_(options), marks_(options_.marks) {
    for (const Column& column : columns) {
      const Type& type = column.type;
      renderers_.push_back(IsOwnRendering(type) ? nullptr : RendererFor(type));
      const bool has_fraction = type.kind == TypeKind::kTime || type.kind == TypeKind::kTimestamp;
      const int clock_width = (type.IsTime() ? 9 : 20) + type.scale;
      widths_.push_back(type.kind == TypeKind::kChar ? type.length
                                                     : (has_fraction && type.scale > 0 ? clock_width : 0));
    }
    const bool quotes = marks_.quoting != Quoting::kNo;
    const char escape =
        quotes ? (options.backslashes_quotes ? '\\' : '\n') : (marks_.delimiter_escape + '\n')[0];
    starts_ = {marks_.delimiter[0],
               '\n',
               '\r',
               escape,
               quotes ? marks_.open_quote[0] : '\n',
               quotes ? marks_.close_quote[0] : '\n'};
  }

  std::string_view Format(const Batch& rows, std::string& buffer) const override {
    const size_t width = columns_.size();
    size_t bytes = 0;
    for (size_t column = 0; column < width; ++column) {
      bytes += RenderedBytesAtMost(rows.column(column), columns_[column].type, 1) +
               rows.rows() * (widths_[column] + marks_.delimiter.size() + marks_.open_quote.size() +
                              marks_.close_quote.size());
    }
    if (buffer.size() < bytes) buffer.resize(bytes);
    size_t quoted = 0;
    const std::string_view plain(buffer.data(), PutPlainly(rows, buffer.data(), quoted));
    const size_t expected = (rows.rows() * (((width - 1) * CountStarts(marks_.delimiter)) + 1)) +
                            (quoted * CountStarts(marks_.open_quote + marks_.close_quote));
    return CountStarts(plain) == expected ? plain : FormatWithCare(rows, buffer);
  }

 private:
  char* PutValue(char* out, Value value, size_t column) const {
    char* const end = PutAtFullWidth(out, value, column);
    if (!(marks_.trim_leading || marks_.trim_trailing) || !columns_[column].type.IsCharacter()) return end;
    std::string_view text(out, end);
    while (marks_.trim_leading && text.starts_with(marks_.pad)) text.remove_prefix(marks_.pad.size());
    while (marks_.trim_trailing && text.ends_with(marks_.pad)) text.remove_suffix(marks_.pad.size());
    std::memmove(out, text.data(), text.size());
    return out + text.size();
  }

  char* PutAtFullWidth(char* out, Value value, size_t column) const {
    char* const start = out;
    const ValueRenderer render = renderers_[column];
    out = render == nullptr ? std::ranges::copy(value.text(), out).out
                            : render(out, value, columns_[column].type);
    const size_t width = widths_[column];
    if (width == 0) return out;
    const size_t size = render == nullptr ? CountCharacters(value.text()) : static_cast<size_t>(out - start);
    if (size >= width) return out;
    if (render == nullptr) return std::fill_n(out, width - size, ' ');
    const size_t seconds_width = width - columns_[column].type.scale - 1;
    if (size < seconds_width) return out;  // infinity
    std::fill_n(out, width - size, '0');
    start[seconds_width] = '.';
    return start + width;
  }

  char* PutPlainly(const Batch& rows, char* out, size_t& quoted) const {
    const std::string_view delimiter = marks_.delimiter;
    const Quoting quoting = marks_.quoting;
    for (size_t row = 0; row < rows.rows(); ++row) {
      for (size_t column = 0; column < columns_.size(); ++column) {
        if (const Value value = rows.at(row, column); !value.is_null()) {
          if (quoting == Quoting::kYes) out = std::ranges::copy(marks_.open_quote, out).out;
          char* const start = out;
          out = PutValue(out, value, column);
          const bool is_empty = quoting == Quoting::kOptional && out == start;
          if (is_empty) out = std::ranges::copy(marks_.open_quote, out).out;
          if (is_empty || quoting == Quoting::kYes) {
            out = std::ranges::copy(marks_.close_quote, out).out;
            ++quoted;
          }
        }
        *out++ = delimiter[0];
        if (delimiter.size() > 1) out = std::ranges::copy(delimiter.substr(1), out).out;
      }
      out -= delimiter.size();
      *out++ = '\n';
    }
    return out;
  }

  // In blocks of a fixed size, which the compiler makes SIMD of.
  [[nodiscard]] size_t CountStarts(std::string_view text) const {
    constexpr size_t kBlock = 128;
    const auto is_start = [starts = starts_](char byte) -> uint8_t {
      const auto is = [&](size_t index) { return static_cast<unsigned>(byte == starts[index]); };
      return static_cast<uint8_t>(is(0) | is(1) | is(2) | is(3) | is(4) | is(5));
    };
    size_t count = 0;
    for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
      uint8_t in_block = 0;
      for (size_t at = 0; at < kBlock; ++at) in_block += is_start(text[at]);
      count += in_block;
    }
    for (const char byte : text) count += is_start(byte);
    return count;
  }

  std::string_view FormatWithCare(const Batch& rows, std::string& buffer) const {
    buffer.clear();
    std::string field;
    for (size_t row = 0; row < rows.rows(); ++row) {
      for (size_t column = 0; column < columns_.size(); ++column) {
        if (const Value value = rows.at(row, column); !value.is_null()) {
          field.resize(RenderedBytesAtMost({&value, 1}, columns_[column].type, 1) + widths_[column]);
          AppendField({field.data(), PutValue(field.data(), value, column)}, column, buffer);
        }
        buffer += column + 1 == columns_.size() ? "\n" : marks_.delimiter;
      }
    }
    return buffer;
  }

  void AppendField(std::string_view text, size_t column, std::string& out) const {
    const std::string& delimiter = marks_.delimiter;
    const std::string& close = marks_.close_quote;
    const bool is_last = column + 1 == columns_.size();
    const auto has = [&](std::string_view mark) { return text.find(mark) != std::string_view::npos; };
    const bool breaks_line = has("\n") || has("\r");
    // Its end and the next delimiter may spell an earlier one.
    const auto runs_on = [&](std::string_view rest) {
      return !is_last && delimiter.size() > 1 &&
             (std::string(rest) + delimiter).find(delimiter) < rest.size();
    };
    if (marks_.quoting != Quoting::kNo) {
      const bool needs_quotes = marks_.quoting == Quoting::kYes || text.empty() || breaks_line ||
                                has(delimiter) || runs_on(text) || has(close) || has(marks_.open_quote);
      if (!needs_quotes) {
        out += text;
      } else if (options_.backslashes_quotes) {
        out += marks_.open_quote +
               WithEachReplaced(WithEachReplaced(text, "\\", "\\\\"), close, '\\' + close) + close;
      } else {
        out += marks_.open_quote + WithEachReplaced(text, close, close + close) + close;
      }
      return;
    }
    const std::string& escape = marks_.delimiter_escape;
    // Queries join whole lines into one column, or put quotes round a value themselves.
    const bool is_own_work = text.size() > 1 && text.front() == '"' && text.back() == '"';
    const bool splits = escape.empty() ? columns_.size() > 1 && (has(delimiter) || runs_on(text))
                                       : runs_on(WithEachReplaced(text, delimiter, "\n")) ||
                                             (!is_last && text.ends_with(escape));
    if ((breaks_line || splits) && !is_own_work && !options_.teradata) {
      throw SevereError(fmt::format(
          "a value of {} {}, so its record could not be read back: {}; set QuotedData to Optional or choose "
          "another TextDelimiter, or set conversions to teradata to write it as it is",
          columns_[column].name, breaks_line ? "holds a line break" : "cannot be told from the delimiter",
          FirstCharacters(text, 60)));
    }
    out += escape.empty() ? std::string(text) : WithEachReplaced(text, delimiter, escape + delimiter);
  }

  std::vector<Column> columns_;
  VarTextOptions options_;
  const RecordFormat& marks_;
  std::vector<ValueRenderer> renderers_;  // null for text
  std::vector<size_t> widths_;            // to which a CHAR, or the fraction of a second, is filled; or 0
  std::array<char, 6> starts_{};
};

}  // namespace

std::unique_ptr<RecordFormatter> MakeVarTextFormatter(const std::vector<Column>& columns,
                                                      const VarTextOptions& options) {
  return std::make_unique<VarTextFormatter>(columns, options);
}

}  // namespace longshore::record
