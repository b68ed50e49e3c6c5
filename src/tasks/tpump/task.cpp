// A TPump task: reads a window, waits for its turn, applies it, and so on to the end of each import.

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/clock.h"
#include "engine/catalog.h"
#include "engine/row_store.h"
#include "engine/transaction.h"
#include "plan/bind_task.h"
#include "record/errors.h"
#include "tasks/block_reader.h"
#include "tasks/run_task.h"
#include "tasks/task_inputs.h"
#include "tasks/tpump/lanes.h"
#include "tasks/tpump/pacer.h"

namespace longshore::tasks {
namespace {

using std::chrono::milliseconds;

constexpr const char* kTPumpErrorsKey = "error table";
constexpr size_t kTPumpWindowBytes = size_t{32} << 20;

bool AreReplayable(const std::vector<record::InputSpec>& inputs) {
  return std::none_of(inputs.begin(), inputs.end(), [](const record::InputSpec& input) {
    return input.source.inmod || input.source.access_module;
  });
}

struct StreamErrorTable {
  TableName name;
  bool shared = false;  // it was there before the task, which appends to it
};

void ListMembers(Members& member, StreamErrorTable& table) {
  ListMembers(member, table.name);
  member("shared", table.shared);
}

class TPumpRun {
 public:
  TPumpRun(job::TaskContext& context, const script::TPumpTask& task)
      : context_(context),
        session_(context.session()),
        task_(task),
        inputs_(MakeInputs(context, task.imports, task.options, Utility::kTPump)),
        plan_(plan::BindTask(task, inputs_, apply::SchemaOf(session_), context.rules())),
        errors_(session_, ErrorSpec()),
        lanes_(context, task, plan_, errors_, AreReplayable(inputs_)),
        // Taking a DuckDB file back costs about 50 ms.
        pacer_(milliseconds(IsEmbedded() ? 400 : 100)),
        done_{.counts = job::EmptyTPumpCounts(plan_)} {}

  job::TaskResult Run() {
    context_.Claim(apply::TargetsOf(plan_), {.names = {errors_.name()}, .appends = task_.append_errors});
    std::optional<job::TPumpWindow> last =
        job::LoadLastWindow([&](const std::string& key) { return context_.state().LoadStored(key); });
    PrepareErrorTable(last ? last->After().counts.stream_errors.rows : 0);
    if (last) {
      windows_ = last->number;
      any_record_passed_ = last->any_record_passed;
      done_ = last->IsComplete() ? last->After() : last->before;
      if (!last->IsComplete()) unfinished_ = std::move(last);
    }
    context_.events().Emit(
        event::PhaseBegan{event::Phase::kAcquisition, static_cast<int>(lanes_.sessions_max())});
    rows_scanned_ = CountScannedRows();
    const size_t begun = done_.consumed.size();
    for (size_t import = 0; import < inputs_.size(); ++import) RunImport(import, import + 1 < begun);
    if (done_.counts.stream_errors.rows > 0 && !any_record_passed_)
      throw rejects::EveryRecordRejected(first_reject_);
    Finish();
    context_.events().Emit(event::PhaseEnded{event::Phase::kAcquisition});
    return std::move(done_);
  }

 private:
  [[nodiscard]] bool IsEmbedded() const { return session_.abilities().is_embedded; }

  [[nodiscard]] rejects::ErrorTableSpec ErrorSpec() const {
    TableName name =
        task_.error_table.value_or(TableName{context_.log_table().database, context_.job_name() + "_ET"});
    if (const auto stored = context_.state().Load<StreamErrorTable>(kTPumpErrorsKey)) {
      name = stored->name;
    }

    return {.kind = rejects::ErrorTableKind::kStream,
            .name = name,
            .targets = apply::TargetsOf(plan_),
            .queue = task_.queue_table,
            .started_micros = NowMicros(),
            .owner = context_.log_table(),
            .task = context_.task_id()};
  }

  // `counted` is the number of rows that earlier runs have put there.
  void PrepareErrorTable(uint64_t counted) {
    engine::Transaction transaction(session_);
    const auto stored = context_.state().Load<StreamErrorTable>(kTPumpErrorsKey);
    if (task_.append_errors || (stored && stored->shared)) {
      errors_.Adopt(session_);
      errors_.RequireRows(session_, counted);
      errors_.NoteTargets(session_);
    } else if (stored) {
      errors_.Resume(session_, context_.events(), counted);
    } else {
      errors_.SetOldAside(session_, context_.events());
    }
    shares_errors_ = stored ? stored->shared : errors_.exists();
    errors_.Create(session_);
    if (!shares_errors_) context_.state().OwnErrorTable(session_, errors_.name());
    context_.state().Save(session_, kTPumpErrorsKey,
                          Stored(StreamErrorTable{errors_.name(), shares_errors_}));
    transaction.Commit();
  }

