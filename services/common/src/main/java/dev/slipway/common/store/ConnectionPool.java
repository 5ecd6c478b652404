package dev.slipway.common.store;

import dev.slipway.common.config.ServiceConfig;
import io.quarkus.reactive.pg.client.PgPoolCreator;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgBuilder;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.SqlConnectOptions;
import jakarta.inject.Singleton;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Makes Hibernate's connections as Quarkus would, with the TLS that the URL asks for, and with
 * nothing that outlasts a transaction if they lead to a pooler such as PgBouncer.
 */
@Singleton
class ConnectionPool implements PgPoolCreator {
  private final DatabaseTls tls;

  ConnectionPool(ServiceConfig config) {
    this.tls = DatabaseTls.of(config.database().url());
  }

  @Override
  public Pool create(Input input) {
    return open(
        input.vertx(), input.poolOptions(), tls.applyTo(input.pgConnectOptionsList().get(0)));
  }

  static Pool open(Vertx vertx, PoolOptions size, PgConnectOptions server) {
    // PgBouncer refuses it, and since PostgreSQL 12 the default loses no digit either.
    server.getProperties().remove("extra_float_digits");
    AtomicReference<SqlConnectOptions> known = new AtomicReference<>();
    return PgBuilder.pool()
        .using(vertx)
        .with(size)
        .connectingTo(
            () ->
                known.get() != null
                    ? Future.succeededFuture(known.get())
                    : configured(vertx, server).onSuccess(known::set))
        .build();
  }

  /** A statement that is kept has a name, which only one session of the server knows. */
  private static Future<SqlConnectOptions> configured(Vertx vertx, PgConnectOptions server) {
    return PgConnection.connect(vertx, server)
        .compose(connection -> isDirect(connection).eventually(() -> connection.close()))
        .map(
            direct ->
                direct ? server : new PgConnectOptions(server).setCachePreparedStatements(false));
  }

  /** A pooler greets its client with a process id of its own making. */
  private static Future<Boolean> isDirect(PgConnection connection) {
    return connection
        .query("select pg_backend_pid()")
        .execute()
        .map(rows -> rows.iterator().next().getInteger(0) == connection.processId());
  }
}
