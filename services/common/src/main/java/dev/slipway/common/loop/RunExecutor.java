package dev.slipway.common.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.RunResults;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.queue.Requeue;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.shard.LeaseLost;
import dev.slipway.common.store.StoreUnavailable;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.trace.Traces;
import dev.slipway.model.Desired;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.CommandHints;
import dev.slipway.process.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Carries out one run of one controller, and commits what comes of it. */
final class RunExecutor<S extends Spec, D, P> {
  private static final Logger LOG = Logger.getLogger(RunExecutor.class);
  private static final int RESULT_PART_BYTES = 512 * 1024;

  /** Leaves room for its event, and for the error that a later status may add to its details. */
  private static final int LARGEST_STATUS = KafkaClients.LARGEST_VALUE - 64 * 1024;

  private final ServiceContext context;
  private final Controller<S, D, P> controller;
  private final RunMetrics metrics;

  RunExecutor(ServiceContext context, Controller<S, D, P> controller) {
    this.metrics = new RunMetrics(context.meters(), context.service(), controller.kind().name());
    this.context = context;
    this.controller = controller;
  }

  Requeue run(ParsedDesired wanted, ResourceState state, Set<Trigger> triggers) {
    Desired desired = wanted.desired();
    if (state.resetUnlessOf(desired.metadata().uid())) {
      controller.forget(desired.key());
    }
    SavedState saved = state.saved();
    Status last = saved.status();
    if (last != null && last.phase().equals(Status.DELETED) && desired.metadata().deleting()) {
      commit(state, saved, List.of());
      return new Requeue.Idle();
    }
    PendingActions actions =
        PendingActions.decide(
            desired, controller.verbs(), last, saved.approvedDigest(), Instant.now());
    if (desired.suspended()) {
      Status status =
          hinted(desired, StatusFactory.suspended(desired, last, actions, Instant.now()));
      commit(
          state, saved.withStatus(status).withApprovedDigest(actions.approvedDigest()), List.of());
      return new Requeue.Idle();
    }
    return act(wanted, state, triggers, actions);
  }

  /**
   * Skips a run that would act on an older record than before, and so undo its own work. The status
   * is still published again if needed, since the awaited resource may be waiting for it.
   */
  void awaitRecordOf(ResourceKey awaited, ResourceState state) {
    SavedState saved = state.saved();
    Status last = saved.status();
    if (last != null) {
      Status status = StatusFactory.outdated(last, awaited, Instant.now());
      if (state.topicNeedsStatus() || !Json.same(last, status)) {
        state.commit(saved.withStatus(status), true, transaction -> {});
      }
    }
  }

  /** A key with no desired state. That alone starts no clean-up, and erases no stored state. */
  Requeue runAbsent(ResourceKey key, ResourceState state) {
    controller.forget(key);
    Status last = state.saved().status();
    if (context.cache().desired().deleted(key)
        || (last != null && last.phase().equals(Status.DELETED))) {
      state.erase();
    }
    Optional<ChildResource> found = controller.discover(key);
    if (found.isEmpty()) {
      return new Requeue.Idle();
    }
    context
        .store()
        .write(
            transaction -> {
              state.lease().fence(transaction);
              transaction.publish(
                  context.topics().childSpec(),
                  key,
                  EventTypes.SPEC_APPLY,
                  found.get().document(key.namespace(), List.of()));
            });
    return new Requeue.After(ChildRequests.REPEAT_AFTER);
  }

