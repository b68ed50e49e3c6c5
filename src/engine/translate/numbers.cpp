#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "engine/quote.h"
#include "engine/reconcile.h"
#include "engine/translate/conversion.h"
#include "value/codes.h"
#include "value/number_format.h"

namespace longshore::engine {
namespace {

// `digit` in the given decimal place, as a literal.
std::string InDecimalPlace(int digit, int place) {
  return place == 0 ? std::to_string(digit) : fmt::format("0.{:0{}}", digit, place);
}

// An exact number with more decimals than `to` has, so that it can be rounded properly.
Fragment WideNumber(const Printer& printer, const std::string& text, const Type& to) {
  if (!printer.is_duckdb()) return {printer.Cast(text, {TypeKind::kNumber}), {TypeKind::kNumber}};
  const Type stored = StoredType(printer.dialect, to);
  const int room = kMaxDecimalDigits - 1 - DigitsOf(stored);
  const Type wide{.kind = TypeKind::kDecimal,
                  .precision = kMaxDecimalDigits,
                  .scale = stored.scale + std::clamp(room, 0, 20)};
  return {printer.Cast(text, wide), wide};
}

std::string NumberPattern(const Printer& printer, const NumberSyntax& syntax) {
  std::string marks = printer.rules.teradata ? "-/:%" : syntax.expected_marks;
  const bool has_dash = std::erase(marks, '-') > 0;
  std::string whole = "(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)";
  if (!marks.empty() || has_dash) whole = fmt::format("[0-9][0-9,{}]*", marks);
  std::string digits = fmt::format("(?:{}(?:\\.[0-9]*)?|\\.[0-9]+)", whole);
  if (has_dash) digits = fmt::format("(?:{}|{}(?:-{})+)", digits, whole, whole);
  const std::string number = digits + "(?:E[+ -]?[0-9]+)?";
  const char* currency = syntax.currency_words ? "(?:\\$|USD|US Dollars) *" : "\\$ *";
  return fmt::format(" *(?:(?:[+-] *)?(?:{0})?{1}|{0}[+-]{1}|(?:{0})?{1} *[+-])? *", currency, number);
}

// The sign that the last character carries moves to the front.
std::string WithoutZone(const std::string& text) {
  return fmt::format(
      "(CASE WHEN strpos('}}JKLMNOPQR', right(' ' || rtrim({0}, ' '), 1)) > 0 THEN '-' ELSE '' END || "
      "left(rtrim({0}, ' '), -1) || translate(right(rtrim({0}, ' '), 1), '{{ABCDEFGHI}}JKLMNOPQR', "
      "'01234567890123456789'))",
      text);
}

std::string SpellFloat(const Printer& printer, const std::string& number) {
  const std::string plain = printer.is_duckdb()
                                ? fmt::format("printf('% .14e', {} + 0)", number)
                                : fmt::format("to_char({} + 0, '9.99999999999999EEEE')", number);
  return fmt::format("translate({}, 'e+', 'E ')", printer.Replaced(plain, "e(.)([0-9][0-9])$",
                                                                   "e\\1"
                                                                   "0\\2"));
}

// A numeric FORMAT, as what comes before the digits, the digits with their marks, and what follows.
class PictureSpeller {
 public:
  PictureSpeller(const Printer& printer, const Fragment& number, std::string picture)
      : printer_(printer), body_(std::move(picture)) {
    const size_t first = body_.find_first_of("9Z.V");
    const std::string lead = body_.substr(0, first);
    size_t start = lead.size();
    for (const char symbol : {'-', '+', '$'}) {
      if (lead.find(symbol) == lead.rfind(symbol)) continue;
      floating_ = symbol;
      start = lead.find(symbol) + 1;
      std::replace(body_.begin() + static_cast<ptrdiff_t>(start),
                   body_.begin() + static_cast<ptrdiff_t>(lead.size()), symbol, 'F');
    }
    before_ = lead.substr(0, floating_ == '\0' ? start : start - 1);
    const size_t end = body_.find_last_of("9ZF.V") + 1;
    after_ = body_.substr(end);
    body_ = body_.substr(start, end - start);
    positions_ = CountPositions(body_);
    decimals_ = CountPositions(body_.substr(std::min(body_.find_first_of(".V"), body_.size())));
    const Type exact{.kind = TypeKind::kDecimal, .precision = kMaxDecimalDigits, .scale = decimals_};
    rounded_ = NumberFromNumber(printer, number, exact).sql;
  }

