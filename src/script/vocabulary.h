#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "script/steps.h"
#include "sql/lexer.h"

// Which words start which commands.
namespace longshore::script {

inline constexpr std::string_view kTaskLanguageWords =
    "FIELD FILLER DML IMPORT LAYOUT BEGIN END TABLE PAUSE PARTITION NAME LOGTABLE LOGON LOGMECH LOGDATA "
    "LOGOFF "
    "DATEFORM SET ACCEPT RUN IF ELSE ENDIF DISPLAY ROUTE SYSTEM VERSION";
inline constexpr std::string_view kFastLoadWords =
    "DEFINE DEF BEGIN END SET RECORD ERRLIMIT SESSIONS SHOW LOGON LOG LOGMECH LOGDATA LOGOFF QUIT AXSMOD "
    "CLEAR "
    "DATEFORM HELP NOTIFY OS RUN SLEEP TENACITY CHECKPOINT";
inline constexpr std::string_view kBteqWords =
    "EXPORT GOTO LABEL REPEAT REMARK EXIT ERRORLEVEL MAXERROR HANG COMPILE QUIET PACK WIDTH";

// The first words of a unit.
struct Head {
  enum class Kind : uint8_t { kCommand, kSql, kComment, kUnknown };
  Kind kind = Kind::kUnknown;
  bool dotted = false;
  std::string name;  // the first word in upper case; of a command, in its long form
  size_t begin = 0;  // of that word
  size_t end = 0;

  [[nodiscard]] bool Is(std::string_view commands) const;  // one of these, with blanks between
};

// The dot does not decide: scripts leave it off commands, and put it on SQL.
Head ReadHead(std::string_view text, size_t offset, Utility utility);

inline sql::Token LexScript(std::string_view text, size_t offset) {
  return sql::Lex(text, offset, sql::Comments::kNested);
}

// The end of the file name without quotes at `offset`. Blanks lie inside one if more of a path follows them.
size_t BareFileNameEnd(std::string_view text, size_t offset);

// Whether "host/" follows `offset` on its line.
bool AtLogonString(std::string_view text, size_t offset);

// `name` is in upper case. True if it has the form of one of either utility's read-only variables.
bool IsSystemVariable(std::string_view name);

size_t LineEnd(std::string_view text, size_t offset);

}  // namespace longshore::script
