#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <exception>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "input/sources.h"

namespace longshore::input {
namespace {

// One stored file, whose first bytes can be looked at before they are read.
class StoredFile {
 public:
  StoredFile(ByteSource& source, std::string name) : source_(source), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }

  // Empty if that cannot be told by `deadline`. It waits for no byte that it does not need.
  std::optional<bool> StartsWith(std::string_view magic, Deadline deadline) {
    while (!ended_ && head_.size() < magic.size() && magic.starts_with(head_)) {
      std::array<char, 16> more{};
      const std::optional<size_t> got = source_.Read(more, deadline);
      if (!got) return std::nullopt;
      head_.append(more.data(), *got);
      ended_ = *got == 0;
    }
    return head_.starts_with(magic);
  }

  std::optional<size_t> Read(std::span<char> buffer, Deadline deadline) {
    if (head_.empty()) return ended_ ? 0 : source_.Read(buffer, deadline);
    const size_t size = head_.copy(buffer.data(), buffer.size());
    head_.erase(0, size);
    return size;
  }

  [[nodiscard]] Error Damaged(std::string_view detail) const {
    return SevereError(
        fmt::format("cannot decompress {} ({}); it is cut off or damaged, so fetch it again", name_, detail));
  }

 private:
  ByteSource& source_;
  std::string name_;
  std::string head_;
  bool ended_ = false;
};

class Unpacker {
 public:
  explicit Unpacker(StoredFile& file) : file_(file) {}
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  virtual ~Unpacker() = default;

  virtual std::optional<size_t> Read(std::span<char> buffer, Deadline deadline) = 0;
  virtual std::optional<std::string> NextMember() { return std::nullopt; }

 protected:
  StoredFile& file_;
  std::string packed_ = std::string(size_t{1} << 17, '\0');
};

// Through zlib, because libarchive does not check gzip's CRC and would pass damaged data on.
class GzipUnpacker : public Unpacker {
 public:
  explicit GzipUnpacker(StoredFile& file) : Unpacker(file) {
    constexpr int kGzipHeader = 16;
    LS_CHECK(inflateInit2(&stream_, MAX_WBITS + kGzipHeader) == Z_OK);
  }
  ~GzipUnpacker() override { inflateEnd(&stream_); }

  std::optional<size_t> Read(std::span<char> buffer, Deadline deadline) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    while (true) {
      if (in_member_) {
        const int status = inflate(&stream_, Z_NO_FLUSH);
        in_member_ = status != Z_STREAM_END;
        if (in_member_ && status != Z_OK && status != Z_BUF_ERROR) {
          throw file_.Damaged(stream_.msg != nullptr ? stream_.msg : "bad gzip data");
        }
        if (stream_.avail_out < buffer.size()) return buffer.size() - stream_.avail_out;
      }
      if (stream_.avail_in == 0) {
        const std::optional<size_t> got = file_.Read(packed_, deadline);
        if (got == 0U && in_member_) throw file_.Damaged("the gzip stream ends too soon");
        if (!got || *got == 0) return got;
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream_.avail_in = static_cast<uInt>(*got);
      }
      if (!in_member_) StartNextMember();
    }
  }

 private:
  // Tapes pad the last member with zeros.
  void StartNextMember() {
    for (; stream_.avail_in > 0 && *stream_.next_in == 0; --stream_.avail_in) ++stream_.next_in;
    in_member_ = stream_.avail_in > 0;
    inflateReset(&stream_);
  }

  z_stream stream_{};
  bool in_member_ = true;
};

