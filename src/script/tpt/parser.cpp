// The grammar of a job script.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/limits.h"
#include "base/text.h"
#include "script/tpt/apply.h"
#include "sql/grammar.h"

namespace longshore::script::tpt {
namespace {

using sql::ExpressionKind;
using sql::TokenKind;

void RequireEnd(const sql::Cursor& cursor, std::string_view what) {
  if (cursor.Peek().kind != TokenKind::kEnd) cursor.Fail(what);
}

class JobParser {
 public:
  JobParser(const std::string& file, std::string text, Variables variables, const ReadInclude& include)
      : variables_(std::move(variables)),
        tokens_(SourceOfScript(file, std::move(text)), variables_, include) {}

  Job Read() {
    while (!tokens_.Accept("DEFINE JOB")) {
      if (tokens_.Accept("USING CHARACTER SET") || tokens_.Accept("USING CHAR SET")) {
        job_.charset = ReadDashedName("a character set");
      } else if (!AcceptSet()) {
        tokens_.Fail("DEFINE JOB");
      }
    }
    job_.name = ReadDashedName("the job's name");
    AcceptDescription();
    tokens_.Expect("(");
    ReadDeclarations();
    if (!tokens_.At("STEP")) ReadApplyStatement("MAIN_STEP");
    for (; tokens_.Accept("STEP"); ReadDeclarations()) ReadStep();
    if (!tokens_.Accept(")")) tokens_.Fail("STEP or the ')' that ends the job");
    tokens_.Accept(";");
    if (tokens_.Peek().kind != TokenKind::kEnd) tokens_.Fail("nothing after the end of the job");
    return std::move(job_);
  }

 private:
  std::string ReadDashedName(std::string_view what) {
    if (tokens_.AtString()) return tokens_.String(what).items.front();
    std::string name = tokens_.Name(what);
    while (tokens_.Peek().IsOneOf("- .")) {
      name += tokens_.Take().text;
      name += tokens_.Take().text;
    }
    return name;
  }

  void AcceptDescription() {
    if (tokens_.Accept("DESCRIPTION")) tokens_.String("a description in quotes");
  }

  bool AcceptSet() {
    if (!tokens_.Accept("SET")) return false;
    const std::string name = tokens_.Name("the name of a variable");
    tokens_.Expect("=");
    if (std::optional<Setting> value = tokens_.Value()) variables_.SetDefault(name, *std::move(value));
    tokens_.Accept(";");
    return true;
  }

  void ReadDeclarations() {
    while (true) {
      if (tokens_.Accept("DEFINE SCHEMA")) {
        ReadSchema();
      } else if (tokens_.Accept("DEFINE OPERATOR")) {
        ReadOperator();
      } else if (!AcceptSet()) {
        return;
      }
    }
  }

  void ReadStep() {
    const std::string name = ReadDashedName("the step's name");
    const Variables outside = variables_;
    tokens_.Expect("(");
    ReadDeclarations();
    ReadApplyStatement(name);
    tokens_.Expect(")");
    variables_ = outside;
    tokens_.Accept(";");
  }

  void ReadSchema() {
    const sql::Place place = tokens_.Peek().place;
    const std::string name = ToLower(tokens_.Name("the schema's name"));
    AcceptDescription();
    Schema schema = tokens_.Accept("(") ? ReadSchemaFields() : ReadSchemaSource();
    schema.place = place;
    tokens_.Expect(";");
    for (const SchemaField& field : schema.fields) field_types_.try_emplace(ToLower(field.name), field.type);
    schemas_.insert_or_assign(name, std::move(schema));
  }

