#include "apply/fold/table_state.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "value/row_source.h"

namespace longshore::apply {
namespace {

std::optional<IntegerRange> RangeOfFirstPart(const KeyMap& keys, std::span<const uint32_t> numbers) {
  IntegerRange range;
  for (const uint32_t number : numbers) {
    const Value value = keys.key(number)[0];
    if (value.is_null()) return std::nullopt;
    range = {std::min(range.least, value.int64()), std::max(range.greatest, value.int64())};
  }
  return range;
}

}  // namespace

TableState::TableState(const plan::TablePlan& plan, TableSynonyms& synonyms) : plan_(plan) {
  const std::vector<Column>& columns = plan.table.columns;
  const size_t address_width = AddressWidth(plan.table);
  const auto distribution = plan.table.distribution_column;
  if (distribution && columns[*distribution].type.HoldsText()) text_positions_.push_back(1);
  for (size_t position = 0; position < plan.fetched.size(); ++position) {
    if (columns[plan.fetched[position]].type.HoldsText()) text_positions_.push_back(address_width + position);
  }
  for (const plan::Index& index : plan.indexes) {
    std::vector<Comparer> comparers;
    std::vector<size_t> positions;
    for (const size_t column : index.columns) {
      const Equality equality = columns[column].equality;
      const bool asks_engine =
          equality == Equality::kEngine || (equality == Equality::kEngineInSearches && !index.is_bytewise);
      comparers.push_back(asks_engine ? Comparer(synonyms[column]) : Comparer(columns[column].type));
      const auto found = std::find(plan.fetched.begin(), plan.fetched.end(), column);
      positions.push_back(address_width + (found - plan.fetched.begin()));
    }
    indexes_.push_back({KeyMap(std::move(comparers)), std::move(positions)});
  }
}

size_t TableState::bytes() const {
  size_t total = arena_.bytes_reserved() + (rows_.size() * sizeof(Row)) + (old_rows_.size() * sizeof(Value*));
  for (const IndexState& index : indexes_)
    total += index.keys.bytes() + (index.next.size() * sizeof(uint32_t));
  return total;
}

uint32_t TableState::BucketOf(size_t index, const Value* values, std::span<const size_t> positions,
                              uint64_t hash) {
  IndexState& state = indexes_[index];
  const uint32_t bucket = state.keys.Add(values, positions, hash);
  if (bucket == state.heads.size()) {
    state.heads.push_back(kNone);
    state.knowledge.push_back(Knowledge::kUnknown);
  }
  return bucket;
}

bool TableState::FetchWanted(Database& database, size_t bytes_max, size_t changes) {
  bool any = false;
  for (size_t index = 0; index < indexes_.size(); ++index) {
    const size_t keys = indexes_[index].wanted.size();
    if (keys == 0) continue;
    // The rows of one key cannot be split. A few keys that take turns would be read again for each change.
    constexpr size_t kFewKeys = 8;
    const bool stays_whole = keys == 1 || (keys <= kFewKeys && changes >= 2 * keys);
    FetchBuckets(index, database, stays_whole ? SIZE_MAX : bytes_max);
    any = true;
  }
  return any;
}

// The wanted buckets, as buckets of the index that the engine searches.
std::vector<uint32_t> TableState::BucketsToSearch(size_t index) {
  const IndexState& state = indexes_[index];
  const std::optional<size_t> wide = plan_.indexes[index].narrows;
  if (!wide) return state.wanted;
  std::vector<size_t> leading(plan_.indexes[*wide].columns.size());
  std::iota(leading.begin(), leading.end(), 0);
  std::vector<uint32_t> buckets;
  for (const uint32_t bucket : state.wanted)
    buckets.push_back(BucketOf(*wide, state.keys.key(bucket), leading));
  std::ranges::sort(buckets);
  buckets.erase(std::unique(buckets.begin(), buckets.end()), buckets.end());
  return buckets;
}

void TableState::CountByKey(size_t index, const Batch& batch, std::vector<uint32_t>& rows_by_bucket) {
  const IndexState& state = indexes_[index];
  rows_by_bucket.resize(state.heads.size());
  std::vector<Value> values(batch.columns());
  for (size_t row = 0; row < batch.rows(); ++row) {
    for (const size_t position : state.fetched_positions) values[position] = batch.at(row, position);
    const uint32_t bucket = state.keys.Find(values.data(), state.fetched_positions,
                                            state.keys.Hash(values.data(), state.fetched_positions));
    if (bucket != KeyMap::kAbsent)
      largest_key_rows_ = std::max<size_t>(largest_key_rows_, ++rows_by_bucket[bucket]);
  }
}

void TableState::FetchBuckets(size_t index, Database& database, size_t bytes_max) {
  IndexState& state = indexes_[index];
  const size_t searched = plan_.indexes[index].narrows.value_or(index);
  const ColumnList& key = plan_.indexes[searched].columns;
  const std::vector<uint32_t> buckets = BucketsToSearch(index);
  RowSource keys(buckets.size(), key.size(), [&, map = &indexes_[searched].keys](size_t first, Batch& batch) {
    for (size_t row = 0; row < batch.rows(); ++row) {
      const Value* values = map->key(buckets[first + row]);
      for (size_t part = 0; part < key.size(); ++part) batch.at(row, part) = values[part];
    }
  });
  std::optional<IntegerRange> range;
  if (!key.empty() && plan_.table.columns[key.front()].type.IsInteger() &&
      !plan_.table.columns[key.front()].type.is_unsigned)
    range = RangeOfFirstPart(indexes_[searched].keys, buckets);
  bool too_large = false;
  std::vector<uint32_t> rows_by_bucket;
  database.Fetch(plan_, key, range, keys, [&](const Batch& batch) {
    too_large = too_large || bytes() > bytes_max;
    if (too_large) return;
    TakeFetched(index, batch);
    if (plan_.indexes[searched].uniqueness == plan::Uniqueness::kNone)
      CountByKey(searched, batch, rows_by_bucket);
  });
  if (too_large) throw WindowTooLarge{};
  for (const uint32_t bucket : state.wanted) state.knowledge[bucket] = Knowledge::kFetched;
  state.wanted.clear();
}

void TableState::TakeFetched(size_t index, const Batch& batch) {
  IndexState& state = indexes_[index];
  const size_t width = batch.columns();
  std::vector<Value> values(batch.rows() * width);
  std::vector<uint64_t> hashes(batch.rows());
  for (size_t row = 0; row < batch.rows(); ++row) {
    for (size_t column = 0; column < width; ++column) values[(row * width) + column] = batch.at(row, column);
    hashes[row] = state.keys.Hash(&values[row * width], state.fetched_positions);
    state.keys.Prefetch(hashes[row]);
  }
  for (size_t row = 0; row < batch.rows(); ++row) {
    const Value* fetched = &values[row * width];
    const uint32_t bucket = state.keys.Find(fetched, state.fetched_positions, hashes[row]);
    if (bucket == KeyMap::kAbsent || state.knowledge[bucket] != Knowledge::kWanted) continue;
    if (!MattersAndIsNew(index, fetched)) continue;
    Value* kept = arena_.AllocateValues(width).data();
    std::copy_n(fetched, width, kept);
    for (const size_t position : text_positions_) {
      if (!kept[position].is_null()) kept[position] = arena_.CopyText(kept[position].text());
    }
    old_rows_.push_back(kept);
    for (size_t other = 0; other < indexes_.size(); ++other) {
      const uint32_t own = other == index ? bucket : BucketOf(other, kept, indexes_[other].fetched_positions);
      indexes_[other].old_buckets.push_back(own);
    }
  }
}

bool TableState::MattersAndIsNew(size_t index, const Value* old_row) const {
  for (size_t other = 0; other < indexes_.size(); ++other) {
    if (other == index) continue;
    const IndexState& state = indexes_[other];
    const uint32_t bucket =
        state.keys.Find(old_row, state.fetched_positions, state.keys.Hash(old_row, state.fetched_positions));
    if (bucket == KeyMap::kAbsent ? plan_.only_guards_set : state.knowledge[bucket] == Knowledge::kFetched) {
      return false;
    }
  }
  return true;
}

void TableState::Reset(size_t expected_new_rows) {
  was_set_.assign(old_rows_.size() * plan_.partly_updated.size(), 0);
  rows_.clear();
  rows_.reserve(old_rows_.size() + expected_new_rows);
  for (uint32_t origin = 0; origin < old_rows_.size(); ++origin) {
    rows_.push_back({nullptr, origin, Life::kLive, false, false});
  }
  for (size_t index = 0; index < indexes_.size(); ++index) {
    IndexState& state = indexes_[index];
    std::fill(state.heads.begin(), state.heads.end(), kNone);
    state.next.clear();
    state.next.reserve(rows_.capacity());
    for (const uint32_t bucket : state.old_buckets) Link(index, bucket);
  }
}

void TableState::Link(size_t index, uint32_t bucket) {
  IndexState& state = indexes_[index];
  state.next.push_back(std::exchange(state.heads[bucket], state.next.size()));
}

const Value* TableState::ValuesOf(uint32_t row) {
  Row& state = rows_[row];
  if (state.values == nullptr) {
    const std::span<Value> values = arena_.AllocateValues(plan_.table.columns.size());
    std::fill(values.begin(), values.end(), Value::Null());
    const Value* fetched = old_rows_[state.origin] + AddressWidth(plan_.table);
    for (const size_t column : plan_.fetched) values[column] = *fetched++;
    state.values = values.data();
    state.owned = true;
  }
  return state.values;
}

uint32_t TableState::AddRow(const Value* values, std::span<const uint32_t> buckets, uint32_t replaced) {
  rows_.push_back({values, replaced == kNone ? kNone : rows_[replaced].origin, Life::kLive, true, false});
  for (size_t index = 0; index < indexes_.size(); ++index) Link(index, buckets[index]);
  return rows_.size() - 1;
}

void TableState::Overwrite(uint32_t row, const Value* values, bool values_last) {
  Row& state = rows_[row];
  state.changed = true;
  if (!values_last && state.owned) {
    std::copy_n(values, plan_.table.columns.size(), const_cast<Value*>(state.values));
    return;
  }
  state.values = values_last ? values : Keep(values);
  state.owned = !values_last;
}

void TableState::NoteSet(uint32_t row, std::span<const size_t> partly_updated) {
  const uint32_t origin = rows_[row].origin;
  if (origin == kNone) return;
  for (const size_t position : partly_updated)
    was_set_[(origin * plan_.partly_updated.size()) + position] = 1;
}

Value* TableState::Keep(const Value* values) {
  Value* copy = arena_.AllocateValues(plan_.table.columns.size()).data();
  std::copy_n(values, plan_.table.columns.size(), copy);
  return copy;
}

void TableState::AddWrite(WriteKind kind, uint32_t row, TableEffect& effect) const {
  const Row& state = rows_[row];
  if (kind == WriteKind::kInsert) {
    effect.inserts.push_back(state.values);
  } else if (kind == WriteKind::kDelete) {
    effect.deletes.push_back(old_rows_[state.origin]);
  } else {
    effect.updates.push_back({old_rows_[state.origin], state.values,
                              was_set_.data() + (state.origin * plan_.partly_updated.size())});
  }
}

TableEffect TableState::Effect() const {
  TableEffect effect;
  std::vector<bool> survives(old_rows_.size());
  for (uint32_t row = 0; row < rows_.size(); ++row) {
    if (rows_[row].life != Life::kLive) continue;
    if (!IsNew(row)) survives[rows_[row].origin] = true;
    if (IsChanged(row)) AddWrite(IsNew(row) ? WriteKind::kInsert : WriteKind::kUpdate, row, effect);
  }
  for (size_t origin = 0; origin < old_rows_.size(); ++origin) {
    if (!survives[origin]) effect.deletes.push_back(old_rows_[origin]);
  }
  return effect;
}

}  // namespace longshore::apply
