#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "job/job.h"
#include "job/task.h"

namespace longshore::job {

// One task of a job, as the task sees it. A FastLoad is one task of several steps.
class JobTask : public TaskContext, public TaskState {
 public:
  // `claim_wait` is how long to wait for a table that another job has.
  JobTask(Job& job, std::chrono::seconds claim_wait);
  JobTask(const JobTask&) = delete;
  JobTask& operator=(const JobTask&) = delete;
  ~JobTask() override;

  // For a FastLoad. Its state must be found from its target, which is the job's only for the script's first
  // load.
  void KeepStateWith(const TableName& target, const std::string& spare_database);

  // Runs the step of `plan`, which Job::ReplayTask has not found finished.
  void Run(const TaskPlan& plan, const std::function<void()>& work);

  engine::Session& session() override { return job_.session(); }
  [[nodiscard]] const Settings& settings() const override { return site_.settings; }
  [[nodiscard]] const ValueRules& rules() const override { return site_.rules; }
  [[nodiscard]] const TaskFlags& flags() const override { return site_.flags; }
  [[nodiscard]] const std::string& job_name() const override { return site_.job_name; }
  [[nodiscard]] const TableName& log_table() const override { return log_->note().table; }
  [[nodiscard]] rejects::TaskId task_id() const override {
    return {job_.facts().micros, job_.ledger().steps_passed()};
  }
  event::Bus& events() override { return site_.events; }
  TaskState& state() override { return *this; }
  JobControl& control() override { return site_.control; }
  void Claim(std::span<const TableName> tables, const OwnTables& own) override;

  [[nodiscard]] std::optional<Stored> LoadStored(const std::string& key) const override;
  void Save(engine::Session& session, const std::string& key, const Stored& state) override;
  void SaveProgress(engine::Session& session, const std::string& key, const Stored& state) override;
  void OwnWorkTable(engine::Session& session, const TableName& table) override;
  void OwnErrorTable(engine::Session& session, const TableName& table) override;
  void FinishInsert(engine::Session& session, const TaskResult& result) override;
  void Finish(engine::Session& session, const TaskResult& result) override;

 private:
  // The 2652 that stands in the way, if any.
  std::optional<Error> TryClaim(std::span<const TableName> tables);
  std::optional<Error> TryClaimOwn(const OwnTables& own);
  void SampleStream(engine::Session& session);
  void MarkTables(engine::Session& session, const TaskResult& result);
  void DropLocks();
  void RecordResult(engine::Session& session, const TaskResult& result);
  [[nodiscard]] bool shares_tables() const {
    return plan_.streams || TraitsOf(job_.identity().utility).streams;
  }

  Job& job_;
  JobSite& site_;
  std::chrono::seconds claim_wait_;
  RestartLog* log_;
  std::unique_ptr<JobLock> own_lock_;  // these two only for a FastLoad into another table than the job's
  std::unique_ptr<RestartLog> own_log_;
  std::vector<TableName> claimed_;
  OwnTables own_;
  TaskPlan plan_;
  std::optional<TableMarks> marks_;  // as the task's last transaction leaves them
  std::mutex sampling_;              // guards the job's marks and the next, against a stream's lanes
  std::vector<TableName> unsampled_;
  StepRecord outcome_;
  std::optional<StepRecord> finished_;
};

}  // namespace longshore::job
