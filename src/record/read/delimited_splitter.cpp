#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "record/read/advice.h"
#include "record/read/delimited_scanner.h"
#include "record/read/framer.h"
#include "record/read/splitter.h"
#include "record/spec.h"
#include "value/codes.h"
#include "value/utf8.h"

namespace longshore::record {
namespace {

// VARTEXT. Regular lines are split through a SIMD index; any other goes to the DelimitedScanner.
class DelimitedSplitter : public Splitter {
 public:
  DelimitedSplitter(const InputSpec& spec, const FileTraits& traits, const TextRules& rules)
      : spec_(spec),
        traits_(traits),
        rules_(rules),
        is_load_(!TraitsOf(spec.utility).has_script()),
        scanner_(rules,
                 static_cast<size_t>(std::count_if(spec.fields.begin(), spec.fields.end(),
                                                   [](const Field& field) { return !field.derivation; }))) {
    if (spec.continue_if || BoundaryOf(spec) != Boundary::kLine) framer_ = MakeFramer(spec, traits, rules);
    for (size_t column = 0; column < spec.fields.size(); ++column) {
      if (spec.fields[column].derivation) continue;
      const Type& type = spec.fields[column].stored;
      const size_t bytes = static_cast<size_t>(type.length) * (type.graphic ? 3 : traits.scale);
      targets_.push_back({.column = column, .most_bytes = bytes == 0 ? SIZE_MAX : bytes});
    }
    most_items_ = spec.teradata ? SIZE_MAX : std::max(targets_.size(), traits.first_items);
    if (spec.exact_length) most_items_ = targets_.size();
    if (!spec.teradata && traits.all_items > 0) all_items_ = std::max(targets_.size(), traits.all_items);
    // In `longshore load` the header is the layout.
    if (is_load_ || TraitsOf(spec.utility).counts_fields) most_items_ = all_items_ = targets_.size();
    if (spec.format.takes_surplus) most_items_ = all_items_ = SIZE_MAX;
  }

  void Split(Draft& draft) override {
    for (Target& target : targets_) target.values = &draft.batch->fields.at(0, target.column);
    const std::string_view start = draft.rest;
    while (!draft.done()) {
      if (framer_) {
        const Frame frame = framer_->Next(draft.rest, true);
        scanner_.ScanBody(draft.batch->fields.arena().CopyText(frame.body).text());
        TakeScanned(draft, frame.size);
      } else if (!SplitIndexed(draft)) {
        TakeScanned(draft, scanner_.ScanLine(draft.rest, true));
      }
    }
    FindSuspects(start.substr(0, start.size() - draft.rest.size()), draft);
  }

 private:
  struct Target {
    size_t column = 0;
    size_t most_bytes = 0;
    Value* values = nullptr;
  };

  // False if the next record is not one for the index.
  bool SplitIndexed(Draft& draft) {
    const std::string_view text = rules_.Scannable(draft.rest.substr(0, window_bytes_));
    if (text.empty()) return false;
    IndexLines(text, rules_.marks, index_);
    const size_t lines = std::min(index_.lines, draft.room());
    if (lines == 0) {
      window_bytes_ = LineIndex::kMostBytes;
      return false;
    }
    index_.doubled_quotes.push_back(UINT32_MAX);
    if (index_.has_quotes || rules_.must_quote || rules_.trim_leading || rules_.trim_trailing) {
      doubled_ = index_.doubled_quotes.data();
      TakeLines<true>(text, 0, lines, draft);
    } else {
      TakePlain(text, lines, draft);
    }
    // Lines that are indexed but do not fit the batch are wasted work.
    const size_t line_bytes = (static_cast<size_t>(draft.rest.data() - text.data()) / lines) + 1;
    window_bytes_ = line_bytes * ((draft.room() == 0 ? Batch::kMaxRows : draft.room()) + 8);
    window_bytes_ = std::min(window_bytes_, LineIndex::kMostBytes);
    return true;
  }