  Schema ReadSchemaSource() {
    Schema schema;
    if (tokens_.Accept("FROM SELECT")) {
      const Setting text = tokens_.String("a SELECT in quotes");
      const std::vector<sql::Statement> statements = ReadSql(text);
      if (statements.size() != 1 || !std::holds_alternative<sql::Query>(statements.front().body))
        throw sql::ErrorAt(text.place, "a schema takes its columns from one SELECT");
      schema.query = statements.front();
      return schema;
    }
    tokens_.Accept("FROM TABLE");
    const bool is_delimited = tokens_.Accept("DELIMITED");
    const sql::Place place = tokens_.Peek().place;
    schema = SchemaOfTable(
        ReadTableName(tokens_.String("'(' or a table's name in quotes").items.front(), place), place);
    schema.is_delimited = is_delimited || tokens_.Accept("DELIMITED");
    return schema;
  }

  Schema ReadSchemaFields() {
    Schema schema;
    std::set<std::string> names;
    do {
      if (names.size() == kMostColumns)
        tokens_.Refuse(fmt::format("a schema has at most {} columns", kMostColumns));
      const SchemaField& field = schema.fields.emplace_back(ReadSchemaField());
      if (!names.insert(ToLower(field.name)).second)
        throw sql::ErrorAt(field.place, fmt::format("the column {} is defined twice", field.name));
    } while (tokens_.Accept(","));
    if (!tokens_.Accept(")")) tokens_.Fail("',' or ')'");
    return schema;
  }

  SchemaField ReadSchemaField() {
    SchemaField field{.place = tokens_.Peek().place};
    field.name = tokens_.Name("a column's name");
    if (tokens_.Accept("VARDATE")) return ReadVarDate(std::move(field));
    if (tokens_.Peek().IsOneOf("INTDATE ANSIDATE")) {
      if (tokens_.Take().Is("ANSIDATE")) field.form = SchemaField::Form::kAnsiDate;
      field.type.kind = TypeKind::kDate;
      return field;
    }
    sql::Cursor cursor = tokens_.Until(", AS METADATA");
    field.type = sql::ReadType(cursor);
    if (cursor.Accept("CHARACTER SET")) cursor.AnyName("a character set");
    RequireEnd(cursor, "',' or ')'");
    if (tokens_.At("METADATA")) tokens_.Refuse("a METADATA column is not supported");
    if (!tokens_.Accept("AS")) return field;
    tokens_.Expect("DEFERRED BY NAME");
    field.form = SchemaField::Form::kDeferred;
    return field;
  }

  SchemaField ReadVarDate(SchemaField field) {
    field.form = SchemaField::Form::kVarDate;
    tokens_.Expect("(");
    field.type = {.kind = TypeKind::kVarChar, .length = tokens_.Integer("a length", 1)};
    tokens_.Expect(")");
    for (const auto& [word, format] :
         {std::pair{"FORMATIN", &field.format_in}, {"FORMATOUT", &field.format_out}}) {
      tokens_.Expect(word);
      const bool has_brackets = tokens_.Accept("(");
      *format = tokens_.String("a format in quotes").items.front();
      if (has_brackets) tokens_.Expect(")");
    }
    return field;
  }

  TptOperator ReadOperatorKind() {
    using enum TptOperator;
    tokens_.Unwrap();
    if (tokens_.Accept("DATACONNECTOR"))
      return tokens_.ExpectOneOf("PRODUCER CONSUMER", "PRODUCER or CONSUMER").Is("PRODUCER") ? kReader
                                                                                             : kWriter;
    for (const auto& [phrase, kind] : {std::pair{"LOAD", kLoad},
                                       {"UPDATE", kUpdate},
                                       {"STREAM", kStream},
                                       {"INSERTER", kInserter},
                                       {"EXPORT", kExport},
                                       {"SELECTOR", kSelector},
                                       {"DDL", kDdl},
                                       {"OS COMMAND", kCommand}}) {
      if (!tokens_.Accept(phrase)) continue;
      tokens_.Accept("STANDALONE");
      return kind;
    }
    if (tokens_.Peek().kind != TokenKind::kWord) tokens_.Fail("the operator's type");
    tokens_.Refuse(fmt::format("the operator type {} is not supported", ToUpper(tokens_.Peek().text)));
  }

