package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.PrometheusClients;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.promotion.notify.WebhookEvent;
import dev.slipway.promotion.notify.WebhookQueue;
import dev.slipway.promotion.notify.WebhookSender;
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

/** Reads Prometheus for the {@link RolloutDecider}, and writes nothing but the Rollout's status. */
@Singleton
public class RolloutController
    implements Controller<RolloutSpec, RolloutStatus, RolloutController.Progress> {
  /** A round that is older than this, as after a suspension, is read again. */
  private static final Duration ROUND_KEEPS = Duration.ofSeconds(10);

  record Progress(
      @JsonProperty("course") RolloutState state,
      @JsonProperty("mailbox") WebhookQueue<WebhookEvent> queue) {}

  private record Finished(AnalysisRound round, Instant at) {}

  private final PrometheusClients prometheus;
  private final WebhookSender webhooks;
  private final VerdictMetrics metrics;
  private final Map<ResourceKey, CompletableFuture<Finished>> rounds = new ConcurrentHashMap<>();

  RolloutController(PrometheusClients prometheus, WebhookSender webhooks, VerdictMetrics metrics) {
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
  public Class<Progress> progressType() {
    return Progress.class;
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
  public Report reconcile(Run<RolloutSpec, RolloutStatus, Progress> run) {
    // Prometheus counts in milliseconds.
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    Progress before =
        run.progress().orElseGet(() -> new Progress(RolloutState.NEW, WebhookQueue.empty()));
    // A Fleet watches the health of its clusters itself.
    SubjectReport subject =
        run.spec().stage() == null
            ? SubjectReport.read(run)
            : SubjectReport.readyAt(run.spec().stage().complete() ? 2 : before.state().step(), 100);
    RolloutState state = decide(run, subject, applyActions(run, before.state(), now), now);
    run.noteProgress(new Progress(state, before.queue()));

    metrics.count(before.state(), state);

    RolloutReports reports = new RolloutReports(run.key(), run.spec(), subject, state);
    List<Webhook> targets = state.policy() == null ? List.of() : state.policy().webhooks();
    // New events wait for the next run, so that none tells of a verdict that was not committed.
    WebhookQueue<WebhookEvent> queue =
        webhooks
            .deliver(run.key(), before.queue(), run.waker(), now)
            .with(reports.events(run.metadata().uid()), targets, now);
    run.noteProgress(new Progress(state, queue));

    Report report = reports.report();
    Outcome outcome = state.outcome();
    if (outcome != null
        && report.phase().equals(outcome.result().phase())
        && !report.phase().equals(run.resource().status().phase())) {
      metrics.count(outcome.result());
    }
    if (queue.trouble() != null) {
      Obstacle why = RolloutReason.WEBHOOK_FAILED.because(queue.trouble());
      report = report.withCondition("Notified", false, why);
    }
    report = recheckAt(report, webhooks.nextTry(run.key(), queue), now);
    return recheckAt(report, readWhenDue(run, state, now), now);
  }

  @Override
  public Report cleanUp(Run<RolloutSpec, RolloutStatus, Progress> run) {
    forget(run.key());
    return Report.deleted();
  }

  @Override
  public void forget(ResourceKey key) {
    rounds.remove(key);
    webhooks.forget(key);
  }

  /** Applies promote and abort, unless the Rollout has ended or its owner has given it up. */
  private static RolloutState applyActions(
      Run<RolloutSpec, ?, ?> run, RolloutState before, Instant now) {
    RolloutState state = before;
    for (Action action : run.actions()) {
      boolean promote = action.verb() == Action.Verb.PROMOTE;
      if (!promote && action.verb() != Action.Verb.ABORT) {
        continue;
      }
      Outcome outcome = state.outcome();
      if (outcome != null) {
        boolean passed = outcome.result() == Result.PROMOTED;
        run.refuse(
            action, passed ? "it has passed" : "it has ended as " + outcome.result().phase());
      } else if (run.spec().ended() != null) {
        run.refuse(action, "it has ended");
      } else if (promote) {
        state =
            state.ended(
                Result.PROMOTED, RolloutReason.PROMOTED_BY_HAND, "A person promoted it", now);
      } else {
        state = state.ended(Result.ROLLED_BACK, RolloutReason.ABORTED, "A person aborted it", now);
      }
    }
    return state;
  }

  private RolloutState decide(
      Run<RolloutSpec, ?, ?> run, SubjectReport subject, RolloutState state, Instant now) {
    RolloutSpec spec = run.spec();
    PromotionPolicySpec policy =
        run.find(Kinds.PROMOTION_POLICY, spec.policyRef())
            .map(Snapshot::spec)
            .filter(found -> spec.stage() != null || !found.steps().isEmpty())
            .orElse(null);
    boolean approved = state.approval(spec).filter(run::approved).isPresent();
    return RolloutDecider.decide(
        state,
        new RolloutDecider.Facts(spec, subject, policy, takeRound(run.key(), now), approved, now));
  }

  private @Nullable AnalysisRound takeRound(ResourceKey key, Instant now) {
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
      Run<RolloutSpec, ?, ?> run, RolloutState state, Instant now) {
    Optional<Instant> due = state.nextReading();
    if (due.isEmpty() || due.get().isAfter(now)) {
      return due;
    }
    if (!rounds.containsKey(run.key())) {
      PrometheusClient queries =
          prometheus.connect(run.key().namespace(), requireNonNull(state.policy()).prometheus());
      CompletableFuture<Finished> round =
          new RoundReader(queries, state, run.spec())
              .read(run.metadata().creationTimestamp(), now)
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
