// MultiLoad's acquisition phase, and its restart.
//
// A restart decodes the work table's chunks again and rebuilds the first error tables from them, so its
// state is no more than the position of each import.

#include <fmt/core.h>

#include <algorithm>

#include "record/errors.h"
#include "tasks/multiload/import_load.h"
#include "tasks/task_inputs.h"

namespace longshore::tasks {
namespace {

constexpr const char* kAcquisitionKey = "acquisition";

struct AcquisitionState {
  std::vector<record::Position> consumed;  // of the imports that were begun
  uint64_t finished_imports = 0;
  uint64_t chunks = 0;  // in the work table
};

void ListMembers(Members& member, AcquisitionState& state) {
  member("consumed", state.consumed);
  member("finished imports", state.finished_imports);
  member("chunks", state.chunks);
}

class ImportAcquisition {
 public:
  explicit ImportAcquisition(MultiLoadRun& load)
      : load_(load),
        context_(load.context),
        events_(context_.events()),
        positions_(load.result.consumed),
        pending_(load.first_errors.size()) {}

  bool Run() {
    Prepare();
    events_.Emit(event::PhaseBegan{event::Phase::kAcquisition});
    const size_t imports = load_.task.pause_after.value_or(load_.inputs.size());
    for (size_t import = 0; import < std::max(imports, positions_.size()); ++import) Acquire(import);
    if (load_.task.pause_after) {
      Checkpoint();
      return false;
    }
    if (first_reject_ && load_.spool.changes() == 0 && not_applied_ == 0)
      Stop(rejects::EveryRecordRejected(first_reject_));
    // With a work table at hand, a restart of the application phase should not need the input.
    if (load_.work_table.exists()) {
      Checkpoint();
      events_.Emit(event::CheckpointTaken{positions_.empty() ? 0 : positions_.back().records});
    }
    FlushRejects();
    events_.Emit(event::PhaseEnded{event::Phase::kAcquisition});
    return true;
  }

 private:
  void Prepare() {
    const auto state = context_.state().Load<AcquisitionState>(kAcquisitionKey);
    if (state) {
      if (state->consumed.size() > load_.inputs.size()) {
        throw record::InputChanged(
            fmt::format("an earlier run has read from {} files, and this one has only {}",
                        state->consumed.size(), load_.inputs.size()));
      }
      positions_ = state->consumed;
      finished_ = state->finished_imports;
      if (state->chunks > 0) load_.work_table.Load(state->chunks, stored_);
    }
    if (stored_.size() == 0) load_.work_table.Drop();
    for (std::vector<rejects::ErrorTable>* tables : {&load_.first_errors, &load_.second_errors}) {
      for (rejects::ErrorTable& table : *tables) {
        if (state) {
          table.Renew(load_.Writing(), events_);
        } else {
          table.SetOldAside(load_.Writing(), events_);
        }
      }
    }
    // A refused restart must leave the error tables as they were.
    if (!state) load_.Commit();
  }

  void Acquire(size_t import) {
    const record::InputSpec& input = load_.inputs[import];
    const bool resumed = import < positions_.size();
    if (!resumed) positions_.emplace_back();
    events_.Emit(event::ImportBegan{input.import_number, input.SourceName(),
                                    std::max(positions_[import].records + 1, input.source.first_record),
                                    resumed});
    std::unique_ptr<record::Reader>& reader = load_.readers.emplace_back();
    // An import that was read to its end is compared again only if its input is still there.
    if (import >= finished_ || CanBeReadAgain(input)) {
      reader = record::OpenReader(input, resumed ? std::optional(positions_[import]) : std::nullopt);
    }
    BlockReader blocks(load_.plan, input);
    records_ = 0;
    for (bool ended = false; !ended;) {
      ended = Absorb(blocks.Read(stored_.Source(import, next_stored_), UINT64_MAX, RoundBytes()));
    }
    if (reader) ReadRest(import, blocks, *reader);
    if (input.open) reader.reset();  // a load may have thousands of files, and none keeps a position
    finished_ = std::max(finished_, import + 1);
    ImportCounts& counts = load_.result.counts.imports[import];
    counts.skipped = positions_[import].records - records_;
    events_.Emit(event::ImportEnded{input.import_number, counts});
  }

  void ReadRest(size_t import, BlockReader& blocks, record::Reader& reader) {
    const script::CheckpointRate& rate = load_.task.options.checkpoint;
    job::CheckpointClock clock(context_, {std::chrono::minutes(rate.minutes), rate.records},
                               last_record_ = positions_[import].records);
    const ImportCounts& counts = load_.result.counts.imports[import];
    for (;;) {
      BlockReader::Round round =
          blocks.Read(ChunksOf(reader), clock.RecordsUntilDue(last_record_), RoundBytes());
      if (round.records > 0 && import + 1 < positions_.size()) {
        throw record::InputChanged(fmt::format("{} has grown since an earlier run read it to its end",
                                               load_.inputs[import].SourceName()));
      }
      if (round.records > 0) finished_ = import;
      if (Absorb(std::move(round))) break;
      events_.Emit(event::Progress{.records = counts.considered,
                                   .errors = counts.error_rows,
                                   .not_applied = counts.not_applied,
                                   .bytes = reader.stored_bytes_read(),
                                   .bytes_total = reader.stored_bytes_total()});
      if (!clock.Due(last_record_)) continue;
      events_.Emit(event::CheckpointBegan{last_record_});
      positions_[import] = reader.Checkpoint();
      Checkpoint();
      clock.Taken(last_record_);
    }
    positions_[import] = reader.Checkpoint();
  }

