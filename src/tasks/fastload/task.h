#pragma once

#include <memory>

#include "job/task.h"
#include "record/spec.h"
#include "script/steps.h"

namespace longshore::tasks {

struct FastLoadRun;  // tasks/fastload/load.h

// A FastLoad, from BEGIN LOADING to END LOADING. Rows wait in a shadow table, which is the restart state too,
// so readers see the target empty until they see it whole. After a failure, make a new one.
class FastLoadTask {
 public:
  // Claims the target. Starts a load if it is empty, or takes up the one that is paused.
  FastLoadTask(job::TaskContext& context, const script::BeginLoading& begin);
  ~FastLoadTask();

  // Reads one input to its end, from its last checkpoint if an earlier run was interrupted in it. `step` is
  // a digest: an input that the load already has from the same step of an earlier script is not added again.
  // If the run `follows_failure` of another script, the step's other records are refused too.
  void Insert(const script::LoadInsert& insert, const std::string& step, bool follows_failure);

  // The same, for an input that no script describes.
  void Insert(const sql::Statement& statement, record::InputSpec input, const script::TaskOptions& options,
              const std::string& step = "");

  // In place of an Insert that an earlier run finished: End may want its records for the second error table.
  void Recall(const script::LoadInsert& insert);

  // The same, for an input that no script describes and that the caller has found unchanged.
  void Recall(const record::InputSpec& input);

  // The whole load as one step, of inputs that no script describes.
  job::TaskResult LoadAll(const sql::Statement& statement, const std::vector<record::InputSpec>& inputs,
                          const script::TaskOptions& options);

  // For a job that ends without END LOADING: makes the error tables, so that they can be queried.
  void Pause();

  // Keeps the inputs that were read to their end, and discards an interrupted one.
  job::TaskResult End();

 private:
  void Start();
  void Resume();
  [[nodiscard]] record::InputSpec InputOf(const script::LoadInsert& insert) const;
  bool PassIfHeld(const record::InputSpec& input, const std::string& step, bool follows_failure);
  void DiscardInterruptedFile();
  job::TaskResult Publish(bool in_order);
  ErrorTableCounts CloseErrorTable(bool first, uint64_t rows);

  script::BeginLoading begin_;
  std::unique_ptr<FastLoadRun> load_;
};

}  // namespace longshore::tasks
