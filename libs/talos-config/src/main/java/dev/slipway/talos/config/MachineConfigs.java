package dev.slipway.talos.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.talos.credentials.SecretsBundle;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Renders the configs of one Cluster. Each method throws {@link InvalidConfig} for what a user must
 * mend.
 *
 * @param cluster gives the current Talos and Kubernetes versions, which decide the images and the
 *     known keys
 * @param shape the Talos release that the Cluster began with. Its configs keep that release's
 *     defaults and documents, since a newer release's would rename nodes and drop settings.
 */
public record MachineConfigs(
    String clusterName, ClusterSpec cluster, SecretsBundle bundle, TalosRelease shape) {
  /** For a Cluster that begins with its current Talos version. */
  public MachineConfigs(String clusterName, ClusterSpec cluster, SecretsBundle bundle) {
    this(clusterName, cluster, bundle, TalosRelease.of(cluster.talosVersion()).orElseThrow());
  }

  /** The settings that hold for a node, and where they stand. */
  private record Source(TalosConfig settings, String field) {}

  /** A config before a Machine's extra patches, with its text if it was given as one. */
  record Draft(List<ConfigDocument> documents, Optional<String> text) {
    @Override
    public String toString() {
      return documents.toString();
    }
  }

  /** {@code secrets} looks up a {@code dataFrom}. */
  public MachineConfig render(
      MachineSpec machine, Function<SecretKeyRef, Optional<String>> secrets) {
    return render(machine, null, secrets);
  }

  /** The same, with the network that the Machine's host has been given. */
  public MachineConfig render(
      MachineSpec machine,
      @Nullable NodeNetwork network,
      Function<SecretKeyRef, Optional<String>> secrets) {
    Draft config = withNetwork(finish(draft(machine, secrets), machine, secrets), machine, network);
    List<JsonNode> documents = config.documents().stream().map(ConfigDocument::written).toList();
    return new MachineConfig(
        config.text().orElseGet(() -> new CachingYamlWriter().of(config.documents())),
        digest(documents));
  }

  /** Tries the Cluster's own patches for both roles, except those in Secrets. */
  public void checkPatches() {
    for (MachineSpec.Role role : MachineSpec.Role.values()) {
      Source source = fallback(role);
      if (source.settings().generateType() != TalosConfig.GenerateType.NONE) {
        var unused = generated(source, role, from -> Optional.of(""));
      }
    }
  }

  /** It depends on the Machine's role and {@code talosConfig} alone. */
  Draft draft(MachineSpec machine, Function<SecretKeyRef, Optional<String>> secrets) {
    Source source = sourceOf(machine);
    return isGivenWhole(machine)
        ? given(source, machine.role(), secrets)
        : generated(source, machine.role(), secrets);
  }

  Draft finish(Draft draft, MachineSpec machine, Function<SecretKeyRef, Optional<String>> secrets) {
    if (machine.extraPatches().isEmpty()) {
      return draft;
    }
    String field = "spec.extraPatches";
    List<ConfigDocument> patched =
        StrategicPatches.apply(draft.documents(), machine.extraPatches(), secrets, keys(), field);
    return new Draft(
        checked(patched, machine.role(), field + ": the patched config"), Optional.empty());
  }

  /** It comes last, so that it sees what every patch has set. */
  Draft withNetwork(Draft draft, MachineSpec machine, @Nullable NodeNetwork network) {
    if (network == null) {
      return draft;
    }
    List<JsonNode> patches =
        new NetworkPatches(network, cluster, machine, draft.documents()).patches();
    return new Draft(
        StrategicPatches.apply(
            draft.documents(), patches, from -> Optional.empty(), keys(), "hostNetwork"),
        Optional.empty());
  }

  public boolean isGivenWhole(MachineSpec machine) {
    return sourceOf(machine).settings().generateType() == TalosConfig.GenerateType.NONE;
  }

  private Source sourceOf(MachineSpec machine) {
    TalosConfig own = machine.talosConfig();
    return own != null ? new Source(own, "spec.talosConfig") : fallback(machine.role());
  }

  private Source fallback(MachineSpec.Role role) {
    return role == MachineSpec.Role.CONTROLPLANE
        ? new Source(cluster.controlPlaneConfig(), "The Cluster's spec.controlPlaneConfig")
        : new Source(cluster.workerConfig(), "The Cluster's spec.workerConfig");
  }

  private Draft generated(
      Source source, MachineSpec.Role role, Function<SecretKeyRef, Optional<String>> secrets) {
    BaseConfig base = new BaseConfig(clusterName, cluster, bundle, shape, role);
    String field = source.field() + ".configPatches";
    List<JsonNode> documents = new ArrayList<>(base.otherDocuments());
    documents.add(
        0, ConfigPatches.apply(base.v1alpha1(), source.settings().configPatches(), field));
    List<ConfigDocument> patched =
        StrategicPatches.apply(
            withClusterPatches(
                DocumentFault.attributeTo(field + ": the patched config", () -> read(documents)),
                secrets),
            source.settings().strategicPatches(),
            secrets,
            keys(),
            source.field() + ".strategicPatches");
    return new Draft(
        checked(patched, role, subject(source, "the patched config")), Optional.empty());
  }

  private Draft given(
      Source source, MachineSpec.Role role, Function<SecretKeyRef, Optional<String>> secrets) {
    SecretKeyRef from = source.settings().dataFrom();
    String text =
        from == null
            ? requireNonNull(source.settings().data())
            : secrets
                .apply(from)
                .orElseThrow(
                    () ->
                        new InvalidConfig(
                            "%s.dataFrom: there is no key %s in a Secret named %s"
                                .formatted(source.field(), from.key(), from.name())));
    String subject = source.field() + ": the given config";
    List<ConfigDocument> documents =
        DocumentFault.attributeTo(subject, () -> read(StrategicPatches.parse(text)));
    return new Draft(
        checked(withClusterPatches(documents, secrets), role, subject(source, "the given config")),
        Optional.of(text).filter(unused -> cluster.strategicPatches().isEmpty()));
  }

  private List<ConfigDocument> withClusterPatches(
      List<ConfigDocument> documents, Function<SecretKeyRef, Optional<String>> secrets) {
    return StrategicPatches.apply(
        documents,
        cluster.strategicPatches(),
        secrets,
        keys(),
        "The Cluster's spec.strategicPatches");
  }

  /** Names each field that may have brought a fault of the whole config. */
  private String subject(Source source, String config) {
    return source.field()
        + (cluster.strategicPatches().isEmpty() ? "" : " with the Cluster's spec.strategicPatches")
        + ": "
        + config;
  }

  private List<ConfigDocument> read(List<JsonNode> documents) {
    return documents.stream().map(document -> ConfigDocument.read(document, keys())).toList();
  }

  private List<ConfigDocument> checked(
      List<ConfigDocument> documents, MachineSpec.Role role, String subject) {
    return DocumentFault.attributeTo(
        subject,
        () -> {
          ConfigCheck.check(documents, role, bundle);
          return documents;
        });
  }

  private ConfigSchema keys() {
    return ConfigSchema.of(TalosRelease.of(cluster.talosVersion()).orElseThrow());
  }

  // A given or patched config may not show these, and a change to them must not pass unseen.
  private String digest(List<JsonNode> documents) {
    return Digests.of(
        List.of(
            documents,
            cluster.talosVersion(),
            cluster.kubernetesVersion(),
            cluster.controlPlaneEndpoint(),
            cluster.clusterNetwork()));
  }
}