  // Where an indexed line's separators and bytes are.
  struct Line {
    const uint32_t* separators = nullptr;
    size_t count = 0;
    size_t start = 0;
    size_t size = 0;
    size_t returns = 0;   // in front of its newline
    bool closed = false;  // by a delimiter

    [[nodiscard]] size_t end() const { return start + size - 1 - returns; }
  };

  [[nodiscard, gnu::always_inline]] Line LineAt(std::string_view text, size_t number) const {
    const size_t first = number == 0 ? 0 : index_.line_ends[number - 1];
    Line line{.separators = &index_.separators[first],
              .count = index_.line_ends[number] - first,
              .start = first == 0 ? 0 : index_.separators[first - 1] + 1};
    const size_t newline = line.separators[line.count - 1];
    line.size = newline + 1 - line.start;
    while (newline - line.returns > line.start && text[newline - line.returns - 1] == '\r') ++line.returns;
    line.closed = line.count > 1 && line.separators[line.count - 2] + rules_.delimiter.size() == line.end();
    return line;
  }

  [[nodiscard]] bool HasFittingCount(const Line& line) const {
    return line.count >= targets_.size() && line.count <= all_items_ &&
           line.count - (line.closed ? 1 : 0) <= most_items_;
  }

  // Takes runs of like lines a column at a time, and what lies between them a line at a time.
  void TakePlain(std::string_view text, size_t lines, Draft& draft) {
    TakeLines<false>(text, 0, 1, draft);
    for (size_t first = 1; first < lines;) {
      const Line model = LineAt(text, first);
      size_t end = first;
      for (; end < lines; ++end) {
        const Line line = LineAt(text, end);
        if (line.count != model.count || line.returns != model.returns || !HasFittingCount(line)) break;
      }
      const size_t rows = (end - first) / IndexedColumn::kRowsAtOnce * IndexedColumn::kRowsAtOnce;
      if (rows > 0 && SetColumns(text, model, rows, draft)) {
        const uint32_t* const newlines = model.separators - 1;
        draft.AcceptEach(rows, [=, stride = model.count](size_t row) {
          return newlines[(row + 1) * stride] - newlines[row * stride];
        });
        first += rows;
      }
      end = std::min(end + 1, lines);
      TakeLines<false>(text, std::exchange(first, end), end, draft);
    }
  }

  // False if a field is too long.
  bool SetColumns(std::string_view text, const Line& first, size_t rows, const Draft& draft) const {
    for (size_t index = 0; index < targets_.size(); ++index) {
      const IndexedColumn column{.text = text.data(),
                                 .ends = first.separators + index,
                                 .stride = first.count,
                                 .gap_before = index == 0 ? 1 : rules_.delimiter.size(),
                                 .gap_after = index + 1 == first.count ? first.returns : 0,
                                 .most_bytes = targets_[index].most_bytes};
      if (!TakeColumn(column, {targets_[index].values + draft.row(), rows})) return false;
    }
    return true;
  }

  template <bool kDressed>
  void TakeLines(std::string_view text, size_t first, size_t end, Draft& draft) {
    for (size_t number = first; number < end; ++number) {
      const Line line = LineAt(text, number);
      if (HasFittingCount(line) && SetRow<kDressed>(text, line, draft)) {
        draft.Accept(line.size);
      } else {
        scanner_.ScanLine(text.substr(line.start, line.size), true);
        TakeScanned(draft, line.size);
      }
    }
  }

  // False if something is wrong with the record. kDressed is for QUOTE and TRIM.
  template <bool kDressed>
  bool SetRow(std::string_view lines, const Line& line, Draft& draft) {
    const char* const text = lines.data();
    const uint32_t* ends = line.separators;
    const size_t line_end = line.end();
    size_t start = line.start;
    const size_t row = draft.row();
    const size_t gap = rules_.delimiter.size();
    const int quote = rules_.marks.quote ? static_cast<uint8_t>(*rules_.marks.quote) : -1;
    const bool trims = rules_.trim_leading || rules_.trim_trailing;
    for (const Target& target : targets_) {
      const size_t end = std::min<size_t>(*ends++, line_end);
      std::string_view item(text + start, end - start);
      if constexpr (kDressed) {
        if (static_cast<uint8_t>(text[start]) == quote) {
          item = {text + start + 1, end - start - 2};
          if (*doubled_ < end) [[unlikely]]
            item = Undoubled(item, start, end, draft);
          if (item.empty() && is_load_) {
            target.values[row] = Value::Text(item);
            start = end + gap;
            continue;
          }
        } else if (rules_.must_quote && !item.empty()) {
          return false;
        } else if (trims) {
          item = rules_.Trimmed(item);
        }
      }
      if (item.size() > target.most_bytes) [[unlikely]]
        return false;
      target.values[row] = TextOrNull(item);
      start = end + gap;
    }
    return true;
  }

