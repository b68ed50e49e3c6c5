/* INMOD routines: a shared library that makes or filters a job's records. See docs/extensions.md. */
#ifndef LONGSHORE_INMOD_H
#define LONGSHORE_INMOD_H

#include <stdint.h>

#define INMOD_MAX_BODY 64004
#define INMOD_MAX_CHECKPOINT 100
#define INMOD_MAX_PARAMETERS 1024

/* What `status` holds on entry. */
#define INMOD_FIRST_RECORD 0     /* initialise, and give the first record */
#define INMOD_NEXT_RECORD 1      /* give the next record */
#define INMOD_RESTART 2          /* initialise, and go back to the checkpoint; no call 0 or 6 follows */
#define INMOD_CHECKPOINT 3       /* MultiLoad and TPump store the body; for FastLoad, save your own place */
#define INMOD_DATABASE_RESTART 4 /* never sent: a lost connection is an INMOD_RESTART */
#define INMOD_END 5              /* the input is done with */
#define INMOD_INITIALIZE 6       /* initialise; the records come from INFILE */
#define INMOD_FILTER_RECORD 7    /* keep or change the body, or set `length` to 0 to skip it */

/* Set `status` to 0 for success. After calls 0, 1 and 7 any other status ends the input, as does a `length`
   of 0 after calls 0 and 1. */
typedef struct {
  int32_t status;
  int32_t length;
  char body[INMOD_MAX_BODY]; /* the fields in layout order; a VARCHAR starts with its 2-byte length */
} inmod_record;

typedef struct {
  int32_t sequence; /* the number of the record asked for or handed in, from 1 */
  int16_t length;
  char text[INMOD_MAX_PARAMETERS + 1]; /* of USING */
} inmod_parameters;

/* Define one of these:
     int BLKEXIT(inmod_record *record);                                 FastLoad; return 0, or the job fails
     void _dynamn(inmod_record *record, inmod_parameters *parameters);  MultiLoad and TPump */

#endif
