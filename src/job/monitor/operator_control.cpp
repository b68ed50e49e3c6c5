#include "job/monitor/operator_control.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <utility>

#include "base/clock.h"
#include "engine/session.h"

namespace longshore::job {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr milliseconds kControlTick{100};
constexpr int kTicksBetweenExchanges = 4;  // so a job that ends at once opens no second connection
constexpr size_t kRateSamples = 12;

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGQUIT, SIGUSR1};
std::atomic<int64_t> stop_signal_micros = 0;

void OnStopSignal(int number) {
  // Wrappers such as timeout(1) send one signal twice.
  constexpr int64_t kEchoMicros = 500'000;
  const int64_t now = NowMicros();
  const int64_t last = stop_signal_micros.exchange(now);
  if (last == 0 || now - last < kEchoMicros) return;
  // Restart state is safe at every moment, so the impatient need not wait.
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void TrapStopSignals(bool trap) {
  for (const int number : kStopSignals) std::signal(number, trap ? OnStopSignal : SIG_DFL);
}

}  // namespace

OperatorControl::OperatorControl(event::Bus& events) : events_(events) { events_.Add(*this); }

OperatorControl::~OperatorControl() {
  Unwatch();
  events_.Remove(*this);
}

void OperatorControl::Watch(engine::Session& session, JobStatus status, Exchange exchange) {
  Unwatch();
  TrapStopSignals(true);
  session_ = &session;
  exchange_ = std::move(exchange);
  {
    const std::scoped_lock lock(mutex_);
    status_ = std::move(status);
    progress_.reset();
    reading_ = false;
    watching_ = true;
  }
  thread_ = std::thread([this] { Loop(); });
}

void OperatorControl::Unwatch() {
  {
    const std::scoped_lock lock(mutex_);
    watching_ = false;
  }
  wake_.notify_all();
  if (thread_.joinable()) thread_.join();
  exchange_ = nullptr;
  session_ = nullptr;
}

bool OperatorControl::stopping() const { return stop_ || abort_ || stop_signal_micros != 0; }

bool OperatorControl::wants_checkpoint() const { return stopping() || pause_ || checkpoint_; }

std::optional<Error> OperatorControl::StopError() const {
  if (abort_) return SevereError("the job was aborted at the operator's request");
  if (!stopping()) return std::nullopt;
  return UserError(stop_ ? "the job was stopped at the operator's request"
                         : "the job was stopped by a signal");
}

void OperatorControl::ThrowIfStopping() const {
  if (const std::optional<Error> stop = StopError()) throw Error(*stop);
}

void OperatorControl::ForgetStop() {
  stop_ = abort_ = pause_ = false;
  stop_signal_micros = 0;
  TrapStopSignals(false);
}

void OperatorControl::Sleep(milliseconds time) {
  const auto end = steady_clock::now() + time;
  while (true) {
    ThrowIfStopping();
    if (steady_clock::now() >= end) return;
    std::this_thread::sleep_until(std::min(end, steady_clock::now() + (kControlTick / 2)));
  }
}

void OperatorControl::AfterCheckpoint() {
  checkpoint_ = false;
  Sleep(milliseconds(0));
  if (!pause_) return;
  events_.Say("The job is paused.", event::Severity::kNotice);
  if (session_ != nullptr) session_->Release();
  waiting_ = true;
  while (pause_) Sleep(kControlTick);
  waiting_ = false;
}

void OperatorControl::ShowTotals(uint64_t records, uint64_t errors) {
  const std::scoped_lock lock(mutex_);
  status_.records = records;
  status_.errors = errors;
}

void OperatorControl::BeginTask(uint64_t rate, bool uses_status_table) {
  if (!rate_changed_) rate_ = rate;
  const std::scoped_lock lock(mutex_);
  status_.uses_status_table = uses_status_table;
}

void OperatorControl::RunInterruptibly(const std::function<void()>& work) {
  const auto allow = [this](bool allowed) {
    const std::scoped_lock lock(mutex_);
    interruptible_ = allowed;
  };
  allow(true);
  try {
    work();
  } catch (...) {
    allow(false);
    throw;
  }
  allow(false);
}

JobStatus OperatorControl::status() const {
  const std::scoped_lock lock(mutex_);
  JobStatus status = status_;
  status.state = "running";
  if (pause_) status.state = waiting_ ? "paused" : "pausing";
  if (stopping()) status.state = "stopping";
  status.rate_limit = rate_;
  status.updated_micros = static_cast<uint64_t>(NowMicros());
  return status;
}

