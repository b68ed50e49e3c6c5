#include "record/read/reader.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>

#include "base/shrunk.h"
#include "base/stored.h"
#include "record/errors.h"
#include "record/read/chunk_end.h"
#include "record/read/file_start.h"
#include "record/read/framer.h"
#include "record/read/preamble.h"
#include "record/source/sources.h"
#include "record/spec.h"

namespace longshore::record {
namespace {

// Position::source_state.
struct TrustedPlace {
  std::string source;
  std::string context;
};

void ListMembers(Members& member, TrustedPlace& place) {
  member("source", place.source);
  member("context", place.context);
}

constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kMostBufferBytes = kMostRecordBytes + 2;  // with a CRLF

class ChunkReader : public Reader {
 public:
  explicit ChunkReader(InputSpec spec) : spec_(std::move(spec)), source_(OpenSource(spec_)) {
    XXH3_64bits_reset(checksum_.get());
  }

  ReadResult Read(Chunk& chunk, const ReadLimits& limits) override {
    const Deadline deadline = std::chrono::steady_clock::now() + limits.wait;
    const uint64_t last = spec_.source.last_record.value_or(UINT64_MAX);
    Cut taken;
    while (records_ < last && (file_ || OpenNextFile())) {
      if (SkipTo(spec_.source.first_record - 1)) {
        if (records_ >= last) break;
        const uint64_t wanted = std::clamp<uint64_t>(limits.records, 1, last - records_);
        const bool can_go_on = CutMore(taken, wanted, last - records_);
        if (taken.records > 0 &&
            (!can_go_on || taken.records >= wanted || file_ended_ || failure_ ||
             pending().size() >= chunk_bytes_ || std::chrono::steady_clock::now() >= deadline)) {
          return HandOver(taken, chunk);
        }
      }
      if (!Fill(deadline)) return taken.records > 0 ? HandOver(taken, chunk) : ReadResult::kNothingYet;
    }
    // A task keeps the readers of all its imports.
    buffer_ = std::string(pending());
    buffer_.shrink_to_fit();
    end_ -= std::exchange(begin_, 0);
    return ReadResult::kEnd;
  }

  Position Checkpoint() override {
    Position position{records_, bytes_, XXH3_64bits_digest(checksum_.get())};
    if (std::optional<std::string> state = source_->Checkpoint(pending())) {
      position.source_state = ToJson(TrustedPlace{std::move(*state), framing_ ? framing_->context : ""});
    }
    return position;
  }

  void Committed(const Position& position) override {
    if (!position.source_state.empty())
      source_->Committed(FromJson<TrustedPlace>(position.source_state).source);
  }

  // What waits in the buffer is taken to be packed like the rest.
  [[nodiscard]] uint64_t stored_bytes_read() const override {
    const uint64_t stored = source_->stored_bytes_read();
    return pending().empty() ? stored
                             : static_cast<uint64_t>(Int128{stored} * bytes_ / (bytes_ + pending().size()));
  }
  [[nodiscard]] std::optional<uint64_t> stored_bytes_total() const override {
    return source_->stored_bytes_total();
  }

  void Resume(const Position& position) {
    if (!position.source_state.empty()) return Trust(position);
    while (records_ < position.records && (file_ || OpenNextFile()) && !SkipTo(position.records)) {
      Fill(std::chrono::steady_clock::now() + std::chrono::seconds(1));
    }
    if (records_ < position.records) {
      throw InputChanged(fmt::format("{} has {} records, but an earlier run committed {}", spec_.SourceName(),
                                     records_, position.records));
    }
    if (bytes_ != position.bytes || XXH3_64bits_digest(checksum_.get()) != position.checksum) {
      throw InputChanged(fmt::format("the first {} records of {} are not those that an earlier run committed",
                                     position.records, spec_.SourceName()));
    }
  }

 private:
  [[nodiscard]] std::string_view pending() const { return {buffer_.data() + begin_, end_ - begin_}; }

  void Trust(const Position& position) {
    const auto state = FromJson<TrustedPlace>(position.source_state);
    source_->Resume(state.source);
    OpenNextFile();
    records_ = position.records;
    bytes_ = position.bytes;

    if (const std::string& context = state.context; !context.empty()) {
      framing_ = std::make_unique<FileFraming>(spec_, FileTraits::FromContext(context));
    }
    header_settled_ = true;
  }

  bool OpenNextFile() {
    if (input_ended_) return false;
    file_ = source_->NextFile();
    input_ended_ = !file_;
    framing_.reset();
    file_ended_ = header_settled_ = false;
    if (file_ && spec_.events != nullptr) spec_.events->Emit(event::FileOpened{spec_.import_number, *file_});
    return !input_ended_;
  }

  // Gets more of the file, or leaves it once it is used up. False if nothing came in time.
  bool Fill(Deadline deadline) {
    if (failure_) std::rethrow_exception(failure_);
    if (file_ended_) {
      LS_CHECK(pending().empty());
      file_.reset();
      return true;
    }
    MakeRoom();
    try {
      const std::optional<size_t> got =
          source_->Read({buffer_.data() + end_, buffer_.size() - end_}, deadline);
      if (!got) return false;
      end_ += *got;
      file_ended_ = *got == 0;
    } catch (const Error&) {
      failure_ = std::current_exception();  // the whole records in front of it go first
    }
    return true;
  }

  void MakeRoom() {
    if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    if (end_ >= kMostBufferBytes) {
      throw AtRecord(
          "it is longer than the limit of 16 MiB; look for an unclosed quote, missing line ends, or "
          "a wrong record format or character set (-c)");
    }
    buffer_.resize(std::min(((end_ / chunk_bytes_) + 1) * chunk_bytes_, kMostBufferBytes));
  }

