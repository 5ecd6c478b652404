package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.process.PrivateFolder;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.render.sops.Sops;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.CommitTree.Entry;
import dev.slipway.reconciler.status.SourceReason;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Renders a kustomization. Kustomize would fetch any URL and read any folder that it is pointed at,
 * so every reference is followed here first, and it gets a copy of just those files. Files that
 * steer it are written anew from what was checked, so that it cannot read them another way.
 */
final class KustomizeRenderer {
  private static final String COPY = "repository/";
  private static final Pattern REMOTE =
      Pattern.compile("(?is)\\s*([a-z][-+.a-z0-9]*:[/:]|https?:|[^/]+@[^/]+:|github\\.com[/:]).*");
  private static final List<String> PLUGIN_FIELDS =
      List.of("generators", "transformers", "validators");
  private static final Set<String> FIELDS_OF_A_PLAIN_LIST =
      Set.of("apiVersion", "kind", "resources");

  private final CommitTree tree;
  private final Sops sops;
  private final SourceLimits limits;
  private final PrivateFolder scratch;
  private final TreeWalkBudget budget;
  private final Set<String> visited = new HashSet<>();
  private final Set<String> written = new HashSet<>();

  private KustomizeRenderer(
      CommitTree tree, Sops sops, SourceLimits limits, PrivateFolder scratch) {
    this.tree = tree;
    this.sops = sops;
    this.limits = limits;
    this.scratch = scratch;
    this.budget = new TreeWalkBudget(limits);
  }

  public static List<Manifest> render(
      CommitTree tree, Entry top, Sops sops, SourcePrograms programs) {
    byte[] output;
    try (PrivateFolder scratch = programs.scratch()) {
      new KustomizeRenderer(tree, sops, programs.limits(), scratch).addFolder(top, null, 0);
      output =
          programs
              .kustomize()
              .run(
                  scratch,
                  List.of("build", scratch.resolve(COPY + top.path()).toString()),
                  Map.of("GIT_ALLOW_PROTOCOL", "none"))
              .orThrow(message -> failed(message, sops));
    }
    ManifestParser manifests = new ManifestParser(programs.limits());
    manifests.addOutput("the kustomization's output", output);
    return manifests.list();
  }

  private static SourceException failed(String message, Sops sops) {
    return new SourceException(
        SourceReason.RENDER_FAILED,
        sops.hasDecrypted()
            ? "kustomize build failed; its message is withheld, since it may quote a decrypted value"
            : "kustomize build failed: " + message.replace(COPY, ""),
        "Run kustomize build on the path, and mend what it reports.");
  }

  /** With {@code pluginsOf}, the folder lists plugin settings for the kustomization there. */
  private void addFolder(Entry folder, @Nullable Entry pluginsOf, int depth) {
    budget.visit(folder, depth);
    if (!visited.add(folder.path() + (pluginsOf == null ? "" : "\0" + pluginsOf.path()))) {
      return;
    }
    String file = kustomizationIn(folder);
    JsonNode content =
        documents(file, read(file, file)).stream().findFirst().orElseGet(Json::object);
    if (pluginsOf != null
        && !content
            .propertyStream()
            .map(Map.Entry::getKey)
            .allMatch(FIELDS_OF_A_PLAIN_LIST::contains)) {
      throw SourceException.invalid(file + " lists plugin settings, so it may only have resources");
    }
    for (JsonNode list :
        KustomizeReferences.fields(content, "resources", "bases", "components").toList()) {
      addEntries(list, folder, file, pluginsOf, depth);
    }
    for (JsonNode list :
        KustomizeReferences.fields(content, PLUGIN_FIELDS.toArray(String[]::new)).toList()) {
      addEntries(list, folder, file, folder, depth);
    }
    KustomizeReferences.ofKustomization(content)
        .forEach(reference -> addFile(reference, folder, file));
    writeChecked(file, List.of(content));
  }