  void RunImport(size_t import, bool is_finished) {
    const record::InputSpec& input = inputs_[import];
    const bool resumed = import < done_.consumed.size();
    if (!resumed) done_.consumed.emplace_back();
    const record::Position start = done_.consumed[import];
    context_.events().Emit(event::ImportBegan{input.import_number, input.SourceName(),
                                              std::max(start.records + 1, input.source.first_record),
                                              resumed});
    if (!is_finished || CanBeReadAgain(input)) {
      const auto reader = record::OpenReader(input, resumed ? std::optional(start) : std::nullopt);
      is_finished ? RequireEnded(*reader, input.SourceName(), start) : Pump(input, *reader);
    }
    context_.events().Emit(event::ImportEnded{input.import_number, done_.counts.imports[import]});
  }

  void Pump(const record::InputSpec& input, record::Reader& reader) {
    BlockReader blocks(plan_, input);
    if (unfinished_) FinishWindow(input, reader, blocks);
    const script::CheckpointRate& interval = task_.options.checkpoint;
    job::CheckpointClock clock(context_, {std::chrono::minutes(interval.minutes), interval.records},
                               position().records);
    if (position().records > 0) ReportProgress(input, reader);
    for (bool ended = false; !ended;) {
      CheckErrorLimit();
      const uint64_t rate = context_.control().rate();
      const uint64_t records = std::min(RecordsPerWindow(rate), clock.RecordsUntilDue(position().records));
      BlockReader::Round round = blocks.Read(ChunksOf(reader), records, kTPumpWindowBytes);
      ended = round.input_ended;
      if (round.records > 0) {
        RunWindow(input, reader, round, rate);
      } else if (!ended) {
        session_.Release();
      }
      ReportProgress(input, reader);
      if (round.failure) std::rethrow_exception(round.failure);
      if (ended || !clock.Due(position().records)) continue;
      context_.events().Emit(event::CheckpointBegan{position().records});
      clock.Taken(position().records);
    }
    CheckErrorLimit();
  }

  // DuckDB goes through the whole of a table to find a window's rows.
  [[nodiscard]] uint64_t CountScannedRows() const {
    uint64_t rows = 0;
    for (const plan::TablePlan& table : plan_.tables)
      rows += IsEmbedded() && !table.indexes.empty() ? session_.rows().Count(table.table) : 0;
    return rows;
  }

  record::Position& position() { return done_.consumed.back(); }

  [[nodiscard]] uint64_t RecordsPerWindow(uint64_t rate) const {
    constexpr int kUsualPack = 20;
    uint64_t statements = pacer_.StatementsPerTick(rate);
    if (context_.settings().exact_checkpoints && !task_.pack_maximum) {
      statements = std::min<uint64_t>(statements, task_.pack.value_or(kUsualPack));
    }
    const double records = static_cast<double>(statements) / statements_per_record_;
    // A window that is small beside the rows that it must go through would hardly be any quicker.
    const size_t worthwhile = std::max<size_t>(rows_scanned_ / 16, lanes_.hot_key_rows() / 4);
    const size_t most = std::min(std::max(quick_records_, worthwhile),
                                 apply::WindowSize::For(session_, context_.settings(), plan_).changes);
    return static_cast<uint64_t>(std::clamp(records, 1.0, static_cast<double>(most)));
  }

  static ImportCounts CountInput(const job::TPumpWindow& window, const BlockReader::Round& round) {
    ImportCounts counts{.skipped =
                            window.end.records - window.before.consumed.back().records - round.records};
    for (const auto& block : round.blocks) {
      AddCounts(counts, block->counts);
      counts.satisfied += block->statements - block->counts.satisfied;
    }
    return counts;
  }

  void RunWindow(const record::InputSpec& input, record::Reader& reader, BlockReader::Round& round,
                 uint64_t rate) {
    job::TPumpWindow window{.number = ++windows_, .before = done_, .end = reader.Checkpoint()};
    const ImportCounts counts = CountInput(window, round);
    for (const auto& block : round.blocks) {
      if (!first_reject_ && !block->refused.empty()) first_reject_ = block->refused.front().reject;
      any_record_passed_ = any_record_passed_ || !block->changes.empty() || block->counts.not_applied > 0;
    }
    window.any_record_passed = any_record_passed_;
    statements_per_record_ =
        std::max(static_cast<double>(counts.satisfied), 1.0) / static_cast<double>(round.records);
    pacer_.Book(counts.satisfied, rate, Pacer::Clock::now());
    AwaitTurn();

    const auto started = Pacer::Clock::now();
    window.lanes = lanes_.OpenLanesFor(counts.satisfied);
    window.committed.resize(window.lanes);
    lanes_.Apply(window, round.blocks, input, counts);
    done_ = window.After();
    reader.Committed(window.end);
    if (windows_ % 16 == 0) rows_scanned_ = CountScannedRows();
    AdjustWindowSize(round.records, Pacer::Clock::now() - started);
  }

