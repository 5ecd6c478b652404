package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.Kustomize;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.process.PrivateFolder;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.render.sops.Sops;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.CommitTree.Entry;
import dev.slipway.reconciler.status.SourceReason;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Renders a kustomization. Kustomize would fetch any URL and read any folder that it is pointed at,
 * so every reference is followed here first, and it gets a copy of just those files. Files that
 * steer it are written anew from what was checked, so that it cannot read them another way.
 */
final class KustomizeRenderer {
  private static final String COPY = "repository/";

  /** In a copied folder, for what its kustomization gets from elsewhere. */
  private static final String ADDED = ".slipway/";

  private static final List<String> PLUGIN_FIELDS =
      List.of("generators", "transformers", "validators");
  private static final Set<String> FIELDS_OF_A_PLAIN_LIST =
      Set.of("apiVersion", "kind", "resources");

  /** What the copies of all repositories share. */
  private record Build(
      Sops sops,
      SourcePrograms programs,
      Dependencies dependencies,
      PrivateFolder scratch,
      TreeWalkBudget budget,
      Set<String> visited,
      Set<String> written,
      SortedSet<String> remoteContents) {}

  /** Kustomize's output, and digests of what it read from other servers. */
  static final class Output {
    final byte[] objects;
    final Set<String> remoteContents;

    Output(byte[] objects, Set<String> remoteContents) {
      this.objects = objects;
      this.remoteContents = remoteContents;
    }
  }

  private final CommitTree tree;
  private final String copy;
  private final Build build;
  private final Sops sops;
  private final SourceLimits limits;
  private final PrivateFolder scratch;
  private final TreeWalkBudget budget;

  /** {@code copy} is the folder that the tree's files go to, with a slash at its end. */
  private KustomizeRenderer(CommitTree tree, String copy, Build build) {
    this.tree = tree;
    this.copy = copy;
    this.build = build;
    this.sops = build.sops();
    this.limits = build.programs().limits();
    this.scratch = build.scratch();
    this.budget = build.budget();
  }

  /** A path that has no kustomization gets one that lists what is below it. */
  static Output render(
      CommitTree tree,
      Entry top,
      SourceLayout layout,
      @Nullable Kustomize changes,
      Sops sops,
      SourcePrograms programs,
      Dependencies dependencies) {
    try (PrivateFolder scratch = programs.scratch()) {
      Build build =
          new Build(
              sops,
              programs,
              dependencies,
              scratch,
              new TreeWalkBudget(programs.limits()),
              new HashSet<>(),
              new HashSet<>(),
              new TreeSet<>());
      Entry folder = top.isFolder() ? top : SourceLayout.top(tree, top.path() + "/..");
      KustomizeRenderer root = new KustomizeRenderer(tree, COPY, build);
      boolean plain = layout == SourceLayout.PLAIN;
      String file =
          plain
              ? folder.child(SourceLayout.KUSTOMIZATION_FILES.get(0))
              : root.kustomizationIn(folder);
      ObjectNode content = plain ? root.listing(top, folder) : root.kustomization(file);
      if (changes != null) {
        changes.applyTo(content);
      }
      build.visited().add(COPY + folder.path());
      root.addKustomization(content, folder, file, null, 0);
      dependencies.requireAll();
      byte[] output =
          programs
              .kustomize()
              .run(
                  scratch,
                  List.of("build", scratch.resolve(COPY + folder.path()).toString()),
                  Map.of("GIT_ALLOW_PROTOCOL", "none"))
              .orThrow(message -> failed(message, sops));
      return new Output(output, build.remoteContents());
    }
  }

  private static SourceException failed(String message, Sops sops) {
    return new SourceException(
        SourceReason.RENDER_FAILED,
        sops.hasDecrypted()
            ? "kustomize build failed; its message is withheld, since it may quote a decrypted value"
            : "kustomize build failed: " + message.replace(COPY, ""),
        "Run kustomize build on the path, and mend what it reports.");
  }

  private ObjectNode listing(Entry top, Entry folder) {
    ObjectNode content = Json.object();
    ArrayNode resources = content.putArray("resources");
    PlainManifestReader.list(tree, top, limits)
        .forEach(entry -> resources.add("./" + entry.path().substring(folder.child("").length())));
    return content;
  }

  private ObjectNode kustomization(String file) {
    if (documents(file, read(file, file)).stream().findFirst().orElseGet(Json::object)
        instanceof ObjectNode content) {
      return content;
    }
    throw SourceException.invalid(file + " must hold a mapping");
  }

  /** With {@code pluginsOf}, the folder lists plugin settings for the kustomization there. */
  private void addFolder(Entry folder, @Nullable Entry pluginsOf, int depth) {
    budget.visit(folder, depth);
    if (build
        .visited()
        .add(copy + folder.path() + (pluginsOf == null ? "" : "\0" + pluginsOf.path()))) {
      String file = kustomizationIn(folder);
      addKustomization(kustomization(file), folder, file, pluginsOf, depth);
    }
  }