  private Requeue act(
      ParsedDesired wanted, ResourceState state, Set<Trigger> triggers, PendingActions actions) {
    Desired desired = wanted.desired();
    Status last = state.saved().status();
    ServiceRun<S, D, P> run =
        new ServiceRun<>(context, controller, state, wanted, triggers, actions);
    Instant startedAt = Instant.now();
    Report found = call(run, desired, last);
    Instant now = Instant.now();
    RunResults results =
        RunResults.close(
            run, run.results(), found, state.saved().resultDigest(), run.trigger(), startedAt);
    Report report = results.verdictOn(found);

    Set<String> outstanding =
        state.childRequests().outstanding().stream().map(ResourceKey::toString).collect(toSet());
    Map<String, String> refusals = new HashMap<>(desired.refusedChildren());
    refusals.keySet().retainAll(outstanding);
    Status status = StatusFactory.of(desired, last, report, refusals, run.answeredActions(), now);
    if (Json.bytes(status).length > LARGEST_STATUS) {
      report =
          StatusFactory.error(desired, last, "its status is larger than a Kafka record of 4 MiB");
      status = StatusFactory.of(desired, last, report, refusals, run.answeredActions(), now);
    }
    status = hinted(desired, status);
    noteLastResult(status, last, results);
    commit(
        state,
        new SavedState(
            desired.metadata().uid(),
            status,
            run.progressJson(),
            actions.approvalAfter(report),
            results.digest()),
        results.toPublish());

    metrics.ran(Duration.between(startedAt, Instant.now()), report, results);
    state
        .timeToReady()
        .afterRun(desired.metadata(), last, status, startedAt, now)
        .ifPresent(metrics::becameReady);
    Traces.note("resource", desired.key().toString());
    Traces.note("phase", status.phase());
    Traces.note("reason", report.readiness().reason());
    if (last == null || !last.phase().equals(status.phase())) {
      LOG.infof("%s: %s", status.phase(), report.readiness().message());
    }
    return (outstanding.isEmpty() ? report : report.recheckAfter(ChildRequests.REPEAT_AFTER))
        .next();
  }

  private static Status hinted(Desired desired, Status status) {
    return CommandHints.inNamespace(desired.metadata().namespace(), status);
  }

  private Report call(ServiceRun<S, D, P> run, Desired desired, @Nullable Status last) {
    try {
      return desired.metadata().deleting() ? controller.cleanUp(run) : controller.reconcile(run);
    } catch (LeaseLost | StoreUnavailable e) {
      throw e;
    } catch (RuntimeException e) {
      if (Threads.stopping()) {
        throw e;
      }
      String fault = ErrorMessages.describe(e);
      // The place, but no stack trace: the messages of its causes may quote what was sent.
      LOG.warnf("The run failed with %s at %s: %s", e.getClass().getSimpleName(), origin(e), fault);
      run.results()
          .forEach(recorder -> recorder.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, fault));
      return StatusFactory.error(desired, last, fault);
    }
  }

  private void commit(ResourceState state, SavedState next, List<ApplyResult> results) {
    Instant now = Instant.now();
    Status before = state.saved().status();
    boolean publishStatus =
        state.topicNeedsStatus()
            || before == null
            || !Json.same(before, requireNonNull(next.status()));

    if (!publishStatus
        && next.withStatus(before).equals(state.saved())
        && results.isEmpty()
        && !state.childRequests().anyDue(now)) {
      return;
    }
    state.commit(
        next,
        publishStatus,
        transaction -> {
          for (ApplyResult result : results) {
            ResourceKey key = ResourceKey.parse(result.subject()).orElseThrow();
            result
                .split(RESULT_PART_BYTES)
                .forEach(
                    part ->
                        transaction.publish(
                            context.topics().applyResults(), key, EventTypes.APPLY_RESULT, part));
          }
          state.childRequests().publishDue(transaction, context.topics(), now);
        });
  }

  /**
   * Results travel on another topic; with this id, a reader of the status can wait for the one that
   * belongs to it.
   */
  private static void noteLastResult(Status status, @Nullable Status last, RunResults results) {
    Optional.ofNullable(last)
        .flatMap(Status::lastResultId)
        .ifPresent(id -> status.details().put(Status.LAST_RESULT_ID, id));
    results.toPublish().forEach(result -> status.details().put(Status.LAST_RESULT_ID, result.id()));
  }

  private static String origin(Throwable failure) {
    return Arrays.stream(failure.getStackTrace())
        .filter(frame -> frame.getClassName().startsWith("dev.slipway."))
        .findFirst()
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .orElse("an unknown place");
  }
}
