package dev.slipway.cli.importer.flux;

import static dev.slipway.cli.importer.ImportedSpec.putText;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.GitUrls;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Converts Flux's sources: repositories of manifests, and repositories of charts. */
final class FluxSources {
  static final String OWN =
      DeclaredObject.title("GitRepository", FluxIndex.SYSTEM, FluxIndex.SYSTEM);

  /**
   * A folder of a source.
   *
   * @param type {@code git} or {@code oci}, the field of an Application's source
   * @param fields that field's value
   * @param ignoresFiles whether Flux leaves files of the source out
   */
  record FluxFolder(
      String type,
      ObjectNode fields,
      String path,
      @Nullable LocalRepository checkout,
      String interval,
      boolean ignoresFiles) {}

  private final ImportRequest request;
  private final FluxIndex index;
  private final SecretCopies secrets;

  FluxSources(ImportRequest request, FluxIndex index, SecretCopies secrets) {
    this.request = request;
    this.index = index;
    this.secrets = secrets;
  }

  boolean isKnown(String key) {
    return key.equals(OWN) || index.find(key).isPresent();
  }

  boolean isOwn(String key) {
    return key.equals(OWN)
        || urlOf(key)
            .filter(
                url ->
                    request.isOwn(url)
                        || urlOf(OWN).filter(own -> ImportRequest.same(own, url)).isPresent())
            .isPresent();
  }

  private Optional<String> urlOf(String key) {
    return index.find(key).map(source -> source.json().at("/spec/url").asText());
  }

  FluxFolder folder(String key, String path, Remarks remarks) {
    if (!key.startsWith("GitRepository ") && !key.startsWith("OCIRepository ")) {
      throw new NotConvertible(
          "Slipway cannot read " + key + ". Put its files in git or in an OCI artefact.");
    }
    DeclaredObject source =
        key.equals(OWN) ? index.find(key).orElseGet(() -> undeclared(remarks)) : index.require(key);
    TrackedFields spec = TrackedFields.specOf(source);
    boolean git = source.kind().equals("GitRepository");
    boolean own = isOwn(key);
    String declaredUrl = spec.text("url");
    String url = own ? requireNonNullElse(request.url(), declaredUrl) : declaredUrl;
    ObjectNode fields = Json.object().put("url", url);
    if (git) {
      String revision = revision(spec);
      boolean checkedOut =
          index
              .find(OWN)
              .map(main -> revision(TrackedFields.specOf(main)).equals(revision))
              .orElse(true);
      if (own && !checkedOut) {
        remarks.hold(
            "it follows "
                + revision
                + ", and was read from the checkout. Check that its folder is the same there.");
      }
      putText(
          fields,
          "revision",
          own && checkedOut ? requireNonNullElse(request.revision(), revision) : revision,
          "HEAD");
      spec.skip("recurseSubmodules", "sparseCheckout", "gitImplementation");
    } else {
      putText(
          fields,
          "version",
          spec.text("ref.digest", spec.text("ref.semver", spec.text("ref.tag"))),
          "latest");
    }
    putText(fields, "path", path, ".");
    String secret = spec.text("secretRef.name", own && GitUrls.isSsh(url) ? FluxIndex.SYSTEM : "");
    if (own && request.gitSecret() != null) {
      fields.putObject("secretRef").put("name", request.gitSecret());
    } else if (!secret.isEmpty() && !url.startsWith("file:")) {
      fields.set("secretRef", secrets.copyOf("Secret", FluxIndex.namespaceOf(source), secret));
    }
    LocalRepository checkout = own ? request.repository() : request.checkoutOf(url).orElse(null);
    FluxFolder folder =
        new FluxFolder(
            git ? "git" : "oci",
            fields,
            path,
            checkout,
            spec.text("interval"),
            spec.skip("ignore"));
    finish(source, spec, remarks);
    return folder;
  }

  /** Flux Operator and a bootstrap from elsewhere keep this source out of the repository. */
  private DeclaredObject undeclared(Remarks remarks) {
    if (request.url() == null) {
      throw new UsageFailure(
          "the repository does not declare " + OWN + "; give its address with --url");
    }
    if (request.revision() == null) {
      remarks.note(
          "The repository does not say which branch Flux follows, so the specs follow the default branch. For another, give --revision. For a private repository, give --git-secret.");
    }
    ObjectNode json = Json.object().put("kind", "GitRepository");
    json.putObject("spec").putObject("ref").put("branch", "HEAD");
    return new DeclaredObject("", json, "");
  }