// libarchive cannot pause, so it waits for a slow pipe however long that takes.
class ArchiveUnpacker : public Unpacker {
 public:
  ArchiveUnpacker(StoredFile& file, bool zip) : Unpacker(file) {
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_format_empty(archive_.get());
    (zip ? archive_read_support_format_zip_streamable : archive_read_support_format_raw)(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, Supply, nullptr) != ARCHIVE_OK) Fail();
    ended_ = !FindMember();
  }

  std::optional<size_t> Read(std::span<char> buffer, Deadline /*deadline*/) override {
    const la_ssize_t got = ended_ ? 0 : archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (got < 0) Fail();
    return got;
  }

  std::optional<std::string> NextMember() override { return ended_ ? std::nullopt : FindMember(); }

 private:
  std::optional<std::string> FindMember() {
    while (true) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status < ARCHIVE_WARN) Fail();
      const std::string name = archive_entry_pathname(entry) != nullptr ? archive_entry_pathname(entry) : "?";
      if (name == "[Content_Types].xml" || name.starts_with("xl/") || name.starts_with("_rels/") ||
          name.starts_with("docProps/")) {
        throw SevereError(fmt::format("{} is an Excel workbook; save it as CSV", file_.name()));
      }
      if (archive_entry_is_encrypted(entry) != 0)
        throw SevereError(fmt::format("{} is encrypted; unpack it first", file_.name()));
      const bool finder_notes = name.starts_with("__MACOSX/") || name.ends_with(".DS_Store");
      if (archive_entry_filetype(entry) == AE_IFREG && !finder_notes)
        return fmt::format("{}:{}", file_.name(), name);
    }
  }

  static la_ssize_t Supply(archive* /*archive*/, void* context, const void** bytes) {
    auto& self = *static_cast<ArchiveUnpacker*>(context);
    *bytes = self.packed_.data();
    try {
      std::optional<size_t> got;
      while (!got)
        got = self.file_.Read(self.packed_, std::chrono::steady_clock::now() + std::chrono::seconds(1));
      return static_cast<la_ssize_t>(*got);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void Fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char* detail = archive_error_string(archive_.get());
    throw file_.Damaged(detail != nullptr ? detail : "it ends too soon");
  }

  std::exception_ptr failure_;
  bool ended_ = false;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

class UnpackedSource : public ByteSource {
 public:
  explicit UnpackedSource(std::unique_ptr<ByteSource> packed) : packed_(std::move(packed)) {}

  std::optional<std::string> NextFile() override {
    if (std::optional<std::string> member = unpacker_ ? unpacker_->NextMember() : std::nullopt) return member;
    unpacker_.reset();
    recognised_ = false;
    std::optional<std::string> name = packed_->NextFile();
    if (name) file_ = std::make_unique<StoredFile>(*packed_, *name);
    return name;
  }

  std::optional<size_t> Read(std::span<char> buffer, Deadline deadline) override {
    if (!recognised_ && !Recognise(deadline)) return std::nullopt;
    return unpacker_ ? unpacker_->Read(buffer, deadline) : file_->Read(buffer, deadline);
  }

  [[nodiscard]] uint64_t stored_bytes_read() const override { return packed_->stored_bytes_read(); }
  [[nodiscard]] std::optional<uint64_t> stored_bytes_total() const override {
    return packed_->stored_bytes_total();
  }

 private:
  bool Recognise(Deadline deadline) {
    std::vector<std::string> magics = {"\x1F\x8B\x08", "PK\x03\x04", "\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18",
                                       "\xFD\x37zXZ"};
    for (char level = '1'; level <= '9'; ++level) {
      for (const char* block : {"1AY&SY", "\x17\x72\x45\x38\x50\x90"})
        magics.push_back(fmt::format("BZh{}{}", level, block));
    }
    for (const std::string& magic : magics) {
      const std::optional<bool> found = file_->StartsWith(magic, deadline);
      if (!found) return false;
      if (!*found) continue;
      if (magic == magics[0]) {
        unpacker_ = std::make_unique<GzipUnpacker>(*file_);
      } else {
        unpacker_ = std::make_unique<ArchiveUnpacker>(*file_, magic == magics[1]);
      }
      break;
    }
    return recognised_ = true;
  }

  std::unique_ptr<ByteSource> packed_;
  std::unique_ptr<StoredFile> file_;
  std::unique_ptr<Unpacker> unpacker_;  // null for a plain file
  bool recognised_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> Unpacked(std::unique_ptr<ByteSource> packed) {
  return std::make_unique<UnpackedSource>(std::move(packed));
}

}  // namespace longshore::input
