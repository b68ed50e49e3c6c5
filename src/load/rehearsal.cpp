#include "load/rehearsal.h"

#include <algorithm>

#include "base/digest.h"
#include "engine/statements.h"
#include "input/files.h"
#include "load/step_facts.h"

namespace longshore::load {
namespace {

class RehearsalHost : public script::Host {
 public:
  RehearsalHost(const ScriptHost& real, SystemVariables start) : variables(std::move(start)), real_(real) {}

  std::optional<script::VariableValue> SystemVariable(std::string_view name) override {
    if (!variables.Outcome(name) && !name.starts_with("IMP")) return variables.Fixed(name);
    guessed = true;
    return int64_t{0};
  }

  std::string ReadRunFile(const std::string& path) override { return Known(real_.Peek(path)); }

  std::string Accept(const script::AcceptRequest& request) override {
    std::string value = Known(real_.PeekAccept(request));
    if (!request.secret) accepted += Digest(value);
    return value;
  }

  void EchoUnit(const script::Echo& /*echo*/) override {}
  void Warn(const std::string& /*message*/) override {}

  SystemVariables variables;
  std::string accepted;
  bool guessed = false;
  bool files_may_change = false;

 private:
  std::string Known(const std::optional<std::string>& text) {
    guessed = guessed || !text || files_may_change;
    if (!text) throw UserError("not known before the job runs");
    return *text;
  }

  const ScriptHost& real_;
};

void NoteFactsOfStep(const script::Step& step, std::string& database, Rehearsal& rehearsal) {
  const auto qualified = [&](const TableName& table) {
    return TableName{table.database.empty() ? database : table.database, table.name};
  };
  if (const auto* log = std::get_if<script::LogTable>(&step.action)) rehearsal.job = log->table;
  if (const auto* name = std::get_if<script::JobName>(&step.action)) rehearsal.name = name->name;
  if (const auto* sql = std::get_if<script::Sql>(&step.action)) {
    if (const auto* set = std::get_if<sql::SetDatabase>(&sql->statement.body)) database = set->name;
  }
  if (const auto* begin = std::get_if<script::BeginLoading>(&step.action);
      begin != nullptr && !rehearsal.job) {
    rehearsal.job = qualified(begin->table);
    rehearsal.spare_database = qualified(begin->error_table_1).database;
  }
  rehearsal.wants_encryption = rehearsal.wants_encryption || WantsEncryption(step);
}

void NoteUntranslatable(const script::Step& step, Rehearsal& rehearsal) {
  const auto* sql = std::get_if<script::Sql>(&step.action);
  if (sql == nullptr || rehearsal.problem || std::holds_alternative<sql::ReleaseMload>(sql->statement.body))
    return;
  try {
    engine::CheckTranslatable(sql->statement);
  } catch (Error& error) {
    error.Locate(step.place.Spot());
    rehearsal.problem = error;
  }
}

}  // namespace

script::Preview PreviewNow(const ScriptSource& source, const ScriptHost& host) {
  return script::PreviewScript(source.script, source.utility,
                               [&](const std::string& path) { return host.Peek(path); });
}

Rehearsal Rehearse(const ScriptSource& source, const ScriptHost& host, const JobClock& clock) {
  Rehearsal rehearsal;
  RehearsalHost stand_in(host, {.utility = source.utility, .clock = clock});
  std::string database;
  try {
    script::Reader reader(source.script, source.utility, source.preview, stand_in);
    while (std::optional<script::Step> step = reader.Next()) {
      NoteFactsOfStep(*step, database, rehearsal);
      stand_in.variables.name = rehearsal.name;
      if (std::holds_alternative<script::System>(step->action) ||
          std::holds_alternative<script::Display>(step->action)) {
        stand_in.files_may_change = true;
      }
      if (!stand_in.guessed || !stand_in.files_may_change) NoteUntranslatable(*step, rehearsal);
      rehearsal.steps.push_back(*std::move(step));
    }
  } catch (const Error& error) {
    if (!stand_in.guessed && !rehearsal.problem) rehearsal.problem = error;
  }
  rehearsal.accepted = stand_in.accepted;
  rehearsal.wants_encryption =
      rehearsal.wants_encryption || std::ranges::any_of(source.preview.steps, WantsEncryption);
  return rehearsal;
}

JobPlan PlanOfScript(const ScriptSource& source, const ScriptHost& host, const Settings& settings,
                     const JobClock& today, const JobClock& clock) {
  const Rehearsal fresh = Rehearse(source, host, today);
  const std::vector<script::Step> earlier =
      clock == today ? std::vector<script::Step>() : Rehearse(source, host, clock).steps;

  // The other branches of each .IF. Run files may have changed since the dry pass.
  const std::vector<script::Step> branches = PreviewNow(source, host).steps;

  std::string steps;
  for (const auto* list : {clock == today ? &fresh.steps : &earlier, &branches}) {
    for (const script::Step& step : *list) {
      if (!std::holds_alternative<script::Logon>(step.action) && !step.canonical.empty()) {
        steps += Digest(step.canonical);
      }
    }
  }
  std::vector<std::string> files;
  bool has_module = false;
  for (const auto* list : {&fresh.steps, &branches}) {
    for (const script::Step& step : *list) {
      for (const StepInput& read : InputsOf(step)) has_module = has_module || IsModule(read.source);
      for (const std::string& file : FilesOf(step, settings)) {
        if (std::ranges::find(files, file) == files.end()) files.push_back(file);
      }
    }
  }
  std::string names = fresh.accepted;
  for (const std::string& file : files) names += Digest(file);
  return {Digest(steps), Digest(names), has_module ? std::nullopt : FingerprintOfFiles(files), fresh.problem};
}

}  // namespace longshore::load
