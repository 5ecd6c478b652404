package dev.slipway.model.kinds.application;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Objects that are kept in step with their source.
 *
 * @param clusterRef the Cluster or ExternalCluster to apply them to
 * @param targetNamespace for objects that name none; it is created if missing, and never deleted
 * @param serviceAccountName a service account of the cluster to act as, which limits what may be
 *     applied
 */
@RecordBuilder
public record ApplicationSpec(
    @SetOnce String clusterRef,
    @Default("\"default\"") String targetNamespace,
    Source source,
    List<Dependency> dependsOn,
    List<HealthCheck> healthChecks,
    @Default("{}") Sync sync,
    List<IgnoreDifference> ignoreDifferences,
    @Nullable String serviceAccountName,
    @Nullable Promotion promotion)
    implements InCluster, ApplicationSpecBuilder.With {

  /**
   * On a Secret of an inline source: the gateway has moved the object into the management cluster's
   * Secret of this name, as JSON under {@link #MOVED_OBJECT_KEY}.
   */
  public static final String MOVED_TO_ANNOTATION = "slipway.dev/moved-to";

  public static final String MOVED_OBJECT_KEY = "object";

  /**
   * Where the objects come from.
   *
   * @param inline the objects themselves
   */
  @RecordBuilder
  public record Source(@Nullable Git git, @Nullable Helm helm, List<ObjectNode> inline)
      implements ApplicationSpecSourceBuilder.With {

    void check(Field source) {
      source.require(
          Stream.of(git != null, helm != null, !inline.isEmpty()).filter(given -> given).count()
              == 1,
          "needs exactly one of git, helm and inline, and inline needs an object");
      if (git != null) {
        git.check(source.at("git"));
      }
      if (helm != null) {
        helm.check(source.at("helm"));
      }
      source.at("inline").each(inline, Source::checkObject);
    }

    private static void checkObject(ObjectNode object, Field field) {
      field.at("apiVersion").require(object.path("apiVersion").isTextual(), "is required");
      field.at("kind").require(object.path("kind").isTextual(), "is required");
      field
          .at("metadata")
          .at("name")
          .require(object.at("/metadata/name").isTextual(), "is required");
    }
  }

  /**
   * A folder of a git repository.
   *
   * @param url an {@code https://}, {@code http://} or {@code ssh://} URL, or {@code
   *     USER@HOST:PATH}
   * @param revision a branch, tag, commit or semver range; left out, the remote's HEAD
   * @param path the folder: a chart, a kustomization or plain files
   * @param secretRef holds username, password and ca.crt, or identity and known_hosts
   * @param decryptionSecretRef holds the age keys of the files that SOPS encrypted
   * @param chart only for a path that is a chart
   */
  @RecordBuilder
  public record Git(
      String url,
      @Nullable String revision,
      @Default("\".\"") String path,
      @Nullable SourceSecretRef secretRef,
      @Nullable SourceSecretRef decryptionSecretRef,
      @Nullable Chart chart)
      implements ApplicationSpecGitBuilder.With {
    private static final Pattern RANGE =
        Pattern.compile("[<>=^~].*|.*[*| ].*|v?\\d+(\\.\\d+)?\\.[xX](\\.[xX])?");

    /** Whether a revision that names no branch or tag is to be read as a semver range. */
    public static boolean looksLikeRange(String revision) {
      return RANGE.matcher(revision).matches();
    }

    void check(Field git) {
      GitUrls.check(url, git.at("url"));
      git.at("revision").require(revision == null || !revision.isBlank(), "must not be empty");
      git.at("path")
          .require(!List.of(path.split("/", -1)).contains(".."), "must stay inside the repository");
      git.at("secretRef")
          .require(
              secretRef != null || !GitUrls.isSsh(url),
              "is required for SSH: name a Secret with the keys identity and known_hosts");
      git.at("secretRef")
          .require(secretRef == null || !url.startsWith("file:"), "has no use with a file:// URL");
      SourceSecretRef.check(secretRef, git.at("secretRef"));
      if (secretRef != null) {
        Formats.loginFor(url, git.at("secretRef"));
      }
      SourceSecretRef.check(decryptionSecretRef, git.at("decryptionSecretRef"));
      if (chart != null) {
        checkReleaseName(chart.releaseName(), git.at("chart"));
      }
    }
  }

  /**
   * How a chart in git is rendered.
   *
   * @param releaseName the release's name; left out, the Application's
   * @param valuesFiles files of the same commit, from the chart's folder; later ones win
   * @param values values that win over the files
   */
  @RecordBuilder
  public record Chart(
      @Nullable String releaseName, List<String> valuesFiles, @Default("{}") ObjectNode values)
      implements ApplicationSpecChartBuilder.With {}

  /**
   * A chart of a chart repository or an OCI registry.
   *
   * @param repository an {@code https://}, {@code http://} or {@code oci://} URL
   * @param chart the chart's name in the repository
   * @param version one version or a range; left out, the newest
   * @param values the chart's values; they are stored with the spec, so keep passwords out of them
   * @param releaseName the release's name; left out, the Application's
   * @param secretRef holds username, password and ca.crt
   */
  @RecordBuilder
  public record Helm(
      String repository,
      String chart,
      @Nullable String version,
      @Default("{}") ObjectNode values,
      @Nullable String releaseName,
      @Nullable SourceSecretRef secretRef)
      implements ApplicationSpecHelmBuilder.With {
    void check(Field helm) {
      Formats.url(repository, List.of("https", "http", "oci", "file"), helm.at("repository"));
      Formats.objectName(chart, helm.at("chart"));
      helm.at("version").require(version == null || !version.isBlank(), "must not be empty");
      checkReleaseName(releaseName, helm);
      helm.at("secretRef")
          .require(
              secretRef == null || !repository.startsWith("file:"),
              "has no use with a file:// URL");
      SourceSecretRef.check(secretRef, helm.at("secretRef"));
      if (secretRef != null) {
        Formats.loginFor(repository, helm.at("secretRef"));
      }
    }
  }

  private static void checkReleaseName(@Nullable String name, Field parent) {
    int longestThatHelmTakes = 53;
    if (name != null) {
      Formats.dnsName(name, longestThatHelmTakes, parent.at("releaseName"));
    }
  }

  /**
   * A resource of the same namespace that must be Ready first.
   *
   * @param kind its kind, such as AddonSet or Application
   * @param name its name
   */
  public record Dependency(String kind, String name) {
    void check(Field dependency) {

      Formats.objectName(name, dependency.at("name"));
    }
  }

  /**
   * How the objects are kept in step.
   *
   * @param prune whether what the source no longer declares is deleted
   * @param selfHeal whether drift is undone; if not, it is only reported
   * @param interval how often git is asked
   * @param timeout how long a wave has to become healthy
   */
  public record Sync(
      @Default("true") boolean prune,
      @Default("true") boolean selfHeal,
      @Default("\"1m\"") Duration interval,
      @Default("\"10m\"") Duration timeout,
      @Default("{}") PruneLimit pruneLimit) {
    void check(Field sync) {
      sync.at("interval")
          .require(interval.compareTo(Duration.ofSeconds(1)) >= 0, "must be at least 1s");
      Formats.positive(timeout, sync.at("timeout"));
      pruneLimit.check(sync.at("pruneLimit"));
    }
  }

  /**
   * A prune of more than {@code percent} of the objects, and more than {@code above} of them, waits
   * for approval.
   *
   * @param percent the share of the objects that may go without approval
   * @param above the number of objects that may go without approval
   */
  public record PruneLimit(@Default("50") int percent, @Default("10") int above) {
    void check(Field limit) {
      limit.at("percent").require(percent >= 0 && percent <= 100, "must be from 0 to 100");
      limit.at("above").require(above >= 0, "must not be negative");
    }
  }

  /**
   * Fields that keep their live value. What is left out of the selection matches every object.
   *
   * @param group the objects' API group
   * @param kind the objects' kind
   * @param namespace the objects' namespace
   * @param name the object's name
   * @param jsonPointers the fields, as RFC 6901 pointers
   */
  public record IgnoreDifference(
      @Nullable String group,
      String kind,
      @Nullable String namespace,
      @Nullable String name,
      List<String> jsonPointers) {
    private static final Pattern POINTER = Pattern.compile("/(?!.*~(?![01])).+");
    private static final Pattern IDENTITY =
        Pattern.compile(
            "/(apiVersion|kind|metadata(/(name|namespace|uid|resourceVersion|managedFields)(/.*)?)?)");

    void check(Field rule) {
      rule.at("kind")
          .require(kind.matches("[A-Z][A-Za-z0-9-]*"), "must be a kind, such as Deployment");
      rule.at("jsonPointers").require(!jsonPointers.isEmpty(), "needs a pointer");
      rule.at("jsonPointers")
          .each(
              jsonPointers,
              (pointer, field) -> {
                field.require(
                    POINTER.matcher(pointer).matches(),
                    "must be a JSON pointer, such as /spec/replicas");
                field.require(
                    !IDENTITY.matcher(pointer).matches(), "must not name the object's identity");
              });
    }
  }

  /**
   * Lets a change to a Deployment through only after a canary has passed.
   *
   * @param policyRef the PromotionPolicy that sets its steps and judges it
   * @param httpRoute an HTTPRoute of the source, whose weights split the traffic; left out, the
   *     count of Pods does
   */
  public record Promotion(String policyRef, @Nullable String httpRoute) {
    void check(Field promotion) {
      Formats.name(policyRef, promotion.at("policyRef"));
      if (httpRoute != null) {
        Formats.objectName(httpRoute, promotion.at("httpRoute"));
      }
    }
  }

  @Override
  public void check(Field spec) {
    Formats.name(clusterRef, spec.at("clusterRef"));
    Formats.namespace(targetNamespace, spec.at("targetNamespace"));
    source.check(spec.at("source"));
    HealthCheck.check(healthChecks, spec.at("healthChecks"));
    spec.at("dependsOn").each(dependsOn, Dependency::check);
    sync.check(spec.at("sync"));
    spec.at("ignoreDifferences").each(ignoreDifferences, IgnoreDifference::check);
    if (serviceAccountName != null) {
      Formats.objectName(serviceAccountName, spec.at("serviceAccountName"));
    }
    if (promotion != null) {
      promotion.check(spec.at("promotion"));
    }
  }
}