  // No branch can predict which fields are empty.
  static Value TextOrNull(std::string_view item) {
    const int64_t empty = -static_cast<int64_t>(item.empty());
    const Value text = Value::Text(item);
    return Value::Pair(text.first() & ~empty, text.second() | (empty & Value::Null().second()));
  }

  std::string_view Undoubled(std::string_view item, size_t start, size_t end, Draft& draft) {
    while (*doubled_ < start) ++doubled_;
    return *doubled_ < end ? scanner_.Unescape({item, Escapes::kDoubled, true}, draft.batch->fields.arena())
                           : item;
  }

  void TakeScanned(Draft& draft, size_t size) {
    const std::vector<Item>& items = scanner_.items();
    if (targets_.size() > 1 && scanner_.IsBlank()) return draft.SkipBlank(size);
    const auto stop = [&](size_t item, const std::string& what, const std::string& otherwise) {
      const std::string& field = spec_.fields[targets_[std::min(item, targets_.size() - 1)].column].name;
      draft.Refuse(size, {.code = code::kRecordLength,
                          .field = field,
                          .reason = fmt::format("{}; {}", what, LikelyCause(draft, size, otherwise)),
                          .unsplittable = true,
                          .misquoted_field = scanner_.fault() == QuoteFault::kNone ? 0 : item + 1});
    };
    if (scanner_.fault() != QuoteFault::kNone) {
      const auto [what, advice] = DescribeQuoteFault();
      return stop(items.size(), fmt::format("field {} {}", items.size() + 1, what), advice);
    }
    if (items.size() < targets_.size() && !spec_.format.takes_shortage) {
      return stop(items.size(),
                  fmt::format("the record has too few fields: {} where the {} has {}", items.size(),
                              is_load_ ? "header" : "layout", targets_.size()),
                  "look for a missing delimiter, a line break in a value, or a title or trailer line");
    }
    if (scanner_.counted_items() > most_items_ || items.size() > all_items_)
      return RefuseSurplus(draft, size);
    for (size_t index = 0; index < targets_.size(); ++index) {
      const Target& target = targets_[index];
      if (index >= items.size()) {
        target.values[draft.row()] = Value::Null();
        continue;
      }
      std::string_view item = scanner_.Unescape(items[index], draft.batch->fields.arena());
      if (spec_.format.cuts_fields) item = CutTo(item, target.most_bytes);
      if (item.size() > target.most_bytes) {
        return stop(index,
                    fmt::format("field {} is too long: {} bytes where the layout allows {}", index + 1,
                                item.size(), target.most_bytes),
                    "widen the field, whose length counts bytes, not characters");
      }
      target.values[draft.row()] = is_load_ && items[index].quoted ? Value::Text(item) : TextOrNull(item);
    }
    draft.Accept(size);
  }

  // Between characters.
  [[nodiscard]] std::string_view CutTo(std::string_view item, size_t bytes) const {
    if (item.size() <= bytes) return item;
    if (rules_.charset.is_utf8()) {
      while (bytes > 0 && !StartsCharacter(item[bytes])) --bytes;
      return item.substr(0, bytes);
    }
    size_t size = 0;
    for (size_t next = 0; next <= bytes;
         next += rules_.charset.Step(item.data() + next, item.data() + item.size()))
      size = next;
    return item.substr(0, size);
  }