void OperatorControl::Loop() {
  bool warned = false;
  for (int tick = 1;; ++tick) {
    {
      std::unique_lock lock(mutex_);
      if (wake_.wait_for(lock, kControlTick, [this] { return !watching_; })) return;
      // Again on every tick, since an interrupt between two statements is lost.
      if (interruptible_ && (abort_ || (stopping() && !reading_))) session_->Interrupt();
      if (tick % kTicksBetweenExchanges != 0) continue;
      Measure();
    }
    try {
      try {
        for (const JobRequest& request : exchange_(status())) Obey(request);
      } catch (const Error& error) {
        if (std::exchange(warned, true)) continue;
        events_.Say(fmt::format("The monitor cannot reach this job for now: {}", error.what()));
      }
    } catch (const std::exception&) {
      warned = true;  // the log is unwritable, which the job's own thread will meet and report
    }
  }
}

void OperatorControl::Measure() {
  status_.records_per_second = status_.statements_per_minute = 0;
  status_.seconds_left.reset();
  if (!progress_) return;
  const event::Progress& now = *progress_;
  samples_.push_back({steady_clock::now(), now});
  if (samples_.size() > kRateSamples) samples_.pop_front();
  const event::Progress& then = samples_.front().progress;
  const double seconds = std::chrono::duration<double>(samples_.back().time - samples_.front().time).count();
  if (now.records <= then.records || now.statements < then.statements) return;

  const auto speed = [&](uint64_t done) { return static_cast<double>(done) / seconds; };
  status_.records_per_second = static_cast<uint64_t>(std::llround(speed(now.records - then.records)));
  status_.statements_per_minute = static_cast<uint64_t>(speed(now.statements - then.statements) * 60);
  const auto estimate = [&](uint64_t before, uint64_t done, uint64_t total) {
    if (done <= before || done > total) return;
    status_.seconds_left = static_cast<uint64_t>(static_cast<double>(total - done) / speed(done - before));
  };
  if (now.bytes_total) estimate(then.bytes, now.bytes, *now.bytes_total);
  if (now.records_total) estimate(then.records, now.records, *now.records_total);
}

void OperatorControl::Obey(const JobRequest& request) {
  std::string wish;
  switch (request.action) {
    case JobRequest::Action::kRate:
      rate_changed_ = true;
      rate_ = request.rate;
      wish = request.rate == 0 ? "an unlimited rate"
                               : fmt::format("a rate of {} statements a minute", request.rate);
      break;
    case JobRequest::Action::kPause:
      pause_ = true;
      wish = "a checkpoint and a pause";
      break;
    case JobRequest::Action::kResume:
      pause_ = false;
      wish = "the job to go on";
      break;
    case JobRequest::Action::kStop:
      stop_ = true;
      wish = "a checkpoint and a stop";
      break;
    case JobRequest::Action::kAbort:
      abort_ = true;
      wish = "an abort";
      break;
    case JobRequest::Action::kCheckpoint:
      checkpoint_ = true;
      wish = "a checkpoint";
      break;
  }
  if (!wish.empty()) events_.Say(fmt::format("The operator asked for {}.", wish));
}

void OperatorControl::On(const event::PhaseBegan& event) {
  const std::scoped_lock lock(mutex_);
  reading_ = event.phase == event::Phase::kAcquisition;
  status_.phase = reading_ ? (status_.program == "tpump" ? "streaming" : "acquisition") : "application";
  progress_.reset();
  samples_.clear();
}

void OperatorControl::On(const event::PhaseEnded& /*event*/) {
  const std::scoped_lock lock(mutex_);
  reading_ = false;
  status_.phase = "script";
  progress_.reset();
}

void OperatorControl::On(const event::ImportBegan& event) {
  const std::scoped_lock lock(mutex_);
  status_.import_number = static_cast<uint64_t>(event.import_number);
  status_.records = status_.errors = status_.statements = status_.not_applied = status_.rejected = 0;
  status_.import_complete = false;
  progress_.reset();
  samples_.clear();
}

void OperatorControl::On(const event::ImportEnded& event) {
  const std::scoped_lock lock(mutex_);
  status_.import_complete = true;
  status_.records = event.counts.considered;
  status_.statements = event.counts.satisfied;
  status_.errors = event.counts.error_rows;
  status_.not_applied = event.counts.not_applied;
  status_.rejected = event.counts.rejected;
}

void OperatorControl::On(const event::Progress& event) {
  const std::scoped_lock lock(mutex_);
  progress_ = event;
  status_.records = event.records;
  if (reading_) status_.errors = event.errors;  // else those of acquisition stand until the task ends
  status_.statements = event.statements;
  status_.not_applied = event.not_applied;
}

void OperatorControl::On(const event::TaskEnded& event) {
  const std::scoped_lock lock(mutex_);
  if (status_.uses_status_table && !event.earlier_run) return;  // its row is for the last import alone
  status_.records = 0;
  status_.errors = event.counts.stream_errors.rows;
  for (const ImportCounts& import : event.counts.imports) status_.records += import.considered;
  for (const TableCounts& table : event.counts.tables)
    status_.errors += table.first_errors.rows + table.second_errors.rows;
}

void OperatorControl::On(const event::CheckpointTaken& /*event*/) { ++checkpoints_; }

}  // namespace longshore::job
