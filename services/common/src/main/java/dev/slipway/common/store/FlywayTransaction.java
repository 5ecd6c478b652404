package dev.slipway.common.store;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Set;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Keeps all that Flyway does within one open transaction. Flyway counts on settings of its session,
 * such as the search path, and behind a pooler a session lasts only as long as a transaction.
 */
@SuppressWarnings("serial")
final class FlywayTransaction extends PGSimpleDataSource {
  private static final Set<String> LEFT_TO_THE_OWNER =
      Set.of("setAutoCommit", "commit", "rollback", "close");

  private final transient Connection connection;

  /** The caller commits the connection, or closes it without a commit if Flyway fails. */
  FlywayTransaction(Connection connection) {
    this.connection = connection;
  }

  @Override
  public Connection getConnection() {
    return (Connection)
        Proxy.newProxyInstance(
            FlywayTransaction.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              try {
                return LEFT_TO_THE_OWNER.contains(method.getName())
                    ? null
                    : method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
