#include "query/run/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/errors.h"
#include "engine/failure.h"
#include "engine/postgres/errors.h"
#include "engine/quote.h"
#include "query/run/changes.h"
#include "query/run/objects.h"
#include "query/run/results.h"
#include "query/run/system_views.h"
#include "query/run/tables.h"
#include "query/run/views.h"
#include "sql/parser.h"
#include "value/codes.h"

namespace longshore::query {
namespace {

constexpr int kDeepestMacro = 32;

std::vector<Parameter> MacroArguments(const Workspace& workspace, const sql::CreateMacro& macro,
                                      const sql::Execute& call, Arena& arena) {
  std::vector<const sql::Expression*> given(macro.parameters.size());
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const sql::Assignment& argument = call.arguments[index];
    const auto named = std::ranges::find_if(
        macro.parameters, [&](const auto& it) { return SameName(it.name, argument.column); });
    const size_t position =
        argument.column.empty() ? index : static_cast<size_t>(named - macro.parameters.begin());
    if (position >= given.size()) {
      throw sql::ErrorAt(argument.value.place,
                         fmt::format("the macro {} has no parameter {}", call.macro.ToString(),
                                     argument.column.empty() ? std::to_string(index + 1) : argument.column));
    }
    if (argument.value.kind != sql::ExpressionKind::kDefault) given[position] = &argument.value;
  }
  std::vector<Parameter> parameters;
  for (size_t index = 0; index < given.size(); ++index) {
    const sql::ColumnDefinition& declared = macro.parameters[index];
    const sql::Expression fallback = declared.default_value.value_or(sql::Expression());
    const Value value = workspace.NewCompiler().binder.Evaluate(
        given[index] == nullptr ? fallback : *given[index],
        {.name = declared.name, .type = declared.type, .uppercase = declared.uppercase}, arena);
    if (value.is_null() && declared.not_null) {
      throw SevereError(fmt::format("the parameter {} is NOT NULL, and is given no value", declared.name),
                        failure::kValueMissing);
    }
    parameters.push_back({declared.name, declared.type, value});
  }
  return parameters;
}

// Runs one statement's body, within a transaction.
struct StatementRunner {
  const Workspace& workspace;
  const sql::Statement& statement;
  engine::SessionState& state;
  int macro_depth = 0;

  [[nodiscard]] StatementResult Run() const {
    std::vector<TableName> locked;
    for (const sql::Lock& lock : statement.locks) {
      if (lock.scope == sql::Lock::Scope::kTable && lock.level >= sql::Lock::Level::kWrite) {
        if (!IsSystemView(workspace, lock.name)) locked.push_back(workspace.catalog.Require(lock.name).name);
      }
    }
    workspace.catalog.session().LockTables(locked);
    const bool is_call = std::holds_alternative<sql::Execute>(statement.body);
    return workspace.dialect().kind == EngineKind::kCitus && !is_call ? RunOnCitus() : RunBody();
  }

  [[nodiscard]] StatementResult RunOnCitus() const {
    const bool only_touches_rows = std::holds_alternative<sql::Query>(statement.body) ||
                                   std::holds_alternative<sql::Insert>(statement.body) ||
                                   std::holds_alternative<sql::Update>(statement.body) ||
                                   std::holds_alternative<sql::Merge>(statement.body) ||
                                   std::holds_alternative<sql::Delete>(statement.body);
    // After parallel work, Citus lets a transaction change no view, sequence or schema.
    if (!only_touches_rows) workspace.Run("SET LOCAL citus.multi_shard_modify_mode = sequential");
    StatementResult result;
    try {
      workspace.catalog.session().Attempt([&] { result = RunBody(); });
    } catch (const engine::Unplannable&) {
      std::map<std::string, std::string> copies;
      Workspace copying = workspace;
      copying.copies = &copies;
      result = StatementRunner{copying, statement, state, macro_depth}.RunBody();
      for (const auto& [table, copy] : copies) workspace.Run("DROP TABLE " + copy);
    }
    return result;
  }

