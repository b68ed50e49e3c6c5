/* NOTIFY exits: a shared library that is told of a task's events. See docs/extensions.md.

   Define `int32_t _dynamn(notify_block *block)`, with a tpump_notify_block for TPump. Return 0, also for an
   event that you do not know; anything else ends the job. Texts end in a NUL unless they fill their array. */
#ifndef LONGSHORE_NOTIFY_H
#define LONGSHORE_NOTIFY_H

#include <stdint.h>

/* FastLoad and MultiLoad: each event, and the member of `values` that it sets. */
#define NOTIFY_INITIALIZE 0         /* start */
#define NOTIFY_FILE_OPEN 1          /* file */
#define NOTIFY_PHASE1_BEGIN 2       /* table */
#define NOTIFY_CHECKPOINT 3         /* numbers: record */
#define NOTIFY_PHASE1_END 4         /* numbers: read, skipped, rejected, sent; FastLoad: read, sent */
#define NOTIFY_PHASE2_BEGIN 5       /* none */
#define NOTIFY_PHASE2_END 6         /* numbers: inserts, updates, deletes, table */
#define NOTIFY_ERROR_TABLE1 7       /* numbers: rows, table */
#define NOTIFY_ERROR_TABLE2 8       /* numbers: rows, table */
#define NOTIFY_DATABASE_RESTART 9   /* none */
#define NOTIFY_CLIENT_ERROR 10      /* numbers: return code */
#define NOTIFY_DATABASE_ERROR 11    /* numbers: error number */
#define NOTIFY_EXIT 12              /* numbers: return code */
#define NOTIFY_IMPORT_BEGIN 22      /* numbers: import */
#define NOTIFY_IMPORT_END 23        /* numbers: read, skipped, rejected, sent, import */
#define NOTIFY_DELETE_INITIALIZE 24 /* start */
#define NOTIFY_DELETE_BEGIN 25      /* table */
#define NOTIFY_DELETE_END 26        /* numbers: rows, table */
#define NOTIFY_DELETE_EXIT 27       /* numbers: return code */

/* TPump shares the first two. */
#define TPUMP_NOTIFY_CHECKPOINT_BEGIN 2  /* numbers: record */
#define TPUMP_NOTIFY_IMPORT_BEGIN 3      /* numbers: import */
#define TPUMP_NOTIFY_IMPORT_END 4        /* numbers: import, read, skipped, rejected, sent, errors */
#define TPUMP_NOTIFY_ERROR_TABLE 5       /* error_table */
#define TPUMP_NOTIFY_DATABASE_RESTART 6  /* none */
#define TPUMP_NOTIFY_CLIENT_ERROR 7      /* numbers: return code */
#define TPUMP_NOTIFY_DATABASE_ERROR 8    /* numbers: error number */
#define TPUMP_NOTIFY_EXIT 9              /* numbers: return code */
#define TPUMP_NOTIFY_TABLE_STATISTICS 10 /* statistics */
#define TPUMP_NOTIFY_CHECKPOINT_END 11   /* numbers: record */
#define TPUMP_NOTIFY_INTERIM \
  12 /* numbers: import, statements, requests, read, skipped, rejected, sent, errors */
#define TPUMP_NOTIFY_DML_ERROR 13 /* dml_error */

#define NOTIFY_MAX_NUMBERS 8

typedef struct {
  uint32_t version_length;
  char version[32];
  uint32_t utility_id; /* FastLoad 1, MultiLoad 2 */
  uint32_t utility_length;
  char utility[32];
  uint32_t user_length;
  char user[64];
  uint32_t text_length;
  char text[80];
} notify_start;

typedef struct {
  uint32_t version_length;
  char version[32];
  uint32_t utility_id; /* 5 */
  uint32_t utility_length;
  char utility[36];
  uint32_t user_length;
  char user[64];
  uint32_t text_length;
  char text[80];
} tpump_notify_start;

typedef struct {
  uint32_t name_length;
  char name[256];
  uint32_t import_number;
} notify_file;

typedef struct {
  uint32_t name_length;
  char name[128];
  uint32_t table_number;
} notify_table;

typedef struct {
  uint32_t event;
  union {
    notify_start start;
    notify_file file;
    notify_table table;
    uint32_t numbers[NOTIFY_MAX_NUMBERS]; /* they stop at UINT32_MAX */
  } values;
  uint64_t numbers64[NOTIFY_MAX_NUMBERS]; /* the same numbers in full */
} notify_block;

typedef struct {
  char name[128];
  uint32_t rows;
} tpump_notify_error_table;

typedef struct {
  char type; /* I, U or D */
  const char* database;
  const char* table;
  uint32_t rows;
} tpump_notify_statistics;

typedef struct {
  uint32_t import_number;
  uint32_t code;
  const char* message;
  uint32_t record_number;
  uint8_t apply_number;
  uint8_t label_number;
  uint8_t statement_number;
  const char* record;
  uint32_t record_length;
  uint32_t* feedback; /* set it to 1 to keep the row out of the error table */
} tpump_notify_dml_error;

typedef struct {
  uint32_t event;
  union {
    tpump_notify_start start;
    notify_file file;
    tpump_notify_error_table error_table;
    tpump_notify_statistics statistics;
    tpump_notify_dml_error dml_error;
    uint32_t numbers[NOTIFY_MAX_NUMBERS];
  } values;
  uint64_t numbers64[NOTIFY_MAX_NUMBERS];
} tpump_notify_block;

#endif
