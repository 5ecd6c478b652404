package dev.slipway.bench.scale;

import dev.slipway.bench.Settings;
import dev.slipway.bench.light.LightSite;

/** How large a fleet is. All but the clusters are counted for each cluster. */
record Size(int clusters, int hosts, int machines, int applications) {
  static Size of(Settings settings) {
    Size size =
        new Size(
            settings.number("clusters", 1000),
            settings.number("hostsEach", 10),
            settings.number("machinesEach", 1),
            settings.number("applicationsEach", 10));
    if (size.clusters < 10
        || size.machines > size.hosts
        || size.applications > 100
        || (long) (size.clusters + Fleet.WARM_UP_CLUSTERS) * size.hosts > LightSite.MOST) {
      throw new IllegalArgumentException(
          "A fleet has at least 10 clusters, at most "
              + LightSite.MOST
              + " hosts, no more Machines than hosts, and at most 100 Applications in a cluster");
    }
    return size;
  }

  Size tenth() {
    return new Size(clusters / 10, hosts, machines, applications);
  }

  String describe() {
    return "%,d hosts, %,d Clusters, %,d Machines and %,d Applications"
        .formatted(clusters * hosts, clusters, clusters * machines, clusters * applications);
  }
}
