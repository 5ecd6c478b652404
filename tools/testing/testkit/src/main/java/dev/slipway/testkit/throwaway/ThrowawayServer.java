package dev.slipway.testkit.throwaway;

import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.SupervisedServer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A server of one process, which a test can also stop and bring back with its data. */
public abstract sealed class ThrowawayServer implements AutoCloseable
    permits ThrowawayKafka, ThrowawayPostgres, ThrowawayPrometheus {
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  private final ThrowawayFolder folder;
  private final ProcessFolder processes;
  private final Server server;
  private @Nullable SupervisedServer running;

  ThrowawayServer(ThrowawayFolder folder, Server server) {
    this.folder = folder;
    this.processes = new ProcessFolder(folder.path());
    this.server = server;
  }

  static <T extends ThrowawayServer> T started(ThrowawayFolder folder, T server) {
    folder.onClose(server::stop);
    return folder.starting(
        () -> {
          server.resume();
          return server;
        });
  }

  /** Stops the server in good order, and keeps its data and port. */
  public final synchronized void stop() {
    if (running != null) {
      running.close();
      running = null;
    }
  }

  /** Starts the server unless it runs, and returns once it answers. */
  public final void resume() {
    SupervisedServer current;
    synchronized (this) {
      if (running == null) {
        running = SupervisedServer.start(processes, server);
      }
      current = running;
    }
    current.awaitReady(START_LIMIT);
  }

  /** Stops the server and deletes its data. */
  @Override
  public final void close() {
    folder.close();
  }
}