  const Schema& ReadSchemaName() {
    const sql::Place place = tokens_.Peek().place;
    const std::string name = tokens_.Name("a schema's name");
    const auto found = schemas_.find(ToLower(name));
    if (found == schemas_.end())
      throw sql::ErrorAt(place, fmt::format("no schema named {} is defined", name));
    return found->second;
  }

  void ReadOperator() {
    const sql::Place place = tokens_.Peek().place;
    const std::string name = tokens_.Name("the operator's name");
    tokens_.Accept("( )");
    AcceptDescription();
    tokens_.Expect("TYPE");
    Operator defined(name, ReadOperatorKind(), place);
    while (tokens_.Accept("SCHEMA") || tokens_.Accept("INPUT SCHEMA") || tokens_.Accept("OUTPUT SCHEMA")) {
      if (!tokens_.Accept("*")) defined.schema = ReadSchemaName();
    }
    AcceptAttributes(defined);
    if (!tokens_.Accept(";")) tokens_.Fail("SCHEMA, ATTRIBUTES or ';'");
    operators_.insert_or_assign(ToLower(name), std::move(defined));
  }

  void AcceptAttributes(Operator& user) {
    if (!tokens_.Accept("ATTRIBUTES") && !tokens_.Accept("ATTR")) return;
    tokens_.Expect("(");
    while (!tokens_.Accept(")")) {
      const bool has_type = tokens_.Peek().IsOneOf("VARCHAR INTEGER INT CHARACTER CHAR");
      if (has_type) tokens_.Take();
      tokens_.Accept("ARRAY");
      const Token attribute = tokens_.Peek();
      if (attribute.kind != TokenKind::kWord && attribute.kind != TokenKind::kQuotedName)
        tokens_.Fail("an attribute's name");
      tokens_.Take();
      if (!has_type && !tokens_.At("=")) tokens_.Fail("'='");
      user.Set(attribute, tokens_.Accept("=") ? tokens_.Value() : std::nullopt, job_.warnings);
      if (!tokens_.At(")") && !tokens_.Accept(",")) tokens_.Fail("',' or ')'");
    }
  }

  Operator ReadOperatorName() {
    tokens_.Unwrap();
    const Token name = tokens_.Peek();
    tokens_.Name("an operator's name");
    if (const auto found = operators_.find(ToLower(name.text)); found != operators_.end())
      return found->second;
    if (std::optional<Operator> made = Operator::OfTemplate(name, variables_)) return *std::move(made);
    throw sql::ErrorAt(name.place, name.text.starts_with('$')
                                       ? fmt::format("the template {} is not supported", name.text)
                                       : fmt::format("no operator named {} is defined", name.text));
  }

  Operator ReadReference(bool wants_producer) {
    tokens_.Expect("OPERATOR");
    tokens_.Expect("(");
    const sql::Place place = tokens_.Peek().place;
    Operator used = ReadOperatorName();
    if (IsProducer(used.kind) != wants_producer) {
      throw sql::ErrorAt(place,
                         fmt::format("{} {} rows, so it belongs after {} OPERATOR", used.name,
                                     wants_producer ? "takes" : "gives", wants_producer ? "TO" : "FROM"));
    }
    if (tokens_.Accept("(") && !tokens_.Accept(")")) {
      const bool is_name = !tokens_.At("DELIMITED") && schemas_.contains(ToLower(tokens_.Peek().text)) &&
                           !tokens_.Peek(1).Is("||");
      used.schema =
          !is_name && (tokens_.AtString() || tokens_.At("DELIMITED")) ? ReadSchemaSource() : ReadSchemaName();
      tokens_.Expect(")");
    }
    AcceptInstances(used);
    AcceptAttributes(used);
    AcceptInstances(used);
    if (!tokens_.Accept(")")) tokens_.Fail("ATTR or ')'");
    used.RefuseUnsupported();
    if (variables_.stands_in()) used.StandInForRequired();
    return used;
  }

