// What a name stands for: a column or an alias.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "query/bind/binder.h"
#include "sql/print.h"

namespace longshore::query {
namespace {

bool IsQualifierOf(const TableName& qualifier, const Range& range) {
  return SameName(qualifier.name, range.name.name) &&
         (qualifier.database.empty() || SameName(qualifier.database, range.name.database));
}

// Sets `has_table` if the scope has a table that could hold it.
const NamedTerm* FindInScope(const sql::Expression& name, const Scope& scope, bool& has_table) {
  const NamedTerm* found = nullptr;
  for (const Range& range : scope.ranges) {
    if (!name.table.name.empty() && !IsQualifierOf(name.table, range)) continue;
    has_table = true;
    const std::optional<size_t> index = range.Find(name.text);
    if (!index) continue;
    if (found != nullptr) {
      throw SevereError(fmt::format("the column {} is in several tables; name the table too", name.text),
                        engine::failure::kAmbiguousColumn);
    }
    found = &range.columns[*index];
  }
  return found;
}

// An item cannot use its own alias.
const sql::SelectItem* FindAlias(const std::string& name, const Scope& scope) {
  if (scope.items == nullptr) return nullptr;
  const auto found = std::ranges::find_if(*scope.items, [&](const sql::SelectItem& item) {
    if (!SameName(item.alias, name)) return false;
    const auto bound = scope.bound_items.find(&item);
    return bound == scope.bound_items.end() || bound->second != nullptr;
  });
  return found == scope.items->end() ? nullptr : &*found;
}

// The bare `name` of a column of `level`, with its table in front.
sql::Expression Qualified(sql::Expression name, const Scope& level) {
  const auto has_it = [&](const Range& range) { return range.Find(name.text).has_value(); };
  name.table = std::ranges::find_if(level.ranges, has_it)->name;
  return name;
}

// A number by itself would be a position in GROUP BY.
sql::Expression InPlaceOfAlias(const sql::Expression& value, const Type& type) {
  if (value.kind != sql::ExpressionKind::kNumber) return value;
  return {.kind = sql::ExpressionKind::kCast, .children = {value}, .type = type};
}

bool OnlyLabels(const sql::Expression& value) {
  return value.kind == sql::ExpressionKind::kCast && value.postfix && value.type.kind == TypeKind::kNull;
}

// From a TITLE phrase, or from a column's own, unless an alias hides that.
std::optional<std::string> StatedTitle(const sql::SelectItem& item, const Scope& scope) {
  const sql::Expression* value = &item.value;
  for (; value->kind == sql::ExpressionKind::kCast; value = value->children.data()) {
    if (value->title) return value->title;
  }
  // A phrase binds tighter than ||, but the title of the last part is meant for the whole.
  if (value->kind == sql::ExpressionKind::kConcat && value->children.back().postfix)
    return value->children.back().title;
  if (value->kind != sql::ExpressionKind::kName || !item.alias.empty()) return std::nullopt;
  bool has_table = false;
  const NamedTerm* column = FindInScope(*value, scope, has_table);
  return column == nullptr ? std::nullopt : column->title;
}

}  // namespace

std::optional<sql::Expression> AsJsonMember(const sql::Expression& expression, const Scope& scope) {
  const bool has_path = expression.kind == sql::ExpressionKind::kFunction && expression.postfix;
  sql::Expression name = has_path ? expression.children[0] : sql::Expression();
  if (expression.kind == sql::ExpressionKind::kName) name = expression;
  std::string path = has_path ? expression.children[1].text.substr(1) : "";
  if (name.table.name.empty()) return std::nullopt;
  for (bool is_shortened = false; name.kind == sql::ExpressionKind::kName; is_shortened = true) {
    const NamedTerm* column = nullptr;
    bool has_table = false;
    for (const Scope* level = &scope; level != nullptr && column == nullptr; level = level->outer)
      column = FindInScope(name, *level, has_table);
    if (column != nullptr && is_shortened && column->value->type.kind == TypeKind::kJson) {
      return sql::Expression{.kind = sql::ExpressionKind::kFunction,
                             .text = "JSONEXTRACTVALUE",
                             .children = {name, {.kind = sql::ExpressionKind::kString, .text = '$' + path}},
                             .place = name.place};
    }
    if (has_table || name.table.name.empty()) break;
    path.insert(0, '.' + name.text);
    name.text = std::exchange(name.table.name, std::exchange(name.table.database, ""));
  }
  return std::nullopt;
}

std::optional<size_t> Range::Find(std::string_view column) const {
  auto found = std::ranges::find(columns, column, &NamedTerm::name);
  if (found == columns.end())
    found = std::ranges::find_if(columns, [&](const NamedTerm& it) { return SameName(it.name, column); });
  if (found != columns.end()) return found - columns.begin();
  // A name that was too long for PostgreSQL is stored shortened.
  const std::string stored = engine::NewName({.kind = EngineKind::kPostgres}, column);
  return stored.size() < column.size() ? Find(stored) : std::nullopt;
}

Range Binder::StoredRange(const Table& table, const std::string& source, const BoundSelect* select) {
  Range range{.name = table.name};
  for (const Column& column : table.columns) {
    // A NUMBER computes and prints as one, though DuckDB stores it with a fixed scale.
    const Type number{.kind = TypeKind::kNumber, .format = column.type.format};
    const bool is_number = column.type == StoredType({.kind = EngineKind::kDuckDb}, number);
    const term::Column stored{column.name, source, column.name, range.columns.size(), select};
    range.columns.push_back(
        {column.name, Make({stored, is_number ? number : column.type}, std::nullopt), column.title});
  }
  return range;
}

Range Binder::NumberedRange(const Table& table, const std::string& source) {
  Range range = StoredRange(table, source);
  for (size_t position = 0; NamedTerm & column : range.columns)
    column.value =
        Make({term::Column{column.name, source, "", position++}, column.value->type}, std::nullopt);
  return range;
}

Range Binder::RangeOfColumns(const std::vector<OutputColumn>& columns, const std::string& source,
                             const BoundSelect* select) {
  Range range;
  for (const OutputColumn& column : columns) {
    const term::Column derived{column.name, source, "", range.columns.size(), select, column.is_computed};
    range.columns.push_back({column.name, Make({derived, column.type}, std::nullopt), column.stated_title});
  }
  return range;
}

std::vector<const Term*> Binder::ResultsOf(const BoundQuery& query, const std::string& source) {
  std::vector<const Term*> results;
  for (const NamedTerm& column : RangeOfColumns(query.columns, source, nullptr).columns) {
    const bool is_plain = query.select != nullptr && query.select->grouping_sets.empty();
    const Term* item = is_plain ? query.select->items[results.size()] : column.value;
    results.push_back(item->As<term::Constant>() != nullptr ? item : column.value);
  }
  return results;
}

// A column beats an alias.
const Term* Binder::Name(const sql::Expression& name, Scope& scope) {
  const bool is_qualified = !name.table.name.empty();
  bool has_table = false;
  for (const Scope* level = &scope; level != nullptr && !(is_qualified && has_table); level = level->outer) {
    if (const NamedTerm* column = FindInScope(name, *level, has_table)) {
      ++level->columns_found;
      if (on_bare_name && !is_qualified) on_bare_name(name, Qualified(name, *level));
      return column->value;
    }
    const sql::SelectItem* item = level != &scope || is_qualified ? nullptr : FindAlias(name.text, scope);
    if (item == nullptr) continue;
    const Term* value = Item(*item, scope);
    if (on_bare_name) on_bare_name(name, InPlaceOfAlias(item->value, value->type));
    if (scope.select == nullptr || value->As<term::Column>() != nullptr ||
        value->As<term::Constant>() != nullptr)
      return value;
    value->aliased_in = scope.select;
    scope.select->builds_on_results = scope.select->builds_on_results || scope.binds_results;
    return value;
  }
  if (!is_qualified && SameName(name.text, "SAMPLEID") && scope.syntax != nullptr && scope.syntax->sample &&
      scope.binds_results)
    return Make({term::SampleNumber{}, {TypeKind::kInteger}}, "");
  if (is_qualified && !has_table) {
    JoinImplicitly(name, scope);
    if (const NamedTerm* column = FindInScope(name, scope, has_table)) return column->value;
  }
  throw SevereError(fmt::format("there is no column {}", sql::Print(name)), engine::failure::kNoSuchColumn);
}

void Binder::JoinImplicitly(const sql::Expression& name, Scope& scope) {
  if (!scope.joins_implicitly) {
    throw sql::ErrorAt(name.place,
                       fmt::format("{} is not in the FROM clause; where a table has an alias, use the alias",
                                   name.table.ToString()));
  }
  AddFrom({.table = name.table, .place = name.place}, scope);
  scope.ranges.back().name.name = name.table.name;
  scope.ranges.back().is_implicit = true;
}

const Term* Binder::Item(const sql::SelectItem& item, Scope& scope) {
  const auto [bound, is_new] = scope.bound_items.try_emplace(&item);
  if (!is_new) return bound->second;
  const bool binds_results = std::exchange(scope.binds_results, true);
  bound->second = Expression(item.value, scope);
  scope.binds_results = binds_results;
  return bound->second;
}

std::vector<NamedTerm> Binder::Items(std::span<const sql::SelectItem> items, Scope& scope) {
  std::vector<NamedTerm> values;
  for (const sql::SelectItem& item : items) {
    if (item.value.kind == sql::ExpressionKind::kStar) {
      std::ranges::copy(StarColumns(item.value, scope), std::back_inserter(values));
      continue;
    }
    // Attributes alone leave a column its name.
    const sql::Expression* named = &item.value;
    while (OnlyLabels(*named)) named = named->children.data();
    const bool is_column = item.alias.empty() && named->kind == sql::ExpressionKind::kName;
    values.push_back({is_column ? named->text : item.alias, Item(item, scope), StatedTitle(item, scope)});
  }
  return values;
}

std::vector<NamedTerm> Binder::StarColumns(const sql::Expression& star, Scope& scope) {
  const bool is_qualified = !star.table.name.empty();
  const auto is_meant = [&](const Range& range) {
    return is_qualified ? IsQualifierOf(star.table, range) : !range.is_implicit;
  };
  if (is_qualified && std::ranges::none_of(scope.ranges, is_meant)) JoinImplicitly(star, scope);
  std::vector<NamedTerm> columns;
  for (const Range& range : scope.ranges) {
    if (!is_meant(range)) continue;
    columns.insert(columns.end(), range.columns.begin(), range.columns.end());
    if (on_star) on_star(star, range);
  }
  if (columns.empty())
    throw sql::ErrorAt(star.place, sql::Print(star) + " needs its table in the FROM clause");
  return columns;
}

}  // namespace longshore::query
