package dev.slipway.addons.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.context.StepErrors;
import dev.slipway.addons.graph.StepGraph;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.hostkey.KnownHostsValues;
import dev.slipway.addons.plan.AddonPlan;
import dev.slipway.addons.plan.PlanItem;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.addons.release.ReleaseStep;
import dev.slipway.addons.release.UninstallStep;
import dev.slipway.addons.step.HostKeyStep;
import dev.slipway.addons.step.ManifestStep;
import dev.slipway.addons.step.ObjectRemovalStep;
import dev.slipway.addons.step.WaitStep;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Advances every step of an AddonSet in one run: first the removals, then the items of the spec.
 */
final class StepRunner {
  private final StepContext context;
  private final AddonProgress progress;
  private final AddonPlan plan;
  private final Map<ApplyRef, StepState> states = new LinkedHashMap<>();
  private @Nullable StepState hostKeyState;

  StepRunner(StepContext context) {
    this.context = context;
    this.progress = context.progress();
    this.plan = context.desired().plan();
  }

  /** The state of each step after {@link #advanceAll}, in the order in which they ran. */
  Map<ApplyRef, StepState> states() {
    return states;
  }

  /**
   * Returns the plan that waits for approval, if any. An approval is stored with each item, because
   * the plan shrinks as it is carried out.
   */
  Optional<HeldPlan> advanceAll() {
    states.clear();
    removeUnwanted();
    Optional<StepState> waiting = plan.items().isEmpty() ? Optional.empty() : unmetDependency();
    states.putAll(
        StepGraph.advance(
            plan.items(),
            PlanItem::ref,
            PlanItem::needs,
            (item, blocked) -> advance(item, waiting.or(() -> blocked))));
    List<StepContext.PendingApproval> pending = context.takeApprovals();
    if (pending.isEmpty()) {
      return Optional.empty();
    }
    String title =
        pending.stream().anyMatch(StepContext.PendingApproval::upgrade)
            ? "Go ahead with changes that take data or settings away"
            : "Uninstall what holds data, or what other workloads may depend on";
    List<String> lines = pending.stream().flatMap(each -> each.lines().stream()).toList();
    Set<String> withData =
        pending.stream().flatMap(each -> each.withData().stream()).collect(toSet());
    // Bound to the generation, so that the approval cannot cover a later loss of the same thing.
    HeldPlan held =
        HeldPlan.of(title, lines, withData::contains)
            .boundTo(context.run().metadata().generation());
    if (!context.run().approved(held)) {
      return Optional.of(held);
    }
    pending.forEach(each -> each.grant().run());
    return advanceAll();
  }

  /**
   * Items are removed one at a time, because one may rely on another without declaring it. An item
   * that is held delays only those that it declared.
   */
  private void removeUnwanted() {
    List<TrackedItem> earlier = new ArrayList<>();
    for (TrackedItem tracked : progress.unwanted(plan)) {
      List<ApplyRef> ahead =
          earlier.stream().filter(other -> delays(other, tracked)).map(TrackedItem::ref).toList();
      Optional<StepState> blocked = StepGraph.blockedBy(ahead, states);
      states.put(tracked.ref(), StepErrors.catching(context, () -> remove(tracked, blocked)));
      earlier.add(tracked);
    }
  }

  private boolean delays(TrackedItem earlier, TrackedItem later) {
    StepState state = states.get(earlier.ref());
    return !(state instanceof StepState.Done)
        && (!(state instanceof StepState.Held) || earlier.needs.contains(later.ref()));
  }

  private StepState remove(TrackedItem tracked, Optional<StepState> blocked) {
    return tracked.object == null
        ? new UninstallStep(context, tracked).advance(blocked)
        : new ObjectRemovalStep(context, tracked, tracked.object).advance(blocked);
  }

  private StepState advance(PlanItem item, Optional<StepState> blocked) {
    StepState state = StepErrors.catching(context, () -> runStep(item, blocked));
    if (item instanceof PlanItem.HostKey) {
      hostKeyState = state;
    }
    return state;
  }

  /** It holds up what would be installed or upgraded, and no healing. */
  private Optional<StepState> unmetDependency() {
    for (ApplicationSpec.Dependency each : context.desired().spec().dependsOn()) {
      Optional<Boolean> ready =
          context.run().isReady(Kinds.named(each.kind()).orElseThrow(), each.name());
      if (!ready.orElse(false)) {
        String message =
            "waiting for %s %s%s"
                .formatted(
                    each.kind(),
                    each.name(),
                    ready.isEmpty() ? ", which does not exist" : " to be Ready");
        String advice =
            "See what it waits for: slipway describe %s %s"
                .formatted(each.kind().toLowerCase(Locale.ROOT), each.name());
        return Optional.of(
            StepState.blocked(
                AddonReason.WAITING_FOR_DEPENDENCY.because(message).withAdvice(advice)));
      }
    }
    return Optional.empty();
  }

  private StepState runStep(PlanItem item, Optional<StepState> blocked) {
    if (item instanceof PlanItem.Wait wait) {
      return new WaitStep(context, wait).advance(blocked);
    }
    if (item instanceof PlanItem.HostKey hostKey) {
      return new HostKeyStep(context, hostKey).advance();
    }
    TrackedItem tracked = progress.find(item.ref()).orElseThrow();
    Optional<Obstacle> conflict = context.desired().conflictOver(item);
    if (conflict.isPresent() && !tracked.busy()) {
      return StepState.withheld(conflict.get());
    }
    if (item instanceof PlanItem.Manifest manifest) {
      return manifest.obstacle() != null
          ? StepState.blocked(manifest.obstacle())
          : new ManifestStep(context, tracked, manifest).advance(blocked);
    }
    PlanItem.Chart chart = (PlanItem.Chart) item;
    Optional<StepState> first =
        Optional.ofNullable(chart.obstacle()).map(StepState::blocked).or(() -> blocked);
    return chart.ref().equals(plan.argoCd())
        ? argoCd(chart, tracked, first)
        : new ReleaseStep(context, tracked, chart.definition()).advance(first);
  }

  /** Argo CD's release, whose values include the known hosts. */
  private StepState argoCd(PlanItem.Chart chart, TrackedItem tracked, Optional<StepState> blocked) {
    Optional<PlanItem.HostKey> hostKey = plan.hostKeyFor(chart);
    ReleaseStep step =
        new ReleaseStep(
            context, tracked, KnownHostsValues.addTo(chart, hostKey, progress.hostKeys));
    if (hostKey.isEmpty()) {
      progress.hostKeys.inherit(context.target(), tracked.namespace, tracked.name);
      return step.advance(blocked);
    }
    StepState scan = requireNonNull(hostKeyState);
    if (!progress.hostKeys.inherited && !tracked.busy()) {
      return scan;
    }
    // Waiting for the first scan saves an upgrade. A failed scan does not hold Argo CD up.
    return step.advance(
        blocked.or(() -> Optional.of(scan).filter(StepState.Working.class::isInstance)));
  }
}
