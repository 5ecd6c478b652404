package dev.slipway.common.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.kafka.Kafka;
import dev.slipway.common.queue.Next;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.shard.Fenced;
import dev.slipway.common.store.StoreUnavailable;
import dev.slipway.common.table.Wanted;
import dev.slipway.common.trace.Traces;
import dev.slipway.model.Desired;
import dev.slipway.model.Faults;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.event.EventTypes;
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
final class Runner<S extends Spec, D> {
  private static final Logger LOG = Logger.getLogger(Runner.class);
  private static final int RESULT_PART_BYTES = 512 * 1024;

  /** Leaves room for its event, and for the error that a later status may add to its details. */
  private static final int LARGEST_STATUS = Kafka.LARGEST_VALUE - 64 * 1024;

  private final Workplace workplace;
  private final Controller<S, D> controller;
  private final RunMetrics metrics;

  Runner(Workplace workplace, Controller<S, D> controller) {
    this.metrics =
        new RunMetrics(workplace.meters(), workplace.service(), controller.kind().name());
    this.workplace = workplace;
    this.controller = controller;
  }

  Next run(Wanted wanted, Memory memory, Set<Trigger> triggers) {
    Desired desired = wanted.desired();
    if (memory.belongTo(desired.metadata().uid())) {
      controller.forget(desired.key());
    }
    Saved saved = memory.saved();
    Status last = saved.status();
    if (last != null && last.phase().equals(Status.DELETED) && desired.metadata().deleting()) {
      commit(memory, saved, List.of());
      return new Next.Idle();
    }
    Actions actions = Actions.decide(desired, controller.verbs(), last, saved.approvedDigest());
    if (desired.suspended()) {
      Status status = Statuses.suspended(desired, last, actions, Instant.now());
      commit(
          memory,
          new Saved(
              saved.uid(),
              status,
              saved.progress(),
              actions.approvedDigest(),
              saved.resultDigest()),
          List.of());
      return new Next.Idle();
    }
    return act(wanted, memory, triggers, actions);
  }

  /**
   * In place of a run that would act on an older record than before, and undo what was done. Its
   * own status is mended meanwhile, since the resource that it waits for may wait for that.
   */
  void awaitRecordOf(ResourceKey awaited, Memory memory) {
    Saved saved = memory.saved();
    Status last = saved.status();
    if (last != null) {
      Status status = Statuses.outdated(last, awaited, Instant.now());
      if (memory.topicNeedsStatus() || !Json.same(last, status)) {
        memory.commit(
            new Saved(
                saved.uid(),
                status,
                saved.progress(),
                saved.approvedDigest(),
                saved.resultDigest()),
            true,
            transaction -> {});
      }
    }
  }

  /** A key with no desired state. That alone starts no clean-up, and erases no memory. */
  Next runAbsent(ResourceKey key, Memory memory) {
    controller.forget(key);
    Status last = memory.saved().status();
    if (workplace.tables().desired().deleted(key)
        || (last != null && last.phase().equals(Status.DELETED))) {
      memory.erase();
    }
    Optional<Child> found = controller.discover(key);
    if (found.isEmpty()) {
      return new Next.Idle();
    }
    workplace
        .store()
        .write(
            transaction -> {
              memory.lease().fence(transaction);
              transaction.publish(
                  workplace.topics().childSpec(),
                  key,
                  EventTypes.SPEC_APPLY,
                  found.get().document(key.namespace(), List.of()));
            });
    return new Next.After(ChildRequests.REPEAT_AFTER);
  }

  private Next act(Wanted wanted, Memory memory, Set<Trigger> triggers, Actions actions) {
    Desired desired = wanted.desired();
    Status last = memory.saved().status();
    Run<S, D> run = new Run<>(workplace, controller, memory, wanted, triggers, actions);
    Instant startedAt = Instant.now();
    Report found = call(run, desired, last);
    Instant now = Instant.now();
    Results results =
        Results.close(run.results(), memory.saved().resultDigest(), actions.syncRequested(), now);
    Report report = results.verdictOn(found);

    Set<String> outstanding =
        memory.childRequests().outstanding().stream().map(ResourceKey::toString).collect(toSet());
    Map<String, String> refusals = new HashMap<>(desired.refusedChildren());
    refusals.keySet().retainAll(outstanding);
    Status status = Statuses.of(desired, last, report, refusals, run.answeredActions(), now);
    if (Json.bytes(status).length > LARGEST_STATUS) {
      report = Statuses.error(desired, last, "its status is larger than a Kafka record of 4 MiB");
      status = Statuses.of(desired, last, report, refusals, run.answeredActions(), now);
    }
    noteLastResult(status, last, results);
    commit(
        memory,
        new Saved(
            desired.metadata().uid(),
            status,
            run.progressJson(),
            actions.approvalAfter(report),
            results.digest()),
        results.toPublish());

    metrics.ran(Duration.between(startedAt, Instant.now()), report, results);
    memory
        .readyClock()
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

  private Report call(Run<S, D> run, Desired desired, @Nullable Status last) {
    try {
      return desired.metadata().deleting() ? controller.cleanUp(run) : controller.reconcile(run);
    } catch (Fenced | StoreUnavailable e) {
      throw e;
    } catch (RuntimeException e) {
      if (Threads.stopping()) {
        throw e;
      }
      String fault = Faults.describe(e);
      // The place, but no stack trace: the messages of its causes may quote what was sent.
      LOG.warnf("The run failed with %s at %s: %s", e.getClass().getSimpleName(), origin(e), fault);
      run.results()
          .forEach(open -> open.ledger().restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, fault));
      return Statuses.error(desired, last, fault);
    }
  }

  private void commit(Memory memory, Saved next, List<ApplyResult> results) {
    Instant now = Instant.now();
    Status before = memory.saved().status();
    boolean publishStatus =
        memory.topicNeedsStatus()
            || before == null
            || !Json.same(before, requireNonNull(next.status()));
    Saved unchanged =
        new Saved(next.uid(), before, next.progress(), next.approvedDigest(), next.resultDigest());
    if (!publishStatus
        && unchanged.equals(memory.saved())
        && results.isEmpty()
        && !memory.childRequests().anyDue(now)) {
      return;
    }
    memory.commit(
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
                            workplace.topics().applyResults(), key, EventTypes.APPLY_RESULT, part));
          }
          memory.childRequests().publishDue(transaction, workplace.topics(), now);
        });
  }

  /**
   * Results travel on another topic; with this id, a reader of the status can wait for the one that
   * belongs to it.
   */
  private static void noteLastResult(Status status, @Nullable Status last, Results results) {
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