  [[nodiscard]] StatementResult RunBody() const try {
    workspace.float_operands->clear();
    return std::visit(
        [this](const auto& body) -> StatementResult {
          if constexpr (std::is_void_v<decltype(Do(body))>) {
            Do(body);
            return {};
          } else {
            return Do(body);
          }
        },
        statement.body);
  } catch (const engine::RowRefused& refusal) {
    const FloatOperands& operands = *workspace.float_operands;
    if (operands.empty() || !std::string_view(refusal.what()).starts_with("value out of range")) throw;
    throw SevereError(fmt::format("for {}, a result is out of range for FLOAT",
                                  JoinSql({operands.begin(), operands.end()}, " or ")),
                      code::kSqlOverflow);
  }

  // NOLINTBEGIN(modernize-use-nodiscard, readability-convert-member-functions-to-static)
  StatementResult Do(const sql::Query& query) const {
    return {.rows = SelectRows(workspace, query), .kind = StatementKind::kSelect};
  }
  StatementResult Do(const sql::Insert& insert) const {
    return {.rows = InsertRows(workspace, insert), .kind = StatementKind::kInsert};
  }
  StatementResult Do(const sql::Update& update) const { return UpdateRows(workspace, update); }
  StatementResult Do(const sql::Delete& deletion) const {
    return {.rows = DeleteRows(workspace, deletion), .kind = StatementKind::kDelete};
  }
  StatementResult Do(const sql::Merge& merge) const { return MergeRows(workspace, merge); }
  StatementResult Do(const sql::Show& show) const {
    return {.rows = ShowObject(workspace, show), .kind = StatementKind::kDescription};
  }
  StatementResult Do(const sql::Help& help) const {
    return {.rows = HelpObject(workspace, help), .kind = StatementKind::kDescription};
  }
  StatementResult Do(const sql::Explain& explain) const {
    return {.rows = ExplainStatement(workspace, *explain.statement), .kind = StatementKind::kDescription};
  }
  StatementResult Do(const sql::CreateTable& create) const { return CreateTable(workspace, create); }
  StatementResult Do(const sql::Grant& grant) const { return GrantRights(workspace, grant); }
  StatementResult Do(const sql::Comment& comment) const {
    StatementResult result = CommentOn(workspace, comment);
    if (!comment.text) result.kind = StatementKind::kDescription;
    return result;
  }
  void Do(const sql::AlterTable& alter) const { AlterTable(workspace, alter); }
  void Do(const sql::CreateIndex& create) const { CreateIndexes(workspace, create); }
  void Do(const sql::DropIndex& drop) const { DropIndex(workspace, drop); }
  void Do(const sql::Drop& drop) const { DropObject(workspace, drop); }
  void Do(const sql::Rename& rename) const { RenameObject(workspace, rename); }
  void Do(const sql::CreateView& /*view*/) const { CreateView(workspace, statement); }
  void Do(const sql::CreateMacro& /*macro*/) const { CreateMacro(workspace, statement); }
  StatementResult Do(const sql::CreateDatabase& create) const {
    CreateDatabase(workspace, create.name);
    if (!create.is_user) return {};
    return {.note = "CREATE USER makes only the user's database, and no logon, password or rights"};
  }
  void Do(const sql::DeleteDatabase& deletion) const { EmptyDatabase(workspace, deletion.name); }
  void Do(const sql::SetDateForm& form) const {
    state.date_form = form.ansi ? DateForm::kAnsi : DateForm::kInteger;
  }

  StatementResult Do(const sql::NoEffect& /*statement*/) const { return {.note = "it has no meaning here"}; }
  StatementResult Do(const sql::CreateJoinIndex& index) const {
    CreateJoinIndex(workspace, index);
    return {.note = "a join or hash index changes no result, so none is built"};
  }

  StatementResult Do(const sql::CreateErrorTable& create) const {
    workspace.catalog.Require(create.table);
    return {.note = "only LOGGING ERRORS would fill that table, so none is made"};
  }

  void Do(const sql::ReleaseMload& /*release*/) const {
    throw UserError("RELEASE MLOAD cannot be part of a macro or a transaction");
  }

  void Do(const sql::SetDatabase& database) const {
    const std::string resolved = workspace.catalog.ResolveDatabase(database.name);
    if (!workspace.dialect().is_duckdb() && !IsInSystemDatabase({database.name, ""}))
      workspace.catalog.RequireDatabase(resolved);
    workspace.catalog.set_stated_database(database.name);
  }

