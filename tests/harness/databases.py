"""Native SQL on each engine, without Longshore in between.

Values come back as text that is the same on every engine: None for NULL, CHAR without its padding,
true and false, floats as Python prints them, bytes as lower-case hex.
"""

import ctypes
import functools
from contextlib import closing
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_uint64, c_void_p
from pathlib import Path

import psycopg2
import psycopg2.extensions


class DatabaseError(Exception):
    pass


class DuckdbResult(ctypes.Structure):
    _fields_ = [("opaque", c_uint64 * 6)]


class DuckdbBlob(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("size", c_uint64)]


@functools.cache
def load_duckdb(path):
    library = ctypes.CDLL(str(path))
    result = POINTER(DuckdbResult)
    cell = [result, c_uint64, c_uint64]
    for name, returns, takes in [
        ("open", c_int, [c_char_p, c_void_p]),
        ("connect", c_int, [c_void_p, c_void_p]),
        ("query", c_int, [c_void_p, c_char_p, result]),
        ("result_error", c_char_p, [result]),
        ("column_count", c_uint64, [result]),
        ("row_count", c_uint64, [result]),
        ("column_type", c_int, [result, c_uint64]),
        ("value_is_null", c_bool, cell),
        ("value_varchar", c_void_p, cell),
        ("value_blob", DuckdbBlob, cell),
        ("fetch_chunk", c_void_p, [DuckdbResult]),
        ("data_chunk_get_vector", c_void_p, [c_void_p, c_uint64]),
        ("vector_get_data", POINTER(c_int64), [c_void_p]),
        ("free", None, [c_void_p]),
    ]:
        function = getattr(library, f"duckdb_{name}")
        function.restype, function.argtypes = returns, takes
    return library


class DuckdbConnection:
    """Holds the file until it is closed."""

    FLOAT, DOUBLE, BLOB = 10, 11, 18

    def __init__(self, library, path):
        self._api = load_duckdb(library)
        self._database, self._connection = c_void_p(), c_void_p()
        self._api.duckdb_open(None, byref(self._database))
        self._api.duckdb_connect(self._database, byref(self._connection))
        try:
            self.query(f"SET autoinstall_known_extensions = false; ATTACH '{path}' AS tested; USE tested")
        except DatabaseError:
            self.close()
            raise

    def close(self):
        self._api.duckdb_disconnect(byref(self._connection))
        self._api.duckdb_close(byref(self._database))

    def query(self, sql):
        api, result = self._api, DuckdbResult()
        try:
            if api.duckdb_query(self._connection, sql.encode(), result) != 0:
                raise DatabaseError(api.duckdb_result_error(result).decode())
            types = [api.duckdb_column_type(result, i) for i in range(api.duckdb_column_count(result))]
            return [
                tuple(self._text(result, column, row, kind) for column, kind in enumerate(types))
                for row in range(api.duckdb_row_count(result))
            ]
        finally:
            api.duckdb_destroy_result(byref(result))

    def chunk_starts(self, sql):
        """Streams a query of one BIGINT, as Longshore does, and returns each chunk's first value."""
        api, statement, result, starts = self._api, c_void_p(), DuckdbResult(), []
        api.duckdb_prepare(self._connection, sql.encode(), byref(statement))
        api.duckdb_execute_prepared_streaming(statement, byref(result))
        while chunk := api.duckdb_fetch_chunk(result):
            starts.append(api.duckdb_vector_get_data(api.duckdb_data_chunk_get_vector(chunk, 0))[0])
            api.duckdb_destroy_data_chunk(byref(c_void_p(chunk)))
        api.duckdb_destroy_result(byref(result))
        api.duckdb_destroy_prepare(byref(statement))
        return starts

    def count(self, sql):
        """Runs a write, and returns the number of its rows."""
        return int(self.query(sql)[0][0])

    def _text(self, result, column, row, kind):
        api = self._api
        if api.duckdb_value_is_null(result, column, row):
            return None
        if kind == self.BLOB:
            blob = api.duckdb_value_blob(result, column, row)
            memory, text = blob.data, ctypes.string_at(blob.data, blob.size).hex()
        else:
            memory = api.duckdb_value_varchar(result, column, row)
            if not memory:
                raise DatabaseError(f"cast column {column + 1} to VARCHAR: the harness cannot read its type")
            text = ctypes.string_at(memory).decode()
        api.duckdb_free(memory)
        return repr(float(text)) if kind in (self.FLOAT, self.DOUBLE) else text


class PostgresConnection:
    """In autocommit mode; BEGIN starts a transaction."""

    SPELLINGS = {
        16: lambda text: "true" if text == "t" else "false",
        17: lambda text: text.removeprefix("\\x"),
        700: lambda text: repr(float(text)),
        701: lambda text: repr(float(text)),
        1042: lambda text: text.rstrip(" "),
    }

    def __init__(self, uri):
        self._connection = psycopg2.connect(uri, options="-c TimeZone=UTC", client_encoding="UTF8")
        self._connection.autocommit = True
        as_text = psycopg2.extensions.new_type(
            tuple(psycopg2.extensions.string_types), "TEXT", lambda v, _: v
        )
        psycopg2.extensions.register_type(as_text, self._connection)

    def close(self):
        self._connection.close()

    def _execute(self, sql):
        cursor = self._connection.cursor()
        try:
            cursor.execute(sql)
        except psycopg2.Error as error:
            raise DatabaseError(str(error)) from None
        return cursor

    def count(self, sql):
        """Runs a write, and returns the number of its rows."""
        return self._execute(sql).rowcount

    def query(self, sql):
        cursor = self._execute(sql)
        if cursor.description is None:
            return []
        spellings = [self.SPELLINGS.get(column.type_code, str) for column in cursor.description]
        return [tuple(v if v is None else spell(v) for spell, v in zip(spellings, row)) for row in cursor]


class Database:
    """`target` is what LONGSHORE_TARGET takes."""

    def query(self, sql):
        """Runs one or more statements on a connection of their own; returns the last one's rows."""
        with closing(self.connect()) as connection:
            return connection.query(sql)


class DuckdbDatabase(Database):
    engine = "duckdb"

    def __init__(self, library, path):
        self._library, self.target = library, str(path)

    def connect(self):
        return DuckdbConnection(self._library, self.target)

    def clear(self):
        for path in (self.target, self.target + ".wal"):
            Path(path).unlink(missing_ok=True)


class PostgresDatabase(Database):
    def __init__(self, engine, uri):
        self.engine, self.target = engine, uri

    def connect(self):
        return PostgresConnection(self.target)

    def clear(self):
        """Drops every schema, which is far quicker than making a database, above all on Citus."""
        with closing(self.connect()) as connection:
            connection.query(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
                " AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
            )
            if self.engine == "citus":  # it fails if a distribution column's type goes first
                for (table,) in connection.query("SELECT logicalrelid::text FROM pg_dist_partition"):
                    connection.query(f"DROP TABLE IF EXISTS {table} CASCADE")
            for (schema,) in connection.query(
                "SELECT quote_ident(nspname) FROM pg_namespace"
                " WHERE nspname !~ '^(pg_|information_schema$|citus$|citus_internal$|columnar)'"
            ):
                connection.query(f"DROP SCHEMA {schema} CASCADE")
            connection.query("CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC")
