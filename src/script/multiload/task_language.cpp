#include "script/multiload/task_language.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "script/cross_checks.h"

namespace longshore::script {
namespace {

// No two of a task's tables may be one, or rejects could land among rows.
void CheckDistinctTables(Command& command, const std::vector<Target>& targets) {
  std::vector<std::string> names;
  for (const Target& target : targets) {
    for (const TableName* table :
         {&target.table, &target.work_table, &target.error_table, &target.violation_table}) {
      const std::string name = ToUpper(table->ToString());
      if (!IsStandIn(name) && std::find(names.begin(), names.end(), name) != names.end()) {
        return command.Complain(target.place, fmt::format("this .BEGIN names {} twice", table->ToString()));
      }
      names.push_back(name);
    }
  }
}

void CheckLabelShape(Command& command, const Label& label) {
  const std::vector<Dml>& statements = label.statements;
  if (statements.empty())
    return command.Complain(label.place, fmt::format("the label {} has no statement", label.name));
  if (!label.upsert || (statements.size() == 1 && statements[0].macro_kind == MacroKind::kUpsert)) return;
  const auto is = [&](size_t index, std::string_view verb, MacroKind kind) {
    return statements[index].statement.verb == verb || statements[index].macro_kind == kind;
  };
  if (statements.size() != 2 || !is(0, "UPDATE", MacroKind::kUpdate) ||
      !is(1, "INSERT", MacroKind::kInsert)) {
    return command.Complain(
        label.place, fmt::format("the label {} is an upsert, so it holds just one UPDATE and then one INSERT",
                                 label.name));
  }
  const TableName* updated = ChangedTable(statements[0].statement);
  const TableName* inserted = ChangedTable(statements[1].statement);
  if (updated != nullptr && inserted != nullptr && !MayBeSameTable(*updated, *inserted)) {
    command.Complain(statements[1].statement.place,
                     "the UPDATE and the INSERT of an upsert must name the same table");
  }
}

void CheckLabelFields(Command& command, const record::Layout& layout, const Label& label) {
  for (const Dml& dml : label.statements) CheckStatementFields(command, layout, dml.statement);
  for (const std::string& name : label.use) CheckFieldName(command, layout, name, label.place);
  for (const std::string& name : label.serialize_on) CheckFieldName(command, layout, name, label.place);
}

// The last of that name, or else one that may turn out to have it.
template <typename Item, typename NameOf>
Item* FindByName(std::vector<Item>& items, const std::string& name, const NameOf& name_of) {
  Item* found = nullptr;
  for (Item& item : items) {
    if (SameName(name_of(item), name) || (found == nullptr && MayBeSameName(name_of(item), name)))
      found = &item;
  }
  return found;
}

template <typename Item, typename NameOf>
std::string ListNamesOf(const std::vector<Item>& items, const NameOf& name_of) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item& item : items) names.push_back(name_of(item));
  return ListNames(names);
}

bool IsRedefinition(const std::string& earlier, const std::string& name) {
  return !IsStandIn(earlier) && !IsStandIn(name);
}

constexpr auto kLabelName = [](const LabelRequest& request) -> const std::string& {
  return request.label.name;
};
constexpr auto kLayoutName = [](const auto& named) -> const std::string& { return named.layout.name; };
constexpr auto kPartitionName = [](const SessionPartition& partition) -> const std::string& {
  return partition.name;
};

}  // namespace

std::optional<Step> TaskLanguage::Read(Command& command) {
  const Head& head = command.head();
  if (head.Is("FIELD FILLER TABLE")) {
    ExtendLayout(command);
    return std::nullopt;
  }
  layout_is_open_ = false;
  if (head.kind == Head::Kind::kSql) return ReadSql(command);
  if (task_) task_->label_is_open = false;
  if (head.Is("END")) return End(command);
  if (command.utility() == Utility::kFastExport && head.Is("DML PAUSE PARTITION"))
    throw sql::ErrorAt(command.place(), fmt::format(".{} is no command of FastExport", head.name));
  if (head.Is("BEGIN")) Begin(command);
  if (head.Is("EXPORT")) SetExportFile(command);
  if (head.Is("LAYOUT")) StartLayout(command);
  if (head.Is("DML")) StartLabel(command);
  if (head.Is("IMPORT")) AddImport(command);
  if (head.Is("PAUSE")) Pause(command);
  if (head.Is("PARTITION")) AddPartition(command);
  return std::nullopt;
}

