"""A PostgreSQL role with few rights, for one test."""

import os
from contextlib import contextmanager


@contextmanager
def logged_on_with(work, *grants):
    """Jobs log on as a new role that has only these grants, such as "SELECT ON t"."""
    role = f"loader_{os.getpid()}"
    work.query(f"CREATE ROLE {role} LOGIN")
    try:
        for grant in grants:
            work.query(f"GRANT {grant} TO {role}")
        work.env["LONGSHORE_TARGET"] = work.target.replace("//postgres@", f"//{role}@")
        yield role
    finally:
        work.query(f"DROP OWNED BY {role}")
        work.query(f"DROP ROLE {role}")