  [[nodiscard]] std::string Spell(int width) const {
    const std::string digits = fmt::format("ltrim(replace(CAST(abs({}) AS text), '.', ''), '0')", rounded_);
    std::vector<std::string> parts;
    for (const char token : before_) parts.push_back(Symbol(token));
    parts.push_back(Body(fmt::format("lpad({}, {}, '0')", digits, positions_)));
    for (const char token : after_) parts.push_back(Symbol(token));
    return fmt::format("CASE WHEN length({}) > {} THEN '{}' ELSE {} END", digits, positions_,
                       std::string(width, '*'), JoinSql(parts, " || "));
  }

 private:
  static bool IsPosition(char token) { return token == '9' || token == 'Z' || token == 'F'; }
  static int CountPositions(const std::string& part) {
    return static_cast<int>(std::ranges::count_if(part, IsPosition));
  }

  [[nodiscard]] std::string Symbol(char token) const {
    if (token != '-' && token != '+') return QuoteText(std::string(1, token == 'B' ? ' ' : token));
    return fmt::format("CASE WHEN {} < 0 THEN '-' ELSE '{}' END", rounded_, token == '+' ? '+' : ' ');
  }

  [[nodiscard]] std::string Body(const std::string& digits) const {
    std::string laid_out = digits;
    size_t at = 0;
    for (const char token : body_) {
      if (token == 'V') continue;
      if (!IsPosition(token)) {
        laid_out = printer_.Replaced(laid_out, fmt::format("^(.{{{}}})", at),
                                     std::string("\\1") + (token == 'B' ? ' ' : token));
      }
      ++at;
    }
    // Zeros are blank up to the first 9 or the radix; under a floating symbol, one digit always shows.
    size_t blanked = std::min(body_.find_first_of("9.V"), body_.size());
    if (blanked == body_.size() && body_.ends_with('F')) --blanked;
    laid_out = printer_.Replaced(laid_out, fmt::format("^[0,]{{0,{}}}", blanked), "");
    if (floating_ == '\0') return fmt::format("lpad({}, {}, ' ')", laid_out, at);
    return fmt::format("lpad({} || {}, {}, ' ')", Symbol(floating_), laid_out, at + 1);
  }

