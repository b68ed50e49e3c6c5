#include "job/state/used_files.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>

#include "base/digest.h"
#include "base/file.h"

namespace longshore::job {
namespace {

using Ends = UsedFiles::Ends;

// Carriage returns are left out, since editors and commands add and strip them.
Ends EndsOfFile(const std::string& path) {
  constexpr uint64_t kMostBytes = 4096;
  const std::optional<uint64_t> size = RegularFileSize(path);
  if (!size) return {};
  std::ifstream file(path, std::ios::binary);
  const uint64_t length = std::min(*size, kMostBytes);
  const auto read = [&](uint64_t offset) {
    std::string bytes(length, '\0');
    file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(length));
    std::erase(bytes, '\r');
    while (bytes.ends_with('\n')) bytes.pop_back();
    return bytes;
  };
  const std::string head = read(0);
  const std::string tail = read(*size - length);
  // An archive has no lines.
  if (head.find('\0') != std::string::npos) return {Digest(head), Digest(tail)};
  return {Digest(head.substr(0, head.find('\n'))), Digest(tail.substr(tail.rfind('\n') + 1))};
}

// Whether `now` has the line of `ends` at an end that the commands changed.
bool HasEndOf(const Ends& ends, const UsedFiles::Change& change, const Ends& now) {
  return (change.found.first != change.left.first && now.first == ends.first) ||
         (change.found.last != change.left.last && now.last == ends.last);
}

// For a file that was there before the commands changed it.
void JudgeEditedFile(const std::string& path, const UsedFiles::Change& change,
                     UsedFiles::Findings& findings) {
  const Ends now = EndsOfFile(path);
  const bool is_as_left = HasEndOf(change.left, change, now);
  const bool is_as_found = HasEndOf(change.found, change, now);
  // A repair seldom touches both ends.
  const bool is_new = now.first != change.left.first && now.last != change.left.last && now.first != now.last;
  const std::string deed = "a finished command changed " + path;
  if (is_as_left && !is_as_found) {
    findings.harm = deed;
    findings.is_edited = true;
  } else if (!is_as_left && (is_as_found || is_new)) {
    findings.delivered = deed + ", which has been delivered anew";
  } else {
    findings.doubt = deed + ", which may or may not have been delivered anew";
  }
}

}  // namespace

bool UsedFiles::Watch(const std::function<FilesInPlay()>& list_files, const std::function<void()>& command) {
  const FilesInPlay before = list_files();
  std::map<std::string, Ends> found;
  for (const auto* paths : {&before.read, &before.named}) {
    for (const std::string& path : *paths) found.try_emplace(path, EndsOfFile(path));
  }
  command();
  const FilesInPlay after = list_files();
  for (const auto* paths : {&after.read, &after.named}) {
    for (const std::string& path : *paths) found.try_emplace(path);
  }

  bool has_news = false;
  for (const auto& [path, old] : found) {
    const Ends now = EndsOfFile(path);
    if (now == old || (now == Ends() && !before.read.contains(path))) continue;
    has_news = true;
    const auto known = std::ranges::find(changes, Digest(path), &Change::path);
    if (known == changes.end()) {
      changes.push_back({Digest(path), old, now});
    } else {
      // What was removed and then made again is no edit.
      *known = {known->path, old == Ends() ? old : known->found, now};
    }
  }
  return has_news;
}

UsedFiles::Findings UsedFiles::Compare(const FilesInPlay& files) const {
  std::map<std::string, std::string> paths;
  for (const std::string& path : files.read) paths[Digest(path)] = path;
  // Another delivery under the same name does not make up for one that was never loaded.
  const bool has_lost_source = std::ranges::any_of(changes, [&](const Change& change) {
    const auto path = paths.find(change.path);
    return change.left == Ends() && change.found != Ends() &&
           (path == paths.end() || EndsOfFile(path->second) != change.found);
  });

  Findings findings;
  for (const Change& change : changes) {
    const auto path = paths.find(change.path);
    if (path == paths.end() || change.left == Ends() || RegularFileSize(path->second) == 0U) continue;
    if (files.remade.contains(path->second) && !has_lost_source) continue;
    if (has_lost_source || change.found == Ends()) {
      findings.harm = "a finished command made " + path->second + ", and may not be able to make it again";
    } else {
      JudgeEditedFile(path->second, change, findings);
    }
  }
  return findings;
}

void ListMembers(Members& member, UsedFiles::Change& change) {
  member("path", change.path);
  member("found first", change.found.first);
  member("found last", change.found.last);
  member("left first", change.left.first);
  member("left last", change.left.last);
}

}  // namespace longshore::job
