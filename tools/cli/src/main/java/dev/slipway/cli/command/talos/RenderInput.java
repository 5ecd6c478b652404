package dev.slipway.cli.command.talos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.admission.ValidDocument.PlainSecret;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.talos.credentials.SecretsBundle;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One Cluster, its Machines and pools, and the templates and Secrets of the same input. */
public record RenderInput(
    Manifest cluster,
    List<Manifest> machines,
    List<Manifest> pools,
    List<Manifest> templates,
    List<PlainSecret> secrets) {
  public static RenderInput of(List<ValidDocument> documents) {
    List<Manifest> clusters = manifests(documents, Kinds.CLUSTER);
    if (clusters.size() != 1) {
      throw new CommandFailure(
          "the input must hold one Cluster, since a secrets bundle belongs to one, but it holds "
              + clusters.size());
    }
    ResourceKey cluster = clusters.get(0).key();
    List<Manifest> machines = manifests(documents, Kinds.MACHINE);
    List<Manifest> pools = manifests(documents, Kinds.MACHINE_POOL);
    for (Manifest part : Stream.concat(machines.stream(), pools.stream()).toList()) {
      if (!part.key().namespace().equals(cluster.namespace())
          || !((InCluster) part.spec()).clusterRef().equals(cluster.name())) {
        throw new CommandFailure(
            "%s %s: spec.clusterRef: its Cluster is not in the input, which holds %s"
                .formatted(part.key().kind(), part.key().name(), cluster));
      }
    }
    return new RenderInput(
        clusters.get(0),
        machines,
        pools,
        manifests(documents, Kinds.MACHINE_TEMPLATE),
        documents.stream()
            .filter(
                document ->
                    document instanceof PlainSecret
                        && document.key().namespace().equals(cluster.namespace()))
            .map(PlainSecret.class::cast)
            .toList());
  }

  public String name() {
    return cluster.key().name();
  }

  public ClusterSpec spec() {
    return (ClusterSpec) cluster.spec();
  }

  public Manifest templateOf(Manifest pool) {
    String name = ((MachinePoolSpec) pool.spec()).instanceTemplate();
    return templates.stream()
        .filter(
            template ->
                template.key().name().equals(name)
                    && template.key().namespace().equals(pool.key().namespace()))
        .findFirst()
        .orElseThrow(
            () ->
                new CommandFailure(
                    "MachinePool %s: spec.instanceTemplate: the MachineTemplate %s is not in the input"
                        .formatted(pool.key().name(), name)));
  }

  public Optional<String> secret(SecretKeyRef ref) {
    return valuesOf(ref.name()).map(values -> values.get(ref.key()));
  }

  /** The bundle that the Cluster's {@code secretsRef} names. */
  public Optional<SecretsBundle> bundle() {
    ClusterSpec.SecretsRef ref = spec().secretsRef();
    if (ref == null) {
      return Optional.empty();
    }
    String subject = "the Secret " + ref.name() + ", which spec.secretsRef names, ";
    Optional<Map<String, String>> values = valuesOf(ref.name());
    if (values.isEmpty()) {
      throw new CommandFailure(subject + "is not in the input; add it, or pass --secrets");
    }
    try {
      return Optional.of(SecretsBundle.among(values.get()));
    } catch (IllegalArgumentException e) {
      throw new CommandFailure(subject + "holds no secrets bundle: " + e.getMessage());
    }
  }

  private Optional<Map<String, String>> valuesOf(String name) {
    return secrets.stream()
        .filter(secret -> secret.key().name().equals(name))
        .findFirst()
        .map(RenderInput::decoded);
  }

  private static Map<String, String> decoded(PlainSecret secret) {
    Map<String, String> values = new HashMap<>(secret.data());
    values.replaceAll((key, value) -> new String(Base64.getDecoder().decode(value), UTF_8));
    return values;
  }

  private static List<Manifest> manifests(List<ValidDocument> documents, Kind<?, ?> kind) {
    return documents.stream()
        .filter(document -> document.key().kind().equals(kind.name()))
        .map(Manifest.class::cast)
        .toList();
  }
}
