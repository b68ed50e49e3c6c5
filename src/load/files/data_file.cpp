#include "load/files/data_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/file.h"
#include "base/parallel.h"
#include "engine/duckdb/parquet_reader.h"
#include "input/files.h"
#include "input/reader.h"
#include "input/sources.h"

namespace longshore::load {
namespace {

constexpr std::string_view kParquetMagic = "PAR1\x15";
constexpr std::string_view kZipMagic = "PK\x03\x04";

class DataFileSource : public input::ByteSource {
 public:
  DataFileSource(const DataFile& file, bool unpack) : file_(file) {
    spec_.source.file = file.path;
    source_ = unpack ? input::OpenSource(spec_) : input::OpenFiles(spec_);
  }

  std::optional<std::string> NextFile() override {
    const std::optional<std::string> name = source_->NextFile();
    return name && file_.copy ? file_.name : name;
  }

  std::optional<size_t> Read(std::span<char> buffer, input::Deadline deadline) override {
    return source_->Read(buffer, deadline);
  }

  [[nodiscard]] uint64_t stored_bytes_read() const override { return source_->stored_bytes_read(); }
  [[nodiscard]] std::optional<uint64_t> stored_bytes_total() const override {
    return source_->stored_bytes_total();
  }

 private:
  DataFile file_;
  input::InputSpec spec_;
  std::unique_ptr<input::ByteSource> source_;
};

class ParquetCsvSource : public input::ByteSource {
 public:
  explicit ParquetCsvSource(const DataFile& file) : file_(file), reader_(file.path, file.name) {}

  std::optional<std::string> NextFile() override {
    return std::exchange(opened_, true) ? std::nullopt : std::optional(file_.name);
  }

  std::optional<size_t> Read(std::span<char> buffer, input::Deadline /*deadline*/) override {
    if (taken_ == lines_.size()) {
      lines_.clear();
      taken_ = 0;
      reader_.ReadSome([this](engine::ParquetReader::Row row) { AppendRow(row); });
    }
    const size_t size = lines_.copy(buffer.data(), buffer.size(), taken_);
    taken_ += size;
    return size;
  }

  [[nodiscard]] uint64_t stored_bytes_read() const override { return 0; }

 private:
  void AppendRow(engine::ParquetReader::Row row) {
    for (const std::optional<std::string_view>& cell : row) {
      if (cell) AppendCsvField(lines_, *cell);
      lines_ += ',';
    }
    lines_.back() = '\n';
  }

  DataFile file_;
  engine::ParquetReader reader_;
  bool opened_ = false;
  std::string lines_;
  size_t taken_ = 0;
};

// Less than `bytes` only at the end of the file.
std::string ReadUpTo(input::ByteSource& source, size_t bytes) {
  std::string text(bytes, '\0');
  size_t size = 0;
  while (size < bytes) {
    const std::optional<size_t> got = source.Read(std::span(text).subspan(size),
                                                  std::chrono::steady_clock::now() + std::chrono::minutes(1));
    if (got == 0U) break;
    size += got.value_or(0);
  }
  text.resize(size);
  return text;
}

DataFile CopyToTemporaryFile(input::ByteSource& source, const std::string& name) {
  constexpr size_t kCopyBytes = size_t{1} << 20;
  const char* folder = std::getenv("TMPDIR");
  std::string path = fmt::format("{}/longshore.XXXXXX", folder == nullptr || *folder == 0 ? "/tmp" : folder);
  const auto failure = [&] {
    return SystemError(fmt::format("cannot copy {} to {} (set by TMPDIR)", name, path));
  };
  const auto copy = std::make_shared<input::Descriptor>(mkostemp(path.data(), O_CLOEXEC));
  if (copy->get() < 0) throw failure();
  unlink(path.c_str());
  for (std::string bytes; !(bytes = ReadUpTo(source, kCopyBytes)).empty();) {
    if (!WriteAll(copy->get(), bytes)) throw failure();
  }
  return {name, fmt::format("/proc/self/fd/{}", copy->get()), copy};
}

bool NeedsUnpackedCopy(const DataFile& file) {
  DataFileSource stored(file, /*unpack=*/false);
  stored.NextFile();
  const std::string head = ReadUpTo(stored, kParquetMagic.size());
  return head.starts_with(kZipMagic) || (head != kParquetMagic && IsParquet(file));
}

}  // namespace

std::unique_ptr<input::ByteSource> DataFile::Open() const {
  return std::make_unique<DataFileSource>(*this, /*unpack=*/true);
}

std::string DataFile::Head(size_t bytes_max) const {
  const std::unique_ptr<input::ByteSource> source = Open();
  return source->NextFile() ? ReadUpTo(*source, bytes_max) : "";
}

std::vector<DataFile> GatherFiles(const std::vector<std::string>& paths) {
  std::vector<std::string> names;
  for (const std::string& path : paths) std::ranges::move(input::ListFiles(path), std::back_inserter(names));
  std::vector<DataFile> files;
  for (const std::string& name : names) {
    const DataFile file{name, name};
    if (!input::IsStandardInput(name) && RegularFileSize(name) && !NeedsUnpackedCopy(file)) {
      files.push_back(file);
      continue;
    }
    const std::unique_ptr<input::ByteSource> source = file.Open();
    while (const std::optional<std::string> member = source->NextFile()) {
      files.push_back(CopyToTemporaryFile(*source, *member));
    }
  }
  return files;
}

bool IsParquet(const DataFile& file) { return file.Head(kParquetMagic.size()) == kParquetMagic; }

std::unique_ptr<input::ByteSource> OpenParquetAsCsv(const DataFile& file) {
  return std::make_unique<ParquetCsvSource>(file);
}

void AppendCsvField(std::string& line, std::string_view text) {
  // A byte-order mark in front of the first record would be taken for the file's.
  const auto is_special = [](char letter) {
    return letter == ',' || letter == '"' || letter == '\n' || letter == '\r';
  };
  if (!text.empty() && text[0] != '\xEF' && std::ranges::none_of(text, is_special)) {
    line += text;
    return;
  }
  line += '"';
  for (const char letter : text) {
    if (letter == '"') line += '"';
    line += letter;
  }
  line += '"';
}

void VisitChunks(const input::InputSpec& input, size_t threads,
                 const std::function<bool(size_t, const input::Chunk&)>& visit) {
  const std::unique_ptr<input::Reader> reader = input::OpenReader(input, std::nullopt);
  std::mutex mutex;
  std::atomic<bool> over = false;
  RunOnThreads(threads, [&](size_t thread) {
    for (input::Chunk chunk; !over;) {
      std::unique_lock lock(mutex);
      // With so long a wait, a file is cut at the same places on every run.
      const input::ReadResult result = reader->Read(chunk, {.wait = std::chrono::hours(1)});
      lock.unlock();
      if (result == input::ReadResult::kEnd || (result == input::ReadResult::kChunk && !visit(thread, chunk)))
        over = true;
    }
  });
}

}  // namespace longshore::load
