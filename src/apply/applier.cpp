#include "apply/applier.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

#include "apply/effect_writes.h"
#include "apply/known_rows.h"
#include "apply/sweep.h"
#include "apply/waiting_changes.h"
#include "base/shrunk.h"
#include "engine/catalog.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/row_store.h"
#include "query/run/session.h"
#include "value/codes.h"

namespace longshore::apply {

plan::Schema SchemaOf(engine::Session& session) {
  return {.resolve = [&](const TableName& name) { return session.catalog().Resolve(name); },
          .table = [&](const TableName& name) { return session.catalog().Describe(name); },
          .view = [&](const TableName& name) { return query::SqlSession(session).ViewDefinition(name); },
          .macro = [&](const TableName& name) { return query::SqlSession(session).MacroDefinition(name); }};
}

std::vector<TableName> TargetsOf(const plan::TaskPlan& plan) {
  std::vector<TableName> names;
  for (const plan::TablePlan& table : plan.tables) {
    if (table.is_target) names.push_back(table.table.name);
  }
  return names;
}

void AdvanceIdentities(engine::Session& session, const plan::TaskPlan& plan) {
  const Table& table = plan.tables.front().table;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const auto gives = [&](const plan::Action& action) {
      return action.inserts && !action.operands[column].fields.empty();
    };
    const Column& given = table.columns[column];
    const bool may_be_serial = given.engine_default && given.type.IsInteger();
    if ((given.identity != Identity::kNone || may_be_serial) && std::ranges::any_of(plan.actions, gives))
      session.rows().AdvanceIdentity(table, column);
  }
}

void AddRowCounts(RowCounts& total, const plan::Action& action, const ActionCounts& counts) {
  total.inserted += counts.inserted_rows;
  (action.match && action.match->is_delete ? total.deleted : total.updated) += counts.matched_rows;
}

void AddOutcome(Outcome& total, Outcome part) {
  for (size_t action = 0; action < part.counts.size(); ++action) total.counts[action] += part.counts[action];
  std::move(part.failures.begin(), part.failures.end(), std::back_inserter(total.failures));
  total.hot_key_rows = std::max(total.hot_key_rows, part.hot_key_rows);
}

void SortFailures(const plan::TaskPlan& plan, Outcome& outcome) {
  // A record's changes lie in order in one block.
  std::ranges::stable_sort(outcome.failures, {}, [&](const Failure& failure) {
    return std::tuple(plan.actions[failure.change->action].import_number, failure.change->record_number,
                      failure.change);
  });
}

WindowSize WindowSize::For(const engine::Session& session, const Settings& settings,
                           const plan::TaskPlan& plan) {
  constexpr size_t kMiB = size_t{1} << 20;
  // PostgreSQL finds rows by index. DuckDB scans the table for each window, so its windows are large.
  // A record can wait only for the others of its window.
  WindowSize size{SIZE_MAX,
                  !session.abilities().finds_rows_by_index || plan.may_wait ? 1024 * kMiB : 36 * kMiB};
  if (settings.memory_limit_bytes) {
    size.bytes = std::min<size_t>(size.bytes, std::max<size_t>(*settings.memory_limit_bytes / 4, kMiB));
  }
  if (plan.may_wait) return size;
  size.bytes = Shrunk(size.bytes);
  if (const char* changes = std::getenv("LONGSHORE_WINDOW_RECORDS")) {
    size.changes = std::max<size_t>(std::strtoull(changes, nullptr, 10), 1);
  }
  return size;
}

class Applier::Tables : public Database {
 public:
  Tables(engine::RowStore& rows, const Setup& setup, DefaultSupply& defaults,
         std::chrono::steady_clock::time_point started)
      : rows_(rows), setup_(setup), defaults_(defaults), started_(started) {}

  // If set, it gives the rows in place of the engine.
  std::function<void(const Sink&)> known_rows;

  void Fetch(const plan::TablePlan& table, const ColumnList& key, std::optional<IntegerRange> range,
             BatchSource& keys, const Sink& sink) override {
    if (known_rows) return known_rows(sink);
    rows_.Fetch(table.table,
                {key, table.fetched, setup_.route.shares_tables && table.changes_rows, range,
                 setup_.route.prefetches},
                keys, sink);
  }

  void PeekDefaults(const plan::TablePlan& table, const ColumnList& columns, size_t first, size_t count,
                    const Sink& sink) override {
    defaults_.Peek(rows_, table.table, columns, first, count, sink);
  }

  void GroupEqual(const plan::TablePlan& table, size_t column, BatchSource& texts,
                  const Sink& sink) override {
    rows_.GroupEqual(table.table, column, texts, sink);
  }

  std::vector<RowFault> FindRefused(const plan::TablePlan& table, const Batch& rows,
                                    Arena& reasons) override {
    return rows_.FindRefused(table.table, rows, reasons);
  }

  void Pulse() override {
    constexpr std::chrono::milliseconds kGrace(500);
    if (setup_.control != nullptr && std::chrono::steady_clock::now() - started_ > kGrace)
      setup_.control->ThrowIfStopping();
  }

 private:
  engine::RowStore& rows_;
  const Setup& setup_;
  DefaultSupply& defaults_;
  std::chrono::steady_clock::time_point started_;
};

Applier::Applier(engine::Session& session, const plan::TaskPlan& plan, Setup setup)
    : session_(session), plan_(plan), setup_(std::move(setup)) {}

Outcome Applier::Apply(std::span<const Change* const> changes, RowSpool* fetched) {
  fetched_ = fetched;
  started_ = std::chrono::steady_clock::now();
  if (!plan_.may_wait) return ApplyInParts(changes);
  return ApplyUntilSettled(plan_, changes, [this](auto some) { return ApplyAtOnce(some); });
}

