#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "engine/reconcile.h"
#include "engine/translate/conversion.h"
#include "engine/translate/functions.h"
#include "engine/translate/translator.h"
#include "eval/expression.h"
#include "sql/print.h"
#include "value/codes.h"

namespace longshore::engine {
namespace {

using NodeKind = sql::ExpressionKind;

// Checks repeat their operands, so deep nesting multiplies the text.
constexpr size_t kLongestTranslation = size_t{16} << 20;
constexpr size_t kDeepestAlias = 16;

bool ReadsClock(const sql::Expression& call) {
  return call.text.starts_with("CURRENT_") || call.text == "TIME" || call.text == "USER";
}

bool IsQualifierOf(const TableName& qualifier, const Range& range) {
  return SameName(qualifier.name, range.name.name) &&
         (qualifier.database.empty() || SameName(qualifier.database, range.name.database));
}

std::optional<Fragment> FindInScope(const sql::Expression& name, const NameScope& scope, bool& has_table) {
  std::optional<Fragment> found;
  for (const Range& range : scope.ranges) {
    if (!name.table.name.empty() && !IsQualifierOf(name.table, range)) continue;
    has_table = true;
    const std::optional<size_t> index = range.Find(name.text);
    if (!index) continue;
    if (found)
      throw SevereError(fmt::format("the column {} is in several tables; name the table too", name.text),
                        failure::kAmbiguousColumn);
    found = range.columns[*index].value;
  }
  return found;
}

// Where an operand comes from the engine's own function, only the engine knows the types.
std::optional<Fragment> PrintForEngine(const sql::Expression& tree, const std::vector<Fragment>& operands) {
  const bool is_arithmetic = tree.kind >= NodeKind::kMultiply && tree.kind <= NodeKind::kSubtract;
  if (!is_arithmetic ||
      std::ranges::none_of(operands, [](const Fragment& it) { return it.type.kind == TypeKind::kOpaque; })) {
    return std::nullopt;
  }
  const char symbol =
      std::string_view("*/%+-").at(static_cast<size_t>(tree.kind) - static_cast<size_t>(NodeKind::kMultiply));
  return Fragment{fmt::format("({} {} {})", operands[0].sql, symbol, operands[1].sql), {TypeKind::kOpaque}};
}

std::string PrintFrameBound(const sql::FrameBound& bound) {
  using enum sql::FrameBound::Kind;
  if (bound.kind == kCurrentRow) return "CURRENT ROW";
  const bool is_unbounded = bound.kind == kUnboundedPreceding || bound.kind == kUnboundedFollowing;
  return (is_unbounded ? "UNBOUNDED" : std::to_string(bound.rows)) +
         (bound.kind < kCurrentRow ? " PRECEDING" : " FOLLOWING");
}

}  // namespace

std::optional<size_t> Range::Find(std::string_view column) const {
  auto found = std::ranges::find(columns, column, &NamedFragment::name);
  if (found == columns.end())
    found = std::ranges::find_if(columns, [&](const NamedFragment& it) { return SameName(it.name, column); });
  if (found != columns.end()) return found - columns.begin();
  // A name that was too long for PostgreSQL is stored shortened.
  const std::string stored = NewName({.kind = EngineKind::kPostgres}, column);
  return stored.size() < column.size() ? Find(stored) : std::nullopt;
}

Translator::Translator(const Dialect& dialect, const StatementContext& context, Lookup lookup,
                       Options options)
    : printer_{dialect, context.rules},
      context_(context),
      lookup_(std::move(lookup)),
      options_(std::move(options)) {}

Range Translator::RangeOf(const Table& table, const std::string& alias) {
  Range range{.name = table.name};
  for (const Column& column : table.columns) {
    // A NUMBER computes and prints as one, though DuckDB stores it with a fixed scale.
    const Type number{.kind = TypeKind::kNumber, .format = column.type.format};
    const bool is_number = column.type == StoredType({.kind = EngineKind::kDuckDb}, number);
    range.columns.push_back(
        {column.name,
         {(alias.empty() ? "" : alias + '.') + QuoteName(column.name), is_number ? number : column.type}});
  }
  return range;
}

bool Translator::IsConstant(const sql::Expression& expression) const {
  if (expression.query || expression.kind == NodeKind::kName || expression.kind == NodeKind::kStar)
    return false;
  if (expression.kind == NodeKind::kFunction &&
      (!IsScalarFunction(expression) || (options_.stored && ReadsClock(expression))))
    return false;
  return std::ranges::all_of(expression.children,
                             [this](const sql::Expression& child) { return IsConstant(child); });
}

Value Translator::Evaluate(const sql::Expression& expression, const Column* column, Arena& arena,
                           Type& type) const {
  std::vector<Value> record;
  eval::Scope scope;
  scope.parameter = [&](std::string_view name) -> std::optional<eval::Input> {
    const auto found = std::ranges::find_if(context_.parameters,
                                            [&](const Parameter& it) { return SameName(it.name, name); });
    if (found == context_.parameters.end()) return std::nullopt;
    record.push_back(found->value);
    return eval::Input{.index = record.size() - 1, .type = found->type};
  };
  eval::Expression bound = eval::Expression::Bind(expression, scope, printer_.rules);
  if (column != nullptr) bound = bound.AssignedTo(column->type, printer_.rules);
  if (column != nullptr && column->uppercase) bound = bound.UpperCased();
  type = bound.type();
  Value value = Value::Null();
  if (const Fault fault = bound.Evaluate({.record = record.data()}, arena, value)) {
    throw Error(ReturnCode::kSevere,
                fmt::format("{}{} {}", sql::Print(expression),
                            column == nullptr ? "" : fmt::format(", for {},", column->name), fault.reason),
                code::ForSql(fault.code), expression.place.Spot());
  }
  return type.HoldsText() && !value.is_null() ? arena.CopyText(value.text()) : value;
}

Value Translator::Evaluate(const sql::Expression& expression, const Column& column, Arena& arena) const {
  Type type;
  return Evaluate(expression, &column, arena, type);
}

Fragment Translator::Fold(const sql::Expression& expression, const Column* column) const {
  Arena arena;
  Type type;
  try {
    const Value value = Evaluate(expression, column, arena, type);
    return printer_.Literal(value, type);
  } catch (const Error& error) {
    // In a CASE, it only fails if its branch is taken.
    if (open_cases_ == 0 || error.return_code() != ReturnCode::kSevere) throw;
    return {FailingSql(printer_.dialect, error.number(), "in a CASE", Unforeseeable(error.what()),
                       EngineType(printer_.dialect, type)),
            type};
  }
}

Fragment Translator::Translate(const sql::Expression& expression, NameScope& scope) {
  try {
    if (IsConstant(expression)) return Fold(expression, nullptr);
    if (!scope.loose_groups.empty() && !ReadsOtherRows(expression)) {
      std::vector<std::string> groups = std::exchange(scope.loose_groups, {});
      const Fragment plain = Dispatch(expression, scope);
      scope.loose_groups = std::move(groups);
      if (std::ranges::find(scope.loose_groups, plain.sql) != scope.loose_groups.end())
        return {printer_.Extreme("min", plain), plain.type};
    }
    Fragment result = Dispatch(expression, scope);
    if (result.sql.size() > kLongestTranslation) {
      throw UserError(
          "this expression nests too many conversions to translate; compute its parts in a derived table");
    }
    return result;
  } catch (Error& error) {
    if (error.spot().line == 0) error.Locate(expression.place.Spot());
    throw;
  }
}

std::string Translator::Condition(const sql::Expression& expression, NameScope& scope) {
  return AsCondition(printer_, Translate(expression, scope));
}

Fragment Translator::Assign(const sql::Expression& expression, NameScope& scope, const Column& column) {
  return IsConstant(expression) ? Fold(expression, &column) : Assign(Translate(expression, scope), column);
}

Fragment Translator::Assign(const Fragment& value, const Column& column) const {
  Printer printer = printer_;
  printer.subject = column.name;
  const Fragment stored = ConvertSql(printer, value, column.type);
  return column.uppercase ? PrintUpper(printer_, stored) : stored;
}

Fragment Translator::Dispatch(const sql::Expression& expression, NameScope& scope) {
  if (expression.kind == NodeKind::kName) return Name(expression, scope);
  if (expression.kind == NodeKind::kStar) throw UserError("* is not a value here");
  if (expression.query) return Subquery(expression, scope);
  if (expression.kind == NodeKind::kFunction && !IsScalarFunction(expression))
    return Function(expression, scope);
  const int opens = expression.kind == NodeKind::kCase || expression.kind == NodeKind::kSimpleCase ? 1 : 0;
  open_cases_ += opens;
  std::vector<Fragment> operands = Operands(expression, scope);
  open_cases_ -= opens;
  if (std::optional<Fragment> printed = PrintForEngine(expression, operands)) return *printed;
  return PrintOperation(printer_, expression, std::move(operands));
}

std::vector<Fragment> Translator::Operands(const sql::Expression& expression, NameScope& scope) {
  std::vector<Fragment> operands;
  for (const sql::Expression& child : expression.children) {
    const bool counts_rows =
        child.kind == NodeKind::kStar && expression.text == "COUNT" && !expression.distinct;
    operands.push_back(counts_rows ? Fragment{"*"} : Translate(child, scope));
  }
  return operands;
}

Fragment Translator::Name(const sql::Expression& name, NameScope& scope) {
  const bool is_qualified = !name.table.name.empty();
  bool has_table = false;
  for (const NameScope* level = &scope; level != nullptr && !(is_qualified && has_table);
       level = level->outer) {
    if (std::optional<Fragment> column = FindInScope(name, *level, has_table)) return *column;
    if (level != &scope || is_qualified) continue;
    if (std::optional<Fragment> aliased = Alias(name.text, scope)) return *aliased;
  }
  if (is_qualified && !has_table) {
    if (!scope.joins_implicitly) {
      throw UserError(fmt::format("{} is not in the FROM clause; where a table has an alias, use the alias",
                                  name.table.ToString()));
    }
    AddFrom({.table = name.table, .place = name.place}, scope);
    scope.ranges.back().name.name = name.table.name;
    if (std::optional<Fragment> column = FindInScope(name, scope, has_table)) return *column;
  }
  throw SevereError(fmt::format("there is no column {}", sql::Print(name)), failure::kNoSuchColumn);
}

std::optional<Fragment> Translator::Alias(const std::string& name, NameScope& scope) {
  if (scope.items == nullptr) return std::nullopt;
  for (const sql::SelectItem& item : *scope.items) {
    if (!SameName(item.alias, name) || std::ranges::find(scope.expanding, &item) != scope.expanding.end())
      continue;
    if (scope.expanding.size() == kDeepestAlias)
      throw UserError("too many aliases are built on each other here");
    scope.expanding.push_back(&item);
    Fragment value = Translate(item.value, scope);
    scope.expanding.pop_back();
    return value;
  }
  return std::nullopt;
}

Fragment Translator::Subquery(const sql::Expression& expression, NameScope& scope) {
  const Type truth{TypeKind::kBoolean};
  const std::vector<Fragment> operands = Operands(expression, scope);
  const TranslatedQuery query = Translate(*expression.query, &scope);
  if (expression.kind == NodeKind::kExists) return {fmt::format("(EXISTS ({}))", query.sql), truth};
  if (query.columns.size() != std::max<size_t>(operands.size(), 1)) {
    throw UserError(fmt::format("the subquery gives {} columns, where {} are needed", query.columns.size(),
                                std::max<size_t>(operands.size(), 1)));
  }
  if (operands.empty())
    return {fmt::format("(SELECT r.c0 FROM ({}) AS r)", query.sql), query.columns.front().type};
  const bool is_in = expression.kind == NodeKind::kInQuery;
  std::vector<std::string> left;
  std::vector<std::string> right;
  for (size_t index = 0; index < operands.size(); ++index) {
    auto [a, b] = Comparands(printer_, operands[index], query.ColumnOfResult(index), !is_in);
    left.push_back(std::move(a));
    right.push_back(std::move(b));
  }
  return {
      fmt::format("(({}) {}{} (SELECT {} FROM ({}) AS r))", JoinSql(left), expression.negated ? "NOT " : "",
                  is_in ? "IN" : expression.text, JoinSql(right), query.sql),
      truth};
}

Fragment Translator::Function(const sql::Expression& call, NameScope& scope) {
  if (call.text == "DATABASE")
    return printer_.Literal(Value::Text(options_.database), {.kind = TypeKind::kVarChar, .length = 128});
  if (call.text == "SESSION")
    return {printer_.is_duckdb() ? "CAST(current_connection_id() AS integer)" : "pg_backend_pid()",
            {TypeKind::kInteger}};
  if (!options_.engine_functions) RequireKnownFunction(call);
  // An aggregate sees each row's own spelling; a window function sees the groups.
  std::vector<std::string> groups = scope.loose_groups;
  if (!call.window && IsAggregate(call)) scope.loose_groups.clear();
  std::vector<Fragment> operands = Operands(call, scope);
  scope.loose_groups = std::move(groups);
  const std::string over = Over(call, scope);
  if (IsAggregate(call)) return PrintAggregate(printer_, call, std::move(operands), over);
  std::vector<std::string> args;
  args.reserve(operands.size());
  for (const Fragment& operand : operands) args.push_back(operand.sql);
  return {fmt::format("({}({}{}){})", QuoteName(ToLower(call.text)), call.distinct ? "DISTINCT " : "",
                      JoinSql(args), over),
          {TypeKind::kOpaque}};
}

std::string Translator::Over(const sql::Expression& call, NameScope& scope) {
  if (!call.window) return "";
  std::vector<std::string> partitions;
  std::vector<std::string> order;
  for (const sql::Expression& key : call.window->partition_by)
    partitions.push_back(printer_.Key(Translate(key, scope)));
  for (const sql::OrderItem& item : call.window->order_by) {
    order.push_back(printer_.OrderTerm(Translate(item.value, scope), item.descending, item.nulls_first));
  }
  using enum sql::FrameBound::Kind;
  const sql::Frame frame =
      call.window->frame.value_or(sql::Frame{{kUnboundedPreceding}, {kUnboundedFollowing}});
  const bool has_frame =
      call.window->frame || (!call.children.empty() && call.text != "LAG" && call.text != "LEAD");
  return fmt::format(" OVER ({}{}{}{}{})", partitions.empty() ? "" : "PARTITION BY ", JoinSql(partitions),
                     order.empty() ? "" : " ORDER BY ", JoinSql(order),
                     has_frame ? fmt::format(" ROWS BETWEEN {} AND {}", PrintFrameBound(frame.first),
                                             PrintFrameBound(frame.last))
                               : "");
}

}  // namespace longshore::engine
