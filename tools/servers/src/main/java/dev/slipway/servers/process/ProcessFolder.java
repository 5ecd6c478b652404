package dev.slipway.servers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.Waiting;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Named processes, each with a pid file ("record") at {@code run/NAME.pid} and a log at {@code
 * logs/NAME.log}. One process at a time may start things in a folder.
 */
public record ProcessFolder(Path root) {
  private static final String RECORD_SUFFIX = ".pid";

  /**
   * The program starts only once a line arrives, which is sent after the record is written. A
   * parent that dies in between closes the pipe instead, so no process ever runs unrecorded.
   */
  private static final List<String> GATE =
      List.of("/bin/sh", "-c", "read -r _ && exec \"$@\"", "slipway");

  public ProcessFolder {
    root = root.toAbsolutePath();
  }

  /** The log of the given name, whether it exists or not. */
  public LogFile log(String name) {
    return new LogFile(root.resolve("logs").resolve(name + ".log"));
  }

  /** The process of the given name, if it runs. */
  public Optional<ProcessId> find(String name) {
    return running(name).map(ProcessRecord::id);
  }

  /** The names that have a record, whether their process runs or not. */
  public List<String> names() {
    return PrivateFiles.list(root.resolve("run")).stream()
        .map(file -> file.getFileName().toString())
        .filter(file -> file.endsWith(RECORD_SUFFIX))
        .map(file -> file.substring(0, file.length() - RECORD_SUFFIX.length()))
        .toList();
  }

  /** The process of the given name, if it runs and was started in just this way. */
  public Optional<ChildProcess> adopt(String name, Launch launch) {
    return running(name)
        .filter(record -> record.fingerprint().equals(launch.fingerprint()))
        .map(record -> new ChildProcess(record.id(), null));
  }

  /** Starts a process, after stopping any that has the name. */
  public ChildProcess start(String name, Launch launch) {
    return start(name, launch, "");
  }

  private ChildProcess start(String name, Launch launch, String input) {
    stop(name);
    PrivateFiles.createFolder(root.resolve("run"));
    PrivateFiles.createFolder(root.resolve("logs"));
    log(name).rotateIfLarge();
    List<String> command = new ArrayList<>(GATE);
    command.addAll(launch.command());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(PrivateFiles.createFolder(launch.workingFolder()).toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log(name).path().toFile()));
    launch.setEnvironmentOf(builder);
    try {
      Process process = builder.start();
      try (OutputStream gate = process.getOutputStream()) {
        ProcessId id =
            ProcessId.of(process.pid())
                .orElseThrow(() -> new ServerException(name + " ended before it could start"));
        new ProcessRecord(id, launch.stop(), launch.fingerprint()).write(recordFile(name));
        gate.write(("\n" + input).getBytes(UTF_8));
        return new ChildProcess(id, process);
      }
    } catch (IOException e) {
      throw new ServerException("Cannot start " + name, e);
    }
  }

  /** Runs a program to its end with a short input, and fails unless it exits with 0. */
  public void run(String name, Launch launch, String input, Duration limit) {
    ChildProcess child = start(name, launch, input);
    try {
      if (!Waiting.until(limit, () -> !child.isAlive())) {
        throw new ServerException(
            name + " did not finish within " + limit.toSeconds() + " s." + log(name).excerpt());
      }
    } finally {
      boolean interrupted = Thread.interrupted();
      stop(name);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    int status = child.exitStatus().orElseThrow();
    if (status != 0) {
      throw new ServerException(
          name + " failed with exit status " + status + "." + log(name).excerpt());
    }
  }

  /** Stops the process of the given name if it runs, and drops its record. */
  public void stop(String name) {
    running(name).ifPresent(record -> record.id().stop(record.stop()));
    PrivateFiles.delete(recordFile(name));
  }

  /** Stops all of this folder's processes side by side. */
  public void stopAll() {
    Waiting.forAll(names(), this::stop);
  }

  /** Stops the processes of every process folder at or below the given one. */
  public static void stopAllUnder(Path folder) {
    Waiting.forAll(under(folder), ProcessFolder::stopAll);
  }

  /** Every folder with records, at or below the given one. */
  public static List<ProcessFolder> under(Path folder) {
    List<ProcessFolder> found = new ArrayList<>();
    if (Files.isDirectory(folder.resolve("run"))) {
      found.add(new ProcessFolder(folder));
    }
    for (Path entry : PrivateFiles.list(folder)) {
      if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
        found.addAll(under(entry));
      }
    }
    return found;
  }

  private Optional<ProcessRecord> running(String name) {
    return ProcessRecord.read(recordFile(name)).filter(record -> record.id().isAlive());
  }

  private Path recordFile(String name) {
    return root.resolve("run").resolve(name + RECORD_SUFFIX);
  }
}
