package dev.slipway.model.schema;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Desired;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.admission.SubmittedMetadata;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.TypeSchema.Member;
import java.util.Map;

/** The schemas of what differs by kind. */
public final class KindSchemas {
  private KindSchemas() {}

  /** A resource as a user writes it. */
  public static TypeSchema manifest(Kind<?, ?> kind) {
    TypeSchema metadata =
        TypeSchema.of(SubmittedMetadata.class)
            .without("ownerReferences")
            .describedAs("Its name, namespace, labels and annotations.");
    return resource(kind)
        .with("metadata", metadata)
        .with("spec", writableSpec(kind))
        .with(
            "status",
            Member.optional(
                TypeSchema.of(JsonNode.class),
                "Has no effect; it is allowed so that what is read can be applied again."));
  }

  /** A resource as it is read. */
  public static TypeSchema resource(Kind<?, ?> kind) {
    return withSpec(Resource.class, kind)
        .with("status", status(kind))
        .describedAs(Descriptions.of(kind.specType()));
  }

  static TypeSchema desired(Kind<?, ?> kind) {
    return withSpec(Desired.class, kind);
  }

  static TypeSchema statusUpdate(Kind<?, ?> kind) {
    return TypeSchema.of(StatusUpdate.class)
        .with("kind", TypeSchema.constant(kind.name()))
        .with("status", status(kind));
  }

  static TypeSchema writableSpec(Kind<?, ?> kind) {
    TypeSchema spec = TypeSchema.of(kind.specType());
    return kind.equals(Kinds.MACHINE) ? spec.without("membership") : spec;
  }

  /** No detail is required, since there are none until the owner has reported. */
  static TypeSchema status(Kind<?, ?> kind) {
    TypeSchema details = TypeSchema.of(kind.detailsType());
    TypeSchema status =
        TypeSchema.of(Status.class).without("details").describedAs(details.description());
    for (Map.Entry<String, Member> detail : details.members().entrySet()) {
      status =
          status.with(
              detail.getKey(),
              Member.optional(detail.getValue().type(), detail.getValue().description()));
    }
    return status.with(
        Status.LAST_RESULT_ID,
        Member.optional(TypeSchema.of(String.class), "The id of the newest apply result."));
  }

  private static TypeSchema withSpec(Class<?> envelope, Kind<?, ?> kind) {
    return TypeSchema.of(envelope)
        .with(
            "apiVersion",
            Member.required(TypeSchema.constant(Kind.API_VERSION), "The API's group and version."))
        .with("kind", Member.required(TypeSchema.constant(kind.name()), "The resource's kind."))
        .with("spec", TypeSchema.of(kind.specType()));
  }
}
