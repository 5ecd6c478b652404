package dev.slipway.addons.release;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.context.SecretReader;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.plan.ReleaseDefinition;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.chart.ChartRequest;
import dev.slipway.helm.chart.Login;
import dev.slipway.helm.chart.Versions;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.helm.run.Redaction;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import dev.slipway.model.kinds.addon.AddonSetValues;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.kinds.application.Variables;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.model.yaml.YamlWriter;
import io.fabric8.kubernetes.api.model.Secret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of a release, with its Secrets read.
 *
 * @param values all values, merged; they may hold secrets
 * @param digest changes with any input. It is stored, so a Secret enters it by version, not by
 *     content.
 */
record ReleaseInputs(ReleaseDefinition definition, ObjectNode values, String digest) {

  static final String REGENERATED = " regenerated";

  /** The same inputs, for an upgrade that regenerates the chart's generated values. */
  ReleaseInputs regenerated() {
    return new ReleaseInputs(definition, values, digest + REGENERATED);
  }

  /**
   * Reads the release's Secrets from the set's namespace.
   *
   * @throws IllegalArgumentException saying which is missing or wrong
   */
  static ReleaseInputs read(ReleaseDefinition definition, SecretReader secrets) {
    List<String> versions = new ArrayList<>();
    Release release = substituted(definition.release(), secrets, versions);
    List<ObjectNode> fromSecrets = new ArrayList<>(List.of(definition.defaults()));
    for (SecretKeyRef ref : release.valuesFrom()) {
      String where = "key " + ref.key() + " of the Secret " + ref.name();
      Secret secret = secrets.named(ref.name());
      String text = SecretReader.valueIn(secret, ref.key());
      try {
        fromSecrets.add(AddonSetValues.read(text));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(where + " " + e.getMessage(), e);
      }
      versions.add(
          secret.getMetadata().getUid()
              + " "
              + secret.getMetadata().getResourceVersion()
              + " "
              + ref.key());
    }
    String digest =
        Digests.of(
            List.of(
                sourceOf(release),
                String.valueOf(release.version()),
                definition.plainValues(),
                definition.patch() == null ? "" : definition.patch().digest(),
                versions));
    return new ReleaseInputs(definition, AddonSetValues.merged(fromSecrets, release), digest);
  }

  /** Adds what the variables depend on to {@code versions}. */
  private static Release substituted(Release release, SecretReader secrets, List<String> versions) {
    Substitute substitute = release.substitute();
    if (substitute == null) {
      return release;
    }
    Map<String, String> fromSecrets = new HashMap<>();
    versions.add(Digests.of(substitute.values()));
    for (SourceSecretRef ref : substitute.from()) {
      Secret secret = secrets.named(ref.name());
      fromSecrets.putAll(ManagementCluster.values(secret));
      versions.add(secret.getMetadata().getUid() + " " + secret.getMetadata().getResourceVersion());
    }
    Variables variables = new Variables(substitute.values(), fromSecrets);
    String yaml = release.valuesYaml();
    return release
        .withValuesYaml(
            yaml == null ? null : YamlWriter.write(variables.expand(AddonSetValues.read(yaml))))
        .withValues(variables.expand(release.values()));
  }

  String source() {
    return sourceOf(definition.release());
  }

  /**
   * The credentials for the chart's repository.
   *
   * @throws IllegalArgumentException saying what is wrong with its Secret
   */
  Login login(SecretReader secrets) {
    var ref = definition.release().credentialsSecretRef();
    if (ref == null) {
      return Login.NONE;
    }
    Secret secret = secrets.named(ref.name());
    try {
      return Login.of(
          definition.release().repository(), key -> ManagementCluster.value(secret, key));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("the Secret " + ref.name() + " " + e.getMessage(), e);
    }
  }

  ChartRequest chart(TrackedItem tracked, ReleaseHistory history, Login login) {
    return new ChartRequest(
        definition.release().repository(),
        definition.release().chart(),
        version(tracked.deployed, history),
        Digests.of(List.of(login.username(), login.password(), login.authority())));
  }

