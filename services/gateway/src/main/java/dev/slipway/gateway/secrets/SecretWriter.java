package dev.slipway.gateway.secrets;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.store.GroupCommit;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Desired;
import dev.slipway.model.Digests;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Accepted.Effect;
import dev.slipway.model.admission.ValidDocument.PlainSecret;
import dev.slipway.model.admission.Violation;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.StatusCause;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jboss.logging.Logger;

/** Writes users' Secrets, and material moved out of specs, to the management cluster. */
@Singleton
public class SecretWriter {
  private static final Logger LOG = Logger.getLogger(SecretWriter.class);
  private static final String MOVED_FROM_LABEL = "slipway.dev/moved-from";
  private static final int UNPROCESSABLE = 422;

  private final ManagementCluster management;

  /** The API server reads all of a namespace's Secrets for each list, so deletions share one. */
  private final Function<String, GroupCommit<String, List<Secret>>> listings =
      GroupCommit.perNamespace(this::movedFrom);

  SecretWriter(ManagementCluster management) {
    this.management = management;
  }

  /** A user's Secret, checked against the cluster and ready to be written. */
  public record Pending(PlainSecret given, Secret secret, Effect effect) {
    public Accepted.Item item() {
      return new Accepted.Item(
          "Secret", given.key().namespace(), given.key().name(), null, null, effect, null);
    }

    @Override
    public String toString() {
      return given.toString();
    }
  }

  /** Tries the Secret in a dry run, so that a refusal comes before anything is written. */
  public Pending prepare(PlainSecret given) {
    Secret stored = management.secret(given.key().namespace(), given.key().name()).orElse(null);
    if (stored != null
        && ManagementCluster.MANAGED_BY.equals(
            stored.getMetadata().getLabels().get(ManagementCluster.MANAGED_BY_LABEL))) {
      Violation taken =
          given.origin().violation("a Secret of Slipway's own has this name", "metadata", "name");
      throw Refusal.conflict(List.of(taken));
    }
    // Labels and annotations of others stay; the data is exactly what was given.
    Secret secret =
        (stored == null ? new SecretBuilder() : new SecretBuilder(stored))
            .editOrNewMetadata()
            .withNamespace(given.key().namespace())
            .withName(given.key().name())
            .addToLabels(given.labels())
            .addToAnnotations(given.annotations())
            .endMetadata()
            .withType(given.type())
            .withData(given.data())
            .build();
    Effect effect =
        stored == null ? Effect.CREATED : secret.equals(stored) ? Effect.UNCHANGED : Effect.UPDATED;
    dryRun(given, secret, effect);
    return new Pending(given, secret, effect);
  }

  public void write(Pending pending) {
    if (pending.effect() == Effect.CREATED) {
      management.createSecret(pending.secret());
    } else if (pending.effect() == Effect.UPDATED) {
      management.client().resource(pending.secret()).update();
    }
  }

  public void write(InlineSecrets extracted) {
    ResourceKey from = extracted.manifest().key();
    for (InlineSecrets.Moved moved : extracted.moved()) {
      try {
        management.createSecret(
            ManagementCluster.ownSecret(
                from.namespace(),
                moved.secretName(),
                Map.of(MOVED_FROM_LABEL, labelFor(from)),
                Map.of(moved.key(), moved.value())));
      } catch (KubernetesClientException e) {
        // The name is a digest of the content, so an existing Secret has the same content.
        if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
          throw e;
        }
      }
    }
  }

  /**
   * Deletes the inline Secrets of every generation of a resource.
   *
   * @param stillStored checked after the Secrets are listed. If another gateway has removed the
   *     resource by then, they may belong to a new resource of the same name.
   */
  public void deleteMoved(Desired resource, BooleanSupplier stillStored) {
    if (!InlineSecrets.possibleFor(resource.key())) {
      return;
    }
    try {
      List<Secret> moved =
          listings.apply(resource.metadata().namespace()).submit(labelFor(resource.key()));
      if (!moved.isEmpty() && stillStored.getAsBoolean()) {
        moved.forEach(
            secret -> management.client().resource(secret).lockResourceVersion().delete());
      }
    } catch (KubernetesClientException e) {
      // A resource must be deletable even in a namespace where the gateway may not use Secrets.
      if (e.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
        throw e;
      }
      LOG.warnf("Any Secrets of %s stay: the gateway may not delete Secrets there", resource.key());
    }
  }

  private List<List<Secret>> movedFrom(String namespace, List<String> labels) {
    Map<String, List<Secret>> found =
        management
            .client()
            .secrets()
            .inNamespace(namespace)
            .withLabelIn(MOVED_FROM_LABEL, labels.toArray(String[]::new))
            .list()
            .getItems()
            .stream()
            .collect(groupingBy(secret -> secret.getMetadata().getLabels().get(MOVED_FROM_LABEL)));
    return labels.stream().map(label -> found.getOrDefault(label, List.of())).toList();
  }

  private void dryRun(PlainSecret given, Secret secret, Effect effect) {
    try {
      if (effect == Effect.CREATED) {
        management.client().resource(secret).dryRun().create();
      } else if (effect == Effect.UPDATED) {
        management.client().resource(secret).dryRun().update();
      }
    } catch (KubernetesClientException e) {
      if (e.getCode() == UNPROCESSABLE) {
        // Report only fields and reasons: the API server's message may quote a secret value.
        List<StatusCause> causes =
            e.getStatus().getDetails() == null ? List.of() : e.getStatus().getDetails().getCauses();
        String faults =
            causes.stream()
                .map(cause -> cause.getField() + " (" + cause.getReason() + ")")
                .collect(joining(", "));
        Refusal.ifAny(
            List.of(given.origin().violation("the management cluster refuses it: " + faults)));
      }
      // A 404 means that the namespace is missing. The real write creates it.
      if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw e;
      }
    }
  }

  private static String labelFor(ResourceKey key) {
    return Digests.of(key.toString()).substring(0, 32);
  }
}
