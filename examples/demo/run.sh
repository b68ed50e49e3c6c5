#!/usr/bin/env bash
# Runs a MultiLoad upsert on a new DuckDB file in a temporary folder. The programs must be on PATH.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$(dirname "$0")"/{tables.sql,moves.txt,stock.ml} "$folder"
cd "$folder"
# The user's own settings might name a real database.
export LONGSHORE_TARGET=warehouse.duckdb XDG_CONFIG_HOME=$folder

show() {
  printf '\n$ %s\n' "$1"
  bash -o pipefail -c "$1"
}

show "longshore sql tables.sql"
show "cat moves.txt"
show "mload < stock.ml > stock.log"
show "grep -E 'Inserts|Updates|Highest' stock.log"
show "longshore sql -e 'SELECT * FROM shop.stock ORDER BY sku'"
show "longshore rejects shop.stock"
