package dev.slipway.talos.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.ClusterSpec;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.SecretKeyRef;
import dev.slipway.model.kinds.TalosConfig;
import dev.slipway.model.kinds.TalosRelease;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.credentials.SecretsBundle;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Renders the configs of one Cluster. Each method throws {@link InvalidConfig} for what a user must
 * mend.
 *
 * @param cluster gives the current Talos and Kubernetes versions, and so the images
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

  /** {@code secrets} looks up a {@code dataFrom}. */
  public MachineConfig render(
      MachineSpec machine, Function<SecretKeyRef, Optional<String>> secrets) {
    TalosConfig own = machine.talosConfig();
    Source source = own != null ? new Source(own, "spec.talosConfig") : fallback(machine.role());
    return source.settings().generateType() == TalosConfig.GenerateType.NONE
        ? given(source, machine.role(), secrets)
        : generated(source, machine.role());
  }

  /** Tries the Cluster's own patches for both roles. */
  public void checkPatches() {
    for (MachineSpec.Role role : MachineSpec.Role.values()) {
      Source source = fallback(role);
      if (!source.settings().configPatches().isEmpty()) {
        documents(source, role);
      }
    }
  }

  private Source fallback(MachineSpec.Role role) {
    return role == MachineSpec.Role.CONTROLPLANE
        ? new Source(cluster.controlPlaneConfig(), "The Cluster's spec.controlPlaneConfig")
        : new Source(cluster.workerConfig(), "The Cluster's spec.workerConfig");
  }

  private MachineConfig generated(Source source, MachineSpec.Role role) {
    List<JsonNode> documents = documents(source, role);
    return new MachineConfig(YamlWriter.writeAll(documents), digest(documents));
  }

  private List<JsonNode> documents(Source source, MachineSpec.Role role) {
    BaseConfig base = new BaseConfig(clusterName, cluster, bundle, shape, role);
    String field = source.field() + ".configPatches";
    List<JsonNode> documents = new ArrayList<>();
    documents.add(ConfigPatches.apply(base.v1alpha1(), source.settings().configPatches(), field));
    documents.addAll(base.otherDocuments());
    check(documents, role, field + ": the patched config ");
    return documents;
  }

  private MachineConfig given(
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
                            source.field()
                                + ".dataFrom: there is no key "
                                + from.key()
                                + " in a Secret named "
                                + from.name()));
    List<JsonNode> documents;
    try {
      documents = Documents.read(text).stream().map(Document::content).toList();
    } catch (UnreadableText e) {
      throw new InvalidConfig(
          source.field() + ": the given config is not valid YAML, at line " + e.line());
    }
    check(documents, role, source.field() + ": the given config ");
    return new MachineConfig(text, digest(documents));
  }

  private void check(List<JsonNode> documents, MachineSpec.Role role, String subject) {
    ConfigCheck.fault(documents, role, bundle)
        .ifPresent(
            fault -> {
              throw new InvalidConfig(subject + fault);
            });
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
