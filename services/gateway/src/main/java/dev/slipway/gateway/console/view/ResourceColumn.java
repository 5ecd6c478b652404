package dev.slipway.gateway.console.view;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.table.ClusterId;
import dev.slipway.gateway.read.IndexedResource;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A labelled value of a resource: a column of a table, or a line on the resource's own page.
 *
 * @param targets what the value may name, for a link; the first that exists is meant
 */
record ResourceColumn(
    String label,
    Function<Resource, String> read,
    Function<IndexedResource, Stream<ResourceKey>> targets) {

  static final ResourceColumn CLUSTER =
      spec("Cluster", "/clusterRef").naming(item -> clusterKeys(item).stream());

  static final ResourceColumn OWNER =
      new ResourceColumn(
              "Owner",
              resource ->
                  ownerOf(resource)
                      .map(key -> key.kind() + " " + key.name())
                      .orElse(PageText.NOTHING))
          .naming(item -> ownerOf(item.resource()).stream());

  static final ResourceColumn HOST =
      status("Host", "/hostRef/name")
          .naming(
              item -> {
                JsonNode host = item.resource().status().details().path("hostRef");
                return Stream.of(
                    Kinds.HOST.key(host.path("namespace").asText(), host.path("name").asText()));
              });

  static final ResourceColumn CONSUMER =
      new ResourceColumn("Held by", ResourceColumn::consumerOf)
          .naming(
              item ->
                  ResourceKey.parse(item.resource().status().details().path("consumer").asText())
                      .stream());

  static final ResourceColumn SUBJECT =
      spec("Subject", "/subject/name")
          .naming(
              item -> {
                JsonNode subject = item.resource().spec().path("subject");
                return Stream.of(
                    new ResourceKey(
                        subject.path("kind").asText(),
                        item.key().namespace(),
                        subject.path("name").asText()));
              });

  static final ResourceColumn ZONE = status("Zone", "/zone");

  static final ResourceColumn HARDWARE =
      new ResourceColumn(
          "Hardware",
          resource -> {
            JsonNode details = resource.status().details();
            int cpus = details.path("cpus").asInt();
            double gibibytes = details.path("memoryMebibytes").asLong() / 1024.0;
            return cpus == 0
                ? "Not inspected"
                : cpus + " CPUs, " + PageText.number(gibibytes) + " GiB";
          });

  static final ResourceColumn POWER =
      new ResourceColumn(
          "Power",
          resource -> {
            JsonNode on = resource.status().details().path("poweredOn");
            return on.isMissingNode() ? PageText.NOTHING : on.asBoolean() ? "On" : "Off";
          });

  ResourceColumn(String label, Function<Resource, String> read) {
    this(label, read, item -> Stream.empty());
  }

  static ResourceColumn spec(String label, String pointer) {
    return new ResourceColumn(label, resource -> text(resource.spec().at(pointer)));
  }

  /** A field of the spec that names a resource of the same namespace. */
  static ResourceColumn reference(String label, String pointer, Kind<?, ?> kind) {
    return spec(label, pointer)
        .naming(
            item ->
                Stream.of(
                    kind.key(item.key().namespace(), item.resource().spec().at(pointer).asText())));
  }

  static ResourceColumn status(String label, String pointer) {
    return new ResourceColumn(label, resource -> text(resource.status().details().at(pointer)));
  }

  static ResourceColumn ratio(String label, String part, String whole) {
    return new ResourceColumn(
        label,
        resource -> {
          JsonNode details = resource.status().details();
          return details.has(whole)
              ? details.path(part).asInt() + " of " + details.path(whole).asInt()
              : PageText.NOTHING;
        });
  }

  private ResourceColumn naming(Function<IndexedResource, Stream<ResourceKey>> named) {
    return new ResourceColumn(label, read, named);
  }

  private static List<ResourceKey> clusterKeys(IndexedResource item) {
    ClusterId id = item.cluster();
    return id == null
        ? List.of()
        : List.of(
            Kinds.CLUSTER.key(id.namespace(), id.name()),
            Kinds.EXTERNAL_CLUSTER.key(id.namespace(), id.name()));
  }

  /** Without the namespace, if that is the host's own. */
  private static String consumerOf(Resource host) {
    return text(host.status().details().path("consumer"))
        .replace("/" + host.metadata().namespace() + "/", " ");
  }

  private static Optional<ResourceKey> ownerOf(Resource resource) {
    return resource.metadata().ownerReferences().stream()
        .findFirst()
        .map(owner -> owner.keyIn(resource.metadata().namespace()));
  }

  private static String text(JsonNode value) {
    if (value.isFloatingPointNumber()) {
      return PageText.number(value.asDouble());
    }
    return value.isMissingNode() ? PageText.NOTHING : PageText.revision(value.asText());
  }
}
