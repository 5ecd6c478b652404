package dev.slipway.helm.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.process.Folders;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.ProcessLimits;
import dev.slipway.process.Program;
import dev.slipway.process.ProgramFailure;
import dev.slipway.process.ReadLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Starts helm as a child process and returns at once. A process has only files for its streams, so
 * it can finish its work if the service is killed.
 */
public final class Helm implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Helm.class);
  private static final int KILLED = 128 + 9;
  private static final Duration START_TIME_DRIFT = Duration.ofSeconds(2);
  private static final Duration LEFTOVER_AFTER = Duration.ofMinutes(1);
  private static final Duration END_KEPT_FOR = Duration.ofHours(1);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(2);

  /** How long past its timeout a process is killed. Normally its controller kills it sooner. */
  private static final Duration PAST_TIMEOUT = Duration.ofMinutes(1);

  private static final int MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

  private final Program program;
  private final Path home;
  private final Optional<String> instance;
  private final String host = hostName();
  private final Map<String, CompletableFuture<HelmProcessState>> children =
      new ConcurrentHashMap<>();
  private final Map<String, ProcessHandle> running = new ConcurrentHashMap<>();

  /**
   * Starts no process.
   *
   * @param instance a name that this service keeps across restarts
   */
  public Helm(String program, Path home, Optional<String> instance) {
    this.program = new Program("helm", program, ReadLimits.fromEnvironment(), MAX_OUTPUT_BYTES);
    this.home = home.toAbsolutePath();
    this.instance = instance;
  }

  /** For commands that the caller waits for, such as a download. */
  public Program program() {
    return program;
  }

  /** The parent of those commands' home folders. */
  public Path workFolder() {
    return home.resolve("work");
  }

  public Path chartFolder() {
    return home.resolve("charts");
  }

  /** Creates the identity of a process, which the caller stores before starting it. */
  public HelmProcess newProcess() {
    return new HelmProcess(UUID.randomUUID().toString(), host, instance.orElse(null), null, null);
  }

  /**
   * Starts a run, and calls {@code onEnd} when it is over. If helm cannot be started, that is a
   * failed run.
   */
  public HelmProcess start(
      HelmProcess stored,
      HelmCommand command,
      String kubeconfig,
      Redaction redaction,
      Runnable onEnd) {
    String id = stored.id();
    ProcessLimits run;
    try {
      run = spawn(command, kubeconfig, PrivateFolder.at(homeOf(id).path()));
    } catch (ProgramFailure e) {
      homeOf(id).close();
      String error = e.getMessage() + ". " + e.advice();
      follow(id, CompletableFuture.completedFuture(new HelmProcessState.Failed(error)), onEnd);
      return stored;
    }
    Process process = run.process();
    LOG.infof("Started %s as process %d", command, process.pid());
    running.put(id, process.toHandle());
    follow(id, process.onExit().thenApply(ended -> end(id, run, redaction)), onEnd);
    return stored
        .withPid(process.pid())
        .withProcessStart(process.info().startInstant().orElse(null));
  }

  /** The state of a process, also of one that was started before the service restarted. */
  public HelmProcessState stateOf(HelmProcess stored) {
    CompletableFuture<HelmProcessState> child = children.get(stored.id());
    if (child != null) {
      return child.getNow(new HelmProcessState.Running(true));
    }
    Optional<ProcessHandle> survivor = byPid(stored).or(() -> byCommandLine(stored.id()));
    if (survivor.isPresent()) {
      running.put(stored.id(), survivor.get());
      return new HelmProcessState.Running(false);
    }
    running.remove(stored.id());
    homeOf(stored.id()).close();
    boolean startedHere =
        stored.host().equals(host)
            || instance.filter(name -> name.equals(stored.instance())).isPresent();
    return startedHere ? new HelmProcessState.Vanished() : new HelmProcessState.StartedElsewhere();
  }

  /** Kills a run that {@link #stateOf} has just seen running. */
  public void kill(HelmProcess stored) {
    Optional.ofNullable(running.get(stored.id())).ifPresent(ProcessHandle::destroyForcibly);
  }

  /** Removes the folders of processes that ended while the service was down. */
  public void removeLeftovers() {
    if (Files.notExists(home.resolve("runs"))) {
      return;
    }
    // A young folder may belong to another instance that is about to start its process.
    long youngest = Instant.now().minus(LEFTOVER_AFTER).toEpochMilli();
    try (Stream<Path> folders = Files.list(home.resolve("runs"))) {
      folders
          .filter(folder -> folder.toFile().lastModified() < youngest)
          .filter(folder -> byCommandLine(folder.getFileName().toString()).isEmpty())
          .forEach(Folders::remove);
    } catch (IOException e) {
      LOG.warnf(
          "The folders of earlier runs of helm could not be listed: %s", ErrorMessages.describe(e));
    }
  }

  /** Stops every run. The next start of the service recovers their releases. */
  @Override
  public void close() {
    Set<String> ids = Set.copyOf(running.keySet());
    running.values().forEach(ProcessHandle::destroyForcibly);
    for (String id : ids) {
      CompletableFuture<HelmProcessState> child = children.get(id);
      if (child != null) {
        child
            .completeOnTimeout(
                new HelmProcessState.Vanished(), TIME_TO_STOP.toMillis(), TimeUnit.MILLISECONDS)
            .join();
      }
      homeOf(id).close();
    }
  }

  private ProcessLimits spawn(HelmCommand command, String kubeconfig, PrivateFolder folder) {
    Map<String, String> environment = new HashMap<>(Map.of("HELM_DRIVER", "secret"));
    if (command.objects() != null) {
      environment.putAll(PostRenderer.install(folder, command.objects()));
    }
    // The values go in a file. With a pipe, helm would deploy no values if the service died before
    // writing.
    return program.detach(
        folder,
        command.arguments(folder.write("kubeconfig", kubeconfig)),
        environment,
        command.values() == null ? new byte[0] : Json.textForYaml(command.values()).getBytes(UTF_8),
        command.timeout().plus(PAST_TIMEOUT));
  }

  private void follow(String id, CompletableFuture<HelmProcessState> end, Runnable onEnd) {
    children.put(id, end);
    var unused =
        end.whenComplete((state, failure) -> onEnd.run())
            .whenCompleteAsync(
                (state, failure) -> children.remove(id),
                CompletableFuture.delayedExecutor(END_KEPT_FOR.toSeconds(), TimeUnit.SECONDS));
  }

  private HelmProcessState end(String id, ProcessLimits run, Redaction redaction) {
    int exitCode = run.process().exitValue();
    String output = Program.errors(homeOf(id));
    homeOf(id).close();
    running.remove(id);
    if (exitCode == 0) {
      return new HelmProcessState.Succeeded();
    }
    if (exitCode == KILLED) {
      return run.cause()
          .<HelmProcessState>map(why -> new HelmProcessState.Failed(ErrorMessages.describe(why)))
          .orElseGet(HelmProcessState.Vanished::new);
    }
    return new HelmProcessState.Failed(
        output.isBlank() ? "it ended with exit code " + exitCode : redaction.errorIn(output));
  }

  private PrivateFolder homeOf(String id) {
    return new PrivateFolder(home.resolve("runs").resolve(id));
  }

  private static Optional<ProcessHandle> byPid(HelmProcess stored) {
    Instant started = stored.processStart();
    if (stored.pid() == null || started == null) {
      return Optional.empty();
    }
    return ProcessHandle.of(stored.pid())
        .filter(
            process ->
                process
                    .info()
                    .startInstant()
                    .filter(
                        time ->
                            Duration.between(time, started).abs().compareTo(START_TIME_DRIFT) <= 0)
                    .isPresent())
        .filter(process -> runs(process, stored.id()));
  }

  /** For a process whose pid was not recorded in time, or whose start time moved with the clock. */
  private static Optional<ProcessHandle> byCommandLine(String id) {
    return ProcessHandle.allProcesses().filter(process -> runs(process, id)).findFirst();
  }

  // A process that has ended and was not reaped still counts as alive, but has no command line.
  private static boolean runs(ProcessHandle process, String id) {
    return process
        .info()
        .commandLine()
        .filter(line -> line.contains("/runs/" + id + "/kubeconfig"))
        .isPresent();
  }

  private static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      // A random name, so that no earlier process is mistaken for one of this machine.
      return UUID.randomUUID().toString();
    }
  }
}
