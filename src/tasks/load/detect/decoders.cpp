#include "tasks/load/detect/decoders.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "record/read/decoder.h"
#include "tasks/load/detect/json_lines.h"
#include "tasks/load/detect/screen.h"
#include "tasks/load/detect/time_zone.h"
#include "value/calendar.h"
#include "value/codes.h"
#include "value/convert/convert.h"
#include "value/format/number_text.h"
#include "value/format/render.h"
#include "value/utf8.h"

namespace longshore::tasks {
namespace {

class FileTextDecoder : public record::Decoder {
 public:
  FileTextDecoder(const FileShape& shape, const record::InputSpec& framed)
      : inner_(shape.kind == FileKind::kJsonLines ? MakeJsonDecoder(framed, shape)
                                                  : record::MakeDecoder(framed)),
        nulls_(shape.nulls),
        fields_(shape.fields.size()) {
    if (shape.kind != FileKind::kDelimited) return;
    screen_.emplace(shape);
    if (shape.format.quoting != record::Quoting::kNo && !shape.screening.quotes_all)
      quote_ = shape.format.open_quote;
  }

  void Start(const record::Chunk& chunk) override {
    inner_->Start(chunk);
    if (screen_) screen_->StartChunk();
  }

  bool Next(record::RecordBatch& batch) override {
    if (!inner_->Next(batch)) return false;
    if (screen_) screen_->Apply(batch);
    for (size_t column = 0; !nulls_.empty() && column < fields_; ++column) {
      for (size_t row = 0; Value & value : batch.fields.column(column)) {
        if (!value.is_null() && IsNullWord(value.text(), batch.bytes[row])) value = Value::Null();
        ++row;
      }
    }
    return true;
  }

 private:
  // As in COPY, quotes make such a word text.
  [[nodiscard]] bool IsNullWord(std::string_view text, std::string_view record) const {
    if (std::ranges::find(nulls_, WithoutOuterBlanks(text)) == nulls_.end()) return false;
    return quote_.empty() || text.empty() || !LiesIn(record, text) ||
           !std::string_view(record.data(), text.data()).ends_with(quote_);
  }

  std::unique_ptr<record::Decoder> inner_;
  std::optional<RecordScreen> screen_;
  std::vector<std::string> nulls_;
  size_t fields_;
  std::string quote_;  // empty unless it tells text from NULL
};

// Converts one field. Plain values take the converter's own fast path; only the others are respelled.
class FieldReader {
 public:
  FieldReader(const Type& type, const Spelling& spelling, const ValueRules& rules)
      : type_(SpellingType(type)),
        is_spelled_(type.IsSpelled()),
        spelling_(spelling),
        century_break_(rules.century_break),
        converter_({.kind = TypeKind::kVarChar}, type, CastKind::kAssign, rules) {
    if (!spelling.zone.empty() && (type_.IsZoned() || type_.IsTimestamp())) zone_.emplace(spelling.zone);
  }

  // A value that is refused keeps its text.
  void Read(Batch& fields, size_t field, std::vector<RowFault>& refused) {
    const std::span<Value> values = fields.column(field);
    Arena& arena = fields.arena();
    texts_.assign(values.begin(), values.end());
    faults_.clear();
    if (type_.IsNumeric() && (spelling_.radix != '.' || type_.kind == TypeKind::kDecimal))
      HoldBackDoubtfulNumbers(values);
    candidates_.assign(values.begin(), values.end());
    converter_.ConvertColumn(candidates_, values, arena, faults_, fields.buffer());
    for (const RowFault& first : faults_) {
      const Value original = texts_[first.row];
      if (const Fault fault = Respell(WithoutOuterBlanks(original.text()), values[first.row], arena)) {
        values[first.row] = original;
        refused.push_back({first.row, fault});
      }
    }
    // The converter takes blank text for NULL, but "" is a value with no bytes.
    for (size_t row = 0; type_.kind == TypeKind::kVarByte && row < values.size(); ++row) {
      if (!texts_[row].is_null() && texts_[row].text().empty()) values[row] = texts_[row];
    }
    if (zone_) ApplyZone(values, refused, arena);
  }

