#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/session.h"
#include "rejects/reject.h"
#include "value/table.h"

// The originals' error tables lack the reason in words, and some lack the record. Their columns stay as
// wrappers know them, so each has a detail table beside it, named "<error table>_why".
namespace longshore::rejects {

TableName DetailTableName(engine::Session& session, const TableName& error_table);

Table CreateDetailTable(engine::Session& session, const TableName& error_table);

void AppendDetails(engine::Session& session, const Table& details, std::span<const Reject> rejects);

// In order of import and record. `visit` must not use the session.
void ScanDetails(engine::Session& session, const TableName& error_table,
                 const std::function<void(const Reject&)>& visit);

// If `error_table` is one that was set aside: adds its details to the archive, which is an error table that
// holds its own, and drops it.
void ArchiveErrorTable(engine::Session& session, const TableName& error_table, const TableName& archive_name);

// Drops an error table and its details, if they exist.
void DropErrorTable(engine::Session& session, const TableName& error_table);

// What an error table's catalog note says.
struct ErrorTableNote {
  std::vector<TableName> targets;
  bool set_aside = false;  // renamed by a later job
  std::string owner;       // the log table of the job that made it
  TaskId task;
};

std::string WriteNote(const ErrorTableNote& note);

// Empty for the note of any other auxiliary table.
std::optional<ErrorTableNote> ReadErrorTableNote(const std::string& note);

}  // namespace longshore::rejects
