package dev.slipway.reconciler.render.manifest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One declared object. It is kept as text, which takes a fraction of a tree's memory.
 *
 * @param namespace empty if it names none
 * @param origin where it is declared, for messages
 * @param digest of everything but a Secret's values, so it may be stored
 * @param secretValues the digest of a Secret's values, which must never leave memory
 * @param ignored pointers to the fields that are annotated to keep their live value
 * @param defines what it adds to the cluster, if it is a CustomResourceDefinition
 */
@RecordBuilder
public record Manifest(
    String apiVersion,
    String kind,
    String namespace,
    String name,
    int wave,
    String origin,
    String json,
    String digest,
    @Nullable String secretValues,
    @Nullable Definition defines,
    @Nullable Hook hook,
    Set<SyncOption> options,
    List<String> ignored,
    List<GeneratedField> generated)
    implements ManifestBuilder.With {

  private static final String SALTED = "s";

  /** With a salt, it holds a value from a Secret, which its digest must not give away. */
  Manifest salted(@Nullable String salt) {
    if (salt == null) {
      return this;
    }
    String own = digest.replaceFirst("-.*", "");
    return withDigest(
        SALTED + Digests.of(List.of(own, salt)).substring(0, own.length()) + renderingIn(digest));
  }

  /**
   * Whether the object with this digest holds a value from {@code substitute} or {@code
   * valuesFrom}.
   */
  public static boolean isSalted(String digest) {
    return digest.startsWith(SALTED);
  }

  /** Whether it holds a value that a chart generated, other than a checksum or a timestamp. */
  public boolean holdsGenerated() {
    return generated.stream().anyMatch(field -> !field.isStamp());
  }

  /** Whether such a value is in an immutable field. */
  public boolean hasImmutableGenerated() {
    return holdsGenerated()
        && hook == null
        && !options.contains(SyncOption.REPLACE)
        && !options.contains(SyncOption.FORCE)
        && (tree().path("immutable").asBoolean()
            || generated.stream()
                .anyMatch(
                    field -> field.pointer().toString().startsWith("/spec/selector/matchLabels/")));
  }

  /** The suffix of a digest, which names the rendering of an object with generated fields. */
  public static String renderingIn(String digest) {
    return digest.replaceFirst("^[^-]*", "");
  }

  public static boolean sameRendering(String digest, String other) {
    return renderingIn(digest).equals(renderingIn(other));
  }

  public ObjectNode tree() {
    return Json.read(json, ObjectNode.class);
  }

  /** A custom kind. */
  public record Definition(String group, String kind, boolean namespaced, Set<String> versions) {
    public boolean serves(Manifest object) {
      return kind.equals(object.kind())
          && versions.stream()
              .anyMatch(version -> object.apiVersion().equals(group + "/" + version));
    }
  }

  @Override
  public String toString() {
    return kind + " " + name + " of " + origin;
  }
}
