#pragma once

#include <string>
#include <vector>

// What the text of a shell command shows of the files that it uses.
namespace longshore::run {

struct CommandWord {
  std::string text;
  bool is_output;  // of a redirection, a cp or a mv
};

// Those behind a `cd` have its folder in front.
std::vector<CommandWord> WordsOfCommand(const std::string& command);

// As the shell reads it, with its variables and globs.
std::vector<std::string> PathsOfWord(const std::string& word);

// Whether each of its programs is a usual one that reads nothing but the files that it is given.
bool ReadsOnlyNamedFiles(const std::string& command);

// Whether it takes files out of an archive, and so makes some that it does not name.
bool Unpacks(const std::string& command);

// Whether what it writes replaces what is there.
bool Overwrites(const std::string& command);

// Whether it names one of Longshore's programs, whose changes to the database the job does not see.
bool RunsLoader(const std::string& command);

}  // namespace longshore::run
