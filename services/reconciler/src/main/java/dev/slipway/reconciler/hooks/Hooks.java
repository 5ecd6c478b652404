package dev.slipway.reconciler.hooks;

import static java.util.Objects.requireNonNull;

import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.manifest.Hook.Phase;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.state.HookRun;
import dev.slipway.reconciler.state.HookRun.State;
import dev.slipway.reconciler.state.Journal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the hooks of a plan, each once for a rendering, in the order of their waves. */
public final class Hooks {
  /** A hook that has not succeeded, and so holds up what comes after it. */
  public record Pending(Phase phase, ObjectId id, Why why, String detail, Duration timeLeft) {
    public String describe() {
      return "The " + phase + " hook " + id;
    }

    public boolean failed() {
      return why == Why.FAILED || (why == Why.RUNNING && timeLeft.isNegative());
    }
  }

  /** Why a hook is pending, the most pressing first. */
  public enum Why {
    FAILED,
    /** It could not be made, and that is worth another try. */
    NOT_STARTED,
    /** Its write would lose data. */
    HELD,
    RUNNING,
    NOT_ITS_TURN
  }

  private final Pass pass;
  private final Journal journal;
  private final Plan plan;
  private final Account account;
  private final HookObjects objects;
  private final Map<ObjectId, WriteLoss> held = new LinkedHashMap<>();

  public Hooks(Pass pass, Plan plan, Account account, String targetNamespace) {
    this.pass = pass;
    this.journal = pass.inventory.journal;
    this.plan = plan;
    this.account = account;
    this.objects = new HookObjects(pass, account, targetNamespace);
  }

  /**
   * Takes a phase as far as it goes now. With {@code closedBecause} no hook starts, but those that
   * have started are still followed.
   */
  public Optional<Pending> run(Phase phase, Reason reason, @Nullable String closedBecause) {
    List<Item> hooks = plan.hooks().stream().filter(item -> isDue(item, phase)).toList();
    List<Pending> pending = new ArrayList<>();
    String closed = closedBecause;
    int wave = Integer.MIN_VALUE;
    for (Item item : hooks) {
      if (closed == null
          && !pending.isEmpty()
          && (item.manifest().wave() != wave || hook(item).helm())) {
        closed = pending.get(0).describe() + " has not succeeded";
      }
      wave = item.manifest().wave();
      advance(item, phase, closedBecause == null ? Reason.DEPENDENCY_FAILED : reason, closed)
          .ifPresent(pending::add);
    }
    // Not before the whole phase is over: a Job may need the ServiceAccount of an earlier wave.
    if (pending.isEmpty()) {
      hooks.stream()
          .filter(item -> hook(item).deleteOnSuccess())
          .forEach(item -> journal.hook(item.id(), phase).ifPresent(run -> tidy(item, run)));
    }
    return pending.stream().min(Comparator.comparing(Pending::why));
  }

  /** The hooks that wait for approval. */
  public Map<ObjectId, WriteLoss> held() {
    return held;
  }

  /** Accounts for the hooks that no phase has. */
  public void skipTheRest() {
    plan.hooks()
        .forEach(
            item ->
                account.unlessKnown(
                    item.id(),
                    skipped(item, Reason.FILTERED, "it is a hook for another occasion")));
  }

