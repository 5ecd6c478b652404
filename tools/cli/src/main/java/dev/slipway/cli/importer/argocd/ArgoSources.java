package dev.slipway.cli.importer.argocd;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static dev.slipway.cli.importer.ImportedSpec.putText;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.SpecNames;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.model.kinds.fleet.Placeholders;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts the sources of one Argo CD Application, and reads those that are in a checkout. */
final class ArgoSources {
  private static final Pattern REFERENCE = Pattern.compile("\\$([-\\w]+)/(.*)");
  private static final String PLACEHOLDER = "\\$\\{cluster\\.[^}]*}";

  private final ImportRequest request;
  private final OfflineRenderer renderer;
  private final Remarks remarks;
  private final String application;
  private final String namespace;
  private final List<JsonNode> all;

  ArgoSources(
      ImportRequest request, OfflineRenderer renderer, DeclaredObject declared, Remarks remarks) {
    this.request = request;
    this.renderer = renderer;
    this.remarks = remarks;
    this.application = declared.name();
    this.namespace = declared.json().at("/spec/destination/namespace").asText("default");
    this.all = declaredIn(declared);
  }

  /** As in Argo CD, {@code sources} hides {@code source}. */
  static List<JsonNode> declaredIn(DeclaredObject application) {
    JsonNode spec = application.json().path("spec");
    return spec.path("sources").isEmpty()
        ? List.of(spec.path("source"))
        : spec.path("sources").valueStream().toList();
  }

