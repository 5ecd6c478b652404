package dev.slipway.simulator.cluster;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.support.RetryQueue;
import dev.slipway.simulator.traffic.TrafficSource;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a {@link ClusterSupervisor} for each cluster in the rack, and for each that a killed
 * simulator left on disk.
 */
public final class ClusterSupervisors implements AutoCloseable {
  private final Path folder;
  private final Rack rack;
  private final Toolchain toolchain;
  private final Clock clock;
  private final Map<String, ClusterSupervisor> supervisors = new ConcurrentHashMap<>();
  private final RetryQueue<String> queue;
  private final RetryQueue<String> finished;

  public ClusterSupervisors(Path dir, Rack rack, Toolchain toolchain, Clock clock) {
    this.folder = dir.resolve("clusters");
    this.rack = rack;
    this.toolchain = toolchain;
    this.clock = clock;
    this.queue = new RetryQueue<>("clusters", key -> syncAll());
    this.finished =
        new RetryQueue<>(
            "finished-clusters",
            id -> Optional.ofNullable(supervisors.remove(id)).ifPresent(ClusterSupervisor::close));
    PrivateFiles.list(folder).forEach(left -> keep(left.getFileName().toString()));
    rack.onChange((before, after) -> queue.add("all"));
    queue.add("all");
  }

  /** Returns the name of each cluster that serves Kubernetes, by its id. */
  public Map<String, String> served() {
    Map<String, String> names = new TreeMap<>();
    supervisors.forEach(
        (id, supervisor) ->
            supervisor.served().ifPresent(served -> names.put(id, served.config().clusterName())));
    return names;
  }

  public Optional<List<TrafficSource>> sources(String id) {
    return Optional.ofNullable(supervisors.get(id))
        .flatMap(ClusterSupervisor::served)
        .map(served -> served.kubelets().serving());
  }

  @Override
  public void close() {
    queue.close();
    finished.close();
    Waiting.forAll(List.copyOf(supervisors.values()), ClusterSupervisor::close);
    ProcessFolder.stopAllUnder(folder);
  }

  private void syncAll() {
    rack.view().clusters().forEach(cluster -> keep(cluster.id()));
    supervisors.values().forEach(ClusterSupervisor::requestSync);
  }

  private void keep(String id) {
    supervisors.computeIfAbsent(
        id,
        key ->
            new ClusterSupervisor(
                folder.resolve(id), rack, toolchain, clock, () -> finished.add(id)));
  }
}
