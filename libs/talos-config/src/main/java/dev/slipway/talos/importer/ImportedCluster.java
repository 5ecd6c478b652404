package dev.slipway.talos.importer;

import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.RunningConfig;
import dev.slipway.talos.credentials.SecretsBundle;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The configs of a running cluster, checked against its bundle and against each other. */
record ImportedCluster(TalosRelease release, Map<ImportedNode, RunningConfig> nodes) {
  static ImportedCluster of(
      SecretsBundle bundle, List<ImportedNode> given, @Nullable TalosRelease asked) {
    TalosRelease release =
        Optional.ofNullable(asked)
            .or(
                () ->
                    given.stream()
                        .flatMap(node -> node.release().stream())
                        .max(Comparator.naturalOrder()))
            .orElseThrow(
                () ->
                    new ImportRefused(
                        "no config has an installer whose tag is a supported Talos release; say which the nodes run with --talos-version"));
    Map<ImportedNode, RunningConfig> nodes = new LinkedHashMap<>();
    for (ImportedNode node : given) {
      RunningConfig config = read(node, release, asked == null);
      check(node, config, bundle);
      nodes.forEach((other, its) -> checkApart(node, config, other, its));
      nodes.put(node, config);
    }
    return new ImportedCluster(release, nodes);
  }

  List<RunningConfig> configsOf(MachineSpec.Role role) {
    return nodes.values().stream().filter(config -> config.role() == role).toList();
  }

  /** The config that the cluster's own settings are taken from. */
  RunningConfig controlPlane() {
    return configsOf(MachineSpec.Role.CONTROLPLANE).stream()
        .findFirst()
        .orElseThrow(
            () ->
                new ImportRefused(
                    "none of the configs is a control plane's; give every node of the cluster"));
  }

  private static RunningConfig read(ImportedNode node, TalosRelease release, boolean guessed) {
    try {
      return RunningConfig.read(node.text(), release, node.source());
    } catch (InvalidConfig e) {
      String cause = String.valueOf(e.getMessage());
      throw new ImportRefused(
          cause
              + (guessed && cause.contains("does not know")
                  ? " (if the nodes run a newer Talos than "
                      + release.minor()
                      + ", give --talos-version)"
                  : ""));
    }
  }

  private static void check(ImportedNode node, RunningConfig config, SecretsBundle bundle) {
    List<String> otherKeys = config.pathsNotFrom(bundle);
    if (!otherKeys.isEmpty()) {
      throw new ImportRefused(
          "%s has other secrets than the bundle, at %s; talosctl gen secrets --from-controlplane-config makes a cluster's bundle from its config"
              .formatted(node.source(), ConfigPaths.describe(otherKeys)));
    }
    if (config.text("/machine/type").equals("init")) {
      throw new ImportRefused(
          node.source()
              + " has the type init, with which a node bootstraps etcd by itself; change the node's type to controlplane first");
    }
    if (config.isVip(node.address())) {
      throw new ImportRefused(
          node.address() + " is a VIP, which moves between nodes; give the node's own address");
    }
  }

  private static void checkApart(
      ImportedNode node, RunningConfig config, ImportedNode other, RunningConfig its) {
    String both = other.source() + " and " + node.source();
    if (NetworkAddresses.canonical(node.address())
        .equals(NetworkAddresses.canonical(other.address()))) {
      throw new ImportRefused(both + " are both given for " + node.address());
    }
    if (!config.hostname().isEmpty() && config.hostname().equalsIgnoreCase(its.hostname())) {
      throw new ImportRefused(
          both + " have the same hostname, " + config.hostname() + "; give each node's own config");
    }
    if (config.role() == MachineSpec.Role.CONTROLPLANE
        && its.role() == config.role()
        && !(config.endpoint().equals(its.endpoint()) && config.network().equals(its.network()))) {
      throw new ImportRefused(
          both
              + " differ in the cluster's endpoint, subnets or DNS domain, of which a Cluster has one");
    }
  }
}
