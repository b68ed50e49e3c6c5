#include "cli/reject_listing.h"

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "base/error.h"
#include "engine/catalog.h"
#include "rejects/reject_details.h"
#include "value/row_spool.h"

namespace longshore::cli {
namespace {

void AddTableOnce(std::vector<TableName>& names, const TableName& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

// TPump keeps the rejects of all its targets in one table.
bool IsOfNamed(const rejects::Reject& reject, const RejectTables& tables) {
  return tables.names_error_table || reject.target.empty() || reject.target == tables.named.ToString();
}

// One error table's rejects, set down so that several tables can be read in step on one connection.
class RejectCursor {
 public:
  RejectCursor(engine::Session& session, const TableName& error_table) : spool_(ColumnTypes()) {
    rejects::ScanDetails(session, error_table, [this](const rejects::Reject& reject) {
      spool_.Add(std::array{Value::Integer(reject.import_number), Value::Integer(reject.record_number),
                            Value::Integer(reject.code), Value::Text(reject.field),
                            reject.value ? Value::Text(*reject.value) : Value::Null(),
                            Value::Text(reject.reason), Value::Text(reject.record), Value::Text(reject.file),
                            Value::Text(reject.target), Value::Text(reject.header),
                            Value::Integer(reject.apply_number), Value::Integer(reject.statement_number)});
    });
    stream_ = spool_.OpenStream();
  }

  [[nodiscard]] rejects::Reject& reject() { return reject_; }

  // False at the end.
  bool Advance() {
    if (batch_ == nullptr || ++row_ == batch_->rows()) {
      batch_ = stream_->Next();
      row_ = 0;
      if (batch_ == nullptr) return false;
    }
    const auto at = [this](size_t column) { return batch_->at(row_, column); };
    const auto text = [&](size_t column) { return std::string(at(column).text()); };
    reject_ = {.import_number = static_cast<int>(at(0).int64()),
               .statement_number = static_cast<int>(at(11).int64()),
               .apply_number = static_cast<int>(at(10).int64()),
               .record_number = static_cast<uint64_t>(at(1).int64()),
               .code = static_cast<int>(at(2).int64()),
               .field = text(3),
               .value = at(4).is_null() ? std::nullopt : std::optional(text(4)),
               .reason = text(5),
               .record = text(6),
               .file = text(7),
               .target = text(8),
               .header = text(9)};
    return true;
  }

 private:
  static std::vector<Type> ColumnTypes() {
    std::vector<Type> types(3, {.kind = TypeKind::kBigInt});
    types.resize(10, {.kind = TypeKind::kVarByte});
    types.resize(12, {.kind = TypeKind::kBigInt});
    return types;
  }

  RowSpool spool_;
  std::unique_ptr<BatchStream> stream_;
  const Batch* batch_ = nullptr;
  size_t row_ = 0;
  rejects::Reject reject_;
};

}  // namespace

RejectTables FindRejectTables(engine::Session& session, const TableName& name) {
  RejectTables of_target{.named = session.catalog().Resolve(session.catalog().AlongSearchPath(name))};
  std::vector<TableName> known;
  std::vector<engine::NotedTable> tables = session.catalog().ListAuxiliary();
  std::ranges::sort(tables, {}, [](const engine::NotedTable& table) { return table.name.ToString(); });
  for (const engine::NotedTable& table : tables) {
    const std::optional<rejects::ErrorTableNote> note = rejects::ReadErrorTableNote(table.note);
    if (!note) continue;
    if (table.name == of_target.named) {
      return {.named = table.name,
              .names_error_table = true,
              .current = {table.name},
              .tasks = {note->task},
              .targets = note->set_aside ? std::vector<TableName>() : note->targets};
    }
    for (const TableName& target : note->targets) {
      AddTableOnce(known, target);
      if (target != of_target.named) continue;
      AddTableOnce(note->set_aside ? of_target.set_aside : of_target.current, table.name);
      of_target.tasks.resize(of_target.current.size(), note->task);
      if (!note->set_aside) of_target.targets = note->targets;
    }
  }
  if (of_target.current.empty() && of_target.set_aside.empty() &&
      !session.catalog().Describe(of_target.named)) {
    throw Error(
        ReturnCode::kUserError,
        fmt::format(
            "there is no table {} in {}; {}", of_target.named.ToString(), session.description(),
            known.empty() ? "no table there has rejects" : "these have rejects: " + JoinTableNames(known)),
        3807);
  }
  return of_target;
}

void ForEachReject(engine::Session& session, const RejectTables& tables,
                   const std::function<void(const rejects::Reject&)>& visit) {
  int earlier_imports = 0;
  for (const rejects::TaskId& task : std::set(tables.tasks.begin(), tables.tasks.end())) {
    std::vector<std::unique_ptr<RejectCursor>> cursors;
    for (size_t index = 0; index < tables.current.size(); ++index) {
      if (tables.tasks[index] != task) continue;
      auto cursor = std::make_unique<RejectCursor>(session, tables.current[index]);
      if (cursor->Advance()) cursors.push_back(std::move(cursor));
    }
    const int first_import = earlier_imports;
    while (!cursors.empty()) {
      const auto first =
          std::ranges::min_element(cursors, {}, [](const std::unique_ptr<RejectCursor>& cursor) {
            return std::tuple(cursor->reject().import_number, cursor->reject().record_number);
          });
      rejects::Reject& reject = (*first)->reject();
      earlier_imports = reject.import_number += first_import;
      if (IsOfNamed(reject, tables) && (tables.file.empty() || reject.file == tables.file)) visit(reject);
      if (!(*first)->Advance()) cursors.erase(first);
    }
  }
}

bool HoldsOthersRejects(engine::Session& session, const RejectTables& tables, const TableName& error_table) {
  bool found = false;
  rejects::ScanDetails(session, error_table,
                       [&](const rejects::Reject& reject) { found = found || !IsOfNamed(reject, tables); });
  return found;
}

std::string JoinTableNames(const std::vector<TableName>& names) {
  std::string joined;
  for (const TableName& name : names) joined += (joined.empty() ? "" : ", ") + name.ToString();
  return joined;
}

}  // namespace longshore::cli
