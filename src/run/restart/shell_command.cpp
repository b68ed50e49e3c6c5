#include "run/restart/shell_command.h"

#include <re2/re2.h>
#include <wordexp.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/utility.h"
#include "record/source/files.h"

namespace longshore::run {
namespace {

// Whether the word that ends at `end` is the last operand of its program.
bool EndsOperands(const std::string& command, size_t end) {
  static const RE2 ending(R"([ \t'"]*(?:$|[;|&)\n]|\d?>))");
  re2::StringPiece rest(command.data() + end, command.size() - end);
  return RE2::Consume(&rest, ending);
}

}  // namespace

std::vector<CommandWord> WordsOfCommand(const std::string& command) {
  constexpr const char* kSeparators = " \t\n'\"<>|&;()=";
  std::vector<CommandWord> words;
  std::string folder;
  bool names_folder = false;
  bool copies = false;
  for (size_t end = 0, start = 0;
       (start = command.find_first_not_of(kSeparators, end)) != std::string::npos;) {
    const bool is_redirected = command.find('>', end) < start;
    end = std::min(command.find_first_of(kSeparators, start), command.size());
    const std::string word = command.substr(start, end - start);
    const std::string path = word.find_first_of("/$~") == 0 ? word : folder + word;
    const bool is_destination = copies && EndsOperands(command, end);
    copies = (copies && !is_destination && word != "-t") || BaseName(word) == "cp" || BaseName(word) == "mv";
    if (std::exchange(names_folder, word == "cd")) {
      folder = path + '/';
    } else {
      words.push_back({path, is_redirected || is_destination});
    }
  }
  return words;
}

std::vector<std::string> PathsOfWord(const std::string& word) {
  wordexp_t words{};
  if (wordexp(word.c_str(), &words, WRDE_NOCMD) != 0) return record::MatchingFiles(word);
  std::vector<std::string> paths(words.we_wordv, words.we_wordv + words.we_wordc);
  wordfree(&words);
  return paths;
}

bool ReadsOnlyNamedFiles(const std::string& command) {
  static const RE2 plain(
      R"((?:\s*(?:/\S*/)?(?:cp|mv|ln|rm|mkdir|touch|chmod|test|ls|wc|echo|printf|cat|zcat|bzcat|gzip|gunzip|bunzip2|xz|)"
      R"(zstd|unzip|sort|uniq|head|tail|cut|paste|tr|grep|sed|iconv|dos2unix)\b(?:'[^']*'|[<>]&|[^;|&$`'\n])*[;|&\n]*)+)");
  return RE2::FullMatch(command, plain);
}

bool Unpacks(const std::string& command) {
  static const RE2 unpacker(R"((?:^|[\s;|&/])(?:unzip|unrar|7z[ar]?\s+[ex]|tar\s+-?[a-z]*x[a-z]*)\s)");
  return RE2::PartialMatch(command, unpacker);
}

bool Overwrites(const std::string& command) {
  static const RE2 overwriting(R"(\bunzip\s+(?:-\w+\s+)*-\w*o)");
  return command.find(">>") == std::string::npos &&
         (!Unpacks(command) || RE2::PartialMatch(command, overwriting));
}

bool RunsLoader(const std::string& command) {
  return std::ranges::any_of(WordsOfCommand(command), [](const CommandWord& word) {
    const std::string program = BaseName(word.text);
    return program == "longshore" || program == "tdload" ||
           std::ranges::any_of(
               kUtilities, [&](const UtilityTraits& it) { return it.has_script() && it.program == program; });
  });
}

}  // namespace longshore::run
