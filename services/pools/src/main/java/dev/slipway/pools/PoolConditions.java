package dev.slipway.pools;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResourceReader;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.pools.canary.TemplatePromotion;
import dev.slipway.pools.canary.TemplateRollout;
import dev.slipway.pools.plan.HeldChange;
import dev.slipway.pools.plan.MemberAvailability;
import dev.slipway.pools.plan.PoolMember;
import dev.slipway.pools.plan.PoolReason;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Derives a pool's phase and conditions from its members, held changes and Rollout. */
final class PoolConditions {
  private static final String UPDATING = "Updating";

  private PoolConditions() {}

  static Report of(
      MemberStates states,
      TemplatePromotion promotion,
      Optional<HeldPlan> shrink,
      ResourceReader reader) {
    List<HeldChange> holds = states.plan().holds();
    Optional<Report> changing = changing(states);
    MachinePoolSpec.WaitForInstances wait = states.desired().spec().waitForInstances();
    boolean awaitsUpdates = wait.enabled() && wait.status() == MachinePoolSpec.Awaited.UPDATED;
    Report report =
        shrink
            .map(plan -> ShrinkGuard.report(states.desired().name(), plan))
            .or(() -> rolledBack(promotion, states))
            .or(() -> first(holds).map(why -> Report.waiting("Held", why)))
            .or(() -> rollingOut(promotion, reader))
            .or(() -> changing.filter(unused -> wait.enabled() || !exist(states)))
            .or(() -> outdated(states).filter(unused -> awaitsUpdates))
            .orElseGet(
                () ->
                    Report.ready(
                        changing.map(Report::phase).orElse("Ready"), availableCount(states)));
    Obstacle stability =
        changing
            .map(Report::readiness)
            .map(fact -> new Obstacle(fact.reason(), fact.message(), ""))
            .orElse(
                PoolReason.STABLE.because("Every member is available, and none is being changed"));
    report = report.withCondition("Stable", changing.isEmpty(), stability);
    for (HeldChange.Topic topic : HeldChange.Topic.values()) {
      var held = first(holds.stream().filter(hold -> hold.topic() == topic).toList());
      Obstacle why = held.orElse(PoolReason.NOT_HELD.because(topic.allClear()));
      report = report.withCondition(topic.condition(), held.isEmpty(), why);
    }
    return report;
  }

  private static Optional<Report> rolledBack(TemplatePromotion promotion, MemberStates states) {
    TemplatePromotion.Rejection rejected = promotion.rejected();
    if (rejected == null) {
      return Optional.empty();
    }
    boolean underWay =
        states.members().stream()
            .anyMatch(
                each -> states.plan().behind().contains(each.name()) || !states.settled(each));
    String message =
        "MachineTemplate %s is rejected, and the pool keeps %s: %s"
            .formatted(rejected.template(), promotion.stable(), rejected.why());
    Obstacle why =
        PoolReason.ROLLED_BACK.because(message, rejected.rollout(), states.desired().name());
    return Optional.of(Report.waiting(underWay ? "RollingBack" : "RolledBack", why));
  }

  private static Optional<Report> rollingOut(TemplatePromotion promotion, ResourceReader reader) {
    TemplateRollout running = promotion.running();
    if (running == null) {
      return Optional.empty();
    }
    String detail =
        reader
            .find(Kinds.ROLLOUT, running.name())
            .map(rollout -> ". " + rollout.readyCondition().message())
            .orElse("");
    String message = "MachineTemplate " + running.template() + " is on trial" + detail;
    return Optional.of(
        Report.waiting(
            "Progressing", PoolReason.WAITING_FOR_ROLLOUT.because(message, running.name())));
  }

  private static boolean exist(MemberStates states) {
    List<PoolMember> staying = states.staying();
    return staying.size() == states.desired().size()
        && staying.stream()
            .allMatch(member -> states.resources().machines().containsKey(member.name()));
  }

  private static Optional<Report> changing(MemberStates states) {
    Optional<PoolMember> unsettled =
        states.members().stream()
            .filter(member -> !states.settled(member))
            .min(
                Comparator.comparing((PoolMember member) -> !states.failed(member))
                    .thenComparing(member -> member.stage() == PoolMember.Stage.OUTGOING));
    if (unsettled.isPresent()) {
      PoolMember member = unsettled.get();
      String message =
          availableCount(states) + ". " + member.name() + ": " + states.waitsFor(member);
      Obstacle why = PoolReason.WAITING_FOR_MEMBERS.because(message, member.name());
      return Optional.of(Report.waiting(phase(states, member), why));
    }
    boolean done =
        states.plan().waiting().isEmpty() && states.staying().size() == states.desired().size();
    String message = availableCount(states) + ", and a change waits";
    Obstacle why = PoolReason.WAITING_FOR_ROOM.because(message, states.desired().name());
    return done ? Optional.empty() : Optional.of(Report.waiting(UPDATING, why));
  }

  private static String phase(MemberStates states, PoolMember member) {
    if (member.healing()) {
      return "Healing";
    }
    if (states.failed(member)) {
      return Status.DEGRADED;
    }
    if (!states.plan().behind().isEmpty() || (member.startedAt().isEmpty() && !member.fresh())) {
      return UPDATING;
    }
    if (member.stage() != PoolMember.Stage.STAYING || member.startedAt().isEmpty()) {
      return "Resizing";
    }
    return states.plan().availability().get(member.name()) == MemberAvailability.DOWN
        ? Status.DEGRADED
        : "Verifying";
  }

  private static Optional<Report> outdated(MemberStates states) {
    Set<String> behind = states.plan().behind();
    String text = "Members that are not updated unasked: " + behind.size() + ", among them ";
    return behind.stream()
        .min(Comparator.naturalOrder())
        .map(text::concat)
        .map(message -> Report.waiting("Outdated", PoolReason.MEMBERS_OUTDATED.because(message)));
  }

  private static String availableCount(MemberStates states) {
    return "%s of %s members are available"
        .formatted(
            states.members().stream().filter(states::serves).count(), states.desired().size());
  }

  /** The first hold, with a count of the others of its topic. */
  private static Optional<Obstacle> first(List<HeldChange> holds) {
    if (holds.isEmpty()) {
      return Optional.empty();
    }
    HeldChange first = holds.get(0);
    long others =
        holds.stream().filter(hold -> hold.topic() == first.topic()).distinct().count() - 1;
    String more = others == 0 ? "" : " (and " + others + " more)";
    return Optional.of(first.obstacle().withMessage(first.message() + more));
  }
}
