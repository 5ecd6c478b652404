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
import dev.slipway.pools.plan.DesiredPool;
import dev.slipway.pools.plan.MemberList;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which template a pool's default version runs, and which a Rollout is testing.
 *
 * @param stable null before the pool's first plan
 * @param worked a member has been available, so there is something to protect
 * @param past the Rollouts that have ended, oldest first
 * @param begun how many Rollouts there have been
 */
@RecordBuilder
public record TemplatePromotion(
    @Nullable String stable,
    boolean worked,
    @Nullable TemplateRollout running,
    @Nullable Rejection rejected,
    List<TemplateRollout> past,
    int begun)
    implements TemplatePromotionBuilder.With {
  public static final TemplatePromotion NONE =
      new TemplatePromotion(null, false, null, null, List.of(), 0);

  private static final int PAST_SHOWN = 4;

  /** A template that is not tried again until the spec names another, or a person retries. */
  public record Rejection(String template, String rollout, String why) {}

  /** Follows the spec and the verdict of the running Rollout. */
  public TemplatePromotion following(
      Metadata pool,
      MachinePoolSpec spec,
      MemberList memberList,
      Function<String, Optional<RolloutStatus>> statusOf,
      Instant now) {
    String asked = spec.instanceTemplate();
    TemplatePromotion next =
        stable == null ? withStable(inUse(spec, memberList).orElse(asked)) : this;
    if (running != null) {
      next =
          statusOf
              .apply(running.name())
              .map(status -> withVerdict(running, status, now))
              .orElse(this);
    }
    String why = next.running == null ? null : whySuperseded(next.running, spec);
    if (next.running != null && why != null) {
      next = next.closing(next.running.ended(RolloutSpec.Cause.SUPERSEDED, why), null);
    }
    // Remembered here, since the member list forgets a revision when its last member is updated.
    next = next.withWorked(memberList.size() > 0 && (worked || !memberList.proven().isEmpty()));
    if (next.rejected != null
        && (spec.promotion() == null || !next.rejected.template().equals(asked))) {
      next = next.withRejected(null);
    }
    String present = requireNonNull(next.stable);
    if (next.running != null || next.rejected != null || present.equals(asked)) {
      return next;
    }
    String replaced = "The pool now asks for MachineTemplate " + asked;
    next = next.withSpreading(rollout -> rollout.ended(RolloutSpec.Cause.SUPERSEDED, replaced));
    // With no member that has ever worked, there is nothing to protect or to compare with.
    return spec.promotion() == null || !next.worked
        ? next.withStable(asked)
        : next.beginning(pool, spec, present, spec.promotion().policyRef(), now);
  }

  /** Updates the running Rollout with the state of its canaries. */
  public TemplatePromotion observing(CanaryMembers members, Duration timeout, Instant now) {
    return closingIfEnded(requireNonNull(running).observing(members, timeout, now));
  }

  /** The template that is being taken off its members, given how the last run left things. */
  public Optional<String> withdrawnSince(TemplatePromotion before) {
    if (rejected != null) {
      return Optional.of(rejected.template());
    }
    return Optional.ofNullable(before.running)
        .map(TemplateRollout::template)
        .filter(
            tried ->
                !tried.equals(stable) && (running == null || !running.template().equals(tried)));
  }

  /** Every member runs the stable template, so the Rollout that passed with it becomes Promoted. */
  public TemplatePromotion arrived() {
    return withSpreading(TemplateRollout::arrived);
  }

  /** The Rollouts that are to exist, oldest first. */
  public List<TemplateRollout> rollouts() {
    return Stream.concat(past.stream(), Stream.ofNullable(running)).toList();
  }

  private TemplatePromotion withVerdict(
      TemplateRollout rollout, RolloutStatus status, Instant now) {
    RolloutStatus.Outcome outcome = status.outcome();
    if (outcome != null) {
      return outcome.result() == RolloutStatus.Result.PROMOTED
          ? closing(rollout, null).withStable(rollout.template())
          : closing(rollout, outcome.message());
    }
    if (status.steps().stream().anyMatch(PromotionPolicySpec.Step::shadow)) {
      String why = "PromotionPolicy %s has a shadow step, and no traffic can be mirrored to a Node";
      return closingIfEnded(
          rollout.ended(RolloutSpec.Cause.FAILED, why.formatted(rollout.spec().policyRef())));
    }
    return closingIfEnded(rollout.withStep(status.wanted(), now));
  }

  private TemplatePromotion closingIfEnded(TemplateRollout rollout) {
    RolloutSpec.Ended ended = rollout.spec().ended();
    return ended == null ? withRunning(rollout) : closing(rollout, ended.message());
  }

  private TemplatePromotion closing(TemplateRollout rollout, @Nullable String whyRejected) {
    List<TemplateRollout> ended =
        Stream.concat(
                past.stream().skip(Math.max(0, past.size() + 1 - PAST_SHOWN)), Stream.of(rollout))
            .toList();
    Rejection rejection =
        whyRejected == null ? null : new Rejection(rollout.template(), rollout.name(), whyRejected);
    return withRunning(null).withRejected(rejection).withPast(ended);
  }

  private TemplatePromotion beginning(
      Metadata pool, MachinePoolSpec spec, String from, String policy, Instant now) {
    // An Application may have the pool's name, and a restored database an earlier count.
    String name =
        DesiredPool.prefixOf(pool.name())
            + Digests.of(List.of(pool.uid(), pool.generation(), begun)).substring(0, 7);
    RolloutSpec rollout =
        new RolloutSpec(
            spec.clusterRef(),
            new RolloutSpec.Subject(Kinds.MACHINE_POOL.name(), pool.name()),
            policy,
            from,
            spec.instanceTemplate(),
            List.of(),
            null,
            null);
    TemplateRollout first = new TemplateRollout(name, rollout, CanaryState.STARTING, null, 0, now);
    return withRunning(first).withRejected(null).withBegun(begun + 1);
  }

  private TemplatePromotion withSpreading(UnaryOperator<TemplateRollout> change) {
    return withPast(
        past.stream().map(each -> each.spreads(stable) ? change.apply(each) : each).toList());
  }

  /** A new policy counts only before the first step, since starting over undoes the canaries. */
  private static @Nullable String whySuperseded(TemplateRollout rollout, MachinePoolSpec spec) {
    if (spec.promotion() == null) {
      return "The pool has no promotion any more";
    }
    if (!rollout.template().equals(spec.instanceTemplate())) {
      return "The pool now asks for MachineTemplate " + spec.instanceTemplate();
    }
    String policy = spec.promotion().policyRef();
    return rollout.wanted() == null && !rollout.spec().policyRef().equals(policy)
        ? "The pool now names PromotionPolicy " + policy
        : null;
  }

  private static Optional<String> inUse(MachinePoolSpec spec, MemberList memberList) {
    return memberList.members().stream()
        .filter(member -> member.version().equals(spec.defaultVersionName()))
        .findFirst()
        .map(member -> memberList.revisionOf(member).template());
  }
}
