#pragma once

#include <string>
#include <vector>

#include "base/events.h"
#include "base/transcript.h"
#include "load/files/request.h"
#include "report/log_output.h"

namespace longshore::cli {

// What `longshore load` prints in place of a job log: a few lines on stdout, and trouble on stderr.
class LoadSummary : public event::Listener, public Transcript {
 public:
  // `rejects_command` is what shows this load's rejects.
  LoadSummary(report::LogOutput& output, load::LoadMode mode, std::string rejects_command)
      : output_(output), mode_(mode), rejects_command_(std::move(rejects_command)) {}

  using event::Listener::On;
  void On(const event::JobStarted& event) override { target_ = event.target; }
  void On(const event::ImportBegan& event) override;
  void On(const event::RejectCause& event) override;
  void On(const event::Message& event) override;
  void On(const event::TaskEnded& event) override;

  void Failed(const Error& error) override { output_.Tell(error.Describe()); }
  void Close(int64_t /*return_code*/, event::Ending /*ending*/) override { output_.Write(closing_); }

  // A load has no script to follow.
  void Echo(const std::string& /*text*/, const std::string& /*substituted*/,
            const std::string& /*command*/) override {}
  void Print(const std::string& /*text*/) override {}
  void LoggedOn(const std::string& /*target*/, const std::string& /*charset*/) override {}
  void LogTableOpened(const std::string& /*name*/, bool /*restart*/) override {}
  void LoadingBegan() override {}
  void SqlSucceeded(const std::string& /*verb*/) override {}
  void SqlRefused(const Error& /*error*/) override {}
  void StepSkipped(int64_t /*earlier_code*/) override {}
  void Route(const std::string& /*file*/, const std::string& /*echo_file*/, bool /*echo_off*/) override {}

 private:
  [[nodiscard]] std::string Outcome(const TaskCounts& counts) const;

  report::LogOutput& output_;
  load::LoadMode mode_;
  std::string rejects_command_;
  std::string target_;
  std::vector<event::RejectCause> causes_;
  std::string closing_;
};

}  // namespace longshore::cli