  private void addEntries(
      JsonNode list, Entry folder, String file, @Nullable Entry pluginsOf, int depth) {
    if (!(list instanceof ArrayNode entries)) {
      return;
    }
    for (int i = 0; i < entries.size(); i++) {
      String name = entries.get(i).asText();
      if (folder.equals(pluginsOf) && KustomizeReferences.isInline(name)) {
        List<JsonNode> settings = documents(file, name.getBytes(UTF_8));
        addPlugins(settings, folder, file);
        entries.set(i, YamlWriter.writeAll(settings));
        continue;
      }
      Entry target = locate(name, folder, file);
      if (target.type() != CommitTree.Type.FILE) {
        // The copy has no links, so a folder is named by where it really is.
        if (KustomizeReferences.isInline(target.path())) {
          throw SourceException.invalid(
              file + " refers to a folder with a ':' or line break in its name");
        }
        entries.set(i, "../".repeat(depthOf(folder)) + "./" + target.path());
        addFolder(target, pluginsOf, depth + 1);
      } else if (pluginsOf == null) {
        addFile(
            new KustomizeReferences.Reference(name, KustomizeReferences.Use.MANIFESTS),
            folder,
            file);
      } else {
        List<JsonNode> settings = documents(target.path(), read(target.path(), file));
        addPlugins(settings, pluginsOf, target.path());
        writeChecked(folder.child(name), settings);
      }
    }
  }

  private void addPlugins(List<JsonNode> settings, Entry folder, String file) {
    for (JsonNode plugin : settings) {
      String kind = plugin.path("kind").asText();
      if (!plugin.path("apiVersion").asText().equals("builtin") || kind.endsWith("List")) {
        throw SourceException.invalid(
            file + ": " + kind + " is a plugin, and only those built into kustomize are run");
      }
      KustomizeReferences.ofPlugin(plugin).forEach(reference -> addFile(reference, folder, file));
    }
  }

  private void addFile(KustomizeReferences.Reference reference, Entry folder, String namedIn) {
    Entry file = locate(reference.path(), folder, namedIn);
    budget.visit(file, 0);
    byte[] content = read(file.path(), namedIn);
    byte[] usable =
        switch (reference.use()) {
          case MANIFESTS -> sops.manifests(file.path(), content);
          case SECRET_VALUES -> sops.secretValues(file.path(), content);
          case OTHER -> {
            Sops.refuseEncrypted(file.path(), content);
            yield content;
          }
        };
    if (written.add(scratch.resolve(COPY + folder.child(reference.path())).toString())) {
      scratch.write(COPY + folder.child(reference.path()), usable);
    }
  }

  private Entry locate(String name, Entry folder, String namedIn) {
    if (REMOTE.matcher(name).matches()) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE,
          // A URL may hold a token.
          namedIn + " refers to " + name.replaceFirst("//[^/]*@", "//") + ", which is remote",
          "A source cannot reach outside its repository. Commit a copy of it.");
    }
    return Optional.of(name)
        .filter(path -> !path.startsWith("/"))
        // Kustomize takes ".." off the text, before it looks at any link.
        .map(
            path ->
                scratch
                    .resolve(COPY)
                    .relativize(scratch.resolve(COPY).resolve(folder.child(path)).normalize()))
        .flatMap(path -> tree.find(path.toString()))
        .orElseThrow(
            () ->
                SourceException.invalid(
                    namedIn + " refers to " + name + ", which is not in the repository"));
  }

  private String kustomizationIn(Entry folder) {
    List<String> files =
        SourceLayout.KUSTOMIZATION_FILES.stream()
            .map(folder::child)
            .filter(file -> tree.find(file).isPresent())
            .toList();
    if (files.size() != 1) {
      throw SourceException.invalid(
          "The folder " + folder.path() + " must hold exactly one kustomization.yaml");
    }
    return files.get(0);
  }

  private byte[] read(String path, String namedIn) {
    Entry file =
        tree.find(path)
            .filter(found -> found.type() == CommitTree.Type.FILE)
            .orElseThrow(() -> SourceException.invalid(namedIn + ": " + path + " is not a file"));
    return budget.spend(tree.content(file, limits));
  }

  private List<JsonNode> documents(String file, byte[] content) {
    Sops.refuseEncrypted(file, content);
    return ManifestParser.documents(file, content, limits);
  }

  private void writeChecked(String file, List<JsonNode> documents) {
    written.add(
        scratch.write(COPY + file, YamlWriter.writeAll(documents).getBytes(UTF_8)).toString());
  }

  private static int depthOf(Entry folder) {
    return folder.path().isEmpty() ? 0 : folder.path().split("/", -1).length;
  }
}
