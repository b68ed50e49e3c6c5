// FastLoad's INSERT: from the input into the shadow table and the first error table.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "base/shrunk.h"
#include "engine/row_store.h"
#include "engine/transaction.h"
#include "record/read/reader.h"
#include "rejects/record_faults.h"
#include "tasks/fastload/feed.h"
#include "tasks/fastload/load.h"

namespace longshore::tasks {
namespace {

class FastLoadAcquisition {
 public:
  FastLoadAcquisition(FastLoadRun& load, const record::InputSpec& input, const plan::RowPlan& plan,
                      const script::TaskOptions& options)
      : load_(load),
        context_(load.context),
        input_(input),
        options_(options),
        committed_(load.state.files.back()),
        file_(committed_),
        reader_(record::OpenReader(input, file_.position)),
        clock_(context_, {std::chrono::minutes(options.checkpoint.minutes), options.checkpoint.records},
               RecordsBehind()),
        feed_({input, plan, *reader_, clock_, context_.events(), load.repeats ? &*load.repeats : nullptr,
               file_.base, RecordsBehind(), file_.errors}),
        reporter_(context_.events()),
        limited_errors_(load.state.Total(&FastLoadFile::errors) -
                        load.state.Total(&FastLoadFile::unsplittable)) {}

  void Run() {
    if (const std::optional<Error> stop = ReasonToStop(false)) throw Error(*stop);
    OpenHelpers();
    event::Bus& events = context_.events();
    events.Emit(event::PhaseBegan{event::Phase::kAcquisition, static_cast<int>(helpers_.size() + 1)});
    events.Emit(event::ImportBegan{input_.import_number, input_.SourceName(), RecordsBehind() + 1,
                                   file_.position.has_value()});
    while (!committed_.finished) LoadToCheckpoint();
    events.Emit(event::ImportEnded{input_.import_number, CountsOf(committed_)});
    events.Emit(event::PhaseEnded{event::Phase::kAcquisition});
  }

 private:
  [[nodiscard]] uint64_t RecordsBehind() const {
    return std::max(file_.position ? file_.position->records : 0, input_.source.first_record - 1);
  }

  // DuckDB needs none, since its own threads pull the rows; nor does a small input.
  void OpenHelpers() {
    constexpr uint64_t kBytesWorthSession = uint64_t{2} << 20;
    constexpr int kUsualMostSessions = 8;
    if (context_.session().abilities().is_embedded) return;
    const std::optional<int> limit = context_.flags().SessionLimit(options_.sessions);
    const std::optional<uint64_t> bytes = reader_->stored_bytes_total();
    const auto sessions =
        std::min<uint64_t>({static_cast<uint64_t>(limit.value_or(kUsualMostSessions)), ThreadCount(),
                            bytes.value_or(UINT64_MAX) / Shrunk(kBytesWorthSession)});
    try {
      while (helpers_.size() + 1 < sessions) helpers_.push_back(context_.session().Clone());
    } catch (const Error& refusal) {
      context_.events().Say(
          fmt::format("Going on with {} sessions: {}", helpers_.size() + 1, refusal.what()));
    }
  }

  void LoadToCheckpoint() {
    engine::Transaction transaction(context_.session());
    FastLoadFeed::Round round;
    std::optional<Error> stop;
    while (!round.checkpoint_due && !round.input_ended && !stop) {
      round = LoadRound();
      stop = ReasonToStop(round.input_ended);
    }
    // Unless refused records are committed already, the user may yet repair them and start again.
    const bool provisional = stop && load_.state.Total(&FastLoadFile::errors) == 0;
    if (provisional) {
      load_.state.provisional_errors = file_.errors;
    } else {
      if (!round.input_ended) context_.events().Emit(event::CheckpointBegan{feed_.last_record()});
      Advance(round.input_ended && !stop);
    }
    load_.state.Save(context_.state(), context_.session());
    if (committed_.finished) {
      context_.state().FinishInsert(context_.session(), {{.imports = {CountsOf(file_)}}, {position_}});
    }
    if (stop) load_.second_errors.Create(context_.session());
    transaction.Commit();
    if (!provisional) reader_->Committed(position_);
    if (stop) throw Error(*stop);
    if (!committed_.finished) clock_.Taken(feed_.last_record());
  }

  void Advance(bool finished) {
    position_ = reader_->Checkpoint();
    file_.skipped += position_.records - (file_.position ? file_.position->records : 0) -
                     std::exchange(records_since_checkpoint_, 0);
    file_.position = position_;
    file_.finished = finished;
    committed_ = file_;
  }