  private Optional<Pending> advance(
      Item item, Phase phase, Reason reason, @Nullable String closed) {
    HookRun run = journal.hook(item.id(), phase).orElse(null);
    LiveObject live = null;
    try {
      if (run != null) {
        live = objects.find(item, run).orElse(null);
      }
      if (run == null || (run.state() == State.INTENDED && live == null)) {
        if (closed != null) {
          account.unlessKnown(item.id(), skipped(item, reason, closed));
          return Optional.of(
              new Pending(phase, item.id(), Why.NOT_ITS_TURN, closed, Duration.ZERO));
        }
        // Before the intent, from which a hook's time counts. A deletion has its own approval.
        Optional<WriteLoss> loss =
            run == null && phase != Phase.PRE_DELETE && phase != Phase.POST_DELETE
                ? objects.unapprovedLoss(item)
                : Optional.empty();
        if (loss.isPresent()) {
          held.put(item.id(), loss.get());
          account.notAttempted(item.id(), Reason.FILTERED, loss.get().asHold());
          return Optional.of(
              new Pending(phase, item.id(), Why.HELD, loss.get().asHold(), Duration.ZERO));
        }
        run = run == null ? intend(item, phase) : run;
        HookObjects.Made made = objects.start(item, run);
        live = made.live();
        account.applied(item.id(), made.change(), live.uid());
      }
    } catch (HookObjects.NotYet obstacle) {
      account.notAttempted(item.id(), obstacle.reason, obstacle.detail);
      return Optional.of(
          new Pending(phase, item.id(), Why.NOT_STARTED, obstacle.detail, Duration.ZERO));
    } catch (ApiFailure failure) {
      account.failed(item.id(), failure.message(), failure.retryable());
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
      if (failure.retryable() || run == null) {
        return Optional.of(
            new Pending(phase, item.id(), Why.NOT_STARTED, failure.message(), Duration.ZERO));
      }
      run = journal.note(run.failed(failure.message() + " (" + item.manifest().origin() + ")"));
    }
    run = follow(item, run, live);
    if (run.state() == State.SUCCEEDED) {
      pass.inventory.ran(item);
    }
    return account(item, run, live);
  }

  /** A Secret that only an install makes is renewed with the rest. */
  private boolean isDue(Item item, Phase phase) {
    return item.isDue(phase, journal.renderings.occasion())
        || (journal.hook(item.id(), phase).isPresent() && hook(item).occasions().containsKey(phase))
        || (journal.renderings.regenerates()
            && item.id().isSecret()
            && item.manifest().holdsGenerated()
            && item.isDue(phase, Hook.Occasion.INSTALL));
  }

  private HookRun intend(Item item, Phase phase) {
    String token =
        Digests.of(List.of(pass.inventory.round(), phase, item.manifest().digest()))
            .substring(0, 32);
    return journal.note(new HookRun(item.id(), phase, token, Instant.now(), State.INTENDED, ""));
  }

  private HookRun follow(Item item, HookRun run, @Nullable LiveObject live) {
    if (run.over()) {
      return run;
    }
    if (live == null) {
      return journal.note(run.failed("it was deleted before it had finished"));
    }
    if (hook(item).helm() && !Set.of("Job", "Pod").contains(item.id().kind())) {
      return journal.note(run.in(State.SUCCEEDED));
    }
    // Argo CD waits for a hook even if it is annotated not to count towards health.
    Health health = item.id().isVolumeClaim() ? pass.healthOf(item.id(), live) : live.health();
    return switch (health.state()) {
      case HEALTHY -> journal.note(run.in(State.SUCCEEDED));
      case DEGRADED -> journal.note(run.failed(live.health().message()));
      case PROGRESSING, SUSPENDED ->
          run.state() == State.STARTED ? run : journal.note(run.in(State.STARTED));
    };
  }

  private Optional<Pending> account(Item item, HookRun run, @Nullable LiveObject live) {
    if (run.state() == State.FAILED) {
      if (hook(item).deleteOnFailure()) {
        tidy(item, run);
      }
      account.failed(item.id(), run.failure(), false);
      return Optional.of(
          new Pending(run.phase(), item.id(), Why.FAILED, run.failure(), Duration.ZERO));
    }
    if (live == null) {
      account.passedOver(item.id(), "it has run for this revision");
      return Optional.empty();
    }
    account.unlessKnown(
        item.id(), Outcome.Applied.of(item.id().ref(), Change.UNCHANGED, live.uid()));
    Instant deadline = run.since().plus(pass.context.spec().sync().timeout());
    return run.over()
        ? Optional.empty()
        : Optional.of(
            new Pending(
                run.phase(),
                item.id(),
                Why.RUNNING,
                live.health().message(),
                Duration.between(Instant.now(), deadline)));
  }

  private void tidy(Item item, HookRun run) {
    try {
      if (objects.delete(item, run)) {
        account.pruned(item.id(), true);
      }
    } catch (ApiFailure failure) {
      // The sync does not depend on it, and the next run tries again.
      account.failed(item.id(), "it has run, and could not be deleted: " + failure.message(), true);
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
    }
  }

  private static Outcome skipped(Item item, Reason reason, String detail) {
    return Outcome.NotAttempted.of(item.id().ref(), reason, detail);
  }

  private static Hook hook(Item item) {
    return requireNonNull(item.manifest().hook());
  }
}
