package dev.slipway.pools.canary;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One Rollout, as its pool remembers it.
 *
 * @param canary missing from what release 0.1.0 stored
 * @param wanted the newest step that it has asked for
 * @param mostReady the most canaries that have been available in that step
 * @param movedAt when the step began, last gained a canary, or stopped being ready
 */
@RecordBuilder
public record TemplateRollout(
    String name,
    RolloutSpec spec,
    @Nullable CanaryState canary,
    RolloutStatus.@Nullable Wanted wanted,
    int mostReady,
    Instant movedAt)
    implements TemplateRolloutBuilder.With {
  public String template() {
    return spec.canaryRevision();
  }

  /** How many members are to run the template. Below 100 percent, one is left to compare with. */
  public int canaries(int size, int available) {
    int weight = wanted == null ? 0 : wanted.weight();
    return Math.min(
        FixedOrPercent.percent(weight).roundedUp(size),
        weight < 100 && available > 1 ? available - 1 : available);
  }

  TemplateRollout withStep(RolloutStatus.@Nullable Wanted step, Instant now) {
    return step == null || (wanted != null && step.step() <= wanted.step())
        ? this
        : new TemplateRollout(name, spec, canary, step, 0, now);
  }

  /** Tells the Rollout what to judge, or ends it if the canaries do not get ready, or not again. */
  TemplateRollout observing(CanaryMembers members, Duration timeout, Instant now) {
    boolean ready = members.ready() >= members.wanted();
    CanaryState.Reached reached = reached();
    if (wanted != null && (ready || !awaitsStep())) {
      double share = (double) members.ready() / Math.max(1, members.size());
      reached =
          new CanaryState.Reached(
              wanted.step(), Math.round(Math.min(1, share) * 1000) / 10.0, ready);
    }
    boolean moved = canary == null || members.ready() > mostReady || (!ready && !awaitsCanaries());
    RolloutSpec.Target target =
        new RolloutSpec.Target(
            null,
            spec.subject().name(),
            new RolloutSpec.Members(List.of(), members.canaries()),
            new RolloutSpec.Members(List.of(), members.stable()));
    String waitingFor =
        ready
            ? null
            : "%s of %s canaries are available%s"
                .formatted(
                    members.ready(),
                    members.wanted(),
                    members.obstacle() == null ? "" : ". " + members.obstacle());
    TemplateRollout next =
        new TemplateRollout(
            name,
            spec.withTargets(List.of(target)),
            new CanaryState(reached, waitingFor, true),
            wanted,
            Math.max(mostReady, members.ready()),
            moved ? now : movedAt);
    if (members.refused()) {
      return next.ended(
          RolloutSpec.Cause.FAILED, "A member cannot take the template. " + members.obstacle());
    }
    return next.givesUpAt(timeout).filter(time -> !now.isBefore(time)).isPresent()
        ? next.ended(
            RolloutSpec.Cause.FAILED,
            "No further member became available within %s: %s"
                .formatted(Durations.format(timeout), waitingFor))
        : next;
  }

  /** Empty while the canaries are ready. The Rollout's own deadline covers no approval or hold. */
  public Optional<Instant> givesUpAt(Duration timeout) {
    return awaitsCanaries() ? Optional.of(movedAt.plus(timeout)) : Optional.empty();
  }

  TemplateRollout ended(RolloutSpec.Cause cause, String message) {
    return arrived().withSpec(spec.withEnded(new RolloutSpec.Ended(cause, message)));
  }

  /** Whether it has passed, and the other members have yet to run its template. */
  boolean spreads(@Nullable String stable) {
    return template().equals(stable) && spec.ended() == null && canary != null && canary.serves();
  }

  TemplateRollout arrived() {
    return withCanary(new CanaryState(reached(), null, false));
  }

  public Optional<RolloutObservation> observation() {
    return Optional.ofNullable(canary).map(seen -> RolloutObservation.of(name, spec, seen));
  }

  private boolean awaitsCanaries() {
    CanaryState.Reached reached = reached();
    return awaitsStep() || (reached != null && !reached.ready());
  }

  private boolean awaitsStep() {
    CanaryState.Reached reached = reached();
    return wanted != null && (reached == null || reached.step() < wanted.step());
  }

  private CanaryState.@Nullable Reached reached() {
    return canary == null ? null : canary.reached();
  }
}
