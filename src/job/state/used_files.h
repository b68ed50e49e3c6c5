#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/stored.h"

namespace longshore::job {

// The files that a job's commands and tasks would read now.
struct FilesInPlay {
  // A command fills `made` from `source` by a redirection, which empties `made` even if `source` is gone.
  struct Redirection {
    std::string source;
    std::string made;
  };

  std::set<std::string> paths;  // each is there
  std::vector<Redirection> redirections;
  bool have_sources = false;  // from which the commands could make them anew
};

// What a job's finished commands did to its input that would lose records if they did it again: they cut
// lines off a file, as `sed -i 1d` does, or gathered files into one and removed them. All texts are digests.
struct UsedFiles {
  struct Ends {
    std::string first;
    std::string last;

    bool operator==(const Ends&) const = default;
  };

  struct Cut {
    std::string path;
    Ends delivered;
    Ends left;
  };

  struct Gathered {
    std::string source;
    std::string made;
  };

  // How today's files stand. Each text is in words, and names a file.
  struct Findings {
    std::optional<std::string> harm;       // of running the commands again
    std::optional<std::string> cut;        // the same, if it is of a cut file
    std::optional<std::string> delivered;  // a file has its cut lines back
    std::optional<std::string> doubt;      // a file may or may not
  };

  // Runs `command`, and notes what it did to the files. Tells whether there was anything to note.
  bool Watch(const std::function<FilesInPlay()>& list_files, const std::function<void()>& command);

  [[nodiscard]] bool empty() const { return cuts.empty() && gathered.empty(); }
  [[nodiscard]] Findings Compare(const FilesInPlay& files) const;

  std::vector<Cut> cuts;
  std::vector<Gathered> gathered;
  std::string made;  // the paths that a command wrote anew
};

void ListMembers(Members& member, UsedFiles& files);

}  // namespace longshore::job
