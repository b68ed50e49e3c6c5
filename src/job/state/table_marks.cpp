#include "job/state/table_marks.h"

#include <algorithm>

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/session.h"

namespace longshore::job {
namespace {

std::string MarkKey(const TableName& table) {
  return std::string(log_key::kTable) + ToLower(table.ToString());
}

// A task may name one table twice, through a view.
RowCounts RowCountsFor(const TableName& table, const TaskCounts& counts) {
  RowCounts sum;
  for (const TableCounts& target : counts.tables) {
    if (target.full_name != table.ToString()) continue;
    sum.inserted += target.rows.inserted;
    sum.updated += target.rows.updated;
    sum.deleted += target.rows.deleted;
  }
  return sum;
}

// What was known of a namesake's rows does not hold for the table that is there now.
void IdentifyMarkedTable(engine::Session& session, const engine::TableProbe& table, TableMark& mark) {
  const std::string identity =
      table.has_lasting_rows() ? session.catalog().IdentityOf(table.name()).value_or("") : "";
  if (mark.identity == identity) return;
  const bool was_absent = mark.identity && mark.identity->empty();
  if (mark.identity) {
    mark.rows = 0;
    mark.written_sample = mark.sample = {};
    mark.deletion.clear();
  }
  mark.cleared = mark.cleared && (identity.empty() || (was_absent && table.CountUpTo(1) == uint64_t{0}));
  mark.name = table.name();
  mark.identity = identity;
  mark.side_effects = table.has_lasting_rows() && table.HasSideEffects();
}

void ClearMark(TableMark& mark) {
  mark.cleared = true;
  mark.clears_again = true;
  mark.rows = 0;
}

void SettleMark(const engine::TableProbe& table, TableMark& mark) {
  mark.settled = true;
  mark.source_sample = mark.written_sample = mark.key_sample = mark.sample = {};
  const bool known_empty = mark.cleared && mark.rows == 0;
  if (table.has_lasting_rows() && !known_empty) mark.sample = table.Sample(/*keys_only=*/false);
}

std::optional<std::string> ChangeTo(const engine::TableProbe& table,
                                    const std::map<std::string, std::string>& changes) {
  const bool may_be_any = table.kind() == engine::TableProbe::Kind::kView || table.name().name.empty();
  const auto change = may_be_any ? changes.begin() : changes.find(MarkKey(table.name()));
  return change == changes.end() ? std::nullopt : std::optional(change->second);
}

}  // namespace

TableMarks::TableMarks(RestartLog& log, const std::vector<TableUse>& script_uses)
    : log_(&log), script_uses_(&script_uses) {
  for (const auto& [key, stored] : log.Under(log_key::kTable)) marks_[key] = stored.As<TableMark>();
}

TableMark& TableMarks::MarkOf(const TableName& table) {
  return marks_.try_emplace(MarkKey(table), TableMark{.name = table}).first->second;
}

void TableMarks::Store(engine::Session& session, const TableMark& mark) {
  log_->Write(session, MarkKey(mark.name), Stored(mark));
}

void TableMarks::Infer(const TaskCounts& counts) {
  for (const TableCounts& target : counts.tables) {
    const size_t dot = target.full_name.find('.');
    if (std::ranges::count(target.full_name, '.') != 1) continue;
    const TableName name{target.full_name.substr(0, dot), target.full_name.substr(dot + 1)};
    if (marks_.contains(MarkKey(name))) continue;
    MarkOf(name) = {.name = name, .settled = true, .written = true, .rows = RowsAfter(0, target.rows)};
  }
}

void TableMarks::BeginTask(engine::Session& session, std::span<const TableName> targets,
                           std::span<const TableName> own) {
  for (const TableName& table : own) {
    if (marks_.contains(MarkKey(table))) Store(session, MarkOf(table) = {.name = table});
  }
  for (const TableName& table : targets) {
    TableMark& mark = MarkOf(table);
    IdentifyMarkedTable(session, engine::TableProbe(session, table), mark);
    // The rows of a volatile table do not outlast the run, so no later one can go on with its load.
    if (mark.identity->empty()) mark.identity.reset();
    mark.begun = true;
    mark.source_rows.reset();
    mark.source_census = {};
    Store(session, mark);
  }
}

// Whatever the job writes next may be a row of those views.
void TableMarks::ForgetDeletionsThroughViews(engine::Session& session) {
  for (auto& [key, mark] : marks_) {
    if (mark.is_view && !std::exchange(mark.deletion, "").empty()) Store(session, mark);
  }
}

bool TableMarks::SampleStream(engine::Session& session, const TableName& target) {
  ForgetDeletionsThroughViews(session);
  const engine::TableProbe table(session, target);
  if (!table.has_lasting_rows()) return true;
  TableMark& mark = MarkOf(target);
  mark.sample = table.Sample(/*keys_only=*/false);
  mark.deletion.clear();
  if (mark.sample.digests.empty() && table.CountUpTo(1)) return false;
  mark.key_sample = table.Sample(/*keys_only=*/true);
  Store(session, mark);
  return true;
}

void TableMarks::EndTask(engine::Session& session, std::span<const TableName> targets,
                         const TaskCounts& counts, std::span<const TableUse> deletion) {
  ForgetDeletionsThroughViews(session);
  const bool clears = !deletion.empty() && deletion.back().kind == TableUse::Kind::kClear;
  for (const TableUse& use : deletion) {
    if (use.kind != TableUse::Kind::kCopy) continue;
    const std::vector<ProbedUse> sources = ProbeThroughViews(session, use);
    for (const ProbedUse& source : sources) {
      NoteCopy(session, source.table, 0, std::ranges::count(targets, source.table.name()) > 0);
      NoteSteering(session, source.table);
    }
    NoteViews(session, sources);
  }
  bool counts_hold = true;
  for (const TableName& name : targets) {
    const engine::TableProbe table(session, name);
    const RowCounts rows = RowCountsFor(name, counts);
    TableMark& mark = MarkOf(name);
    mark.begun = false;
    if (table.has_lasting_rows()) {
      mark.identity = session.catalog().IdentityOf(name);
      mark.drained = mark.drained || (mark.copied && rows.deleted > 0);
      mark.written = mark.written || rows.inserted + rows.updated > 0;
      mark.rows = RowsAfter(mark.rows, rows);
      mark.deletion.clear();
      if (clears) ClearMark(mark);
      if (!deletion.empty() && mark.copied && !mark.cleared) NoteSource(session, table, rows.deleted);
      SettleMark(table, mark);
      if (!mark.cleared && rows.inserted + rows.updated > 0) mark.written_sample = table.SampleWritten();
      counts_hold = counts_hold && !mark.side_effects;
    }
    Store(session, mark);
  }
  if (!counts_hold) Survey(session);
}

void TableMarks::KeepErrors(engine::Session& session, const TableName& table, uint64_t rows) {
  TableMark& mark = MarkOf(table);
  mark = {.name = table, .identity = session.catalog().IdentityOf(table), .rows = rows};
  SettleMark(engine::TableProbe(session, table), mark);
  Store(session, mark);
}

// Counting a large table could take far longer than the statement did.
void TableMarks::NoteSource(engine::Session& session, const engine::TableProbe& table, uint64_t rows_copied) {
  constexpr uint64_t kRowsAlwaysCounted = 1'000'000;
  constexpr uint64_t kRowsAlwaysSummed = 10'000;
  TableMark& mark = MarkOf(table.name());
  mark.source_sample = {};
  mark.source_census = {};
  mark.source_rows = kTooManyToCount;
  if (table.has_lasting_rows()) {
    if (!mark.settled) mark.source_sample = table.Sample(/*keys_only=*/false);
    const uint64_t most = kRowsAlwaysCounted + (10 * rows_copied);
    if (const uint64_t count = table.CountUpTo(most).value_or(most); count < most) mark.source_rows = count;
    if (mark.source_rows <= kRowsAlwaysSummed ||
        (mark.source_rows != kTooManyToCount &&
         PurgeOf(session, *script_uses_, table.name()) != Purge::kNone))
      mark.source_census = table.Census();
  }
  Store(session, mark);
}

// After the job itself has changed it.
void TableMarks::NoteSourceAgain(engine::Session& session, const TableMark& mark) {
  if (mark.source_rows && !changes_.contains(MarkKey(mark.name)))
    NoteSource(session, {session, mark.name}, *mark.source_rows == kTooManyToCount ? 0 : *mark.source_rows);
}

// `is_purged` says that the same step deletes from the table.
void TableMarks::NoteCopy(engine::Session& session, const engine::TableProbe& table, uint64_t rows,
                          bool is_purged) {
  if (table.has_session_rows()) return;
  TableMark& mark = MarkOf(table.name());
  mark.is_view = table.kind() == engine::TableProbe::Kind::kView;
  if (mark.cleared || mark.source_rows) return;
  mark.copied = true;
  if (!is_purged) NoteSource(session, table, rows);
}

void TableMarks::NoteSteering(engine::Session& session, const engine::TableProbe& table) {
  if (!table.has_lasting_rows()) return;
  TableMark& mark = MarkOf(table.name());
  if (!std::exchange(mark.steers, true)) Store(session, mark);
}

void TableMarks::NoteViews(engine::Session& session, std::span<const ProbedUse> uses) {
  for (const ProbedUse& use : uses) {
    if (use.kind == TableUse::Kind::kCall || use.table.kind() != engine::TableProbe::Kind::kView) continue;
    TableMark& mark = MarkOf(use.table.name());
    if (!mark.view.empty()) continue;
    mark.view = use.table.DigestOfView();
    Store(session, mark);
  }
}

void TableMarks::NoteViewsAgain(engine::Session& session) {
  for (auto& [key, mark] : marks_) {
    if (mark.view.empty()) continue;
    const std::string view = engine::TableProbe(session, mark.name).DigestOfView();
    if (std::exchange(mark.view, view) != view) Store(session, mark);
  }
}

bool TableMarks::Apply(engine::Session& session, const ProbedUse& use, uint64_t rows,
                       const std::string& digest) {
  using enum TableUse::Kind;
  if (use.kind == kCall || use.kind == kInsert || use.kind == kUpdate || use.kind == kUpsert ||
      use.kind == kCreate || use.kind == kRename)
    ForgetDeletionsThroughViews(session);
  if (use.kind == kCall || use.kind == kDropAll) return false;
  if (use.kind == kRead || use.table.has_session_rows()) return true;
  TableMark& mark = MarkOf(use.table.name());
  mark.is_view = use.table.kind() == engine::TableProbe::Kind::kView;
  if (use.kind == kInsert && mark.source_rows.value_or(kTooManyToCount) != kTooManyToCount)
    *mark.source_rows += rows;
  const bool removes_rows = TableUse{use.kind}.removes_rows();
  const bool alters = TableUse{use.kind}.alters_definition();
  mark.defined = mark.defined || alters || use.kind == kCreate;
  mark.dropped = mark.dropped || use.kind == kDrop;
  if (removes_rows && use.kind != kDelete) {
    mark.source_rows.reset();
    mark.source_census = {};
  }
  if (use.kind == kDelete || !mark.source_census.groups.empty()) NoteSourceAgain(session, mark);
  // Nothing says which tables the view of another tool reads.
  const bool copied = mark.copied || std::ranges::any_of(marks_, [&](const auto& other) {
                        return (mark.is_view || other.second.is_view) && other.second.copied;
                      });
  mark.drained = mark.drained ||
                 (!mark.cleared && (use.kind == kRename || use.kind == kReshape || (copied && removes_rows)));
  mark.written = mark.written || use.kind == kInsert || use.kind == kUpdate || use.kind == kUpsert;
  mark.deletion = use.kind == kDelete ? digest : "";
  if (mark.is_view) {
    Store(session, mark);
    return false;
  }
  // On DuckDB, the identity of another tool's table changes with its definition.
  if (alters && mark.settled && use.table.has_lasting_rows()) {
    mark.identity = session.catalog().IdentityOf(mark.name);
  }
  IdentifyMarkedTable(session, use.table, mark);
  if (use.kind == kClear || use.kind == kDrop) ClearMark(mark);
  mark.cleared = mark.cleared || use.kind == kCreate;
  if (use.kind == kInsert || use.kind == kCreate) mark.rows += rows;
  if (use.kind == kDelete) mark.rows = RowsAfter(mark.rows, {.deleted = rows});
  if (use.kind != kInsert || !mark.settled || mark.sample.digests.empty()) SettleMark(use.table, mark);
  Store(session, mark);
  return !mark.side_effects && use.kind != kUpsert && use.kind != kRename;
}

void TableMarks::AfterStatement(engine::Session& session, std::span<const ProbedUse> uses, uint64_t rows,
                                const std::string& digest) {
  using enum TableUse::Kind;
  const bool copies_for_good = std::ranges::any_of(uses, [&](const ProbedUse& use) {
    const auto mark = marks_.find(MarkKey(use.table.name()));
    return (use.kind == kInsert || use.kind == kUpdate || use.kind == kUpsert) &&
           !use.table.has_session_rows() && (mark == marks_.end() || !mark->second.cleared);
  });
  bool counts_hold = true;
  for (const ProbedUse& use : uses) {
    const auto purges = [&](const ProbedUse& other) {
      return other.kind == kDelete && other.table.name() == use.table.name();
    };
    if (use.kind == kCopy) {
      NoteCopy(session, use.table, rows, std::ranges::any_of(uses, purges));
      if (!copies_for_good) NoteSteering(session, use.table);
    } else {
      counts_hold = Apply(session, use, rows, digest) && counts_hold;
    }
  }
  if (!counts_hold) Survey(session);
  const auto has = [&](TableUse::Kind kind) { return std::ranges::count(uses, kind, &ProbedUse::kind) > 0; };
  if (uses.empty() || has(kAlter) || has(kReshape)) NoteViewsAgain(session);
  NoteViews(session, uses);
  // One row may well be a status that others go on to change.
  if (!has(kCopy) || has(kCall) || rows < 2) return;
  for (const ProbedUse& use : uses) {
    if ((use.kind != kInsert && use.kind != kUpdate && use.kind != kUpsert) || !use.table.has_lasting_rows())
      continue;
    TableMark& mark = MarkOf(use.table.name());
    if (mark.cleared) continue;
    mark.written_sample = use.table.SampleWritten();
    Store(session, mark);
  }
}

void TableMarks::Survey(engine::Session& session) {
  NoteViewsAgain(session);
  for (auto& [key, mark] : marks_) {
    NoteSourceAgain(session, mark);
    if (!mark.settled) continue;
    const engine::TableProbe table(session, mark.name);
    if (table.kind() == engine::TableProbe::Kind::kAuxiliary && mark.cleared) continue;
    IdentifyMarkedTable(session, table, mark);
    std::optional<uint64_t> count = 0;
    if (table.has_lasting_rows() && (mark.cleared || mark.rows > 0)) {
      count = mark.cleared ? table.Count() : table.CountUpTo(mark.rows);
    }
    mark.rows = count.value_or(0);
    mark.cleared = mark.cleared && count;
    mark.deletion.clear();
    SettleMark(table, mark);
    Store(session, mark);
  }
}

bool TableMarks::EndsWithDeletion(const TableName& table, const std::string& digest) const {
  const auto mark = marks_.find(MarkKey(table));
  return mark != marks_.end() && mark->second.deletion == digest;
}

bool TableMarks::WasCopied(const engine::TableProbe& table) const {
  const auto mark = marks_.find(MarkKey(table.name()));
  return mark != marks_.end() && mark->second.copied;
}

bool TableMarks::has_sources() const {
  return std::ranges::any_of(marks_, [](const auto& entry) { return entry.second.copied; });
}

bool TableMarks::has_moved_rows() const {
  return std::ranges::any_of(marks_, [](const auto& entry) { return entry.second.drained; });
}

bool TableMarks::has_lasting_writes() const {
  return std::ranges::any_of(
      marks_, [](const auto& entry) { return entry.second.written && !entry.second.clears_again; });
}

bool TableMarks::has_lasting_definitions() const {
  return std::ranges::any_of(marks_,
                             [](const auto& entry) { return entry.second.defined && !entry.second.dropped; });
}

void TableMarks::FindGrownSources(engine::Session& session) {
  for (const auto& [key, mark] : marks_) {
    const uint64_t rows = mark.source_rows.value_or(kTooManyToCount);
    if (rows == kTooManyToCount) continue;
    const engine::TableProbe source(session, mark.name);
    if (!source.has_lasting_rows()) continue;
    if (source.CountUpTo(rows + 1) > rows) {
      changes_[key] = growths_[key] =
          "table " + mark.name.ToString() + " has gained rows since the job copied from it";
    } else if (source.HasNewRows(mark.source_census)) {
      changes_[key] = "table " + mark.name.ToString() +
                      " has rows that were updated or replaced after the job copied from it";
      const Purge purge = PurgeOf(session, *script_uses_, mark.name);
      if (purge != Purge::kNone) (purge == Purge::kRemoves ? growths_ : updates_)[key] = changes_[key];
    }
  }
}

std::optional<std::string> TableMarks::ChangedSource(bool only_steering) const {
  for (const auto& [key, change] : changes_) {
    if (!only_steering || marks_.at(key).steers) return change;
  }
  return std::nullopt;
}

std::optional<std::string> TableMarks::GrowthOf(const engine::TableProbe& table) const {
  return ChangeTo(table, growths_);
}

std::optional<std::string> TableMarks::UpdateOf(const engine::TableProbe& table) const {
  return ChangeTo(table, updates_);
}

std::optional<std::string> TableMarks::ChangeOf(const engine::TableProbe& table) const {
  return ChangeTo(table, changes_);
}

std::optional<TableMarks::Difference> TableMarks::Compare(engine::Session& session, bool task_open,
                                                          const TaskCounts& streamed, bool strict,
                                                          bool are_input) const {
  std::string text;
  bool may_repeat = !has_moved_rows();
  for (const auto& [key, mark] : marks_) {
    const bool loading = task_open && mark.begun;
    std::optional<TableDifference> difference;
    if (mark.settled || loading) {
      difference = CompareWithMark(session, mark, RowCountsFor(mark.name, streamed), strict);
    } else if (strict && !mark.source_sample.digests.empty()) {
      const engine::TableProbe source(session, mark.name);
      if (source.has_lasting_rows() && source.CountUpTo(1) == uint64_t{1} &&
          source.HasLost(mark.source_sample)) {
        difference = TableDifference{"table " + mark.name.ToString() +
                                     " was filled again with other rows after the job copied from it"};
      }
    }
    if (!difference && are_input && growths_.contains(key)) difference = TableDifference{growths_.at(key)};
    if (strict && !mark.view.empty() && engine::TableProbe(session, mark.name).DigestOfView() != mark.view)
      difference = TableDifference{"view " + mark.name.ToString() + " was replaced or dropped"};
    if (difference) text += (text.empty() ? "" : "; ") + difference->text;
    const bool undone = mark.clears_again || (difference && difference->holds_nothing);
    may_repeat = may_repeat && (undone || (!mark.written && !loading));
  }
  return text.empty() ? std::nullopt : std::optional(Difference{text, may_repeat});
}

}  // namespace longshore::job
