// Load, Update, Stream and Inserter, as the tasks of FastLoad, MultiLoad and TPump.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/digest.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/failure.h"
#include "engine/shadow_load.h"
#include "engine/transaction.h"
#include "job/job_task.h"
#include "record/errors.h"
#include "rejects/reject_details.h"
#include "run/file_step.h"
#include "run/restart/step_facts.h"
#include "run/tpt/step_run.h"
#include "script/cross_checks.h"
#include "sql/walk.h"
#include "tasks/fastload/task.h"
#include "tasks/run_task.h"
#include "tasks/task_inputs.h"
#include "value/codes.h"

namespace longshore::run::tpt {
namespace {

using enum TptOperator;

constexpr const char* kChoiceKey = "operator";

struct OperatorChoice {
  bool is_load = false;
};

void ListMembers(Members& member, OperatorChoice& choice) { member("load", choice.is_load); }

sql::Expression FieldNamed(const std::string& name, const sql::Place& place) {
  return {.kind = sql::ExpressionKind::kParameter, .text = name, .place = place};
}

// Each column takes the field of its name. The columns of a query, which need no names, may go in order.
void SpellOutInsert(sql::Insert& insert, const std::vector<Column>& targets, const Input& input,
                    const sql::Place& place) {
  const std::vector<Column> fields = input.Columns();
  const auto position_of = [&](const Column& column) {
    const auto is_it = [&](const Column& field) { return SameName(field.name, column.name); };
    return static_cast<size_t>(std::ranges::find_if(fields, is_it) - fields.begin());
  };
  bool may_go_in_order = input.rows != nullptr && fields.size() == targets.size();
  for (size_t index = 0; index < targets.size(); ++index) {
    const size_t position = position_of(targets[index]);
    may_go_in_order = may_go_in_order && (position == index || position == fields.size());
  }
  insert.all_fields = false;
  for (size_t index = 0; index < targets.size(); ++index) {
    const size_t position = may_go_in_order ? index : position_of(targets[index]);
    if (position == fields.size()) {
      if (targets[index].identity != Identity::kNone) continue;
      std::vector<std::string> names;
      for (const Column& field : fields) names.push_back(field.name);
      throw sql::ErrorAt(place,
                         fmt::format("the INSERT takes each column of {} from the field of its name, but "
                                     "there is none for {}; the rows have {}",
                                     insert.table.ToString(), targets[index].name, script::ListNames(names)));
    }
    insert.columns.push_back(targets[index].name);
    insert.values.push_back(FieldNamed(fields[position].name, place));
  }
}

void NameMarkers(sql::Statement& statement, const Input& input) {
  const std::vector<Column> fields = input.Columns();
  size_t markers = 0;
  sql::TreeWalker walker;
  walker.on_expression = [&](sql::Expression& node) {
    size_t number = 0;
    if (node.kind != sql::ExpressionKind::kParameter || !node.text.starts_with('?')) return;
    std::from_chars(node.text.data() + 1, node.text.data() + node.text.size(), number);
    markers = std::max(markers, number);
    if (number >= 1 && number <= fields.size()) node.text = fields[number - 1].name;
  };
  walker.Walk(statement);
  if (markers == 0 || markers == fields.size()) return;
  throw sql::ErrorAt(statement.place, fmt::format("the statement has {} ?, but the rows have {} columns",
                                                  markers, fields.size()));
}

// With fields in place of $INSERT and ?.
std::vector<script::Label> SpeltOut(std::vector<script::Label> labels, const Input& input,
                                    const DescribeSchema& describe) {
  for (script::Label& label : labels) {
    for (script::Dml& dml : label.statements) {
      NameMarkers(dml.statement, input);
      auto* insert = std::get_if<sql::Insert>(&dml.statement.body);
      if (insert == nullptr || !insert->all_fields) continue;
      const sql::Place& place = dml.statement.place;
      SpellOutInsert(*insert, describe(script::tpt::SchemaOfTable(insert->table, place)), input, place);
    }
  }
  return labels;
}

script::Import ImportOf(const Input& input, const Consumer& consumer) {
  return {.applies = consumer.applies,
          .place = input.producer->place,
          .prepared = std::make_shared<record::InputSpec>(input.spec)};
}

class LoadClause {
 public:
  LoadClause(Pass& pass, const JobStep& step, const Consumer& consumer, StepInputs& inputs)
      : pass_(pass),
        run_(pass.run),
        site_(run_.site()),
        job_(*run_.runner.job()),
        step_(step),
        consumer_(consumer),
        inputs_(inputs),
        number_(++pass.tasks) {}

