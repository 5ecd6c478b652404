package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.fleet.FleetStatus.MemberState;
import dev.slipway.model.kinds.fleet.FleetStatus.Verdict;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A Fleet's Ready condition and its apply result. */
final class FleetReports {
  private static final String RELEASING = "Releasing";
  private static final int NAMES_SHOWN = 5;

  private FleetReports() {}

  /** {@code source} is what keeps the newest revision from being known. */
  static Report of(FleetObservation seen, FleetPlan plan, Optional<Obstacle> source) {
    Report report = readiness(seen, plan, source).withDetails(plan.status());
    return plan.held() == null ? report : report.holding(plan.held());
  }

  /**
   * Accounts for every cluster. A result lists them all, so while clusters are changing there is
   * one only when a stage's verdict does.
   */
  static FleetProgress record(Run<FleetSpec, FleetStatus, FleetProgress> run, FleetPlan plan) {
    List<FleetStatus.Member> clusters =
        plan.status().stages().stream().flatMap(stage -> stage.clusters().stream()).toList();
    boolean quiet =
        clusters.stream().anyMatch(cluster -> cluster.state() == MemberState.UPDATING)
            && run.resource()
                .details()
                .map(FleetReports::verdictsOf)
                .equals(Optional.of(verdictsOf(plan.status())));
    if (quiet && run.resource().observed() && !run.syncRequested() && plan.removed().isEmpty()) {
      return plan.progress();
    }
    ResultRecorder result =
        run.plan(List.of())
            .atRevision(
                plan.status().releases().stream()
                    .findFirst()
                    .map(release -> "release " + release.number())
                    .orElse(null));
    Map<String, FleetMember> members = new TreeMap<>(plan.progress().members());
    Set<String> losing =
        plan.deletions().stream().map(child -> child.spec().clusterRef()).collect(toSet());
    for (FleetStatus.Member cluster : clusters) {
      FleetMember member = requireNonNull(members.get(cluster.name()));
      ApplyRef item = itemOf(cluster.name());
      boolean written =
          member.stored() && member.unreported() != null && !losing.contains(cluster.name());
      if (cluster.state() == MemberState.FAILED) {
        result.failed(item, requireNonNull(cluster.message()), false);
      } else if (written || cluster.state() == MemberState.HEALTHY) {
        result.applied(
            item,
            written ? requireNonNull(member.unreported()) : Outcome.Change.UNCHANGED,
            "release " + member.release());
      } else {
        result.notAttempted(
            item,
            cluster.state() == MemberState.ABSENT
                ? Outcome.Reason.NO_BINDING
                : Outcome.Reason.FILTERED,
            cluster.message());
      }
      if (losing.contains(cluster.name())) {
        members.put(cluster.name(), member.withUnreported(Outcome.Change.UPDATED));
      } else if (written) {
        members.put(cluster.name(), member.withUnreported(null));
      }
    }
    plan.unselected()
        .forEach(
            cluster ->
                result.notAttempted(
                    itemOf(cluster),
                    Outcome.Reason.FILTERED,
                    losing.contains(cluster)
                        ? "Its children are being deleted"
                        : "It is no longer selected, and keeps its children"));
    plan.removed().forEach(cluster -> result.pruned(itemOf(cluster), true));
    return plan.progress().withMembers(members);
  }

  static ApplyRef itemOf(String cluster) {
    return ApplyRef.of(Kinds.CLUSTER.name(), cluster);
  }

  private static List<List<?>> verdictsOf(FleetStatus status) {
    return status.stages().stream()
        .<List<?>>map(stage -> Arrays.asList(stage.name(), stage.release(), stage.verdict()))
        .toList();
  }

  private static Report readiness(
      FleetObservation seen, FleetPlan plan, Optional<Obstacle> source) {
    String name = seen.fleet().name();
    if (seen.clusters().isEmpty()) {
      return Report.waiting(
          "Held",
          FleetReason.NO_CLUSTER_SELECTED.because(
              "Its selector matches no cluster, so nothing is changed or deleted"));
    }
    List<Release> releases = plan.progress().releases();
    Release newest = releases.isEmpty() ? null : releases.get(releases.size() - 1);
    if (newest == null || seen.pins().isEmpty()) {
      return Report.waiting(Status.PENDING, source.orElseThrow());
    }
    if (!newest.active()) {
      boolean stays =
          plan.status().stages().stream()
              .filter(stage -> stage.passed() == null)
              .flatMap(stage -> stage.clusters().stream())
              .anyMatch(cluster -> cluster.release() != null);
      boolean halted = stays || newest.state() == Release.State.HALTED;
      return Report.waiting(
          "Failed",
          (halted ? FleetReason.RELEASE_HALTED : FleetReason.RELEASE_ROLLED_BACK)
              .because(
                  "Release "
                      + newest.number()
                      + " is over. "
                      + newest.failure()
                      + (stays ? ". Clusters with no earlier release keep it" : ""),
                  name,
                  name));
    }
    Optional<FleetStatus.Stage> open =
        plan.status().stages().stream()
            .filter(
                stage -> stage.verdict() != Verdict.PASSED && stage.verdict() != Verdict.PENDING)
            .findFirst();
    boolean deletes =
        plan.progress().offer() != null
            && plan.progress().offer().uids().stream().anyMatch(FleetApprovals::isDeletion);
    if (plan.held() != null && (!deletes || open.isEmpty())) {
      return Report.waiting(
          "AwaitingApproval",
          FleetReason.AWAITING_APPROVAL.because(plan.held().summary(), name, name));
    }
    if (open.isPresent()) {
      String message =
          "Stage "
              + open.get().name()
              + ": "
              + open.get().message()
              + source.map(why -> ". " + why.message()).orElse("");
      return switch (open.get().verdict()) {
        case HELD -> Report.waiting("Held", FleetReason.STAGE_HELD.because(message, name, name));
        case AWAITING_WINDOW ->
            Report.waiting(RELEASING, FleetReason.AWAITING_WINDOW.because(message));
        default -> Report.waiting(RELEASING, FleetReason.RELEASING.because(message, name));
      };
    }
    if (source.isPresent()) {
      return Report.waiting("Held", source.get());
    }
    List<FleetStatus.Member> lagging =
        plan.status().stages().stream().flatMap(stage -> stage.lagging().stream()).toList();
    if (!lagging.isEmpty()) {
      return Report.waiting(
          "Lagging",
          FleetReason.CLUSTERS_LAG.because(
              "Release %s has passed, without %s. %s: %s"
                  .formatted(
                      newest.number(),
                      Excerpts.list(
                          lagging.stream().map(FleetStatus.Member::name).toList(), NAMES_SHOWN),
                      lagging.get(0).name(),
                      lagging.get(0).message()),
              name));
    }
    return plan.deletions().isEmpty() && plan.unselected().isEmpty()
        ? Report.ready(
            "Ready",
            "Release %s runs on %s of %s clusters"
                .formatted(newest.number(), seen.clusters().size(), seen.clusters().size()))
        : Report.waiting(
            RELEASING,
            FleetReason.WAITING_FOR_DELETION.because(
                "Children that it no longer asks for are being deleted", name));
  }
}
