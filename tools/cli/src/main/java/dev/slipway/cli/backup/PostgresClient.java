package dev.slipway.cli.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.servers.postgres.PostgresServer;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Slipway's PostgreSQL database, through PostgreSQL's own programs. */
public final class PostgresClient {
  /**
   * Records the restore in a schema, with a sequence number above every record so far, which tells
   * the services to distrust older ones. It also clears approvals, since one may have been used
   * since the backup.
   */
  private static final String AFTER_RESTORE =
      """
      create table if not exists %1$s.last_restore (sequence bigint not null, settled boolean not null);
      delete from %1$s.last_restore;
      insert into %1$s.last_restore values ((extract(epoch from now()) * 1000000)::bigint, false);
      select setval('%1$s.record_sequence', greatest(sequence, nextval('%1$s.record_sequence'))) from %1$s.last_restore;
      update %1$s.resource_state set approved_digest = null;
      """;

  private final Path postgres;
  private final String url;
  private final Map<String, String> environment;

  private PostgresClient(Path postgres, String url, Map<String, String> environment) {
    this.postgres = postgres;
    this.url = url;
    this.environment = new HashMap<>(environment);
    this.environment.put("PGCLIENTENCODING", "UTF8");
    this.environment.putIfAbsent("PGCONNECT_TIMEOUT", "10");
  }

  /**
   * The database of {@code slipway up}. The user's PG variables are ignored, or they could redirect
   * it.
   */
  public static PostgresClient of(PostgresServer server) {
    return new PostgresClient(
        server.program(),
        server.url(),
        Map.of("PGUSER", PostgresServer.USER, "PGPASSWORD", server.password()));
  }

  /** The login is taken from the variables that the services use, or else from libpq's own. */
  public static PostgresClient at(String url, Map<String, String> variables, Toolchain tools) {
    String query = queryOf(url);
    Map<String, String> environment = new HashMap<>(variables);
    Map.of("SLIPWAY_DATABASE_USER", "PGUSER", "SLIPWAY_DATABASE_PASSWORD", "PGPASSWORD")
        .forEach(
            (ours, theirs) -> {
              if (!variables.getOrDefault(ours, "").isEmpty()) {
                environment.put(theirs, variables.get(ours));
              }
            });
    if (query.contains("sslrootcert=")) {
      // The same default as the services use. An sslmode in the URL overrides it.
      environment.put("PGSSLMODE", "verify-full");
    }
    // Only programs of the server's own major version are sure to both read and write it.
    String version =
        new PostgresClient(tools.find(Tool.POSTGRES), url, environment)
            .query("show server_version_num")
            .get(0);
    return new PostgresClient(
        tools.findPostgres(Integer.parseInt(version) / 10_000), url, environment);
  }

  /** Writes all services' schemas as of one instant, and returns their names. */
  List<String> dump(OutputStream out) throws IOException {
    List<String> schemas =
        query("select schemaname from pg_tables where tablename = 'chassis_migrations' order by 1");
    if (!has("gateway.installation") || count("gateway.installation") == 0) {
      throw new CommandFailure(
          "No Slipway has started on the database " + url + ", so there is nothing to back up.");
    }
    List<String> arguments = new ArrayList<>(List.of("--format=custom"));
    schemas.forEach(schema -> arguments.add("--schema=" + schema));
    // The outbox is stale by the time of a restore, and the services republish what topics lack.
    arguments.add("--exclude-table-data=*.outbox");
    connected("pg_dump").pipe(in -> {}, out, arguments.toArray(String[]::new));
    return schemas;
  }

  /** Hosts are left out: Slipway finds them by itself. */
  List<Desired> resources() {
    return !has("gateway.spec")
        ? List.of()
        : query("select body from gateway.spec where kind <> 'Host'").stream()
            .map(body -> Json.read(body, Desired.class))
            .toList();
  }

  /** A running service would overwrite the restored rows with what it has in memory. */
  void requireUnused() {
    int others =
        count(
            "pg_stat_activity where datname = current_database() and usename = current_user and backend_type = 'client backend' and pid <> pg_backend_pid()");
    if (others > 0) {
      throw new CommandFailure(
          "The database has %d other connections of this user. Stop every service of Slipway first."
              .formatted(others));
    }
  }

  /** Replaces these schemas in one transaction. */
  void restore(ByteSource dump, List<String> schemas) throws IOException {
    PipedProgram toSql =
        new PipedProgram(postgres.resolveSibling("pg_restore"), List.of(), environment);
    String before = "begin; drop schema if exists " + String.join(", ", schemas) + " cascade;\n";
    // Not --single-transaction, which would also commit a script that was cut short.
    String after =
        schemas.stream()
            .map(schema -> AFTER_RESTORE.formatted(schema))
            .collect(joining("", "\n", "commit;\n"));
    psql()
        .pipe(
            script -> {
              script.write(before.getBytes(UTF_8));
              toSql.pipe(
                  dump, script, "--no-owner", "--no-privileges", "--no-tablespaces", "--file=-");
              script.write(after.getBytes(UTF_8));
            },
            OutputStream.nullOutputStream(),
            "--file=-");
  }

  private boolean has(String table) {
    return query("select to_regclass('" + table + "') is not null").contains("t");
  }

  private int count(String rows) {
    return Integer.parseInt(query("select count(*) from " + rows).get(0));
  }

  private List<String> query(String sql) {
    return psql().run("--tuples-only", "--no-align", "--command=" + sql).lines().toList();
  }

  private PipedProgram psql() {
    return connected("psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1");
  }

  private PipedProgram connected(String program, String... options) {
    List<String> all = new ArrayList<>(List.of("--no-password", "--dbname=" + url));
    all.addAll(List.of(options));
    return new PipedProgram(postgres.resolveSibling(program), all, environment);
  }

  private static String queryOf(String url) {
    try {
      URI parsed = new URI(url);
      String query = parsed.getQuery() == null ? "" : parsed.getQuery();
      String authority = parsed.getAuthority();
      if (query.contains("password=") || (authority != null && authority.matches(".*:.*@.*"))) {
        throw new CommandFailure(
            "--database: leave the password out, since others can read a command line; set SLIPWAY_DATABASE_PASSWORD");
      }
      if ("postgresql".equals(parsed.getScheme())
          && authority != null
          && parsed.getPath().length() > 1) {
        return query;
      }
    } catch (URISyntaxException e) {
      // It is refused below, and not quoted, since it may hold a password.
    }
    throw new CommandFailure("--database: write it as postgresql://HOST:PORT/DATABASE");
  }
}
