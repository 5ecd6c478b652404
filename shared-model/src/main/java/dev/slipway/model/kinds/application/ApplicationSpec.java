package dev.slipway.model.kinds.application;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.refs.ClusterRef;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Objects that are kept in step with their source.
 *
 * @param clusterRef the Cluster or ExternalCluster to apply them to. One of another namespace is
 *     {@code NAMESPACE/NAME}, and must list this namespace under {@code tenants}.
 * @param targetNamespace for objects that name none; it is created if missing, and never deleted
 * @param namespaceLabels labels for the target namespace
 * @param substitute variables for the objects of a folder, or for a chart's {@code values}
 * @param exclude objects of the source to leave out; those that were applied before are pruned
 * @param serviceAccountName a service account of the cluster to act as, which limits what may be
 *     applied
 */
@RecordBuilder
public record ApplicationSpec(
    @SetOnce String clusterRef,
    @Default("\"default\"") String targetNamespace,
    Map<String, String> namespaceLabels,
    Source source,
    @Nullable Substitute substitute,
    List<Exclusion> exclude,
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
  public record Source(
      @Nullable Git git, @Nullable Helm helm, @Nullable Oci oci, List<ObjectNode> inline)
      implements ApplicationSpecSourceBuilder.With {

    public static Source of(Git git) {
      return new Source(git, null, null, List.of());
    }

    /** The URL of the repository or registry; empty for an inline source. */
    public String server() {
      return git != null
          ? git.url()
          : helm != null ? helm.repository() : oci != null ? oci.url() : "";
    }

    /** Its folder, in git or in an artefact. An artefact's files are read as those of a commit. */
    public @Nullable Git folder() {
      return oci == null
          ? git
          : new Git(
              oci.url(),
              oci.version(),
              oci.path(),
              oci.secretRef(),
              oci.decryptionSecretRef(),
              null,
              oci.kustomize(),
              List.of());
    }

    /** The git repository whose commits it follows, for its objects or its values. */
    public Optional<Git> followed() {
      return Optional.ofNullable(git)
          .or(() -> Optional.ofNullable(helm).map(Helm::valuesGit).map(ValuesGit::repository));
    }

    void check(Field source) {
      source.require(
          Stream.of(git != null, helm != null, oci != null, !inline.isEmpty())
                  .filter(given -> given)
                  .count()
              == 1,
          "needs exactly one of git, helm, oci and inline, and inline needs an object");
      if (git != null) {
        git.check(source.at("git"));
      }
      if (helm != null) {
        helm.check(source.at("helm"));
      }
      if (oci != null) {
        oci.check(source.at("oci"));
      }
      source.at("inline").each(inline, Source::checkObject);
    }

    private static void checkObject(ObjectNode object, Field field) {
      field.at("apiVersion").require(object.path("apiVersion").isTextual(), "is required");
      field.at("kind").require(object.path("kind").isTextual(), "is required");
      field
          .at("metadata")
          .at("name")
          .require(
              object.at("/metadata/name").isTextual(),
              object.path("metadata").hasNonNull("name")
                  ? "must be text; put it in quotes"
                  : "is required");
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
   * @param kustomize only for a path that is no chart
   * @param remotes credentials for submodules, remote bases and charts on other servers
   */
  @RecordBuilder
  public record Git(
      String url,
      @Nullable String revision,
      @Default("\".\"") String path,
      @Nullable SourceSecretRef secretRef,
      @Nullable SourceSecretRef decryptionSecretRef,
      @Nullable Chart chart,
      @Nullable Kustomize kustomize,
      List<Remote> remotes)
      implements ApplicationSpecGitBuilder.With {
    private static final Pattern RANGE =
        Pattern.compile("[<>=^~].*|.*[*| ].*|v?\\d+(\\.\\d+)?\\.[xX](\\.[xX])?");

    /** A repository's root. */
    public static Git of(
        String url, @Nullable String revision, @Nullable SourceSecretRef secretRef) {
      return new Git(url, revision, ".", secretRef, null, null, null, List.of());
    }

    /** Whether a revision that names no branch or tag is to be read as a semver range. */
    public static boolean looksLikeRange(String revision) {
      return RANGE.matcher(revision).matches();
    }

    void check(Field git) {
      GitUrls.check(url, git.at("url"));
      git.at("revision").require(revision == null || !revision.isBlank(), "must not be empty");
      checkPath(path, git.at("path"));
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
        git.at("chart").at("valuesFrom").each(chart.valuesFrom(), SecretKeyRef::check);
      }
      git.at("kustomize").require(kustomize == null || chart == null, "has no use with a chart");
      Kustomize.check(kustomize, git.at("kustomize"));
      git.at("remotes").each(remotes, Remote::check);
    }
  }

  /**
   * The credentials for what a repository refers to.
   *
   * @param url a server, or a folder or repository of it, in the form that the references have
   * @param secretRef holds username, password and ca.crt, or identity and known_hosts
   */
  public record Remote(String url, SourceSecretRef secretRef) {
    public boolean covers(String reference) {
      return (reference + "/").startsWith(url.matches(".*[/:]") ? url : url + "/");
    }

    void check(Field remote) {
      remote
          .at("url")
          .require(
              url.matches("(https?|ssh|oci)://[^/\\s]+(/\\S*)?|[^/@\\s]+@[^/:\\s]+:\\S*"),
              "must be a URL, such as https://git.example.com/acme");
      SourceSecretRef.check(secretRef, remote.at("secretRef"));
    }
  }

  /**
   * A folder of an OCI artefact, such as {@code flux push artifact} makes.
   *
   * @param url an {@code oci://} URL, without a tag
   * @param version a tag, a semver range, or a digest with or without {@code TAG@} before it
   * @param path the folder: a kustomization or plain files
   * @param secretRef holds username, password and ca.crt
   * @param decryptionSecretRef holds the age keys of the files that SOPS encrypted
   */
  @RecordBuilder
  public record Oci(
      String url,
      @Default("\"latest\"") String version,
      @Default("\".\"") String path,
      @Nullable SourceSecretRef secretRef,
      @Nullable SourceSecretRef decryptionSecretRef,
      @Nullable Kustomize kustomize)
      implements ApplicationSpecOciBuilder.With {

    void check(Field oci) {
      Formats.url(url, List.of("oci"), oci.at("url"));
      oci.at("url")
          .require(
              url.matches("oci://[^/]+(/[a-z0-9][-a-z0-9._]*+)++"),
              "must name a registry and a repository, and no tag or digest; those go in version");
      oci.at("version")
          .require(
              Git.looksLikeRange(version)
                  || version.matches(
                      "\\w[-.+\\w]{0,127}|(\\w[-.+\\w]{0,127}@)?sha256:[0-9a-f]{64}"),
              "must be a tag, a semver range or a sha256 digest");
      checkPath(path, oci.at("path"));
      SourceSecretRef.check(secretRef, oci.at("secretRef"));
      SourceSecretRef.check(decryptionSecretRef, oci.at("decryptionSecretRef"));
      Kustomize.check(kustomize, oci.at("kustomize"));
    }
  }

  /**
   * Values files in git, for a chart of a repository.
   *
   * @param url as for {@code source.git}
   * @param revision a branch, tag, commit or semver range; left out, the remote's HEAD
   * @param files from the repository's root; later ones win
   * @param secretRef holds username, password and ca.crt, or identity and known_hosts
   */
  @RecordBuilder
  public record ValuesGit(
      String url,
      @Nullable String revision,
      List<String> files,
      @Nullable SourceSecretRef secretRef)
      implements ApplicationSpecValuesGitBuilder.With {
    public Git repository() {
      return Git.of(url, revision, secretRef);
    }

    void check(Field values) {
      repository().check(values);
      values.at("files").require(!files.isEmpty(), "needs a file");
      values.at("files").each(files, ApplicationSpec::checkPath);
    }
  }

  private static void checkPath(String path, Field field) {
    field.require(!List.of(path.split("/", -1)).contains(".."), "must stay inside the repository");
  }

  /**
   * How a chart in git is rendered.
   *
   * @param releaseName the release's name; left out, the Application's
   * @param valuesFiles files of the same commit, from the chart's folder; later ones win
   * @param valuesFrom keys of Secrets, each holding a values file; they win over the files
   * @param values values that win over all others
   */
  @RecordBuilder
  public record Chart(
      @Nullable String releaseName,
      List<String> valuesFiles,
      List<SecretKeyRef> valuesFrom,
      @Default("{}") ObjectNode values)
      implements ApplicationSpecChartBuilder.With {}

  /**
   * A chart of a chart repository or an OCI registry.
   *
   * @param repository an {@code https://}, {@code http://} or {@code oci://} URL
   * @param chart the chart's name in the repository
   * @param version one version or a range; left out, the newest
   * @param valuesFrom keys of Secrets, each holding a values file; they win over {@code valuesGit}
   * @param values values that win over all others; they are stored with the spec, so keep passwords
   *     out of them
   * @param releaseName the release's name; left out, the Application's
   * @param secretRef holds username, password and ca.crt
   */
  @RecordBuilder
  public record Helm(
      String repository,
      String chart,
      @Nullable String version,
      @Nullable ValuesGit valuesGit,
      List<SecretKeyRef> valuesFrom,
      @Default("{}") ObjectNode values,
      @Nullable String releaseName,
      @Nullable SourceSecretRef secretRef)
      implements ApplicationSpecHelmBuilder.With {
    void check(Field helm) {
      Formats.url(repository, List.of("https", "http", "oci", "file"), helm.at("repository"));
      Formats.objectName(chart, helm.at("chart"));
      helm.at("version").require(version == null || !version.isBlank(), "must not be empty");
      checkReleaseName(releaseName, helm);
      if (valuesGit != null) {
        valuesGit.check(helm.at("valuesGit"));
      }
      helm.at("valuesFrom").each(valuesFrom, SecretKeyRef::check);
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
    public void check(Field dependency) {
      Formats.objectName(name, dependency.at("name"));
    }
  }

  /**
   * How the objects are kept in step.
   *
   * @param prune whether what the source no longer declares is deleted
   * @param selfHeal whether drift is undone; if not, it is only reported
   * @param manual whether a change waits for {@code slipway sync}; drift is still healed
   * @param interval how often git is asked
   * @param timeout how long a wave has to become healthy
   */
  public record Sync(
      @Default("true") boolean prune,
      @Default("true") boolean selfHeal,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) @Default("false") boolean manual,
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

  /**
   * The rules of {@code exclude}. One for the target namespace also matches objects that name none.
   */
  public List<Exclusion> exclusions() {
    Stream<Exclusion> unnamed =
        exclude.stream()
            .filter(rule -> rule.namespace() != null && rule.namespace().equals(targetNamespace))
            .map(rule -> new Exclusion(rule.group(), rule.kind(), "", rule.name()));
    return Stream.concat(exclude.stream(), unnamed).toList();
  }

  @Override
  public void check(Field spec) {
    ClusterRef.parse(clusterRef).check(spec.at("clusterRef"));
    Formats.namespace(targetNamespace, spec.at("targetNamespace"));
    Formats.labels(namespaceLabels, spec.at("namespaceLabels"));
    source.check(spec.at("source"));
    Substitute.check(substitute, spec.at("substitute"));
    spec.at("exclude").each(exclude, Exclusion::check);
    if (!source.inline().isEmpty()) {
      spec.at("substitute").require(substitute == null, "has no use with an inline source");
      spec.at("exclude").require(exclude.isEmpty(), "has no use with an inline source");
    }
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
