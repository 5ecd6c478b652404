package dev.slipway.gateway.secrets;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.AuditEvent;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Condition;
import dev.slipway.model.Durations;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.access.KubeconfigRole;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.credentials.PersonalFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import io.fabric8.kubernetes.api.model.Secret;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Issues short-lived credentials. The long-lived ones that the services use stay in their Secrets.
 */
@Singleton
public class ClusterCredentials {
  private static final String KUBECONFIG = "kubeconfig";
  private static final String TALOSCONFIG = "talosconfig";

  /** A file that is made and not yet handed out, and the Secret that it is a copy of. */
  private record Draft(String text, ObjectRef original) {}

  private final ReadModel model;
  private final ManagementCluster management;
  private final KubeconfigBindings bindings;
  private final SpecStore specs;

  ClusterCredentials(
      ReadModel model, ManagementCluster management, KubeconfigBindings bindings, SpecStore specs) {
    this.model = model;
    this.management = management;
    this.bindings = bindings;
    this.specs = specs;
  }

  /** Returns the file only once the cluster grants its role, and its audit entry has committed. */
  public String kubeconfig(ResourceKey key, Caller caller, KubeconfigRole role, Duration lifetime) {
    caller.require(role.needs(), key.namespace(), "a kubeconfig for " + role.wireName());
    Resource cluster = cluster(key, KUBECONFIG);
    Draft draft =
        draft(
            KUBECONFIG,
            cluster,
            ClusterStatus::kubeconfigRef,
            (bundle, own) ->
                filesOf(caller, bundle, lifetime)
                    .kubeconfig(own.getOrDefault(ClusterStatus.KUBECONFIG_KEY, ""), role.group()));
    // Kubernetes itself admits system:masters, so an admin gets in whatever state RBAC is in.
    if (role != KubeconfigRole.ADMIN) {
      bindings.ensure(cluster, draft.original(), role, holder(caller));
    }
    audit(caller, KUBECONFIG, key, role.wireName() + ", " + validFor(lifetime));
    return draft.text();
  }

  /** Returns the file only after its audit entry has committed. */
  public String talosconfig(ResourceKey key, Caller caller, Duration lifetime) {
    Draft draft =
        draft(
            TALOSCONFIG,
            cluster(key, TALOSCONFIG),
            ClusterStatus::talosconfigRef,
            (bundle, own) ->
                filesOf(caller, bundle, lifetime)
                    .talosconfig(own.getOrDefault(ClusterStatus.TALOSCONFIG_KEY, "")));
    audit(caller, TALOSCONFIG, key, validFor(lifetime));
    return draft.text();
  }

  private Resource cluster(ResourceKey key, String what) {
    if (!key.kind().equals(Kinds.CLUSTER.name())) {
      throw Refusal.notFound("only a Cluster has a " + what);
    }
    return model.withStatus(model.stored(key));
  }

  private Draft draft(
      String what,
      Resource cluster,
      Function<ClusterStatus, @Nullable ObjectRef> original,
      BiFunction<SecretsBundle, Map<String, String>, String> copy) {
    ResourceKey key = cluster.key();
    Status status = cluster.status();
    ClusterStatus details = Kinds.CLUSTER.readDetails(status);
    ObjectRef stored = original.apply(details);
    ObjectRef bundle = details.secretsRef();
    if (stored == null || bundle == null) {
      String waiting =
          status.condition(Condition.READY).map(Condition::message).orElse(status.phase());
      throw Refusal.conflict("Cluster " + key.name() + " has no " + what + " yet: " + waiting);
    }
    try {
      return new Draft(
          copy.apply(SecretsBundle.among(valuesOf(key, bundle)), valuesOf(key, stored)), stored);
    } catch (IllegalArgumentException e) {
      throw Refusal.conflict(
          "no %s can be made from the Secrets %s and %s: %s"
              .formatted(what, bundle.name(), stored.name(), e.getMessage()));
    }
  }

  private void audit(Caller caller, String what, ResourceKey key, String detail) {
    AuditEvent event = new AuditEvent(what, key, null, detail);
    specs.write(catalog -> AuditTrail.record(catalog, caller, List.of(event)));
  }

  private static PersonalFiles filesOf(Caller caller, SecretsBundle bundle, Duration lifetime) {
    return new PersonalFiles(bundle, holder(caller), lifetime, Clock.systemUTC());
  }

  private static String holder(Caller caller) {
    return "slipway:" + caller.name();
  }

  private static String validFor(Duration lifetime) {
    return "valid for " + Durations.format(lifetime);
  }

  private Map<String, String> valuesOf(ResourceKey cluster, ObjectRef ref) {
    Secret secret =
        management
            .secret(cluster.namespace(), ref.name())
            .orElseThrow(
                () ->
                    Refusal.conflict(
                        "the Secret " + ref.name() + " is missing from the management cluster"));
    return ManagementCluster.values(secret);
  }
}
