package dev.slipway.testkit.throwaway;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** A temporary folder that goes, with its processes, when it is closed or the JVM exits. */
final class ThrowawayFolder implements AutoCloseable {
  private static final String PREFIX = "slipway-throwaway-";
  private static final String OWNER_FILE = "owner";

  private final Path path;
  private final Thread atExit = new Thread(this::discard, "throwaway");
  private volatile Runnable stopServer = () -> {};

  ThrowawayFolder() {
    try {
      path = Files.createTempDirectory(PREFIX);
    } catch (IOException e) {
      throw new ServerException("Cannot create a temporary folder", e);
    }
    ProcessId self = ProcessId.current();
    PrivateFiles.write(path.resolve(OWNER_FILE), self.pid() + "\n" + self.started() + "\n");
    Runtime.getRuntime().addShutdownHook(atExit);
    PrivateFiles.list(path.resolve("..").normalize()).stream()
        .filter(other -> other.getFileName().toString().startsWith(PREFIX))
        .forEach(this::discardIfAbandoned);
  }

  Path path() {
    return path;
  }

  /** Names what stops the server before the folder goes. */
  void onClose(Runnable stop) {
    stopServer = stop;
  }

  /** Runs a start, and cleans up if it fails. */
  <T> T starting(Supplier<T> start) {
    try {
      return start.get();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    discard();
    try {
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      // The hook runs as well, and finds nothing left to do.
    }
  }

  private synchronized void discard() {
    stopServer.run();
    discard(path);
  }

  private static void discard(Path folder) {
    new ProcessFolder(folder).stopAll();
    PrivateFiles.delete(folder);
  }

  /** A JVM that was killed ran no hook, so the next one of the same user cleans up after it. */
  private void discardIfAbandoned(Path other) {
    try {
      if (!Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
          || !Files.getOwner(other).equals(Files.getOwner(path))) {
        return;
      }
      List<String> owner = Files.readAllLines(other.resolve(OWNER_FILE));
      if (!new ProcessId(Long.parseLong(owner.get(0)), owner.get(1)).isAlive()) {
        discard(other);
      }
    } catch (IOException | RuntimeException e) {
      // Another JVM is making or removing that folder.
    }
  }
}
