#include "load/applier.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "engine/catalog.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/row_store.h"
#include "engine/statements.h"
#include "value/row_source.h"

namespace longshore::load {
namespace {

// Turns rows into columns a few at a time, so that the rows stay in the nearest cache meanwhile.
template <typename RowAt>
void GatherColumns(RowAt row_at, const ColumnList& columns, size_t first_column, Batch& batch) {
  constexpr size_t kGroupRows = 16;
  for (size_t group = 0; group < batch.rows(); group += kGroupRows) {
    const size_t end = std::min(group + kGroupRows, batch.rows());
    for (size_t position = 0; position < columns.size(); ++position) {
      for (size_t row = group; row < end; ++row)
        batch.at(row, first_column + position) = row_at(row)[columns[position]];
    }
  }
}

}  // namespace

plan::Schema SchemaOf(engine::Session& session) {
  return {.resolve = [&](const TableName& name) { return session.catalog().Resolve(name); },
          .table = [&](const TableName& name) { return session.catalog().Describe(name); },
          .view = [&](const TableName& name) { return session.statements().ViewDefinition(name); },
          .macro = [&](const TableName& name) { return session.statements().MacroDefinition(name); },
          .prefers_rewrite =
              [&](const Table& table, const ColumnList& columns) {
                return session.rows().PrefersRewrite(table, columns);
              }};
}

std::vector<TableName> TargetsOf(const plan::TaskPlan& plan) {
  std::vector<TableName> names;
  for (const plan::TablePlan& table : plan.tables) {
    if (table.is_target) names.push_back(table.table.name);
  }
  return names;
}

void AddRowCounts(RowCounts& total, const plan::Action& action, const apply::ActionCounts& counts) {
  total.inserted += counts.inserted_rows;
  (action.match && action.match->is_delete ? total.deleted : total.updated) += counts.matched_rows;
}

void AddOutcome(apply::Outcome& total, apply::Outcome part) {
  for (size_t action = 0; action < part.counts.size(); ++action) total.counts[action] += part.counts[action];
  std::move(part.failures.begin(), part.failures.end(), std::back_inserter(total.failures));
}

WindowSize WindowSize::For(const engine::Session& session, const Settings& settings) {
  constexpr size_t kMiB = size_t{1} << 20;
  // PostgreSQL finds rows by index. DuckDB scans the table for each window, so its windows are large.
  WindowSize size{SIZE_MAX, session.kind() == engine::EngineKind::kDuckDb ? 1024 * kMiB : 36 * kMiB};
  if (settings.memory_limit_bytes) {
    size.bytes = std::min<size_t>(size.bytes, std::max<size_t>(*settings.memory_limit_bytes / 4, kMiB));
  }
  if (const char* changes = std::getenv("LONGSHORE_WINDOW_RECORDS")) {
    size.changes = std::max<size_t>(std::strtoull(changes, nullptr, 10), 1);
  }
  return size;
}

class Applier::Tables : public apply::Database {
 public:
  Tables(engine::RowStore& rows, bool lock_rows) : rows_(rows), lock_rows_(lock_rows) {}

  void Fetch(const plan::TablePlan& table, const ColumnList& key, BatchSource& keys,
             const Sink& sink) override {
    rows_.Fetch(table.table, {key, table.fetched, lock_rows_ && table.changes_rows}, keys, sink);
  }

  void MakeDefaults(const plan::TablePlan& table, size_t column, size_t count, const Sink& sink) override {
    rows_.MakeDefaults(table.table, column, count, sink);
  }

  std::vector<RowFault> FindRefused(const plan::TablePlan& table, const Batch& rows) override {
    return rows_.FindRefused(table.table, rows);
  }