  const Printer& printer_;
  std::string before_;
  std::string body_;  // with F for each digit under the floating symbol
  std::string after_;
  char floating_ = '\0';
  int positions_ = 0;
  int decimals_ = 0;
  std::string rounded_;
};

}  // namespace

std::string RoundedHalfEven(const std::string& number, int scale) {
  return fmt::format("CASE WHEN abs({0} % {1}) = {2} THEN trunc({0}, {3}) ELSE round({0}, {3}) END", number,
                     InDecimalPlace(2, scale), InDecimalPlace(5, scale + 1), scale);
}

Fragment NumberFromNumber(const Printer& printer, const Fragment& number, const Type& to) {
  Fragment source{number.sql, StoredType(printer.dialect, number.type)};
  const bool is_exact = to.kind != TypeKind::kFloat;
  // The shortest spelling stands for a float, so that 2.675E0 is a tie.
  if (source.type.kind == TypeKind::kFloat && is_exact)
    source = WideNumber(printer, printer.Cast(number.sql, {TypeKind::kVarChar}), to);
  // DuckDB's own cast from a decimal is not always the nearest float.
  if (!is_exact && source.type.kind == TypeKind::kDecimal && source.type.precision > 15 &&
      printer.is_duckdb()) {
    source.sql = printer.Cast(source.sql, {TypeKind::kVarChar});
  }
  std::string sql = source.sql;
  if (is_exact && to.kind != TypeKind::kNumber &&
      (source.type.kind == TypeKind::kNumber || source.type.scale > to.scale)) {
    if (to.IsInteger()) {
      sql = fmt::format("trunc({})", sql);
    } else {
      sql =
          to.rounds_half_away ? fmt::format("round({}, {})", sql, to.scale) : RoundedHalfEven(sql, to.scale);
    }
  }
  Fragment result{printer.Cast(sql, to), to};
  if (printer.is_duckdb() && printer.fails_softly) result.sql.insert(0, "TRY_");
  // PostgreSQL has no BYTEINT, and no cast that gives NULL.
  const bool needs_check =
      to.kind == TypeKind::kByteInt || (printer.fails_softly && to.kind < TypeKind::kNumber);
  if (printer.is_duckdb() || !needs_check) return result;
  const ExactRange range = RangeOf(to);
  return printer.FailIf(
      fmt::format("{0} NOT BETWEEN {1}e-{3} AND {2}e-{3}", sql, range.least, range.greatest, to.scale),
      code::kSqlOverflow, "out of range for " + TypeName(to), sql, result);
}

Fragment NumberFromText(const Printer& printer, const Fragment& text, const Type& to, std::string_view format,
                        CastKind kind) {
  NumberSyntax syntax;
  if (!format.empty() && !SameName(format, "FN9")) NumberFormat(format, to).AddTo(syntax);
  const std::string source = syntax.zoned ? WithoutZone(text.sql) : text.sql;
  std::string plain = fmt::format("translate({}, ' ,$/:%USDolarsudOLAR', '')", source);
  if (printer.rules.teradata || syntax.expected_marks.find('-') != std::string::npos) {
    plain = fmt::format("regexp_replace({}, '([0-9])-([0-9])', '\\1\\2', 'g')", plain);
    plain = fmt::format("regexp_replace({}, '([0-9])-([0-9])', '\\1\\2', 'g')", plain);
  }
  plain = printer.Replaced(plain, "^(.*)([+-])$", "\\2\\1");
  if (syntax.implied_scale > 0) {
    plain =
        printer.Replaced(plain, "^([+-]?)([0-9]+)$", fmt::format("\\1{:0{}}\\2", 0, syntax.implied_scale));
    plain =
        printer.Replaced(plain, fmt::format("^([+-]?[0-9]*)([0-9]{{{}}})$", syntax.implied_scale), "\\1.\\2");
  }
  // Most text is a plain number, and needs none of that.
  const std::string is_plain =
      syntax.zoned || syntax.implied_scale > 0 ? "false" : printer.Matches(source, "-?[0-9]+(?:\\.[0-9]+)?");
  const Fragment clean =
      printer.FailIf("NOT " + printer.Matches(source, NumberPattern(printer, syntax)), code::kSqlBadCharacter,
                     "not a number", text.sql,
                     {fmt::format("CASE WHEN rtrim({}, ' ') = '' THEN '0' ELSE {} END", source, plain),
                      {TypeKind::kVarChar}});
  const std::string digits =
      fmt::format("CASE WHEN {} THEN CAST({} AS text) ELSE {} END", is_plain, source, clean.sql);
  if (to.kind == TypeKind::kFloat) return {printer.Cast(digits, to), to};
  Fragment wide = WideNumber(printer, digits, to);
  if (printer.is_duckdb() && printer.fails_softly) wide.sql.insert(0, "TRY_");
  Fragment result = NumberFromNumber(printer, wide, to);
  if (!to.IsInteger() || printer.rules.teradata || kind == CastKind::kCast) return result;
  return printer.FailIf(wide.sql + " % 1 <> 0", code::kPrecisionLost,
                        "an integer cannot hold the fraction; CAST cuts it off", text.sql, result);
}

std::string SpellNumberSql(const Printer& printer, const Fragment& number, const NumberFormat& format) {
  return PictureSpeller(printer, number, format.picture()).Spell(format.width());
}

std::string SpellNumberSql(const Printer& printer, const Fragment& number) {
  const Type& type = number.type;
  if (type.format.empty() && type.kind == TypeKind::kFloat) return SpellFloat(printer, number.sql);
  if ((type.format.empty() && type.kind == TypeKind::kNumber) || SameName(type.format, "FN9")) {
    const std::string text =
        printer.Cast(NumberFromNumber(printer, number, {TypeKind::kNumber}).sql, {TypeKind::kVarChar});
    return printer.Replaced(
        printer.Replaced(printer.Replaced(text, "(\\.[0-9]*[1-9])0+$", "\\1"), "\\.0+$", ""), "^(-?)0\\.",
        "\\1.");
  }
  const NumberFormat format(type.format, type);
  if (!format.exponent().empty() || type.format.find_first_of("SsCcNn") != std::string::npos) {
    RefuseInEngine(fmt::format("writing a number in FORMAT '{}'", type.format));
  }
  return SpellNumberSql(printer, number, format);
}

}  // namespace longshore::engine
