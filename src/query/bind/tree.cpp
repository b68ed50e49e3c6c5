#include "query/bind/tree.h"

namespace longshore::query {
namespace {

void AddTermsOf(const BoundQuery& query, std::vector<const Term*>& terms);

void AddTermsOf(const Source& source, std::vector<const Term*>& terms) {
  if (source.query != nullptr) AddTermsOf(*source.query, terms);
  for (const Source& side : source.sides) AddTermsOf(side, terms);
  terms.push_back(source.on);
}

void AddTermsOf(const BoundQuery& query, std::vector<const Term*>& terms) {
  for (const CommonTable& table : query.with) AddTermsOf(*table.query, terms);
  for (const BoundQuery* operand : query.operands) AddTermsOf(*operand, terms);
  for (const BoundQuery* step : query.steps) AddTermsOf(*step, terms);
  if (query.select == nullptr) return;
  const BoundSelect& select = *query.select;
  for (const Source& source : select.from) AddTermsOf(source, terms);
  terms.insert(terms.end(), select.keys.begin(), select.keys.end());
  terms.insert(terms.end(), select.items.begin(), select.items.end());
  terms.insert(terms.end(), {select.where, select.having, select.qualify});
}

}  // namespace

std::vector<const Term*> PartsOf(const Term& term) {
  std::vector<const Term*> parts = term.operands;
  if (const auto* aggregate = term.As<term::Aggregate>()) {
    parts.insert(parts.end(), aggregate->partition_by.begin(), aggregate->partition_by.end());
    for (const SortKey& key : aggregate->order_by) parts.push_back(key.value);
  }
  if (const auto* subquery = term.As<term::Subquery>()) AddTermsOf(*subquery->query, parts);
  std::erase(parts, nullptr);
  return parts;
}

}  // namespace longshore::query
