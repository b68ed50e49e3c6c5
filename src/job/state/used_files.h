#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/stored.h"

namespace longshore::job {

// The files that are there now for a job's steps.
struct FilesInPlay {
  std::set<std::string> read;    // by its tasks, or by the commands that make their input
  std::set<std::string> remade;  // those that a command is known to write afresh from others
  std::set<std::string> named;   // by its commands: a repaired script may turn out to read them
};

// What a job's finished commands did to its files. To do that again may lose records: `sed -i 1d` cuts
// another line, and `cat inc/* > in.txt; rm inc/*` empties the only copy.
struct UsedFiles {
  // Digests of a file's first and last line. Both are empty if there is no file.
  struct Ends {
    std::string first;
    std::string last;

    bool operator==(const Ends&) const = default;
  };

  struct Change {
    std::string path;  // a digest
    Ends found;
    Ends left;
  };

  // How today's files stand. Each text is in words, and names a file.
  struct Findings {
    std::optional<std::string> harm;       // of running the commands again
    bool is_edited = false;                // such a file may have been changed where it was delivered
    std::optional<std::string> delivered;  // a file has come anew, and needs the commands
    std::optional<std::string> doubt;      // a file may have, or may have been repaired

    [[nodiscard]] const std::optional<std::string>& risk() const { return harm ? harm : doubt; }
  };

  // Runs `command`, and notes what it did to the files. Tells whether there was anything to note.
  bool Watch(const std::function<FilesInPlay()>& list_files, const std::function<void()>& command);

  [[nodiscard]] Findings Compare(const FilesInPlay& files) const;

  std::vector<Change> changes;
};

void ListMembers(Members& member, UsedFiles::Change& change);

}  // namespace longshore::job
