package dev.slipway.addons.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.helm.render.RenderedObject;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * One revision of a release, as Helm stores it in a Secret. Its content is unpacked when it is
 * first needed.
 */
public final class ReleaseRevision {
  /** The uid of the AddonSet that installed the release. Helm copies it to each later revision. */
  public static final String INSTALLED_BY_LABEL = "slipway.dev/installed-by";

  /**
   * The run of helm that made the revision. Helm copies this too, so it counts only with the
   * revision's number.
   */
  public static final String OPERATION_LABEL = "slipway.dev/operation";

  public static final String DEPLOYED = "deployed";
  public static final String FAILED = "failed";
  public static final String SUPERSEDED = "superseded";
  public static final String UNINSTALLING = "uninstalling";
  public static final String UNINSTALLED = "uninstalled";
  public static final String PENDING_INSTALL = "pending-install";

  private static final String KEY = "release";
  private static final int MAX_BYTES = 64 * 1024 * 1024;

  private final JsonNode secret;
  private @Nullable ObjectNode content;

  public ReleaseRevision(JsonNode secret) {
    this.secret = secret;
  }

  /** Thrown for a Secret that has Helm's labels, but not the content that Helm writes. */
  public static final class Unreadable extends RuntimeException {
    private Unreadable(JsonNode secret) {
      super(
          "the Secret "
              + ObjectId.of(secret).name()
              + " is not a Helm release record that can be read");
    }
  }

  public int number() {
    try {
      return Integer.parseInt(label("version"));
    } catch (NumberFormatException e) {
      throw new Unreadable(secret);
    }
  }

  public String status() {
    return label("status");
  }

  public boolean is(String status) {
    return status().equals(status);
  }

  /** Whether helm is working on it, or was when it died. Helm records both the same way. */
  public boolean unfinished() {
    return status().startsWith("pending-") || is(UNINSTALLING);
  }

  /** When the unfinished operation began. */
  public Instant begunAt() {
    String deleted = content().at("/info/deleted").asText();
    return OffsetDateTime.parse(
            is(UNINSTALLING) && !deleted.isEmpty()
                ? deleted
                : secret.at("/metadata/creationTimestamp").asText())
        .toInstant();
  }

  public String uid() {
    return secret.at("/metadata/uid").asText();
  }

  /** Empty text if it has none. */
  public String label(String name) {
    return secret.at("/metadata/labels").path(name).asText();
  }

  public String description() {
    return content().at("/info/description").asText();
  }

  public String chart() {
    return content().at("/chart/metadata/name").asText();
  }

  public String chartVersion() {
    return content().at("/chart/metadata/version").asText();
  }

  /** The values that were given, without the chart's own. They may hold secrets. */
  public JsonNode values() {
    return content().get("config") instanceof ObjectNode given ? given : Json.object();
  }

  /** The chart's own values. */
  public JsonNode chartValues() {
    return content().at("/chart/values");
  }

  public boolean appliedServerSide() {
    return content().path("apply_method").asText().equals("ssa");
  }

  /** Whether the chart has a crds folder, whose objects are in no manifest. */
  public boolean hasCrdFolder() {
    return content()
        .at("/chart/files")
        .valueStream()
        .anyMatch(file -> file.path("name").asText().startsWith("crds/"));
  }

  /** The manifests of its objects, without hooks. */
  public List<JsonNode> manifests() {
    try {
      return RenderedObject.inManifest(content().path("manifest").asText()).stream()
          .<JsonNode>map(RenderedObject::content)
          .filter(item -> item.has("kind") && item.path("metadata").has("name"))
          .toList();
    } catch (IllegalArgumentException e) {
      throw new Unreadable(secret);
    }
  }

  public List<ObjectName> objects() {
    return List.copyOf(manifestsByName().keySet());
  }

  /** In the order in which Helm applies them. */
  public Map<ObjectName, JsonNode> manifestsByName() {
    Map<ObjectName, JsonNode> named = new LinkedHashMap<>();
    manifests()
        .forEach(
            manifest ->
                named.put(ObjectName.of(manifest, ObjectId.of(secret).namespace()), manifest));
    return named;
  }

  ObjectId id() {
    return ObjectId.of(secret);
  }

  /** A patch that makes its Secret look as if Helm had seen the operation fail. */
  ObjectNode asFailed() {
    ObjectNode failed = content().deepCopy();
    failed
        .withObjectProperty("info")
        .put("status", FAILED)
        .put("description", ReleaseHistory.INTERRUPTED);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(Json.bytes(failed));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ObjectNode patch = Json.object();
    patch
        .withObjectProperty("metadata")
        .set("resourceVersion", secret.at("/metadata/resourceVersion"));
    patch.withObject("/metadata/labels").put("status", FAILED);
    patch
        .putObject("data")
        .put(
            KEY,
            Base64.getEncoder().encodeToString(Base64.getEncoder().encode(packed.toByteArray())));
    return patch;
  }

  private ObjectNode content() {
    if (content == null) {
      content = unpack();
    }
    return content;
  }

  // Decoded twice: once for the Secret's base64, and once for Helm's own.
  private ObjectNode unpack() {
    Base64.Decoder base64 = Base64.getDecoder();
    String stored = secret.path("data").path(KEY).asText();
    try (InputStream in =
        new GZIPInputStream(new ByteArrayInputStream(base64.decode(base64.decode(stored))))) {
      return Json.read(in.readNBytes(MAX_BYTES), ObjectNode.class);
    } catch (IOException | IllegalArgumentException e) {
      throw new Unreadable(secret);
    }
  }
}
