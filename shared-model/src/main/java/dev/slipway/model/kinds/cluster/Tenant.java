package dev.slipway.model.kinds.cluster;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Another namespace of Slipway whose Applications may deploy to this cluster. They never see its
 * kubeconfig.
 *
 * @param namespace the tenant's namespace in Slipway
 * @param targetNamespaces the only namespaces of the cluster that its Applications reach
 * @param serviceAccountName the account that each Application acts as, in its {@code
 *     targetNamespace}. The cluster's RBAC decides what it may do.
 */
public record Tenant(String namespace, List<String> targetNamespaces, String serviceAccountName) {
  static void check(List<Tenant> tenants, Field field) {
    Set<String> seen = new HashSet<>();
    field.each(
        tenants,
        (tenant, entry) -> {
          Formats.namespace(tenant.namespace(), entry.at("namespace"));
          entry.at("namespace").require(seen.add(tenant.namespace()), "is listed twice");
          Field targets = entry.at("targetNamespaces");
          targets.require(!tenant.targetNamespaces().isEmpty(), "needs a namespace");
          targets.each(tenant.targetNamespaces(), Formats::namespace);
          Formats.objectName(tenant.serviceAccountName(), entry.at("serviceAccountName"));
        });
  }
}
