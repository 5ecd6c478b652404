package dev.slipway.common.store;

import dev.slipway.common.config.ServiceConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** Brings a service's schema up to date. Flyway needs JDBC, which is used here and nowhere else. */
final class Migrations {
  private Migrations() {}

  // One at a time: the services of one process would only queue for the same two cores and locks.
  static synchronized void run(ServiceConfig.DatabaseConfig config, String schema) {
    PGSimpleDataSource server = new PGSimpleDataSource();
    Properties given = Driver.parseURL("jdbc:" + config.url(), null);
    if (given == null) {
      throw new IllegalArgumentException("SLIPWAY_DATABASE_URL is not a PostgreSQL URL");
    }
    // setUrl would spell out every default, and Flyway's patterns take a second for so long a URL.
    Stream.of(PGProperty.values())
        .filter(property -> property.isPresent(given))
        .forEach(property -> server.setProperty(property, given.getProperty(property.getName())));
    DatabaseTls.of(config.url()).applyTo(server);
    server.setUser(config.user());
    server.setPassword(config.password());
    // A statement with a name would stay behind in a pooler's session.
    server.setPrepareThreshold(0);
    try (Connection connection = server.getConnection();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      // An instance that has waited for its turn must see what the one before it did.
      statement.execute("set transaction isolation level read committed");
      statement.execute("select pg_advisory_xact_lock(hashtext('migrate " + schema + "'))");
      migrate(connection, schema, "chassis");
      if (Migrations.class.getClassLoader().getResource("db/" + schema) != null) {
        migrate(connection, schema, schema);
      }
      // The sequence never lags the clock, so numbers that were used after a backup are not used
      // again after its restore.
      statement.execute(
          "select setval('%1$s.record_sequence', micros) from (select (extract(epoch from clock_timestamp()) * 1000000)::bigint as micros) now where micros > nextval('%1$s.record_sequence') + 1000000"
              .formatted(schema));
      statement.execute("reset search_path; reset role");
      connection.commit();
    } catch (FlywayValidateException e) {
      // Its first line says only that validation has failed.
      String fault = String.valueOf(e.getMessage()).lines().skip(1).findFirst().orElse("");
      throw new WrongDatabase(
          "the schema %s does not fit this release's migrations (%s); run the release that made it, or restore a backup"
              .formatted(schema, fault));
    } catch (SQLException e) {
      throw new IllegalStateException(String.valueOf(e.getMessage()), e);
    }
  }

  private static void migrate(Connection connection, String schema, String scripts) {
    Flyway.configure(Migrations.class.getClassLoader())
        .dataSource(new FlywayTransaction(connection))
        .schemas(schema)
        .table(scripts + "_migrations")
        .locations("classpath:db/" + scripts)
        .failOnMissingLocations(true)
        .baselineOnMigrate(true)
        .baselineVersion("0")
        .load()
        .migrate();
  }
}
