package dev.slipway.common.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.testkit.PgBouncer;
import dev.slipway.testkit.throwaway.ThrowawayPostgres;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Tuple;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The migrations and the pool, on PostgreSQL itself and behind PgBouncer. */
@Timeout(180)
class DatabaseTest {
  private static final int SESSIONS = 4;
  private static final String PREPARED =
      "select count(*)::text from pg_prepared_statements where $1::int is not null";

  @AutoClose private static final ThrowawayPostgres POSTGRES = ThrowawayPostgres.start();
  private static final Vertx VERTX = Vertx.vertx();

  private record Login(String url, String user, String password)
      implements ServiceConfig.DatabaseConfig {}

  @AfterAll
  static void stop() {
    var unused = VERTX.close();
  }

  @Test
  void behindPgBouncerNothingOutlastsItsTransaction(@TempDir Path folder) throws Exception {
    try (PgBouncer pooler =
        PgBouncer.start(folder, POSTGRES.url(), POSTGRES.user(), POSTGRES.password())
            .orElseGet(() -> abort("pgbouncer is not on PATH"))) {
      Pool pool = poolAt(pooler.url());
      // With several sessions open, no two transactions in a row get the same one.
      inEachSession(pool, "select pg_sleep(0.2)::text where $1::int is not null");

      for (String schema : List.of("first", "second", "first")) {
        Migrations.run(loginAt(pooler.url()), schema);
      }

      assertThat(
              inEachSession(
                  pool,
                  "select string_agg(schemaname, ' ' order by schemaname) from pg_tables where tablename = 'outbox' and schemaname <> 'changed' and $1::int is not null"))
          .containsOnly("first second");
      assertThat(
              inEachSession(
                  pool,
                  "select current_setting('search_path') || count(*) from pg_locks where locktype = 'advisory' and $1::int is not null"))
          .containsOnly("\"$user\", public0");
      assertThat(inEachSession(pool, PREPARED)).containsOnly("0");
    }
  }

  @Test
  void withNoPoolerStatementsAreKept() throws Exception {
    assertThat(inEachSession(poolAt(POSTGRES.url()), PREPARED)).containsOnly("1");
  }

  @Test
  void aSchemaThatOtherMigrationsMadeIsNamedWithTheOneThatDiffers() throws Exception {
    Migrations.run(loginAt(POSTGRES.url()), "changed");
    inEachSession(
        poolAt(POSTGRES.url()),
        "update changed.chassis_migrations set checksum = $1 where version = '2' returning version");

    assertThatThrownBy(() -> Migrations.run(loginAt(POSTGRES.url()), "changed"))
        .isInstanceOf(WrongDatabase.class)
        .hasMessageContainingAll("the schema changed", "checksum mismatch for migration version 2");
  }

  private static Login loginAt(String url) {
    return new Login(url, POSTGRES.user(), POSTGRES.password());
  }

  private static Pool poolAt(String url) {
    return ConnectionPool.open(
        VERTX,
        new PoolOptions().setMaxSize(SESSIONS),
        PgConnectOptions.fromUri(url)
            .setUser(POSTGRES.user())
            .setPassword(POSTGRES.password())
            .setCachePreparedStatements(true));
  }

  /** Runs the statement in more transactions than there are sessions, with a number as $1. */
  private static List<String> inEachSession(Pool pool, String sql) throws Exception {
    List<Future<String>> answers =
        IntStream.range(0, 3 * SESSIONS)
            .mapToObj(
                n ->
                    pool.withTransaction(open -> open.preparedQuery(sql).execute(Tuple.of(n)))
                        .map(rows -> rows.iterator().next().getString(0)))
            .toList();
    Future.all(answers).toCompletionStage().toCompletableFuture().get(1, TimeUnit.MINUTES);
    return answers.stream().map(Future::result).toList();
  }
}
