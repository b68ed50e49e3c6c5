#include "run/restart/input_sources.h"

#include <re2/re2.h>
#include <wordexp.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/file.h"
#include "base/utility.h"
#include "engine/duckdb/lock_file.h"
#include "record/source/files.h"

namespace longshore::run {
namespace {

struct CommandWord {
  std::string text;
  bool is_output;  // of a redirection
};

// Those behind a `cd` have its folder in front.
std::vector<CommandWord> WordsOfCommand(const std::string& command) {
  constexpr const char* kSeparators = " \t\n'\"<>|&;()=";
  std::vector<CommandWord> words;
  std::string folder;
  bool names_folder = false;
  for (size_t end = 0, start = 0;
       (start = command.find_first_not_of(kSeparators, end)) != std::string::npos;) {
    const bool is_output = command.find('>', end) < start;
    end = command.find_first_of(kSeparators, start);
    const std::string word = command.substr(start, end - start);
    const std::string path = word.find_first_of("/$~") == 0 ? word : folder + word;
    if (std::exchange(names_folder, word == "cd")) {
      folder = path + '/';
    } else {
      words.push_back({path, is_output});
    }
  }
  return words;
}

// As the shell reads it, with its variables and globs.
std::vector<std::string> PathsOfWord(const std::string& word) {
  wordexp_t words{};
  if (wordexp(word.c_str(), &words, WRDE_NOCMD) != 0) return record::MatchingFiles(word);
  std::vector<std::string> paths(words.we_wordv, words.we_wordv + words.we_wordc);
  wordfree(&words);
  return paths;
}

std::string BaseName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Whether each of its programs is a usual one that reads nothing but the files that it is given.
bool ReadsOnlyNamedFiles(const std::string& command) {
  static const RE2 plain(
      R"((?:\s*(?:/\S*/)?(?:cp|mv|ln|rm|mkdir|touch|chmod|test|ls|wc|echo|printf|cat|zcat|bzcat|gzip|gunzip|bunzip2|xz|)"
      R"(zstd|unzip|sort|uniq|head|tail|cut|paste|tr|grep|sed|iconv|dos2unix)\b(?:'[^']*'|[<>]&|[^;|&$`'\n])*[;|&\n]*)+)");
  return RE2::FullMatch(command, plain);
}

// It then makes files that it does not name.
bool Unpacks(const std::string& command) {
  static const RE2 unpacker(R"((?:^|[\s;|&/])(?:unzip|unrar|7z[ar]?\s+[ex]|tar\s+-?[a-z]*x[a-z]*)\s)");
  return RE2::PartialMatch(command, unpacker);
}

}  // namespace

void InputSources::AddInputs(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    needed_.push_back(file);
    spellings_.try_emplace(RealPath(file), file);
    for (const std::string& path : record::MatchingFiles(file)) {
      const std::string& spelt = spellings_.try_emplace(RealPath(path), path).first->second;
      if (RegularFileSize(path)) plan_.in_play.read.insert(spelt);
    }
  }
}

// As in.txt.gz does in.txt.
bool InputSources::NamesNeeded(const std::string& path) const {
  return std::ranges::any_of(needed_, [&](const std::string& needed) {
    return (BaseName(path) + '.').starts_with(BaseName(needed) + '.');
  });
}

// A folder stands for the namesakes of needed files in it.
std::vector<std::string> InputSources::FilesOfWord(const std::string& word) const {
  std::vector<std::string> files;
  for (const std::string& path : PathsOfWord(word)) {
    std::error_code absent;
    if (!std::filesystem::is_directory(path, absent)) {
      files.push_back(path);
      continue;
    }
    for (const std::string& needed : needed_) {
      for (const std::string& file : record::MatchingFiles(path + '/' + BaseName(needed))) {
        if (RegularFileSize(file)) files.push_back(file);
      }
    }
  }
  return files;
}

void InputSources::AddCommand(const std::string& command, const std::string& canonical) {
  if (needed_.empty()) return;
  job::FilesInPlay& files = plan_.in_play;
  const bool is_plain = ReadsOnlyNamedFiles(command);
  const bool unpacks = Unpacks(command);
  plan_.may_fetch_unseen = plan_.may_fetch_unseen || !is_plain;
  std::set<std::string> reached = is_plain && !unpacks ? std::set<std::string>() : files.read;
  bool makes_needed = unpacks;
  std::vector<std::string> read;
  for (const auto& [word, is_output] : WordsOfCommand(command)) {
    makes_needed = makes_needed || NamesNeeded(word);
    for (const std::string& path : FilesOfWord(word)) {
      makes_needed = makes_needed || NamesNeeded(path);
      if (!RegularFileSize(path) || engine::LockFile::IsOfDatabase(path)) continue;
      // It may be spelt otherwise here, and an input may be repaired.
      if (const auto needed = spellings_.find(RealPath(path)); needed != spellings_.end()) {
        reached.insert(needed->second);
        continue;
      }
      files.named.insert(path);
      plan_.reached.push_back({canonical, path, Digest("reached " + path)});
      if (!is_output) read.push_back(path);
    }
  }
  for (const std::string& path : reached)
    plan_.reached.push_back({canonical, path, Digest("reached " + path)});
  if (!makes_needed) return;
  if (is_plain && !read.empty() && command.find(">>") == std::string::npos)
    files.remade.insert(reached.begin(), reached.end());
  for (const std::string& path : read)
    plan_.sources.push_back({canonical, path, Digest(path + record::Fingerprint(path).value_or(""))});
  AddInputs(read);
}

bool RunsLoader(const std::string& command) {
  return std::ranges::any_of(WordsOfCommand(command), [](const CommandWord& word) {
    const std::string program = BaseName(word.text);
    return program == "longshore" || program == "tdload" ||
           std::ranges::any_of(
               kUtilities, [&](const UtilityTraits& it) { return it.has_script() && it.program == program; });
  });
}

bool MayHaveWrittenDate(const std::string& command, const std::string& path, int64_t micros) {
  constexpr std::chrono::milliseconds kTickOfFileTimes(10);
  std::error_code absent;
  const auto written = std::filesystem::last_write_time(path, absent);
  return !ReadsOnlyNamedFiles(command) &&
         (absent || std::chrono::file_clock::to_sys(written).time_since_epoch() + kTickOfFileTimes >=
                        std::chrono::microseconds(micros));
}

void AddTestedFiles(const std::string& command, const std::string& canonical, job::JobPlan& plan) {
  if (!ReadsOnlyNamedFiles(command) && !command.starts_with("[ ")) plan.tested_unseen.push_back(canonical);
  for (const auto& [word, is_output] : WordsOfCommand(command)) {
    if (is_output) continue;
    const size_t known = plan.tested_there.size();
    for (const std::string& path : PathsOfWord(word)) {
      const std::optional<uint64_t> size = RegularFileSize(path);
      // Its other changes may be no news, as a log's are not.
      if (size) plan.tested_there.push_back({canonical, path, Digest("there " + path)});
      if (size > 0U) plan.tested_there.push_back({canonical, path, Digest("filled " + path)});
    }
    if (plan.tested_there.size() == known)
      plan.tested_absent.push_back({canonical, word, Digest("absent " + word)});
  }
}

}  // namespace longshore::run
