#include "run/restart/todays_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "record/source/files.h"
#include "run/restart/step_facts.h"
#include "sql/print.h"

namespace longshore::run {
namespace {

// One of the things that say which records go where.
struct InputChoice {
  std::string text;
  std::string file;
  bool after_command = false;  // which may have made the file
};

void AddInputChoices(const script::Step& step, const Settings& settings, std::vector<InputChoice>& choices) {
  const auto* statement = std::get_if<script::Sql>(&step.action);
  const auto* database =
      statement == nullptr ? nullptr : std::get_if<sql::SetDatabase>(&statement->statement.body);
  if (database != nullptr) choices.push_back({"the database " + ToLower(database->name)});
  for (const TableName& table : TablesLoadedBy(step))
    choices.push_back({"the table " + ToLower(table.ToString())});
  for (const StepInput& read : InputsOf(step)) {
    const std::string file = record::MapPath(read.source.file, settings);
    if (!file.empty()) choices.push_back({"the file " + file, file});
    choices.push_back(
        {fmt::format("the records from {} to {}", read.source.first_record,
                     read.source.last_record ? std::to_string(*read.source.last_record) : "the last")});
  }
  const auto add_conditions = [&](const std::vector<script::Import>& imports) {
    for (const script::Import& import : imports) {
      for (const script::Apply& apply : import.applies) {
        if (apply.where) choices.push_back({"the records where " + sql::Print(*apply.where)});
      }
    }
  };
  if (const auto* task = std::get_if<script::ImportTask>(&step.action)) add_conditions(task->imports);
  if (const auto* task = std::get_if<script::TPumpTask>(&step.action)) add_conditions(task->imports);
}

// A command may fetch the input under a fixed name, unless all it does is write a line elsewhere.
bool MayFetchInput(const std::string& command, const std::vector<std::string>& files) {
  const bool prints = (command.starts_with("echo ") || command.starts_with("printf ")) &&
                      command.find_first_of(";|&`$") == std::string::npos;
  return !prints || std::ranges::any_of(files, [&](const std::string& file) {
    return command.find(BaseName(file)) != std::string::npos;
  });
}

std::vector<InputChoice> InputChoicesOf(const Rehearsal& rehearsal, const Settings& settings) {
  std::vector<InputChoice> choices;
  bool after_command = false;
  for (const script::Step& step : rehearsal.steps) {
    after_command = after_command || std::holds_alternative<script::System>(step.action);
    const size_t first = choices.size();
    AddInputChoices(step, settings, choices);
    for (size_t index = first; index < choices.size(); ++index) choices[index].after_command = after_command;
  }
  return choices;
}

// Modules' parameters and commands, in order. They may hold passwords, so they are compared but never shown.
std::vector<std::string> FetchersOf(const Rehearsal& rehearsal, const Settings& settings) {
  std::vector<std::string> fetchers;
  std::vector<std::string> commands;
  for (const script::Step& step : rehearsal.steps) {
    if (const auto* system = std::get_if<script::System>(&step.action)) commands.push_back(system->command);
    for (const StepInput& read : InputsOf(step)) {
      for (const std::string& command : commands) {
        if (MayFetchInput(command, FilesOf(step, settings))) fetchers.push_back(command);
      }
      for (const std::optional<record::Module>& module : {read.source.access_module, read.source.inmod}) {
        if (module) fetchers.push_back(module->library + ' ' + module->parameters);
      }
    }
  }
  return fetchers;
}

std::optional<std::string> DifferenceOfChoices(const std::vector<InputChoice>& then,
                                               const std::vector<InputChoice>& now, bool only_time_differs) {
  for (size_t index = 0; index < std::max(then.size(), now.size()); ++index) {
    const InputChoice nothing{"nothing"};
    const InputChoice& old = index < then.size() ? then[index] : nothing;
    const InputChoice& fresh = index < now.size() ? now[index] : nothing;
    if (old.text == fresh.text) continue;
    // A scratch file that the script makes, and names by the time of day, is no new input.
    const bool scratch = fresh.after_command && !fresh.file.empty() && InputIsGone(fresh.file);
    if (only_time_differs && scratch) continue;
    return fmt::format("today's date or .ACCEPT values name {}, where those of its earlier run name {}",
                       fresh.text, old.text);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> DifferenceOfToday(const ScriptSource& source, const ScriptHost& host,
                                             const Settings& settings, const job::JobClock& today,
                                             const job::EarlierRun& earlier) {
  // Scripts test whether a task counted anything, so either answer may lead to input.
  for (const int64_t count : {0, 1}) {
    const Rehearsal then = Rehearse(source, host, earlier.clock, {count, &earlier, /*fresh=*/false});
    const Rehearsal now = Rehearse(source, host, today, {count, &earlier, earlier.accepts_changed});
    const bool only_time_differs = then.accepted == now.accepted && earlier.clock.Day() == today.Day();
    std::optional<std::string> difference =
        DifferenceOfChoices(InputChoicesOf(then, settings), InputChoicesOf(now, settings), only_time_differs);
    if (difference) return difference;
    if (!only_time_differs && FetchersOf(then, settings) != FetchersOf(now, settings)) {
      return "today's date or .ACCEPT values change a command or a module that may fetch its input";
    }
  }
  return std::nullopt;
}

}  // namespace longshore::run
