#include "rejects/reject_details.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/clock.h"
#include "base/error.h"
#include "engine/catalog.h"
#include "engine/row_store.h"
#include "value/row_source.h"
#include "value/row_spool.h"

namespace longshore::rejects {
namespace {

constexpr int kErrorNoteFormat = 1;

enum DetailColumn : uint8_t {
  kDetailImport,
  kDetailRecordNumber,
  kDetailApply,
  kDetailLabel,
  kDetailStatement,
  kDetailCode,
  kDetailField,
  kDetailValue,
  kDetailReason,
  kDetailTarget,
  kDetailFile,
  kDetailRecord,
  kDetailHeader,
  kDetailColumns
};

ColumnList AllDetailColumns() {
  ColumnList columns(kDetailColumns);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

Table DetailShape(const TableName& name) {
  const Type integer{TypeKind::kInteger};
  const Type text{TypeKind::kVarChar};
  return {.name = name,
          .columns = {{"import_number", integer},
                      {"record_number", {TypeKind::kBigInt}},
                      {"apply_number", integer},
                      {"label_number", integer},
                      {"statement_number", integer},
                      {"code", integer},
                      {"field", text},
                      {"field_value", text},
                      {"reason", text},
                      {"target", text},
                      {"file", text},
                      {"record", {TypeKind::kVarByte}},
                      {"header", {TypeKind::kVarByte}}},
          .role = TableRole::kRejects};
}

// An archive has the columns of a detail table, and then this.
constexpr const char* kArchivedColumn = "archived";

bool IsArchive(const Table& table) {
  return table.FindColumn(kArchivedColumn) == kDetailColumns && table.FindColumn("header") == kDetailHeader;
}

std::array<Value, kDetailColumns> DetailRow(const Reject& reject) {
  return {Value::Integer(reject.import_number),
          Value::Integer(reject.record_number),
          Value::Integer(reject.apply_number),
          Value::Integer(reject.label_number),
          Value::Integer(reject.statement_number),
          Value::Integer(reject.code),
          Value::Text(reject.field),
          reject.value ? Value::Text(*reject.value) : Value::Null(),
          Value::Text(reject.reason),
          Value::Text(reject.target),
          Value::Text(reject.file),
          Value::Text(reject.record),
          Value::Text(reject.header)};
}

Reject RejectAt(const Batch& batch, size_t row) {
  const auto number = [&](DetailColumn column) { return static_cast<int>(batch.at(row, column).int64()); };
  const auto text = [&](DetailColumn column) {
    const Value value = batch.at(row, column);
    return value.is_null() ? std::string() : std::string(value.text());
  };
  return {.import_number = number(kDetailImport),
          .label_number = number(kDetailLabel),
          .statement_number = number(kDetailStatement),
          .apply_number = number(kDetailApply),
          .record_number = static_cast<uint64_t>(batch.at(row, kDetailRecordNumber).int64()),
          .code = number(kDetailCode),
          .field = text(kDetailField),
          .value = batch.at(row, kDetailValue).is_null() ? std::nullopt : std::optional(text(kDetailValue)),
          .reason = text(kDetailReason),
          .record = text(kDetailRecord),
          .file = text(kDetailFile),
          .target = text(kDetailTarget),
          .header = text(kDetailHeader)};
}

}  // namespace

TableName DetailTableName(engine::Session& session, const TableName& error_table) {
  return session.catalog().Resolve({error_table.database, error_table.name + "_why"});
}

Table CreateDetailTable(engine::Session& session, const TableName& error_table) {
  const Table shape = DetailShape(DetailTableName(session, error_table));
  // Details outlive an error table that was dropped by hand.
  if (session.catalog().Note(shape.name)) session.catalog().DropIfExists(shape.name);
  const nlohmann::json note = {{"format", kErrorNoteFormat}, {"kind", "reject_details"}};
  return session.catalog().CreateAuxiliary(shape, note.dump());
}

void AppendDetails(engine::Session& session, const Table& details, std::span<const Reject> rejects) {
  RowSource source(rejects.size(), kDetailColumns, [&](size_t first, Batch& batch) {
    for (size_t row = 0; row < batch.rows(); ++row) {
      const auto values = DetailRow(rejects[first + row]);
      for (size_t column = 0; column < values.size(); ++column) batch.at(row, column) = values[column];
    }
  });
  session.rows().Append(details, AllDetailColumns(), source);
}

void ScanDetails(engine::Session& session, const TableName& error_table,
                 const std::function<void(const Reject&)>& visit) {
  std::optional<Table> details = session.catalog().Describe(DetailTableName(session, error_table));
  ColumnList order = {kDetailImport, kDetailRecordNumber, kDetailApply, kDetailStatement};
  if (!details) {
    details = session.catalog().Describe(error_table);
    if (!details || !IsArchive(*details)) return;
    order.insert(order.begin(), kDetailColumns);
  }
  session.rows().Scan(*details, AllDetailColumns(), order, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows(); ++row) visit(RejectAt(batch, row));
  });
}