void TaskLanguage::AdoptLayouts(const TaskLanguage& other) {
  for (const NamedLayout& theirs : other.layouts_) {
    NamedLayout* ours = FindByName(layouts_, theirs.layout.name, kLayoutName);
    if (ours == nullptr) {
      layouts_.insert(layouts_.begin(), theirs);
    } else if (ours->canonical != theirs.canonical) {
      ours->layout.fields.push_back({.name = std::string(kStandIn)});  // it may have any field
    }
  }
}

bool TaskLanguage::JoinTask(Command& command) {
  if (task_) {
    task_->canonical += ";\n" + command.Canonical();
  } else {
    command.Complain(fmt::format(".{} needs a .BEGIN {} before it", command.head().name,
                                 TraitsOf(command.utility()).task_word));
  }
  return task_.has_value();
}

void TaskLanguage::Begin(Command& command) {
  sql::Cursor& cursor = command.cursor();
  OpenTask opened{.place = command.place()};
  if (TraitsOf(command.utility()).streams) {
    cursor.Expect("LOAD");
    opened.task = ReadTPumpBegin(cursor);
  } else if (command.utility() == Utility::kFastExport) {
    opened.task = ReadExportBegin(cursor);
  } else {
    const bool deletes = cursor.Accept("DELETE");
    if (!deletes) cursor.Accept("IMPORT");
    cursor.Expect("MLOAD");
    ImportTask task = ReadMultiLoadBegin(cursor);
    if (deletes && task.targets.size() > 1)
      throw sql::ErrorAt(task.targets[1].place, "a delete task has one table");
    CheckDistinctTables(command, task.targets);
    if (deletes) {
      opened.task = DeleteTask{.target = task.targets.front(), .options = task.options};
    } else {
      opened.task = std::move(task);
    }
  }
  command.Finish("an option of .BEGIN");
  if (task_) {
    command.Complain(fmt::format("the task that begins on line {} has no .END {}", task_->place.Spot().line,
                                 TraitsOf(command.utility()).task_word));
  }
  opened.canonical = command.Canonical();
  task_ = std::move(opened);
}

std::optional<Step> TaskLanguage::End(Command& command) {
  command.cursor().Expect(TraitsOf(command.utility()).task_word);
  command.Finish();
  if (!JoinTask(command)) return std::nullopt;
  OpenTask open = std::move(*task_);
  task_.reset();
  for (NamedLayout& named : layouts_) named.may_be_replaced = true;
  Step step{.canonical = std::move(open.canonical), .place = open.place};

  if (auto* deletion = std::get_if<DeleteTask>(&open.task)) {
    if (!open.has_delete) command.Complain("this delete task has no DELETE");
    if (!open.imports.empty()) deletion->import = std::move(open.imports.front());
    const auto* statement = std::get_if<sql::Delete>(&deletion->statement.body);
    if (deletion->import && statement != nullptr && statement->where)
      CheckComparedNames(command, deletion->import->layout, *statement->where);
    step.action = std::move(*deletion);
    return step;
  }
  if (auto* exported = std::get_if<ExportTask>(&open.task)) {
    CompleteExport(command, *exported, std::move(open.imports));
    step.action = std::move(*exported);
    return step;
  }
  if (open.imports.empty()) command.Complain("this task has no .IMPORT");
  const auto complete = [&](auto& task) {
    for (LabelRequest& request : open.labels) {
      CheckLabelShape(command, request.label);
      request.label.marks = request.Resolve(command.utility());
      task.labels.push_back(std::move(request.label));
    }
    task.imports = std::move(open.imports);
    step.action = std::move(task);
  };
  if (auto* import = std::get_if<ImportTask>(&open.task)) complete(*import);
  if (auto* stream = std::get_if<TPumpTask>(&open.task)) complete(*stream);
  return step;
}

