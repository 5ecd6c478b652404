package dev.slipway.chaos.workload;

import static java.util.Objects.requireNonNull;

import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A database's one local volume, which its owner moves from Node to Node. */
record LocalVolume(ChaosUser user) {
  /** Returns once the volume is bound under its new name, and Slipway has seen that. */
  void moveTo(Resource machine, String name) {
    String node = machine.metadata().name();
    List<UserEvent.VolumeBound> earlier = user.journal().all(UserEvent.VolumeBound.class);
    try (KubernetesClient cluster = user.kubectl()) {
      Eventually.run(
          "the volume " + name,
          () ->
              objects(cluster, name, node)
                  .forEach(each -> cluster.resource(each).serverSideApply()));
      Eventually.until(
          name + " to be bound",
          () ->
              "Bound"
                  .equals(
                      cluster.persistentVolumes().withName(name).require().getStatus().getPhase()));
      String host = requireNonNull(machine.status().details().at("/hostRef/name").textValue());
      user.journal().add(new UserEvent.VolumeBound(name, host, Instant.now()));
      if (!earlier.isEmpty()) {
        String old = earlier.get(earlier.size() - 1).name();
        user.journal().add(new UserEvent.VolumeDeleted(old, Instant.now()));
        Eventually.run(
            "the end of " + old, () -> cluster.resourceList(objects(cluster, old, node)).delete());
      }
    }
    Eventually.until(
        "the volume to be seen on " + node + " alone",
        () ->
            user.gateways().list(Kinds.MACHINE).stream()
                .filter(each -> each.status().details().at("/membership/localVolumes").asInt() > 0)
                .map(Resource::key)
                .toList()
                .equals(List.of(machine.key())));
  }

  private static List<HasMetadata> objects(KubernetesClient cluster, String name, String node) {
    return cluster
        .resourceList(ChaosUser.template("volume.yaml", Map.of("NAME", name, "NODE", node)))
        .items();
  }
}
