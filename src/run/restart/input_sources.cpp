#include "run/restart/input_sources.h"

#include <fnmatch.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>

#include "base/digest.h"
#include "base/file.h"
#include "engine/duckdb/lock_file.h"
#include "record/source/files.h"
#include "run/restart/shell_command.h"

namespace longshore::run {
namespace {

// As against a program or an option.
bool LooksLikeFile(const std::string& word) {
  const std::string name = BaseName(word);
  return !name.starts_with('-') && name.find_first_of(".*") != std::string::npos && name != "." &&
         name != "..";
}

// A folder stands for the namesakes of `others` in it.
std::vector<std::string> FilesOfWord(const std::string& word, const std::vector<std::string>& others) {
  std::vector<std::string> files;
  for (const std::string& path : PathsOfWord(word)) {
    std::error_code absent;
    if (!std::filesystem::is_directory(path, absent)) {
      files.push_back(path);
      continue;
    }
    for (const std::string& other : others) {
      for (const std::string& file : record::MatchingFiles(path + '/' + BaseName(other))) {
        if (RegularFileSize(file)) files.push_back(file);
      }
    }
  }
  return files;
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
  const std::string name = BaseName(path);
  const auto is_stem = [&](const std::string& needed) {
    return (name + '.').starts_with(BaseName(needed) + '.');
  };
  const auto matches = [&](const std::string& glob) {
    return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  };
  return std::ranges::any_of(needed_, is_stem) || std::ranges::any_of(passing_, matches);
}

InputSources::Mentions InputSources::MentionsOf(const std::vector<CommandWord>& words) const {
  Mentions mentions;
  for (const auto& [word, is_output] : words) {
    mentions.names_needed = mentions.names_needed || NamesNeeded(word);
    for (const std::string& path : FilesOfWord(word, is_output ? mentions.read : needed_)) {
      mentions.names_needed = mentions.names_needed || NamesNeeded(path);
      if (!RegularFileSize(path) || engine::LockFile::IsOfDatabase(path)) continue;
      // It may be spelt otherwise here, and an input may be repaired.
      if (const auto needed = spellings_.find(RealPath(path)); needed != spellings_.end()) {
        mentions.needed.insert(needed->second);
        if (is_output) mentions.written.insert(needed->second);
      } else {
        mentions.others.insert(path);
        if (!is_output) mentions.read.push_back(path);
      }
    }
  }
  return mentions;
}

void InputSources::AddCommand(const std::string& command, const std::string& canonical) {
  if (needed_.empty()) return;
  job::FilesInPlay& files = plan_.in_play;
  const std::vector<CommandWord> words = WordsOfCommand(command);
  const Mentions mentions = MentionsOf(words);
  const bool is_plain = ReadsOnlyNamedFiles(command);
  const bool unpacks = Unpacks(command);
  plan_.may_fetch_unseen = plan_.may_fetch_unseen || !is_plain;
  files.named.insert(mentions.others.begin(), mentions.others.end());
  for (const auto* paths : {is_plain && !unpacks ? &mentions.needed : &files.read, &mentions.others}) {
    for (const std::string& path : *paths)
      plan_.reached.push_back({canonical, path, Digest("reached " + path)});
  }
  if (!mentions.names_needed && !unpacks) return;

  if (is_plain && Overwrites(command) && !mentions.read.empty()) {
    const std::set<std::string>& remade = unpacks ? files.read : mentions.written;
    files.remade.insert(remade.begin(), remade.end());
  }
  for (const std::string& path : mentions.read)
    plan_.sources.push_back({canonical, path, Digest(path + record::Fingerprint(path).value_or(""))});
  AddInputs(mentions.read);
  for (const auto& [word, is_output] : words) {
    if (!is_output && LooksLikeFile(word)) passing_.push_back(BaseName(word));
  }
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