 private:
  engine::RowStore& rows_;
  bool lock_rows_;
};

Applier::Applier(engine::Session& session, const plan::TaskPlan& plan, size_t fold_bytes, bool shares_tables)
    : session_(session), plan_(plan), fold_bytes_(fold_bytes), shares_tables_(shares_tables) {
  for (const plan::TablePlan& table : plan.tables) {
    if (table.is_target && table.table.has_triggers && !session.has_savepoints()) {
      throw SevereError(
          fmt::format("Table '{}' has a trigger or a rule that acts like one. DuckDB cannot undo one "
                      "failed statement, so Longshore does not load such a table.",
                      table.table.name.ToString()));
    }
  }
}

apply::Outcome Applier::Apply(std::span<const apply::Change* const> changes) {
  apply::Outcome total{.counts = std::vector<apply::ActionCounts>(plan_.actions.size())};
  // A window that fails is cut down until the change to blame stands alone, and then windows grow again.
  size_t size = changes.size();
  size_t size_max = plan_.one_at_a_time ? 1 : changes.size();
  while (!changes.empty()) {
    size = std::min({size, size_max, changes.size()});
    try {
      AddOutcome(total, size == 1 ? ApplyOne(changes.front()) : FoldAndWrite(changes.first(size)));
      changes = changes.subspan(size);
      size *= 2;
    } catch (const apply::WindowTooLarge&) {
      size_max = (size + 1) / 2;
    } catch (const engine::RowRefused&) {
      if (!session_.has_savepoints()) throw;
      size = (size + 7) / 8;
    }
  }
  return total;
}

apply::Outcome Applier::ApplyOne(const apply::Change* change) {
  // Another writer may insert the key between our fetch and our write; the next fetch sees its row.
  constexpr int kRacesMax = 4;
  for (int race = 0;; ++race) {
    try {
      return FoldAndWrite({&change, 1});
    } catch (const engine::RowRefused& refused) {
      if (!session_.has_savepoints()) throw;
      const bool is_clash = refused.number() == engine::failure::kDuplicateKey;
      if (is_clash && shares_tables_ && race < kRacesMax) continue;
      apply::Outcome outcome{.counts = std::vector<apply::ActionCounts>(plan_.actions.size())};
      outcome.counts[change->action].failed = 1;
      outcome.failures.push_back({change, was_inserting_,
                                  is_clash ? apply::kSecondaryKeyClash : refused.number(), refused.column(),
                                  refused.what()});
      return outcome;
    }
  }
}

apply::Outcome Applier::FoldAndWrite(std::span<const apply::Change* const> changes) {
  apply::Outcome outcome;
  session_.Attempt([&] {
    was_inserting_ = !plan_.actions[changes.front()->action].match;
    outcome = WriteTables(*Fold(changes));
  });
  return outcome;
}

std::unique_ptr<apply::Fold> Applier::Fold(std::span<const apply::Change* const> changes) {
  Tables tables(session_.rows(), shares_tables_);
  return std::make_unique<apply::Fold>(plan_, changes, tables, fold_bytes_);
}

apply::Outcome Applier::WriteFolded(apply::Fold& fold) {
  apply::Outcome outcome;
  session_.Attempt([&] { outcome = WriteTables(fold); });
  return outcome;
}

apply::Outcome Applier::WriteTables(apply::Fold& fold) {
  // For the engine's own foreign keys: parents come before their children, and leave after them.
  std::vector<std::pair<size_t, apply::TableEffect>> shrinking;
  for (const size_t table : plan_.parents_first) {
    apply::TableEffect effect = fold.Effect(table);
    ReplaceIfQuicker(plan_.tables[table], effect);
    if (effect.deletes.empty()) {
      Write(plan_.tables[table], effect);
    } else {
      shrinking.emplace(shrinking.begin(), table, std::move(effect));
    }
  }
  for (const auto& [table, effect] : shrinking) Write(plan_.tables[table], effect);
  return std::move(fold.outcome());
}

void Applier::ReplaceIfQuicker(const plan::TablePlan& table, apply::TableEffect& effect) {
  const auto has = [](const ColumnList& columns, size_t column) {
    return std::ranges::count(columns, column) > 0;
  };
  const auto is_known = [&](size_t column) {
    return has(table.updated, column) ||
           (has(table.table.primary_index, column) && has(table.fetched, column));
  };
  if (shares_tables_ || effect.updates.empty() || !std::ranges::all_of(table.stored, is_known) ||
      !session_.rows().PrefersReplacing(table.table, effect.updates.size())) {
    return;
  }
  std::vector<const Value*> rows;
  for (const apply::TableEffect::Update& update : std::exchange(effect.updates, {})) {
    effect.deletes.push_back(update.address);
    rows.push_back(update.row);
  }
  effect.inserts.insert(effect.inserts.begin(), rows.begin(), rows.end());
}

void Applier::Write(const plan::TablePlan& table, const apply::TableEffect& effect) {
  engine::RowStore& rows = session_.rows();
  ColumnList address(apply::AddressWidth(table.table));
  address.back() = address.size() - 1;
  if (!effect.deletes.empty()) {
    RowSource source(effect.deletes.size(), address.size(), [&](size_t first, Batch& batch) {
      GatherColumns([&](size_t row) { return effect.deletes[first + row]; }, address, 0, batch);
    });
    rows.Delete(table.table, source);
  }
  if (!effect.updates.empty()) {
    RowSource source(
        effect.updates.size(), address.size() + table.updated.size(), [&](size_t first, Batch& batch) {
          GatherColumns([&](size_t row) { return effect.updates[first + row].address; }, address, 0, batch);
          GatherColumns([&](size_t row) { return effect.updates[first + row].row; }, table.updated,
                        address.size(), batch);
        });
    rows.Update(table.table, table.updated, source);
  }
  if (!effect.inserts.empty()) {
    was_inserting_ = true;
    RowSource source(effect.inserts.size(), table.stored.size(), [&](size_t first, Batch& batch) {
      GatherColumns([&](size_t row) { return effect.inserts[first + row]; }, table.stored, 0, batch);
    });
    rows.Append(table.table, table.stored, source);
  }
}

}  // namespace longshore::load