  [[nodiscard]] size_t RoundBytes() const { return std::min(load_.window.bytes, size_t{48} << 20); }

  // Whether the input has ended.
  bool Absorb(BlockReader::Round round) {
    for (std::unique_ptr<ChangeBlock>& block : round.blocks) {
      for (ChangeBlock::Refused& refused : block->refused) Refuse(refused, load_.inputs[block->import]);
      AddCounts(load_.result.counts.imports[block->import], block->counts);
      records_ += block->chunk.records;
      last_record_ = block->chunk.first_record + block->chunk.records - 1;
      considered_ += block->counts.considered;
      not_applied_ += block->counts.not_applied;
      const ImportCounts& counts = load_.result.counts.imports[block->import];
      so_far_ = {
          .records = counts.considered, .errors = counts.error_rows, .not_applied = counts.not_applied};
      load_.spool.Add(std::move(block));
      if (const auto over = rejects::OverErrorLimit(load_.task.options.error_limit, limited_errors_,
                                                    considered_, /*are_committed=*/false))
        Stop(*over);
    }
    if (!round.failure) return round.input_ended;
    events_.Emit(so_far_);
    std::rethrow_exception(round.failure);
  }

  void Refuse(ChangeBlock::Refused& refused, const record::InputSpec& input) {
    constexpr size_t kPendingBytesMax = size_t{16} << 20;
    if (refused.unsplittable) load_.reporter.ReportUnsplittable(refused.reject, input.format);
    load_.reporter.Report(refused.reject);
    if (!first_reject_) first_reject_ = refused.reject;
    limited_errors_ += refused.unsplittable ? 0 : 1;
    ++load_.result.counts.tables[refused.target].first_errors.rows;
    pending_bytes_ += sizeof(rejects::Reject) + refused.reject.record.size() + refused.reject.reason.size();
    pending_[refused.target].push_back(std::move(refused.reject));
    if (pending_bytes_ > kPendingBytesMax) FlushRejects();
  }

  void FlushRejects() {
    for (size_t target = 0; target < pending_.size(); ++target) {
      if (!pending_[target].empty()) load_.first_errors[target].Append(load_.Writing(), pending_[target]);
      pending_[target].clear();
    }
    pending_bytes_ = 0;
  }

  void Checkpoint() {
    FlushRejects();
    engine::Session& session = load_.Writing();
    load_.work_table.CatchUp(load_.spool);
    const Stored state(AcquisitionState{positions_, finished_, load_.spool.chunks()});
    if (load_.spool.chunks() > 0 || load_.task.pause_after) {
      context_.state().SaveProgress(session, kAcquisitionKey, state);
    } else {
      context_.state().Save(session, kAcquisitionKey, state);
    }
    load_.CommitTables();
    for (size_t import = 0; import < load_.readers.size(); ++import) {
      if (load_.readers[import]) load_.readers[import]->Committed(positions_[import]);
    }
  }

  // Shows the rejects, but commits no more input: what followed the last checkpoint may yet be repaired.
  [[noreturn]] void Stop(const Error& error) {
    events_.Emit(so_far_);
    FlushRejects();
    if (!load_.work_table.exists()) ForgetAcquisition(load_);
    load_.CommitTables();
    throw Error(error);
  }

  MultiLoadRun& load_;
  job::TaskContext& context_;
  event::Bus& events_;
  std::vector<record::Position>& positions_;  // of the imports that were begun
  size_t finished_ = 0;                       // imports
  ChunkFile stored_;                          // what an earlier run committed
  size_t next_stored_ = 0;
  uint64_t records_ = 0;  // of this import, as is the next
  uint64_t last_record_ = 0;
  uint64_t considered_ = 0;  // of all imports, as are the next two
  uint64_t not_applied_ = 0;
  uint64_t limited_errors_ = 0;
  event::Progress so_far_;  // for the monitor, if the task ends here
  std::optional<rejects::Reject> first_reject_;
  std::vector<std::vector<rejects::Reject>> pending_;  // by target
  size_t pending_bytes_ = 0;
};

}  // namespace

void ForgetAcquisition(MultiLoadRun& load) { load.context.state().Save(load.Writing(), kAcquisitionKey, {}); }

bool AcquireImports(MultiLoadRun& load) { return ImportAcquisition(load).Run(); }

}  // namespace longshore::tasks
