package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.PrometheusClients;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.promotion.notify.Mailbox;
import dev.slipway.promotion.notify.Webhooks;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads Prometheus for the {@link Decider}, and writes nothing but the Rollout's status. */
@Singleton
public class RolloutController
    implements Controller<RolloutSpec, RolloutStatus, RolloutController.Progress> {
  /** A round that lay about for longer, as through a suspension, is read again. */
  private static final Duration ROUND_KEEPS = Duration.ofSeconds(10);

  record Progress(Course course, Mailbox mailbox) {}

  private record Finished(Round round, Instant at) {}

  private final PrometheusClients prometheus;
  private final Webhooks webhooks;
  private final VerdictMetrics metrics;
  private final Map<ResourceKey, CompletableFuture<Finished>> rounds = new ConcurrentHashMap<>();

  RolloutController(PrometheusClients prometheus, Webhooks webhooks, VerdictMetrics metrics) {
    this.prometheus = prometheus;
    this.webhooks = webhooks;
    this.metrics = metrics;
  }

  @Override
  public String service() {
    return "promotion";
  }

  @Override
  public Kind<RolloutSpec, RolloutStatus> kind() {
    return Kinds.ROLLOUT;
  }

  @Override
  public Class<RolloutController.Progress> progressType() {
    return RolloutController.Progress.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.PROMOTION_POLICY, Kinds.APPLICATION, Kinds.MACHINE_POOL);
  }

  @Override
  public Set<Action.Verb> verbs() {
    return Set.of(Action.Verb.PROMOTE, Action.Verb.ABORT);
  }

  @Override
  public Report reconcile(Run<RolloutSpec, RolloutStatus, RolloutController.Progress> run) {
    // Prometheus counts in milliseconds.
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    Progress before = run.progress().orElseGet(() -> new Progress(Course.NEW, Mailbox.EMPTY));
    SubjectReport subject = SubjectReport.read(run);
    Course course = decide(run, subject, obey(run, before.course(), now), now);
    run.noteProgress(new Progress(course, before.mailbox()));

    metrics.count(before.course(), course);

    Reports reports = new Reports(run.key(), run.spec(), subject, course);
    PromotionPolicySpec policy = course.policy();
    // New notices wait for the next run, so that none tells of a verdict that was not committed.
    Mailbox mailbox =
        webhooks
            .deliver(run.key(), before.mailbox(), run.waker(), now)
            .with(
                reports.notices(run.metadata().uid()),
                policy == null ? List.of() : policy.webhooks(),
                now);
    run.noteProgress(new Progress(course, mailbox));

    Report report = reports.report();
    Outcome outcome = course.outcome();
    if (outcome != null
        && report.phase().equals(outcome.result().phase())
        && !report.phase().equals(run.resource().status().phase())) {
      metrics.count(outcome.result());
    }
    if (mailbox.trouble() != null) {
      report = report.withCondition("Notified", false, "WebhookFailed", mailbox.trouble());
    }
    report = recheckAt(report, webhooks.nextTry(run.key(), mailbox), now);
    return recheckAt(report, readWhenDue(run, course, now), now);
  }

  @Override
  public Report cleanUp(Run<RolloutSpec, RolloutStatus, RolloutController.Progress> run) {
    forget(run.key());
    return Report.deleted();
  }

  @Override
  public void forget(ResourceKey key) {
    rounds.remove(key);
    webhooks.forget(key);
  }

  /** A person's word counts unless the Rollout has ended, or its owner has given it up. */
  private static Course obey(
      Run<RolloutSpec, RolloutStatus, RolloutController.Progress> run, Course before, Instant now) {
    Course course = before;
    for (Action action : run.actions()) {
      boolean promote = action.verb() == Action.Verb.PROMOTE;
      if (!promote && action.verb() != Action.Verb.ABORT) {
        continue;
      }
      Outcome outcome = course.outcome();
      if (outcome != null || run.spec().ended() != null) {
        run.refuse(
            action,
            outcome != null && outcome.result() == Result.PROMOTED
                ? "it has passed"
                : "it has ended" + (outcome == null ? "" : " as " + outcome.result().phase()));
      } else if (promote) {
        course = course.ended(Result.PROMOTED, "PromotedByHand", "A person promoted it", now);
      } else {
        course = course.ended(Result.ROLLED_BACK, "Aborted", "A person aborted it", now);
      }
    }
    return course;
  }

  private Course decide(
      Run<RolloutSpec, RolloutStatus, Progress> run,
      SubjectReport subject,
      Course course,
      Instant now) {
    RolloutSpec spec = run.spec();
    PromotionPolicySpec policy =
        run.find(Kinds.PROMOTION_POLICY, spec.policyRef()).map(Snapshot::spec).orElse(null);
    boolean approved = course.approval(spec).filter(run::approved).isPresent();
    return Decider.decide(
        course, new Decider.Facts(spec, subject, policy, takeRound(run.key(), now), approved, now));
  }

  private @Nullable Round takeRound(ResourceKey key, Instant now) {
    CompletableFuture<Finished> pending = rounds.get(key);
    if (pending == null || !pending.isDone()) {
      return null;
    }
    rounds.remove(key);
    Finished finished = pending.join();
    return finished.at().plus(ROUND_KEEPS).isAfter(now) ? finished.round() : null;
  }

  /** Returns when to come back, unless a round in flight will say so. */
  private Optional<Instant> readWhenDue(
      Run<RolloutSpec, RolloutStatus, RolloutController.Progress> run, Course course, Instant now) {
    Optional<Instant> due = course.nextReading();
    if (due.isEmpty() || due.get().isAfter(now)) {
      return due;
    }
    if (!rounds.containsKey(run.key())) {
      PrometheusClient queries =
          prometheus.connect(run.key().namespace(), requireNonNull(course.policy()).prometheus());
      CompletableFuture<Finished> round =
          Rounds.read(queries, course, run.spec(), run.metadata().creationTimestamp(), now)
              .thenApply(read -> new Finished(read, Instant.now()));
      rounds.put(run.key(), round);
      Runnable wake = run.waker();
      var unused = round.whenComplete((read, failure) -> wake.run());
    }
    return Optional.empty();
  }

  private static Report recheckAt(Report report, Optional<Instant> time, Instant now) {
    return time.map(at -> at.isAfter(now) ? Duration.between(now, at) : Duration.ZERO)
        .map(report::recheckAfter)
        .orElse(report);
  }
}
