package dev.slipway.reconciler.render.manifest;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.render.RenderedObject;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.Exclusion;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses and checks the objects of one source, file by file. */
public final class ManifestParser {
  private static final int DIGEST_LENGTH = 32;

  private static final Pattern API_VERSION = Pattern.compile("([a-z0-9][a-z0-9.-]*/)?[a-z0-9-]+");
  private static final Pattern KIND = Pattern.compile("[A-Za-z][A-Za-z0-9-]*");
  private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$)[^/%\\p{Cntrl}]+");

  /** Found in objects that were exported from a cluster. */
  private static final List<String> SET_BY_SERVER =
      List.of(
          "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink");

  private final List<Manifest> manifests = new ArrayList<>();
  private final SourceLimits limits;
  private final List<Exclusion> exclude;
  private long size;

  public ManifestParser(SourceLimits limits) {
    this(limits, List.of());
  }

  public ManifestParser(SourceLimits limits, List<Exclusion> exclude) {
    this.exclude = exclude;
    this.limits = limits;
  }

  /** The documents of a file that need not be Kubernetes objects. */
  public static List<JsonNode> documents(String file, byte[] content, SourceLimits limits) {
    try {
      return Documents.read(content, limits.ofOneFile()).stream().map(Document::content).toList();
    } catch (UnreadableText e) {
      throw unreadable(file, e);
    }
  }

  public void addFile(String file, byte[] content) {
    forEach(file, content, document -> add(new LocatedDocument(file, document)));
  }

  public void addObject(String origin, JsonNode object) {
    addObject(origin, object, null);
  }

  /** With a {@code salt}, the object holds a value from a Secret. */
  public void addObject(String origin, JsonNode object, @Nullable String salt) {
    int before = manifests.size();
    add(new LocatedDocument(origin, Document.of(object)));
    manifests.subList(before, manifests.size()).replaceAll(added -> added.salted(salt));
  }

  public boolean excludes(JsonNode object) {
    return exclude.stream().anyMatch(rule -> rule.matches(object));
  }

  /**
   * Adds an object of a chart. Its digest leaves out generated values, and names the rendering
   * instead, so that a generated checksum changes only with the rendering.
   */
  public void addRendered(RenderedObject object, String rendering, @Nullable String salt) {
    if (excludes(object.content())) {
      return;
    }
    Manifest manifest = of(object.origin(), object.content());
    String digest =
        object.stable().equals(object.content()) ? manifest.digest() : digestOf(object.stable());
    // A Secret is compared with the live one, value by value.
    boolean stamped =
        object.generated().stream()
            .anyMatch(field -> manifest.secretValues() == null || field.isStamp());
    add(
        manifest
            .withDigest(stamped ? digest + "-" + rendering : digest)
            .withGenerated(object.generated())
            .salted(salt));
  }

  public static Manifest of(String origin, JsonNode object) {
    return read(new LocatedDocument(origin, Document.of(object)));
  }

  public List<Manifest> list() {
    return List.copyOf(manifests);
  }

  private void forEach(String file, byte[] content, Consumer<Document> taker) {
    try {
      Documents.forEach(content, limits.ofOneFile(), taker);
    } catch (UnreadableText e) {
      throw unreadable(file, e);
    }
  }

  private static SourceException unreadable(String file, UnreadableText fault) {
    return SourceException.invalid(
        file + (fault.line() == 0 ? "" : ":" + fault.line()) + ": " + fault.getMessage());
  }

  private void add(LocatedDocument located) {
    JsonNode content = located.content();
    if (!content.isObject()) {
      throw SourceException.invalid(
          located.describe() + ": the document is not a Kubernetes object");
    }
    String kind = content.path("kind").asText();
    if (kind.equals("List") || (kind.endsWith("List") && content.has("items"))) {
      addItems(located);
      return;
    }
    if (!excludes(content)) {
      add(read(located));
    }
  }

  private void add(Manifest manifest) {
    manifests.add(manifest);
    size += manifest.json().length();
    limits.require(manifests.size(), size);
  }

  private void addItems(LocatedDocument list) {
    JsonNode items = list.content().path("items");
    if (!items.isArray() && !items.isNull()) {
      throw list.fault("must be a list", "items");
    }
    String itemKind = list.content().path("kind").asText().replaceFirst("List$", "");
    for (int i = 0; i < items.size(); i++) {
      // The items of a typed list, such as a RoleList, may leave their type out.
      if (items.get(i) instanceof ObjectNode item && !item.has("kind") && !itemKind.isEmpty()) {
        item.put("kind", itemKind).putIfAbsent("apiVersion", list.content().get("apiVersion"));
      }
      add(list.at("/items/" + i));
    }
  }

  private static Manifest read(LocatedDocument located) {
    HookAnnotations.nameIfGenerated(located);
    if (located.content().path("sops").isObject()) {
      throw located.fault("shows that the object is still encrypted, so it is not applied", "sops");
    }
    String apiVersion = text(located, API_VERSION, "apiVersion");
    String kind = text(located, KIND, "kind");
    String name = text(located, NAME, "metadata", "name");
    boolean namesNamespace = !located.content().at("/metadata/namespace").asText("").isEmpty();
    String namespace = namesNamespace ? text(located, NAME, "metadata", "namespace") : "";
    located.requireTextMap("metadata", "labels");
    located.requireTextMap("metadata", "annotations");

    ObjectNode object = declared(located.content());
    boolean secret = apiVersion.equals("v1") && kind.equals("Secret");
    if (secret) {
      SecretData.normalise(object, located);
    }
    return new Manifest(
        apiVersion,
        kind,
        namespace,
        name,
        SyncAnnotations.wave(located),
        located.describe(),
        Json.text(object),
        digestOfDeclared(object),
        secret ? Digests.of(object.path("data")) : null,
        apiVersion.startsWith("apiextensions.k8s.io/") ? definition(object.path("spec")) : null,
        HookAnnotations.read(located),
        SyncAnnotations.options(located),
        SyncAnnotations.ignored(located),
        List.of());
  }

  private static ObjectNode declared(JsonNode content) {
    ObjectNode object = content.deepCopy();
    object.remove("status");
    object.withObjectProperty("metadata").remove(SET_BY_SERVER);
    if (object.at("/metadata/annotations") instanceof ObjectNode annotations) {
      annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
    }
    return object;
  }

  public static String digestOf(JsonNode object) {
    return digestOfDeclared(declared(object));
  }

  private static String digestOfDeclared(ObjectNode object) {
    return Digests.of(ObjectId.of(object).isSecret() ? SecretData.withoutValues(object) : object)
        .substring(0, DIGEST_LENGTH);
  }

  private static Manifest.Definition definition(JsonNode spec) {
    return new Manifest.Definition(
        spec.path("group").asText(),
        spec.at("/names/kind").asText(),
        !spec.path("scope").asText().equals("Cluster"),
        spec.path("versions")
            .valueStream()
            .filter(version -> version.path("served").asBoolean())
            .map(version -> version.path("name").asText())
            .collect(toSet()));
  }

  private static String text(LocatedDocument located, Pattern form, String... field) {
    JsonNode value = located.content().at("/" + String.join("/", field));
    if (value.isMissingNode() || value.isNull()) {
      throw located.fault("is required", field);
    }
    if (!value.isTextual()) {
      throw located.fault("must be text; put its value in quotes", field);
    }
    if (!form.matcher(value.asText()).matches()) {
      throw located.fault("is not valid: check its spelling, and look for stray characters", field);
    }
    return value.asText();
  }
}
