package dev.slipway.model.kinds.application;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Field;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Objects of a source that are left out. What is not given matches every object.
 *
 * @param group the objects' API group; empty for the core group
 * @param kind the objects' kind
 * @param namespace the objects' namespace; it needs a kind
 * @param name the object's name
 */
public record Exclusion(
    @Nullable String group,
    @Nullable String kind,
    @Nullable String namespace,
    @Nullable String name) {

  public boolean matches(JsonNode object) {
    return fits(group, object.path("apiVersion").asText().replaceFirst("/?[^/]*$", ""))
        && fits(kind, object.path("kind").asText())
        && fits(namespace, object.at("/metadata/namespace").asText())
        && fits(name, object.at("/metadata/name").asText());
  }

  private static boolean fits(@Nullable String wanted, String actual) {
    return wanted == null || wanted.equals(actual);
  }

  void check(Field exclusion) {
    exclusion.require(
        Stream.of(group, kind, namespace, name).anyMatch(Objects::nonNull),
        "needs a group, a kind or a name");
    exclusion
        .at("group")
        .require(
            group == null || group.matches("[-a-z0-9.]*"),
            "must be an API group with no version, such as apps");
    exclusion
        .at("kind")
        .require(
            kind == null || kind.matches("[A-Z][A-Za-z0-9-]*"),
            "must be a kind, such as Deployment");
    exclusion
        .at("name")
        .require(name == null || !name.contains("*"), "must be one name, with no wildcard");
    exclusion
        .at("namespace")
        .require(
            namespace == null || kind != null,
            "needs a kind, since an object that names no namespace may have none");
  }
}
