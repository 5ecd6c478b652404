package dev.slipway.model.kinds.application;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Changes on top of a kustomization or plain files, with kustomize's own fields. They are written
 * into the folder's kustomization, as Flux and Argo CD do.
 *
 * @param namespace moves every object to this namespace, even one that names another
 * @param namePrefix goes before each object's name
 * @param nameSuffix goes after each object's name
 * @param labels entries with {@code pairs}, and maybe {@code includeSelectors} or {@code
 *     includeTemplates}
 * @param commonAnnotations for every object and Pod template
 * @param images changes to images; each replaces what the kustomization says of that image
 * @param replicas counts of replicas, by a workload's name
 * @param patches entries with {@code patch} or {@code path}, and maybe {@code target}
 * @param components folders of components, from the source's path
 */
public record Kustomize(
    @Nullable String namespace,
    @Nullable String namePrefix,
    @Nullable String nameSuffix,
    List<ObjectNode> labels,
    Map<String, String> commonAnnotations,
    List<Image> images,
    List<Replicas> replicas,
    List<ObjectNode> patches,
    List<String> components) {

  /**
   * A change to an image.
   *
   * @param name the image as the manifests have it, without its tag
   * @param newName another image to use
   * @param newTag another tag
   * @param digest a digest to pin it to
   */
  public record Image(
      String name, @Nullable String newName, @Nullable String newTag, @Nullable String digest) {}

  /**
   * A workload's count of replicas.
   *
   * @param name the workload's name
   * @param count its replicas
   */
  public record Replicas(String name, int count) {}

  /** Writes these changes into a kustomization. */
  public void applyTo(ObjectNode kustomization) {
    ObjectNode own = (ObjectNode) Json.tree(this);
    own.remove("images");
    own.forEachEntry(
        (field, value) -> {
          JsonNode there = kustomization.path(field);
          if (there instanceof ArrayNode list) {
            value.forEach(list::add);
          } else if (there instanceof ObjectNode map) {
            value.forEachEntry(map::set);
          } else {
            kustomization.set(field, value);
          }
        });
    images.forEach(image -> setImage(kustomization, image));
  }

  private static void setImage(ObjectNode kustomization, Image image) {
    ArrayNode listed =
        kustomization.get("images") instanceof ArrayNode list
            ? list
            : kustomization.putArray("images");
    ObjectNode entry =
        listed
            .valueStream()
            .filter(each -> each.path("name").asText().equals(image.name()))
            .map(ObjectNode.class::cast)
            .findFirst()
            .orElseGet(listed::addObject);
    if (image.newTag() != null || image.digest() != null) {
      entry.remove(List.of("newTag", "digest"));
    }
    Json.tree(image).forEachEntry(entry::set);
  }

  static void check(@Nullable Kustomize given, Field kustomize) {
    if (given == null) {
      return;
    }
    if (given.namespace != null) {
      Formats.namespace(given.namespace, kustomize.at("namespace"));
    }
    kustomize
        .at("patches")
        .each(
            given.patches,
            (patch, field) ->
                field.require(
                    patch.path("patch").isTextual() != patch.path("path").isTextual(),
                    "needs either patch or path, as text"));
    kustomize
        .at("labels")
        .each(
            given.labels,
            (entry, field) ->
                field.at("pairs").require(entry.path("pairs").isObject(), "is required"));
  }
}
