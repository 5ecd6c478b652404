package dev.slipway.cli.local;

import dev.slipway.cli.doctor.DoctorFinding;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.ChildProcess;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Waits for a folder's components. It asks each component itself, so no stale report can say
 * "ready".
 */
final class StartupWaiter {
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final Duration REMINDER_INTERVAL = Duration.ofSeconds(20);
  private static final Duration PROBE_INTERVAL = Duration.ofMillis(200);
  private static final Duration ASK_INTERVAL = Duration.ofSeconds(1);

  /** The prefix of a readiness message that says that the service has given up. */
  private static final String FAILED = "failed to start: ";

  private final LocalFolder folder;
  private final ProcessFolder processes;
  private final List<Component> components;
  private final Consumer<String> progress;
  private final Map<String, Launch> launches = new HashMap<>();
  private final Map<String, ProcessId> answered = new HashMap<>();
  private final long start = System.nanoTime();

  StartupWaiter(LocalFolder folder, List<Component> components, Consumer<String> progress) {
    this.folder = folder;
    this.processes = folder.processes();
    this.components = components;
    this.progress = progress;
  }

  /** Returns when all components are ready at once, and fails as soon as one cannot get there. */
  void await(ProcessId supervisor) {
    Duration nextReminder = REMINDER_INTERVAL;
    Duration nextAsk = ASK_INTERVAL;
    List<String> failingChecks = List.of();
    while (true) {
      List<String> waiting =
          components.stream()
              .filter(component -> !isReady(component))
              .map(Component::name)
              .toList();
      if (!supervisor.isAlive()) {
        throw new CommandFailure(
            "The supervisor ended before Slipway was ready."
                + processes.log(Supervisor.NAME).excerpt());
      }
      if (waiting.isEmpty()) {
        return;
      }
      for (String name : waiting) {
        Optional<String> failure = PrivateFiles.read(folder.failureFile(name));
        if (failure.isPresent()) {
          throw new CommandFailure(failure.get());
        }
      }
      if (elapsed().compareTo(nextAsk) > 0) {
        failingChecks = askReadiness(waiting);
        nextAsk = elapsed().plus(ASK_INTERVAL);
      }
      if (elapsed().compareTo(LIMIT) > 0) {
        // Prerequisites come first, so the first component is the one that holds up the rest.
        String name = waiting.get(0);
        throw new CommandFailure(
            "%s was not ready within %d minutes.%s"
                .formatted(name, LIMIT.toMinutes(), processes.log(name).excerpt()));
      }
      if (elapsed().compareTo(nextReminder) > 0) {
        report("waiting for " + String.join(", ", waiting));
        failingChecks.forEach(this::report);
        nextReminder = nextReminder.plus(REMINDER_INTERVAL);
      }
      Waiting.pause(PROBE_INTERVAL);
    }
  }

  /** Returns what the services of these components wait for, and fails if one has given up. */
  private List<String> askReadiness(List<String> waiting) {
    List<String> failingChecks = new ArrayList<>();
    for (Component component : components) {
      if (waiting.contains(component.name())
          && component.server() instanceof JarServer server
          && processes.adopt(server.name(), server.launch()).isPresent()) {
        for (DoctorFinding check : server.failingChecks()) {
          if (check.detail().startsWith(FAILED)) {
            throw new CommandFailure(check.subject() + " " + check.detail());
          }
          failingChecks.add(check.subject() + ": " + check.detail());
        }
      }
    }
    return failingChecks;
  }

  private boolean isReady(Component component) {
    String name = component.name();
    Launch launch = launches.computeIfAbsent(name, unused -> component.server().launch());
    // A process that was started with other options is about to be replaced.
    Optional<ProcessId> process = processes.adopt(name, launch).map(ChildProcess::id);
    if (process.isEmpty()) {
      return false;
    }
    if (process.get().equals(answered.get(name))) {
      return true;
    }
    if (!component.server().answers()) {
      return false;
    }
    answered.put(name, process.get());
    report(name + " is ready");
    return true;
  }

  private void report(String event) {
    progress.accept(String.format(Locale.ROOT, "%6.1fs  %s", elapsed().toMillis() / 1000.0, event));
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
