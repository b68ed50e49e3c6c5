#include "record/read/first_records.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/text.h"
#include "record/read/advice.h"
#include "record/read/delimited_scanner.h"
#include "record/read/framer.h"
#include "record/spec.h"

namespace longshore::record {
namespace {

constexpr size_t kMostRecords = 100;

struct FirstRecord {
  uint64_t place = 0;              // in its file, from 1
  std::vector<std::string> items;  // trimmed, in lower case
  size_t counted_items = 0;
  bool backslashed = false;
};

std::vector<std::string> StoredFieldNames(const InputSpec& spec) {
  std::vector<std::string> names;
  for (const Field& field : spec.fields) {
    if (!field.derivation) names.push_back(ToLower(field.name));
  }
  return names;
}

// Blanks and underscores aside, and with or without a prefix such as in_.
bool NamesField(std::string item, std::string field) {
  std::string stem = field.substr(field.find('_') + 1);
  for (std::string* name : {&item, &field, &stem})
    std::erase_if(
        *name, [](char letter) { return letter == ' ' || letter == '_' || letter == '-' || letter == '"'; });
  return !item.empty() && (item == field || item == stem);
}

bool HasDigit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

// Whether a record names the layout's fields, or has only words where the next has a number.
bool LooksLikeHeader(const std::vector<std::string>& fields, const std::vector<std::string>& first,
                     const std::vector<std::string>& second) {
  const auto is_name = [&](const std::string& item) {
    return item.size() > 1 &&
           std::ranges::any_of(fields, [&](const std::string& field) { return NamesField(item, field); });
  };
  if (static_cast<size_t>(std::ranges::count_if(first, is_name)) * 2 > first.size()) return true;
  for (size_t index = 0; index < std::min(first.size(), second.size()); ++index) {
    if (!first[index].empty() && HasDigit(second[index]) &&
        second[index].find_first_not_of("0123456789+-./:") == std::string::npos) {
      return std::ranges::none_of(first, HasDigit);
    }
  }
  return false;
}

void CheckHeaderOrder(const std::vector<std::string>& fields, const std::vector<std::string>& header) {
  const auto is_in_place = [&](size_t at) {
    return at < fields.size() && at < header.size() && NamesField(header[at], fields[at]);
  };
  size_t names = 0;
  std::string misplaced;
  // Among numbers, one letter is as likely a value.
  const bool has_numbers = std::ranges::any_of(header, [](const std::string& item) {
    return HasDigit(item) && item.find_first_not_of("0123456789+-. ") == std::string::npos;
  });
  for (size_t item = 0; item < header.size(); ++item) {
    if (has_numbers && Trim(header[item]).size() == 1) continue;
    size_t field = 0;
    while (field < fields.size() && (is_in_place(field) || !NamesField(header[item], fields[field]))) ++field;
    if (is_in_place(item)) field = item;
    if (field == fields.size()) continue;
    ++names;
    if (field != item && misplaced.empty())
      misplaced = fmt::format("{} as field {}, but the layout has it as field {}", fields[field], item + 1,
                              field + 1);
  }
  if (misplaced.empty() || names < 2) return;
  throw Unframable(
      fmt::format("the header has {}, so values would go to the wrong columns; put the layout in the file's "
                  "order, or set "
                  "conversions to teradata to disregard the header",
                  misplaced));
}

// A CR after a whole record, in front of the first LF.
bool StartsWithMixedEnds(const TextRules& rules, std::string_view text, size_t fields) {
  const size_t lone_return = rules.FindLoneReturn(text);
  if (lone_return == text.size() || rules.newline == rules.carriage_return) return false;
  DelimitedScanner scanner(rules);
  scanner.ScanBody(text.substr(0, lone_return));
  if (scanner.fault() != QuoteFault::kNone || scanner.items().size() < std::max<size_t>(fields, 2))
    return false;
  scanner.ScanBody(text.substr(0, rules.FindNewline(text)));
  return scanner.fault() != QuoteFault::kNone || scanner.items().size() > fields;
}

// Those that are not blank.
std::vector<FirstRecord> SplitFirstRecords(const InputSpec& spec, std::string_view text, bool at_end,
                                           const FileTraits& traits) {
  const FileFraming framing(spec, traits);
  DelimitedScanner scanner(framing.rules);
  std::vector<FirstRecord> records;
  Arena arena;
  for (uint64_t place = 1; !text.empty() && records.size() < kMostRecords; ++place) {
    Frame frame;
    try {
      frame = framing.framer->Next(text, at_end);
    } catch (const Unframable&) {
      break;  // the reader reports it in its place
    }
    if (frame.size == 0) break;
    text.remove_prefix(frame.size);
    scanner.ScanBody(frame.body);
    if (scanner.IsBlank()) continue;
    FirstRecord& record =
        records.emplace_back(FirstRecord{.place = place, .counted_items = scanner.counted_items()});
    for (const Item& item : scanner.items()) {
      record.items.push_back(ToLower(Trim(framing.rules.charset.ToUtf8(item.text, arena))));
      record.backslashed = record.backslashed || item.escapes == Escapes::kBackslashed;
    }
  }
  return records;
}

// How many records to judge by. It must not depend on how many have come, and a pipe may have no more for
// long.
size_t RecordsToCompare(const InputSpec& spec, bool is_stored, bool first_has_surplus) {
  constexpr size_t kRecordsOfPipe = 10;
  if (is_stored) return kMostRecords;
  return MayWaitForPipe(spec) && first_has_surplus ? kRecordsOfPipe : 1;
}

// A record may be as wide as most, or as the first unless that has just one field more than they.
void LimitWidth(const FirstRecord& top, std::span<const FirstRecord> data, size_t fields,
                FileTraits& traits) {
  std::map<size_t, size_t> counts;
  for (const FirstRecord& record : data) ++counts[std::max(record.items.size(), fields)];
  size_t usual = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  const size_t first = std::max(top.counted_items, data.front().counted_items);
  if (first > usual + 1) usual = std::max(top.items.size(), data.front().items.size());
  const auto model =
      std::ranges::find(data, usual, [](const FirstRecord& record) { return record.items.size(); });
  const bool is_closed = usual == fields + 1 && top.counted_items <= fields && model != data.end() &&
                         model->counted_items == fields;
  traits.all_items = usual;
  traits.first_items = is_closed ? fields : usual;
}

}  // namespace

bool MayWaitForPipe(const InputSpec& spec) {
  return !TraitsOf(spec.utility).streams && !spec.source.inmod && !spec.source.access_module;
}

bool ExamineFirstRecords(const InputSpec& spec, std::string_view text, bool at_end, bool is_stored,
                         FileStart& start) {
  const std::vector<std::string> fields = StoredFieldNames(spec);
  const bool has_plain_lines = BoundaryOf(spec) == Boundary::kLine && !spec.continue_if;
  if (has_plain_lines) {
    const TextRules rules(spec, start.traits);
    if (at_end) text = rules.WithoutEndMark(text);
    start.traits.mixed_ends = StartsWithMixedEnds(rules, text, fields.size());
  }
  const std::vector<FirstRecord> records = SplitFirstRecords(spec, text, at_end, start.traits);
  if (records.empty()) return false;

  const uint64_t skipped = spec.source.first_record - 1;
  const auto body = std::ranges::find_if(records, [&](const FirstRecord& record) {
    return record.place > skipped || skipped > kMostHeaderRecords;
  });
  std::span<const FirstRecord> data(body == records.end() ? records.begin() : body, records.end());
  const size_t wanted = RecordsToCompare(spec, is_stored, data.front().items.size() > fields.size());
  data = data.first(std::min(data.size(), wanted));
  start.traits.backslashed = std::ranges::any_of(data, &FirstRecord::backslashed);
  LimitWidth(records.front(), data, fields.size(), start.traits);
  if (body != records.begin() && !spec.teradata) CheckHeaderOrder(fields, std::prev(body)->items);
  if (skipped == 0 && has_plain_lines &&
      LooksLikeHeader(fields, records[0].items, records[std::min<size_t>(1, records.size() - 1)].items)) {
    start.notices.push_back(
        fmt::format("the first line looks like a header, but is read as data; if it is one, {}",
                    TraitsOf(spec.utility).header_advice));
  }
  return body != records.end() && (data.size() == wanted || records.size() == kMostRecords);
}

}  // namespace longshore::record
