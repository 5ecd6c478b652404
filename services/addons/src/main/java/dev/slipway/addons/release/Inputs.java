package dev.slipway.addons.release;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.Revision;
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
import dev.slipway.model.kinds.refs.SecretKeyRef;
import io.fabric8.kubernetes.api.model.Secret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a release is to be made from.
 *
 * @param values all of them, merged; they may hold secrets
 * @param digest changes with any input. A Secret counts by its version, since this is stored.
 */
record Inputs(Recipe recipe, ObjectNode values, String digest) {

  static final String REGENERATED = " regenerated";

  /** The same, for an upgrade that makes its generated values anew. */
  Inputs regenerated() {
    return new Inputs(recipe, values, digest + REGENERATED);
  }

  /**
   * Reads the release's Secrets from the set's namespace.
   *
   * @throws IllegalArgumentException saying which is missing or wrong
   */
  static Inputs read(Recipe recipe, Secrets secrets) {
    Release release = recipe.release();
    List<ObjectNode> fromSecrets = new ArrayList<>(List.of(recipe.defaults()));
    List<String> versions = new ArrayList<>();
    for (SecretKeyRef ref : release.valuesFrom()) {
      String where = "key " + ref.key() + " of the Secret " + ref.name();
      Secret secret = secrets.named(ref.name());
      String text = Secrets.valueIn(secret, ref.key());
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
                recipe.plainValues(),
                recipe.finish() == null ? "" : recipe.finish().digest(),
                versions));
    return new Inputs(recipe, AddonSetValues.merged(fromSecrets, release), digest);
  }

  String source() {
    return sourceOf(recipe.release());
  }

  /**
   * What its repository is called with.
   *
   * @throws IllegalArgumentException saying what is wrong with its Secret
   */
  Login login(Secrets secrets) {
    var ref = recipe.release().credentialsSecretRef();
    if (ref == null) {
      return Login.NONE;
    }
    Secret secret = secrets.named(ref.name());
    try {
      return Login.of(recipe.release().repository(), key -> ManagementCluster.value(secret, key));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("the Secret " + ref.name() + " " + e.getMessage(), e);
    }
  }

  ChartRequest chart(Note note, History history, Login login) {
    return new ChartRequest(
        recipe.release().repository(),
        recipe.release().chart(),
        version(note.deployed, history),
        Digests.of(List.of(login.username(), login.password(), login.authority())));
  }

  /** What a chart is rendered with beforehand. */
  ChartRelease toRender(Path chart, History history, boolean upgrade, boolean regenerate) {
    String namespace = recipe.release().namespace();
    String name = recipe.release().name();
    return new ChartRelease(
        name,
        namespace,
        Map.of(),
        valuesFor(() -> ChartFiles.values(chart)),
        wholeNumberFlags(),
        live -> ChartRelease.marks(namespace, name, live),
        digest -> upgrade,
        upgrade && history.latest().filter(Revision::unfinished).isEmpty(),
        regenerate);
  }

  /** The values to give to a chart that has these of its own. */
  ObjectNode valuesFor(Supplier<JsonNode> chartValues) {
    Recipe.Finish finish = recipe.finish();
    if (finish == null) {
      return values;
    }
    ObjectNode finished = values.deepCopy();
    finish.apply(finished, chartValues.get());
    return finished;
  }

  /**
   * The version to deploy: the spec's, or the one that is pinned, or that of a release which is
   * adopted; else null.
   */
  @Nullable String version(Note.@Nullable Deployed last, History history) {
    Release release = recipe.release();
    if (release.version() != null) {
      return release.version();
    }
    if (last != null) {
      return last.source().equals(source()) ? last.version() : null;
    }
    return history
        .lastGood()
        .filter(good -> good.chart().equals(release.chart()))
        .map(Revision::chartVersion)
        .orElse(null);
  }

  /**
   * Whether deploying would change nothing. A revision does not record its repository, so the note
   * must.
   */
  boolean matches(History history, Note.@Nullable Deployed last) {
    Revision latest = history.latest().orElseThrow();
    if (last != null && last.revisionUid().equals(latest.uid()) && last.inputs().equals(digest)) {
      return true;
    }
    String version = version(last, history);
    return (last == null || last.source().equals(source()))
        && latest.chart().equals(recipe.release().chart())
        && version != null
        && Versions.same(version, latest.chartVersion())
        && valuesFor(latest::chartValues).equals(Inputs::compareAsHelmStores, latest.values());
  }

  /**
   * Helm reads every number of a values file as a fraction, and prints a million as 1e+06. Those of
   * {@code set} are whole for it, so they are given once more in that way.
   */
  List<String> wholeNumberFlags() {
    return AddonSetValues.settings(recipe.release()).stream()
        .filter(setting -> setting.value().isIntegralNumber() && setting.value().canConvertToLong())
        .filter(setting -> setting.in(values).equals(setting.value()))
        .map(setting -> "--set=" + setting.key() + "=" + setting.value().asLong())
        .toList();
  }

  /** The values that the spec does not show, so that a status must not either. */
  Set<String> secrets(History history) {
    Set<String> secrets = new HashSet<>(Redaction.scalarsOf(values));
    secrets.addAll(valuesIn(history));
    secrets.removeAll(Redaction.scalarsOf(recipe.plainValues()));
    return secrets;
  }

  /** Nothing says which values of earlier revisions came from a Secret. */
  static Set<String> valuesIn(History history) {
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