  void Run() {
    job::TaskPlan plan = Plan();
    std::optional<job::TaskResult> result = job_.ReplayTask(plan);
    const bool earlier_run = result.has_value();
    if (!earlier_run) Prepare(plan);
    site_.events.Emit(event::TaskStarted{.kind = TaskKind(), .number = number_, .tables = TableNames()});
    if (!earlier_run) {
      job::JobTask task(job_, std::chrono::hours(consumer_.options.tenacity_hours.value_or(0)));
      task.Run(plan, [&] { result = RunTask(task); });
    }
    site_.events.Emit(event::TaskEnded{TaskKind(), number_, result->counts, earlier_run});
    if (&consumer_ == &step_.consumers.front()) SetBadRecordsAside(result->counts);
  }

 private:
  [[nodiscard]] event::TaskKind TaskKind() const {
    if (consumer_.is_delete_task) return event::TaskKind::kDelete;
    if (consumer_.kind == kStream) return event::TaskKind::kStream;
    return consumer_.kind == kLoad ? event::TaskKind::kBulk : event::TaskKind::kImport;
  }

  [[nodiscard]] std::vector<std::string> TableNames() const {
    std::vector<std::string> names;
    for (const script::Target& target : consumer_.targets) names.push_back(target.table.ToString());
    return names;
  }

  // The producers may use the same session.
  OperatorSession UseSession() { return run_.Open(consumer_.database); }

  job::TaskPlan Plan() {
    std::string subject = fmt::format("{} {}", static_cast<int>(consumer_.kind), consumer_.meaning);
    for (const std::string& table : TableNames()) subject += ' ' + ToLower(table);
    // Update has only stored its records, and runs them through the statements again.
    std::string meaning =
        ToLower(site_.settings.charset) + (consumer_.kind == kUpdate ? "" : consumer_.statements);
    job::TaskPlan plan{.ordinal = pass_.ordinal++, .streams = consumer_.kind == kStream};
    for (const Producer& producer : step_.producers) {
      meaning += producer.meaning;
      std::ranges::move(FilesOf(producer, site_.settings), std::back_inserter(plan.files));
    }
    OperatorSession session = UseSession();
    plan.key = {job::StepKind::kTask, CanonicalOf(step_, consumer_), "", Digest(subject), Digest(meaning)};
    const auto is_bare = [](const script::Label& label) {
      return script::ChangedTable(label.statements.front().statement)->database.empty();
    };
    if (std::ranges::any_of(consumer_.labels, is_bare))
      plan.key.database = query::SqlSession(session.get()).default_database();
    if (consumer_.is_delete_task) plan.deletion = job::TableUsesOf(Statement());
    plan.check_input = [this](const job::TaskResult& result) { return CheckSameInput(result); };
    plan.on_finish = [this](std::span<const TableName> tables) { pass_.support.AfterTask(job_, tables); };
    return plan;
  }

  [[nodiscard]] const sql::Statement& Statement() const {
    return consumer_.labels.front().statements.front().statement;
  }

  [[nodiscard]] record::InputChanged RowsChanged() const {
    return record::InputChanged(
        fmt::format("the rows that step {} selects are not those that it loaded", step_.name));
  }

