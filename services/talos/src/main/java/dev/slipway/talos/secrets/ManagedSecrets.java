package dev.slipway.talos.secrets;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.talos.status.KubernetesCalls;
import io.fabric8.kubernetes.api.model.Secret;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The Secrets that this service makes. It overwrites and deletes no other. */
@Singleton
public class ManagedSecrets {
  /** Other services label their Secrets with the same owner. */
  private static final String SERVICE_LABEL = "slipway.dev/service";

  private final ManagementCluster management;

  public ManagedSecrets(ManagementCluster management) {
    this.management = management;
  }

  public static ApplyRef item(ObjectRef secret) {
    return ApplyRef.of("Secret", null, secret.namespace(), secret.name());
  }

  /** The machine config in a Secret; empty if that is gone. */
  public static Optional<String> machineConfig(ManagementCluster management, ObjectRef secret) {
    return management.secretValue(
        secret.namespace(), new SecretKeyRef(secret.name(), MachineStatus.CONFIG_KEY));
  }

  public Optional<String> read(ObjectRef secret, String key) {
    return management.secretValue(secret.namespace(), new SecretKeyRef(secret.name(), key));
  }

  /** Keeps one key at what {@code content} makes of its present value. */
  public void ensure(
      ResultRecorder recorder,
      SecretOwner owner,
      ObjectRef secret,
      String key,
      Function<Optional<String>, String> content) {
    KubernetesCalls.apply(
        recorder,
        item(secret),
        () -> {
          Optional<Secret> stored = management.secret(secret.namespace(), secret.name());
          Map<String, String> values =
              Map.of(
                  key,
                  content.apply(stored.flatMap(present -> ManagementCluster.value(present, key))));
          if (stored.isEmpty()) {
            create(owner, secret, values);
            return Outcome.Change.CREATED;
          }
          if (!isOwn(stored.get())) {
            throw new IllegalStateException(
                "The Secret "
                    + secret.name()
                    + " was not made by Slipway for this purpose, and is left alone: remove it, or choose another name than "
                    + owner.name());
          }
          return update(owner, stored.get(), values).equals(stored.get())
              ? Outcome.Change.UNCHANGED
              : Outcome.Change.UPDATED;
        });
  }

  /**
   * Reads one key, and makes the Secret this owner's: a Machine that adopts an orphaned host takes
   * over its config.
   */
  public Optional<String> adopt(
      ResultRecorder recorder, SecretOwner owner, ObjectRef secret, String key) {
    Optional<Secret> stored = management.secret(secret.namespace(), secret.name());
    Optional<String> value = stored.flatMap(present -> ManagementCluster.value(present, key));
    if (value.isPresent()) {
      KubernetesCalls.apply(
          recorder,
          item(secret),
          () ->
              update(owner, stored.orElseThrow(), Map.of()).equals(stored.get())
                  ? Outcome.Change.UNCHANGED
                  : Outcome.Change.UPDATED);
    }
    return value;
  }

  /** Deletes an owner's Secrets, but for those to keep. */
  public void prune(ResultRecorder recorder, SecretOwner owner, Set<String> keep) {
    List<Secret> unwanted =
        management
            .client()
            .secrets()
            .inNamespace(owner.namespace())
            .withLabels(labels(owner))
            .list()
            .getItems()
            .stream()
            .filter(secret -> !keep.contains(secret.getMetadata().getName()))
            .toList();
    Function<Secret, ApplyRef> item =
        secret -> item(new ObjectRef(secret.getMetadata().getName(), owner.namespace()));
    unwanted.stream().map(item).forEach(recorder::expect);
    for (Secret secret : unwanted) {
      var call = management.client().resource(secret).lockResourceVersion();
      var deleted = KubernetesCalls.attempt(recorder, item.apply(secret), call::delete);
      recorder.pruned(item.apply(secret), !deleted.isEmpty());
    }
  }

  Secret create(SecretOwner owner, ObjectRef secret, Map<String, String> values) {
    return management.createSecret(
        ManagementCluster.ownSecret(secret.namespace(), secret.name(), labels(owner), values));
  }

  /**
   * Sets these keys and the owner's labels, where they differ. It throws a conflict if the Secret
   * has changed since it was read.
   */
  Secret update(SecretOwner owner, Secret stored, Map<String, String> values) {
    Secret wanted =
        ManagementCluster.ownSecret(
            owner.namespace(), stored.getMetadata().getName(), labels(owner), values);
    if (!isOwn(stored)) {
      // The user made this Secret. With the owner's labels it would be deleted with its Cluster.
      wanted.getMetadata().setLabels(Map.of());
    }
    if (stored.getData().entrySet().containsAll(wanted.getData().entrySet())
        && stored
            .getMetadata()
            .getLabels()
            .entrySet()
            .containsAll(wanted.getMetadata().getLabels().entrySet())) {
      return stored;
    }
    return management
        .client()
        .resource(
            stored
                .edit()
                .addToData(wanted.getData())
                .editMetadata()
                .addToLabels(wanted.getMetadata().getLabels())
                .endMetadata()
                .build())
        .update();
  }

  Secret remove(Secret stored, String key) {
    return management.client().resource(stored.edit().removeFromData(key).build()).update();
  }

  static boolean isOwn(Secret secret) {
    return "talos".equals(secret.getMetadata().getLabels().get(SERVICE_LABEL));
  }

  private static Map<String, String> labels(SecretOwner owner) {
    return Map.of(ManagementCluster.OWNER_UID_LABEL, owner.uid(), SERVICE_LABEL, "talos");
  }
}
