package dev.slipway.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A checkout, which is only read. Paths are from its root, and none may lead out of it.
 *
 * @param root without symbolic links
 * @param label goes before a file's path in messages
 */
public record LocalRepository(Path root, String label) {
  public static final List<String> KUSTOMIZATION_FILES =
      List.of("kustomization.yaml", "kustomization.yml", "Kustomization");

  /** A path from the root, which is "." itself. As in both tools, a leading slash means nothing. */
  public static String join(String folder, String path) {
    if (path.indexOf('\0') >= 0) {
      throw new NotConvertible("a path has a NUL character. Correct it.");
    }
    String joined = Path.of("./" + folder + "/" + path).normalize().toString();
    return joined.isEmpty() ? "." : joined;
  }

  /** The way from a folder to a path. */
  public static String relative(String folder, String path) {
    return join(
        ".",
        Path.of("/", folder).normalize().relativize(Path.of("/", path).normalize()).toString());
  }

  public boolean exists(String path) {
    return Files.exists(resolve(path));
  }

  public boolean isFolder(String path) {
    return Files.isDirectory(resolve(path));
  }

  public Optional<String> kustomizationIn(String folder) {
    return KUSTOMIZATION_FILES.stream()
        .map(name -> join(folder, name))
        .filter(this::exists)
        .findFirst();
  }

  /** What a folder holds, sorted, without {@code .git} and without links to folders. */
  public List<String> children(String folder) {
    try (Stream<Path> children = Files.list(resolve(folder))) {
      return children
          .filter(
              child ->
                  !child.endsWith(".git")
                      && !(Files.isSymbolicLink(child) && Files.isDirectory(child)))
          .map(child -> join(folder, child.getFileName().toString()))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new NotConvertible(label + folder + " is no folder of the checkout. Correct the path.");
    }
  }

  /** The files and folders below a folder, at any depth. */
  public List<String> descendants(String folder) {
    List<String> found = new ArrayList<>();
    for (String child : children(folder)) {
      found.add(child);
      if (Files.isDirectory(root.resolve(child))) {
        found.addAll(descendants(child));
      }
    }
    return found;
  }

  public byte[] read(String file) {
    try {
      if (Files.isRegularFile(resolve(file))) {
        return Files.readAllBytes(resolve(file));
      }
    } catch (IOException e) {
      throw new NotConvertible(label + file + " cannot be read. Check its permissions.");
    }
    throw new NotConvertible(label + file + " is no file of the checkout. Correct the path.");
  }

  public boolean mentions(String file, String text) {
    return !isFolder(file) && new String(read(file), UTF_8).contains(text);
  }

  /** A file's documents, with the items of a {@code List} in its place. */
  public List<DeclaredObject> documentsIn(String file) {
    try {
      return Documents.readAsHelm(Documents.text(read(file), InputLimits.DEFAULT)).stream()
          .map(Document::content)
          .flatMap(
              json ->
                  json.path("kind").asText().equals("List")
                      ? json.path("items").valueStream()
                      : Stream.of(json))
          .map(json -> new DeclaredObject(label + file, json, ""))
          .toList();
    } catch (UnreadableText e) {
      throw new NotConvertible(
          "%s%s:%d: %s. Correct the file.".formatted(label, file, e.line(), e.withoutQuotes()));
    }
  }

  /** A file's first document, or an empty mapping if that is none. */
  public ObjectNode mappingIn(String file) {
    List<DeclaredObject> documents = documentsIn(file);
    return !documents.isEmpty() && documents.get(0).json() instanceof ObjectNode mapping
        ? mapping
        : Json.object();
  }

  Path resolve(String path) {
    Path resolved = root.resolve(join(".", path)).normalize();
    try {
      if (resolved.startsWith(root)
          && (!Files.exists(resolved) || resolved.toRealPath().startsWith(root))) {
        return resolved;
      }
    } catch (IOException e) {
      throw new NotConvertible(label + path + " cannot be read. Check its permissions.");
    }
    throw new NotConvertible(
        label + path + " leads out of the checkout. Correct the path, or give --root.");
  }
}