  void AcceptInstances(Operator& used) {
    if (!tokens_.Accept("[")) return;
    if (tokens_.Peek().is_unset) {
      tokens_.Take();
    } else {
      used.instances = tokens_.Integer("a number of instances", 1);
    }
    tokens_.Expect("]");
  }

  sql::Expression ReadCondition(std::string_view ends) {
    sql::Cursor cursor = tokens_.Until(ends);
    sql::Expression expression = sql::ReadExpression(cursor, sql::Dialect::kUtility);
    RequireEnd(cursor, "the end of the expression");
    return expression;
  }

  void ReadMark(DmlGroup& group) {
    const bool mark = tokens_.Take().Is("MARK");
    const Token outcome = tokens_.ExpectOneOf("DUPLICATE MISSING EXTRA", "DUPLICATE, MISSING or EXTRA");
    const bool duplicate = outcome.Is("DUPLICATE");
    const bool missing = outcome.Is("MISSING");
    const Token kind = tokens_.ExpectOneOf(duplicate ? "INSERT UPDATE ROWS" : "UPDATE DELETE ROWS", "ROWS");
    if (!kind.Is("ROWS")) tokens_.Expect("ROWS");
    const auto update = missing ? &Marks::missing_update : &Marks::extra_update;
    const auto deletion = missing ? &Marks::missing_delete : &Marks::extra_delete;
    if (kind.IsOneOf("UPDATE ROWS"))
      group.marks.emplace_back(duplicate ? &Marks::duplicate_update : update, mark);
    if (!kind.Is("UPDATE")) group.marks.emplace_back(duplicate ? &Marks::duplicate_insert : deletion, mark);
  }

  // Those that only tune: changes always keep their order, and only the fields in use are sent.
  bool AcceptTuningOption() {
    if (!tokens_.Accept("SERIALIZE") && !tokens_.Accept("USE") && !tokens_.Accept("ARRAY SUPPORT") &&
        !tokens_.Accept("ARRAYSUPPORT")) {
      return false;
    }
    if (tokens_.Peek().IsOneOf("ON OFF")) tokens_.Take();
    if (!tokens_.Accept("(")) return true;
    tokens_.Until("");
    tokens_.Expect(")");
    return true;
  }

  DmlGroup ReadGroup() {
    DmlGroup group{.place = tokens_.Peek().place};
    const bool has_brackets = tokens_.Accept("(");
    if (tokens_.Accept("$INSERT")) {
      group.is_generated = true;
      if (tokens_.AtString()) group.texts.push_back(tokens_.String("a table's name in quotes"));
    } else {
      do {
        group.texts.push_back(tokens_.String("a statement in quotes, or TO OPERATOR"));
      } while (has_brackets && tokens_.Accept(","));
    }
    if (has_brackets && !tokens_.Accept(")")) tokens_.Fail("',' or ')'");
    while (true) {
      if (tokens_.Peek().IsOneOf("MARK IGNORE")) {
        ReadMark(group);
      } else if (tokens_.Accept("INSERT FOR") || tokens_.Accept("DO INSERT FOR")) {
        tokens_.Expect(tokens_.At("MISSING") ? "MISSING UPDATE ROWS" : "ROWS");
        group.upserts = true;
      } else if (!AcceptTuningOption()) {
        return group;
      }
    }
  }

  void ReadDml(std::vector<DmlGroup>& groups, int depth) {
    constexpr int kDeepestCase = 16;
    if (depth > kDeepestCase)
      tokens_.Refuse(fmt::format("CASE is nested deeper than {} levels", kDeepestCase));
    do {
      if (tokens_.At("CASE")) {
        ReadCase(groups, depth);
      } else {
        groups.push_back(ReadGroup());
      }
    } while (tokens_.Accept(","));
  }

