package dev.slipway.cli.local;

import dev.slipway.cli.CommandFailure;
import dev.slipway.cli.doctor.Finding;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.Child;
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

/** Waits for a folder's parts. It asks each part itself, so no stale report can say "ready". */
final class Readiness {
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final Duration REMINDER_INTERVAL = Duration.ofSeconds(20);
  private static final Duration PROBE_INTERVAL = Duration.ofMillis(200);
  private static final Duration INQUIRY_INTERVAL = Duration.ofSeconds(1);

  /** How a service that still runs begins a trouble that no waiting will end. */
  private static final String FAILED = "failed to start: ";

  private final LocalFolder folder;
  private final ProcessFolder processes;
  private final List<Part> parts;
  private final Consumer<String> progress;
  private final Map<String, Launch> launches = new HashMap<>();
  private final Map<String, ProcessId> answered = new HashMap<>();
  private final long start = System.nanoTime();

  Readiness(LocalFolder folder, List<Part> parts, Consumer<String> progress) {
    this.folder = folder;
    this.processes = folder.processes();
    this.parts = parts;
    this.progress = progress;
  }

  /** Returns when all parts are ready at once, and fails as soon as one cannot get there. */
  void await(ProcessId supervisor) {
    Duration nextReminder = REMINDER_INTERVAL;
    Duration nextInquiry = INQUIRY_INTERVAL;
    List<String> troubles = List.of();
    while (true) {
      List<String> waiting = parts.stream().filter(part -> !isReady(part)).map(Part::name).toList();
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
      if (elapsed().compareTo(nextInquiry) > 0) {
        troubles = inquire(waiting);
        nextInquiry = elapsed().plus(INQUIRY_INTERVAL);
      }
      if (elapsed().compareTo(LIMIT) > 0) {
        // Parts are in the order of their needs, so the first is the one that holds up the rest.
        String name = waiting.get(0);
        throw new CommandFailure(
            "%s was not ready within %d minutes.%s"
                .formatted(name, LIMIT.toMinutes(), processes.log(name).excerpt()));
      }
      if (elapsed().compareTo(nextReminder) > 0) {
        report("waiting for " + String.join(", ", waiting));
        troubles.forEach(this::report);
        nextReminder = nextReminder.plus(REMINDER_INTERVAL);
      }
      Waiting.pause(PROBE_INTERVAL);
    }
  }

  /** Returns what the services of these parts wait for, and fails if one has given up. */
  private List<String> inquire(List<String> waiting) {
    List<String> troubles = new ArrayList<>();
    for (Part part : parts) {
      if (waiting.contains(part.name())
          && part.server() instanceof JarServer server
          && processes.adopt(server.name(), server.launch()).isPresent()) {
        for (Finding trouble : server.troubles()) {
          if (trouble.detail().startsWith(FAILED)) {
            throw new CommandFailure(trouble.subject() + " " + trouble.detail());
          }
          troubles.add(trouble.subject() + ": " + trouble.detail());
        }
      }
    }
    return troubles;
  }

  private boolean isReady(Part part) {
    String name = part.name();
    Launch launch = launches.computeIfAbsent(name, unused -> part.server().launch());
    // A process that was started with other options is about to be replaced.
    Optional<ProcessId> process = processes.adopt(name, launch).map(Child::id);
    if (process.isEmpty()) {
      return false;
    }
    if (process.get().equals(answered.get(name))) {
      return true;
    }
    if (!part.server().answers()) {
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