  // Row locks are held for about 0.2 s. DuckDB has none, and scans its table for each window.
  void AdjustWindowSize(uint64_t records, Pacer::Clock::duration took) {
    constexpr size_t kRecordsMin = 64;
    const std::chrono::duration<double> aim = milliseconds(IsEmbedded() ? 600 : 200);
    const double scale = std::min(aim / took, 4.0);
    if (records >= quick_records_ || scale < 1) {
      quick_records_ =
          std::max(kRecordsMin,
                   static_cast<size_t>(static_cast<double>(std::max(records, quick_records_ / 2)) * scale));
    }
  }

  void AwaitTurn() {
    constexpr milliseconds kWorthReleasing(60);
    constexpr Pacer::Clock::duration kNap = milliseconds(100);
    JobControl& control = context_.control();
    for (Pacer::Clock::duration left{};
         (left = pacer_.TimeLeft(control.rate(), Pacer::Clock::now())).count() > 0;) {
      const auto wake = Pacer::Clock::now() + std::min(left, kNap);
      if (left >= kWorthReleasing || session_.others_waiting()) session_.Release();
      if (control.wants_checkpoint()) control.AfterCheckpoint();
      std::this_thread::sleep_until(wake);
    }
  }

  // Reads the window that an earlier run died in, and applies the lanes that it did not commit.
  void FinishWindow(const record::InputSpec& input, record::Reader& reader, BlockReader& blocks) {
    job::TPumpWindow window = std::move(unfinished_.value());
    unfinished_.reset();
    BlockReader::Round whole;
    const auto next_record = [&] {
      return std::max(reader.Checkpoint().records, input.source.first_record - 1);
    };
    while (!whole.input_ended && next_record() < window.end.records) {
      // In halves, so as not to overshoot: the skipped headers of a glob's files count as records too.
      BlockReader::Round round =
          blocks.Read(ChunksOf(reader), std::max<uint64_t>((window.end.records - next_record()) / 2, 1),
                      kTPumpWindowBytes);
      if (round.failure) std::rethrow_exception(round.failure);
      whole.records += round.records;
      whole.input_ended = round.input_ended;
      std::move(round.blocks.begin(), round.blocks.end(), std::back_inserter(whole.blocks));
    }
    if (reader.Checkpoint() != window.end) {
      throw record::InputChanged(
          fmt::format("the first {} records of {} are not those that an earlier run committed",
                      window.end.records, input.SourceName()));
    }
    lanes_.Apply(window, whole.blocks, input, CountInput(window, whole));
    done_ = window.After();
  }

  void CheckErrorLimit() const {
    ImportCounts total;
    for (const ImportCounts& import : done_.counts.imports) {
      total.considered += import.considered;
      total.error_rows += import.error_rows - std::min(import.error_rows, import.rejected);
    }
    if (const auto over = rejects::OverErrorLimit(task_.options.error_limit, total.error_rows,
                                                  total.considered, /*are_committed=*/true))
      throw Error(*over);
  }

  void ReportProgress(const record::InputSpec& input, const record::Reader& reader) {
    const ImportCounts& counts = done_.counts.imports[input.import_number - 1];
    // The reader is up to a megabyte ahead, which at a low RATE is hours.
    const uint64_t read = std::min(reader.stored_bytes_read(), position().bytes);
    context_.events().Emit(event::Progress{counts.considered, counts.error_rows, counts.satisfied,
                                           counts.not_applied, read, reader.stored_bytes_total()});
  }

  void Finish() {
    engine::Transaction transaction(session_);
    ErrorTableCounts& counts = done_.counts.stream_errors;
    counts.name = task_.error_table.value_or(errors_.name()).ToString();
    counts.dropped =
        counts.rows == 0 && !task_.keep_error_table && !shares_errors_ && errors_.Count(session_) == 0;
    if (counts.dropped) errors_.Drop(session_);
    context_.state().Finish(session_, done_);
    transaction.Commit();
  }

  job::TaskContext& context_;
  engine::Session& session_;
  const script::TPumpTask& task_;
  const std::vector<record::InputSpec> inputs_;
  const plan::TaskPlan plan_;
  rejects::ErrorTable errors_;
  TPumpLanes lanes_;
  Pacer pacer_;
  job::TaskResult done_;  // what is committed
  uint64_t windows_ = 0;
  std::optional<job::TPumpWindow> unfinished_;
  bool shares_errors_ = false;  // APPEND found the table there
  uint64_t rows_scanned_ = 0;
  size_t quick_records_ = 256;  // that a short transaction can take
  double statements_per_record_ = 1;
  std::optional<rejects::Reject> first_reject_;
  bool any_record_passed_ = false;
};

}  // namespace

job::TaskResult RunTPumpTask(job::TaskContext& context, const script::TPumpTask& task) {
  return TPumpRun(context, task).Run();
}

}  // namespace longshore::tasks
