package dev.slipway.gateway.request;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.model.kinds.Kinds;

/** Validates the kind, namespace and name by which a request refers to a resource. */
public final class ResourceNames {
  private ResourceNames() {}

  public static Kind<?, ?> kind(String word) {
    return Kinds.typed(word).orElseThrow(() -> Refusal.notFound(Suggestions.unknownKind(word)));
  }

  public static ResourceKey key(String kind, String namespace, String name) {
    String valid = name(name);
    return kind(kind).key(namespace(namespace), valid);
  }

  public static String name(String name) {
    Field fields = Field.root();
    Formats.objectName(name, fields.at("name"));
    refuseFaults(fields);
    return name;
  }

  public static String namespace(String namespace) {
    Field fields = Field.root();
    Formats.namespace(namespace, fields.at("namespace"));
    refuseFaults(fields);
    return namespace;
  }

  private static void refuseFaults(Field fields) {
    if (!fields.faults().isEmpty()) {
      Field.Fault fault = fields.faults().get(0);
      throw Refusal.badRequest(fault.field() + ": " + fault.message());
    }
  }
}
