package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.health.Health;
import io.fabric8.kubernetes.api.model.Node;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds what keeps a group of objects from being ready, and watches it. */
public final class Readiness {
  public static final String DEFINITION = "apiextensions.k8s.io/CustomResourceDefinition";
  private static final String JOB = "batch/Job";

  /** With the definitions, since what comes next may use their kinds. */
  private static final Set<String> WORKLOADS =
      Set.of(
          "apps/Deployment",
          "apps/StatefulSet",
          "apps/DaemonSet",
          "apps/ReplicaSet",
          "/Pod",
          JOB,
          DEFINITION);

  private final Target target;
  private final List<String> awaited = new ArrayList<>();
  private boolean kindMissing;

  public Readiness(Target target) {
    this.target = target;
  }

  /** Requires the workloads among a release's objects to be healthy. The caller watches them. */
  public void requireWorkloads(Collection<ObjectName> objects, Map<ObjectName, JsonNode> justRead) {
    for (ObjectName object : objects) {
      if (WORKLOADS.contains(object.groupKind())) {
        Optional<JsonNode> live =
            Optional.ofNullable(justRead.get(object)).or(() -> target.read(object));
        // A Job may be set to disappear once it has finished.
        if (live.isPresent() || !object.groupKind().equals(JOB)) {
          judge(object, live);
        }
      }
    }
  }

  /** Requires an object to exist and be healthy. Even its kind may not exist yet. */
  public void require(ObjectName object) {
    if (target.serves(object)) {
      judge(object, target.read(object));
      target.watch(object);
    } else {
      kindMissing = true;
      target.watch(DEFINITION, target.client().apiextensions().v1().customResourceDefinitions());
      awaited.add(target.describe(object) + " (the cluster has no such kind)");
    }
  }

  /** Requires every Node to be Ready, and that there is one. */
  public void requireAllNodes() {
    List<Node> nodes = target.client().nodes().list().getItems();
    target.watch("nodes", target.client().nodes());
    if (nodes.isEmpty()) {
      awaited.add("all Nodes to be Ready (the cluster has no Node yet)");
    }
    for (Node node : nodes) {
      Health health = Health.of(target.tree(node));
      if (!health.healthy()) {
        awaited.add("Node " + node.getMetadata().getName() + " (" + health.message() + ")");
      }
    }
  }

  /** One phrase for each object that is not ready. */
  public List<String> awaited() {
    return awaited.stream().distinct().toList();
  }

  /** Whether a kind is awaited. No watch tells when one that is defined begins to be served. */
  public boolean kindMissing() {
    return kindMissing;
  }

  private void judge(ObjectName object, Optional<JsonNode> live) {
    Optional<String> fault =
        live.isEmpty() ? Optional.of("it does not exist") : faultOf(live.get());
    fault.ifPresent(why -> awaited.add(target.describe(object) + " (" + why + ")"));
  }

  private Optional<String> faultOf(JsonNode live) {
    Health health = Health.of(live);
    if (!health.healthy()) {
      return Optional.of(health.message());
    }
    if (!ObjectName.of(live, "").groupKind().equals("apps/DaemonSet")
        || live.at("/status/desiredNumberScheduled").asInt() > 0) {
      return Optional.empty();
    }
    Optional<String> fault = Placement.awaited(live, target.client().nodes().list().getItems());
    fault.ifPresent(why -> target.watch("nodes", target.client().nodes()));
    return fault;
  }
}
