package dev.slipway.cli.importer.argocd;

import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Optional;

/** Reads the folder or file at which an import starts. */
final class ArgoRoot {
  private ArgoRoot() {}

  static List<DeclaredObject> objects(ImportRequest request, OfflineRenderer renderer) {
    LocalRepository repository = request.repository();
    String path = request.path();
    if (!repository.isFolder(path)) {
      return repository.documentsIn(path);
    }
    if (repository.kustomizationIn(path).isPresent()) {
      OfflineRenderer.BuiltFolder built = renderer.kustomize(repository, path, Json.object());
      if (!built.remotes().isEmpty()) {
        throw new NotConvertible(
            path + " needs " + built.remotes().get(0) + ". Import the output of kustomize build.");
      }
      return built.objects();
    }
    if (repository.exists(LocalRepository.join(path, "Chart.yaml"))) {
      return renderer.helm(repository, path, "root", "argocd", List.of(), Json.object());
    }
    return repository.descendants(path).stream()
        .filter(
            file ->
                LocalRepository.relative(path, file).matches("(?!(.*/)?\\.).*\\.(ya?ml|json)")
                    && !repository.isFolder(file))
        .flatMap(file -> repository.documentsIn(file).stream())
        .filter(DeclaredObject::isObject)
        .toList();
  }

  /** The first repository of which the objects name a folder or a values file that is here. */
  static Optional<String> guessUrl(List<DeclaredObject> objects, LocalRepository repository) {
    return objects.stream()
        .flatMap(object -> object.json().findParents("repoURL").stream())
        .filter(source -> !source.has("chart"))
        .filter(
            source ->
                source.has("ref")
                    || source.has("directories")
                    || isHere(source.path("path").asText(), repository))
        .map(source -> source.path("repoURL").asText())
        .filter(url -> !url.contains("{{"))
        .findFirst();
  }

  private static boolean isHere(String path, LocalRepository repository) {
    String fixed = LocalRepository.join(".", path.replaceFirst("[^/]*\\{\\{.*", ""));
    return !fixed.startsWith(".") && repository.exists(fixed);
  }
}
