#include "rejects/error_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "engine/catalog.h"
#include "engine/failure.h"
#include "engine/row_store.h"
#include "record/errors.h"
#include "rejects/reject_details.h"
#include "value/row_source.h"

namespace longshore::rejects {
namespace {

// What one column of an error table holds.
enum class Holds : uint8_t {
  kImport,
  kLabel,
  kStatement,
  kApply,
  kRecordNumber,
  kCode,
  kField,
  kFieldNumber,
  kReason,
  kRecord,
  kTarget,
  kOne,
  kOrdinal,
  kStartTime,
  kNow
};

struct OwnColumn {
  const char* name;
  Holds holds;
};

// The columns that follow the target's, if the table has those.
std::vector<OwnColumn> OwnColumns(const ErrorTableSpec& spec) {
  std::vector<OwnColumn> columns;
  const auto add = [&](std::initializer_list<OwnColumn> more) { columns.insert(columns.end(), more); };
  if (spec.queue) add({{"qits", Holds::kNow}});
  if (spec.kind != ErrorTableKind::kFastLoadFirst && spec.kind != ErrorTableKind::kFastLoadSecond) {
    add({{"importseq", Holds::kImport},
         {"dmlseq", Holds::kLabel},
         {"smtseq", Holds::kStatement},
         {"applyseq", Holds::kApply},
         {"sourceseq", Holds::kRecordNumber}});
  }
  switch (spec.kind) {
    case ErrorTableKind::kAcquisition:
      add({{"errorcode", Holds::kCode}, {"errorfield", Holds::kField}, {"hostdata", Holds::kRecord}});
      break;
    case ErrorTableKind::kApplication:
      add({{"uniqueness", Holds::kOrdinal},
           {"dbcerrorcode", Holds::kCode},
           {"dbcerrorfield", Holds::kField}});
      break;
    case ErrorTableKind::kFastLoadFirst:
      add({{"errorcode", Holds::kCode}, {"errorfieldname", Holds::kField}, {"dataparcel", Holds::kRecord}});
      break;
    case ErrorTableKind::kFastLoadSecond:
      break;
    case ErrorTableKind::kStream:
      add({{"dataseq", Holds::kOne},
           {"errorcode", Holds::kCode},
           {"errormsg", Holds::kReason},
           {"errorfield", Holds::kFieldNumber},
           {"hostdata", Holds::kRecord},
           {"loadstarttime", Holds::kStartTime},
           {"rowinserttime", Holds::kNow},
           {"targettable", Holds::kTarget}});
      break;
  }
  return columns;
}

Type TypeFor(Holds holds) {
  switch (holds) {
    case Holds::kRecordNumber:
    case Holds::kOrdinal:
      return {TypeKind::kBigInt};
    case Holds::kField:
    case Holds::kReason:
    case Holds::kTarget:
      return {TypeKind::kVarChar};
    case Holds::kRecord:
      return {TypeKind::kVarByte};
    case Holds::kStartTime:
    case Holds::kNow:
      return {.kind = TypeKind::kTimestamp, .scale = 6};
    default:
      return {TypeKind::kInteger};
  }
}

struct RowContext {
  uint64_t ordinal;
  int64_t started_micros;
  int64_t now_micros;
};

Value ValueFor(Holds holds, const Reject& reject, const RowContext& context) {
  switch (holds) {
    case Holds::kImport:
      return Value::Integer(reject.import_number);
    case Holds::kLabel:
      return Value::Integer(reject.label_number);
    case Holds::kStatement:
      return Value::Integer(reject.statement_number);
    case Holds::kApply:
      return Value::Integer(reject.apply_number);
    case Holds::kRecordNumber:
      return Value::Integer(reject.record_number);
    case Holds::kCode:
      return Value::Integer(reject.code);
    case Holds::kField:
      return Value::Text(reject.field);
    case Holds::kFieldNumber:
      return reject.field_number > 0 ? Value::Integer(reject.field_number) : Value::Null();
    case Holds::kReason:
      return Value::Text(reject.reason);
    case Holds::kRecord:
      return Value::Text(reject.record);
    case Holds::kTarget:
      return Value::Text(reject.target);
    case Holds::kOne:
      return Value::Integer(1);
    case Holds::kOrdinal:
      return Value::Integer(context.ordinal);
    case Holds::kStartTime:
      return Value::Integer(context.started_micros);
    case Holds::kNow:
      return Value::Integer(context.now_micros);
  }
  return Value::Null();
}

// name_old1, whose rejects go to the archive; or the next number, if somebody else has the name.
TableName FreeNameBeside(engine::Session& session, const TableName& name) {
  for (int number = 1;; ++number) {
    TableName aside = session.catalog().Resolve({name.database, fmt::format("{}_old{}", name.name, number)});
    ArchiveErrorTable(session, aside, {name.database, name.name + "_older"});
    if (!session.catalog().Describe(aside) && !session.catalog().Describe(DetailTableName(session, aside))) {
      return aside;
    }
  }
}

void RenameErrorTable(engine::Session& session, const TableName& from, const TableName& to) {
  engine::Catalog& catalog = session.catalog();
  const TableName details = DetailTableName(session, from);
  catalog.Rename(from, to.name);
  if (catalog.Note(details)) catalog.Rename(details, DetailTableName(session, to).name);
}

void SetAside(engine::Session& session, const TableName& table, ErrorTableNote note, const TableName& beside,
              event::Bus& events) {
  const TableName aside = FreeNameBeside(session, beside);
  RenameErrorTable(session, table, aside);
  note.set_aside = true;
  session.catalog().SetNote(aside, WriteNote(note));
  events.Say(fmt::format("{} held the rejects of an earlier job, and was renamed to {}.", table.ToString(),
                         aside.ToString()));
}

bool IsOfUnfinishedJob(engine::Session& session, const ErrorTableNote& note, const ErrorTableSpec& spec) {
  const auto is_its_log = [&](const engine::NotedTable& table) {
    return table.name.ToString() == note.owner;
  };
  return note.owner != spec.owner.ToString() &&
         std::ranges::any_of(session.catalog().ListAuxiliary(), is_its_log);
}

// name_part1 and so on hold the rejects of one job's earlier tasks. Sets those of ended jobs aside, and gives
// the first free name.
TableName NextPartOf(engine::Session& session, const ErrorTableSpec& spec, event::Bus& events) {
  engine::Catalog& catalog = session.catalog();
  std::optional<TableName> free;
  for (int number = 1;; ++number) {
    TableName part = catalog.Resolve({spec.name.database, fmt::format("{}_part{}", spec.name.name, number)});
    if (!catalog.Describe(part)) return free.value_or(part);
    const std::optional<ErrorTableNote> note = ReadErrorTableNote(catalog.Note(part).value_or(""));
    if (!note || note->task.job == spec.task.job || IsOfUnfinishedJob(session, *note, spec)) continue;
    SetAside(session, part, *note, spec.name, events);
    if (!free) free = std::move(part);
  }
}

}  // namespace

ErrorTable::ErrorTable(engine::Session& session, ErrorTableSpec spec) : spec_(std::move(spec)) {
  spec_.name = session.catalog().ResolveOwn(spec_.name);
}

Table ErrorTable::Shape() const {
  Table own;
  for (const OwnColumn& column : OwnColumns(spec_))
    own.columns.push_back({column.name, TypeFor(column.holds)});
  Table shape{.name = spec_.name, .role = TableRole::kRejects};
  for (const Column& column : spec_.columns) {
    Column copy{column.name, column.type};
    // The engine may have refused this very text.
    if (copy.type.kind == TypeKind::kOpaque || copy.type.kind == TypeKind::kEnum)
      copy.type = {TypeKind::kVarChar};
    while (own.FindColumn(copy.name) || shape.FindColumn(copy.name)) copy.name.insert(0, "target_");
    shape.columns.push_back(std::move(copy));
  }
  shape.columns.insert(shape.columns.end(), own.columns.begin(), own.columns.end());
  return shape;
}

void ErrorTable::SetOldAside(engine::Session& session, event::Bus& events) {
  engine::Catalog& catalog = session.catalog();
  const TableName part = NextPartOf(session, spec_, events);
  const std::optional<Table> old = catalog.Describe(spec_.name);
  if (!old) return;
  const std::optional<ErrorTableNote> note = ReadErrorTableNote(catalog.Note(spec_.name).value_or(""));
  if (!note) {
    throw SevereError(fmt::format("Table '{}' already exists and is not an error table. Drop it, or give the "
                                  "error table another name.",
                                  spec_.name.ToString()),
                      3803);
  }
  if (session.rows().Count(*old) == 0) {
    Drop(session);
    return;
  }
  if (note->task.job != spec_.task.job || note->task.step >= spec_.task.step)
    return SetAside(session, spec_.name, *note, spec_.name, events);
  RenameErrorTable(session, spec_.name, part);
  events.Say(fmt::format("{} held the rejects of an earlier task, and was renamed to {}.",
                         spec_.name.ToString(), part.ToString()));
}

void ErrorTable::NoteTargets(engine::Session& session) const {
  std::optional<ErrorTableNote> note = ReadErrorTableNote(session.catalog().Note(spec_.name).value_or(""));
  if (!note) return;
  const size_t known = note->targets.size();
  for (const TableName& target : spec_.targets) {
    if (std::ranges::count(note->targets, target) == 0) note->targets.push_back(target);
  }
  if (note->targets.size() == known) return;
  const auto store = [&] { session.catalog().SetNote(spec_.name, WriteNote(*note)); };
  if (!session.abilities().has_savepoints) return store();
  try {
    session.Attempt(store);
  } catch (const Error& error) {
    // A role may append to a table that it does not own.
    if (error.number() != engine::failure::kNoPrivilege) throw;
  }
}

uint64_t ErrorTable::Count(engine::Session& session) const {
  return table_ ? session.rows().Count(*table_) : 0;
}

void ErrorTable::Adopt(engine::Session& session) {
  table_ = session.catalog().Describe(spec_.name);
  details_.reset();
  if (!table_) return;
  const Table shape = Shape();
  for (size_t index = 0; index < shape.columns.size(); ++index) {
    const Column& wanted = shape.columns[index];
    if (table_->FindColumn(wanted.name) != index ||
        table_->columns[index].type.HoldsText() != wanted.type.HoldsText()) {
      throw SevereError(
          fmt::format("Table '{}' cannot serve as this job's error table: its column {} should be "
                      "{}. Drop it, or give the error table another name.",
                      spec_.name.ToString(), index + 1, wanted.name));
    }
  }
  details_ = session.catalog().Describe(DetailTableName(session, spec_.name));
}

bool ErrorTable::IsOwn(engine::Session& session) const {
  const std::optional<ErrorTableNote> note =
      ReadErrorTableNote(session.catalog().Note(spec_.name).value_or(""));
  // Others may have appended theirs.
  return note && note->targets.size() >= spec_.targets.size() &&
         std::equal(spec_.targets.begin(), spec_.targets.end(), note->targets.begin()) &&
         (note->owner.empty() || note->owner == spec_.owner.ToString());
}

void ErrorTable::Renew(engine::Session& session, event::Bus& events) {
  if (IsOwn(session)) {
    Drop(session);
  } else {
    SetOldAside(session, events);
  }
}

void ErrorTable::Resume(engine::Session& session, event::Bus& events, uint64_t rows) {
  if (rows == 0) return Renew(session, events);
  if (IsOwn(session)) Adopt(session);
  RequireRows(session, rows);
}

void ErrorTable::RequireRows(engine::Session& session, uint64_t rows) const {
  if (rows == 0 || (details_ && Count(session) >= rows && session.rows().Count(*details_) >= rows)) return;
  throw record::InputChanged(
      fmt::format("its error table {} was {}, and the {} rows that it had counted are not all there",
                  spec_.name.ToString(), table_ ? "emptied" : "dropped or replaced", rows));
}

void ErrorTable::Create(engine::Session& session) {
  if (!table_)
    table_ = session.catalog().CreateAuxiliary(
        Shape(), WriteNote({.targets = spec_.targets, .owner = spec_.owner.ToString(), .task = spec_.task}));
  if (!details_) details_ = CreateDetailTable(session, spec_.name);
}

void ErrorTable::Append(engine::Session& session, std::span<const Reject> rejects,
                        std::span<const Value* const> rows) {
  if (rejects.empty()) return;
  Create(session);
  LS_CHECK(table_ && details_);
  const std::vector<OwnColumn> own = OwnColumns(spec_);
  const size_t copied = spec_.columns.size();
  const int64_t now = NowMicros();
  RowSource source(rejects.size(), copied + own.size(), [&](size_t first, Batch& batch) {
    for (size_t row = 0; row < batch.rows(); ++row) {
      const size_t index = first + row;
      const Value* values = rows.empty() ? nullptr : rows[index];
      for (size_t column = 0; column < copied; ++column) {
        batch.at(row, column) = values != nullptr ? values[column] : Value::Null();
      }
      const RowContext context{rows_written_ + index, spec_.started_micros, now};
      for (size_t column = 0; column < own.size(); ++column) {
        batch.at(row, copied + column) = ValueFor(own[column].holds, rejects[index], context);
      }
    }
  });
  ColumnList columns = table_->StoredColumns();
  columns.resize(copied + own.size());
  session.rows().Append(*table_, columns, source);
  AppendDetails(session, *details_, rejects);
  // Only Uniqueness needs the count, and TPump's lanes call this at the same time.
  if (spec_.kind == ErrorTableKind::kApplication) rows_written_ += rejects.size();
}

void ErrorTable::Drop(engine::Session& session) {
  DropErrorTable(session, spec_.name);
  table_.reset();
  details_.reset();
}

}  // namespace longshore::rejects