 private:
  void ApplyZone(std::span<Value> values, std::vector<RowFault>& refused, Arena& arena) const {
    std::vector<bool> is_refused(values.size());
    for (const RowFault& fault : refused) is_refused[fault.row] = true;
    for (uint32_t row = 0; row < values.size(); ++row) {
      if (values[row].is_null() || is_refused[row] || texts_[row].text().ends_with("infinity") ||
          HasZone(texts_[row].text()) == type_.IsZoned())
        continue;
      if (const Fault fault = is_spelled_ ? MoveSpelled(values[row], arena) : Move(values[row])) {
        values[row] = texts_[row];
        refused.push_back({row, fault});
      }
    }
  }

  // Into the zone, or out of it.
  Fault Move(Value& value) const {
    if (type_.IsZoned()) return zone_->FromLocal(value, type_.kind);
    value = zone_->ToLocal(value);
    return {};
  }

  // Zones differ by whole seconds, so a timestamp's decimals stay as they are written.
  Fault MoveSpelled(Value& value, Arena& arena) const {
    const Type held{.kind = type_.kind, .scale = 6};
    const std::string_view text = value.text();
    const size_t end = type_.IsZoned() ? text.size() : std::min(text.find('.'), text.size());
    if (const Fault fault =
            Converter::FromRendered(held).Convert(Value::Text(text.substr(0, end)), value, arena))
      return fault;
    if (const Fault fault = Move(value)) return fault;
    value = arena.CopyText(RenderValue(value, held).append(text.substr(end)));
    return {};
  }

  [[nodiscard]] static bool IsNoFiniteNumber(std::string_view text) {
    constexpr auto kWords = std::to_array<std::string_view>({"NaN", "inf", "Infinity"});
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    return std::ranges::any_of(kWords, [&](std::string_view word) { return SameName(word, text); });
  }

  // To the column's next step, unless that would be on the next day of a TIME, or after the year 9999.
  void RoundUp(Value& value) const {
    const int64_t micros = value.first() + static_cast<int64_t>(std::pow(10, 6 - type_.scale));
    if (micros >= (type_.IsTime() ? 1 : kLastDay + 1) * kMicrosPerDay) return;
    value = type_.IsZoned() ? Value::Pair(micros, value.second()) : Value::Integer(micros);
  }

  // The converter would take any point for the radix, and round what has too many decimals.
  [[nodiscard]] bool IsDoubtful(std::string_view text) const {
    if (text.ends_with("NaN")) return false;
    size_t start = text.size();
    while (start > 0 && text[start - 1] >= '0' && text[start - 1] <= '9') --start;
    if (start == 0 || (start == 1 && text[0] == '-')) return false;
    return spelling_.radix != '.' || text[start - 1] != '.' ||
           text.size() - start > static_cast<size_t>(type_.scale);
  }

  void HoldBackDoubtfulNumbers(std::span<Value> values) {
    for (uint32_t row = 0; row < values.size(); ++row) {
      if (values[row].is_null() || !IsDoubtful(values[row].text())) continue;
      values[row] = Value::Null();
      faults_.push_back({row});
    }
  }

  [[nodiscard]] bool WouldBeRounded(std::string_view plain) const {
    if (!type_.IsInteger() && (type_.kind != TypeKind::kDecimal || spelling_.rounds)) return false;
    const NumberShape shape = ScanNumber(plain, '.').value_or(NumberShape());
    if (shape.decimals <= type_.scale && !shape.has_exponent) return false;
    NumberText number;
    return !ReadNumberText(plain, {.mode = NumberSyntax::Mode::kPlain}, number) && !number.digits.empty() &&
           number.exponent < -type_.scale;
  }

  Fault Respell(std::string_view text, Value& out, Arena& arena) {
    if (text.empty()) return {};
    if (type_.IsBytes()) return converter_.Convert(Value::Text(text), out, arena);
    if (type_.kind == TypeKind::kFloat && IsNoFiniteNumber(text)) {
      out = Value::Float(std::strtod(std::string(text).c_str(), nullptr));
      return {};
    }
    const char* reason = type_.IsNumeric() ? RespellNumber(text, spelling_, plain_)
                         : type_.IsTime()  ? RespellClock(text, plain_)
                                           : RespellDate(text, spelling_.orders, century_break_, plain_);
    const int code = type_.IsNumeric()     ? code::kBadCharacter
                     : type_.IsTime()      ? code::kBadTime
                     : type_.IsTimestamp() ? code::kBadTimestamp
                                           : code::kBadDate;
    if (reason != nullptr) return {code, reason};
    if (WouldBeRounded(plain_)) {
      return {code::kPrecisionLost,
              type_.IsInteger() ? "has a fraction, but its column holds whole numbers"
                                : "has more decimals than its column; widen the column, or say --round"};
    }
    if (type_.kind == TypeKind::kDate) {
      constexpr size_t kDateLength = 10;
      if (plain_.find_first_not_of(" 0:.Z", kDateLength) != std::string::npos)
        return {code, "has a time of day, but its column holds only dates"};
      plain_.resize(kDateLength);
    }
    const std::string cut = type_.IsTime() || type_.IsTimestamp() ? CutFraction(plain_, type_.scale) : "";
    if (!cut.empty() && (!spelling_.rounds || is_spelled_)) {
      return {code::kPrecisionLost,
              is_spelled_ ? "has finer seconds than its column"
                          : "has finer seconds than its column; say --round, or load it as text"};
    }
    const Fault fault = converter_.Convert(Value::Text(plain_), out, arena);
    if (!fault && !cut.empty() && cut[0] >= '5') RoundUp(out);
    // There is no FORMAT here for the user to mend.
    return std::string_view(fault.reason).ends_with("FORMAT")
               ? Fault{code, "has a zone that is not Z, UTC or like +01:00"}
               : fault;
  }

