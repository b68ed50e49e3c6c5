#include "apply/fold/fold.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "value/codes.h"

namespace longshore::apply {
namespace {

using Life = TableState::Life;
constexpr uint32_t kNoBucket = TableState::kNone;

// The key that an action looks up first.
struct FirstKey {
  size_t index = 0;
  const std::vector<size_t>* operands = nullptr;  // null if it has none
};

FirstKey FirstKeyOf(const plan::Action& action, const plan::TablePlan& table) {
  if (action.match) return {action.match->index, &action.match->key};
  if (table.indexes.empty() || !action.defaulted.empty()) return {};
  return {0, &table.indexes.front().columns};
}

// Engines hand over a statement's rows in any order, so the first refusal would differ between them.
void KeepLowest(Refusal& kept, const Refusal& found) {
  if (found && (!kept || found.fault.code < kept.fault.code)) kept = found;
}

}  // namespace

ActionCounts& ActionCounts::operator+=(const ActionCounts& other) {
  matched_rows += other.matched_rows;
  inserted_rows += other.inserted_rows;
  succeeded += other.succeeded;
  failed += other.failed;
  ignored += other.ignored;
  return *this;
}

Fold::Fold(const plan::TaskPlan& plan, std::span<const Change* const> changes, Database& database,
           size_t bytes_max, bool lets_wait)
    : plan_(plan),
      changes_(changes),
      database_(&database),
      bytes_max_(changes.size() > 1 ? bytes_max : SIZE_MAX / 4),
      rules_(plan, lets_wait),
      changes_by_table_(plan.tables.size()) {
  do {
    FindFirstBuckets();
    AskDatabase();
    // Values that a pass computes can lead to rows that nobody had asked for.
    // Each wrong guess may cost a pass, so after a few the window is cut short.
    constexpr int kPassesOfWholeWindow = 4;
    int passes = 0;
    do {
      if (++passes > kPassesOfWholeWindow) changes_ = changes_.first((changes_.size() + 1) / 2);
      RunPass();
    } while (AskDatabase());
  } while (rules_.LearnSynonyms(database));
  database_ = nullptr;
}

// For the engine's own foreign keys: parents come before their children, and leave after them.
std::vector<std::pair<size_t, TableEffect>> Fold::NetEffects() {
  std::vector<std::pair<size_t, TableEffect>> effects;
  size_t growing = 0;
  for (const size_t table : plan_.parents_first) {
    TableEffect effect = rules_.table(table).Effect();
    const size_t place = effect.deletes.empty() ? growing++ : growing;
    effects.emplace(effects.begin() + static_cast<ptrdiff_t>(place), table, std::move(effect));
  }
  return effects;
}

std::vector<std::pair<size_t, TableEffect>> Fold::Effects() {
  if (plan_.pace == Pace::kNetEffect) return NetEffects();
  const auto group = [](const Write& write) { return std::tie(write.table, write.kind, write.action); };
  if (plan_.pace == Pace::kEachChange) std::ranges::stable_sort(writes_, {}, group);
  std::vector<std::pair<size_t, TableEffect>> effects;
  for (size_t index = 0; index < writes_.size(); ++index) {
    const Write& write = writes_[index];
    if (index == 0 || group(write) != group(writes_[index - 1]))
      effects.emplace_back(write.table, TableEffect());
    rules_.table(write.table).AddWrite(write.kind, write.row, effects.back().second);
  }
  return effects;
}

void Fold::NoteWrite(const Change& change, WriteKind kind, uint32_t row) {
  if (plan_.pace == Pace::kNetEffect) return;
  writes_.push_back(
      {plan_.actions[change.action].table, kind, kind == WriteKind::kUpdate ? change.action : 0, row});
}

void Fold::CountWork(size_t rows) {
  constexpr uint64_t kWorkBetweenPulses = 65536;
  work_ += rows;
  if (work_ < next_pulse_) return;
  next_pulse_ = work_ + kWorkBetweenPulses;
  database_->Pulse();
}

void Fold::FindFirstBuckets() {
  std::vector<FirstKey> keys;
  for (const plan::Action& action : plan_.actions)
    keys.push_back(FirstKeyOf(action, plan_.tables[action.table]));
  std::ranges::fill(changes_by_table_, 0);
  for (const Change* change : changes_) ++changes_by_table_[plan_.actions[change->action].table];
  for (size_t table = 0; table < plan_.tables.size(); ++table) {
    if (!plan_.tables[table].indexes.empty()) rules_.table(table).keys(0).Reserve(changes_by_table_[table]);
  }
  first_buckets_.assign(changes_.size(), kNoBucket);
  // Hashing a group ahead lets its cache misses overlap.
  std::array<uint64_t, 32> hashes{};
  for (size_t group = 0; group < changes_.size(); group += hashes.size()) {
    const size_t size = std::min(hashes.size(), changes_.size() - group);
    CountWork(size);
    for (size_t offset = 0; offset < size; ++offset) {
      const Change& change = *changes_[group + offset];
      const FirstKey& key = keys[change.action];
      if (key.operands == nullptr) continue;
      const KeyMap& map = rules_.table(plan_.actions[change.action].table).keys(key.index);
      hashes[offset] = map.Hash(change.operands, *key.operands);
      map.Prefetch(hashes[offset]);
    }
    for (size_t offset = 0; offset < size; ++offset) {
      const Change& change = *changes_[group + offset];
      const plan::Action& action = plan_.actions[change.action];
      const FirstKey& key = keys[change.action];
      const auto is_null = [&](size_t operand) { return change.operands[operand].is_null(); };
      // NULL equals nothing in a WHERE.
      if (key.operands != nullptr &&
          !(action.match && std::any_of(key.operands->begin(), key.operands->end(), is_null))) {
        TableState& table = rules_.table(action.table);
        first_buckets_[group + offset] =
            table.BucketOf(key.index, change.operands, *key.operands, hashes[offset]);
        if (action.match) WantMatches(change, first_buckets_[group + offset]);
      }
      if (action.inserts && action.defaulted.empty()) WantForInsert(change, first_buckets_[group + offset]);
    }
  }
}

std::pair<size_t, uint32_t> Fold::WantMatches(const Change& change, uint32_t first_bucket) {
  const plan::Action& action = plan_.actions[change.action];
  const plan::Match& match = *action.match;
  TableState& table = rules_.table(action.table);
  std::pair place(match.index, first_bucket);
  if (match.narrowing) {
    narrow_key_.clear();
    for (const size_t operand : match.key) narrow_key_.push_back(change.operands[operand]);
    const auto fails = [&](const eval::Expression& value) {
      return static_cast<bool>(value.Evaluate({change.operands}, table.arena(), narrow_key_.emplace_back()));
    };
    if (std::ranges::none_of(match.narrowing->values, fails)) {
      narrow_positions_.resize(narrow_key_.size());
      std::iota(narrow_positions_.begin(), narrow_positions_.end(), 0);
      place = {match.narrowing->index,
               table.BucketOf(match.narrowing->index, narrow_key_.data(), narrow_positions_)};
    }
  }
  table.Want(place.first, place.second);
  return place;
}

void Fold::PrepareBuckets(const plan::Action& action, uint32_t first_bucket) {
  const std::vector<plan::Index>& indexes = plan_.tables[action.table].indexes;
  buckets_.assign(indexes.size(), kNoBucket);
  if (first_bucket == kNoBucket || !action.defaulted.empty()) return;
  if (!action.match) {
    buckets_.front() = first_bucket;
  } else if (action.match->key_is_inserted) {
    buckets_[action.match->index] = first_bucket;
  }
}

void Fold::WantForInsert(const Change& change, uint32_t first_bucket) {
  const plan::Action& action = plan_.actions[change.action];
  PrepareBuckets(action, first_bucket);
  rules_.Locate(action.table, change.operands, buckets_);
  static_cast<void>(rules_.TestParents(action.table, change.operands, nullptr));
}

bool Fold::AskDatabase() {
  bool asked = false;
  for (size_t table = 0; table < plan_.tables.size(); ++table) {
    TableState& state = rules_.table(table);
    asked = state.FetchWanted(*database_, state.bytes() + bytes_max_, changes_.size()) || asked;
    asked = rules_.answers(table).Ask(*database_) || asked;
  }
  return asked;
}

size_t Fold::BytesUsed() {
  size_t bytes = 0;
  for (size_t table = 0; table < plan_.tables.size(); ++table) bytes += rules_.table(table).bytes();
  return bytes;
}

void Fold::RunPass() {
  try {
    RunChanges();
  } catch (const WindowEnds&) {
    changes_ = changes_.first(position_);
    RunChanges();
  }
  rules_.set_may_end(false);
}

void Fold::RunChanges() {
  constexpr uint64_t kRowsBetweenMemoryChecks = 16384;
  outcome_ = {.counts = std::vector<ActionCounts>(plan_.actions.size())};
  writes_.clear();
  for (size_t table = 0; table < plan_.tables.size(); ++table) {
    rules_.table(table).Reset(changes_by_table_[table]);
    rules_.answers(table).BeginPass();
  }
  size_t bytes_max = (2 * BytesUsed()) + bytes_max_;
  uint64_t rows_touched = 0;
  const uint64_t work_before = work_;
  for (position_ = 0; position_ < changes_.size(); ++position_) {
    rules_.set_may_end(position_ > 0);
    Run(*changes_[position_], first_buckets_[position_]);
    CountWork(1);
    // The first statement needs what it needs in any window.
    if (position_ == 0) bytes_max = std::max(bytes_max, BytesUsed() + bytes_max_);
    rows_touched += matches_.size();
    if (rows_touched < kRowsBetweenMemoryChecks) continue;
    rows_touched = 0;
    if (BytesUsed() > bytes_max) changes_ = changes_.first(position_ + 1);
  }
  constexpr uint64_t kFewRows = 8;
  if (work_ - work_before > kFewRows * changes_.size()) return;
  for (size_t table = 0; table < plan_.tables.size(); ++table)
    outcome_.hot_key_rows = std::max(outcome_.hot_key_rows, rules_.table(table).largest_key_rows());
}

void Fold::Run(const Change& change, uint32_t first_bucket) {
  const plan::Action& action = plan_.actions[change.action];
  const script::Marks& marks = action.marks;
  ActionCounts& counts = outcome_.counts[change.action];
  matches_.clear();
  if (action.match) {
    const bool is_delete = action.match->is_delete;
    Refusal refusal = FindMatches(change, first_bucket);
    if (!refusal && !matches_.empty()) refusal = is_delete ? Delete(action) : Update(change);
    if (refusal)
      return Fail(change, false, refusal,
                  refusal.fault.code != kUpdateMakesDuplicate || marks.duplicate_update);
    if (!matches_.empty()) {
      for (const uint32_t row : matches_) {
        rules_.table(action.table).NoteSet(row, action.match->partly_updated);
        NoteWrite(change, is_delete ? WriteKind::kDelete : WriteKind::kUpdate, row);
      }
      counts.matched_rows += matches_.size();
      ++counts.succeeded;
      if (matches_.size() > 1 && (is_delete ? marks.extra_delete : marks.extra_update)) {
        Mark(change, false, {{kExtraRows, "the statement changed more than one row"}});
        outcome_.failures.back().rows = matches_.size();
      }
      return;
    }
    if (is_delete)
      return Fail(change, false, {{kMissingDelete, "the DELETE found no row"}}, marks.missing_delete);
    if (!action.inserts)
      return Fail(change, false, {{kMissingUpdate, "the UPDATE found no row"}}, marks.missing_update);
    if (marks.missing_update)
      Mark(change, false, {{kUpsertMiss, "the UPDATE found no row, so the INSERT was tried"}});
  }
  if (const Refusal refusal = Insert(change, first_bucket)) {
    // IGNORE does not cover a clash on a unique index, even with an equal row.
    const bool may_ignore =
        refusal.fault.code == kDuplicateRow && !plan_.tables[action.table].table.unique_primary_index;
    const bool is_taken = refusal.fault.code == kPrimaryKeyClash ||
                          refusal.fault.code == kSecondaryKeyClash || refusal.fault.code == kDuplicateRow;
    return Fail(change, true, refusal,
                (!may_ignore || marks.duplicate_insert) && (!is_taken || marks.taken_key));
  }
  ++counts.inserted_rows;
  ++counts.succeeded;
}

Refusal Fold::FindMatches(const Change& change, uint32_t first_bucket) {
  if (first_bucket == kNoBucket) return {};
  const plan::Action& action = plan_.actions[change.action];
  const plan::Match& match = *action.match;
  TableState& table = rules_.table(action.table);
  Fault fault;
  const auto [index, bucket] =
      match.narrowing ? WantMatches(change, first_bucket) : std::pair(match.index, first_bucket);
  table.ForEachRow(index, bucket, [&](uint32_t row) {
    CountWork(1);
    if (plan_.pace != Pace::kNetEffect && table.IsChanged(row)) throw WindowEnds{};
    for (const eval::Expression& filter : match.filters) {
      Value verdict = Value::Null();
      fault = filter.Evaluate({change.operands, table.ValuesOf(row)}, table.arena(), verdict);
      if (fault || verdict.is_null() || verdict.int64() == 0) return !fault;
    }
    matches_.push_back(row);
    return true;
  });
  return {fault, "WHERE"};
}

Refusal Fold::Insert(const Change& change, uint32_t first_bucket) {
  const plan::Action& action = plan_.actions[change.action];
  TableState& table = rules_.table(action.table);
  const Value* row = change.operands;
  if (!action.defaulted.empty()) {
    Value* filled = table.Keep(row);
    rules_.answers(action.table).FillDefaults(action.defaulted, filled);
    row = filled;
  }
  if (const Refusal refusal = rules_.TestRow(action, row)) return refusal;
  PrepareBuckets(action, first_bucket);
  rules_.Locate(action.table, row, buckets_);
  if (const Refusal refusal = rules_.TestUnique(action, row, buckets_)) return refusal;
  // Added first, since a row may be its own parent.
  const uint32_t added = table.AddRow(row, buckets_);
  const Refusal refusal = rules_.TestParents(action.table, row, nullptr);
  if (refusal) table.SetLife(added, Life::kDead);
  if (!refusal) NoteWrite(change, WriteKind::kInsert, added);
  return refusal;
}

Refusal Fold::Delete(const plan::Action& action) {
  TableState& table = rules_.table(action.table);
  Refusal refusal;
  if (!table.plan().children.empty()) {
    for (const uint32_t row : matches_) table.SetLife(row, Life::kHidden);
    for (const uint32_t row : matches_) {
      if (!refusal) refusal = rules_.TestChildren(action.table, table.ValuesOf(row), nullptr);
    }
  }
  for (const uint32_t row : matches_) table.SetLife(row, refusal ? Life::kLive : Life::kDead);
  return refusal;
}

Refusal Fold::Update(const Change& change) {
  const plan::Action& action = plan_.actions[change.action];
  const plan::Match& match = *action.match;
  TableState& table = rules_.table(action.table);
  const plan::TablePlan& plan = table.plan();
  const bool has_links = !plan.parents.empty() || !plan.children.empty();
  if (match.replaces_row && !match.may_move && !has_links) {
    if (const Refusal refusal = rules_.TestRow(action, change.operands)) return refusal;
    for (const uint32_t row : matches_) table.Overwrite(row, change.operands, true);
    return {};
  }
  const size_t width = plan.table.columns.size();
  updated_rows_.resize(matches_.size() * width);
  bool moves = has_links;
  Refusal refusal;
  for (size_t index = 0; index < matches_.size(); ++index) {
    Value* updated = &updated_rows_[index * width];
    KeepLowest(refusal, ComputeUpdate(change, matches_[index], updated));
    for (size_t key = 0; match.may_move && !moves && key < plan.indexes.size(); ++key) {
      moves = !rules_.SameValues(action.table, plan.indexes[key].columns, updated,
                                 table.ValuesOf(matches_[index]));
    }
  }
  if (refusal) return refusal;
  if (moves) return MoveRows(change);
  for (size_t index = 0; index < matches_.size(); ++index)
    table.Overwrite(matches_[index], &updated_rows_[index * width], false);
  return {};
}

Refusal Fold::ComputeUpdate(const Change& change, uint32_t row, Value* updated) {
  const plan::Action& action = plan_.actions[change.action];
  TableState& table = rules_.table(action.table);
  const std::vector<Column>& columns = table.plan().table.columns;
  const Value* old_row = table.ValuesOf(row);
  std::copy_n(old_row, columns.size(), updated);
  for (const plan::Assignment& assignment : action.match->assignments) {
    Value& value = updated[assignment.column];
    if (!assignment.value) {
      value = change.operands[assignment.operand];
      continue;
    }
    const Column& column = columns[assignment.column];
    if (const Fault fault = assignment.value->Evaluate({change.operands, old_row}, table.arena(), value)) {
      return {fault, column.name};
    }
    if (column.not_null && value.is_null() &&
        !table.plan().table.TriggerMaySet(WriteKind::kUpdate, assignment.column))
      return {{code::kNullInNotNull, "would be NULL, but is NOT NULL"}, column.name};
  }
  return rules_.TestRow(action, updated);
}

// Replaces the matched rows with new versions, all or none.
Refusal Fold::MoveRows(const Change& change) {
  const plan::Action& action = plan_.actions[change.action];
  TableState& table = rules_.table(action.table);
  const size_t width = table.plan().table.columns.size();
  for (const uint32_t row : matches_) table.SetLife(row, Life::kHidden);
  std::vector<uint32_t> added;
  Refusal refusal;
  for (size_t index = 0; index < matches_.size(); ++index) {
    const Value* updated = &updated_rows_[index * width];
    PrepareBuckets(action, kNoBucket);
    rules_.Locate(action.table, updated, buckets_);
    KeepLowest(refusal, rules_.TestUnique(action, updated, buckets_));
    added.push_back(table.AddRow(table.Keep(updated), buckets_, matches_[index]));
  }
  for (size_t index = 0; !refusal && index < matches_.size(); ++index) {
    const Value* old_row = table.ValuesOf(matches_[index]);
    refusal = rules_.TestParents(action.table, &updated_rows_[index * width], old_row);
    if (!refusal)
      refusal = rules_.TestChildren(action.table, old_row, &updated_rows_[index * width],
                                    action.match->assignments);
  }
  for (const uint32_t row : added) table.SetLife(row, refusal ? Life::kDead : Life::kLive);
  for (const uint32_t row : matches_) table.SetLife(row, refusal ? Life::kLive : Life::kDead);
  if (!refusal) matches_ = std::move(added);
  if (refusal.fault.code != kDuplicateRow) return refusal;
  return {{kUpdateMakesDuplicate, "the UPDATE would make two rows equal"}};
}

void Fold::Mark(const Change& change, bool in_insert, const Refusal& refusal) {
  const std::string column(refusal.column);
  outcome_.failures.push_back({&change, in_insert, code::ForSql(refusal.fault.code), column,
                               column.empty() ? refusal.fault.reason : column + ' ' + refusal.fault.reason});
}

void Fold::Fail(const Change& change, bool in_insert, const Refusal& refusal, bool marked) {
  ActionCounts& counts = outcome_.counts[change.action];
  ++(marked ? counts.failed : counts.ignored);
  if (marked) Mark(change, in_insert, refusal);
}

}  // namespace longshore::apply
