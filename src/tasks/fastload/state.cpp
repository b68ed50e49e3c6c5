#include "tasks/fastload/state.h"

#include <utility>

namespace longshore::tasks {
namespace {

constexpr const char* kFastLoadStateKey = "bulk";

struct DefaultedColumn {
  uint64_t column = 0;
};

void ListMembers(Members& member, DefaultedColumn& stored) { member("column", stored.column); }

}  // namespace

void ListMembers(Members& member, FastLoadFile& file) {
  member("name", file.name);
  member("fingerprint", file.fingerprint);
  member("step", file.step);
  member("base", file.base);
  member("finished", file.finished);
  member("skipped", file.skipped);
  member("staged", file.staged);
  member("errors", file.errors);
  member("unsplittable", file.unsplittable);
  if (member.Found("records")) file.position.emplace();
  if (file.position) ListMembers(member, *file.position);
}

void ListMembers(Members& member, FastLoadState& state) {
  member("shadow_database", state.shadow.database);
  member("shadow", state.shadow.name);
  member("identity", state.identity);
  member("shape", state.shape);
  member("error_tables", state.error_tables);
  member("duplicates", state.duplicates);
  member("second_errors", state.second_errors);
  member("provisional_errors", state.provisional_errors);
  member("files", state.files);

  std::vector<DefaultedColumn> defaulted;
  for (const size_t column : std::exchange(state.defaulted, {})) defaulted.push_back({column});
  member("defaulted", defaulted);
  for (const DefaultedColumn& stored : defaulted) state.defaulted.push_back(stored.column);
}

std::optional<FastLoadState> FastLoadState::Load(const job::TaskState& state) {
  return state.Load<FastLoadState>(kFastLoadStateKey);
}

void FastLoadState::Save(job::TaskState& state, engine::Session& session) const {
  const Stored stored(*this);
  if (HoldsInput()) {
    state.SaveProgress(session, kFastLoadStateKey, stored);
  } else {
    state.Save(session, kFastLoadStateKey, stored);
  }
}

uint64_t FastLoadState::Total(uint64_t FastLoadFile::* count) const {
  uint64_t total = 0;
  for (const FastLoadFile& file : files) total += file.*count;
  return total;
}

}  // namespace longshore::tasks
