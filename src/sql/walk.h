#pragma once

#include <functional>

#include "sql/statement.h"

namespace longshore::sql {

// Visits the parts of a tree, parents first. Shared subqueries are copied, so a visitor may change them.
struct TreeWalker {
  std::function<void(Expression&)> on_expression = [](Expression&) {};
  std::function<void(Query&)> on_query = [](Query&) {};
  std::function<void(TableName&)> on_table = [](TableName&) {};  // that a query or DML reads or writes

  void Walk(Statement& statement);
  void Walk(Query& query);
  void Walk(Expression& expression);

 private:
  void Walk(FromItem& item);
  void Walk(Insert& insert);
  void Walk(Update& update);
  void Walk(CreateTable& create);
  void Walk(Assignment& assignment) { Walk(assignment.value); }
  void Walk(SelectItem& item) { Walk(item.value); }
  void Walk(OrderItem& item) { Walk(item.value); }
  void Walk(ColumnDefinition& column) { Walk(column.default_value); }
  void Walk(Constraint& constraint) { Walk(constraint.condition); }
  void Walk(Alteration& change) { WalkAll(change.column, change.constraint); }
  void Walk(Window& window) { WalkAll(window.partition_by, window.order_by, window.reset_when); }

  void Walk(Sample& sample) { Walk(sample.strata); }
  void Walk(Sample::Stratum& stratum) { Walk(stratum.when); }
  void Walk(Summary& summary) { WalkAll(summary.items, summary.by); }
  void WalkAll(auto&... parts) { (Walk(parts), ...); }

  template <typename T>
  void Walk(std::vector<T>& items) {
    for (T& item : items) Walk(item);
  }

  template <typename T>
  void Walk(std::optional<T>& item) {
    if (item) Walk(*item);
  }

  template <typename T>
  void Walk(std::shared_ptr<const T>& shared) {
    if (!shared) return;
    auto copy = std::make_shared<T>(*shared);
    Walk(*copy);
    shared = std::move(copy);
  }

  std::vector<std::string> with_names_;
};

}  // namespace longshore::sql