void TaskLanguage::StartLayout(Command& command) {
  NamedLayout named{.layout = ReadLayoutHeading(command.cursor())};
  command.Finish("INDICATORS, CONTINUEIF");
  named.canonical = command.Canonical();
  const NamedLayout* earlier = FindByName(layouts_, named.layout.name, kLayoutName);
  if (earlier != nullptr && IsRedefinition(earlier->layout.name, named.layout.name)) {
    if (!earlier->may_be_replaced)
      command.Complain(named.layout.place, fmt::format("the layout {} is defined twice", named.layout.name));
    layouts_.erase(layouts_.begin() + (earlier - layouts_.data()));
  }
  layouts_.push_back(std::move(named));
  layout_is_open_ = true;
}

void TaskLanguage::ExtendLayout(Command& command) {
  record::LayoutField field = ReadLayoutField(command);
  command.Finish(command.head().Is("FIELD") ? "NULLIF, DROP, KEY" : "");
  if (!layout_is_open_)
    return command.Complain(fmt::format(".{} needs a .LAYOUT before it", command.head().name));
  AddField(command, layouts_.back().layout, std::move(field));
  layouts_.back().canonical += ";\n" + command.Canonical();
}

void TaskLanguage::StartLabel(Command& command) {
  LabelRequest request = ReadLabelHeading(command.cursor(), command.utility());
  command.Finish("an option of .DML");
  // A delete task needs no label, but one does no harm.
  if (!JoinTask(command) || std::holds_alternative<DeleteTask>(task_->task)) return;
  const Label& label = request.label;
  const LabelRequest* earlier = FindByName(task_->labels, label.name, kLabelName);
  if (earlier != nullptr && IsRedefinition(earlier->label.name, label.name)) {
    command.Complain(label.place, fmt::format("the label {} is defined twice", label.name));
  }
  auto* stream = std::get_if<TPumpTask>(&task_->task);
  if (stream != nullptr && !label.partition.empty() &&
      FindByName(stream->partitions, label.partition, kPartitionName) == nullptr) {
    command.Complain(fmt::format("no partition named {}; this task defines {}", label.partition,
                                 ListNamesOf(stream->partitions, kPartitionName)));
  }
  task_->labels.push_back(std::move(request));
  task_->label_is_open = true;
}

std::optional<Step> TaskLanguage::ReadSql(Command& command) {
  if (!task_) return ReadPlainSql(command);
  if (std::holds_alternative<ExportTask>(task_->task)) {
    AddQuery(command);
    return std::nullopt;
  }
  Dml dml = ReadDml(command);
  command.Finish();
  JoinTask(command);
  if (auto* deletion = std::get_if<DeleteTask>(&task_->task)) {
    SetDeletion(command, *deletion, std::move(dml.statement));
  } else if (ChangedTable(dml.statement) == nullptr && dml.macro_kind == MacroKind::kNone) {
    command.Complain(
        fmt::format("{} cannot run inside a task; move it before .BEGIN or after .END", dml.statement.verb));
  } else if (!task_->label_is_open) {
    command.Complain(fmt::format("inside a task, {} needs a .DML LABEL before it", dml.statement.verb));
  } else {
    AddToLabel(command, std::move(dml));
  }
  return std::nullopt;
}

void TaskLanguage::CheckTarget(Command& command, const sql::Statement& statement) const {
  const auto* import = std::get_if<ImportTask>(&task_->task);
  const auto* deletion = std::get_if<DeleteTask>(&task_->task);
  if (import == nullptr && deletion == nullptr) return;
  const TableName& table = *ChangedTable(statement);
  std::vector<std::string> names;
  for (const Target& target : import != nullptr ? import->targets : std::vector{deletion->target}) {
    if (MayBeSameTable(target.table, table)) return;
    names.push_back(target.table.ToString());
  }
  command.Complain(
      fmt::format("{} is not a table of this task; its .BEGIN names {}", table.ToString(), ListNames(names)));
}

