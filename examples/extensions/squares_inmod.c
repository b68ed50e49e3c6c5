/* An INMOD that makes the records (n INTEGER, square BIGINT) for n from 1 to the number in USING.
   BLKEXIT does the same for FastLoad, which has no USING, up to 1000. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inmod.h"

static int32_t made = 0;

static void make_record(inmod_record* record, int32_t last) {
  record->length = 0;
  if (made >= last) return;
  ++made;
  const int64_t square = (int64_t)made * made;
  memcpy(record->body, &made, sizeof made);
  memcpy(record->body + sizeof made, &square, sizeof square);
  record->length = sizeof made + sizeof square;
}

/* MultiLoad and TPump store the checkpoint's bytes, and hand them back on a restart. */
void _dynamn(inmod_record* record, inmod_parameters* parameters) {
  switch (record->status) {
    case INMOD_FIRST_RECORD:
    case INMOD_NEXT_RECORD:
      make_record(record, atoi(parameters->text));
      break;
    case INMOD_CHECKPOINT:
      memcpy(record->body, &made, sizeof made);
      record->length = sizeof made;
      break;
    case INMOD_RESTART:
      memcpy(&made, record->body, sizeof made);
      break;
    default:
      break;
  }
  record->status = 0;
}

/* A FastLoad routine keeps its own place. */
static const char* const place_file = "squares.place";

static int save_place(void) {
  FILE* file = fopen(place_file, "w");
  if (file == NULL) return 1;
  fprintf(file, "%d\n", made);
  return fclose(file) != 0;
}

static int restore_place(void) {
  FILE* file = fopen(place_file, "r");
  if (file == NULL) return 1;
  const int found = fscanf(file, "%d", &made);
  fclose(file);
  return found != 1;
}

int BLKEXIT(inmod_record* record) {
  const int32_t call = record->status;
  record->status = 0;
  if (call == INMOD_CHECKPOINT) return save_place();
  if (call == INMOD_RESTART) return restore_place();
  if (call != INMOD_NEXT_RECORD) remove(place_file);
  if (call != INMOD_END) make_record(record, 1000);
  return 0;
}
