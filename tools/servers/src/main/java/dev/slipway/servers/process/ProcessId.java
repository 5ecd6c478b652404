package dev.slipway.servers.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.slipway.servers.ServerException;
import dev.slipway.servers.Waiting;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One process, told apart from any other that gets its pid later.
 *
 * @param started the kernel's boot id and the clock tick of the start; unlike a time of day, these
 *     do not move when the clock is set
 */
public record ProcessId(long pid, String started) {
  private static final String BOOT = readProc("sys/kernel/random/boot_id").orElse("").strip();
  private static final Duration KILL_LIMIT = Duration.ofSeconds(30);

  // Positions in /proc/PID/stat, counted from the field after the program's name.
  private static final int STATE = 0;
  private static final int THREADS = 17;
  private static final int START_TICK = 19;

  /** The process that runs under this pid now. */
  public static Optional<ProcessId> of(long pid) {
    return readProc(pid + "/stat")
        .map(stat -> stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1))
        .filter(fields -> fields.length > START_TICK && !hasEnded(fields))
        .map(fields -> new ProcessId(pid, BOOT + "/" + fields[START_TICK]));
  }

  public static ProcessId current() {
    return of(ProcessHandle.current().pid())
        .orElseThrow(() -> new ServerException("Cannot read /proc; Slipway needs Linux"));
  }

  /** Every other process whose environment at its start held the given variable and ASCII value. */
  public static List<ProcessId> withVariable(String name, String value) {
    String entry = "\0" + name + "=" + value + "\0";
    return ProcessHandle.allProcesses()
        .filter(handle -> !handle.equals(ProcessHandle.current()))
        .flatMap(handle -> of(handle.pid()).stream())
        .filter(id -> ("\0" + readProc(id.pid + "/environ").orElse("")).contains(entry))
        .toList();
  }

  /** Says whether this very process still runs. */
  public boolean isAlive() {
    return of(pid).filter(this::equals).isPresent();
  }

  /** The name of the program that the process runs, cut to 15 characters. */
  public String programName() {
    return readProc(pid + "/comm").orElse("").strip();
  }

  /** Asks the process to stop, kills it if it does not, and then kills what it left behind. */
  public void stop(StopPolicy policy) {
    List<ProcessId> descendants =
        handle().stream()
            .flatMap(ProcessHandle::descendants)
            .flatMap(descendant -> of(descendant.pid()).stream())
            .toList();
    handle().ifPresent(handle -> signal(handle, policy.signal()));
    Waiting.until(policy.grace(), () -> !isAlive());
    kill();
    descendants.forEach(ProcessId::kill);
  }

  /** Kills this process alone, and returns once it has ended. */
  public void kill() {
    handle().ifPresent(ProcessHandle::destroyForcibly);
    if (!Waiting.until(KILL_LIMIT, () -> !isAlive())) {
      throw new ServerException("Process " + pid + " (" + programName() + ") cannot be killed");
    }
  }

  private Optional<ProcessHandle> handle() {
    return ProcessHandle.of(pid).filter(unused -> isAlive());
  }

  private static void signal(ProcessHandle handle, StopPolicy.Signal signal) {
    if (signal == StopPolicy.Signal.TERM) {
      handle.destroy();
      return;
    }
    try {
      // Java itself can send only TERM and KILL.
      new ProcessBuilder("/bin/sh", "-c", "kill -" + signal + " " + handle.pid()).start();
    } catch (IOException e) {
      handle.destroy();
    }
  }

  /** A zombie has ended, once its other threads have too: until then they hold its ports. */
  private static boolean hasEnded(String[] stat) {
    return "ZX".contains(stat[STATE]) && Integer.parseInt(stat[THREADS]) <= 1;
  }

  /** Reads through a stream, which unlike a channel does not fail in an interrupted thread. */
  private static Optional<String> readProc(String path) {
    try (InputStream in = new FileInputStream("/proc/" + path)) {
      return Optional.of(new String(in.readAllBytes(), ISO_8859_1));
    } catch (IOException goneOrNotOurs) {
      return Optional.empty();
    }
  }
}