// The engine is left to judge what may wait. Only if it refuses is each change judged as it comes.
Outcome Applier::ApplyAtOnce(std::span<const Change* const> changes) {
  if (!session_.abilities().has_savepoints) return ApplyInParts(changes);
  Outcome outcome;
  try {
    lets_wait_ = true;
    session_.Attempt([&] { session_.Deferring(plan_.deferred, [&] { outcome = ApplyInParts(changes); }); });
    lets_wait_ = false;
    return outcome;
  } catch (const engine::RowRefused&) {
    lets_wait_ = false;
  }
  return ApplyInParts(changes);
}

Outcome Applier::ApplyInParts(std::span<const Change* const> changes) {
  Outcome total{.counts = std::vector<ActionCounts>(plan_.actions.size())};
  // A window that fails is cut down until the change to blame stands alone, and then windows grow again.
  size_t size = changes.size();
  size_t size_max = plan_.pace == Pace::kOneAtATime ? 1 : changes.size();
  while (!changes.empty()) {
    size = std::min({size, size_max, changes.size()});
    try {
      if (size == 1) {
        ApplyOne(changes.front(), total);
      } else {
        size = FoldAndWrite(changes.first(size), total);
      }
      changes = changes.subspan(size);
      size *= 2;
      // Or one key with many rows would keep the windows small to the end.
      if (had_room_ && plan_.pace != Pace::kOneAtATime) size_max = std::max(size_max, size);
    } catch (const WindowTooLarge&) {
      size_max = (size + 1) / 2;
    } catch (const engine::RowRefused& refused) {
      if (!session_.abilities().has_savepoints || (lets_wait_ && refused.number() == code::kForeignKey))
        throw;
      size = (size + 7) / 8;
    }
  }
  defaults_.Clear();
  return total;
}

void Applier::ApplyOne(const Change* change, Outcome& total) {
  // Another writer may insert the key between our fetch and our write; the next fetch sees its row.
  constexpr int kRacesMax = 4;
  for (int race = 0;; ++race) {
    try {
      FoldAndWrite({&change, 1}, total);
      return;
    } catch (const engine::RowRefused& refused) {
      if (!session_.abilities().has_savepoints) throw;
      const bool is_clash = refused.number() == engine::failure::kDuplicateKey;
      if (is_clash && TradeKeys(change, total)) return;
      if (is_clash && setup_.route.shares_tables && race < kRacesMax) continue;
      ++total.counts[change->action].failed;
      total.failures.push_back({change, was_inserting_, is_clash ? kSecondaryKeyClash : refused.number(),
                                refused.column(), refused.what()});
      return;
    }
  }
}

// As in SET k = k + 1, which the fold has judged as a whole. On others' tables, the engine's word is final.
bool Applier::TradeKeys(const Change* change, Outcome& total) {
  const plan::Action& action = plan_.actions[change->action];
  const Table& table = plan_.tables[action.table].table;
  if (!action.match || !action.match->may_move || !table.has_metadata || table.has_triggers ||
      !table.children.empty())
    return false;
  trades_keys_ = true;
  try {
    FoldAndWrite({&change, 1}, total);
  } catch (const engine::RowRefused&) {
    trades_keys_ = false;
  } catch (const Error& error) {
    trades_keys_ = false;
    if (error.number() != engine::failure::kNoPrivilege) throw;
  }
  return std::exchange(trades_keys_, false);
}

size_t Applier::FoldAndWrite(std::span<const Change* const> changes, Outcome& total) {
  std::unique_ptr<Fold> fold;
  session_.Attempt([&] {
    was_inserting_ = !plan_.actions[changes.front()->action].match;
    Tables tables(session_.rows(), setup_, defaults_, started_);
    if (RowSpool* fetched = std::exchange(fetched_, nullptr))
      tables.known_rows = [fetched](const Database::Sink& sink) { Replay(*fetched, sink); };
    if (setup_.sweep != nullptr && setup_.sweep->Enter(changes))
      tables.known_rows = std::bind_front(&Sweep::Fetch, setup_.sweep);
    fold = std::make_unique<Fold>(plan_, changes, tables, setup_.fold_bytes, lets_wait_);
    // A statement that the engine refuses has used its defaults too.
    if (changes.size() == 1) UseDefaults(*fold);
    WriteTables(*fold);
  });
  if (changes.size() > 1) UseDefaults(*fold);
  had_room_ = fold->BytesUsed() < setup_.fold_bytes / 2;
  AddOutcome(total, std::move(fold->outcome()));
  return fold->taken();
}

void Applier::UseDefaults(Fold& fold) {
  for (size_t table = 0; table < plan_.tables.size(); ++table) {
    for (const auto& [columns, count] : fold.DefaultsTaken(table))
      defaults_.Use(plan_.tables[table].table, columns, count);
  }
}

void Applier::WriteTables(Fold& fold) {
  for (auto& [position, effect] : fold.Effects()) {
    const plan::TablePlan& table = plan_.tables[position];
    if (setup_.route.replaces[position]) ReplaceUpdates(effect);
    DirectWriter direct(session_.rows(), table, trades_keys_);
    TableWriter& writer = setup_.sweep != nullptr ? static_cast<TableWriter&>(*setup_.sweep) : direct;
    WriteDeletes(writer, table, effect);
    WriteUpdates(writer, table, effect, plan_.pace >= Pace::kInOrder);
    was_inserting_ = was_inserting_ || !effect.inserts.empty();
    WriteInserts(writer, table, effect);
  }
}

}  // namespace longshore::apply
