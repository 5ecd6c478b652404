package dev.slipway.pools.canary;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Digests;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.pools.plan.Goal;
import dev.slipway.pools.plan.Roster;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which template a pool's default version runs, and which is on trial.
 *
 * @param stable null before the pool's first plan
 * @param worked a member has been available, so there is something to protect
 * @param past the attempts that have ended, oldest first
 * @param begun how many attempts there have been
 */
public record Promotions(
    @Nullable String stable,
    boolean worked,
    @Nullable Attempt running,
    @Nullable Rejection rejected,
    List<Attempt> past,
    int begun) {
  public static final Promotions NONE = new Promotions(null, false, null, null, List.of(), 0);

  private static final int PAST_SHOWN = 4;

  /** A template that is not tried again until the spec names another, or a person retries. */
  public record Rejection(String template, String rollout, String why) {}

  /** Follows the spec and the verdict of the running Rollout. */
  public Promotions following(
      Metadata pool,
      MachinePoolSpec spec,
      Roster roster,
      Function<String, Optional<RolloutStatus>> statusOf,
      Instant now) {
    String asked = spec.instanceTemplate();
    Promotions next = stable == null ? withStable(inUse(spec, roster).orElse(asked)) : this;
    if (running != null) {
      next =
          statusOf.apply(running.name()).map(status -> hearing(running, status, now)).orElse(this);
    }
    String why = next.running == null ? null : whySuperseded(next.running, spec);
    if (next.running != null && why != null) {
      next = next.closing(next.running.ended(RolloutSpec.Cause.SUPERSEDED, why), null);
    }
    // The roster forgets a revision with its last member, as while all of them are being updated.
    next = next.withWorked(roster.size() > 0 && (worked || !roster.proven().isEmpty()));
    if (next.rejected != null
        && (spec.promotion() == null || !next.rejected.template().equals(asked))) {
      next = next.forgiving();
    }
    String present = requireNonNull(next.stable);
    if (next.running != null || next.rejected != null || present.equals(asked)) {
      return next;
    }
    next =
        next.withSpreading(
            attempt ->
                attempt.ended(
                    RolloutSpec.Cause.SUPERSEDED,
                    "The pool now asks for MachineTemplate " + asked));
    // With no member that has ever worked, there is nothing to protect or to compare with.
    return spec.promotion() == null || !next.worked
        ? next.withStable(asked)
        : next.beginning(pool, spec, present, spec.promotion().policyRef(), now);
  }

  /** With what the plan has found of the running attempt's members. */
  public Promotions seeing(Tracks tracks, Duration patience, Instant now) {
    return settling(requireNonNull(running).seeing(tracks, patience, now));
  }

  /** The template that is being taken off its members, given how the last run left things. */
  public Optional<String> withdrawnSince(Promotions before) {
    if (rejected != null) {
      return Optional.of(rejected.template());
    }
    return Optional.ofNullable(before.running)
        .map(Attempt::template)
        .filter(
            tried ->
                !tried.equals(stable) && (running == null || !running.template().equals(tried)));
  }

  /**
   * The pool has nothing more to do about its stable template, so a Rollout that passed with it is
   * Promoted.
   */
  public Promotions arrived() {
    return withSpreading(Attempt::arrived);
  }

  public Promotions forgiving() {
    return new Promotions(stable, worked, running, null, past, begun);
  }

  /** The Rollouts that are to exist, oldest first. */
  public List<Attempt> attempts() {
    return Stream.concat(past.stream(), Stream.ofNullable(running)).toList();
  }

  private Promotions hearing(Attempt attempt, RolloutStatus status, Instant now) {
    RolloutStatus.Outcome outcome = status.outcome();
    if (outcome != null) {
      return outcome.result() == RolloutStatus.Result.PROMOTED
          ? closing(attempt, null).withStable(attempt.template())
          : closing(attempt, outcome.message());
    }
    return settling(
        status.steps().stream().anyMatch(PromotionPolicySpec.Step::shadow)
            ? attempt.ended(
                RolloutSpec.Cause.FAILED,
                "PromotionPolicy "
                    + attempt.spec().policyRef()
                    + " has a shadow step, and no traffic can be mirrored to a Node")
            : attempt.told(status.wanted(), now));
  }

  private Promotions settling(Attempt attempt) {
    RolloutSpec.Ended ended = attempt.spec().ended();
    return ended == null
        ? new Promotions(stable, worked, attempt, rejected, past, begun)
        : closing(attempt, ended.message());
  }

  private Promotions closing(Attempt attempt, @Nullable String whyRejected) {
    List<Attempt> ended =
        Stream.concat(
                past.stream().skip(Math.max(0, past.size() + 1 - PAST_SHOWN)), Stream.of(attempt))
            .toList();
    return new Promotions(
        stable,
        worked,
        null,
        whyRejected == null ? null : new Rejection(attempt.template(), attempt.name(), whyRejected),
        ended,
        begun);
  }

  private Promotions beginning(
      Metadata pool, MachinePoolSpec spec, String from, String policy, Instant now) {
    // An Application may have the pool's name, and a restored database an earlier count.
    String name =
        Goal.prefixOf(pool.name())
            + Digests.of(List.of(pool.uid(), pool.generation(), begun)).substring(0, 7);
    RolloutSpec rollout =
        new RolloutSpec(
            spec.clusterRef(),
            new RolloutSpec.Subject(Kinds.MACHINE_POOL.name(), pool.name()),
            policy,
            from,
            spec.instanceTemplate(),
            List.of(),
            null);
    return new Promotions(
        stable,
        worked,
        new Attempt(name, rollout, CanaryState.STARTING, null, 0, now),
        null,
        past,
        begun + 1);
  }

  private Promotions withSpreading(UnaryOperator<Attempt> change) {
    List<Attempt> changed =
        past.stream()
            .map(attempt -> attempt.spreads(stable) ? change.apply(attempt) : attempt)
            .toList();
    return new Promotions(stable, worked, running, rejected, changed, begun);
  }

  private Promotions withStable(String template) {
    return new Promotions(template, worked, running, rejected, past, begun);
  }

  private Promotions withWorked(boolean has) {
    return new Promotions(stable, has, running, rejected, past, begun);
  }

  /**
   * Another policy takes over only before the first step, since a new start undoes the canaries.
   */
  private static @Nullable String whySuperseded(Attempt attempt, MachinePoolSpec spec) {
    if (spec.promotion() == null) {
      return "The pool has no promotion any more";
    }
    if (!attempt.template().equals(spec.instanceTemplate())) {
      return "The pool now asks for MachineTemplate " + spec.instanceTemplate();
    }
    String policy = spec.promotion().policyRef();
    return attempt.wanted() == null && !attempt.spec().policyRef().equals(policy)
        ? "The pool now names PromotionPolicy " + policy
        : null;
  }

  private static Optional<String> inUse(MachinePoolSpec spec, Roster roster) {
    return roster.members().stream()
        .filter(member -> member.version().equals(spec.defaultVersionName()))
        .findFirst()
        .map(member -> roster.revisionOf(member).template());
  }
}
