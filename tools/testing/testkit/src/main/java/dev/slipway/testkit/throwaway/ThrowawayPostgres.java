package dev.slipway.testkit.throwaway;

import dev.slipway.servers.FreePorts;
import dev.slipway.servers.ServerIdentity;
import dev.slipway.servers.postgres.PostgresServer;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.util.Optional;
import java.util.UUID;

/** A PostgreSQL for a test, with an empty database whose owner may create more. */
public final class ThrowawayPostgres extends ThrowawayServer {
  private final PostgresServer server;

  private ThrowawayPostgres(ThrowawayFolder folder, PostgresServer server) {
    super(folder, server);
    this.server = server;
  }

  /** Returns once the server takes logins. */
  public static ThrowawayPostgres start() {
    return start(Optional.empty());
  }

  /** A server that takes no login without TLS. */
  public static ThrowawayPostgres startWithTls(ServerIdentity identity) {
    return start(Optional.of(identity));
  }

  private static ThrowawayPostgres start(Optional<ServerIdentity> tls) {
    // Found first, so that a slow download does not count against the start.
    Toolchain.standard().find(Tool.POSTGRES);
    ThrowawayFolder folder = new ThrowawayFolder();
    var server =
        new PostgresServer(
            Toolchain.standard(),
            folder.path().resolve("postgres"),
            FreePorts.next(),
            UUID.randomUUID().toString(),
            /* durable= */ false,
            tls);
    return started(folder, new ThrowawayPostgres(folder, server));
  }

  /** The address in the form {@code postgresql://127.0.0.1:PORT/slipway}. */
  public String url() {
    return server.url();
  }

  public String jdbcUrl() {
    return "jdbc:" + url();
  }

  /** The owner of the database. */
  public String user() {
    return PostgresServer.USER;
  }

  public String password() {
    return server.password();
  }
}
