/* Routines that report what they are told, or misbehave as $FAULT says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inmod.h"
#include "notify.h"
#include "pmddamt.h"

static inline int has_fault(const char* name) {
  const char* fault = getenv("FAULT");
  return fault != NULL && strcmp(fault, name) == 0;
}

#if defined(FILTER)

/* Keeps the lines whose number is odd, and adds USING's text and its own count to them. */
void _dynamn(inmod_record* record, inmod_parameters* parameters) {
  static int kept = 0;
  const int32_t call = record->status;
  record->status = call == INMOD_CHECKPOINT && has_fault("checkpoint") ? 99 : 0;
  if (call == INMOD_CHECKPOINT) record->length = sprintf(record->body, "%d", kept) + 1;
  if (call == INMOD_RESTART) kept = atoi(record->body);
  if (call == INMOD_END) puts("the filter is done");
  if (call != INMOD_FILTER_RECORD) return;
  if (parameters->sequence % 2 == 0) {
    record->length = 0;
  } else {
    record->length += sprintf(record->body + record->length, "%s%d", parameters->text, ++kept);
  }
  if (parameters->sequence == 201 && has_fault("length")) record->length = 70000;
}

#elif defined(LONG)

struct old_record {
  long status;
  long length;
  char body[100];
};

void _dynamn(struct old_record* record) { *record = (struct old_record){0, 4, "1|1\n"}; }

#elif defined(MODULE)

/* Gives one line a block behind a header of two bytes, and keeps no position. */
void PIDMMain(pmiCmdBlock_t* command, void* request) {
  static int sent = 0;
  if (command->Reqtype == pmiPIDMOptOpen) ((pmiOpen_t*)request)->BlkHeaderLen = 2;
  if (command->Reqtype != pmiPIDMOptRead) return;
  pmiRW_t* read = request;
  ++sent;
  read->BufferLen = (pmUInt32)sprintf(read->Buffer, "##%d|%d\n", sent, sent);
  if (sent > 300) command->Retcode = pmrcEOF;
  if (sent == 201 && has_fault("length")) read->BufferLen = 1U << 30;
  if (sent == 201 && has_fault("failure")) {
    command->Retcode = pmrcFailure;
    command->ErrMsg = (pmNameBuf_t){12, "tape snapped"};
  }
}

#else

/* TPump's NOTIFY exit. It keeps record 2 out of the error table. */
int32_t _dynamn(tpump_notify_block* block) {
  const uint32_t* numbers = block->values.numbers;
  if (block->event == NOTIFY_INITIALIZE)
    printf("exit: %s %s\n", block->values.start.utility, block->values.start.text);
  if (block->event == TPUMP_NOTIFY_IMPORT_END) printf("exit: import %u read %u\n", numbers[0], numbers[1]);
  if (block->event == TPUMP_NOTIFY_EXIT) printf("exit: return code %u\n", numbers[0]);
  if (block->event == TPUMP_NOTIFY_TABLE_STATISTICS) {
    const tpump_notify_statistics* statistics = &block->values.statistics;
    printf("exit: %c %s %u\n", statistics->type, statistics->table, statistics->rows);
  }
  if (block->event == TPUMP_NOTIFY_DML_ERROR) {
    const tpump_notify_dml_error* error = &block->values.dml_error;
    printf("exit: error %u in %.*s", error->code, (int)error->record_length, error->record);
    *error->feedback = error->record_number == 2;
  }
  return block->event == TPUMP_NOTIFY_IMPORT_BEGIN && has_fault("refusal") ? 7 : 0;
}

#endif
