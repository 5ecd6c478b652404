package dev.slipway.servers.kubernetes;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.ShortCommand;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;

/** One etcd member. It opens no port: its sockets lie in a folder that only its user can enter. */
public record Etcd(Toolchain toolchain, Path folder) implements Server {
  // etcd wants HOST:PORT even here. The paths are relative, as a socket's may have only 107 bytes.
  private static final String CLIENT_SOCKET = "etcd.sock:0";
  static final String CLIENT_URL = "unix://" + CLIENT_SOCKET;
  private static final String PEER_URL = "unix://etcd-peer.sock:0";

  @Override
  public String name() {
    return "etcd";
  }

  @Override
  public Launch launch() {
    ComponentFlags flags =
        new ComponentFlags()
            .set("name", "local")
            .set("data-dir", "etcd")
            .set("listen-client-urls", CLIENT_URL)
            .set("advertise-client-urls", CLIENT_URL)
            .set("listen-peer-urls", PEER_URL)
            .set("initial-advertise-peer-urls", PEER_URL)
            .set("initial-cluster", "local=" + PEER_URL)
            .set("enable-grpc-gateway", false)
            // A lone member still waits out an election before it leads.
            .set("heartbeat-interval", 50)
            .set("election-timeout", 250)
            .set("snapshot-count", 10_000)
            .set("logger", "zap")
            .set("log-level", "warn");
    return Launch.of(flags.command(toolchain.find(Tool.ETCD)), folder);
  }

  @Override
  public void prepare(ProcessFolder processes) {
    try {
      Files.setPosixFilePermissions(
          PrivateFiles.createFolder(folder), PosixFilePermissions.fromString("rwx------"));
    } catch (IOException e) {
      throw new ServerException("Cannot make " + folder + " private", e);
    }
    PrivateFiles.delete(folder.resolve(CLIENT_SOCKET));
  }

  /** Writes a snapshot of the running member. */
  public void saveSnapshot(Path file) {
    run(companion("etcdctl"), "snapshot", "save", file.toString(), "--endpoints=" + CLIENT_URL);
  }

  /** Makes the data of a member that has never run from a snapshot. */
  public void restoreSnapshot(Path file) {
    PrivateFiles.createFolder(folder);
    // Since etcd 3.6, only etcdutl can.
    Path program = Files.exists(companion("etcdutl")) ? companion("etcdutl") : companion("etcdctl");
    run(
        program,
        "snapshot",
        "restore",
        file.toString(),
        "--data-dir=etcd",
        "--name=local",
        "--initial-cluster=local=" + PEER_URL,
        "--initial-advertise-peer-urls=" + PEER_URL);
  }

  private Path companion(String program) {
    return toolchain.find(Tool.ETCD).resolveSibling(program);
  }

  private void run(Path program, String... arguments) {
    if (ShortCommand.output(
            Stream.concat(Stream.of(program.toString()), Stream.of(arguments)).toList(), folder)
        .isEmpty()) {
      throw new ServerException(program + " snapshot " + arguments[1] + " failed");
    }
  }

  /** Listening is enough for the API server to start; its own probe covers reads from etcd. */
  @Override
  public boolean answers() {
    return Files.exists(folder.resolve(CLIENT_SOCKET));
  }
}