  [[nodiscard]] std::pair<const char*, const char*> DescribeQuoteFault() const {
    if (scanner_.fault() == QuoteFault::kUnclosed) {
      return {"has an unclosed quote", is_load_
                                           ? "close it, or say --quote none if quotes are data in this file"
                                           : "close it, or drop QUOTE if quotes are data in this file"};
    }
    if (scanner_.fault() == QuoteFault::kUnquoted) {
      return {"is not in quotes", "say QUOTE OPTIONAL if only some fields are"};
    }
    return {"has text after its closing quote",
            is_load_ ? "double any quote inside a value, or say --quote none if quotes are data in this file"
                     : "look for an unclosed quote, and double any quote inside a value"};
  }

  [[nodiscard]] std::string LikelyCause(const Draft& draft, size_t size, const std::string& otherwise) const {
    const std::string_view record = draft.rest.substr(0, size);
    std::string cause = framer_ ? "" : CharsetAdvice(record, rules_);
    if (cause.empty() && scanner_.items().size() < targets_.size())
      cause = DelimiterAdvice(record, spec_, rules_);
    if (!cause.empty()) return cause;
    if (draft.number != traits_.first_record || is_load_) return otherwise;
    return fmt::format("if this is a header, {}; else {}", TraitsOf(spec_.utility).header_advice, otherwise);
  }

  void RefuseSurplus(Draft& draft, size_t size) const {
    const std::string_view record = draft.rest.substr(0, size);
    const bool ignored_quotes = rules_.open_quote.empty() && record.find('"') != std::string_view::npos;
    std::string advice = fmt::format("a value probably holds the delimiter, so {}",
                                     ignored_quotes && !is_load_ ? "say QUOTE OPTIONAL" : "put it in quotes");
    if (TraitsOf(spec_.utility).counts_fields)
      advice = "a closing delimiter counts, and no value may hold one";
    if (!framer_ && rules_.FindLoneReturn(record) < size) advice = kMixedEndsAdvice;
    const std::string wanted = is_load_ ? fmt::format("the header has {}", targets_.size())
                                        : fmt::format("the layout has {} and the file's other records {}",
                                                      targets_.size(), traits_.first_items);
    draft.Refuse(size, {.code = code::kRecordLength,
                        .reason = fmt::format("the record has too many fields: {} where {}; {}",
                                              scanner_.items().size(), wanted, advice),
                        .unsplittable = TraitsOf(spec_.utility).stops_at_long_records});
  }

  // Fields of valid text are valid, so one pass over the records clears nearly all of them.
  void FindSuspects(std::string_view text, Draft& draft) const {
    const auto next_suspect = [&](const char* from) {
      if (framer_ || !rules_.charset.extends_ascii()) return from;
      const std::string_view rest(from, text.data() + text.size());
      return from + (rules_.charset.is_utf8() ? CountValidUtf8(rest) : CountPlainAscii(rest));
    };
    const char* suspect = next_suspect(text.data());
    for (size_t row = 0; row < draft.row() && suspect < text.data() + text.size(); ++row) {
      const char* const end = draft.batch->bytes[row].data() + draft.batch->bytes[row].size();
      if (suspect >= end) continue;
      draft.suspects.push_back(row);
      suspect = next_suspect(end);
    }
  }

  const InputSpec& spec_;
  const FileTraits& traits_;
  const TextRules& rules_;
  bool is_load_;  // where "" is empty text, not NULL
  DelimitedScanner scanner_;
  std::unique_ptr<Framer> framer_;  // unless a record is simply a line
  std::vector<Target> targets_;
  size_t most_items_ = 0;        // without the one after a closing delimiter
  size_t all_items_ = SIZE_MAX;  // with it
  LineIndex index_;
  size_t window_bytes_ = LineIndex::kMostBytes;
  const uint32_t* doubled_ = nullptr;  // the first of the index's that may lie ahead
};

}  // namespace

std::unique_ptr<Splitter> MakeDelimitedSplitter(const InputSpec& spec, const FileTraits& traits,
                                                const TextRules& rules) {
  return std::make_unique<DelimitedSplitter>(spec, traits, rules);
}

}  // namespace longshore::record
