#include "sql/walk.h"

#include <algorithm>

#include "base/text.h"

namespace longshore::sql {

void TreeWalker::Walk(Statement& statement) {
  auto& body = statement.body;
  if (auto* query = std::get_if<Query>(&body)) Walk(*query);
  if (auto* insert = std::get_if<Insert>(&body)) Walk(*insert);
  if (auto* update = std::get_if<Update>(&body)) Walk(*update);
  if (auto* create = std::get_if<CreateTable>(&body)) Walk(*create);
  if (auto* alter = std::get_if<AlterTable>(&body)) Walk(alter->alterations);
  if (auto* view = std::get_if<CreateView>(&body)) Walk(view->query);
  if (auto* macro = std::get_if<CreateMacro>(&body)) WalkAll(macro->parameters, macro->body);
  if (auto* abort = std::get_if<TransactionControl>(&body)) WalkAll(abort->from, abort->where);
  if (auto* explain = std::get_if<Explain>(&body)) Walk(explain->statement);
  if (auto* execute = std::get_if<Execute>(&body)) {
    on_table(execute->macro);
    Walk(execute->arguments);
  }
  if (auto* merge = std::get_if<Merge>(&body)) {
    on_table(merge->table);
    WalkAll(merge->source, merge->on, merge->assignments, merge->insert);
  }
  if (auto* deletion = std::get_if<Delete>(&body)) {
    on_table(deletion->table);
    WalkAll(deletion->from, deletion->where);
  }
}

void TreeWalker::Walk(Query& query) {
  on_query(query);
  const size_t outer_names = with_names_.size();
  for (const NamedQuery& named : query.with) with_names_.push_back(named.name);
  for (NamedQuery& named : query.with) Walk(named.query);
  Select& select = query.select;
  WalkAll(select.items, select.from, select.where, select.group_by, select.having, select.qualify,
          select.sample, query.operands, query.order_by, query.summaries);
  with_names_.resize(outer_names);
}

void TreeWalker::Walk(Expression& expression) {
  on_expression(expression);
  WalkAll(expression.children, expression.query, expression.window, expression.order);
}

void TreeWalker::Walk(FromItem& item) {
  const bool is_with_name =
      item.table.database.empty() && std::ranges::any_of(with_names_, [&](const std::string& name) {
        return SameName(name, item.table.name);
      });
  if (item.kind == FromItem::Kind::kTable && !is_with_name) on_table(item.table);
  WalkAll(item.query, item.sides, item.on, item.rotation.results);
  if (item.call) Walk(item.call->children);
}

void TreeWalker::Walk(Insert& insert) {
  on_table(insert.table);
  WalkAll(insert.values, insert.query);
}

void TreeWalker::Walk(Update& update) {
  on_table(update.table);
  WalkAll(update.from, update.assignments, update.where, update.else_insert);
}

void TreeWalker::Walk(CreateTable& create) { WalkAll(create.columns, create.constraints, create.as_query); }

}  // namespace longshore::sql
