#pragma once

#include <stdexcept>
#include <string>

namespace longshore {

// The utilities' exit statuses.
enum class ReturnCode { kOk = 0, kWarning = 4, kUserError = 8, kSevere = 12, kNoLog = 16 };

// A place in a script. `text` is the whole line, already free of anything that feeds a logon.
struct SourceSpot {
  std::string file;
  int line = 0;    // from 1; 0 when the place is unknown
  int column = 0;  // from 1, in bytes of `text`
  std::string text;
};

// A failure that stops the job. A bad record is no failure: see value/fault.h.
class Error : public std::runtime_error {
 public:
  // `number` is the Teradata error number (such as 3807), or 0 where there is none.
  Error(ReturnCode return_code, const std::string& message, int number = 0, SourceSpot spot = {});

  [[nodiscard]] ReturnCode return_code() const { return return_code_; }
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] const SourceSpot& spot() const { return spot_; }

  // Gives the error a place, unless it has one.
  void Locate(const SourceSpot& spot);

  // "file:line: message", then the line and a caret; or the bare message.
  [[nodiscard]] std::string Describe() const;

 private:
  ReturnCode return_code_;
  int number_;
  SourceSpot spot_;
};

// A mistake in the script or on the command line: return code 8.
Error UserError(const std::string& message, SourceSpot spot = {});

// Trouble with the input, the database or the machine: return code 12.
Error SevereError(const std::string& message, int number = 0);

// A SevereError that ends with the text of `errno`.
Error SystemError(const std::string& what);

[[noreturn]] void FailCheck(const char* condition, const char* file, int line);

}  // namespace longshore

// Checks one of Longshore's own invariants, in every build. Never use it on user data.
#define LS_CHECK(condition) ((condition) ? void() : ::longshore::FailCheck(#condition, __FILE__, __LINE__))
