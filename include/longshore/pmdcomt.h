/* Access modules: basic types and return codes. The names are those that existing sources use, but the values
   are Longshore's own, so a module must be recompiled. See docs/extensions.md. */
#ifndef LONGSHORE_PMDCOMT_H
#define LONGSHORE_PMDCOMT_H

#include <stdint.h>

typedef char pmChar_t;
typedef int16_t pmInt16;
typedef uint16_t pmUInt16;
typedef int32_t pmInt32;
typedef uint32_t pmUInt32;
typedef pmUInt32 pmReturnType;
typedef pmUInt32 pmTrceLvl_t;
typedef pmUInt32 pmOpenMode_t;

#define pmInterfaceVersion 1
#define pmInterfaceVersionD 1

#define pmrcOK 0
#define pmrcEOF 1
#define pmrcFailure 2 /* with text in ErrMsg */
#define pmrcBadVer 3
#define pmrcBadFp 4
#define pmrcUnsupported 5

#define pmOpenModeRead 1 /* the only mode that a load uses */
#define pmOpenModeWrite 2

#define pmTrceNone 0

#define pmMAX_CLIENT_ID 80
#define pmMAX_ATR_NAME_LEN 80
#define pmMAX_ATR_VAL_LEN 256

#define PM_ATR_NAME_KEEP_RESTART_RESOURCES "KEEP_RESTART_RESOURCES"
#define PM_ATR_VALU_YES "YES"
#define PM_COPYRIGHT_NOTICE "Built for Longshore"
#define PLATFORM_ID "LINUX"

typedef struct {
  pmUInt32 Length;
  char* Data;
} pmPos_t;

typedef struct {
  pmUInt32 DataLength;
  char* Data;
} pmNameBuf_t;

#endif
