package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.config.RunningConfig;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an existing node becomes its Machine's. Until it does, Slipway only reads from
 * it. A node that its specs would change waits for approval, so a first apply changes nothing.
 */
public final class TakeoverCheck {
  private static final String TO_CORRECT =
      "Delete the Machine, which leaves the node as it is, and apply it again. For the last control plane, turn deletionProtection off meanwhile.";

  private TakeoverCheck() {}

  /** Why a node that did not answer is not taken over. */
  public static Obstacle silent(String address, TalosFailure failure) {
    return failure == TalosFailure.UNTRUSTED_NODE || failure == TalosFailure.CLIENT_REJECTED
        ? MachineReason.SECRETS_MISMATCH.because(
            "The Cluster's secrets do not open the node at " + address + ": " + failure.meaning())
        : MachineReason.NODE_UNREACHABLE.because(
            "Waiting for the Talos API at " + address + ": " + failure.meaning());
  }

  /** Why this is not the node that the specs describe, if so. No approval overrides that. */
  public static Optional<Obstacle> mismatch(
      MachineSpec machine, ClusterSpec cluster, SecretsBundle bundle, RunningConfig config) {
    String address = requireNonNull(machine.existing()).address();
    String node = "The node at " + address;
    List<String> otherKeys = config.pathsNotFrom(bundle);
    if (!otherKeys.isEmpty()) {
      return Optional.of(
          MachineReason.SECRETS_MISMATCH.because(
              node
                  + " has other secrets than the Cluster's bundle, at "
                  + ConfigPaths.describe(otherKeys)));
    }
    if (config.role() != machine.role()) {
      return Optional.of(
          MachineReason.ROLE_MISMATCH
              .because(
                  node
                      + " is a "
                      + config.role().wireName()
                      + ", and the Machine's role is "
                      + machine.role().wireName())
              .withAdvice("Check existing.address and role. " + TO_CORRECT));
    }
    if (config.isVip(address)) {
      return Optional.of(
          MachineReason.NODE_MISMATCH
              .because(address + " is a VIP, which moves between nodes")
              .withAdvice("Use the node's own address. " + TO_CORRECT));
    }
    // A worker may reach the API another way, and does not hand out addresses.
    if (machine.role() == MachineSpec.Role.WORKER) {
      return Optional.empty();
    }
    if (!config
        .endpoint()
        .map(ClusterSpec.Endpoint::url)
        .equals(Optional.of(cluster.controlPlaneEndpoint().url()))) {
      return Optional.of(
          MachineReason.NODE_MISMATCH.because(
              node
                  + " has another controlPlaneEndpoint than the Cluster: "
                  + config.endpoint().map(ClusterSpec.Endpoint::url).orElse("none")));
    }
    return config.network().equals(cluster.clusterNetwork())
        ? Optional.empty()
        : Optional.of(
            MachineReason.NODE_MISMATCH.because(
                node
                    + " has another clusterNetwork than the Cluster: "
                    + Json.text(config.network())));
  }

  /**
   * What the takeover waits for; empty if the node is as its specs ask, or the changes are
   * approved.
   *
   * @param steps all that would be done to the node once it is taken over
   * @param approved the digest of the plan that a person has approved
   */
  public static Optional<Report> hold(
      Metadata machine,
      String talosVersion,
      List<ChangePlanner.Decision> steps,
      @Nullable String approved) {
    List<ChangePlanner.Change> changes = new ArrayList<>();
    for (ChangePlanner.Decision step : steps) {
      if (step instanceof ChangePlanner.Refuse refuse) {
        return blocked(MachineReason.NODE_MISMATCH.because(refuse.obstacle().message()));
      }
      if (step instanceof ChangePlanner.Upgrade upgrade
          && isOlder(upgrade.version(), talosVersion)) {
        return blocked(
            MachineReason.NODE_MISMATCH.because(
                "The node runs Talos " + talosVersion + ", which is newer than talosVersion"));
      }
      changes.add((ChangePlanner.Change) step);
    }
    List<String> items =
        changes.stream()
            .map(change -> change.summary() + (change.reboots() ? ", with a reboot" : ""))
            .toList();
    HeldPlan plan =
        HeldPlan.of(
                "The node runs Talos %s, and differs from its specs. Taking it over would %s"
                    .formatted(talosVersion, String.join("; ", items)),
                items)
            .boundTo(
                List.of(machine.uid(), changes.stream().map(ChangePlanner.Change::id).toList()));
    return changes.isEmpty() || plan.digest().equals(approved)
        ? Optional.empty()
        : blocked(MachineReason.TAKEOVER_NEEDS_APPROVAL.because(plan.summary(), machine.name()))
            .map(report -> report.holding(plan));
  }

  private static boolean isOlder(String wanted, String running) {
    return !ReleaseVersion.satisfies(running, wanted)
        && ReleaseVersion.of(running)
            .filter(found -> ReleaseVersion.of(wanted).orElseThrow().compareTo(found) < 0)
            .isPresent();
  }

  private static Optional<Report> blocked(Obstacle why) {
    return Optional.of(Report.waiting(TalosStatus.BLOCKED, why));
  }
}
