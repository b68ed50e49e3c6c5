/* An access module that reads a plain file in blocks, and can go back to a checkpoint. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "pmdcomt.h"
#include "pmddamt.h"

static long last_block = 0; /* where the block that was read last begins */

static pmReturnType fail(pmiCmdBlock_t* command) {
  command->ErrMsg.Data = strerror(errno);
  command->ErrMsg.DataLength = (pmUInt32)strlen(command->ErrMsg.Data);
  return pmrcFailure;
}

static pmReturnType open_file(pmiCmdBlock_t* command, pmiOpen_t* request) {
  request->BlkSize = 512;
  request->FIData = fopen(request->FileName, "rb");
  return request->FIData != NULL ? pmrcOK : fail(command);
}

static pmReturnType read_block(pmiCmdBlock_t* command, pmiRW_t* request) {
  FILE* file = request->FIData;
  last_block = ftell(file);
  request->BufferLen = (pmUInt32)fread(request->Buffer, 1, request->BufferLen, file);
  if (ferror(file)) return fail(command);
  return request->BufferLen > 0 ? pmrcOK : pmrcEOF;
}

static pmReturnType get_position(pmiPos_t* request) {
  request->Position.Data = (char*)&last_block;
  request->Position.Length = sizeof last_block;
  return pmrcOK;
}

static pmReturnType set_position(pmiCmdBlock_t* command, pmiPos_t* request) {
  memcpy(&last_block, request->Position.Data, sizeof last_block);
  return fseek(request->FIData, last_block, SEEK_SET) == 0 ? pmrcOK : fail(command);
}

static pmReturnType serve(pmiCmdBlock_t* command, void* request) {
  switch (command->Reqtype) {
    case pmiPIDMOptInit:
      return ((pmiInit_t*)request)->InterfaceVerNo == pmInterfaceVersion ? pmrcOK : pmrcBadVer;
    case pmiPIDMOptOpen:
      return open_file(command, request);
    case pmiPIDMOptRead:
      return read_block(command, request);
    case pmiPIDMOptGetPos:
      return get_position(request);
    case pmiPIDMOptSetPos:
      return set_position(command, request);
    case pmiPIDMOptClose:
      return fclose(((pmiClose_t*)request)->FIData) == 0 ? pmrcOK : fail(command);
    case pmiPIDMOptShut:
      return pmrcOK;
    default:
      return pmrcUnsupported;
  }
}

void PIDMMain(pmiCmdBlock_t* command, void* request) { command->Retcode = serve(command, request); }
