from typing import Any

import psycopg
from django_tenants.postgresql_backend import base


class DatabaseWrapper(base.DatabaseWrapper):
    """Replaces the whole pool at the first dead connection, since a restart of PostgreSQL ends them all.

    CONN_HEALTH_CHECKS would find them one at a time, and sleep twice as long after each.
    """

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection[Any]:
        connection = super().get_new_connection(conn_params)
        if self.pool:
            schemas = self._get_cursor_search_paths()
            try:
                connection.autocommit = True  # It is off on one that was given back in mid-transaction.
                # The first statement would have to set this anyway.
                connection.execute(f"SET search_path = {','.join(map(base.quote_schema_name, schemas))}")
            except psycopg.OperationalError:
                self.pool.putconn(connection)
                self.pool.drain()
                return super().get_new_connection(conn_params)
            self.search_path_set_schemas = schemas
        return connection
