#include "run/bteq/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "apply/applier.h"
#include "apply/table_watch.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "plan/bind_task.h"
#include "run/bteq/batch_forms.h"

namespace longshore::run::bteq {
namespace {

struct FailureInBatch {
  apply::Failure mark;
};

template <typename Answer>
std::function<Answer(const TableName&)> Remembering(const std::function<Answer(const TableName&)>& ask) {
  auto known = std::make_shared<std::map<std::pair<std::string, std::string>, Answer>>();
  return [=](const TableName& name) {
    auto found = known->find({name.database, name.name});
    if (found == known->end()) found = known->emplace(std::pair(name.database, name.name), ask(name)).first;
    return found->second;
  };
}

// Whether a key that fits its column has kept its value.
bool HasExactKey(const plan::TaskPlan& plan, const plan::Action& action, const record::InputSpec& input,
                 const ValueRules& rules) {
  if (!action.match) return true;
  const plan::TablePlan& table = plan.tables[action.table];
  const ColumnList& key = table.indexes[action.match->index].columns;
  for (size_t part = 0; part < key.size(); ++part) {
    const Column& column = table.table.columns[key[part]];
    const plan::Operand& operand = action.operands[action.match->key[part]];
    const bool is_of_text = std::ranges::all_of(
        operand.fields, [&](size_t field) { return input.fields[field].type.IsCharacter(); });
    const bool is_whole = column.type.IsInteger() || column.type.kind == TypeKind::kDate ||
                          (column.type.IsCharacter() && !column.uppercase);
    if (rules.teradata || !operand.chain || operand.chain->steps.size() > 1 || !is_of_text || !is_whole)
      return false;
  }
  return true;
}

std::optional<plan::TaskPlan> BindBatch(std::span<const sql::Statement* const> statements,
                                        const record::InputSpec& input, const plan::Schema& schema,
                                        const ValueRules& rules, bool rechecks) {
  script::TPumpTask task{.imports = {{}}};
  for (const sql::Statement* statement : statements) {
    std::optional<script::Label> label = LabelOf(*statement, rechecks);
    if (!label) return std::nullopt;
    task.imports.front().applies.push_back({.label = task.labels.size()});
    task.labels.push_back(std::move(*label));
  }
  plan::TaskPlan plan = plan::BindTask(task, {&input, 1}, schema, rules);
  const auto is_exact = [&](const plan::Action& action) { return HasExactKey(plan, action, input, rules); };
  if (rechecks || std::ranges::all_of(plan.actions, is_exact)) return plan;
  return BindBatch(statements, input, schema, rules, true);
}

bool IsFailure(const apply::Failure& mark) {
  return mark.code != apply::kMissingUpdate && mark.code != apply::kMissingDelete &&
         mark.code != apply::kUpsertMiss && mark.code != apply::kExtraRows;
}

// As the same statement has it in SQL.
int SqlNumberOf(int code, const Table& table) {
  using namespace engine::failure;  // NOLINT(google-build-using-namespace)
  const bool is_equal_row = code == apply::kDuplicateRow || code == apply::kUpdateMakesDuplicate;
  if (code == apply::kPrimaryKeyClash || (code == apply::kSecondaryKeyClash && !table.has_metadata))
    return kDuplicateKey;
  if (!is_equal_row) return code;
  if (table.unique_primary_index || !table.has_metadata) return kDuplicateKey;
  return table.unique_keys.empty() ? kDuplicateRow : kDuplicateSecondaryKey;
}

// Other writers are kept out where the engine would not stop them from breaking a rule.
void HoldTables(engine::Session& session, const plan::TaskPlan& plan) {
  const std::vector<TableName> targets = apply::TargetsOf(plan);
  const bool needs_lock = std::ranges::any_of(plan.tables, [](const plan::TablePlan& each) {
    const Table& table = each.table;
    const bool has_keys = table.unique_primary_index || !table.unique_keys.empty();
    return table.has_metadata && (!each.parents.empty() || !each.children.empty() ||
                                  (has_keys ? table.distribution_column.has_value() : table.is_set));
  });
  if (needs_lock) session.LockTables(targets);
  session.rows().HoldDefinitions(targets);
  apply::RequireUnaltered(session, plan);
}

}  // namespace

plan::Schema RememberingSchema(engine::Session& session) {
  const plan::Schema schema = apply::SchemaOf(session);
  return {Remembering(schema.resolve), Remembering(schema.table), Remembering(schema.view),
          Remembering(schema.macro)};
}

std::optional<plan::TaskPlan> PlanBatch(Requests& requests, std::span<const sql::Statement* const> statements,
                                        const record::InputSpec& input, const plan::Schema& schema) {
  if (requests.transactions().awaits_end()) return std::nullopt;
  std::optional<plan::TaskPlan> plan;
  try {
    for (const sql::Statement* statement : statements) requests.paused_loads().Mind(*statement);
    plan = BindBatch(statements, input, schema, requests.Rules(), false);
  } catch (const Error&) {
    // Each statement says for itself what is wrong.
  }
  const auto is_emptied = [&](const plan::TablePlan& table) {
    return query::SqlSession(requests.session()).IsEmptiedOnCommit(table.table.name);
  };
  const auto lacks_key = [&](const plan::Action& action) {
    return action.match && action.match->key.empty();
  };
  if (!plan || plan->pace != Pace::kNetEffect || plan->may_wait ||
      std::ranges::any_of(plan->tables, is_emptied) || std::ranges::any_of(plan->actions, lacks_key))
    return std::nullopt;
  return plan;
}

BatchOutcome::BatchOutcome(Requests& requests, const std::shared_ptr<const ChangeBatch>& batch, size_t begin,
                           size_t end, bool stops)
    : batch_(batch), end_(end) {
  engine::Session& session = requests.session();
  const size_t fold_bytes = apply::WindowSize::For(session, requests.script().settings, batch->plan).bytes;
  const bool is_in_brackets = requests.transactions().is_in_brackets();
  const auto position_of = [&](uint64_t request) {
    const auto some = std::span(batch->changes).first(end).subspan(begin);
    return begin +
           (std::ranges::lower_bound(some, request, {}, &apply::Change::record_number) - some.begin());
  };
  const auto is_stopper = [&requests, &plan = batch->plan, stops](const apply::Failure& mark) {
    const Table& table = plan.tables[plan.actions[mark.change->action].table].table;
    return IsFailure(mark) && (stops || requests.IsDecisive(SqlNumberOf(mark.code, table)));
  };
  std::optional<apply::Failure> stopper;
  requests.script().log.Flush();
  for (size_t applied = end; applied > begin;) {
    try {
      requests.transactions().RunChanges([=, this, &session](bool is_replay) {
        HoldTables(session, batch->plan);
        event::Bus unheard;
        const apply::Route route = apply::ChooseRoute(session, batch->plan, {.shares_tables = true}, unheard);
        apply::Outcome outcome = apply::Applier(session, batch->plan, {route, fold_bytes})
                                     .Apply(std::span(batch->changes).first(applied).subspan(begin));
        uint64_t rows = 0;
        for (const apply::ActionCounts& counts : outcome.counts)
          rows += counts.matched_rows + counts.inserted_rows;
        if (is_replay) return rows;
        marks_ = std::move(outcome.failures);
        if (const auto mark = std::ranges::find_if(marks_, is_stopper); mark != marks_.end())
          throw FailureInBatch{*mark};
        return rows;
      });
      break;
    } catch (const FailureInBatch& failure) {
      stopper = failure.mark;
      end_ = position_of(stopper->change->record_number + 1);
      applied = position_of(stopper->change->record_number);
      std::erase_if(marks_, [&](const apply::Failure& mark) {
        return mark.change->record_number >= stopper->change->record_number;
      });
      if (is_in_brackets) break;  // the requests before it are undone too
    } catch (const Error& error) {
      marks_.clear();
      stopper.reset();
      end_ = begin;
      const bool is_lost = is_in_brackets || error.number() == engine::failure::kInterrupted ||
                           dynamic_cast<const engine::ConnectionLost*>(&error) != nullptr ||
                           error.number() == 0;
      if (!is_lost) break;
      // Nobody can tell which request is to blame for a refused row, so the script cannot go on.
      const bool ends_script = dynamic_cast<const engine::RowRefused*>(&error) != nullptr ||
                               dynamic_cast<const engine::ConnectionLost*>(&error) != nullptr;
      refusal_ = ends_script ? SevereError(error.what()) : error;
      end_ = position_of(batch->changes[begin]->record_number + 1);
      break;
    }
  }
  if (stopper) marks_.push_back(*stopper);
  has_stopped_ = stopper || refusal_;
}

int BatchOutcome::Report(Requests& requests, const Request& request, size_t first) {
  if (refusal_) return requests.Failed(*refusal_, &request);
  const plan::TaskPlan& plan = batch_->plan;
  const size_t own_marks = next_mark_;
  while (next_mark_ < marks_.size() &&
         marks_[next_mark_].change->record_number == batch_->changes[first]->record_number)
    ++next_mark_;
  const std::span marks = std::span(marks_).first(next_mark_).subspan(own_marks);
  if (const auto failure = std::ranges::find_if(marks, IsFailure); failure != marks.end()) {
    const Table& table = plan.tables[plan.actions[failure->change->action].table].table;
    const Error error = SevereError(fmt::format("{}: {}", table.name.ToString(), failure->reason),
                                    SqlNumberOf(failure->code, table));
    return requests.Failed(error, &request, request.statements.size() == 1 ? 0 : failure->change->action);
  }
  for (size_t index = 0; index < request.statements.size(); ++index) {
    using enum query::StatementKind;
    const apply::Change* change = batch_->changes[first + index];
    const std::optional<plan::Match>& match = plan.actions[change->action].match;
    query::StatementResult result{.rows = 1, .kind = !match ? kInsert : match->is_delete ? kDelete : kUpdate};
    if (const auto mark = std::ranges::find(marks, change, &apply::Failure::change); mark != marks.end()) {
      result.rows = mark->code == apply::kUpsertMiss ? 1 : mark->rows;
      if (mark->code == apply::kUpsertMiss) result.kind = kInsert;
    }
    if (std::holds_alternative<sql::Merge>(request.statements[index].body))
      result = {.rows = result.rows, .kind = kMerge, .inserted = result.kind == kInsert ? 1U : 0U};
    requests.Succeeded(request, index, result);
  }
  return 0;
}

}  // namespace longshore::run::bteq
