package dev.slipway.model.admission;

import dev.slipway.model.Field;
import dev.slipway.model.Kind;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.yaml.Document;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A document that has passed the checks that need nothing else to look at. */
public sealed interface ValidDocument {
  ResourceKey key();

  Origin origin();

  /** Where in its request a document stands. */
  record Origin(int index, Document document) {
    /** A fault that is found later, at the field with this path. */
    public Violation violation(String message, String... path) {
      Field field = Field.root();
      for (String name : path) {
        field = field.at(name);
      }
      field.reject(message);
      return Violation.of(index, document, field.faults().get(0));
    }

    public List<Violation> violations(Field checked) {
      return checked.faults().stream().map(fault -> Violation.of(index, document, fault)).toList();
    }
  }

  /**
   * A Slipway resource, with its defaults filled in.
   *
   * @param resourceVersion if given, the write is refused unless the stored one matches
   */
  record Manifest(
      ResourceKey key,
      Origin origin,
      Kind<?, ?> kind,
      Map<String, String> labels,
      Map<String, String> annotations,
      List<OwnerReference> owners,
      @Nullable String resourceVersion,
      Spec spec)
      implements ValidDocument {

    public Manifest with(Spec newSpec) {
      return new Manifest(key, origin, kind, labels, annotations, owners, resourceVersion, newSpec);
    }
  }

  /** A {@code v1} Secret for the management cluster. Its data is in base64. */
  record PlainSecret(
      ResourceKey key,
      Origin origin,
      Map<String, String> labels,
      Map<String, String> annotations,
      String type,
      Map<String, String> data)
      implements ValidDocument {
    @Override
    public String toString() {
      return key.toString();
    }
  }
}