void TaskLanguage::AddToLabel(Command& command, Dml dml) {
  CheckTarget(command, dml.statement);
  Label& label = task_->labels.back().label;
  std::optional<sql::Insert> insert;
  if (auto* update = std::get_if<sql::Update>(&dml.statement.body)) insert.swap(update->else_insert);
  label.upsert = label.upsert || insert || dml.macro_kind == MacroKind::kUpsert;
  label.statements.push_back(std::move(dml));
  if (insert)
    label.statements.push_back(
        {.statement = {.body = std::move(*insert), .verb = "INSERT", .place = command.place()}});
}

void TaskLanguage::SetDeletion(Command& command, DeleteTask& task, sql::Statement statement) {
  if (task_->has_delete || !std::holds_alternative<sql::Delete>(statement.body)) {
    return command.Complain("a delete task holds one DELETE and no other statement");
  }
  CheckTarget(command, statement);
  task.statement = std::move(statement);
  task_->has_delete = true;
}

void TaskLanguage::AddImport(Command& command) {
  ImportRequest request = ReadImport(command.cursor());
  command.Finish("APPLY, an option of .IMPORT");
  if (!JoinTask(command)) return;
  request.import.place = command.place();
  ResolveLayout(command, request.import);
  if (std::holds_alternative<DeleteTask>(task_->task)) {
    if (!task_->imports.empty()) command.Complain("a delete task has at most one .IMPORT");
    if (std::any_of(request.import.applies.begin(), request.import.applies.end(),
                    [](const Apply& apply) { return apply.where.has_value(); })) {
      command.Complain("the .IMPORT of a delete task takes no APPLY ... WHERE");
    }
    request.import.applies.clear();
  } else if (!std::holds_alternative<ExportTask>(task_->task)) {
    ResolveLabels(command, request);
  }
  task_->imports.push_back(std::move(request.import));
}

void TaskLanguage::ResolveLayout(Command& command, Import& import) {
  NamedLayout* named = FindByName(layouts_, import.layout.name, kLayoutName);
  if (named == nullptr) {
    return command.Complain(import.layout.place,
                            fmt::format("no layout named {}; this script defines {}", import.layout.name,
                                        ListNamesOf(layouts_, kLayoutName)));
  }
  if (IsStandIn(import.layout.name) && layouts_.size() > 1) return;
  if (!std::exchange(named->checked, true)) CheckLayout(command, named->layout);
  import.layout = named->layout;
  task_->canonical += ";\n" + named->canonical;
}

void TaskLanguage::ResolveLabels(Command& command, ImportRequest& request) {
  Import& import = request.import;
  if (import.applies.empty()) command.Complain("this .IMPORT has no APPLY, so it would load nothing");
  const bool has_layout = !import.layout.fields.empty();
  for (size_t index = 0; index < import.applies.size(); ++index) {
    Apply& apply = import.applies[index];
    if (has_layout && apply.where) CheckFieldNames(command, import.layout, *apply.where);
    const std::string& name = request.labels[index];
    const LabelRequest* found = FindByName(task_->labels, name, kLabelName);
    if (found == nullptr) {
      command.Complain(apply.place, fmt::format("no label named {}; this task defines {}", name,
                                                ListNamesOf(task_->labels, kLabelName)));
      continue;
    }
    apply.label = found - task_->labels.data();
    if (has_layout && !IsStandIn(name)) CheckLabelFields(command, import.layout, found->label);
  }
}

void TaskLanguage::Pause(Command& command) {
  command.cursor().Expect("ACQUISITION");
  command.Finish();
  // It stays out of the canonical text, since the job goes on when it is removed.
  auto* task = task_ ? std::get_if<ImportTask>(&task_->task) : nullptr;
  if (task == nullptr || task->pause_after)
    return command.Complain(".PAUSE ACQUISITION can stand once in a MultiLoad import task, and nowhere else");
  task->pause_after = task_->imports.size();
}

void TaskLanguage::AddPartition(Command& command) {
  if (!TraitsOf(command.utility()).streams)
    throw sql::ErrorAt(command.place(), ".PARTITION is a command of TPump, not of MultiLoad");
  SessionPartition partition = ReadSessionPartition(command.cursor());
  command.Finish("SESSIONS, PACK, PACKMAXIMUM, DATAENCRYPTION");
  if (JoinTask(command)) std::get<TPumpTask>(task_->task).partitions.push_back(std::move(partition));
}

}  // namespace longshore::script