  // As TaskPlan::check_input.
  bool CheckSameInput(const job::TaskResult& result) {
    // The job's marks watch the tables that it has gone on to change.
    if (ChangeToSourcesOf(run_, step_) == SourceChange::kBegun) {
      RequireNoNewRows(job_, HomeSourcesOf(run_, step_));
      return true;
    }
    for (const Producer& producer : step_.producers) {
      // Scripts move loaded files away.
      const std::vector<std::string> files = FilesOf(producer, site_.settings);
      if (producer.kind == kReader &&
          (IsModule(producer.file.source) || std::ranges::all_of(files, InputIsGone)))
        return true;
    }
    std::vector<Input> inputs;
    try {
      inputs = inputs_.Get();
    } catch (const Error& error) {
      // A later step has dropped the table that gave the schema.
      if (error.number() != engine::failure::kNoSuchObject) throw;
      if (!job_.ledger().replayed().rows_digest.empty()) throw RowsChanged();
      return false;
    }
    if (inputs.size() != result.consumed.size()) throw record::InputChanged("it has another number of files");
    if (inputs_.DigestOfRows() != job_.ledger().replayed().rows_digest) throw RowsChanged();
    for (size_t index = 0; index < inputs.size(); ++index) {
      record::InputSpec& input = inputs[index].spec;
      if (inputs[index].rows || !tasks::CanBeReadAgain(input)) continue;
      input.events = nullptr;
      tasks::RequireEnded(*record::OpenReader(input, result.consumed[index]), input.SourceName(),
                          result.consumed[index]);
    }
    return true;
  }

  void Prepare(job::TaskPlan& plan) {
    pass_.support.BeforeLastingWork(job_);
    plan.rows_digest = inputs_.DigestOfRows();
    if (job_.ledger().task_open() && job_.ledger().latest()->rows_digest != plan.rows_digest)
      throw RowsChanged();
    OperatorSession session = UseSession();
    engine::Transaction transaction(session.get());
    for (const Input& input : inputs_.Get()) MarkAsCopied(session.get(), job_.marks(), input.sources);
    for (const script::Label& label : consumer_.labels) {
      for (const script::Dml& dml : label.statements)
        job_.MarkViews({script::ChangedTable(dml.statement), 1});
    }
    transaction.Commit();

    const auto describe = [&](const script::tpt::Schema& schema) { return session.Describe(schema); };
    labels_ = step_.producers.empty() ? consumer_.labels
                                      : SpeltOut(consumer_.labels, inputs_.Get().front(), describe);
  }

  [[nodiscard]] script::TaskOptions Options() const {
    script::TaskOptions options = consumer_.options;
    const int seconds = consumer_.kind == kInserter ? 0 : run_.request.checkpoint_seconds;
    if (site_.settings.exact_checkpoints) {
      options.checkpoint.records = seconds;
    } else {
      options.checkpoint.minutes = (seconds / 60) + (seconds % 60 > 0 ? 1 : 0);
    }
    return options;
  }

  std::vector<script::Import> Imports() {
    std::vector<script::Import> imports;
    for (const Input& input : inputs_.Get()) imports.push_back(ImportOf(input, consumer_));
    return imports;
  }

  // Load is the quicker, but it needs an empty table, and drops repeated rows that the table may keep.
  bool ChoosesLoad(job::TaskContext& context) const {
    if (const auto earlier = context.state().Load<OperatorChoice>(kChoiceKey);
        earlier && job_.ledger().task_open())
      return earlier->is_load;
    engine::Session& session = context.session();
    const std::optional<Table> table = session.catalog().Describe(consumer_.targets.front().table);
    const bool is_load = table &&
                         (table->primary_index.empty() || table->unique_primary_index || table->is_set) &&
                         engine::TakesRowsUnchecked(*table) && session.shadows().IsEmpty(*table);
    engine::Transaction transaction(session);
    context.state().Save(session, kChoiceKey, Stored(OperatorChoice{is_load}));
    transaction.Commit();
    return is_load;
  }