void ArchiveErrorTable(engine::Session& session, const TableName& error_table,
                       const TableName& archive_name) {
  engine::Catalog& catalog = session.catalog();
  const std::optional<ErrorTableNote> note = ReadErrorTableNote(catalog.Note(error_table).value_or(""));
  const std::optional<Table> details = catalog.Describe(DetailTableName(session, error_table));
  std::optional<Table> archive = catalog.Describe(archive_name);
  std::optional<ErrorTableNote> kept =
      archive ? ReadErrorTableNote(catalog.Note(archive_name).value_or("")) : note;
  if (!note || !note->set_aside || !details || !kept || (archive && !IsArchive(*archive))) return;
  if (!archive) {
    Table shape = DetailShape(archive_name);
    shape.columns.push_back({kArchivedColumn, {.kind = TypeKind::kTimestamp, .scale = 6}});
    archive = catalog.CreateAuxiliary(shape, WriteNote(*kept));
  }
  for (const TableName& target : note->targets) {
    if (std::ranges::count(kept->targets, target) == 0) kept->targets.push_back(target);
  }
  catalog.SetNote(archive->name, WriteNote(*kept));
  RowSpool rows(TypesOf(archive->columns));
  std::array<Value, kDetailColumns + 1> row{};
  row.back() = Value::Integer(NowMicros());
  ScanDetails(session, error_table, [&](const Reject& reject) {
    std::ranges::copy(DetailRow(reject), row.begin());
    rows.Add(row);
  });
  session.rows().Append(*archive, archive->AllColumns(), rows);
  DropErrorTable(session, error_table);
}

void DropErrorTable(engine::Session& session, const TableName& error_table) {
  for (const TableName& name : {DetailTableName(session, error_table), error_table}) {
    if (session.catalog().Note(name)) session.catalog().DropIfExists(name);
  }
}

std::string WriteNote(const ErrorTableNote& note) {
  nlohmann::json targets = nlohmann::json::array();
  for (const TableName& target : note.targets) {
    targets.push_back({{"database", target.database}, {"name", target.name}});
  }
  return nlohmann::json{{"format", kErrorNoteFormat},  {"kind", "errors"},    {"targets", targets},
                        {"set_aside", note.set_aside}, {"owner", note.owner}, {"job", note.task.job},
                        {"step", note.task.step}}
      .dump();
}

std::optional<ErrorTableNote> ReadErrorTableNote(const std::string& note) {
  const auto json = nlohmann::json::parse(note, nullptr, false);
  if (!json.is_object() || json.value("kind", "") != "errors") return std::nullopt;
  if (json.value("format", 0) > kErrorNoteFormat) {
    throw SevereError("an error table was written by a newer Longshore; upgrade this one");
  }
  ErrorTableNote result{.set_aside = json.value("set_aside", false),
                        .owner = json.value("owner", ""),
                        .task = {json.value("job", int64_t{0}), json.value("step", uint64_t{0})}};
  for (const auto& target : json.at("targets"))
    result.targets.push_back({target.at("database"), target.at("name")});
  return result;
}

}  // namespace longshore::rejects
