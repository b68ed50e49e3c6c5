#include "job/state/restart_state.h"

#include <array>

namespace longshore {

void ListMembers(Members& member, TableName& table) {
  member("database", table.database);
  member("name", table.name);
}

void ListMembers(Members& member, ErrorTableCounts& table) {
  member("name", table.name);
  member("rows", table.rows);
  member("dropped", table.dropped);
}

void ListMembers(Members& member, TableCounts& table) {
  member("name", table.name);
  member("full name", table.full_name);
  member("inserted", table.rows.inserted);
  member("updated", table.rows.updated);
  member("deleted", table.rows.deleted);
  member("duplicates", table.duplicates);
  member("first errors", table.first_errors);
  member("second errors", table.second_errors);
}

void ListMembers(Members& member, StatementCounts& statement) {
  member("label", statement.label);
  member("number", statement.statement_number);
  member("type", statement.type);
  member("database", statement.database);
  member("table", statement.table);
  member("rows", statement.rows);
}

void ListMembers(Members& member, ImportCounts& counts) {
  member("skipped", counts.skipped);
  member("considered", counts.considered);
  member("satisfied", counts.satisfied);
  member("not applied", counts.not_applied);
  member("rejected", counts.rejected);
  member("error rows", counts.error_rows);
  member("statements", counts.statements);
}

void ListMembers(Members& member, record::Position& position) {
  member("records", position.records);
  member("bytes", position.bytes);
  member("checksum", position.checksum);
  member("source", position.source_state);
}

}  // namespace longshore

namespace longshore::job {

void ListMembers(Members& member, TaskResult& result) {
  member("tables", result.counts.tables);
  member("imports", result.counts.imports);
  member("stream errors", result.counts.stream_errors);
  member("consumed", result.consumed);
}

void ListMembers(Members& member, JobFacts& facts) {
  member("clock", facts.micros);
  member("serial", facts.serial);
  member("zone minutes", facts.zone_minutes);
  member("SQL clock", facts.sql_micros);
  member("SQL zone minutes", facts.sql_zone_minutes);
  member("unit of work", facts.unit_of_work);
  member("restarts", facts.restarts);
  member.AsWord("ended", facts.ended, std::to_array<std::string_view>({"", "paused", "finished"}));
  member("marks", facts.has_marks);
  member("continues", facts.continues);
  member("follows failure", facts.follows_failure);
  member("script", facts.script);
  member("names", facts.names);
  member("contents", facts.contents);
  member("outline", facts.outline);
  member("accepted", facts.accepted);
  member("text", facts.text);
  member("sources", facts.sources);
  member("settings", facts.settings);
  member("rewritten", facts.rewritten);
  member("used files", facts.used_files.changes);
  member("fetched", facts.fetched);
  member("remaking", facts.remaking);
}

void ListMembers(Members& member, NamedValue& value) {
  member("name", value.name);
  member("value", value.value);
}

void ListMembers(Members& member, StepRecord::Displayed& file) {
  member("path", file.path);
  member("size", file.size);
}

void ListMembers(Members& member, StepRecord& record) {
  member("kind", record.kind);
  member("digest", record.digest);
  member("text", record.first_words);
  member("subject", record.subject);
  member("database", record.database);
  member("accepted", record.accepted);
  member("code", record.code);
  member("displayed", record.displayed);
  member("files", record.fingerprint);
  member("name digests", record.name_digests);
  member("rows", record.rows_digest);
  member("result", record.result);
  member("took input", record.took_input);
  member("run", record.run);
  member("step", record.steps_before);
  member("meaning", record.meaning);
}

void ListMembers(Members& member, OwnedTable& table) {
  ListMembers(member, table.name);
  member("errors", table.is_error_table);
  member("log", table.is_log);
}

void ListMembers(Members& member, SessionCopies::Copy& table) {
  ListMembers(member, table.original);
  member("copy", table.copy);
  member("rows", table.rows);
  member("definition", table.definition);
}

void ListMembers(Members& member, SessionCopies::Code& code) {
  member("statement", code.statement);
  member("code", code.code);
}

void ListMembers(Members& member, SessionCopies& copies) {
  member("statements", copies.statements);
  member("history", copies.history);
  member("codes", copies.codes);
  member("tables", copies.tables);
}

}  // namespace longshore::job
