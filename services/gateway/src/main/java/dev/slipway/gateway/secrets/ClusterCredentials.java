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
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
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
import java.util.Locale;
import java.util.Map;

/**
 * Issues short-lived credentials. The long-lived ones that the services use stay in their Secrets.
 */
@Singleton
public class ClusterCredentials {
  /** What can be asked for. */
  public enum File {
    KUBECONFIG,
    TALOSCONFIG
  }

  private final ReadModel model;
  private final ManagementCluster management;
  private final SpecStore specs;

  ClusterCredentials(ReadModel model, ManagementCluster management, SpecStore specs) {
    this.model = model;
    this.management = management;
    this.specs = specs;
  }

  /** Returns the file only after its audit entry has committed. */
  public String issue(File file, ResourceKey key, Caller caller, Duration lifetime) {
    String what = file.name().toLowerCase(Locale.ROOT);
    if (!key.kind().equals(Kinds.CLUSTER.name())) {
      throw Refusal.notFound("only a Cluster has a " + what);
    }
    Status status = model.withStatus(model.stored(key)).status();
    ClusterStatus cluster = Kinds.CLUSTER.readDetails(status);
    ObjectRef stored = file == File.KUBECONFIG ? cluster.kubeconfigRef() : cluster.talosconfigRef();
    ObjectRef bundle = cluster.secretsRef();
    if (stored == null || bundle == null) {
      String waiting =
          status.condition(Condition.READY).map(Condition::message).orElse(status.phase());
      throw Refusal.conflict("Cluster " + key.name() + " has no " + what + " yet: " + waiting);
    }
    String issued;
    try {
      PersonalFiles files =
          new PersonalFiles(
              SecretsBundle.among(valuesOf(key, bundle)),
              "slipway:" + caller.name(),
              lifetime,
              Clock.systemUTC());
      Map<String, String> own = valuesOf(key, stored);
      issued =
          file == File.KUBECONFIG
              ? files.kubeconfig(own.getOrDefault(ClusterStatus.KUBECONFIG_KEY, ""))
              : files.talosconfig(own.getOrDefault(ClusterStatus.TALOSCONFIG_KEY, ""));
    } catch (IllegalArgumentException e) {
      throw Refusal.conflict(
          "no %s can be made from the Secrets %s and %s: %s"
              .formatted(what, bundle.name(), stored.name(), e.getMessage()));
    }
    AuditEvent event = new AuditEvent(what, key, null, "valid for " + Durations.format(lifetime));
    specs.write(catalog -> AuditTrail.record(catalog, caller, List.of(event)));
    return issued;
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
