package dev.slipway.model.kinds.addon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster needs before its applications: presets, and any other Helm releases.
 *
 * @param clusterRef the Cluster or ExternalCluster to install into
 */
@RecordBuilder
public record AddonSetSpec(
    @SetOnce String clusterRef,
    List<ApplicationSpec.Dependency> dependsOn,
    AddonSetPreset.@Nullable Calico calico,
    AddonSetPreset.@Nullable OpenEbs openebs,
    AddonSetPreset.@Nullable ArgoCd argocd,
    List<Release> releases)
    implements InCluster, AddonSetSpecBuilder.With {

  /** What is done with the CRDs in a chart's {@code crds/} folder. */
  public enum Crds {
    /** They are created and upgraded. */
    UPGRADE,
    /** Missing ones are created. */
    CREATE,
    /** They are left to someone else. */
    SKIP
  }

  /**
   * A Secret of the set's namespace with a chart repository's {@code username} and {@code
   * password}, its {@code ca.crt}, or both.
   *
   * @param name the Secret's name
   */
  public record Credentials(String name) {}

  /**
   * One Helm release. Its values are merged in the order valuesFrom, valuesYaml, values, set.
   *
   * @param name the Helm release's name, unique in the set
   * @param repository an {@code https://}, {@code http://} or {@code oci://} URL
   * @param chart the chart's name in the repository
   * @param version one exact version; left out, the newest is installed and then pinned in the
   *     status
   * @param namespace where it is installed; a change removes the release and installs a new one
   * @param createNamespace whether a missing namespace is created; it is never deleted
   * @param namespaceLabels labels for that namespace, which are set before the release is installed
   * @param crds for the chart's {@code crds/} folder; left out, UPGRADE
   * @param substitute variables for {@code valuesYaml} and {@code values}
   * @param timeout how long a run of Helm may take, and then how long the release has to become
   *     ready
   * @param valuesFrom keys of Secrets, each holding a values file
   * @param valuesYaml a values file, as text
   * @param values values, as a mapping
   * @param set single values by path, as with {@code helm --set}
   * @param dependsOn the releases of this set that must be ready first
   */
  @RecordBuilder
  public record Release(
      String name,
      String repository,
      @Nullable Credentials credentialsSecretRef,
      String chart,
      @Nullable String version,
      @Default("\"default\"") String namespace,
      @Default("true") boolean createNamespace,
      Map<String, String> namespaceLabels,
      @Nullable Crds crds,
      @Nullable Substitute substitute,
      @Default("\"10m\"") Duration timeout,
      List<SecretKeyRef> valuesFrom,
      @Nullable String valuesYaml,
      @Default("{}") ObjectNode values,
      Map<String, JsonNode> set,
      List<String> dependsOn,
      List<WaitFor> waitFor)
      implements AddonSetSpecReleaseBuilder.With {
    private static final int LONGEST_HELM_NAME = 53;
    private static final Pattern VERSION =
        Pattern.compile("v?\\d+\\.\\d+\\.\\d+(-[-0-9A-Za-z.]+)?(\\+[-0-9A-Za-z.]+)?");

    void check(Field release) {
      Formats.dnsName(name, LONGEST_HELM_NAME, release.at("name"));
      Formats.url(repository, List.of("https", "http", "oci", "file"), release.at("repository"));
      release
          .at("repository")
          .require(
              repository.startsWith("http")
                  || repository.chars().noneMatch(c -> c == '?' || c == '#'),
              "must have no '?' or '#'; in a path, write them as %3F and %23");
      if (credentialsSecretRef != null) {
        Formats.objectName(
            credentialsSecretRef.name(), release.at("credentialsSecretRef").at("name"));
        release
            .at("credentialsSecretRef")
            .require(
                !repository.startsWith("file:"), "would have no effect on a file:// repository");
        Formats.loginFor(repository, release.at("credentialsSecretRef"));
      }
      Formats.objectName(chart, release.at("chart"));
      release
          .at("version")
          .require(
              version == null || VERSION.matcher(version).matches(),
              "must be one exact version, such as 3.13.0 or v1.2.0-rc.1");
      Formats.namespace(namespace, release.at("namespace"));
      Formats.labels(namespaceLabels, release.at("namespaceLabels"));
      release
          .at("namespaceLabels")
          .require(
              createNamespace || namespaceLabels.isEmpty(),
              "would create a missing namespace, so it needs createNamespace");
      Substitute.check(substitute, release.at("substitute"));
      Formats.positive(timeout, release.at("timeout"));
      release.at("valuesFrom").each(valuesFrom, SecretKeyRef::check);
      AddonSetValues.check(this, release);
      release.at("waitFor").each(waitFor, WaitFor::check);
    }
  }

  /**
   * An object that must exist and be healthy before its release counts as ready.
   *
   * @param apiVersion needed only where two API groups have a kind of this name
   * @param kind the object's kind
   * @param namespace the object's namespace; left out, the release's
   * @param name the object's name
   */
  public record WaitFor(
      @Nullable String apiVersion, String kind, @Nullable String namespace, String name) {
    private static final Pattern API_VERSION =
        Pattern.compile("([a-z0-9][-a-z0-9.]*/)?[a-z][a-z0-9]*");
    private static final Pattern KIND = Pattern.compile("[A-Z][A-Za-z0-9]{0,62}");
    // Wider than a DNS name, since roles have names such as system:metrics-server.
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][-A-Za-z0-9_.:]{0,252}");

    void check(Field object) {
      object
          .at("apiVersion")
          .require(
              apiVersion == null || API_VERSION.matcher(apiVersion).matches(),
              "must be a version or a group and a version, such as v1 or apps/v1");
      object
          .at("kind")
          .require(
              KIND.matcher(kind).matches(),
              "must be a kind as a manifest has it, such as Deployment");
      if (namespace != null) {
        Formats.namespace(namespace, object.at("namespace"));
      }
      object
          .at("name")
          .require(
              NAME.matcher(name).matches(),
              "must be 1 to 253 letters, digits, '-', '_', '.' or ':', and start with a letter or digit");
    }
  }

  /** Of its own releases and of its presets'. */
  public List<String> releaseNames() {
    return Stream.concat(releases.stream().map(Release::name), ofPresets().stream()).toList();
  }

  private List<String> ofPresets() {
    return Stream.of(calico, openebs, argocd)
        .filter(Objects::nonNull)
        .flatMap(preset -> preset.releaseNames().stream())
        .toList();
  }

  @Override
  public void check(Field spec) {
    Formats.name(clusterRef, spec.at("clusterRef"));
    spec.at("dependsOn").each(dependsOn, ApplicationSpec.Dependency::check);
    spec.at("releases").each(releases, Release::check);
    Map<List<String>, String> labels = new HashMap<>();
    spec.at("releases")
        .each(
            releases,
            (release, field) ->
                release
                    .namespaceLabels()
                    .forEach(
                        (key, value) ->
                            field
                                .at("namespaceLabels")
                                .at(key)
                                .require(
                                    labels
                                        .computeIfAbsent(
                                            List.of(release.namespace(), key), unused -> value)
                                        .equals(value),
                                    "differs from what an earlier release gives the same namespace")));
    if (calico != null) {
      calico.check(spec.at("calico"));
    }
    if (openebs != null) {
      openebs.check(spec.at("openebs"));
    }
    if (argocd != null) {
      argocd.check(spec.at("argocd"));
    }
    AddonSetDependencies.check(releases, ofPresets(), spec.at("releases"));
  }
}
