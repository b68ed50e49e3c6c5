// The dry pass, and the wording of mistakes.
#include <gtest/gtest.h>

#include "script_fixture.h"

namespace longshore::script {
namespace {

std::string Task(const std::string& label,
                 const std::string& import = ".IMPORT INFILE f LAYOUT cust APPLY ups;") {
  return std::string(kStart) +
         ".BEGIN MLOAD TABLES t;\n.LAYOUT cust; .FIELD id * CHAR(1); .FILLER pad * CHAR(1);\n.DML LABEL "
         "ups;\n" +
         label + '\n' + import + "\n.END MLOAD;\n";
}

// The dry pass and the reader must agree.
void ExpectProblem(const std::string& text, const std::string& message,
                   Utility utility = Utility::kMultiLoad) {
  TestJob job(text, utility);
  EXPECT_EQ(job.Problems(), message + '\n');
  try {
    job.Read();
    ADD_FAILURE() << "accepted: " << text;
  } catch (const Error& error) {
    EXPECT_EQ(error.Describe(), message);
    EXPECT_EQ(error.return_code(), ReturnCode::kUserError);
  }
}

TEST(Mistakes, InTasks) {
  ExpectProblem(Task("INS t (:id);", ".IMPORT INFILE f LAYOUT custt APPLY ups;"),
                R"(job:6: no layout named custt; this script defines cust
.IMPORT INFILE f LAYOUT custt APPLY ups;
                        ^)");
  ExpectProblem(Task("INS t (:id);", ".IMPORT INFILE f LAYOUT cust APPLY up;"),
                R"(job:6: no label named up; this task defines ups
.IMPORT INFILE f LAYOUT cust APPLY up;
                                   ^)");
  ExpectProblem(Task("INS t VALUES (id);"),
                "job:5: a field needs a colon before it: write :id\nINS t VALUES (id);\n              ^");
  ExpectProblem(
      Task("DEL t WHERE id = id;"),
      "job:5: a field needs a colon before it: write :id\nDEL t WHERE id = id;\n                 ^");
  ExpectProblem(Task("INS t (:di);"),
                "job:5: no field named di; the layout cust has id, pad\nINS t (:di);\n       ^");
  ExpectProblem(Task("INS t (:pad);"),
                "job:5: pad is a .FILLER, which DML cannot use; make it a .FIELD\nINS t (:pad);\n       ^");
  ExpectProblem(Task("INS u (:id);"),
                "job:5: u is not a table of this task; its .BEGIN names t\nINS u (:id);\n^");
  ExpectProblem(Task("INS t (:id)"),
                "job:5: this statement lacks its closing ';'\nINS t (:id)\n           ^");
  ExpectProblem(
      Task("INS t (:id); DROP TABLE t;"),
      "job:5: DROP cannot run inside a task; move it before .BEGIN or after .END\nDROP TABLE t;\n^");
  ExpectProblem(
      Task("INS t (:id);", ".IMPORT INFILE f FORMAT CSV;"),
      "job:6: expected VARTEXT, TEXT, BINARY, FASTLOAD, FORMATTED, UNFORMAT or UNFORMATTED, but found CSV\n"
      ".IMPORT INFILE f FORMAT CSV;\n                        ^");
  ExpectProblem(std::string(kStart) + ".BEGIN MLOAD TABLES t;",
                "job:2: this task has no .END MLOAD before the end of the script, so it would load "
                "nothing\n.BEGIN MLOAD TABLES t;\n^");
}

TEST(Mistakes, InQuotesAndComments) {
  ExpectProblem(Task("INS t ('a);", ".IMPORT INFILE f FORMAT VARTEXT '|' LAYOUT cust APPLY ups;"),
                "job:5: this quote is never closed\nINS t ('a);\n       ^");
  ExpectProblem(Task("INS t (1);\n/* a */ b\nc */"), "job:7: this */ closes no comment\nc */\n  ^");
  ExpectProblem(Task("/* a\n/* b */ INS t (1);"),
                "job:5: this comment is never closed; each /* inside it needs its own */ too\n/* a\n^");
  ExpectProblem("SET RECORD VARTEXT \",;\nDEFINE a (CHAR(1)) FILE=\"x\";",
                "job:1: this quote is never closed\nSET RECORD VARTEXT \",;\n                   ^",
                Utility::kFastLoad);
}

TEST(Mistakes, InSupportCommands) {
  ExpectProblem(
      ".DISPLAY 'R&D' FILE *;",
      "job:1: the variable &D is not set; for a plain &, write &&\n.DISPLAY 'R&D' FILE *;\n           ^");
  ExpectProblem(".SET db TO 'x';\n.IF &db = 'x'; .ENDIF;",
                "job:2: no variable is named x; text needs quotes, even after an &\n.IF x = 'x';\n    ^");
  ExpectProblem(".SET SYSRC TO 1;",
                "job:1: SYSRC is a system variable, which a script cannot set\n.SET SYSRC TO 1;\n     ^");
  ExpectProblem(".IF 0;", "job:1: this .IF has no .ENDIF\n.IF 0;\n^");
  ExpectProblem(".ELSE;", "job:1: this .ELSE belongs to no .IF\n.ELSE;\n^");
  ExpectProblem("DROP TABLE t;", "job:1: this needs a .LOGON before it\nDROP TABLE t;\n^");
  ExpectProblem(std::string(kStart) + "DELETE FROM t",
                "job:2: this statement lacks its closing ';'\nDELETE FROM t\n             ^");
  ExpectProblem(std::string(kStart) + "SEL 1;",
                "job:2: MultiLoad cannot run SELECT; use longshore sql\nSEL 1;\n^");
  ExpectProblem(std::string(kStart) + ".GOTO x\n",
                "job:2: .GOTO is a command of BTEQ, not of MultiLoad\n.GOTO x\n^");
  ExpectProblem(".IF 1;", "job:1: .IF is a command of MultiLoad and TPump, not of FastLoad\n.IF 1;\n^",
                Utility::kFastLoad);
  EXPECT_EQ(TestJob(".RUN FILE r;").With("r", ".RUN FILE r;").Problems(),
            "r:1: run files are nested deeper than 16 levels; does one run itself?\n.RUN FILE r;\n^\n");
  EXPECT_EQ(TestJob(std::string(kScriptBytesMax + 1, ' ')).Problems(), "job: a script has at most 16 MiB\n");
}

TEST(Preview, ReportsEveryProblemOnce) {
  EXPECT_EQ(TestJob(std::string(kStart) +
                    "DROP TABEL a;\n.IF &SYSRC;\nDROP b;\n.ELSE;\nDEL;\n.ENDIF;\n"
                    ".BEGIN MLOAD TABLES t;\n.LAYOUT l;\n.FIELD a * CHR;\n.DML LABEL x; INS t (:a);\n"
                    ".IMPORT INFILE f LAYOUT l APPLY x; .END MLOAD;\n.LOGOFF &SYSRC 1;")
                .Problems(),
            R"(job:2: expected TABLE, VIEW, MACRO, INDEX or DATABASE, but found TABEL
DROP TABEL a;
     ^
? job:4: expected TABLE, VIEW, MACRO, INDEX or DATABASE, but found b
DROP b;
     ^
? job:6: expected a table name, but found ';'
DEL;
   ^
job:10: expected a data type, but found CHR
.FIELD a * CHR;
           ^
job:13: expected ';', but found 1
.LOGOFF &SYSRC 1;
               ^
)");
}

TEST(Preview, UnknownValuesCauseNoFalseErrors) {
  const std::string accept = ".ACCEPT a, b FROM FILE p;\n";
  for (const std::string& text : {
           accept + kStart +
               ".BEGIN MLOAD TABLES &a..&b SESSIONS 2; .LAYOUT &a; .FIELD &a * CHAR(1); .FIELD &b * "
               "CHAR(1);" +
               ".DML LABEL &b; INS d.t (:x, &a); .IMPORT INFILE &a LAYOUT l APPLY m; .END MLOAD;",
           accept + Task("INS t (:id) &a;", ".IMPORT INFILE f FROM &b FORMAT &a LAYOUT cust APPLY ups;"),
           accept + kStart + "&a; .SET c TO 1 / (b - 1); .SET &a TO 1; .DISPLAY '&z' FILE *;",
           std::string(".RUN FILE absent; DROP TABLE &db..t_&SYSDAY;"),
           std::string(
               ".IF '&SYSDAY' = 'MON'; .LOGON a/b,c; .SET n TO 0; .ELSE; .LOGON d/e,f; .SET n TO 1; .ENDIF;"
               ".LOGTABLE l; .SET m TO 1 / n; DEL t;"),
           std::string(kStart) + ".IF &SYSRC; .BEGIN MLOAD TABLES a; .ELSE; .BEGIN MLOAD TABLES b; .ENDIF;" +
               ".LAYOUT l; .TABLE a; .DML LABEL x; .IF &SYSRC; INS a.*; .ELSE; INS b.*; .ENDIF;" +
               ".IMPORT INFILE f LAYOUT l APPLY x; .END MLOAD;",
           Task("INS t (:id); .IF &SYSETCNT2 > 0; .LOGOFF 9; .ENDIF;") + ".LOGOFF; junk '",
       }) {
    EXPECT_EQ(TestJob(text).Problems(), "") << text;
  }
}

}  // namespace
}  // namespace longshore::script
