#include "run/restart/input_sources.h"

#include <re2/re2.h>
#include <wordexp.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "base/digest.h"
#include "base/file.h"
#include "record/source/files.h"

namespace longshore::run {
namespace {

struct CommandWord {
  std::string text;
  bool is_output;  // of a redirection
};

std::vector<CommandWord> WordsOfCommand(const std::string& command) {
  constexpr const char* kSeparators = " \t\n'\"<>|&;()=";
  std::vector<CommandWord> words;
  for (size_t end = 0, start = 0;
       (start = command.find_first_not_of(kSeparators, end)) != std::string::npos;) {
    const bool is_output = command.find('>', end) < start;
    end = command.find_first_of(kSeparators, start);
    words.push_back({command.substr(start, end - start), is_output});
  }
  return words;
}

// As the shell reads it, if that gives one word.
std::string WithVariables(std::string word) {
  wordexp_t words{};
  if (wordexp(word.c_str(), &words, WRDE_NOCMD) != 0) return word;
  if (words.we_wordc == 1) word = words.we_wordv[0];
  wordfree(&words);
  return word;
}

std::string BaseName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Whether each of its programs is a usual one that reads nothing but the files that it is given.
bool ReadsOnlyNamedFiles(const std::string& command) {
  static const RE2 plain(
      R"((?:\s*(?:/\S*/)?(?:cp|mv|ln|rm|mkdir|touch|chmod|test|ls|wc|echo|printf|cat|zcat|bzcat|gzip|gunzip|bunzip2|xz|)"
      R"(zstd|unzip|sort|uniq|head|tail|cut|paste|tr|grep|sed|iconv|dos2unix)\b(?:'[^']*'|[<>]&|[^;|&$`'\n])*[;|&\n]*)+)");
  return RE2::FullMatch(command, plain);
}

}  // namespace

void InputSources::AddInputs(const std::vector<std::string>& files) {
  needed_.insert(needed_.end(), files.begin(), files.end());
}

void InputSources::AddCommand(const std::string& command, const std::string& canonical) {
  if (needed_.empty()) return;
  plan_.may_fetch_unseen = plan_.may_fetch_unseen || !ReadsOnlyNamedFiles(command);
  // As in.txt.gz does in.txt.
  const auto names_needed = [&](const std::string& path) {
    return std::ranges::any_of(needed_, [&](const std::string& needed) {
      return (BaseName(path) + '.').starts_with(BaseName(needed) + '.');
    });
  };
  // It may be spelt otherwise here, and an input may be repaired.
  const auto is_needed = [&](const std::string& path) {
    return std::ranges::any_of(needed_, [&](const std::string& needed) {
      std::error_code absent;
      return std::filesystem::equivalent(needed, path, absent);
    });
  };
  bool makes_needed = false;
  std::vector<std::string> read;
  for (const auto& [word, is_output] : WordsOfCommand(command)) {
    makes_needed = makes_needed || names_needed(word);
    if (is_output || std::ranges::count(needed_, word) > 0) continue;
    for (const std::string& path : record::MatchingFiles(word)) {
      makes_needed = makes_needed || names_needed(path);
      if (RegularFileSize(path) && !is_needed(path)) read.push_back(path);
    }
  }
  if (!makes_needed) return;
  for (const std::string& path : read)
    plan_.sources.push_back({canonical, path, Digest(path + record::Fingerprint(path).value_or(""))});
  AddInputs(read);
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
    for (const std::string& path : record::MatchingFiles(WithVariables(word))) {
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