  private void addKustomization(
      ObjectNode content, Entry folder, String file, @Nullable Entry pluginsOf, int depth) {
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
    addFiles(KustomizeReferences.ofKustomization(content), content, folder, file);
    for (byte[] objects :
        new KustomizeCharts(tree, folder, file, build.programs(), build.dependencies())
            .takeFrom(content)) {
      content.withArrayProperty("resources").add(addRemote(budget.spend(objects), folder));
    }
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
      if (pluginsOf == null && RemoteUrls.isRemote(name)) {
        entries.set(
            i,
            RemoteUrls.isFile(name)
                ? addRemoteFile(name, folder, file)
                : addRemoteBase(name, folder, file, depth));
        continue;
      }
      Entry target = locate(name, folder, file);
      if (target.type() != CommitTree.Type.FILE) {
        entries.set(i, "../".repeat(depthOf(folder)) + "./" + pathOf(target, file));
        addFolder(target, pluginsOf, depth + 1);
      } else if (pluginsOf == null) {
        entries.set(
            i,
            addFile(
                new KustomizeReferences.Reference(name, KustomizeReferences.Use.MANIFESTS),
                folder,
                file));
      } else {
        List<JsonNode> settings = documents(target.path(), read(target.path(), file));
        addPlugins(settings, pluginsOf, target.path());
        entries.set(i, inside(name));
        writeChecked(folder.child(inside(name)), settings);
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
      addFiles(KustomizeReferences.ofPlugin(plugin), plugin, folder, file);
    }
  }

  // The copy has no links, so a folder is named by where it really is.
  private static String pathOf(Entry folder, String namedIn) {
    if (KustomizeReferences.isInline(folder.path())) {
      throw SourceException.invalid(
          namedIn + " refers to a folder with a ':' or line break in its name");
    }
    return folder.path();
  }

  /** Returns the name of the copy, which is of no use while the repository is yet to be fetched. */
  private String addRemoteBase(String name, Entry folder, String namedIn, int depth) {
    RemoteUrls.Base base =
        RemoteUrls.base(name)
            .orElseThrow(
                () ->
                    SourceException.invalid(
                        namedIn
                            + " refers to "
                            + RemoteUrls.shown(name)
                            + ", which is no git repository or YAML file"));
    CommitTree.Checkout checkout =
        build.dependencies().revision(tree.url(), base.url(), base.revision()).orElse(null);
    if (checkout == null) {
      return "";
    }
    String remoteCopy = "remote-" + checkout.commit() + "/";
    return checkout
        .repository()
        .read(
            checkout.commit(),
            build.dependencies(),
            remote -> {
              Entry target =
                  remote
                      .find(base.path())
                      .filter(Entry::isFolder)
                      .orElseThrow(
                          () ->
                              SourceException.invalid(
                                  namedIn
                                      + " refers to "
                                      + RemoteUrls.shown(name)
                                      + ", which is no folder in "
                                      + remote.name()));
              new KustomizeRenderer(remote, remoteCopy, build).addFolder(target, null, depth + 1);
              build.remoteContents().add(remote.reads().contents());
              return "../".repeat(depthOf(folder) + 1) + remoteCopy + pathOf(target, namedIn);
            });
  }

  private String addRemoteFile(String url, Entry folder, String namedIn) {
    byte[] content = budget.spend(build.dependencies().file(url).orElse("").getBytes(UTF_8));
    // Any server that Slipway reaches can be named, so no error may quote what it answers.
    try {
      new ManifestParser(limits).addFile("", content);
    } catch (SourceException e) {
      throw SourceException.invalid(
          namedIn
              + " refers to "
              + RemoteUrls.shown(url)
              + ", which does not hold Kubernetes objects");
    }
    return addRemote(content, folder);
  }

  private String addRemote(byte[] objects, Entry folder) {
    String digest = Digests.sha256(objects);
    build.remoteContents().add(digest);
    return write(folder, ADDED + digest + ".yaml", objects);
  }

  private void addFiles(
      Stream<KustomizeReferences.Reference> references,
      JsonNode settings,
      Entry folder,
      String namedIn) {
    Map<String, String> copies = new HashMap<>();
    references.forEach(
        reference -> copies.put(reference.path(), addFile(reference, folder, namedIn)));
    KustomizeReferences.rename(settings, copies);
  }

  /**
   * Flux lets a kustomization name files above its folder. They are copied into it, so that
   * kustomize can still refuse to read anything else.
   */
  private static String inside(String name) {
    return List.of(name.split("/", -1)).contains("..")
        ? ADDED + Digests.of(name).substring(0, 12) + name.substring(name.lastIndexOf('/'))
        : name;
  }

  private String write(Entry folder, String name, byte[] content) {
    if (build.written().add(scratch.resolve(copy + folder.child(name)).toString())) {
      scratch.write(copy + folder.child(name), content);
    }
    return name;
  }

  /** Returns the name of the copy. */
  private String addFile(KustomizeReferences.Reference reference, Entry folder, String namedIn) {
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
    return write(folder, inside(reference.path()), usable);
  }

  private Entry locate(String name, Entry folder, String namedIn) {
    if (RemoteUrls.isRemote(name)) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE,
          namedIn + " refers to " + RemoteUrls.shown(name) + ", which is remote",
          "Only resources, components and helmCharts may be remote. Commit a copy of it.");
    }
    return Optional.of(name)
        .filter(path -> !path.startsWith("/"))
        // Kustomize takes ".." off the text, before it looks at any link.
        .map(
            path ->
                scratch
                    .resolve(copy)
                    .relativize(scratch.resolve(copy).resolve(folder.child(path)).normalize()))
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
    build
        .written()
        .add(scratch.write(copy + file, YamlWriter.writeAll(documents).getBytes(UTF_8)).toString());
  }

  private static int depthOf(Entry folder) {
    return folder.path().isEmpty() ? 0 : folder.path().split("/", -1).length;
  }
}
