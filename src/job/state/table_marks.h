#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job/state/restart_log.h"
#include "job/state/table_mark.h"
#include "job/state/table_uses.h"

namespace longshore::job {

// The marks of all the tables that a job has touched, by which a later run knows whether the world is still
// the one that the job left. Changes go to the log table in the session's transaction, so make them on a
// copy, and keep that once it has committed.
class TableMarks {
 public:
  // `script_uses` are those of all the job's steps. It must outlive the marks, and may be filled later.
  TableMarks(RestartLog& log, const std::vector<TableUse>& script_uses);

  // For a job of a Longshore that kept no marks: what the counts of its last finished step show.
  void Infer(const TaskCounts& counts);

  // A task is about to load `targets`, and to replace its `own` error and work tables.
  void BeginTask(engine::Session& session, std::span<const TableName> targets,
                 std::span<const TableName> own);

  // Notes some rows of a stream's target. False if it has none yet.
  bool SampleStream(engine::Session& session, const TableName& target);

  // `deletion` has the uses of a DELETE task's statement.
  void EndTask(engine::Session& session, std::span<const TableName> targets, const TaskCounts& counts,
               std::span<const TableUse> deletion);

  // The job has counted `rows` rows into this error table.
  void KeepErrors(engine::Session& session, const TableName& table, uint64_t rows);

  // `rows` is the engine's count, and `digest` stands for the statement.
  void AfterStatement(engine::Session& session, std::span<const ProbedUse> uses, uint64_t rows,
                      const std::string& digest);

  // Of the views among them.
  void NoteViews(engine::Session& session, std::span<const ProbedUse> uses);

  // Looks at every table again, after a step that may have changed any.
  void Survey(engine::Session& session);

  // Whether the statement of `digest` is a DELETE ... WHERE after which the job has left `table` alone.
  [[nodiscard]] bool EndsWithDeletion(const TableName& table, const std::string& digest) const;

  [[nodiscard]] bool WasCopied(const engine::TableProbe& table) const;

  [[nodiscard]] bool has_sources() const;

  // Whether the job has moved rows out of a table. Its steps would not find them a second time.
  [[nodiscard]] bool has_moved_rows() const;

  // Whether running the job from its top would apply something twice.
  [[nodiscard]] bool has_lasting_writes() const;

  // Whether its CREATE or ALTER statements would meet their own work.
  [[nodiscard]] bool has_lasting_definitions() const;

  // For a rerun: finds the tables that have gained rows, or had some updated, since the job copied from them.
  void FindGrownSources(engine::Session& session);

  // One of those, in words. See TableMark::steers.
  [[nodiscard]] std::optional<std::string> ChangedSource(bool only_steering) const;

  // In words, if `table` is one of those or may stand for one.
  [[nodiscard]] std::optional<std::string> GrowthOf(const engine::TableProbe& table) const;

  // The same for a source that has only had rows updated, and from which the script deletes none.
  [[nodiscard]] std::optional<std::string> UpdateOf(const engine::TableProbe& table) const;

  // The same for any source that has gained rows or had some updated.
  [[nodiscard]] std::optional<std::string> ChangeOf(const engine::TableProbe& table) const;

  struct Difference {
    std::string text;
    bool may_repeat = false;  // all that the job did to its tables is gone, or would be cleared by itself
  };

  // `task_open` says that the unfinished task has committed input, of which it has applied `streamed`.
  // Sources that have grown count only where they `are_input`.
  [[nodiscard]] std::optional<Difference> Compare(engine::Session& session, bool task_open,
                                                  const TaskCounts& streamed, bool strict,
                                                  bool are_input) const;

 private:
  TableMark& MarkOf(const TableName& table);
  void NoteSource(engine::Session& session, const engine::TableProbe& table, uint64_t rows_copied);
  void NoteSourceAgain(engine::Session& session, const TableMark& mark);
  void NoteCopy(engine::Session& session, const engine::TableProbe& table, uint64_t rows, bool is_purged);
  void NoteSteering(engine::Session& session, const engine::TableProbe& table);
  void ForgetDeletionsThroughViews(engine::Session& session);
  void NoteViewsAgain(engine::Session& session);
  void Store(engine::Session& session, const TableMark& mark);

  // False if the engine's count does not tell what became of the job's tables.
  bool Apply(engine::Session& session, const ProbedUse& use, uint64_t rows, const std::string& digest);

  RestartLog* log_;
  const std::vector<TableUse>* script_uses_;
  std::map<std::string, TableMark> marks_;
  std::map<std::string, std::string> growths_;  // in words, by the key of the mark
  std::map<std::string, std::string> updates_;  // likewise
  std::map<std::string, std::string> changes_;  // those, and updates of any other source
};

}  // namespace longshore::job
