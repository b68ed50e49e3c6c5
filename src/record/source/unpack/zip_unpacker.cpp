// A zip holds what the directory at its end says, so one that comes through a pipe is copied first.

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "record/read/record_shape.h"
#include "record/source/files.h"
#include "record/source/unpack/unpacker.h"

namespace longshore::record {
namespace {

class ZipUnpacker : public Unpacker {
 public:
  explicit ZipUnpacker(StoredFile& file) : file_(file), descriptor_(file.seekable_descriptor()) {
    constexpr size_t kBlockBytes = size_t{1} << 16;
    if (descriptor_ < 0) {
      copy_ = CopyToNamelessFile(file.name(), [&](std::span<char> buffer, Deadline deadline) {
        return file.Read(buffer, deadline);
      });
      descriptor_ = copy_.get();
    }
    ReadDirectoryEnd();
    ended_ = listed_ == 0;
    if (ended_) return;
    lseek(descriptor_, 0, SEEK_SET);
    archive_read_support_format_zip_seekable(archive_.get());
    if (archive_read_open_fd(archive_.get(), descriptor_, kBlockBytes) != ARCHIVE_OK) Fail();
    FindMember();
  }

  std::optional<size_t> Read(std::span<char> buffer, Deadline /*deadline*/) override {
    const la_ssize_t got = ended_ ? 0 : archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (got < 0) Fail();
    // libarchive takes a member for empty, unchecked, if the directory says that it has no packed bytes.
    unread_ -= got;
    if (got == 0 && unread_ > 0) throw file_.Damaged("a member is shorter than its size");
    return got;
  }

  std::optional<std::string> NextMember() override { return ended_ ? std::nullopt : FindMember(); }

  [[nodiscard]] uint64_t bytes_used() const override {
    return ended_ ? size_
                  : static_cast<uint64_t>(std::max<la_int64_t>(archive_filter_bytes(archive_.get(), -1), 0));
  }

 private:
  // libarchive does not compare the members that it finds with their number.
  void ReadDirectoryEnd() {
    constexpr size_t kRecordBytes = 22;
    constexpr size_t kCountOffset = 10;
    size_ = static_cast<uint64_t>(std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0));
    std::string tail(std::min<uint64_t>(size_, kRecordBytes + UINT16_MAX), '\0');
    if (pread(descriptor_, tail.data(), tail.size(), static_cast<off_t>(size_ - tail.size())) < 0)
      throw SystemError("cannot read " + file_.name());
    const size_t record = tail.rfind("PK\x05\x06");
    if (record == std::string::npos || record + kRecordBytes > tail.size())
      throw file_.Damaged("it has no directory");
    listed_ = ReadLength(tail, record + kCountOffset, false);
    if (listed_ == 0 && record > 0) throw file_.Damaged("its directory is empty");
  }

  std::optional<std::string> FindMember() {
    while (true) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      ended_ = status == ARCHIVE_EOF;
      // With more members than it can count, the record has all ones, or the low bits.
      if (ended_ && listed_ != UINT16_MAX && listed_ != (found_ & UINT16_MAX))
        throw file_.Damaged(
            fmt::format("its directory lists {} members, but {} were found", listed_, found_));
      if (ended_) return std::nullopt;
      // The other warning is about a name that this locale cannot spell.
      if (status < ARCHIVE_WARN || (status == ARCHIVE_WARN && Detail().starts_with("Inconsistent"))) Fail();
      ++found_;
      const std::string name = archive_entry_pathname(entry) != nullptr ? archive_entry_pathname(entry) : "?";
      if (!IsData(entry, name)) continue;
      unread_ = archive_entry_size(entry);
      return fmt::format("{}:{}", file_.name(), name);
    }
  }

  [[nodiscard]] bool IsData(archive_entry* entry, const std::string& name) const {
    if (name == "[Content_Types].xml" || name.starts_with("xl/") || name.starts_with("_rels/") ||
        name.starts_with("docProps/")) {
      throw SevereError(fmt::format("{} is an Excel workbook; save it as CSV", file_.name()));
    }
    if (archive_entry_is_encrypted(entry) != 0)
      throw SevereError(fmt::format("{} is encrypted; unpack it first", file_.name()));
    const auto type = archive_entry_filetype(entry);
    if (type == AE_IFLNK)
      throw SevereError(
          fmt::format("{} holds the link {} in place of a file; unpack it first", file_.name(), name));
    if (type != AE_IFREG && archive_entry_size(entry) > 0)
      throw file_.Damaged(name + " has data, but is no file");
    return type == AE_IFREG && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store");
  }

  [[nodiscard]] std::string_view Detail() const {
    const char* detail = archive_error_string(archive_.get());
    return detail != nullptr ? detail : "it ends too soon";
  }

  [[noreturn]] void Fail() const { throw file_.Damaged(Detail()); }

  StoredFile& file_;
  Descriptor copy_;
  int descriptor_;
  uint64_t size_ = 0;
  size_t listed_ = 0;
  size_t found_ = 0;
  int64_t unread_ = 0;  // of this member
  bool ended_ = false;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

std::unique_ptr<Unpacker> MakeZipUnpacker(StoredFile& file) { return std::make_unique<ZipUnpacker>(file); }

}  // namespace longshore::record
