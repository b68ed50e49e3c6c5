#include "job/state/used_files.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>

#include "base/digest.h"
#include "base/file.h"

namespace longshore::job {
namespace {

// The bytes at both ends of a file. Carriage returns are left out, since commands strip those too.
class FileEnds {
 public:
  explicit FileEnds(const std::string& path) : size_(RegularFileSize(path).value_or(0)) {
    constexpr uint64_t kMostBytes = 16 << 10;
    const uint64_t length = std::min(size_, kMostBytes);
    if (length == 0) return;
    std::ifstream file(path, std::ios::binary);
    head_ = Read(file, 0, length);
    tail_ = Read(file, size_ - length, length);
    while (tail_.ends_with('\n')) tail_.pop_back();
  }

  [[nodiscard]] UsedFiles::Ends lines() const {
    return {Digest(head_.substr(0, head_.find('\n'))), Digest(tail_.substr(tail_.rfind('\n') + 1))};
  }

  // Whether it begins at a later line of `whole`, or ends at an earlier one.
  [[nodiscard]] bool IsCutFrom(const FileEnds& whole) const {
    constexpr size_t kTellingBytes = 1024;
    if (tail_.empty() || size_ >= whole.size_) return false;
    const std::string start = tail_.size() < kTellingBytes ? tail_ : head_.substr(0, kTellingBytes);
    const std::string end = tail_.substr(tail_.size() - std::min(tail_.size(), kTellingBytes));
    return whole.head_.find('\n' + start) != std::string::npos ||
           whole.tail_.find(end + '\n') != std::string::npos;
  }

 private:
  static std::string Read(std::ifstream& file, uint64_t offset, uint64_t length) {
    std::string bytes(length, '\0');
    file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(length));
    std::erase(bytes, '\r');
    return bytes;
  }

  uint64_t size_;
  std::string head_;
  std::string tail_;
};

// Whether `now` has the line of `ends` at an end that the commands changed.
bool HasEndOf(const UsedFiles::Ends& ends, const UsedFiles::Cut& cut, const UsedFiles::Ends& now) {
  return (cut.delivered.first != cut.left.first && now.first == ends.first) ||
         (cut.delivered.last != cut.left.last && now.last == ends.last);
}

}  // namespace

bool UsedFiles::Watch(const std::function<FilesInPlay()>& list_files, const std::function<void()>& command) {
  const FilesInPlay files = list_files();
  std::map<std::string, FileEnds> before;
  for (const std::string& path : files.paths) before.try_emplace(path, path);
  command();
  bool has_news = false;
  for (const std::string& path : list_files().paths) {
    const auto old = before.find(path);
    const FileEnds now(path);
    if (old != before.end() && now.lines() == old->second.lines()) continue;
    has_news = true;
    if (const auto known = std::ranges::find(cuts, Digest(path), &Cut::path); known != cuts.end()) {
      known->left = now.lines();
    } else if (old != before.end() && now.IsCutFrom(old->second) &&
               std::ranges::count(files.redirections, path, &FilesInPlay::Redirection::made) == 0) {
      cuts.push_back({Digest(path), old->second.lines(), now.lines()});
    } else {
      made += Digest(path);
    }
  }
  for (const FilesInPlay::Redirection& copy : files.redirections) {
    if (RegularFileSize(copy.source)) continue;
    gathered.push_back({Digest(copy.source), Digest(copy.made)});
    has_news = true;
  }
  return has_news;
}

UsedFiles::Findings UsedFiles::Compare(const FilesInPlay& files) const {
  Findings found;
  const auto is_back = [&](const Gathered& part) {
    return std::ranges::any_of(files.redirections,
                               [&](const auto& it) { return Digest(it.source) == part.source; });
  };
  for (const std::string& path : files.paths) {
    const std::string name = Digest(path);
    if (RegularFileSize(path) > 0U && std::ranges::any_of(gathered, [&](const Gathered& part) {
          return part.made == name && !is_back(part);
        }))
      found.harm = "a finished command made " + path + " from files that are now gone";
    const auto cut = std::ranges::find(cuts, name, &Cut::path);
    if (cut == cuts.end() || (files.have_sources && made.find(name) != std::string::npos)) continue;
    const Ends now = FileEnds(path).lines();
    const bool is_cut = HasEndOf(cut->left, *cut, now);
    const std::string deed = "a finished command cut lines off " + path;
    if (is_cut == HasEndOf(cut->delivered, *cut, now)) {
      found.doubt = deed + ", which has changed since, and may or may not have such lines again";
    } else if (is_cut) {
      found.harm = found.cut = deed;
    } else {
      found.delivered = deed + ", which has such lines again";
    }
  }
  return found;
}

void ListMembers(Members& member, UsedFiles::Cut& cut) {
  member("path", cut.path);
  member("delivered first", cut.delivered.first);
  member("delivered last", cut.delivered.last);
  member("left first", cut.left.first);
  member("left last", cut.left.last);
}

void ListMembers(Members& member, UsedFiles::Gathered& part) {
  member("source", part.source);
  member("made", part.made);
}

void ListMembers(Members& member, UsedFiles& files) {
  member("cut files", files.cuts);
  member("gathered files", files.gathered);
  member("made files", files.made);
}

}  // namespace longshore::job