  /** Without those that only lend their files to another. */
  List<ArgoSource> convert() {
    List<ArgoSource> converted = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      JsonNode source = all.get(i);
      if (source.path("repoURL").asText().isEmpty()) {
        throw new NotConvertible(
            "it has no source with a repoURL. Name the repository and folder that it syncs.");
      }
      if (!source.has("ref") || source.has("path") || source.has("chart")) {
        JsonNode whole = withOverrides(source);
        TrackedFields fields =
            TrackedFields.of(whole, all.size() == 1 ? "spec.source" : "spec.sources[" + i + "]");
        converted.add(convert(whole, fields));
        fields.skip("repoURL", "targetRevision", "path", "name", "ref");
        remarks.holdUnread(fields, remarks.subject());
      }
    }
    return converted;
  }

  private JsonNode withOverrides(JsonNode source) {
    JsonNode merged = source;
    LocalRepository checkout = request.checkoutOf(source.path("repoURL").asText()).orElse(null);
    for (String name : List.of(".argocd-source.yaml", ".argocd-source-" + application + ".yaml")) {
      String file = LocalRepository.join(source.path("path").asText(), name);
      if (checkout != null && checkout.exists(file)) {
        merged =
            Placeholders.merged(
                merged,
                checkout
                    .mappingIn(file)
                    .without(List.of("repoURL", "path", "chart", "targetRevision")));
        remarks.note("The settings of " + file + " are now in the spec. Edit them there.");
      }
    }
    return merged;
  }

  private ArgoSource convert(JsonNode source, TrackedFields fields) {
    if (fields.exists("plugin")) {
      throw new NotConvertible(
          "it uses the config management plugin%s, and Slipway runs no plugins. Commit the manifests that it makes."
              .formatted((" " + fields.text("plugin.name")).stripTrailing()));
    }
    if (fields.skip("directory.jsonnet")) {
      throw new NotConvertible(
          "it uses Jsonnet, which Slipway does not render. Commit the manifests that it makes.");
    }
    String url = fields.text("repoURL");
    if (!fields.text("chart").isEmpty() || (url.startsWith("oci://") && fields.exists("helm"))) {
      return chartOfRepository(fields);
    }
    String type = url.startsWith("oci://") ? "oci" : "git";
    String path = LocalRepository.join(".", fields.text("path"));
    ObjectNode git = repository(source);
    putText(git, "path", path, ".");
    LocalRepository checkout = request.checkoutOf(url).orElse(null);
    if (checkout == null) {
      return notRead(type, git, fields);
    }
    String folder = sampleOf(path, checkout);
    if (!checkout.isFolder(folder)) {
      throw new NotConvertible(
          path
              + " is no folder of the checkout. Correct the path, or check out the revision that it follows.");
    }
    boolean kustomized = checkout.kustomizationIn(folder).isPresent();
    boolean chart = checkout.exists(LocalRepository.join(folder, "Chart.yaml"));
    boolean detected = !fields.exists("kustomize") && !fields.exists("directory");
    if (fields.exists("helm") || (detected && chart && !kustomized)) {
      return chartInGit(type, git, fields, checkout, folder);
    }
    if (chart) {
      remarks.hold(
          folder
              + " has a Chart.yaml, so Slipway would not read it as Argo CD does. Move the chart to a folder of its own.");
    }
    if (fields.exists("kustomize") || (detected && kustomized)) {
      ObjectNode changes =
          ArgoKustomize.changes(
              fields.at("kustomize"),
              checkout.kustomizationIn(folder).map(checkout::mappingIn).orElseGet(Json::object),
              component -> checkout.exists(LocalRepository.join(folder, component)),
              remarks);
      putAny(git, "kustomize", changes);
      OfflineRenderer.BuiltFolder built = renderer.kustomize(checkout, folder, changes);
      for (String remote : built.remotes()) {
        if (remote.contains("argoproj/argo-cd") || remote.equals("the chart argo-cd")) {
          remarks.hold(
              "it installs Argo CD itself, from "
                  + remote
                  + ". Remove that, or leave this spec out.");
        } else {
          remarks.note(
              "Slipway will fetch "
                  + remote
                  + ", but the import did not. Any Argo CD Applications in it are not converted.");
        }
      }
      return new ArgoSource(
          Json.object().set(type, git), built.objects(), built.remotes().isEmpty(), List.of());
    }
    ArgoDirectory directory = ArgoDirectory.read(fields.at("directory"), checkout, folder, remarks);
    putText(
        git,
        "path",
        LocalRepository.join(path, LocalRepository.relative(folder, directory.path())),
        ".");
    return new ArgoSource(
        Json.object().set(type, git), directory.objects(), true, directory.exclude());
  }

  /** A Fleet's path may differ by cluster. The first folder that fits it stands for all. */
  private static String sampleOf(String path, LocalRepository checkout) {
    String pattern = path.replaceAll(PLACEHOLDER, "*");
    return pattern.equals(path)
        ? path
        : PathPatterns.folders(checkout, pattern).stream().findFirst().orElse(path);
  }

  private ObjectNode repository(JsonNode source) {
    String url = source.path("repoURL").asText();
    String revision = source.path("targetRevision").asText();
    boolean own = request.isOwn(url);
    ObjectNode git = Json.object().put("url", own ? requireNonNullElse(request.url(), url) : url);
    putText(
        git,
        url.startsWith("oci://") ? "version" : "revision",
        (own ? requireNonNullElse(request.revision(), revision) : revision)
            .replaceFirst("^refs/(heads|tags)/", ""),
        "HEAD");
    if (own && request.gitSecret() != null) {
      git.putObject("secretRef").put("name", request.gitSecret());
    } else if (GitUrls.isSsh(git.path("url").asText())) {
      String secret =
          SpecNames.shortened(SpecNames.valid(GitUrls.repository(url).orElse("git")), 63);
      git.putObject("secretRef").put("name", secret);
      remarks.note(
          "Create the Secret %s in the management cluster, with the keys identity and known_hosts for %s."
              .formatted(secret, url));
    }
    return git;
  }

  private ArgoSource notRead(String type, ObjectNode git, TrackedFields fields) {
    String url = fields.text("repoURL");
    if (fields.exists("helm")) {
      ArgoHelm helm = ArgoHelm.of(fields.at("helm"), application, namespace, remarks);
      putChart(git, helm, valuesFiles(helm, fields, git.path("path").asText(".")));
    } else if (fields.exists("kustomize")) {
      putAny(
          git,
          "kustomize",
          ArgoKustomize.changes(fields.at("kustomize"), Json.object(), component -> true, remarks));
    } else {
      fields.skip("directory");
      remarks.hold(
          "its source was not read, so it is not known what the folder holds. Give --checkout "
              + url
              + "=FOLDER.");
      return ArgoSource.unread(type, git);
    }
    remarks.note(
        url
            + " was not read, so any Argo CD Applications in it are not converted. To read it, give --checkout.");
    return ArgoSource.unread(type, git);
  }

  private ArgoSource chartInGit(
      String type, ObjectNode git, TrackedFields fields, LocalRepository checkout, String folder) {
    ArgoHelm helm = ArgoHelm.of(fields.at("helm"), application, namespace, remarks);
    List<String> files = valuesFiles(helm, fields, folder);
    putChart(git, helm, files);
    String definition = LocalRepository.join(folder, "Chart.yaml");
    List<String> subCharts =
        checkout.mappingIn(definition).path("dependencies").findValuesAsText("name");
    if (subCharts.contains("argo-cd")) {
      remarks.hold(
          "it installs Argo CD itself. Remove that from "
              + definition
              + ", or leave this spec out.");
      return ArgoSource.unread(type, git);
    }
    // Rendering needs the sub-charts, so it is done only where it could find one of Argo's kinds.
    if (!subCharts.contains("argocd-apps")
        && checkout.descendants(folder).stream()
            .noneMatch(file -> checkout.mentions(file, "argoproj.io/v1"))) {
      return ArgoSource.unread(type, git);
    }
    List<String> present =
        files.stream()
            .map(file -> LocalRepository.join(folder, file))
            .filter(file -> !file.contains("${"))
            .toList();
    String release = helm.releaseName().replaceAll(PLACEHOLDER, "any");
    return new ArgoSource(
        Json.object().set(type, git),
        renderer.helm(checkout, folder, release, namespace, present, helm.values()),
        true,
        List.of());
  }

  private static void putChart(ObjectNode git, ArgoHelm helm, List<String> files) {
    ObjectNode chart = git.putObject("chart").put("releaseName", helm.releaseName());
    putAny(chart, "valuesFiles", files);
    putAny(chart, "values", helm.values());
  }

  /** The values files of a chart in git, from its folder. */
  private List<String> valuesFiles(ArgoHelm helm, TrackedFields fields, String folder) {
    List<String> files = new ArrayList<>();
    for (String file : helm.valueFiles()) {
      Matcher reference = REFERENCE.matcher(file);
      if (reference.matches()) {
        JsonNode lender = lender(reference.group(1));
        if (!ImportRequest.same(lender.path("repoURL").asText(), fields.text("repoURL"))
            || !lender
                .path("targetRevision")
                .asText("HEAD")
                .equals(fields.text("targetRevision", "HEAD"))) {
          remarks.hold(
              "a chart in git takes values files only from its own commit, and "
                  + file
                  + " is elsewhere. Copy it there.");
        }
      }
      String path =
          reference.matches()
              ? LocalRepository.join(".", reference.group(2))
              : LocalRepository.join(file.startsWith("/") ? "." : folder, file);
      if (isWanted(helm, file, fields.text("repoURL"), path)) {
        files.add(LocalRepository.relative(folder, path));
      }
    }
    return files;
  }

  private ArgoSource chartOfRepository(TrackedFields fields) {
    String url = fields.text("repoURL").replaceFirst("/+$", "");
    String address =
        (url.contains("://") ? "" : "oci://")
            + url
            + (fields.text("chart").isEmpty() ? "" : "/" + fields.text("chart"));
    String name = address.substring(address.lastIndexOf('/') + 1);
    if (name.equals("argocd-apps")) {
      throw new NotConvertible(
          "its chart makes Argo CD Applications, and is not in the checkout. Import the output of helm template.");
    }
    ObjectNode chart =
        Json.object().put("repository", address.replaceFirst("/[^/]*$", "")).put("chart", name);
    putText(chart, "version", fields.text("targetRevision"), "*");
    ArgoHelm helm = ArgoHelm.of(fields.at("helm"), application, namespace, remarks);
    chart.put("releaseName", helm.releaseName());
    for (String file : helm.valueFiles()) {
      Matcher reference = REFERENCE.matcher(file);
      if (!reference.matches()) {
        if (!file.equals("values.yaml")) {
          remarks.hold(
              "Slipway cannot use "
                  + file
                  + ", which is not in git. Copy its values into the spec.");
        }
        continue;
      }
      JsonNode lender = lender(reference.group(1));
      ObjectNode git = repository(lender);
      if (isWanted(helm, file, lender.path("repoURL").asText(), reference.group(2))) {
        if (chart.has("valuesGit")
            && !(chart.at("/valuesGit/url").equals(git.path("url"))
                && chart.at("/valuesGit/revision").equals(git.path("revision")))) {
          remarks.hold(
              "its values files are in several repositories or revisions. Move them into one.");
        }
        chart.putIfAbsent("valuesGit", git);
        chart
            .withObjectProperty("valuesGit")
            .withArrayProperty("files")
            .add(LocalRepository.join(".", reference.group(2)));
      }
    }
    putAny(chart, "values", helm.values());
    return ArgoSource.unread("helm", chart);
  }

  private boolean isWanted(ArgoHelm helm, String file, String url, String path) {
    if (file.contains("://") || file.contains("*")) {
      remarks.hold(
          "Slipway takes no URL or pattern as a values file. Name the files of "
              + file
              + " in git.");
      return false;
    }
    Optional<LocalRepository> checkout =
        request.checkoutOf(url).filter(unused -> !path.contains("${"));
    if (helm.filesMayBeMissing() && checkout.isEmpty()) {
      remarks.leftOver("Slipway needs every values file. Check that " + path + " exists.");
    }
    return !helm.filesMayBeMissing() || checkout.map(found -> found.exists(path)).orElse(true);
  }

  private JsonNode lender(String name) {
    return all.stream()
        .filter(source -> source.path("ref").asText().equals(name))
        .findFirst()
        .orElseThrow(
            () -> new NotConvertible("no source has the ref " + name + ". Correct valueFiles."));
  }
}
