#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "eval/call.h"
#include "eval/sql/printer.h"

// Every operator and scalar function is one entry, which gives its types, its evaluator and its SQL.
namespace longshore::eval {

// An operation on its way to an engine's SQL. Its operands have the types that its `bind` gave them.
struct SqlCall {
  const Printer& printer;
  const sql::Expression& tree;  // without its children
  std::vector<Fragment> args;
  Type result;

  [[nodiscard]] const std::string& operator[](size_t index) const { return args[index].sql; }
  [[nodiscard]] std::string Or(size_t index, std::string_view absent) const {
    return index < args.size() ? args[index].sql : std::string(absent);
  }
  [[nodiscard]] std::string Integer(size_t index) const { return "CAST(" + args[index].sql + " AS integer)"; }

  // Of a mask or the like, which must be a constant.
  [[nodiscard]] std::string Literal(size_t index, std::string_view absent) const;

  // Of an argument that is a constant integer, or is left out and then means `absent`.
  [[nodiscard]] std::optional<int64_t> Known(size_t index, std::optional<int64_t> absent = {}) const;

  // Whether the argument is a constant NULL.
  [[nodiscard]] bool IsNull(size_t index) const;

  // Holds where every argument has a value. Only then may a strict function fail.
  [[nodiscard]] std::string AllPresent() const;

  [[nodiscard]] Fragment Give(std::string sql) const { return {std::move(sql), result}; }
  [[nodiscard]] Fragment GiveCast(const std::string& sql) const { return Give(printer.Cast(sql, result)); }
};

enum class Trait : uint8_t {
  kPlain,          // `print` may use an operand any number of times: it is given names for them
  kNamesOperands,  // `print` gets the operands themselves, so that an engine can see a join in them
  kSkipsOperands,  // likewise, and an operand must not fail before its turn
  kReadsSession,   // the clock or the user: a constant, except in a view or a default
  kVaries,         // never a constant. `print` gets a column of each table as further operands
};

struct FunctionEntry {
  std::string_view name;
  size_t least_args;
  size_t most_args;
  NodePointer (*bind)(Call& call);  // converts the arguments, and gives the result's type and its evaluator
  Fragment (*print)(const SqlCall& call);
  Trait trait = Trait::kPlain;
};

inline constexpr size_t kAnyCount = static_cast<size_t>(-1);

// Of an operator or a scalar function; null for anything else.
const FunctionEntry* FindFunction(const sql::Expression& tree);

// `operands` have the types that SignatureOf asks for.
Fragment PrintFunction(Printer printer, const sql::Expression& tree, std::vector<Fragment> operands,
                       const Type& result);

// Each is in the file of its name.
std::span<const FunctionEntry> BytesFunctions();
std::span<const FunctionEntry> CalendarFunctions();
std::span<const FunctionEntry> CastFunctions();
std::span<const FunctionEntry> ChoiceFunctions();
std::span<const FunctionEntry> DateTimeFunctions();
std::span<const FunctionEntry> JsonFunctions();
std::span<const FunctionEntry> NumberFunctions();
std::span<const FunctionEntry> PeriodFunctions();
std::span<const FunctionEntry> RegexpFunctions();
std::span<const FunctionEntry> SearchFunctions();
std::span<const FunctionEntry> ShiftFunctions();
std::span<const FunctionEntry> SpanFunctions();
std::span<const FunctionEntry> TextFunctions();

// The operators.
extern const FunctionEntry kArithmeticOperator;
extern const FunctionEntry kCaseOperator;
extern const FunctionEntry kCastOperator;
extern const FunctionEntry kConcatOperator;
extern const FunctionEntry kExtractOperator;
extern const FunctionEntry kLikeOperator;
extern const FunctionEntry kLogicOperator;
extern const FunctionEntry kPredicateOperator;
extern const FunctionEntry kSignOperator;
extern const FunctionEntry kTrimOperator;

}  // namespace longshore::eval
