package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Proposal;
import dev.slipway.model.Digests;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Spec;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.fleet.FleetStatus.MemberState;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.preview.FieldChange;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Preview.Impact;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which clusters of each stage a Fleet's spec would change. A commit that it has not seen yet is
 * not among the changes.
 */
final class FleetPreview {
  private FleetPreview() {}

  static List<Preview.Change> of(
      Proposal<FleetSpec, FleetStatus, FleetProgress> proposal,
      ContentCache contents,
      Instant now) {
    FleetReader reader = new FleetReader(proposal, proposal.metadata(), proposal.spec());
    FleetObservation seen = reader.observe(reader.clusters(now), Optional.empty(), 1, now);
    if (proposal.metadata().deleting()) {
      return List.of();
    }
    if (seen.clusters().isEmpty()) {
      return List.of(
          new Preview.Change(
              ApplyRef.of(Kinds.FLEET.name(), proposal.key().name()),
              Impact.HELD,
              "its selector matches no cluster, so nothing is changed or deleted",
              null));
    }
    FleetDraft draft =
        new FleetDraft(proposal.progress().orElse(FleetProgress.NONE), seen, contents);
    String digest = Digests.of(seen.spec().template());
    List<Preview.Change> changes = new ArrayList<>();
    draft
        .newest()
        .flatMap(newest -> ReleaseCutter.carriesFailure(draft, digest, newest.pins()))
        .ifPresent(
            why ->
                changes.add(
                    new Preview.Change(
                        ApplyRef.of(Kinds.FLEET.name(), proposal.key().name()),
                        Impact.HELD,
                        "nothing is released before a fix or a retry. " + why,
                        null)));
    for (FleetSpec.Stage stage : seen.spec().stages()) {
      List<FleetCluster> clusters = draft.clustersIn(stage.name());
      if (clusters.isEmpty()) {
        changes.add(
            new Preview.Change(
                ApplyRef.of("Stage", stage.name()),
                Impact.HELD,
                "it has no cluster, so no release passes it",
                null));
      }
      for (FleetCluster cluster : clusters) {
        ClusterContent wanted =
            contents.unpinned(
                seen.spec().template(), digest, cluster.name(), cluster.inputsFrom(0));
        inCluster(draft, cluster, wanted)
            .map(
                found ->
                    new Preview.Change(
                        FleetReports.itemOf(cluster.name()),
                        found.getKey(),
                        "in stage "
                            + stage.name()
                            + (stage.approval() ? ", after approval" : "")
                            + ": "
                            + found.getValue(),
                        null))
            .ifPresent(changes::add);
      }
    }
    Set<String> selected = seen.clusters().stream().map(FleetCluster::name).collect(toSet());
    seen.children().keySet().stream()
        .filter(not(selected::contains))
        .sorted()
        .forEach(
            cluster ->
                changes.add(
                    new Preview.Change(
                        FleetReports.itemOf(cluster),
                        Impact.HELD,
                        "it is not selected, and keeps its children until their deletion is approved",
                        null)));
    return changes;
  }

  private static Optional<Map.Entry<Impact, String>> inCluster(
      FleetDraft draft, FleetCluster cluster, ClusterContent wanted) {
    VersionStep versions = VersionStep.of(cluster.nodes(), wanted.versions(), false);
    if (wanted.fault() != null || versions.state() == MemberState.HELD) {
      return Optional.of(
          Map.entry(Impact.HELD, requireNonNullElse(wanted.fault(), versions.message())));
    }
    FleetMember member = draft.member(cluster);
    Map<String, InCluster> running = Map.of();
    if (member.release() != 0) {
      Release release = draft.release(member.release());
      running =
          draft
              .contents
              .unpinned(
                  release.template(),
                  release.templateDigest(),
                  cluster.name(),
                  member.inputsOf(release.number()))
              .children();
    }
    List<String> parts = new ArrayList<>();
    if (versions.raised() != null) {
      FleetCluster.Nodes nodes = requireNonNull(cluster.nodes());
      ClusterSpec raised =
          versions.raised().atLeast(null, requireNonNull(wanted.versions()).kubernetesVersion());
      if (!raised.talosVersion().equals(nodes.spec().talosVersion())) {
        parts.add("upgrade Talos to " + raised.talosVersion() + ", which reboots its nodes");
      }
      if (!raised.kubernetesVersion().equals(nodes.spec().kubernetesVersion())) {
        parts.add("upgrade Kubernetes to " + raised.kubernetesVersion());
      }
    }
    ChildMatching children = new ChildMatching(draft.seen, cluster, wanted);
    for (Map.Entry<String, InCluster> entry : wanted.children().entrySet()) {
      String name = entry.getKey().equals(FleetChild.ADDONS) ? "the add-ons" : entry.getKey();
      FleetChild child = children.present.get(entry.getKey());
      if (child == null) {
        parts.add("create " + name);
      } else if (children.takeovers.contains(child)) {
        parts.add(
            "take over "
                + child.name()
                + " as "
                + name
                + ", once approved"
                + fieldsOf(child.spec(), children.request(entry.getKey()).spec()));
      } else if (!entry.getValue().equals(running.get(entry.getKey()))) {
        parts.add("update " + name + fieldsOf(running.get(entry.getKey()), entry.getValue()));
      }
    }
    children.surplus.forEach(child -> parts.add("delete " + child.name() + ", once approved"));
    if (parts.isEmpty()) {
      return Optional.empty();
    }
    String when = cluster.closure() == null ? "" : ". It " + cluster.closure().why();
    return Optional.of(
        Map.entry(
            versions.raised() != null ? Impact.UPGRADE : Impact.UPDATE,
            String.join("; ", parts) + when));
  }

  private static String fieldsOf(@Nullable Spec before, Spec after) {
    List<String> fields =
        before == null
            ? List.of()
            : FieldChange.between(before, after).stream().map(FieldChange::field).toList();
    return fields.isEmpty() ? "" : " (" + Excerpts.list(fields, 5) + ")";
  }
}