  /** The arguments for rendering the chart before helm runs. */
  ChartRelease toRender(Path chart, ReleaseHistory history, boolean upgrade, boolean regenerate) {
    String namespace = definition.release().namespace();
    String name = definition.release().name();
    return new ChartRelease(
        name,
        namespace,
        Map.of(),
        valuesFor(() -> ChartFiles.values(chart)),
        wholeNumberFlags(),
        live -> ChartRelease.marks(namespace, name, live),
        digest -> upgrade,
        upgrade && history.latest().filter(ReleaseRevision::unfinished).isEmpty(),
        regenerate);
  }

  /** The final values, given the chart's own defaults. */
  ObjectNode valuesFor(Supplier<JsonNode> chartValues) {
    ReleaseDefinition.ValuesPatch patch = definition.patch();
    if (patch == null) {
      return values;
    }
    ObjectNode finished = values.deepCopy();
    patch.apply(finished, chartValues.get());
    return finished;
  }

  /**
   * The version to deploy: the spec's, else the one deployed before, else that of an adopted
   * release. Null means the newest.
   */
  @Nullable String version(TrackedItem.@Nullable Deployed last, ReleaseHistory history) {
    Release release = definition.release();
    if (release.version() != null) {
      return release.version();
    }
    if (last != null) {
      return last.source().equals(source()) ? last.version() : null;
    }
    return history
        .lastGood()
        .filter(good -> good.chart().equals(release.chart()))
        .map(this::versionOf)
        .orElse(null);
  }

  /** Flux adds a chart's digest to the version that it installs. The registry has no such tag. */
  String versionOf(ReleaseRevision revision) {
    Release release = definition.release();
    String version = revision.chartVersion();
    return release.repository().startsWith("oci:")
            && (release.version() == null || !Versions.same(release.version(), version))
        ? version.replaceFirst("\\+[0-9a-f]{12}$", "")
        : version;
  }

  /**
   * Whether deploying would change nothing. A Helm revision does not record its repository, so that
   * comes from the progress.
   */
  boolean matches(ReleaseHistory history, TrackedItem.@Nullable Deployed last) {
    ReleaseRevision latest = history.latest().orElseThrow();
    if (last != null && last.revisionUid().equals(latest.uid()) && last.inputs().equals(digest)) {
      return true;
    }
    String version = version(last, history);
    return (last == null || last.source().equals(source()))
        && latest.chart().equals(definition.release().chart())
        && version != null
        && Versions.same(version, versionOf(latest))
        && valuesFor(latest::chartValues)
            .equals(ReleaseInputs::compareAsHelmStores, latest.values());
  }

  /**
   * Repeats the whole numbers of {@code set} as flags. Helm reads every number in a values file as
   * a float, and would print a million as 1e+06.
   */
  List<String> wholeNumberFlags() {
    return AddonSetValues.settings(definition.release()).stream()
        .filter(setting -> setting.value().isIntegralNumber() && setting.value().canConvertToLong())
        .filter(setting -> setting.in(values).equals(setting.value()))
        .map(setting -> "--set=" + setting.key() + "=" + setting.value().asLong())
        .toList();
  }

  /** The values that the spec does not show, which a status must not show either. */
  Set<String> secrets(ReleaseHistory history) {
    Set<String> secrets = new HashSet<>(Redaction.scalarsOf(values));
    secrets.addAll(valuesIn(history));
    secrets.removeAll(Redaction.scalarsOf(definition.plainValues()));
    return secrets;
  }

  /** All values of all revisions, since nothing records which of them came from a Secret. */
  static Set<String> valuesIn(ReleaseHistory history) {
    return history.revisions().stream()
        .flatMap(revision -> Redaction.scalarsOf(revision.values()).stream())
        .collect(toSet());
  }

  @Override
  public String toString() {
    return "Inputs[" + digest + "]";
  }

  private static String sourceOf(Release release) {
    return release.repository().replaceAll("/+$", "") + " " + release.chart();
  }

  static int compareAsHelmStores(JsonNode left, JsonNode right) {
    if (left.isNumber() && right.isNumber()) {
      return Double.compare(left.asDouble(), right.asDouble());
    }
    return left.equals(right) ? 0 : 1;
  }
}
