package dev.slipway.bench.scale;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.light.LightSite;

/** How large a fleet is. All but the clusters are counted for each cluster. */
record ScaleSize(int clusters, int hosts, int machines, int applications) {
  static ScaleSize of(BenchSettings settings) {
    ScaleSize size =
        new ScaleSize(
            settings.number("clusters", 1000),
            settings.number("hostsEach", 10),
            settings.number("machinesEach", 1),
            settings.number("applicationsEach", 10));
    if (size.clusters < 10
        || size.machines > size.hosts
        || size.applications > 100
        || (long) (size.clusters + ScaleDriver.WARM_UP_CLUSTERS) * size.hosts
            > LightSite.MAX_HOSTS) {
      throw new IllegalArgumentException(
          "A fleet has at least 10 clusters, at most "
              + LightSite.MAX_HOSTS
              + " hosts, no more Machines than hosts, and at most 100 Applications in a cluster");
    }
    return size;
  }

  ScaleSize tenth() {
    return new ScaleSize(clusters / 10, hosts, machines, applications);
  }

  String describe() {
    return "%,d hosts, %,d Clusters, %,d Machines and %,d Applications"
        .formatted(clusters * hosts, clusters, clusters * machines, clusters * applications);
  }
}
