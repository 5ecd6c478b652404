package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;

/** The kinds that run Pods. One is healthy when its rollout is complete. */
final class WorkloadHealth {
  private WorkloadHealth() {}

  static Health deployment(JsonNode deployment) {
    if (deployment.at("/spec/paused").asBoolean()) {
      return Health.suspended("its rollout is paused");
    }
    if (unobserved(deployment)) {
      return ConventionalHealth.NOT_OBSERVED;
    }
    Conditions conditions = Conditions.of(deployment);
    if (conditions.reason("Progressing").equals("ProgressDeadlineExceeded")) {
      return Health.degraded("its rollout has passed its progress deadline");
    }
    int wanted = replicas(deployment);
    int updated = count(deployment, "updatedReplicas");
    if (updated < wanted) {
      return countHealth(updated, wanted, "replicas are updated");
    }
    if (count(deployment, "replicas") > updated) {
      return Health.progressing("old replicas are still running");
    }
    return countHealth(count(deployment, "availableReplicas"), wanted, "replicas are available");
  }

  static Health statefulSet(JsonNode set) {
    if (unobserved(set)) {
      return ConventionalHealth.NOT_OBSERVED;
    }
    int wanted = replicas(set);
    Health ready = countHealth(count(set, "readyReplicas"), wanted, "replicas are ready");
    if (!ready.healthy() || updatesOnDelete(set)) {
      return ready;
    }
    int partition = set.at("/spec/updateStrategy/rollingUpdate/partition").asInt();
    return countHealth(count(set, "updatedReplicas"), wanted - partition, "replicas are updated");
  }

  static Health daemonSet(JsonNode set) {
    if (unobserved(set)) {
      return ConventionalHealth.NOT_OBSERVED;
    }
    int wanted = count(set, "desiredNumberScheduled");
    int updated = count(set, "updatedNumberScheduled");
    if (updated < wanted && !updatesOnDelete(set)) {
      return countHealth(updated, wanted, "Pods are updated");
    }
    return countHealth(count(set, "numberAvailable"), wanted, "Pods are available");
  }

  static Health replicaSet(JsonNode set) {
    if (unobserved(set)) {
      return ConventionalHealth.NOT_OBSERVED;
    }
    Conditions conditions = Conditions.of(set);
    if (conditions.isTrue("ReplicaFailure")) {
      return Health.degraded("it cannot make Pods: " + conditions.reason("ReplicaFailure"));
    }
    return countHealth(count(set, "availableReplicas"), replicas(set), "replicas are available");
  }

  static Health job(JsonNode job) {
    Conditions conditions = Conditions.of(job);
    if (conditions.isTrue("Failed")) {
      return Health.degraded(conditions.explain("failed", "Failed"));
    }
    if (conditions.isTrue("Complete")) {
      return Health.HEALTHY;
    }
    return conditions.isTrue("Suspended")
        ? Health.suspended("suspended")
        : Health.progressing("not complete yet");
  }

  private static Health countHealth(int present, int wanted, String what) {
    return present >= wanted
        ? Health.HEALTHY
        : Health.progressing(present + " of " + wanted + " " + what);
  }

  // These controllers always report a generation, so a missing one means that none has looked.
  private static boolean unobserved(JsonNode workload) {
    return workload.at("/status/observedGeneration").asLong()
        < workload.at("/metadata/generation").asLong(1);
  }

  private static boolean updatesOnDelete(JsonNode workload) {
    return workload.at("/spec/updateStrategy/type").asText().equals("OnDelete");
  }

  private static int replicas(JsonNode workload) {
    return workload.at("/spec/replicas").asInt(1);
  }

  private static int count(JsonNode workload, String field) {
    return workload.path("status").path(field).asInt();
  }
}
