package dev.slipway.bench.pools;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.CpuTime;
import dev.slipway.bench.harness.SimulatedSite;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.servers.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * What the restart of one pool took, from the request until every member had rebooted and the pool
 * was Ready.
 *
 * @param processor that of the services, without the JVM's compiler threads
 */
record PoolRestart(int members, Duration time, Duration processor) {
  private static final String POOL = "/api/v1/namespaces/default/machinepools/general";
  private static final Duration TIMEOUT = Duration.ofMinutes(45);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final String SPECS =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: edge}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1, port: %d}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage: {url: "http://images.example.com/v1.12.6/openstack-amd64.raw", checksum: abc}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: cp}
      spec: {clusterRef: edge, role: controlplane, bootstrap: true, bareMetalHostRef: {name: host-1, namespace: default}}
      """;
  private static final String MEMBERS =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: MachineTemplate
      metadata: {name: plain}
      spec: {}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: MachinePool
      metadata: {name: general}
      spec:
        clusterRef: edge
        instanceTemplate: plain
        targetSize: %d
        distributionPolicy: {targetShape: BALANCED}
        updatePolicy: {maxSurge: {fixed: 0}, maxUnavailable: {fixed: %d}}
        waitForInstances: {enabled: true, status: UPDATED}
      """;

  /** Builds the pool on a site of its own, so that no other pool adds to its cost. */
  static PoolRestart measure(Path product, int members, int unavailable)
      throws IOException, InterruptedException {
    try (SimulatedSite site = new SimulatedSite(product)) {
      site.startWithHosts(members + 1);
      site.call("POST", "/api/v1/apply", SPECS.formatted(FreePorts.next()));
      await(
          "the cluster",
          () -> isReady(site.call("GET", "/api/v1/namespaces/default/clusters/edge", "")));
      site.call("POST", "/api/v1/apply", MEMBERS.formatted(members, unavailable));
      await("the pool", () -> isWhole(site, members));

      Duration processorBefore = processorTime(site);
      Instant start = Instant.now();
      site.call("POST", POOL + "/actions/restart", "");
      // The simulator is asked first, so that waiting costs the services nothing.
      await("the reboots", () -> reboots(site).size() >= members);
      await("the pool after its restart", () -> isWhole(site, members));
      PoolRestart restart =
          new PoolRestart(
              members,
              Duration.between(start, Instant.now()),
              processorTime(site).minus(processorBefore));

      List<String> rebooted = reboots(site);
      if (rebooted.size() != members || Set.copyOf(rebooted).size() != members) {
        throw new IllegalStateException("Not each member rebooted once: " + rebooted);
      }
      return restart;
    }
  }

  Duration processorForEach() {
    return processor.dividedBy(members);
  }

  private static Duration processorTime(SimulatedSite site) throws IOException {
    return CpuTime.withChildren(site.services()).minus(CpuTime.ofCompilers(site.services()));
  }

  private static List<String> reboots(SimulatedSite site) throws IOException, InterruptedException {
    return site.simulatorRecord()
        .valueStream()
        .filter(entry -> entry.path("event").asText().equals("reboot"))
        .map(entry -> entry.path("host").asText())
        .toList();
  }

  private static boolean isWhole(SimulatedSite site, int members)
      throws IOException, InterruptedException {
    JsonNode pool = site.call("GET", POOL, "");
    return isReady(pool) && pool.at("/status/available").asInt() == members;
  }

  private static boolean isReady(JsonNode resource) {
    return Json.read(resource, Resource.class).ready();
  }

  private static void await(String what, Callable<Boolean> condition) {
    Tasks.await(what, POLL, TIMEOUT, condition);
  }
}
