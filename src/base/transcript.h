#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"
#include "base/events.h"

namespace longshore {

// The part of a job log that follows the script, where events follow the work. Each call throws an Error with
// return code 16 if the log cannot be written.
class Transcript {
 public:
  virtual ~Transcript() = default;

  // A command as written and, if variables changed it, as run. `command` is its first word in upper case.
  virtual void Echo(const std::string& text, const std::string& substituted, const std::string& command) = 0;

  // What a command such as SHOW or HELP has to say; several lines.
  virtual void Print(const std::string& text) = 0;

  virtual void LoggedOn(const std::string& target, const std::string& charset) = 0;
  virtual void LogTableOpened(const std::string& name, bool restart) = 0;
  virtual void LoadingBegan() = 0;

  virtual void SqlSucceeded(const std::string& verb) = 0;
  virtual void SqlRefused(const Error& error) = 0;  // and the job goes on
  virtual void StepSkipped(int64_t earlier_code) = 0;

  // .ROUTE MESSAGES. An empty name leaves that destination as it is; "*" is stdout.
  virtual void Route(const std::string& file, const std::string& echo_file, bool echo_off) = 0;

  virtual void Failed(const Error& error) = 0;

  // The closing block. Once it returns, the lines are with the operating system.
  virtual void Close(int64_t return_code, event::Ending ending) = 0;
};

}  // namespace longshore