  // The helpers commit their rows by themselves. A restart deletes those beyond the checkpoint.
  FastLoadFeed::Round LoadRound() {
    const uint64_t limit = options_.error_limit ? options_.error_limit->count : UINT64_MAX;
    feed_.BeginRound(limit - std::min(limit, limited_errors_));
    const ColumnList columns = load_.shadow.StoredColumns();
    RunOnThreads(helpers_.size() + 1, [&](size_t index) {
      try {
        (index == 0 ? context_.session() : *helpers_[index - 1]).rows().Append(load_.shadow, columns, feed_);
      } catch (...) {
        feed_.CutRoundShort();
        throw;
      }
    });
    FastLoadFeed::Round round = feed_.EndRound();
    StoreRefusals(round.refusals);
    // The feed reports a chunk before it has found its errors, and the job may stop for those.
    context_.events().Emit(event::Progress{.records = feed_.last_record(),
                                           .errors = file_.errors,
                                           .bytes = reader_->stored_bytes_read(),
                                           .bytes_total = reader_->stored_bytes_total()});
    if (round.read_failure) std::rethrow_exception(round.read_failure);
    LS_CHECK(round.records == round.rows + round.refusals.size() + round.blank_lines);
    records_since_checkpoint_ += round.records;
    file_.staged += round.rows;
    return round;
  }

  void StoreRefusals(std::vector<FastLoadFeed::Refusal>& refusals) {
    std::vector<rejects::Reject> rejects;
    const std::string target = load_.target.name.ToString();
    for (FastLoadFeed::Refusal& refusal : refusals) {
      refusal.reject.target = target;
      // The feed has reported the whole chunk.
      if (refusal.unsplittable && !input_.format.no_stop)
        context_.events().Emit(event::Progress{.records = refusal.reject.record_number,
                                               .errors = file_.errors + rejects.size()});
      if (refusal.unsplittable) reporter_.ReportUnsplittable(refusal.reject, input_.format);
      reporter_.Report(refusal.reject);
      ++(refusal.unsplittable ? file_.unsplittable : limited_errors_);
      rejects.push_back(std::move(refusal.reject));
    }
    if (!first_reject_ && !rejects.empty()) first_reject_ = rejects.front();
    load_.first_errors.Append(context_.session(), rejects);
    file_.errors += rejects.size();
  }

  [[nodiscard]] std::optional<Error> ReasonToStop(bool input_ended) const {
    if (options_.error_limit && limited_errors_ >= options_.error_limit->count) {
      return SevereError(
          fmt::format("The error limit was reached: {} has {} records, and ERRLIMIT is {}. See why with "
                      "`longshore rejects "
                      "{}`, then repair the input or raise the limit, and run the job again.",
                      load_.first_errors.name().ToString(), limited_errors_, options_.error_limit->count,
                      load_.target.name.ToString()));
    }
    if (!input_ended || file_.errors == 0 || file_.staged > 0) return std::nullopt;
    return rejects::EveryRecordRejected(
        first_reject_.value_or(rejects::Reject{.record_number = input_.source.first_record,
                                               .reason = "see `longshore rejects`",
                                               .file = file_.name}));
  }

  FastLoadRun& load_;
  job::TaskContext& context_;
  const record::InputSpec& input_;
  const script::TaskOptions& options_;
  FastLoadFile& committed_;
  FastLoadFile file_;  // with what the open transaction adds
  std::unique_ptr<record::Reader> reader_;
  job::CheckpointClock clock_;
  FastLoadFeed feed_;
  rejects::RejectReporter reporter_;
  uint64_t limited_errors_;  // those of the whole load that count towards ERRLIMIT
  uint64_t records_since_checkpoint_ = 0;
  record::Position position_;
  std::optional<rejects::Reject> first_reject_;
  std::vector<std::unique_ptr<engine::Session>> helpers_;
};

}  // namespace

void AcquireFastLoadFile(FastLoadRun& load, const record::InputSpec& input, const plan::RowPlan& plan,
                         const script::TaskOptions& options) {
  FastLoadAcquisition(load, input, plan, options).Run();
}

ImportCounts CountsOf(const FastLoadFile& file) {
  return {.skipped = file.skipped,
          .considered = file.staged + file.errors,
          .satisfied = file.staged + file.errors - file.unsplittable,
          .rejected = file.unsplittable,
          .error_rows = file.errors};
}

}  // namespace longshore::tasks
