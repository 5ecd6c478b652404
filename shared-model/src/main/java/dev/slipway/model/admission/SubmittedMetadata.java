package dev.slipway.model.admission;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Metadata as it is submitted. The last four fields are the gateway's own; they are allowed so that
 * what {@code get} prints can be applied again.
 *
 * @param name unique within its kind and namespace; at most 63 characters
 * @param namespace left out, that of the request
 * @param labels for selecting resources
 * @param annotations notes that Slipway keeps with it
 * @param resourceVersion if given, the write is refused unless the stored one is the same
 */
public record SubmittedMetadata(
    String name,
    @Nullable String namespace,
    Map<String, String> labels,
    Map<String, String> annotations,
    List<OwnerReference> ownerReferences,
    @Nullable String resourceVersion,
    @Nullable JsonNode uid,
    @Nullable JsonNode generation,
    @Nullable JsonNode creationTimestamp,
    @Nullable JsonNode deletionTimestamp) {

  void check(Channel channel, int longestName, Field metadata) {
    Formats.dnsName(name, longestName, metadata.at("name"));
    Formats.namespace(namespaceAt(channel), metadata.at("namespace"));
    Formats.labels(labels, metadata.at("labels"));
    Formats.keys(annotations, metadata.at("annotations"));
    metadata
        .at("ownerReferences")
        .require(channel.internal() || ownerReferences.isEmpty(), "is set only by Slipway");
  }

  ResourceKey key(String kind, Channel channel) {
    return new ResourceKey(kind, namespaceAt(channel), name);
  }

  private String namespaceAt(Channel channel) {
    return namespace != null ? namespace : channel.defaultNamespace();
  }
}
