#include "run/support_steps.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/digest.h"
#include "base/file.h"
#include "base/shell.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/quote.h"
#include "engine/transaction.h"
#include "query/run/session.h"
#include "record/source/files.h"
#include "run/abandon_loads.h"
#include "run/restart/step_facts.h"

namespace longshore::run {
namespace {

// A refusal of the script's own statement, as against a failure to record it.
struct StatementRefused {
  Error error;
};

bool NamesTable(engine::Session& session, const TableName& written, const TableName& table) {
  return SameName(written.name, table.name) && session.catalog().Resolve(written) == table;
}

bool SetsSession(const sql::Statement& statement) {
  return std::holds_alternative<sql::SetDatabase>(statement.body) ||
         std::holds_alternative<sql::SetQueryBand>(statement.body) ||
         std::holds_alternative<sql::SetDateForm>(statement.body);
}

// Whether the table that the statement drops or empties is absent, as against one that it reads.
bool HasNothingToRemove(engine::Session& session, const sql::Statement& statement) {
  const auto* drop = std::get_if<sql::Drop>(&statement.body);
  const auto* deletion = std::get_if<sql::Delete>(&statement.body);
  if (drop == nullptr && deletion == nullptr) return false;
  const engine::TableProbe table(session, drop != nullptr ? drop->name : deletion->table);
  return table.kind() == engine::TableProbe::Kind::kAbsent;
}

// If the job dies before the command is recorded, what it wrote must not pass for a changed script or input.
void ExpectNewFiles(job::Job* job) {
  if (job != nullptr && job->ledger().latest() != nullptr) job->Replan(std::nullopt);
}

}  // namespace

job::StepKey SupportSteps::KeyOf(const Setting& setting, const script::Step& step) const {
  job::StepKey key{.text = step.canonical, .context = context_};
  if (UsesDefaultDatabase(step)) key.database = query::SqlSession(*setting.session).default_database();
  return key;
}

void SupportSteps::BeforeLastingWork(job::Job& job) {
  session_tables_.Restore(job);
  if (!session_tables_.changed()) return;
  engine::Transaction transaction(job.session());
  session_tables_.Keep(job);
  transaction.Commit();
  session_tables_.Kept();
}

void SupportSteps::AfterTask(job::Job& job, std::span<const TableName> targets) {
  std::vector<job::ProbedUse> uses;
  for (const TableName& table : targets) {
    if (table.database == engine::kVolatileSchema)
      uses.push_back({job::TableUse::Kind::kInsert, {job.session(), table}});
  }
  session_tables_.NoteWrites(uses);
  session_tables_.Keep(job);
}

std::optional<int64_t> SupportSteps::Skip(const Setting& setting, const script::Step& step) {
  if (setting.job == nullptr) return setting.repeated ? std::optional<int64_t>(0) : std::nullopt;
  const job::StepRecord* record = setting.job->Replay(KeyOf(setting, step));
  if (record == nullptr) return std::nullopt;
  for (const auto& [path, size] : record->displayed) displayed_[path] = size;
  const int64_t code = record->code;
  if (!setting.repeated) site_.transcript.StepSkipped(code);
  return code;
}

bool SupportSteps::Tolerates(engine::Session& session, const Error& error,
                             const sql::Statement& statement) const {
  const int number = error.number();
  if (std::holds_alternative<sql::Drop>(statement.body) &&
      (number == engine::failure::kNoSuchDatabase || number == engine::failure::kNoSuchMacro)) {
    return true;
  }
  if (number == engine::failure::kNoSuchObject) return HasNothingToRemove(session, statement);
  // What is there already does not have the rows that these would have put there.
  const auto* create = std::get_if<sql::CreateTable>(&statement.body);
  const bool brings_rows =
      std::holds_alternative<sql::Rename>(statement.body) || (create != nullptr && create->with_data);
  return number == kNothingToRelease ||
         ((number == engine::failure::kExists || number == engine::failure::kDatabaseExists) &&
          !brings_rows && TraitsOf(utility_).forgives_existing_object);
}

// A paused load is in none of its target's rows, so SQL would pass it by, and the load would come back later.
void SupportSteps::MindPausedLoads(const Setting& setting, const sql::Statement& statement) {
  engine::Session& session = *setting.session;
  const auto* create = std::get_if<sql::CreateTable>(&statement.body);
  const TableName* written = job::TableWrittenBy(statement);
  const TableName* replaced = create != nullptr ? &create->table : job::TableDroppedBy(statement);
  if (written == nullptr && replaced == nullptr) return;
  if (!logs_) logs_ = job::ListLogs(session);
  for (job::LogNote& note : *logs_) {
    const bool own = setting.job != nullptr && note.table == setting.job->log().note().table;
    for (const TableName& claim : own ? setting.job->log().note().claims : note.claims) {
      if (written != nullptr && NamesTable(session, *written, claim)) throw job::TableIsPaused(claim, note);
    }
    const auto is_replaced = [&](const TableName& claim) { return NamesTable(session, *replaced, claim); };
    if (note.utility == Utility::kTpt && !own && create == nullptr && replaced != nullptr &&
        std::ranges::any_of(note.claims, is_replaced)) {
      job::ReleaseTable(session, session.catalog().Resolve(*replaced));
      site_.events.Say(fmt::format("The unfinished load of job {} goes with its table.", note.job.name),
                       event::Severity::kNotice);
      note.claims.clear();
    }
    if (replaced == nullptr || !TraitsOf(note.utility).stages_for_any_script || note.claims.empty()) continue;
    if (!NamesTable(session, *replaced, note.job)) continue;
    if (create != nullptr && session.catalog().Describe(note.job)) continue;
    if (own) {
      engine::Transaction transaction(session);
      job::DiscardOpenTask(session, setting.job->log());
      transaction.Commit();
    } else {
      job::AbandonFastLoad(session, note);
    }
    note.claims.clear();
    site_.events.Say(fmt::format("The unfinished load into {} goes with its table.", note.job.ToString()),
                     event::Severity::kNotice);
  }
}

// FastLoad and TPump have no other copy of the records that they have rejected.
void SupportSteps::MindHeldRejects(const Setting& setting, const sql::Statement& statement) {
  engine::Session& session = *setting.session;
  const auto* deletion = std::get_if<sql::Delete>(&statement.body);
  const TableName* table = deletion != nullptr ? &deletion->table : job::TableDroppedBy(statement);
  if (table == nullptr) return;
  const std::optional<job::LogNote> holder =
      job::HolderOf(session, *table, setting.job != nullptr ? setting.job->log().note().table : TableName());
  if (!holder || TraitsOf(holder->utility).keeps_records) return;
  const bool gives_it_up = std::ranges::any_of(dropped_, [&](const TableName& dropped) {
    const auto is_dropped = [&](const TableName& name) { return NamesTable(session, dropped, name); };
    return is_dropped(holder->job) || is_dropped(holder->table) ||
           std::ranges::any_of(holder->claims, is_dropped);
  });
  if (!gives_it_up) throw job::TableIsHeld(session.catalog().Resolve(*table), *holder);
}

// A job that deletes one day's rows and loads them must not load on top of those that others have put back.
void SupportSteps::CheckStillDeleted(const Setting& setting, const script::Step& step,
                                     const sql::Statement& statement) {
  const auto* deletion = std::get_if<sql::Delete>(&statement.body);
  if (setting.job == nullptr || deletion == nullptr || !deletion->where ||
      job::TableUsesOf(statement).size() > 1)
    return;
  const TableName table = setting.session->catalog().Resolve(deletion->table);
  if (!setting.job->marks().EndsWithDeletion(table, Digest(context_ + step.canonical))) return;
  sql::Query query{.select = {.top = sql::Top{.count = 1}, .where = deletion->where}};
  query.select.items.push_back({.value = {.kind = sql::ExpressionKind::kNumber, .text = "1"}});
  query.select.from.push_back({.table = deletion->table, .alias = deletion->alias});
  if (Execute(*setting.session, {.body = std::move(query), .verb = "SELECT"}) == 0) return;
  setting.job->Diverge(fmt::format(
      "table {} was filled by others with rows of the kind that the job had deleted", table.ToString()));
}

uint64_t SupportSteps::Execute(engine::Session& session, const sql::Statement& statement) {
  query::StatementResult result;
  site_.control.RunInterruptibly(
      [&] { result = query::SqlSession(session).Execute(statement, {.rules = site_.rules}); });
  if (!result.note.empty()) site_.events.Say(result.note);
  if (const auto* form = std::get_if<sql::SetDateForm>(&statement.body)) {
    site_.rules.date_form = form->ansi ? DateForm::kAnsi : DateForm::kInteger;
  }
  return result.rows;
}

void SupportSteps::RecordStatement(const Setting& setting, const script::Step& step,
                                   const sql::Statement& statement, const std::function<uint64_t()>& work) {
  engine::Session& session = *setting.session;
  setting.job->Record(KeyOf(setting, step), {}, [&](job::TableMarks& marks) {
    if (work) {
      const uint64_t rows = work();
      const std::vector<job::ProbedUse> uses = job::ProbeUses(session, statement);
      setting.job->MarkStatement(marks, uses, rows, Digest(context_ + step.canonical));
      session_tables_.NoteWrites(uses);
    }
    session_tables_.Keep(*setting.job);
  });
  session_tables_.Kept();
}

void SupportSteps::RecordRefusal(const Setting& setting, const script::Step& step,
                                 const sql::Statement& statement, int code) {
  engine::Session& session = *setting.session;
  setting.job->Record(KeyOf(setting, step), {.code = code}, [&](job::TableMarks& marks) {
    if (code == engine::failure::kNoSuchObject && HasNothingToRemove(session, statement)) {
      marks.AfterStatement(session, job::ProbeUses(session, statement), 0, "");
    }
  });
}

void SupportSteps::ExecuteOnce(const Setting& setting, const script::Step& step,
                               const sql::Statement& statement) {
  engine::Session& session = *setting.session;
  const auto guarded = [](const std::function<void()>& work) {
    try {
      work();
    } catch (const engine::ConnectionLost&) {
      throw;
    } catch (const engine::Conflict&) {
      throw;
    } catch (const Error& error) {
      throw StatementRefused{error};
    }
  };
  std::function<uint64_t()> work = [&] {
    uint64_t rows = 0;
    guarded([&] { rows = Execute(session, statement); });
    rows_ = {rows};
    return rows;
  };

  const TableName* dropped = job::TableDroppedBy(statement);
  if (const auto* release = std::get_if<sql::ReleaseMload>(&statement.body)) {
    work = nullptr;
    logs_.reset();
    guarded([&] { ReleaseLoads(session, *release); });
  } else if (dropped != nullptr && setting.job != nullptr &&
             NamesTable(session, *dropped, setting.job->log().note().table)) {
    work = nullptr;
    site_.events.Say("That is this job's log table; it is dropped when the job ends.");
  } else {
    guarded([&] {
      MindHeldRejects(setting, statement);
      MindPausedLoads(setting, statement);
    });
  }

  if (setting.job != nullptr) {
    RecordStatement(setting, step, statement, work);
  } else if (work) {
    work();
  }
}

int64_t SupportSteps::RunSql(const Setting& setting, const script::Step& step,
                             const sql::Statement& statement, bool tested) {
  return RunStatement(setting, step, statement, [&](const Error& error) {
    return tested || Tolerates(*setting.session, error, statement);
  });
}

std::vector<uint64_t> SupportSteps::RunRequest(const Setting& setting, const script::Step& step,
                                               const std::vector<sql::Statement>& statements,
                                               const std::function<bool(const Error&)>& is_ignored) {
  rows_.clear();
  if (statements.size() == 1) {
    const int64_t code = RunStatement(setting, step, statements.front(), is_ignored);
    return code == 0 ? rows_ : std::vector<uint64_t>();
  }
  for (const sql::Statement& statement : statements) {
    if (SetsSession(statement) ||
        (volatile_tables_.Follow(statement) && job::TableWrittenBy(statement) == nullptr))
      throw sql::ErrorAt(statement.place, "this statement cannot share a transaction with others");
  }
  if (Skip(setting, step)) return {};
  session_tables_.Restore(*setting.job);
  engine::Session& session = *setting.session;
  const auto work = [&](job::TableMarks& marks) {
    for (const sql::Statement& statement : statements) {
      MindHeldRejects(setting, statement);
      MindPausedLoads(setting, statement);
      rows_.push_back(Execute(session, statement));
      const std::vector<job::ProbedUse> uses = job::ProbeUses(session, statement);
      setting.job->MarkStatement(marks, uses, rows_.back(), Digest(context_ + step.canonical));
      session_tables_.NoteWrites(uses);
    }
    session_tables_.Keep(*setting.job);
  };
  try {
    setting.job->Record(KeyOf(setting, step), {}, work);
  } catch (const Error& error) {
    if (error.return_code() != ReturnCode::kSevere || site_.control.StopError() || !is_ignored(error)) throw;
    setting.job->Record(KeyOf(setting, step), {.code = error.number()}, nullptr);
    site_.transcript.SqlRefused(error);
    return {};
  }
  session_tables_.Kept();
  return rows_;
}

int64_t SupportSteps::RunStatement(const Setting& setting, const script::Step& step,
                                   const sql::Statement& statement,
                                   const std::function<bool(const Error&)>& is_ignored) {
  // What lives in the session died with the last one, so it is no step of the job's.
  const bool is_volatile = volatile_tables_.Follow(statement);
  const bool lasting = !is_volatile && !SetsSession(statement);
  if (!lasting && !std::holds_alternative<sql::SetQueryBand>(statement.body)) AddContext(step);
  if (const std::optional<int64_t> code = lasting ? Skip(setting, step) : std::nullopt) {
    CheckStillDeleted(setting, step, statement);
    return *code;
  }
  const bool keeps = is_volatile && setting.job != nullptr;
  if (const auto code = keeps ? session_tables_.Replay(*setting.job, step.canonical) : std::nullopt) {
    if (!setting.repeated) site_.transcript.StepSkipped(*code);
    return *code;
  }
  if (lasting && setting.job != nullptr) session_tables_.Restore(*setting.job);
  try {
    ExecuteOnce(lasting ? setting : Setting{.session = setting.session}, step, statement);
    if (keeps) {
      const std::vector<job::ProbedUse> uses = job::ProbeUses(*setting.session, statement);
      session_tables_.NoteWrites(uses);
      // The job may go on to delete the rows that it has just copied.
      for (const job::ProbedUse& use : uses) {
        if (use.kind == job::TableUse::Kind::kCopy)
          setting.job->marks().AfterStatement(*setting.session, {&use, 1}, rows_.front(), "");
      }
    }
  } catch (const StatementRefused& refusal) {
    const Error& error = refusal.error;
    const bool by_database = error.return_code() == ReturnCode::kSevere && !site_.control.StopError();
    if (!by_database || !is_ignored(error)) throw Error(error);
    const int code = error.number() != 0 ? error.number() : static_cast<int>(ReturnCode::kSevere);
    if (lasting && setting.job != nullptr) RecordRefusal(setting, step, statement, code);
    if (keeps) session_tables_.NoteCode(code);
    if (!setting.repeated) site_.transcript.SqlRefused(error);
    return code;
  }
  if (!setting.repeated) site_.transcript.SqlSucceeded(statement.verb);
  return 0;
}

void SupportSteps::RecordCommand(const Setting& setting, const script::Step& step, int64_t code) {
  if (setting.job == nullptr) return;
  CrashPoint("after a command");
  job::StepRecord outcome{.code = code};
  for (auto& [path, size] : displayed_) {
    size.reset();
    outcome.displayed.push_back({path, RegularFileSize(path).value_or(0)});
  }
  // The command may have made the job's input or run files.
  setting.job->Record(KeyOf(setting, step), outcome, [&](job::TableMarks& marks) {
    const bool is_shell = std::holds_alternative<script::System>(step.action);
    setting.job->Replan(planner_(nullptr), is_shell);
    if (is_shell) marks.Survey(setting.job->session());
  });
}

int64_t SupportSteps::RunSystem(const Setting& setting, const script::Step& step,
                                const script::System& system, bool must_succeed) {
  if (const std::optional<int64_t> code = Skip(setting, step)) return *code;
  if (setting.job != nullptr) BeforeLastingWork(*setting.job);
  ExpectNewFiles(setting.job);
  if (setting.session != nullptr) setting.session->Release();  // the command may want the DuckDB file
  int64_t status = 0;
  const auto run = [&] { status = RunShellCommand(system.command); };
  setting.job != nullptr ? setting.job->RunCommand(planner_, run) : run();
  // A Ctrl-C reaches the command too, which then has not done its work.
  if (const std::optional<Error> stop = site_.control.StopError(); stop && status != 0) throw Error(*stop);
  if (must_succeed && status != 0) {
    // It is over, so a later change to the files is no longer its doing.
    if (setting.job != nullptr) setting.job->Replan(planner_(nullptr));
    throw SevereError(fmt::format("the command ended with status {}", status));
  }
  logs_.reset();
  RecordCommand(setting, step, status);
  site_.events.Say(fmt::format("The command ended with status {}.", status));
  return status;
}

void SupportSteps::RunDisplay(const Setting& setting, const script::Step& step,
                              const script::Display& display) {
  const std::string path = display.file == "*" ? "*" : record::MapPath(display.file, site_.settings);
  if (Skip(setting, step)) {
    displayed_.try_emplace(path);
    return;
  }
  if (path == "*") {
    if (!WriteAll(STDOUT_FILENO, display.text + '\n')) throw SystemError("cannot write to standard output");
  } else {
    ExpectNewFiles(setting.job);
    // A restart cuts off what an unrecorded .DISPLAY wrote.
    const auto [file, first] = displayed_.try_emplace(path);
    WriteFile(path, display.text + '\n', first ? 0 : file->second.value_or(UINT64_MAX));
  }
  RecordCommand(setting, step, 0);
}

}  // namespace longshore::run