  [[nodiscard]] Error AtRecord(std::string_view problem) const {
    return SevereError(fmt::format("{}, record {}: {}", file_.value_or(""), records_ + 1, problem));
  }

  void Notice(const std::string& text, event::Severity severity = event::Severity::kNotice) const {
    if (spec_.events != nullptr) spec_.events->Say(fmt::format("{}: {}", file_.value_or(""), text), severity);
  }

  // Adds to `taken`, up to `wanted` records in all; with `most`, as CutForChunk does. False if what follows
  // them cannot be framed.
  bool CutMore(Cut& taken, uint64_t wanted, std::optional<uint64_t> most = {}) {
    try {
      const std::string_view text = pending().substr(taken.bytes);
      const Cut more = most && !failure_
                           ? CutForChunk(spec_, *framing_, text, file_ended_, wanted - taken.records,
                                         *most - taken.records)
                           : framing_->framer->CutRecords(text, file_ended_, wanted - taken.records);
      taken = {taken.bytes + more.bytes, taken.records + more.records};
      return true;
    } catch (const Unframable& problem) {
      if (taken.records == 0) throw AtRecord(problem.what());
      return false;
    }
  }

  // Passes the file's header and the records up to number `record`. False if it needs more bytes for that.
  bool SkipTo(uint64_t record) {
    if (!framing_ && !StartFile()) return false;
    if (file_ended_ && HasLineEnds(spec_, framing_->traits))
      end_ = begin_ + framing_->rules.WithoutEndMark(pending()).size();
    if (!header_settled_ && !SettleHeader()) return false;
    while (records_ < record) {
      Cut skipped;
      CutMore(skipped, record - records_);
      if (skipped.records == 0) return false;
      Consume(skipped);
    }
    return true;
  }

  bool StartFile() {
    std::optional<FileStart> start;
    try {
      start = ExamineStart(spec_, pending(), file_ended_, records_ + 1,
                           source_->stored_bytes_total().has_value());
    } catch (const Unframable& problem) {
      throw AtRecord(problem.what());
    }
    if (!start) return false;
    if (records_ == 0) preamble_ = pending().substr(0, start->mark_bytes);
    begin_ += start->mark_bytes;
    framing_ = std::make_unique<FileFraming>(spec_, std::move(start->traits));
    for (const std::string& notice : start->notices) Notice(notice);
    return true;
  }

  // The records that FROM skips in the first file are skipped in each later one that repeats the last of
  // them.
  bool SettleHeader() {
    const uint64_t count = spec_.source.first_record - 1;
    if (count == 0 || count > kMostHeaderRecords) return header_settled_ = true;
    Cut header;
    if (CutMore(header, count) && header.records < count && !file_ended_) return false;
    std::string last_line;
    for (std::string_view rest = pending().substr(0, header.bytes); !rest.empty();) {
      const Frame frame = framing_->framer->Next(rest, true);
      if (!frame.body.empty()) last_line = frame.body;
      rest.remove_prefix(frame.size);
    }
    if (records_ == 0) {
      header_ = last_line;
      preamble_ += pending().substr(0, header.bytes);
    } else if (spec_.source.skips_in_every_file) {
      Consume(header);
    } else if (header.records == count && last_line == header_) {
      Notice("its header is the first file's, and is skipped too", event::Severity::kInfo);
      Consume(header);
    } else if (header.records > 0 && records_ >= count) {
      Notice("it does not start with the first file's header, so all its records are read as data");
    }
    return header_settled_ = true;
  }

  void Consume(const Cut& cut) {
    XXH3_64bits_update(checksum_.get(), buffer_.data() + begin_, cut.bytes);
    begin_ += cut.bytes;
    bytes_ += cut.bytes;
    records_ += cut.records;
  }

  ReadResult HandOver(const Cut& cut, Chunk& chunk) {
    chunk.file = file_.value_or("");
    chunk.context = WithPreamble(framing_->context, preamble_);
    chunk.first_record = records_ + 1;
    chunk.records = cut.records;
    const size_t start = begin_;
    Consume(cut);
    if (start > 0 || cut.bytes < buffer_.size() / 2) {
      chunk.bytes.assign(buffer_, start, cut.bytes);
      return ReadResult::kChunk;
    }
    // The two strings trade places. A reused one is nearly full size already, so little is zeroed or copied.
    chunk.bytes.swap(buffer_);
    end_ -= std::exchange(begin_, 0);
    if (buffer_.size() < end_) buffer_.resize(end_);
    std::memcpy(buffer_.data(), chunk.bytes.data() + cut.bytes, end_);
    chunk.bytes.resize(cut.bytes);
    return ReadResult::kChunk;
  }

  InputSpec spec_;
  const size_t chunk_bytes_ = Shrunk(kChunkBytes);
  std::unique_ptr<ByteSource> source_;
  std::exception_ptr failure_;
  bool input_ended_ = false;

  std::optional<std::string> file_;
  bool file_ended_ = false;
  std::unique_ptr<FileFraming> framing_;
  bool header_settled_ = false;
  std::string header_;
  std::string preamble_;  // of the first file

  std::string buffer_;
  size_t begin_ = 0;  // of what is read but not consumed
  size_t end_ = 0;

  uint64_t records_ = 0;
  uint64_t bytes_ = 0;
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> checksum_{XXH3_createState(), XXH3_freeState};
};

}  // namespace

std::unique_ptr<Reader> OpenReader(const InputSpec& spec, const std::optional<Position>& resume) {
  auto reader = std::make_unique<ChunkReader>(spec);
  if (resume && (resume->records > 0 || !resume->source_state.empty())) reader->Resume(*resume);
  return reader;
}

}  // namespace longshore::record
