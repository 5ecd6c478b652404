package dev.slipway.talos.machine;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.status.MachineReason;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * Keeps two nodes of a cluster from one hostname. A joining node evicts the etcd member that has
 * its hostname, and takes over the Node.
 *
 * @param clusterSettings those that a Machine with none of its own gets
 * @param clusterPatches those that every Machine gets
 */
record HostnameCheck(
    Function<MachineSpec, MachineConfig> render,
    List<TalosConfig> clusterSettings,
    List<JsonNode> clusterPatches) {
  private static final Comparator<Snapshot<MachineSpec, MachineStatus>> OLDEST_FIRST =
      Comparator.comparing(
              (Snapshot<MachineSpec, MachineStatus> machine) ->
                  machine.metadata().creationTimestamp())
          .thenComparing(Snapshot::name);

  /** Why the Machine must not be given this config, if so. */
  Optional<Obstacle> objection(
      Snapshot<MachineSpec, MachineStatus> machine,
      NodeConfig config,
      List<Snapshot<MachineSpec, MachineStatus>> cluster) {
    String hostname = shortened(config.hostname().orElse(machine.name()));
    return cluster.stream()
        .filter(other -> !other.name().equals(machine.name()))
        // A Machine that has its config keeps its name. Among those with none, the oldest gets it.
        .filter(
            other ->
                hasConfig(other)
                    || (!hasConfig(machine) && OLDEST_FIRST.compare(other, machine) < 0))
        .filter(other -> isNamed(other, hostname))
        .findFirst()
        .map(other -> "Machine " + other.name() + " has the same hostname, " + hostname)
        .map(MachineReason.HOSTNAME_TAKEN::because)
        .map(
            taken ->
                config.hostname().isEmpty()
                    ? taken
                    : taken.withAdvice(
                        "Change the hostname that this Machine's config sets. A patch of the Cluster sets it for every Machine of the role."));
  }

  private boolean isNamed(Snapshot<MachineSpec, MachineStatus> machine, String hostname) {
    Optional<String> node = machine.details().map(MachineStatus::nodeName);
    if (node.isPresent()) {
      return shortened(node.get()).equals(hostname);
    }
    // To render every Machine's config for each new one would take too long in a large cluster.
    String sources =
        machine.name() + Json.text(machine.spec()) + Json.text(clusterSettings) + clusterPatches;
    boolean fromSecret = TalosConfig.namesSecret(machine.spec(), clusterSettings, clusterPatches);
    if (!fromSecret && !sources.toLowerCase(Locale.ROOT).contains(hostname)) {
      return false;
    }
    try {
      NodeConfig config = new NodeConfig(render.apply(machine.spec()).yaml());
      return shortened(config.hostname().orElse(machine.name())).equals(hostname);
    } catch (InvalidConfig e) {
      return shortened(machine.name()).equals(hostname);
    }
  }

  private static boolean hasConfig(Snapshot<MachineSpec, MachineStatus> machine) {
    return machine.details().map(MachineStatus::bootstrapDataSecretRef).isPresent();
  }

  private static String shortened(String name) {
    return MachineState.hostnameOf(name).toLowerCase(Locale.ROOT);
  }
}