  Type type_;
  bool is_spelled_;  // its values are text
  Spelling spelling_;
  std::optional<int> century_break_;
  Converter converter_;
  std::optional<TimeZone> zone_;
  std::vector<Value> texts_;
  std::vector<Value> candidates_;
  std::vector<RowFault> faults_;
  std::string plain_;
};

using FieldReaders = std::vector<std::pair<size_t, FieldReader>>;  // with the position of each field

class FileValueDecoder : public record::Decoder {
 public:
  FileValueDecoder(const record::InputSpec& text, FieldReaders readers)
      : inner_(record::MakeDecoder(text)), readers_(std::move(readers)) {
    for (const record::Field& field : text.fields) names_.push_back(field.name);
  }

  void Start(const record::Chunk& chunk) override { inner_->Start(chunk); }

  bool Next(record::RecordBatch& batch) override {
    if (!inner_->Next(batch)) return false;
    gone_.clear();
    for (auto& [field, reader] : readers_) {
      refused_.clear();
      reader.Read(batch.fields, field, refused_);
      for (const auto& [row, fault] : refused_) {
        gone_.resize(batch.numbers.size());
        if (gone_[row]) continue;
        gone_[row] = true;
        batch.bad.push_back({.number = batch.numbers[row],
                             .bytes = batch.bytes[row],
                             .code = fault.code,
                             .field = names_[field],
                             .reason = fmt::format("{} {}", names_[field], fault.reason),
                             .value = std::string(batch.fields.at(row, field).text())});
      }
    }
    if (!gone_.empty()) batch.RemoveRows(gone_);
    return true;
  }

 private:
  std::unique_ptr<record::Decoder> inner_;
  FieldReaders readers_;
  std::vector<std::string> names_;
  std::vector<RowFault> refused_;
  std::vector<bool> gone_;
};

}  // namespace

Type SpellingType(const Type& stored) {
  constexpr int kNanosecondDigits = 9;
  if (!stored.IsSpelled()) return stored;
  if (stored.element == TypeKind::kTimestamp) return {.kind = stored.element, .scale = kNanosecondDigits};
  if (stored.element != TypeKind::kNumber) return ComputedType(stored);
  if (stored.precision == 0) return {.kind = TypeKind::kNumber};
  return {.kind = TypeKind::kDecimal, .precision = kMaxDecimalDigits, .scale = stored.scale};
}

record::InputSpec TextInput(const FileShape& shape) {
  record::InputSpec input = FramedInput(shape);
  input.decode = [shape, framed = input] { return std::make_unique<FileTextDecoder>(shape, framed); };
  return input;
}

record::InputSpec TypedInput(const FileShape& shape, const std::vector<FieldReading>& readings,
                             const ValueRules& rules) {
  const record::InputSpec text = TextInput(shape);
  record::InputSpec input = text;
  FieldReaders readers;
  for (size_t field = 0; field < readings.size(); ++field) {
    Type type = readings[field].type;
    if (!HasSpellings(SpellingType(type)) && type.kind != TypeKind::kVarByte) continue;
    type.format.clear();  // it says how the table shows a value, not how this file spells one
    readers.emplace_back(field, FieldReader(type, readings[field].spelling, rules));
    input.fields[field].type = type;
  }
  input.decode = [text, readers] { return std::make_unique<FileValueDecoder>(text, readers); };
  return input;
}

}  // namespace longshore::tasks
