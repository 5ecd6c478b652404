package dev.slipway.common.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.servers.ServerIdentity;
import dev.slipway.testkit.throwaway.ThrowawayPostgres;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Both drivers against a server that wants TLS. Its certificate does not name localhost. */
class DatabaseTlsTest {
  private static final String IS_ENCRYPTED =
      "select ssl from pg_stat_ssl where pid = pg_backend_pid()";

  @TempDir static Path folder;
  private static ThrowawayPostgres postgres;
  private static Vertx vertx;

  @BeforeAll
  static void start() throws IOException {
    ServerIdentity identity = ServerIdentity.generate();
    Files.writeString(folder.resolve("own.crt"), identity.authorityPem());
    Files.writeString(folder.resolve("other.crt"), ServerIdentity.generate().authorityPem());
    postgres = ThrowawayPostgres.startWithTls(identity);
    vertx = Vertx.vertx();
  }

  @AfterAll
  static void stop() {
    var unused = vertx.close();
    postgres.close();
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, sslmode=verify-full&sslrootcert=DIR/own.crt",
    "127.0.0.1, sslrootcert=DIR/own.crt",
    "localhost, sslmode=verify-ca&sslrootcert=DIR/own.crt",
    "localhost, sslmode=require"
  })
  void connectsWithTls(String host, String query) throws Exception {
    assertThat(jdbcIsEncrypted(url(host, query))).isTrue();
    assertThat(reactiveIsEncrypted(url(host, query))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, sslmode=verify-full&sslrootcert=DIR/other.crt, CertPath",
    "127.0.0.1, sslmode=require&sslrootcert=DIR/other.crt, CertPath",
    "127.0.0.1, sslmode=verify-full, CertPath",
    "localhost, sslrootcert=DIR/own.crt, localhost",
    "127.0.0.1, sslmode=disable, pg_hba.conf"
  })
  void connectsToNoServerThatFailsItsChecks(String host, String query, String cause) {
    assertThatThrownBy(() -> jdbcIsEncrypted(url(host, query))).hasStackTraceContaining(cause);
    assertThatThrownBy(() -> reactiveIsEncrypted(url(host, query)))
        .hasMessageFindingMatch("SSL handshake failed|no encryption");
  }

  @ParameterizedTest
  @CsvSource({
    "sslmode=prefer, sslmode must be one of",
    "sslMode=require, [sslMode] is not supported",
    "ssl=true, [ssl] is not supported",
    "sslrootcert=DIR/none.crt, none.crt",
  })
  void refusesWhatItWouldNotHonour(String query, String fault) {
    assertThatThrownBy(() -> DatabaseTls.of(url("127.0.0.1", query)))
        .hasMessageStartingWith("SLIPWAY_DATABASE_URL: ")
        .hasMessageContaining(fault);
  }

  private static String url(String host, String query) {
    return postgres.url().replace("127.0.0.1", host)
        + "?"
        + query.replace("DIR", folder.toString());
  }

  private static boolean jdbcIsEncrypted(String url) throws SQLException {
    PGSimpleDataSource server = new PGSimpleDataSource();
    server.setUrl("jdbc:" + url);
    DatabaseTls.of(url).applyTo(server);
    try (var connection = server.getConnection(postgres.user(), postgres.password());
        var statement = connection.createStatement();
        var rows = statement.executeQuery(IS_ENCRYPTED)) {
      return rows.next() && rows.getBoolean(1);
    }
  }

  private static boolean reactiveIsEncrypted(String url) throws Exception {
    var options =
        PgConnectOptions.fromUri(url).setUser(postgres.user()).setPassword(postgres.password());
    Pool pool = ConnectionPool.open(vertx, new PoolOptions(), DatabaseTls.of(url).applyTo(options));
    return pool.query(IS_ENCRYPTED)
        .execute()
        .eventually(() -> pool.close())
        .map(rows -> rows.iterator().next().getBoolean(0))
        .toCompletionStage()
        .toCompletableFuture()
        .get(1, TimeUnit.MINUTES);
  }
}