  void Do(const sql::CollectStatistics& collect) const {
    const Relation relation = workspace.RowsOf(collect.table);
    // DuckDB keeps its statistics as it writes.
    if (!workspace.dialect().is_duckdb() && !relation.is_view)
      workspace.Run("ANALYZE " + workspace.Quote(relation.name));
  }

  void Do(const sql::SetQueryBand& set) const {
    const std::string band = set.update ? state.query_band + set.band : set.band;
    if (!set.for_transaction) state.query_band = band;
    if (workspace.dialect().is_duckdb()) return;
    workspace.catalog.connection().Execute(
        "SELECT set_config('application_name', $1, $2)",
        {std::string(Trim("longshore " + band)), set.for_transaction ? "true" : "false"});
  }

  // BT and ET only come here from a macro, which is one transaction anyway.
  void Do(const sql::TransactionControl& control) const {
    if (control.kind != sql::TransactionControl::Kind::kRollback) return;
    if (control.where) {
      Compiler compiler = workspace.NewCompiler();
      Scope scope{.joins_implicitly = true};
      for (const sql::FromItem& item : control.from) compiler.binder.AddFrom(item, scope);
      const std::string condition = compiler.Condition(*control.where, scope);
      const std::string from =
          scope.from.empty() ? "" : " FROM " + JoinSql(compiler.printer.From(scope.from));
      if (workspace.Run(fmt::format("SELECT 1{} WHERE {} LIMIT 1", from, condition)).rows.empty()) return;
    }
    throw SevereError(control.message.empty() ? "the transaction was aborted" : control.message,
                      failure::kUserAbort);
  }

  StatementResult Do(const sql::Execute& call) const {
    const std::optional<Relation> relation = workspace.catalog.Find(call.macro);
    if (!relation)
      throw SevereError(fmt::format("the macro {} does not exist", call.macro.ToString()),
                        failure::kNoSuchMacro);
    RequireKind(*relation, "macro");
    if (macro_depth == kDeepestMacro)
      throw UserError(fmt::format("macros call each other more than {} deep", kDeepestMacro));
    const sql::Statement definition = sql::ParseStatement(
        MetadataOf(*relation).value_or(Metadata()).definition, "macro " + relation->name.ToString());
    const auto& macro = std::get<sql::CreateMacro>(definition.body);
    Arena arena;
    StatementContext context = workspace.context;
    context.parameters = MacroArguments(workspace, macro, call, arena);
    const Workspace inner{workspace.catalog, context, workspace.emptied_on_commit};
    StatementResult result{.kind = StatementKind::kMacro};
    for (const sql::Statement& step : macro.body) {
      const StatementResult done = StatementRunner{inner, step, state, macro_depth + 1}.Run();
      if (context.on_step && done.kind != StatementKind::kMacro) context.on_step(step, done);
      result.rows += done.rows;
    }
    return result;
  }
  // NOLINTEND(modernize-use-nodiscard, readability-convert-member-functions-to-static)
};

// An engine's own words for these name no column of the user's, or say nothing that helps.
std::string InOwnWords(const engine::RowRefused& refusal) {
  const std::string_view said = refusal.what();
  if (refusal.number() == code::kSqlNullInNotNull && !refusal.column().empty())
    return fmt::format("{} is NOT NULL, and is given NULL", refusal.column());
  if (said.starts_with("date out of range") || said.starts_with("timestamp out of range"))
    return "a result is a date outside the years 1 to 9999";
  return said.starts_with("value out of range") ? "a result is out of range for FLOAT" : std::string(said);
}

std::optional<std::string> DefinitionText(StoredCatalog& catalog, const TableName& name,
                                          Metadata::Kind kind) {
  const std::optional<Relation> relation = catalog.Find(name);
  const std::optional<Metadata> metadata = relation ? MetadataOf(*relation) : std::nullopt;
  return metadata && metadata->kind == kind && KindOf(*relation) != "join index" ? Cell(metadata->Meaning())
                                                                                 : std::nullopt;
}

// Gives each statement its transaction.
class TransactionKeeper {
 public:
  explicit TransactionKeeper(engine::Session& session)
      : catalog_(session.stored_catalog()), state_(session.state()) {}

