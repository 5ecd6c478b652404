package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetStatus.MemberState;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a cluster stands against one release, and what to write next. The order is Talos, Kubernetes,
 * add-ons, applications. A rollback writes everything at once, and leaves the versions.
 *
 * @param stored every child is as the release asks
 * @param answered the cluster has reported on something of the release
 * @param erring a child whose error may pass
 * @param inVersions the state is that of its Talos or Kubernetes
 */
record ClusterSync(
    MemberState state,
    String message,
    boolean stored,
    boolean answered,
    @Nullable FleetChild erring,
    boolean inVersions,
    List<ChildResource> writes,
    List<FleetChild> takeovers,
    List<FleetChild> surplus) {

  private record Finding(MemberState state, String message) {}

  static ClusterSync of(
      FleetObservation seen,
      Set<String> approved,
      FleetCluster cluster,
      FleetMember member,
      ClusterContent content) {
    if (content.fault() != null) {
      return new ClusterSync(
          MemberState.HELD,
          content.fault(),
          false,
          false,
          null,
          false,
          List.of(),
          List.of(),
          List.of());
    }
    ChildMatching children = new ChildMatching(seen, cluster, content);
    List<String> differing =
        content.children().keySet().stream()
            .filter(
                entry ->
                    member.stored()
                        ? !children.present.containsKey(entry)
                            || children.takeovers.contains(children.present.get(entry))
                        : !children.isAsAsked(entry))
            .toList();
    List<FleetChild> current =
        content.children().keySet().stream()
            .filter(entry -> !differing.contains(entry))
            .map(entry -> requireNonNull(children.present.get(entry)))
            .toList();
    VersionStep versions =
        member.rollback() || member.proven()
            ? VersionStep.DONE
            : VersionStep.of(cluster.nodes(), content.versions(), member.raised());
    List<FleetChild> unapproved =
        children.takeovers.stream().filter(child -> !approved.contains(child.uid())).toList();

    List<Finding> findings = new ArrayList<>();
    List<ChildResource> writes = new ArrayList<>();
    if (!unapproved.isEmpty()) {
      findings.add(
          new Finding(
              MemberState.HELD,
              "Taking over "
                  + unapproved.get(0).kind().name()
                  + " "
                  + unapproved.get(0).name()
                  + " waits for approval"));
    } else if (versions.state() != MemberState.HEALTHY) {
      Stream.ofNullable(versions.raised())
          .forEach(
              spec ->
                  writes.add(
                      ChildResource.owned(Kinds.CLUSTER, cluster.name(), cluster.labels(), spec)));
    } else {
      differing.stream()
          .filter(entry -> member.rollback() || isDue(entry, differing, children, content))
          .map(children::request)
          .forEach(writes::add);
      // Nodes may need an add-on to become Ready, so that is asked of them last.
      if (member.raised()
          && !member.proven()
          && !member.rollback()
          && cluster.nodes() != null
          && !cluster.nodes().ready()) {
        versions = VersionStep.awaiting(cluster.nodes(), true);
      }
    }
    findings.add(new Finding(versions.state(), versions.message()));
    current.forEach(child -> findings.add(new Finding(child.state(), child.message())));
    for (ChildResource write : writes) {
      String name = write.kind().name() + " " + write.name();
      String refusal =
          seen.refusals().get(write.kind().key(seen.fleet().namespace(), write.name()).toString());
      findings.add(
          refusal == null
              ? new Finding(MemberState.UPDATING, name + " is being written")
              : new Finding(MemberState.HELD, name + " was refused: " + refusal));
    }
    if (!differing.isEmpty() && writes.isEmpty()) {
      findings.add(
          new Finding(MemberState.UPDATING, "Its applications wait for what they depend on"));
    }
    if (cluster.absence() != null) {
      findings.add(0, new Finding(MemberState.ABSENT, cluster.absence()));
    }
    Finding worst =
        findings.stream()
            .reduce((one, other) -> other.state().compareTo(one.state()) > 0 ? other : one)
            .orElseThrow();
    return new ClusterSync(
        worst.state(),
        worst.message(),
        differing.isEmpty() && versions.raised() == null,
        worst.state() != MemberState.ABSENT
            && (member.raised()
                || (!current.isEmpty()
                    && writes.isEmpty()
                    && current.stream().allMatch(FleetChild::answered))),
        current.stream().filter(FleetChild::erring).findFirst().orElse(null),
        versions.state() == worst.state() && worst.state() != MemberState.HEALTHY,
        // A rollback must be in place when an absent cluster comes back.
        cluster.absence() == null || member.rollback() ? writes : List.of(),
        children.takeovers,
        children.surplus);
  }

  ClusterSync failed() {
    return new ClusterSync(
        MemberState.FAILED,
        erring == null ? message : erring.message(),
        stored,
        answered,
        erring,
        false,
        writes,
        takeovers,
        surplus);
  }

  /** A child that is written before its dependency would take that one's old health for its new. */
  private static boolean isDue(
      String entry, List<String> differing, ChildMatching children, ClusterContent content) {
    FleetChild addons = children.present.get(FleetChild.ADDONS);
    boolean addonsReady =
        !content.children().containsKey(FleetChild.ADDONS)
            || (!differing.contains(FleetChild.ADDONS)
                && requireNonNull(addons).state() == MemberState.HEALTHY);
    return entry.equals(FleetChild.ADDONS)
        || (addonsReady && children.dependenciesOf(entry).noneMatch(differing::contains));
  }
}
