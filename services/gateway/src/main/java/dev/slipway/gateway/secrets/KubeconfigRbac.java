package dev.slipway.gateway.secrets;

import dev.slipway.model.access.KubeconfigRole;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBinding;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import java.util.List;

/** The objects that give the group of a view or edit kubeconfig its rights in a cluster. */
final class KubeconfigRbac {
  private static final String RBAC = "rbac.authorization.k8s.io";
  private static final String INFRASTRUCTURE = "slipway:view-infrastructure";

  private KubeconfigRbac() {}

  /** Kubernetes' ClusterRole of the role's name, and what that lacks for someone on call. */
  static List<HasMetadata> of(KubeconfigRole role) {
    return List.of(
        infrastructure(),
        binding(role.group(), role.wireName(), role),
        binding(role.group() + ":infrastructure", INFRASTRUCTURE, role));
  }

  /** Never nodes/proxy: reading that is enough to run a command in any Pod. */
  private static ClusterRole infrastructure() {
    return new ClusterRoleBuilder()
        .withMetadata(named(INFRASTRUCTURE))
        .withRules(
            read("", "nodes", "persistentvolumes"),
            read("apiextensions.k8s.io", "customresourcedefinitions"),
            read("metrics.k8s.io", "nodes", "pods"),
            read("networking.k8s.io", "ingressclasses"),
            read("scheduling.k8s.io", "priorityclasses"),
            read("storage.k8s.io", "storageclasses", "volumeattachments"))
        .build();
  }

  private static PolicyRule read(String group, String... resources) {
    return new PolicyRuleBuilder()
        .withApiGroups(group)
        .withResources(resources)
        .withVerbs("get", "list", "watch")
        .build();
  }

  private static ClusterRoleBinding binding(String name, String clusterRole, KubeconfigRole role) {
    return new ClusterRoleBindingBuilder()
        .withMetadata(named(name))
        .withNewRoleRef(RBAC, "ClusterRole", clusterRole)
        .addNewSubject(RBAC, "Group", role.group(), null)
        .build();
  }

  private static ObjectMeta named(String name) {
    return new ObjectMetaBuilder()
        .withName(name)
        .addToLabels("app.kubernetes.io/managed-by", "slipway")
        .build();
  }
}