  StatementResult Guarded(const sql::Statement& statement, StatementContext context,
                          const std::function<StatementResult(const Workspace&)>& work) {
    context.rules.date_form = state_.date_form.value_or(context.rules.date_form);
    const Workspace workspace{catalog_, context, state_.emptied_on_commit};
    StatementResult result;
    try {
      if (ControlTransaction(workspace, statement)) return result;
      catalog_.Atomically([&] {
        TellUser(context.rules.user);
        result = work(workspace);
        if (state_.open_transactions == 0) EmptyVolatileTables(workspace);
      });
      if (!std::holds_alternative<sql::Show>(statement.body) &&
          !std::holds_alternative<sql::Comment>(statement.body) &&
          !std::holds_alternative<sql::Query>(statement.body))
        catalog_.MigrateInspected();
    } catch (const engine::RowRefused& refusal) {
      Abandon();
      throw Error(ReturnCode::kSevere, InOwnWords(refusal), code::ForSql(refusal.number()),
                  statement.place.Spot());
    } catch (Error& error) {
      Abandon();
      if (error.number() == failure::kSubqueryRows) {
        throw Error(error.return_code(), "a subquery that must give one value gave several rows",
                    error.number(), statement.place.Spot());
      }
      error.Locate(statement.place.Spot());
      throw;
    }
    return result;
  }

 private:
  // False for any statement but BT, ET, COMMIT and a plain ROLLBACK.
  bool ControlTransaction(const Workspace& workspace, const sql::Statement& statement) {
    using enum sql::TransactionControl::Kind;
    const auto* control = std::get_if<sql::TransactionControl>(&statement.body);
    if (control == nullptr || control->where) return false;
    engine::Session& session = catalog_.session();
    if (control->kind == kBegin) {
      if (state_.open_transactions++ > 0 || session.in_transaction()) return true;
      session.Begin();
      state_.owns_transaction = true;
    } else if (control->kind == kRollback) {
      Abandon();
    } else if (state_.open_transactions == 0) {
      if (control->kind == kEnd) throw SevereError("this ET has no BT", failure::kSurplusEnd);
    } else if (--state_.open_transactions == 0 || control->kind == kCommit) {
      state_.open_transactions = 0;
      EmptyVolatileTables(workspace);
      if (state_.owns_transaction) session.Commit();
      state_.owns_transaction = false;
    }
    return true;
  }

  // For USER in views and defaults.
  void TellUser(const std::string& user) {
    if (!catalog_.dialect().is_duckdb() || user.empty() || user == state_.user) return;
    catalog_.connection().Execute("SET VARIABLE longshore_user = " + QuoteText(user));
    state_.user = user;
  }

  // A failure undoes everything since the outermost BT.
  void Abandon() {
    state_.open_transactions = 0;
    if (std::exchange(state_.owns_transaction, false)) catalog_.session().Rollback();
  }

  void EmptyVolatileTables(const Workspace& workspace) {
    for (const TableName& name : state_.emptied_on_commit) {
      const std::optional<Relation> relation = catalog_.Find(name);
      if (relation && MetadataOf(*relation).value_or(Metadata()).deletes_on_commit) {
        workspace.Run("DELETE FROM " + workspace.Quote(name));
      }
    }
  }

  StoredCatalog& catalog_;
  engine::SessionState& state_;
};

}  // namespace

StatementResult SqlSession::Execute(const sql::Statement& statement, const StatementContext& context) {
  return TransactionKeeper(session_).Guarded(statement, context, [&](const Workspace& workspace) {
    return StatementRunner{workspace, statement, session_.state()}.Run();
  });
}

StatementResult SqlSession::Adopt(const sql::Statement& create_table, const ValueRules& rules) {
  return TransactionKeeper(session_).Guarded(create_table, {.rules = rules}, [&](const Workspace& workspace) {
    return AdoptTable(workspace, std::get<sql::CreateTable>(create_table.body));
  });
}

std::optional<std::string> SqlSession::MacroDefinition(const TableName& name) {
  return DefinitionText(session_.stored_catalog(), name, Metadata::Kind::kMacro);
}

std::optional<std::string> SqlSession::ViewDefinition(const TableName& name) {
  return DefinitionText(session_.stored_catalog(), name, Metadata::Kind::kView);
}

bool SqlSession::IsEmptiedOnCommit(const TableName& name) {
  return std::ranges::count(session_.state().emptied_on_commit, name) > 0;
}

std::string SqlSession::default_database() { return session_.stored_catalog().ResolveDatabase(""); }

}  // namespace longshore::query
