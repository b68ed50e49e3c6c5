#!/usr/bin/env bash
# Makes the manual pages from the programs' --help: man-pages.sh BIN_FOLDER OUTPUT_FOLDER
set -euo pipefail
PATH=$1:$PATH
output=$2
version=$(longshore --version | grep -oE '[0-9]+(\.[0-9]+)+' | head -1)

# page COMMAND SUMMARY
page() {
  help2man --no-info --version-string="$version" --source="Longshore $version" --name="$2" "$1" |
    gzip -9n >"$output/${1// /-}.1.gz"
}

mkdir -p "$output"
page longshore "load files into DuckDB, PostgreSQL and Citus"
longshore --help | sed -n '/^Commands:/,/^Examples:/s/^  \([a-z]\)/\1/p' | while read -r command summary; do
  if [[ -L $1/$command ]]; then
    page "$command" "$summary"
  else
    page "longshore $command" "$summary"
  fi
done
