package dev.slipway.addons.release;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.AddonReason;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.addons.progress.HelmOperation;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.helm.run.HelmCommand.Verb;
import dev.slipway.helm.run.HelmProcess;
import dev.slipway.helm.run.HelmProcessState;
import dev.slipway.helm.run.Redaction;
import dev.slipway.model.Durations;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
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

/**
 * Starts and monitors the helm commands of one release, one at a time, and records their outcomes
 * in the progress.
 */
final class HelmOperations {
  private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));
  private static final int MAX_SILENT_INTERRUPTIONS = 5;
  private static final Duration QUEUE_RECHECK = Duration.ofSeconds(1);
  private static final Duration ORPHAN_POLL = Duration.ofMillis(500);

  /** Helm's own timeout comes first, so that it can name the hook that it waited for. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private final StepContext context;
  private final TrackedItem tracked;
  private final ReleaseStorage storage;

  /**
   * The current state of the release.
   *
   * @param busy present while any helm works on it, this set's or someone else's
   */
  record Observed(ReleaseHistory history, Optional<StepState> busy) {}

  HelmOperations(StepContext context, TrackedItem tracked) {
    this.context = context;
    this.tracked = tracked;
    this.storage = tracked.storageIn(context.target());
  }

  ReleaseStorage storage() {
    return storage;
  }

  /**
   * Checks the process before reading the history, so that the history has everything that an ended
   * process wrote.
   */
  Observed observe() {
    HelmOperation operation = tracked.operation;
    HelmProcessState process =
        operation == null || operation.ended()
            ? null
            : context.services().helm().stateOf(operation.launch());
    if (operation != null && process instanceof HelmProcessState.Running running) {
      return new Observed(new ReleaseHistory(List.of()), Optional.of(monitor(operation, running)));
    }
    ReleaseHistory history = storage.read();
    if (operation != null && process != null) {
      if (process instanceof HelmProcessState.StartedElsewhere && mayStillRun(operation, history)) {
        context.recheckAt(operation.deadline());
        return new Observed(history, Optional.of(runningElsewhere(operation)));
      }
      recordEnd(operation, process, history);
    }
    tracked.installed = history.installedBy(context.setUid());
    if (history.latest().filter(ReleaseRevision::unfinished).isEmpty()) {
      tracked.operation = null;
    }
    Optional<Instant> until =
        ReleaseRecovery.foreignOperationUntil(
            history, tracked.operation, tracked.timeout, Instant.now());
    until.ifPresent(context::recheckAt);
    return new Observed(
        history, until.map(time -> foreignOperation(history.latest().orElseThrow(), time)));
  }

  /**
   * The state to return instead of starting helm, during a back-off or at the process limit. The
   * rollback after a failed upgrade skips the back-off.
   */
  Optional<StepState> delayed(Verb verb, String inputs) {
    TrackedItem.Failure failure = tracked.failure;
    if (failure != null
        && failure.inputs().equals(inputs)
        && Instant.now().isBefore(failure.retryAt())
        && !(verb == Verb.ROLLBACK && failure.verb().deploys())) {
      context.recheckAt(failure.retryAt());
      return Optional.of(stateOf(failure));
    }
    if (!context.atHelmLimit()) {
      return Optional.empty();
    }
    // A process may be seen to end later in this same run, and then nothing would wake the set.
    context.recheckAfter(QUEUE_RECHECK);
    Obstacle queued = AddonReason.QUEUED.because("waiting for another release to finish");
    return Optional.of(workingUnlessFailing(inputs, queued));
  }

  /**
   * Stores the intent, starts helm, and stores its process.
   *
   * @param markFailed whether to mark the latest revision as failed first, because its helm died
   */
  StepState start(
      HelmCommand command,
      ReleaseHistory history,
      boolean markFailed,
      String inputs,
      String source,
      Set<String> secrets) {
    Optional<ReleaseRevision> latest = history.latest();
    HelmProcess launch = context.services().helm().newProcess();
    HelmOperation operation =
        new HelmOperation(
            command.verb(),
            launch,
            inputs,
            source,
            latest.map(ReleaseRevision::number).orElse(0),
            latest.map(ReleaseRevision::status).orElse(""),
            Instant.now().plus(command.timeout()).plus(GRACE),
            false);
    tracked.operation = operation;
    tracked.mayHaveOrphans = true;
    tracked.waitingSince = null;
    context.commit();
    if (markFailed) {
      storage.markFailed(latest.orElseThrow());
    }
    String kubeconfig = context.target().kubeconfig();
    Set<String> hidden = new HashSet<>(secrets);
    Json.read(kubeconfig, JsonNode.class)
        .path("users")
        .forEach(user -> hidden.addAll(Redaction.scalarsOf(user.path("user"))));
    HelmCommand labelled =
        command.verb().deploys()
            ? command.plusFlag("--labels=" + ReleaseRevision.OPERATION_LABEL + "=" + launch.id())
            : command;
    HelmProcess started =
        context
            .services()
            .helm()
            .start(launch, labelled, kubeconfig, new Redaction(hidden), context.run().waker());
    tracked.operation = operation.withLaunch(started);
    context.commit();
    return monitor(operation, new HelmProcessState.Running(true));
  }

  private StepState monitor(HelmOperation operation, HelmProcessState.Running running) {
    boolean overdue = Instant.now().isAfter(operation.deadline());
    if (overdue) {
      context.services().helm().kill(operation.launch());
    }
    // Only the parent is told when a process ends. One that survived a restart must be polled.
    context.recheckAt(
        running.child() && !overdue ? operation.deadline() : Instant.now().plus(ORPHAN_POLL));
    AddonReason reason =
        switch (operation.verb()) {
          case INSTALL -> AddonReason.INSTALLING;
          case UPGRADE -> AddonReason.UPGRADING;
          case ROLLBACK -> AddonReason.ROLLING_BACK;
          case UNINSTALL -> AddonReason.UNINSTALLING;
        };
    String message = "helm " + operation.verb().word() + " is running";
    return workingUnlessFailing(operation.inputs(), reason.because(message, tracked.namespace));
  }

  private boolean mayStillRun(HelmOperation operation, ReleaseHistory history) {
    boolean failed =
        history
            .latest()
            .filter(latest -> operation.made(latest) && latest.is(ReleaseRevision.FAILED))
            .isPresent();
    return !failed
        && !operation.completedIn(history)
        && Instant.now().isBefore(operation.deadline());
  }

  private void recordEnd(HelmOperation operation, HelmProcessState end, ReleaseHistory history) {
    tracked.operation = operation.withEnded(true);
    if (!operation.completedIn(history)) {
      String error = errorOf(operation, end);
      noteFailure(operation.verb(), operation.inputs(), error);
      // Give up, because each retry would install new passwords and then roll them back.
      if (error != null
          && operation.inputs().endsWith(ReleaseInputs.REGENERATED)
          && tracked.regenerate) {
        tracked.regenerate = false;
        tracked.notices = List.of("--regenerate failed, and was given up: " + error);
      }
    } else if (operation.verb().deploys()) {
      ReleaseRevision made =
          history.revisions().stream().filter(operation::made).findFirst().orElseThrow();
      tracked.deployed =
          new TrackedItem.Deployed(
              made.uid(), operation.inputs(), operation.source(), made.chartVersion());
      tracked.failure = null;
      tracked.regenerate &= !operation.inputs().endsWith(ReleaseInputs.REGENERATED);
      tracked.changed(
          operation.verb() == Verb.INSTALL ? Outcome.Change.CREATED : Outcome.Change.UPDATED);
    } else if (operation.verb() == Verb.ROLLBACK) {
      tracked.changed(Outcome.Change.UPDATED);
    }
  }

  private @Nullable String errorOf(HelmOperation operation, HelmProcessState end) {
    if (end instanceof HelmProcessState.Failed failed) {
      return failed.error();
    }
    if (end instanceof HelmProcessState.Succeeded) {
      return "it reported success, but the release's history does not show that";
    }
    TrackedItem.Failure before = tracked.failure;
    if (Instant.now().isAfter(operation.deadline())) {
      return "it did not finish within " + Durations.format(tracked.timeout);
    }
    return before != null
            && before.inputs().equals(operation.inputs())
            && before.count() >= MAX_SILENT_INTERRUPTIONS
        ? "it was killed; the service may be short of memory"
        : null;
  }

  /** Records a failure to render the chart, which comes before any command is started. */
  StepState refused(Verb verb, String inputs, String error) {
    noteFailure(verb, inputs, error);
    return delayed(verb, inputs).orElseGet(() -> stateOf(requireNonNull(tracked.failure)));
  }

  private void noteFailure(Verb verb, String inputs, @Nullable String error) {
    TrackedItem.Failure before = tracked.failure;
    int count = 1;
    if (before != null && before.inputs().equals(inputs)) {
      if (error == null && before.error() != null) {
        // An interruption must not replace the error of a release that keeps failing.
        return;
      }
      count += before.count();
    }
    Instant retryAt = error == null ? Instant.now() : Instant.now().plus(RETRIES.after(count));
    tracked.failure = new TrackedItem.Failure(verb, inputs, error, count, retryAt);
  }

  /** During a retry the release stays failed, so that its error stays visible. */
  StepState workingUnlessFailing(String inputs, Obstacle why) {
    TrackedItem.Failure failure = tracked.failure;
    return failure != null && failure.error() != null && failure.inputs().equals(inputs)
        ? stateOf(failure)
        : new StepState.Working(why);
  }

  private StepState stateOf(TrackedItem.Failure failure) {
    String message = "helm " + failure.verb().word() + " failed: " + failure.error();
    return new StepState.Failed(
        AddonReason.HELM_FAILED.because(message, context.desired().cliName()), true);
  }

  private static StepState runningElsewhere(HelmOperation operation) {
    String message =
        "helm %s was started on %s, and may still run there"
            .formatted(operation.verb().word(), operation.launch().host());
    Instant until = operation.deadline().truncatedTo(ChronoUnit.SECONDS);
    return new StepState.Working(
        AddonReason.OPERATION_IN_PROGRESS
            .because(message)
            .withAdvice("Slipway takes the release over at " + until + "."));
  }

  private static StepState foreignOperation(ReleaseRevision latest, Instant until) {
    String message =
        "someone else's helm operation is in progress: revision %s is %s"
            .formatted(latest.number(), latest.status());
    return StepState.withheld(
        AddonReason.OPERATION_IN_PROGRESS.because(message, until.truncatedTo(ChronoUnit.SECONDS)));
  }
}
