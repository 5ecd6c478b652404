package dev.slipway.addons.release;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.helm.run.HelmCommand.Verb;
import dev.slipway.helm.run.HelmProcess;
import dev.slipway.helm.run.HelmProcessState;
import dev.slipway.helm.run.Redaction;
import dev.slipway.model.Durations;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.process.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts and follows the runs of helm on one release, one at a time, and keeps its note true. */
final class Operations {
  private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));
  private static final int INTERRUPTIONS_EXCUSED = 5;
  private static final Duration QUEUE_RECHECK = Duration.ofSeconds(1);
  private static final Duration SURVIVOR_RECHECK = Duration.ofMillis(500);

  /** Helm's own timeout comes first, so that it can name the hook that it waited for. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private final Surroundings around;
  private final Note note;
  private final ReleaseRecords records;

  /**
   * The release as it is now.
   *
   * @param busy present while helm is at work on it, ours or someone else's
   */
  record Observed(History history, Optional<StepState> busy) {}

  Operations(Surroundings around, Note note) {
    this.around = around;
    this.note = note;
    this.records = new ReleaseRecords(around.target(), note.namespace, note.name);
  }

  ReleaseRecords records() {
    return records;
  }

  /**
   * The process is looked at before the history, so that the history has all that an ended run
   * wrote.
   */
  Observed observe() {
    Operation operation = note.operation;
    HelmProcessState sighting =
        operation == null || operation.ended() ? null : around.helm().look(operation.launch());
    if (operation != null && sighting instanceof HelmProcessState.Running running) {
      return new Observed(new History(List.of()), Optional.of(follow(operation, running)));
    }
    History history = records.read();
    if (operation != null && sighting != null) {
      if (sighting instanceof HelmProcessState.OutOfSight && mayStillRun(operation, history)) {
        around.recheckAt(operation.deadline());
        return new Observed(history, Optional.of(elsewhere(operation)));
      }
      conclude(operation, sighting, history);
    }
    note.installed = history.installedBy(around.setUid());
    if (history.latest().filter(Revision::unfinished).isEmpty()) {
      note.operation = null;
    }
    Optional<Instant> until =
        Recovery.othersAtWorkUntil(history, note.operation, note.timeout, around.now());
    until.ifPresent(around::recheckAt);
    return new Observed(
        history, until.map(time -> othersAtWork(history.latest().orElseThrow(), time)));
  }

  /**
   * What to say in place of starting now, if it is too soon. The rollback after a failed upgrade
   * does not wait.
   */
  Optional<StepState> tooSoon(Verb verb, String inputs) {
    Note.Failure failure = note.failure;
    if (failure != null
        && failure.inputs().equals(inputs)
        && around.now().isBefore(failure.retryAt())
        && !(verb == Verb.ROLLBACK && failure.verb().deploys())) {
      around.recheckAt(failure.retryAt());
      return Optional.of(stateOf(failure));
    }
    if (!around.crowded()) {
      return Optional.empty();
    }
    // The run that frees a place may be seen to end only later in this pass.
    around.recheckAt(around.now().plus(QUEUE_RECHECK));
    StepState queued =
        new StepState.Working(
            "Queued", "waiting for another release to finish", "It starts by itself.");
    return Optional.of(unlessFailing(inputs, queued));
  }

  /**
   * Records the intent, starts helm, and records the process.
   *
   * @param markFailed whether the latest revision must first be freed from the operation that died
   *     on it
   */
  StepState start(
      HelmCommand command,
      History history,
      boolean markFailed,
      String inputs,
      String source,
      Set<String> secrets) {
    Optional<Revision> latest = history.latest();
    HelmProcess launch = around.helm().announce();
    Operation operation =
        new Operation(
            command.verb(),
            launch,
            inputs,
            source,
            latest.map(Revision::number).orElse(0),
            latest.map(Revision::status).orElse(""),
            around.now().plus(command.timeout()).plus(GRACE),
            false);
    note.operation = operation;
    note.mayHaveOrphans = true;
    note.waitingSince = null;
    around.commit();
    if (markFailed) {
      records.markFailed(latest.orElseThrow());
    }
    String kubeconfig = around.target().kubeconfig();
    Set<String> hidden = new HashSet<>(secrets);
    Json.read(kubeconfig, JsonNode.class)
        .path("users")
        .forEach(user -> hidden.addAll(Redaction.scalarsOf(user.path("user"))));
    HelmCommand labelled =
        command.verb().deploys()
            ? command.with("--labels=" + Revision.OPERATION_LABEL + "=" + launch.id())
            : command;
    note.operation =
        operation.started(
            around
                .helm()
                .start(launch, labelled, kubeconfig, new Redaction(hidden), around.waker()));
    around.commit();
    return follow(operation, new HelmProcessState.Running(true));
  }

  private StepState follow(Operation operation, HelmProcessState.Running running) {
    boolean overdue = around.now().isAfter(operation.deadline());
    if (overdue) {
      around.helm().kill(operation.launch());
    }
    // Only a parent hears of a process's end.
    around.recheckAt(
        running.child() && !overdue ? operation.deadline() : around.now().plus(SURVIVOR_RECHECK));
    String reason =
        switch (operation.verb()) {
          case INSTALL -> "Installing";
          case UPGRADE -> "Upgrading";
          case ROLLBACK -> "RollingBack";
          case UNINSTALL -> "Uninstalling";
        };
    return unlessFailing(
        operation.inputs(),
        new StepState.Working(
            reason,
            "helm " + operation.verb().word() + " is running",
            "Helm waits for the chart's hooks. If this lasts, look at the Jobs in the namespace "
                + note.namespace
                + "."));
  }

  private boolean mayStillRun(Operation operation, History history) {
    boolean failed =
        history
            .latest()
            .filter(latest -> operation.made(latest) && latest.is(Revision.FAILED))
            .isPresent();
    return !failed
        && !operation.completedIn(history)
        && around.now().isBefore(operation.deadline());
  }

  private void conclude(Operation operation, HelmProcessState end, History history) {
    note.operation = operation.over();
    if (!operation.completedIn(history)) {
      String error = errorOf(operation, end);
      noteFailure(operation.verb(), operation.inputs(), error);
      // Each further try would put yet other passwords in place, and take them back.
      if (error != null && operation.inputs().endsWith(Inputs.REGENERATED) && note.regenerate) {
        note.regenerate = false;
        note.notices = List.of("--regenerate failed, and was given up: " + error);
      }
    } else if (operation.verb().deploys()) {
      Revision made =
          history.revisions().stream().filter(operation::made).findFirst().orElseThrow();
      note.deployed =
          new Note.Deployed(
              made.uid(), operation.inputs(), operation.source(), made.chartVersion());
      note.failure = null;
      note.regenerate &= !operation.inputs().endsWith(Inputs.REGENERATED);
      note.changed(
          operation.verb() == Verb.INSTALL ? Outcome.Change.CREATED : Outcome.Change.UPDATED);
    } else if (operation.verb() == Verb.ROLLBACK) {
      note.changed(Outcome.Change.UPDATED);
    }
  }

  private @Nullable String errorOf(Operation operation, HelmProcessState end) {
    if (end instanceof HelmProcessState.Failed failed) {
      return failed.error();
    }
    if (end instanceof HelmProcessState.Succeeded) {
      return "it reported success, but the release's history does not show that";
    }
    Note.Failure before = note.failure;
    if (around.now().isAfter(operation.deadline())) {
      return "it did not finish within " + Durations.format(note.timeout);
    }
    return before != null
            && before.inputs().equals(operation.inputs())
            && before.count() >= INTERRUPTIONS_EXCUSED
        ? "it was killed; the service may be short of memory"
        : null;
  }

  /** For a chart that helm has refused before any run began. */
  StepState refused(Verb verb, String inputs, String error) {
    noteFailure(verb, inputs, error);
    return tooSoon(verb, inputs).orElseGet(() -> stateOf(requireNonNull(note.failure)));
  }

  private void noteFailure(Verb verb, String inputs, @Nullable String error) {
    Note.Failure before = note.failure;
    int count = 1;
    if (before != null && before.inputs().equals(inputs)) {
      if (error == null && before.error() != null) {
        // An interruption says nothing new about a release that fails.
        return;
      }
      count += before.count();
    }
    Instant retryAt = error == null ? around.now() : around.now().plus(RETRIES.after(count));
    note.failure = new Note.Failure(verb, inputs, error, count, retryAt);
  }

  /**
   * A release that is tried again stays failed until it succeeds, so that its error stays in sight.
   */
  StepState unlessFailing(String inputs, StepState working) {
    Note.Failure failure = note.failure;
    return failure != null && failure.error() != null && failure.inputs().equals(inputs)
        ? stateOf(failure)
        : working;
  }

  private StepState stateOf(Note.Failure failure) {
    return new StepState.Failed(
        "HelmFailed",
        "helm " + failure.verb().word() + " failed: " + failure.error(),
        "Mend what the error names. Slipway keeps trying; to try now, run `slipway sync "
            + around.setArgument()
            + "`.",
        true);
  }

  private static StepState elsewhere(Operation operation) {
    return new StepState.Working(
        "OperationInProgress",
        "helm "
            + operation.verb().word()
            + " was started on "
            + operation.launch().host()
            + ", and may still run there",
        "Slipway takes the release over at "
            + operation.deadline().truncatedTo(ChronoUnit.SECONDS)
            + ".");
  }

  private static StepState othersAtWork(Revision latest, Instant until) {
    return new StepState.Held(
        Outcome.Reason.FILTERED,
        "OperationInProgress",
        "someone else's helm operation is in progress: revision "
            + latest.number()
            + " is "
            + latest.status(),
        "It is left to finish. If it has not by "
            + until.truncatedTo(ChronoUnit.SECONDS)
            + ", Slipway recovers the release.");
  }
}
