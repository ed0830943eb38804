from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django_tenants.postgresql_backend import base
from psycopg_pool import ConnectionPool

Connection = psycopg.Connection[Any]

# PostgreSQL reads an organization's catalogue anew for each connection, and never lets go of the 0.8 MB that it takes.
MOST_SCHEMAS_A_CONNECTION = 250
schemas_served: WeakKeyDictionary[Connection, set[str]] = WeakKeyDictionary()


class DatabaseWrapper(base.DatabaseWrapper):
    """Keeps an organization to few of the pool's connections, and a connection to a bounded number of organizations."""

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        if not self.pool:
            return super().get_new_connection(conn_params)
        put_best_first(self.pool, self.schema_name)
        connection = super().get_new_connection(conn_params)
        schemas = self._get_cursor_search_paths()
        try:
            connection.autocommit = True  # It is off on one that was given back in mid-transaction.
            # The first statement would have to set this anyway.
            connection.execute(f"SET search_path = {','.join(map(base.quote_schema_name, schemas))}")
        except psycopg.OperationalError:
            # A restart of PostgreSQL ends them all. CONN_HEALTH_CHECKS would find them one at a time, ever more slowly.
            self.pool.putconn(connection)
            self.pool.drain()
            return super().get_new_connection(conn_params)
        self.search_path_set_schemas = schemas
        served = schemas_served.setdefault(connection, set())
        served.add(self.schema_name)
        if len(served) > MOST_SCHEMAS_A_CONNECTION:
            connection._expire_at = 0  # The pool replaces it when it comes back.
        return connection


def put_best_first(pool: ConnectionPool[Connection], schema: str) -> None:
    """Of the idle connections, the last used that knows this schema, or else the one that knows the fewest."""

    def burden(connection: Connection) -> int:
        served = schemas_served.get(connection, ())
        return -1 if schema in served else len(served)

    with pool._lock:  # It has no public way to choose.
        if idle := pool._pool:
            best = min(reversed(idle), key=burden)
            idle.remove(best)
            idle.appendleft(best)