  job::TaskResult RunTask(job::TaskContext& context) {
    if (consumer_.kind == kStream) return RunStream(context);
    const script::Target& target = consumer_.targets.front();
    const sql::Statement& first = labels_.front().statements.front().statement;
    if (consumer_.is_delete_task) {
      std::vector<script::Import> imports = Imports();
      return tasks::RunDeleteTask(context, {target, Options(), first,
                                            imports.empty() ? std::nullopt : std::optional(imports.front())});
    }
    if (consumer_.kind == kLoad || (consumer_.kind == kLoadOrUpdate && ChoosesLoad(context))) {
      std::vector<record::InputSpec> inputs;
      for (const Input& input : inputs_.Get()) inputs.push_back(input.spec);
      return tasks::FastLoadTask(context, {target.table, target.error_table, target.violation_table,
                                           consumer_.keeps_error_tables})
          .LoadAll(first, inputs, Options());
    }
    script::ImportTask task{consumer_.targets, Options(), labels_, Imports()};
    task.keep_error_tables = consumer_.keeps_error_tables;
    task.is_all_or_none = consumer_.kind == kInserter;
    return *tasks::RunImportTask(context, task);
  }

  job::TaskResult RunStream(job::TaskContext& context) {
    script::TPumpTask task = consumer_.stream;
    task.options = Options();
    task.labels = labels_;
    task.imports = Imports();
    task.error_table = StreamErrorTable();
    site_.control.BeginTask(task.rate.value_or(0), /*uses_status_table=*/false);
    return tasks::RunTPumpTask(context, task);
  }

  // The first error table has them too, committed with the rows.
  void SetBadRecordsAside(const TaskCounts& counts) {
    if (std::ranges::all_of(step_.producers, [](const Producer& it) { return it.file.error_file.empty(); }))
      return;
    std::vector<const Producer*> readers;
    for (const Producer& producer : step_.producers) {
      const size_t files = producer.file.is_list ? FilesOf(producer, site_.settings).size() - 1 : 1;
      readers.insert(readers.end(), producer.kind == kReader ? files : producer.queries.size(), &producer);
    }
    if (step_.producers.size() == 1) readers.assign(counts.imports.size(), &step_.producers.front());
    WriteErrorFiles(pass_, step_, readers, counts, [&](size_t input, const RecordVisitor& visit) {
      OperatorSession session = UseSession();
      std::vector<TableName> tables;
      for (const script::Target& target : consumer_.targets) tables.push_back(target.error_table);
      if (consumer_.kind == kStream) tables = {StreamErrorTable()};
      uint64_t found = 0;
      for (const TableName& table : tables) {
        if (!session.get().catalog().Note(table)) continue;
        rejects::ScanDetails(
            session.get(), session.get().catalog().ResolveOwn(table), [&](const rejects::Reject& reject) {
              if (reject.code != code::kRecordLength || reject.import_number != static_cast<int>(input) + 1)
                return;
              visit(reject.record);
              ++found;
            });
      }
      if (found != counts.imports[input].rejected)
        throw job_.CannotResume("its error table no longer has the records that belong in its error file");
    });
  }

  [[nodiscard]] TableName StreamErrorTable() const {
    return consumer_.stream.error_table.value_or(
        TableName{job_.log().note().table.database, fmt::format("{}_{}_ET", run_.request.key, number_)});
  }

  Pass& pass_;
  JobRun& run_;
  job::JobSite& site_;
  job::Job& job_;
  const JobStep& step_;
  const Consumer& consumer_;
  StepInputs& inputs_;
  int number_;
  std::vector<script::Label> labels_;  // with $INSERT and ? spelt out
};

}  // namespace

script::Step PreviewLoad(const Producer& reader, const Consumer& consumer, const DescribeSchema& describe,
                         const Settings& settings, const ValueRules& rules) {
  const Input input = PreviewInput(reader, consumer, describe, settings, rules);
  const std::vector<script::Label> labels = SpeltOut(consumer.labels, input, describe);
  const std::vector<script::Import> imports = {ImportOf(input, consumer)};
  if (consumer.kind != kStream)
    return {script::ImportTask{consumer.targets, consumer.options, labels, imports}, "", consumer.place};
  script::TPumpTask task = consumer.stream;
  task.labels = labels;
  task.imports = imports;
  return {task, "", consumer.place};
}

void RunLoadClause(Pass& pass, const JobStep& step, const Consumer& consumer, StepInputs& inputs) {
  LoadClause(pass, step, consumer, inputs).Run();
}

}  // namespace longshore::run::tpt
