#include "script/variables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "eval/expression.h"
#include "value/format/render.h"

namespace longshore::script {
namespace {

class Substituter {
 public:
  Substituter(const Unit& unit, const FindVariable& find, std::string_view stand_in)
      : unit_(unit), text_(unit.source.text), find_(find), stand_in_(stand_in) {}

  Substitution Run(Utility utility) {
    result_.unit = unit_;
    if (text_.find('&') == std::string_view::npos) return std::move(result_);
    sql::Source& source = result_.unit.source;
    source.text.clear();
    source.hidden.clear();
    for (size_t at = text_.find('&'); at != std::string_view::npos;
         at = text_.find('&', std::max(at + 1, copied_))) {
      ReplaceAt(at);
    }
    source.text += text_.substr(copied_);
    for (const sql::Source::Hidden& part : unit_.source.hidden)
      source.hidden.push_back({Moved(part.begin), Moved(part.end), part.shown});
    for (std::vector<Span>* spans : {&result_.unit.comments, &result_.unit.quotes}) {
      for (Span& span : *spans) span = {Moved(span.begin), Moved(span.end)};
    }
    if (unit_.head.kind != Head::Kind::kComment) result_.unit.head = ReadHead(source.text, 0, utility);
    return std::move(result_);
  }

 private:
  struct Edit {
    size_t old_end = 0;
    size_t new_end = 0;
    size_t old_begin = 0;
  };

  // An offset of the old text, in the new.
  [[nodiscard]] size_t Moved(size_t offset) const {
    const auto next = std::partition_point(edits_.begin(), edits_.end(),
                                           [&](const Edit& edit) { return edit.old_begin < offset; });
    if (next == edits_.begin()) return offset;
    const Edit& last = *std::prev(next);
    return last.new_end + (std::max(offset, last.old_end) - last.old_end);
  }

  void Replace(size_t begin, size_t end, std::string_view value) {
    std::string& text = result_.unit.source.text;
    text.append(text_.substr(copied_, begin - copied_)).append(value);
    if (text.size() > kScriptBytesMax)
      Fail(begin, fmt::format("substitution makes this longer than {} MiB", kScriptBytesMax >> 20));
    copied_ = end;
    edits_.push_back({.old_end = end, .new_end = text.size(), .old_begin = begin});
    result_.changed = true;
  }

  void ReplaceAt(size_t at) {
    size_t end = at + 1;
    while (end < text_.size() && sql::IsNameCharacter(text_[end])) ++end;
    // A logon's double quotes protect all but a whole "&name".
    const Span* password = unit_.head.Is("LOGON LOGDATA") ? SpanAround(unit_.quotes, at) : nullptr;
    if (password != nullptr && (password->begin + 1 != at || password->end != end + 1)) return;
    if (text_.substr(at).starts_with("&&")) return Replace(at, at + 2, "&");
    if (end == at + 1) return;

    const std::string_view written = text_.substr(at, end - at);
    const std::string name = ToUpper(written.substr(1));
    const std::optional<Variable> variable = find_(name);
    const bool unknown = variable && variable->kind == Variable::Kind::kUnknown;
    const bool in_comment = SpanAround(unit_.comments, at) != nullptr;
    if (in_comment && (!variable || unknown || variable->secret ||
                       variable->text.find_first_of("*\n") != std::string::npos))
      return;
    if (!variable) return password == nullptr ? FailUnset(at, written) : void();

    std::string value(unknown ? stand_in_ : variable->text);
    // 10-&n must not start a comment.
    const bool is_negative =
        value.starts_with('-') && value.find_first_not_of("0123456789.E+-") == std::string::npos;
    if (is_negative && text_.substr(0, at).ends_with('-') && !in_comment &&
        SpanAround(unit_.quotes, at) == nullptr && !variable->secret)
      value.insert(0, " ");
    Replace(at, end + (text_.substr(end).starts_with('.') ? 1 : 0), value);
    result_.unknown |= unknown;
    result_.any_shape |= unknown && !IsSystemVariable(name);
    sql::Source& source = result_.unit.source;
    if ((variable->secret || unknown) && !value.empty()) {
      source.hidden.push_back({source.text.size() - value.size(), source.text.size(),
                               std::string(text_.substr(at, copied_ - at))});
    }
  }

  [[noreturn]] void FailUnset(size_t at, std::string_view written) const {
    // It may be part of a password.
    const bool hidden = unit_.source.Shown(at, at + written.size()) != written;
    Fail(at, fmt::format("{} is not set; for a plain &, write &&",
                         hidden ? "a variable here" : "the variable " + std::string(written)));
  }

  [[noreturn]] void Fail(size_t at, const std::string& message) const {
    throw sql::ErrorAt({std::make_shared<sql::Source>(unit_.source), at}, message);
  }

  const Unit& unit_;
  std::string_view text_;
  const FindVariable& find_;
  std::string_view stand_in_;
  Substitution result_;
  std::vector<Edit> edits_;
  size_t copied_ = 0;
};

sql::Expression LiteralOf(const Variable& variable, const sql::Place& place) {
  using enum sql::ExpressionKind;
  if (variable.kind == Variable::Kind::kString)
    return {.kind = kString, .text = variable.text, .place = place};
  const bool negative = variable.text.starts_with('-');
  sql::Expression number{.kind = kNumber, .text = variable.text.substr(negative ? 1 : 0), .place = place};
  if (!negative) return number;
  return {.kind = kNegate, .children = {std::move(number)}, .place = place};
}

// False if a value is not known.
bool FillInVariables(sql::Expression& tree, const FindVariable& find) {
  bool known = true;
  for (sql::Expression& child : tree.children) known = FillInVariables(child, find) && known;
  if (tree.kind != sql::ExpressionKind::kName) return known;
  if (IsStandIn(tree.text)) return false;
  const std::optional<Variable> variable = find(ToUpper(tree.text));
  if (!variable || !tree.table.name.empty()) {
    const size_t at = tree.place.offset;
    throw sql::ErrorAt(
        tree.place, fmt::format("no variable is named {}; text needs quotes, even after an &",
                                tree.place.source->Shown(at, LexScript(tree.place.source->text, at).end())));
  }
  if (variable->kind == Variable::Kind::kUnknown) return false;
  tree = LiteralOf(*variable, tree.place);
  return true;
}

}  // namespace

Substitution Substitute(const Unit& unit, Utility utility, const FindVariable& find,
                        std::string_view stand_in) {
  return Substituter(unit, find, stand_in).Run(utility);
}

std::optional<Variable> Evaluate(const sql::Expression& expression, const FindVariable& find) {
  sql::Expression constant = expression;
  if (!FillInVariables(constant, find)) return Variable{};
  const eval::Expression bound = eval::Expression::Bind(constant, {.case_specific = true}, {});
  Arena arena;
  Value value = Value::Null();
  if (const Fault fault = bound.Evaluate({}, arena, value)) {
    throw sql::ErrorAt(expression.place, fmt::format("a value here {}", fault.reason));
  }
  if (value.is_null()) return std::nullopt;
  const Type& type = bound.type();
  if (type.kind == TypeKind::kBoolean)
    return Variable{Variable::Kind::kNumber, std::to_string(value.int64())};
  if (type.HoldsText() && value.text().size() > kScriptBytesMax) {
    throw sql::ErrorAt(expression.place,
                       fmt::format("this value is longer than {} MiB", kScriptBytesMax >> 20));
  }
  return Variable{type.IsNumeric() ? Variable::Kind::kNumber : Variable::Kind::kString,
                  RenderValue(value, type)};
}

}  // namespace longshore::script
