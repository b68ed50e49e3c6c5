#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/events.h"
#include "job/monitor/job_status.h"
#include "job/task.h"

namespace longshore::job {

// Carries out what signals and the monitor ask of a job, and keeps its status from its events.
class OperatorControl : public JobControl, public event::Listener {
 public:
  // Publishes a status and gives the requests that have come. It runs on this object's thread.
  using Exchange = std::function<std::vector<JobRequest>(const JobStatus&)>;

  explicit OperatorControl(event::Bus& events);
  OperatorControl(const OperatorControl&) = delete;
  OperatorControl& operator=(const OperatorControl&) = delete;
  ~OperatorControl() override;

  // From here on the first SIGINT, SIGTERM, SIGQUIT or SIGUSR1 asks for a stop; a second one kills.
  void Watch(engine::Session& session, JobStatus status, Exchange exchange);

  // Once it returns, the session and the exchange are no longer used.
  void Unwatch();

  [[nodiscard]] bool wants_checkpoint() const override;
  void AfterCheckpoint() override;
  void ShowTotals(uint64_t records, uint64_t errors) override;
  void ThrowIfStopping() const override;
  [[nodiscard]] uint64_t rate() const override { return rate_; }

  void Obey(const JobRequest& request);

  // The script's RATE, which counts until the monitor sets another.
  void BeginTask(uint64_t rate, bool uses_status_table);

  // Runs `work`, and interrupts its session if the job is to stop while it is not reading input.
  void RunInterruptibly(const std::function<void()>& work);

  // Sleeps, but throws if the job is to stop.
  void Sleep(std::chrono::milliseconds time);

  // The error that ends the job, if it is to stop.
  [[nodiscard]] std::optional<Error> StopError() const;

  // For an interactive session, which outlives a stop.
  void ForgetStop();

  [[nodiscard]] JobStatus status() const;
  [[nodiscard]] uint64_t checkpoints() const { return checkpoints_; }

  using event::Listener::On;
  void On(const event::PhaseBegan& event) override;
  void On(const event::PhaseEnded& event) override;
  void On(const event::ImportBegan& event) override;
  void On(const event::ImportEnded& event) override;
  void On(const event::Progress& event) override;
  void On(const event::TaskEnded& event) override;
  void On(const event::CheckpointTaken& event) override;

 private:
  struct Sample {
    std::chrono::steady_clock::time_point time;
    event::Progress progress;
  };

  void Loop();
  void Measure();
  [[nodiscard]] bool stopping() const;

  event::Bus& events_;
  engine::Session* session_ = nullptr;
  Exchange exchange_;
  std::thread thread_;

  std::atomic<bool> stop_ = false;
  std::atomic<bool> abort_ = false;
  std::atomic<bool> pause_ = false;
  std::atomic<bool> waiting_ = false;  // paused, and at rest
  std::atomic<bool> checkpoint_ = false;
  std::atomic<bool> rate_changed_ = false;
  std::atomic<uint64_t> rate_ = 0;
  std::atomic<uint64_t> checkpoints_ = 0;

  mutable std::mutex mutex_;  // guards the rest; never held while emitting
  std::condition_variable wake_;
  bool watching_ = false;
  bool interruptible_ = false;
  bool reading_ = false;
  JobStatus status_;
  std::optional<event::Progress> progress_;
  std::deque<Sample> samples_;
};

}  // namespace longshore::job