  // A branch applies where its own condition is true, and no earlier one is.
  void ReadCase(std::vector<DmlGroup>& groups, int depth) {
    const sql::Place place = tokens_.Take().place;
    const auto number = [&](int value) {
      return sql::Expression{.kind = ExpressionKind::kNumber, .text = std::to_string(value), .place = place};
    };
    sql::Expression earlier{.kind = ExpressionKind::kCase, .place = place};
    for (bool is_else = false; !is_else && (earlier.children.empty() || !tokens_.At("END"));) {
      sql::Expression test = earlier;
      is_else = !earlier.children.empty() && tokens_.Accept("ELSE");
      if (is_else) {
        test.children.push_back(number(1));
      } else {
        tokens_.Expect("WHEN");
        const sql::Expression condition = ReadCondition("THEN");
        tokens_.Expect("THEN");
        test.children.insert(test.children.end(), {condition, number(1), number(0)});
        earlier.children.insert(earlier.children.end(), {condition, number(0)});
      }
      const sql::Expression taken{
          .kind = ExpressionKind::kEqual, .children = {test, number(1)}, .place = place};
      const size_t first = groups.size();
      ReadDml(groups, depth + 1);
      for (size_t index = first; index < groups.size(); ++index) {
        std::optional<sql::Expression>& inner = groups[index].condition;
        inner = !inner ? taken
                       : sql::Expression{
                             .kind = ExpressionKind::kAnd, .children = {taken, *inner}, .place = place};
      }
    }
    tokens_.Expect("END");
  }

  SelectedColumn ReadSelectedColumn() {
    SelectedColumn column{.value = ReadCondition(", AS FROM")};
    if (!tokens_.Accept("AS")) {
      if (column.value.kind != ExpressionKind::kName) tokens_.Fail("AS and a name for the derived column");
      column.name = column.value.text;
      return column;
    }
    column.name = tokens_.Name("a column's name");
    if (const auto type = field_types_.find(ToLower(column.name)); type != field_types_.end())
      column.type = type->second;
    return column;
  }

  ApplySelect ReadSelect() {
    tokens_.Expect("SELECT");
    std::vector<SelectedColumn> columns;
    if (!tokens_.Accept("*")) {
      do {
        columns.push_back(ReadSelectedColumn());
      } while (tokens_.Accept(","));
    }
    tokens_.Expect("FROM");
    ApplySelect select{ReadReference(/*wants_producer=*/true), std::move(columns)};
    if (tokens_.Accept("WHERE")) select.where = ReadCondition("UNION");
    return select;
  }

  void ReadApplyStatement(std::string name) {
    std::vector<ApplyClause> clauses;
    if (!tokens_.At("APPLY")) tokens_.Fail("DEFINE, STEP or APPLY");
    do {
      tokens_.Expect("APPLY");
      std::vector<DmlGroup> groups;
      if (!tokens_.At("TO")) ReadDml(groups, 0);
      tokens_.Expect("TO");
      clauses.push_back({ReadReference(/*wants_producer=*/false), std::move(groups)});
    } while (tokens_.Accept(","));
    std::vector<ApplySelect> selects;
    if (tokens_.At("SELECT")) {
      do {
        selects.push_back(ReadSelect());
      } while (tokens_.Accept("UNION ALL"));
    }
    if (!tokens_.At(")")) tokens_.Expect(";");
    job_.steps.push_back(MakeStep(std::move(name), clauses, selects, variables_));
  }

  Variables variables_;
  Tokens tokens_;
  Job job_;
  std::map<std::string, Schema> schemas_;  // these three by name in lower case
  std::map<std::string, Operator> operators_;
  std::map<std::string, Type> field_types_;
};

}  // namespace

Job ReadJob(const std::string& file, std::string text, Variables variables, const ReadInclude& include) {
  std::string digest = Digest(text);
  Job job = JobParser(file, std::move(text), std::move(variables), include).Read();
  job.digest = std::move(digest);
  return job;
}

}  // namespace longshore::script::tpt
