/* A NOTIFY exit for FastLoad and MultiLoad that adds a line for each event to the file that TEXT names. */
#include <stdio.h>
#include <string.h>

#include "notify.h"

static char log_name[sizeof(((notify_start*)0)->text) + 1];

int32_t _dynamn(notify_block* block) {
  const int starting = block->event == NOTIFY_INITIALIZE || block->event == NOTIFY_DELETE_INITIALIZE;
  if (starting) memcpy(log_name, block->values.start.text, sizeof block->values.start.text);
  FILE* log = fopen(log_name, "a");
  if (log == NULL) return 1;
  const uint32_t* numbers = block->values.numbers;
  if (starting) {
    fprintf(log, "%s starts for %.64s\n", block->values.start.utility, block->values.start.user);
  } else if (block->event == NOTIFY_PHASE1_BEGIN) {
    fprintf(log, "loading %.128s\n", block->values.table.name);
  } else if (block->event == NOTIFY_PHASE2_END) {
    fprintf(log, "%u inserted, %u updated, %u deleted\n", numbers[0], numbers[1], numbers[2]);
  } else if (block->event == NOTIFY_EXIT || block->event == NOTIFY_DELETE_EXIT) {
    fprintf(log, "return code %u\n", numbers[0]);
  } else {
    fprintf(log, "event %u\n", block->event);
  }
  return fclose(log) != 0;
}
