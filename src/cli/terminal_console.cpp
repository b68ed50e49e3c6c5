#include "cli/terminal_console.h"

#include <editline/readline.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "base/text.h"

namespace longshore::cli {

std::optional<std::string> TerminalConsole::ReadLine(const std::string& prompt) {
  const std::unique_ptr<char, void (*)(void*)> typed(readline(prompt.c_str()), std::free);
  if (!typed) return std::nullopt;
  std::string line = typed.get();
  const std::string words = ToUpper(Trim(line));
  for (const char* command : {"LOGON", "LOGDATA", "LOG "}) {
    in_logon_ = in_logon_ || words.find(command) != std::string::npos;
  }
  if (!in_logon_ && !words.empty()) add_history(line.c_str());
  if (words.ends_with(';') || words.starts_with('.')) in_logon_ = false;
  return line;
}

std::string TerminalConsole::ReadPassword(const std::string& prompt) {
  const char* password = getpass(prompt.c_str());
  return password == nullptr ? "" : password;
}

}  // namespace longshore::cli
