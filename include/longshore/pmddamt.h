/* Access modules: the requests that PIDMMain gets. Each comes zeroed and writable. See docs/extensions.md. */
#ifndef LONGSHORE_PMDDAMT_H
#define LONGSHORE_PMDDAMT_H

#include "pmdcomt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define pmiInterfaceVersion 1

#define pmiMAX_EC_LEN 16
#define pmiMAX_INIT_STR_LEN 4096
#define pmiMAX_DDNAME_LEN 4096
#define pmiMAX_ATR_NAME_LEN pmMAX_ATR_NAME_LEN
#define pmiMAX_ATR_VAL_LEN pmMAX_ATR_VAL_LEN
#define pmiMAX_ETEXT_LEN 1024

/* Reqtype, with the type of the second argument. A load never sends the last six. */
#define pmiPIDMOptInit 1    /* pmiInit_t */
#define pmiPIDMOptPutA_A 2  /* pmiAttr_t */
#define pmiPIDMOptOpen 3    /* pmiOpen_t */
#define pmiPIDMOptRead 4    /* pmiRW_t */
#define pmiPIDMOptGetPos 5  /* pmiPos_t */
#define pmiPIDMOptSetPos 6  /* pmiPos_t */
#define pmiPIDMOptClose 7   /* pmiClose_t */
#define pmiPIDMOptShut 8    /* pmiShut_t */
#define pmiPIDMOptCloseR 9  /* pmiClose_t */
#define pmiPIDMOptWrite 10  /* pmiRW_t */
#define pmiPIDMOptGetA_A 11 /* pmiAttr_t */
#define pmiPIDMOptGetF_A 12 /* pmiAttr_t */
#define pmiPIDMOptPutF_A 13 /* pmiAttr_t */
#define pmiPIDMOptID 14     /* pmiID_t */

typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  pmUInt32 Reqtype;
  pmReturnType Retcode; /* out */
  pmTrceLvl_t TraceLvl;
  pmNameBuf_t ErrMsg; /* out; the module owns the text */
} pmiCmdBlock_t;

typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  void* PIData; /* out; handed back in later requests */
  pmUInt16 InterfaceVerNo;
  pmUInt16 InterfaceVerNoD;
  pmUInt32 ClientIDL;
  pmUInt32 InitStrL;
  char ClientID[pmMAX_CLIENT_ID + 1];
  char InitStr[pmiMAX_INIT_STR_LEN + 1];
} pmiInit_t;

typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  void* PIData;
  pmOpenMode_t OpenMode;
  pmUInt16 BlkHeaderLen; /* out; so many bytes in front of each block are not data */
  pmUInt32 BlkSize;      /* out; the largest block */
  void* FIData;          /* out; handed back in later requests */
  pmUInt16 FileNameL;
  char FileName[pmiMAX_DDNAME_LEN + 1];
} pmiOpen_t;

typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  void* FIData;
  pmUInt32 BufferLen; /* in, the room; out, the size of the block */
  char* Buffer;       /* fill it, or point it at the module's own block */
} pmiRW_t;

/* After SetPos, the next Read must repeat the block that came just before the matching GetPos. */
typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  void* FIData;
  pmPos_t Position; /* for GetPos, point Data at the module's own bytes */
} pmiPos_t;

typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  void* FIData;
} pmiClose_t;

typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  void* ObjData;
  pmUInt32 AttrNameLen;
  char AttrName[pmiMAX_ATR_NAME_LEN];
  pmUInt32 AttrValueLen;
  char AttrValue[pmiMAX_ATR_VAL_LEN];
} pmiAttr_t;

typedef struct pmVerList {
  char ModuleName[80];
  char ModuleVers[80];
  struct pmVerList* Next;
} pmVerList_t;

typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  pmVerList_t VerIDList;
} pmiID_t;

typedef struct {
  char EyeCatcher[pmiMAX_EC_LEN];
  pmUInt32 StructLength;
  void* PIData;
} pmiShut_t;

void PIDMMain(pmiCmdBlock_t* command, void* request);

#ifdef __cplusplus
}
#endif

#endif
