package dev.slipway.testkit;

import static org.awaitility.Awaitility.await;

import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.toolchain.SearchPath;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A PgBouncer in transaction mode, which hands each transaction to another session. */
public final class PgBouncer implements AutoCloseable {
  private static final String NAME = "pgbouncer";

  private final ProcessFolder processes;
  private final String url;

  private PgBouncer(ProcessFolder processes, String url) {
    this.processes = processes;
    this.url = url;
  }

  /** Starts one in front of the database at this URL. Empty if the program is not on PATH. */
  public static Optional<PgBouncer> start(Path folder, String url, String user, String password) {
    Optional<Path> program = SearchPath.of(System.getenv()).first(NAME);
    if (program.isEmpty()) {
      return Optional.empty();
    }
    URI server = URI.create(url);
    int port = FreePorts.next();
    PrivateFiles.write(folder.resolve("users"), "\"%s\" \"%s\"\n".formatted(user, password));
    PrivateFiles.write(
        folder.resolve("pgbouncer.ini"),
        """
        [databases]
        * = host=%s port=%d
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_type = scram-sha-256
        auth_file = users
        pool_mode = transaction
        server_round_robin = 1
        max_client_conn = 300
        ; It refuses to run as root.
        %s
        """
            .formatted(
                server.getHost(),
                server.getPort(),
                port,
                System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
    ProcessFolder processes = new ProcessFolder(folder);
    processes.start(NAME, Launch.of(List.of(program.get().toString(), "pgbouncer.ini"), folder));
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> processes.log(NAME).tail(20), log -> log.contains("process up"));
    return Optional.of(
        new PgBouncer(processes, "postgresql://127.0.0.1:" + port + server.getPath()));
  }

  /** The same database, through the pooler. */
  public String url() {
    return url;
  }

  @Override
  public void close() {
    processes.stop(NAME);
  }
}