  private static String revision(TrackedFields spec) {
    String named = spec.text("ref.name").replaceFirst("^refs/(heads|tags)/", "");
    String lesser =
        spec.text("ref.semver", spec.text("ref.tag", spec.text("ref.branch", "master")));
    return spec.text("ref.commit", named.isEmpty() ? lesser : named);
  }

  /** Sets a release's chart from a HelmRepository, with the name and version that it asks for. */
  void chartOfRepository(String key, TrackedFields chart, ObjectNode release, Remarks remarks) {
    DeclaredObject source = index.require(key);
    TrackedFields spec = TrackedFields.specOf(source);
    spec.skip("type");
    if (spec.skip("passCredentials")) {
      remarks.leftOver(
          "Slipway sends the login of "
              + key
              + " only to that host. Check that the charts are served there.");
    }
    putChart(release, spec.text("url"), chart.text("chart"), chart.text("version"), remarks);
    putLogin(release, source, spec);
    finish(source, spec, remarks);
  }

  void chartOfArtifact(String key, ObjectNode release, Remarks remarks) {
    DeclaredObject source = index.require(key);
    TrackedFields spec = TrackedFields.specOf(source);
    String url = spec.text("url");
    // A tag cannot hold the + of a version, so Helm writes _ there.
    String version =
        spec.text("ref.digest", spec.text("ref.semver", spec.text("ref.tag").replace('_', '+')));
    spec.skip("layerSelector", "ref.semverFilter");
    putChart(
        release,
        url.replaceFirst("/[^/]*$", ""),
        url.substring(url.lastIndexOf('/') + 1),
        version,
        remarks);
    putLogin(release, source, spec);
    finish(source, spec, remarks);
  }

  private static void putChart(
      ObjectNode release, String repository, String chart, String version, Remarks remarks) {
    // In a registry, a chart's name may have folders.
    int slash = chart.lastIndexOf('/');
    release.put(
        "repository",
        repository.replaceFirst("/+$", "") + (slash < 0 ? "" : "/" + chart.substring(0, slash)));
    release.put("chart", chart.substring(slash + 1));
    if (version.matches("v?\\d+\\.\\d+\\.\\d+([-+][-+.\\w]+)?")
        || DeferredVariables.anyIn(version)) {
      release.put("version", version);
    } else {
      remarks.note(
          "%s follows %s. It is now pinned to the version that is installed: set its version to upgrade it."
              .formatted(
                  remarks.subject().title(), version.isEmpty() ? "the newest version" : version));
    }
  }

  private void putLogin(ObjectNode release, DeclaredObject source, TrackedFields spec) {
    String secret = spec.text("secretRef.name");
    if (!secret.isEmpty()) {
      release.set(
          "credentialsSecretRef", secrets.copyOf("Secret", FluxIndex.namespaceOf(source), secret));
    }
  }

  private static void finish(DeclaredObject source, TrackedFields spec, Remarks remarks) {
    spec.skip("interval", "timeout", "accessFrom");
    Remarks own = remarks.part(source);
    if (spec.exists("secretRef") && spec.text("url").startsWith("oci:")) {
      remarks.note(
          "The copy of a registry's login needs the keys username and password, in place of .dockerconfigjson.");
    }
    if (spec.skip("verify")) {
      own.leftOver(
          "Slipway verifies no signature. Pin a commit or version that you have verified.");
    }
    if (spec.skip("certSecretRef")) {
      own.leftOver(
          "Slipway has no certSecretRef. Put ca.crt into the Secret with the login; a client certificate cannot be used.");
    }
    boolean account = spec.skip("serviceAccountName");
    if (!spec.text("provider", "generic").equals("generic") || account) {
      own.leftOver(
          "Slipway cannot log in with a cloud identity, an app or a service account. Name a Secret with a username and password.");
    }
    remarks.holdUnread(spec, source);
  }
}
