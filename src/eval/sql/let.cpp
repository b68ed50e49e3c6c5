// Names for operands, so that the SQL for an operation holds each of them once.

#include <fmt/args.h>
#include <fmt/core.h>

#include <algorithm>

#include "eval/sql/printer.h"

namespace longshore::eval {
namespace {

// How many bodies are being printed. Names go by it, so equal expressions give equal text.
thread_local int open_bodies = 0;

struct OpenBody {
  OpenBody() { ++open_bodies; }
  ~OpenBody() { --open_bodies; }
  OpenBody(const OpenBody&) = delete;
  OpenBody& operator=(const OpenBody&) = delete;
};

// No name or string in SQL can hold a NUL, so the user's text is never taken for one of these.
std::string StandIn(size_t index) { return fmt::format("{0}<{1}.{2}>", '\0', open_bodies, index); }

size_t CountUses(std::string_view sql, std::string_view stand_in) {
  size_t count = 0;
  for (size_t at = sql.find(stand_in); at != std::string_view::npos; at = sql.find(stand_in, at + 1)) ++count;
  return count;
}

void Substitute(std::string& sql, std::string_view stand_in, std::string_view by) {
  std::string result;
  std::string_view rest = sql;
  for (size_t at = rest.find(stand_in); at != std::string_view::npos; at = rest.find(stand_in)) {
    result.append(rest.substr(0, at)).append(by);
    rest.remove_prefix(at + stand_in.size());
  }
  sql = result.append(rest);
}

bool HoldsSubquery(std::string_view sql) { return sql.find("SELECT ") != std::string_view::npos; }

// A name costs PostgreSQL a subplan for each row, which is more than a little arithmetic.
bool IsBetterRepeated(const Printer& printer, const Fragment& value, size_t uses) {
  constexpr size_t kLongestInConstraint = size_t{64} << 10;
  // DuckDB itself repeats the operand of an IN or a simple CASE.
  if (value.sql.find("random()") != std::string::npos) return uses < (printer.is_duckdb() ? 1U : 2U);
  if (uses < 2) return true;
  if (printer.repeats_operands) return value.sql.size() * uses <= kLongestInConstraint;
  if (HoldsSubquery(value.sql)) return false;
  // DuckDB's TRY refuses to hold an error().
  if (printer.is_duckdb())
    return uses <= 4 && value.sql.size() <= 60 && value.sql.find("error(") == std::string::npos;
  return !value.is_costly && uses <= 4 && value.sql.size() <= 320;
}

// `body` holds the stand-ins of the values at `named`.
std::string WithNames(const Printer& printer, const std::vector<Fragment>& values,
                      const std::vector<size_t>& named, std::string body) {
  // In DuckDB a lambda's parameter loses to a column of the same name. Teradata's names cannot hold U+001A.
  const std::string name =
      printer.is_duckdb() ? fmt::format("\"\x1Av{}\"", open_bodies) : fmt::format("v{}", open_bodies);
  const bool is_bare = printer.is_duckdb() && named.size() == 1;
  std::vector<std::string> items;
  for (const size_t index : named) {
    Substitute(body, StandIn(index), is_bare ? name : fmt::format("{}.c{}", name, index));
    items.push_back(printer.is_duckdb() ? fmt::format("'c{}': {}", index, values[index].sql)
                                        : fmt::format("{} AS c{}", values[index].sql, index));
  }
  // OFFSET keeps PostgreSQL's planner from putting the operands back in place.
  if (!printer.is_duckdb())
    return fmt::format("(SELECT {} FROM (SELECT {} OFFSET 0) AS {})", body, JoinSql(items), name);
  return fmt::format("list_transform([{}], lambda {}: {})[1]",
                     is_bare ? values[named.front()].sql : '{' + JoinSql(items) + '}', name, body);
}

}  // namespace

bool IsAtom(std::string_view sql) { return sql.find_first_of("( ") == std::string_view::npos; }

Fragment Printer::Let(std::vector<Fragment> values,
                      const std::function<Fragment(const std::vector<Fragment>&)>& body) const {
  std::vector<Fragment> stand_ins = values;
  std::vector<size_t> named;
  for (size_t index = 0; index < values.size(); ++index) {
    const Fragment& value = values[index];
    if (value.constant || (IsAtom(value.sql) && !value.is_costly)) continue;
    stand_ins[index].sql = StandIn(index);
    stand_ins[index].is_costly = false;
    named.push_back(index);
  }
  Fragment result = [&] {
    const OpenBody open;
    return body(stand_ins);
  }();
  // All or none: DuckDB's time to bind doubles with each lambda in the body of another.
  const bool repeats =
      (is_duckdb() && HoldsSubquery(result.sql)) || std::ranges::all_of(named, [&](size_t index) {
        return IsBetterRepeated(*this, values[index], CountUses(result.sql, StandIn(index)));
      });
  if (repeats) {
    for (const size_t index : named) Substitute(result.sql, StandIn(index), values[index].sql);
  } else {
    result.sql = WithNames(*this, values, named, std::move(result.sql));
  }
  result.is_costly = std::ranges::any_of(values, &Fragment::is_costly);
  return result;
}

Fragment Printer::With(Fragment value, const std::function<Fragment(const Fragment&)>& body) const {
  return Let({std::move(value)}, [&](const std::vector<Fragment>& named) { return body(named.front()); });
}

std::string Printer::Fill(std::string_view pattern, const std::vector<std::string>& values) const {
  std::vector<Fragment> operands;
  for (const std::string& value : values) operands.push_back({value});
  return Let(std::move(operands),
             [&](const std::vector<Fragment>& named) {
               fmt::dynamic_format_arg_store<fmt::format_context> arguments;
               for (const Fragment& operand : named) arguments.push_back(operand.sql);
               return Fragment{fmt::vformat(pattern, arguments)};
             })
      .sql;
}

}  // namespace longshore::eval
