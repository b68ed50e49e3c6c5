#pragma once

#include "query/run/workspace.h"

// DDL for tables. Each call runs within a transaction.
namespace longshore::query {

StatementResult CreateTable(const Workspace& workspace, const sql::CreateTable& create);
StatementResult AdoptTable(const Workspace& workspace, const sql::CreateTable& create);
void DropTable(const Workspace& workspace, const Relation& relation);

// This session's rows of a GLOBAL TEMPORARY table, made at their first use.
Relation InstanceOfGlobalTemporary(const Workspace& workspace, const Relation& definition);
void DropInstance(const Workspace& workspace, const Relation& definition);

// Before a table's definition changes, since an instance would keep the old one. Fails if that has rows.
void DropEmptyInstance(const Workspace& workspace, const TableName& table);

// Spells the parent and its columns as the catalog does, and checks that they are a unique key.
void ResolveForeignKey(const Workspace& workspace, const TableName& table, const Metadata& metadata,
                       Metadata::ForeignKey& key);

// alter.cpp
void AlterTable(const Workspace& workspace, const sql::AlterTable& alter);
void CreateIndexes(const Workspace& workspace, const sql::CreateIndex& create);
void DropIndex(const Workspace& workspace, const sql::DropIndex& drop);

}  // namespace longshore::query
