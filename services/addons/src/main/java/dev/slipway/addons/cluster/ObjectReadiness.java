package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.diagnosis.WorkloadPods;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.health.VolumeClaims;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.WatchSelector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Collects the objects that are not ready yet, and watches them. */
public final class ObjectReadiness {
  private static final String DEFINITION = "apiextensions.k8s.io/CustomResourceDefinition";
  private static final String JOB = "batch/Job";

  /** The kinds that are awaited. CRDs are among them, because later steps may use their kinds. */
  private static final Set<String> WORKLOADS =
      Set.of(
          "apps/Deployment",
          "apps/StatefulSet",
          "apps/DaemonSet",
          "apps/ReplicaSet",
          "/Pod",
          JOB,
          DEFINITION);

  private static final WatchSelector NODES = WatchSelector.labelled(ResourceType.NODE, "", "");

  private final TargetCluster target;
  private final List<String> awaited = new ArrayList<>();
  private final Map<ObjectId, LiveObject> unhealthyWorkloads = new LinkedHashMap<>();
  private boolean kindMissing;

  public ObjectReadiness(TargetCluster target) {
    this.target = target;
  }

  /** Requires the workloads among a release's objects to be healthy. The caller watches them. */
  public void requireWorkloads(Collection<ObjectName> objects) {
    for (ObjectName object : objects) {
      if (WORKLOADS.contains(object.groupKind())) {
        Optional<ObjectNode> live = target.read(object);
        // A Job may be set to disappear once it has finished.
        if (live.isPresent()
            ? !SyncOption.NO_HEALTH.isIn(live.get())
            : !object.groupKind().equals(JOB)) {
          check(object, live);
        }
      }
    }
  }

  /** Requires an object to exist and be healthy. Even its kind may not exist yet. */
  public void require(ObjectName object) {
    if (target.type(object).isPresent()) {
      check(object, target.read(object));
      target.watch(object);
    } else {
      kindMissing = true;

      awaited.add(target.describe(object) + " (the cluster has no such kind)");
    }
  }

  /** Requires every Node to be Ready, and that there is one. */
  public void requireAllNodes() {
    List<ObjectNode> nodes = nodes();
    target.watch(NODES);
    if (nodes.isEmpty()) {
      awaited.add("all Nodes to be Ready (the cluster has no Node yet)");
    }
    for (ObjectNode node : nodes) {
      Health health = Health.of(node);
      if (!health.healthy()) {
        awaited.add("Node " + ObjectId.of(node).name() + " (" + health.message() + ")");
      }
    }
  }

  /** One phrase for each object that is not ready. */
  public List<String> awaited() {
    return awaited.stream().distinct().toList();
  }

  public Map<ObjectId, LiveObject> unhealthyWorkloads() {
    return unhealthyWorkloads;
  }

  /** Whether a kind is not served yet. No watch reports when it is, so the caller must poll. */
  public boolean kindMissing() {
    return kindMissing;
  }

  private void check(ObjectName object, Optional<ObjectNode> live) {
    Optional<String> fault =
        live.isEmpty() ? Optional.of("it does not exist") : faultOf(live.get());
    fault.ifPresent(why -> awaited.add(target.describe(object) + " (" + why + ")"));
    if (fault.isPresent() && live.isPresent() && WorkloadPods.isWorkload(ObjectId.of(live.get()))) {
      ObjectNode workload = live.get();
      target
          .type(object)
          .ifPresent(
              type -> unhealthyWorkloads.put(ObjectId.of(workload), LiveObject.of(type, workload)));
    }
  }

  private Optional<String> faultOf(JsonNode live) {
    Health health = Health.of(live);
    ObjectId id = ObjectId.of(live);
    if (!health.healthy()
        && !(id.isVolumeClaim() && VolumeClaims.awaitsConsumer(target.api(), id))) {
      return Optional.of(health.message());
    }
    if (!ObjectName.of(live, "").groupKind().equals("apps/DaemonSet")
        || live.at("/status/desiredNumberScheduled").asInt() > 0) {
      return Optional.empty();
    }
    Optional<String> fault = DaemonSetPlacement.awaited(live, nodes());
    fault.ifPresent(why -> target.watch(NODES));
    return fault;
  }

  private List<ObjectNode> nodes() {
    return target.api().list(ResourceType.NODE, "", "");
  }
}
