#include "job/state/table_mark.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/catalog.h"
#include "engine/session.h"
#include "job/state/restart_state.h"
#include "rejects/reject_details.h"

namespace longshore::engine {

void ListMembers(Members& member, RowSample& sample) {
  member("columns", sample.columns);
  member("types", sample.types);
  member("digests", sample.digests);
}

void ListMembers(Members& member, RowCensus::Group& group) {
  member("rows", group.rows);
  member("sum", group.sum);
}

void ListMembers(Members& member, RowCensus& census) {
  member("columns", census.columns);
  member("types", census.types);
  member("groups", census.groups);
}

}  // namespace longshore::engine

namespace longshore::job {
namespace {

// Empty if the rows may be those that the job left.
std::string DifferenceInRows(const engine::TableProbe& table, const TableMark& mark,
                             const RowCounts& streamed) {
  const uint64_t expected = RowsAfter(mark.rows, streamed);
  const bool counts_hold = !mark.side_effects || streamed.inserted + streamed.updated + streamed.deleted == 0;
  if (counts_hold && (mark.cleared || expected > 0)) {
    const uint64_t count = (mark.cleared ? table.Count() : table.CountUpTo(expected)).value_or(expected);
    if (count < expected)
      return fmt::format("has {} rows, fewer than the {} that the job put there", count, expected);
    if (count > expected) {
      return fmt::format("was filled by others after the job cleared it: it has {} rows, and the job left {}",
                         count, expected);
    }
  }
  if (streamed.deleted == 0 && table.HasLost(streamed.updated > 0 ? mark.key_sample : mark.sample)) {
    return "was emptied and filled again, or rewritten: the rows that the job noted are all gone";
  }
  if (streamed.deleted + streamed.updated == 0 && table.HasLost(mark.written_sample)) {
    return "has lost the job's changes: the rows that the job noted as its own are all gone";
  }
  return "";
}

}  // namespace

void ListMembers(Members& member, TableMark& mark) {
  ListMembers(member, mark.name);
  member("identity", mark.identity);
  member("settled", mark.settled);
  member("begun", mark.begun);
  member("cleared", mark.cleared);
  member("clears again", mark.clears_again);
  member("written", mark.written);
  member("copied", mark.copied);
  member("steers", mark.steers);
  member("drained", mark.drained);
  member("defined", mark.defined);
  member("dropped", mark.dropped);
  member("view", mark.is_view);
  member("side effects", mark.side_effects);
  member("rows", mark.rows);
  member("row sample", mark.sample);
  member("primary index sample", mark.key_sample);
  member("written sample", mark.written_sample);
  member("source sample", mark.source_sample);
  member("deletion", mark.deletion);
  member("source rows", mark.source_rows);
  member("source census", mark.source_census);
  member("view definition", mark.view);
}

uint64_t RowsAfter(uint64_t rows, const RowCounts& counts) {
  return rows + counts.inserted - std::min(rows + counts.inserted, counts.deleted);
}

std::optional<TableDifference> CompareWithMark(engine::Session& session, const TableMark& mark,
                                               const RowCounts& streamed, bool strict) {
  const engine::TableProbe table(session, mark.name);
  const bool empty = !table.has_lasting_rows() || table.CountUpTo(1) == uint64_t{0};
  const auto difference = [&](const std::string& what) {
    return TableDifference{fmt::format("table {} {}", mark.name.ToString(), what), empty};
  };
  if (mark.identity && mark.identity->empty()) {
    // The job's own tasks make again the error and work tables that its script drops.
    if (empty || table.kind() == engine::TableProbe::Kind::kAuxiliary) return std::nullopt;
    return difference("was made and filled by others after the job left it absent");
  }
  if (!table.has_lasting_rows()) return difference("was dropped");
  if (mark.identity && mark.identity != session.catalog().IdentityOf(mark.name)) {
    return difference("is not the one that the job left: it was dropped and made again, or replaced");
  }
  const bool kept_some = streamed.deleted == 0 && (streamed.updated > 0 || !mark.sample.digests.empty());
  const bool left_rows = kept_some || (!mark.side_effects && RowsAfter(mark.rows, streamed) > 0);
  if (empty && left_rows) return difference("was emptied");
  // An error table's records and reasons are in its detail table.
  if (strict && table.kind() == engine::TableProbe::Kind::kAuxiliary && mark.rows > 0 && !mark.written) {
    const engine::TableProbe details(session, rejects::DetailTableName(session, mark.name));
    if (!details.has_lasting_rows() || details.CountUpTo(mark.rows).value_or(mark.rows) < mark.rows)
      return difference("has lost the details of its rejects, in " + details.name().ToString());
  }
  const std::string text = strict ? DifferenceInRows(table, mark, streamed) : "";
  return text.empty() ? std::nullopt : std::optional(difference(text));
}

}  // namespace longshore::job
