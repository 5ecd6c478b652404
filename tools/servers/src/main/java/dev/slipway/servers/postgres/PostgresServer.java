package dev.slipway.servers.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Probes;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.ServerIdentity;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.StopPolicy;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A PostgreSQL with one database, whose owner logs in by password. That user may create more
 * databases but is no superuser, so SQL cannot reach the machine's files.
 *
 * @param password set when the data folder is made
 * @param durable false skips every flush to disk, for data that is thrown away
 * @param tls if given when the data folder is made, no login is taken without TLS
 */
public record PostgresServer(
    Toolchain toolchain,
    Path folder,
    int port,
    String password,
    boolean durable,
    Optional<ServerIdentity> tls)
    implements Server {
  public static final String USER = "slipway";
  public static final String DATABASE = "slipway";

  private static final String SET_UP = "postgres-setup";
  private static final Duration SET_UP_LIMIT = Duration.ofMinutes(3);
  private static final String TLS_FILE = "tls.pem";
  private static final String LOGIN_NOT_ALLOWED = "C28000";
  private static final int PROTOCOL_3 = 3 << 16;

  public PostgresServer {
    folder = folder.toAbsolutePath();
    if (!password.matches("[ -~]+")) {
      throw new IllegalArgumentException("The password must be one line of printable ASCII");
    }
  }

  /** The address in the form {@code postgresql://127.0.0.1:PORT/slipway}. */
  public String url() {
    return "postgresql://127.0.0.1:" + port + "/" + DATABASE;
  }

  /** The {@code postgres} program: of the data folder's major version, once there is one. */
  public Path program() {
    return firstNumber(data().resolve("PG_VERSION"))
        .map(toolchain::findPostgres)
        .orElseGet(() -> toolchain.find(Tool.POSTGRES));
  }

  @Override
  public String name() {
    return "postgres";
  }

  @Override
  public Launch launch() {
    List<String> command = new ArrayList<>(List.of(program().toString(), "-D", data().toString()));
    for (String setting :
        List.of(
            "listen_addresses=127.0.0.1",
            "port=" + port,
            "unix_socket_directories=",
            "max_connections=200",
            "shared_buffers=64MB",
            // Containers give /dev/shm little room, and a killed server would leave files in it.
            "dynamic_shared_memory_type=mmap",
            "log_checkpoints=off",
            "fsync=" + durable)) {
      command.addAll(List.of("-c", setting));
    }
    if (tls.isPresent()) {
      for (String setting :
          List.of("ssl=on", "ssl_cert_file=" + TLS_FILE, "ssl_key_file=" + TLS_FILE)) {
        command.addAll(List.of("-c", setting));
      }
    }
    // SIGTERM would wait for every client to leave.
    return Launch.of(account().command(command), folder)
        .withStop(new StopPolicy(StopPolicy.Signal.INT, Duration.ofSeconds(20)));
  }

  @Override
  public void prepare(ProcessFolder processes) {
    PostgresAccount account = account();
    processes.stop(SET_UP);
    account.takeOver(folder);
    if (!Files.exists(data())) {
      initialize(processes, account);
    }
    tls.ifPresent(
        identity -> account.takeOver(PrivateFiles.write(data().resolve(TLS_FILE), identity.pem())));
    // PostgreSQL takes any process with the recorded pid, even a zombie, for a running server.
    Path lock = data().resolve("postmaster.pid");
    if (firstNumber(lock)
        .flatMap(ProcessId::of)
        .filter(process -> process.programName().equals("postgres"))
        .isEmpty()) {
      PrivateFiles.delete(lock);
    }
  }

  /** Begins a login. A server that still recovers answers with an error, not a challenge. */
  @Override
  public boolean answers() {
    byte[] parameters = ("user\0" + USER + "\0database\0" + DATABASE + "\0\0").getBytes(US_ASCII);
    ByteBuffer request = ByteBuffer.allocate(8 + parameters.length);
    request.putInt(request.capacity()).putInt(PROTOCOL_3).put(parameters);
    if (tls.isPresent()) {
      // The refusal of a login in the clear comes only once the recovery is over.
      return new String(Probes.exchange(port, request.array(), 64), US_ASCII)
          .contains(LOGIN_NOT_ALLOWED);
    }
    // The whole challenge is read, or closing would reset the connection and fill the log.
    byte[] answer = Probes.exchange(port, request.array(), 24);
    return answer.length > 0 && answer[0] == 'R';
  }

  @Override
  public String toString() {
    return "PostgresServer[" + url() + "]";
  }

  /** Works in another folder and renames it, so that half a database is never opened. */
  private void initialize(ProcessFolder processes, PostgresAccount account) {
    Path draft = folder.resolve("data.new");
    PrivateFiles.delete(draft);
    List<String> initdb =
        new ArrayList<>(
            List.of(
                program().resolveSibling("initdb").toString(),
                "--pgdata=" + draft,
                "--username=postgres",
                "--auth=reject",
                "--encoding=UTF8",
                "--locale=C"));
    if (!durable) {
      initdb.add("--no-sync");
    }
    processes.run(SET_UP, Launch.of(account.command(initdb), folder), "", SET_UP_LIMIT);

    List<String> singleUser =
        List.of(
            program().toString(),
            "--single",
            "-D",
            draft.toString(),
            "-c",
            "fsync=" + durable,
            "-c",
            "exit_on_error=on",
            "-c",
            "log_min_error_statement=panic",
            "postgres");
    String statements =
        """
        CREATE ROLE %1$s LOGIN CREATEDB PASSWORD '%3$s'
        CREATE DATABASE %2$s OWNER %1$s
        """
            .formatted(USER, DATABASE, password.replace("'", "''"));
    processes.run(SET_UP, Launch.of(account.command(singleUser), folder), statements, SET_UP_LIMIT);

    account.takeOver(
        PrivateFiles.writeDurably(
            draft.resolve("pg_hba.conf"),
            "%s all %s 127.0.0.0/8 scram-sha-256\n"
                .formatted(tls.isPresent() ? "hostssl" : "host", USER)));
    try {
      Files.move(draft, data(), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new ServerException("Cannot rename " + draft, e);
    }
  }

  private PostgresAccount account() {
    return PostgresAccount.choose(program(), PrivateFiles.createFolder(folder));
  }

  private Path data() {
    return folder.resolve("data");
  }

  private static Optional<Integer> firstNumber(Path file) {
    return PrivateFiles.read(file)
        .flatMap(text -> text.lines().findFirst())
        .filter(line -> line.matches("\\d{1,9}"))
        .map(Integer::valueOf);
  }
}
