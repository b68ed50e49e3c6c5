// What the restart rules need to know of a job before it runs.

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/passwords.h"
#include "base/text.h"
#include "record/source/files.h"
#include "run/restart/input_sources.h"
#include "run/restart/step_facts.h"
#include "run/tpt/step_run.h"
#include "script/cross_checks.h"
#include "sql/print.h"

namespace longshore::run::tpt {
namespace {

std::string SubjectOf(const Consumer& consumer) {
  std::string subject = consumer.file.source.file;
  for (const script::Target& target : consumer.targets)
    subject += (subject.empty() ? "" : ", ") + ToLower(target.table.ToString());
  return subject;
}

// Whether running it twice would do something twice.
bool HasLastingWork(const script::tpt::Job& script) {
  std::set<std::string> replaced;
  for (const JobStep& step : script.steps) {
    for (const Consumer& consumer : step.consumers) {
      if (consumer.kind != TptOperator::kWriter) return true;
      if (!consumer.file.appends) replaced.insert(consumer.file.source.file);
      if (!replaced.contains(consumer.file.source.file)) return true;
    }
  }
  return false;
}

void AddSourcesOfReaders(const script::tpt::Job& script, const Settings& settings, job::JobPlan& plan) {
  InputSources sources(plan);
  for (auto step = script.steps.rbegin(); step != script.steps.rend(); ++step) {
    for (const Consumer& consumer : step->consumers) {
      if (consumer.kind == TptOperator::kCommand)
        sources.AddCommand(consumer.command, CanonicalOf(*step, consumer));
    }
    for (const Producer& producer : step->producers) sources.AddInputs(FilesOf(producer, settings));
  }
}

void AddClockUses(const JobStep& step, const Consumer& consumer, job::JobPlan& plan) {
  const std::string& database = consumer.database.working_database;
  for (const auto& request : consumer.requests)
    plan.clock.AddSql(CanonicalOf(consumer, request), request, database);
  if (consumer.kind == TptOperator::kDdl) return;
  job::ClockUses& uses = plan.clock.AddStep(CanonicalOf(step, consumer));
  if (RunsLoader(consumer.command)) uses.Assume(job::ClockUse::kMoment);
  uses.Add(consumer.labels, database);
  uses.Add(consumer.applies);
  for (const Producer& producer : step.producers) {
    for (const sql::Statement& query : producer.queries) uses.Add(query, producer.database.working_database);
  }
}

bool WritesSourceOf(const sql::Statement& statement, const JobStep& step) {
  std::vector<job::TableUse> reads;
  for (const Producer& producer : step.producers) {
    for (const sql::Statement& query : producer.queries)
      std::ranges::move(job::TableUsesOf(query), std::back_inserter(reads));
  }
  return std::ranges::any_of(job::TableUsesOf(statement), [&](const job::TableUse& written) {
    const auto is_it = [&](const job::TableUse& read) {
      return script::MayBeSameTable(read.table, written.table);
    };
    return written.writes() && std::ranges::any_of(reads, is_it);
  });
}

bool SharesLogonWithQuery(const Consumer& consumer, const JobStep& step, const Settings& settings) {
  return consumer.uses_database() && std::ranges::any_of(step.producers, [&](const Producer& producer) {
           return !producer.queries.empty() && IsSameLogon(producer.database, consumer.database, settings);
         });
}

}  // namespace

bool LoadsSourceOf(const Consumer& consumer, const JobStep& step, const Settings& settings) {
  return std::ranges::any_of(consumer.labels,
                             [&](const script::Label& label) {
                               return std::ranges::any_of(label.statements, [&](const script::Dml& dml) {
                                 return WritesSourceOf(dml.statement, step);
                               });
                             }) &&
         SharesLogonWithQuery(consumer, step, settings);
}

std::vector<TableName> HomeSourcesOf(const JobRun& run, const JobStep& step) {
  std::vector<TableName> tables;
  for (const Producer& producer : step.producers) {
    if (producer.queries.empty() || !IsSameLogon(producer.database, *run.home, run.site().settings)) continue;
    for (const sql::Statement& query : producer.queries) {
      for (const auto& [kind, table] : job::TableUsesOf(query))
        tables.push_back(
            {table.database.empty() ? producer.database.working_database : table.database, table.name});
    }
  }
  return tables;
}

SourceChange ChangeToSourcesOf(const JobRun& run, const JobStep& step) {
  job::Job* job = run.runner.job();
  if (job == nullptr) return SourceChange::kNone;
  const Settings& settings = run.site().settings;
  SourceChanges changes(job->session(), /*counts_inserts=*/true);
  for (const Producer& producer : step.producers) {
    if (producer.queries.empty() || !IsSameLogon(producer.database, *run.home, settings)) continue;
    for (const sql::Statement& query : producer.queries)
      changes.AddQuery(query, producer.database.working_database);
  }
  bool by_task = false;
  for (const JobStep& later : std::span(&step, run.script.steps.data() + run.script.steps.size())) {
    for (const Consumer& consumer : later.consumers) {
      const std::string& database = consumer.database.working_database;
      for (const script::Label& label : consumer.labels) {
        for (const script::Dml& dml : label.statements)
          by_task |= changes.AddLater(CanonicalOf(later, consumer), dml.statement, database);
      }
      for (const auto& request : consumer.requests) {
        const std::string canonical = CanonicalOf(consumer, request);
        for (const sql::Statement& statement : request) changes.AddLater(canonical, statement, database);
      }
    }
  }
  return by_task && job->ledger().task_open() ? SourceChange::kBegun : changes.Progress(job->ledger());
}

std::string CanonicalOf(const JobStep& step, const Consumer& consumer) {
  // It may hold a password.
  if (consumer.kind == TptOperator::kCommand) return "OS COMMAND " + Digest(consumer.command);
  std::string text =
      fmt::format("{} {} {}", static_cast<int>(consumer.kind), consumer.meaning, consumer.statements);
  for (const Producer& producer : step.producers) text += producer.meaning + producer.repairable;
  return fmt::format("APPLY TO {} {} {}", consumer.name, SubjectOf(consumer), Digest(text).substr(0, 16));
}

std::string CanonicalOf(const Consumer& ddl, const std::vector<sql::Statement>& request) {
  std::string text;
  for (const sql::Statement& statement : request) text += (text.empty() ? "" : "; ") + sql::Print(statement);
  const std::string& working = ddl.database.working_database;
  return WithoutPasswords(working.empty() ? text : fmt::format("{} (in {})", text, ToLower(working)));
}

job::JobPlan PlanOf(const script::tpt::Job& script, const Settings& settings) {
  job::JobPlan plan{.text = script.digest};
  std::vector<std::string> files;
  bool has_query = false;
  for (const JobStep& step : script.steps) {
    for (const Consumer& consumer : step.consumers) {
      for (const auto& request : consumer.requests) {
        plan.steps.push_back(CanonicalOf(consumer, request));
        for (const sql::Statement& statement : request) plan.AddUsesOf(statement);
      }
      if (consumer.kind != TptOperator::kDdl) plan.steps.push_back(CanonicalOf(step, consumer));
      if (RunsLoader(consumer.command)) plan.once_only.push_back(CanonicalOf(step, consumer));
      AddClockUses(step, consumer, plan);
    }
    for (const Producer& producer : step.producers) {
      has_query = has_query || producer.kind != TptOperator::kReader;
      plan.has_module = plan.has_module || IsModule(producer.file.source);
      std::ranges::move(FilesOf(producer, settings), std::back_inserter(files));
    }
  }
  std::string text = ToLower(settings.charset);
  for (const std::string& step : plan.steps) text += Digest(step);
  plan.outline = plan.script = Digest(text);
  for (const std::string& file : files) plan.names = Digest(plan.names + file);
  if (!plan.has_module && !has_query) plan.contents = job::FingerprintOfFiles(files);
  plan.has_files = plan.contents && std::ranges::none_of(files, InputIsGone);
  plan.reads_only_tables = files.empty() && !plan.has_module && !has_query;
  AddSourcesOfReaders(script, settings, plan);
  return plan;
}

std::optional<script::tpt::Database> HomeOf(const script::tpt::Job& script, const Settings& settings) {
  const Consumer* first = nullptr;
  std::optional<script::tpt::Database> source;
  for (const JobStep& step : script.steps) {
    for (const Producer& producer : step.producers) {
      if (producer.kind == TptOperator::kReader) continue;
      job::ChooseTarget(settings, CredentialsOf(producer.database), true);  // refuses an unmapped host now
      if (!source) source = producer.database;
    }
    for (const Consumer& consumer : step.consumers) {
      if (!consumer.uses_database()) continue;
      if (first == nullptr) first = &consumer;
      if (IsSameLogon(first->database, consumer.database, settings)) continue;
      throw sql::ErrorAt(
          consumer.place,
          fmt::format("{} has another TdpId or UserName than {}. A job's restart state commits with "
                      "its changes, so they must all go through one logon; make two jobs of it",
                      consumer.name, first->name));
    }
  }
  if (first != nullptr) return first->database;
  return HasLastingWork(script) ? source : std::nullopt;
}

// The first that the script offers, and does not itself make or empty.
std::string LogDatabaseOf(const script::tpt::Job& script) {
  std::vector<std::string> offered;
  std::vector<std::string> fallbacks;
  std::set<std::string> unsafe = {""};
  for (const JobStep& step : script.steps) {
    for (const Consumer& consumer : step.consumers) {
      offered.insert(offered.end(), {consumer.log_database, consumer.database.working_database});
      for (const script::Target& target : consumer.targets) offered.push_back(target.error_table.database);
      if (consumer.stream.error_table) offered.push_back(consumer.stream.error_table->database);
      for (const auto& request : consumer.requests) {
        const auto& body = request.front().body;
        if (const auto* create = std::get_if<sql::CreateTable>(&body))
          fallbacks.push_back(create->table.database);
        if (const auto* create = std::get_if<sql::CreateDatabase>(&body))
          unsafe.insert(ToLower(create->name));
        if (const auto* deletion = std::get_if<sql::DeleteDatabase>(&body))
          unsafe.insert(ToLower(deletion->name));
        if (const auto* drop = std::get_if<sql::Drop>(&body);
            drop != nullptr && drop->kind == sql::ObjectKind::kDatabase)
          unsafe.insert(ToLower(drop->name.name));
      }
    }
  }
  offered.insert(offered.end(), fallbacks.begin(), fallbacks.end());
  const auto found =
      std::ranges::find_if(offered, [&](const std::string& name) { return !unsafe.contains(ToLower(name)); });
  return found == offered.end() ? "" : *found;
}

}  // namespace longshore::run::tpt
