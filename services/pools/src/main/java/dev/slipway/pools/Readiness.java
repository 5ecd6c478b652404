package dev.slipway.pools;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResourceReader;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.pools.canary.Promotions;
import dev.slipway.pools.plan.Fitness;
import dev.slipway.pools.plan.Hold;
import dev.slipway.pools.plan.Member;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a pool's members, holds and Rollout add up to. */
final class Readiness {
  private static final String UPDATING = "Updating";

  private Readiness() {}

  static Report of(
      Standings standings,
      Promotions promotions,
      Optional<HeldPlan> shrink,
      ResourceReader lookup) {
    List<Hold> holds = standings.plan().holds();
    Optional<Report> changing = changing(standings);
    MachinePoolSpec.WaitForInstances wait = standings.goal().spec().waitForInstances();
    Report report =
        shrink
            .map(plan -> ShrinkGuard.report(standings.goal().name(), plan))
            .or(() -> rolledBack(promotions, standings))
            .or(
                () ->
                    holds.stream()
                        .findFirst()
                        .map(
                            hold ->
                                Report.waiting(
                                    "Held", hold.reason(), summary(hold, holds), hold.advice())))
            .or(() -> rollingOut(promotions, lookup))
            .or(() -> changing.filter(unused -> wait.enabled() || !exist(standings)))
            .or(
                () ->
                    outdated(standings)
                        .filter(
                            unused ->
                                wait.enabled() && wait.status() == MachinePoolSpec.Awaited.UPDATED))
            .orElseGet(
                () -> Report.ready(changing.map(Report::phase).orElse("Ready"), tally(standings)));
    report =
        report.withCondition(
            "Stable",
            changing.isEmpty(),
            changing.map(found -> found.readiness().reason()).orElse("Stable"),
            changing
                .map(found -> found.readiness().message())
                .orElse("Every member is available, and none is being changed"));
    for (Hold.Topic topic : Hold.Topic.values()) {
      Optional<Hold> first = holds.stream().filter(hold -> hold.topic() == topic).findFirst();
      report =
          report.withCondition(
              topic.condition(),
              first.isEmpty(),
              first.map(Hold::reason).orElse("NotHeld"),
              first.map(hold -> summary(hold, holds)).orElse(topic.allClear()));
    }
    return report;
  }

  private static Optional<Report> rolledBack(Promotions promotions, Standings standings) {
    return Optional.ofNullable(promotions.rejected())
        .map(
            rejected ->
                Report.waiting(
                    standings.members().stream()
                            .anyMatch(
                                member ->
                                    standings.plan().behind().contains(member.name())
                                        || !standings.settled(member))
                        ? "RollingBack"
                        : "RolledBack",
                    "RolledBack",
                    "MachineTemplate %s is rejected, and the pool keeps %s: %s"
                        .formatted(rejected.template(), promotions.stable(), rejected.why()),
                    "See: slipway describe rollout %s. Then name another instanceTemplate, or run: slipway retry machinepool %s"
                        .formatted(rejected.rollout(), standings.goal().name())));
  }

  private static Optional<Report> rollingOut(Promotions promotions, ResourceReader lookup) {
    return Optional.ofNullable(promotions.running())
        .map(
            attempt ->
                Report.waiting(
                    "Progressing",
                    "WaitingForRollout",
                    "MachineTemplate %s is on trial%s"
                        .formatted(
                            attempt.template(),
                            lookup
                                .find(Kinds.ROLLOUT, attempt.name())
                                .map(rollout -> ". " + rollout.readyCondition().message())
                                .orElse("")),
                    "See: slipway describe rollout " + attempt.name()));
  }

  private static boolean exist(Standings standings) {
    List<Member> staying = standings.staying();
    return staying.size() == standings.goal().size()
        && staying.stream()
            .allMatch(member -> standings.survey().machines().containsKey(member.name()));
  }

  private static Optional<Report> changing(Standings standings) {
    Optional<Member> unsettled =
        standings.members().stream()
            .filter(member -> !standings.settled(member))
            .min(Comparator.comparing(member -> member.stage() == Member.Stage.OUTGOING));
    if (unsettled.isPresent()) {
      Member member = unsettled.get();
      return Optional.of(
          Report.waiting(
              phase(standings, member),
              "WaitingForMembers",
              "%s. %s: %s".formatted(tally(standings), member.name(), standings.waitsFor(member)),
              "See: slipway describe machine " + member.name()));
    }
    boolean done =
        standings.plan().waiting().isEmpty()
            && standings.staying().size() == standings.goal().size();
    return done
        ? Optional.empty()
        : Optional.of(
            Report.waiting(
                UPDATING,
                "WaitingForRoom",
                tally(standings) + ", and a change waits",
                "See: slipway describe machinepool " + standings.goal().name()));
  }

  private static String phase(Standings standings, Member member) {
    if (member.healing()) {
      return "Healing";
    }
    if (!standings.plan().behind().isEmpty() || (member.startedAt().isEmpty() && !member.fresh())) {
      return UPDATING;
    }
    if (member.stage() != Member.Stage.STAYING || member.startedAt().isEmpty()) {
      return "Resizing";
    }
    return standings.plan().fitness().get(member.name()) == Fitness.DOWN ? "Degraded" : "Verifying";
  }

  private static Optional<Report> outdated(Standings standings) {
    Set<String> behind = standings.plan().behind();
    return behind.stream()
        .min(Comparator.naturalOrder())
        .map(
            first ->
                Report.waiting(
                    "Outdated",
                    "MembersOutdated",
                    "Members that are not updated unasked: %s, among them %s"
                        .formatted(behind.size(), first),
                    "Run `slipway restart` or `slipway replace` on them, or set updatePolicy.type to PROACTIVE."));
  }

  private static String tally(Standings standings) {
    return "%s of %s members are available"
        .formatted(
            standings.members().stream().filter(standings::serves).count(),
            standings.goal().size());
  }

  private static String summary(Hold first, List<Hold> holds) {
    long others =
        holds.stream().filter(hold -> hold.topic() == first.topic()).distinct().count() - 1;
    return first.message() + (others == 0 ? "" : " (and " + others + " more)");
  }
}
