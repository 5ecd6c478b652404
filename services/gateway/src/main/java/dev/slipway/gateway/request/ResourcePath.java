package dev.slipway.gateway.request;

import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.event.DeleteRequest;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** The path parameters by which a route names one resource. */
public class ResourcePath {
  public static final String TEMPLATE = "namespaces/{namespace}/{plural}/{name}";

  @RestPath String namespace = "";

  @Parameter(schema = @Schema(ref = "Plural"))
  @RestPath
  String plural = "";

  @RestPath String name = "";

  public ResourceKey key() {
    return ResourceNames.key(plural, namespace, name);
  }

  public DeleteRequest deletion(@Nullable String uid, boolean orphan) {
    return new DeleteRequest(plural, namespace, name, uid, orphan);
  }

  public ActionRequest action(
      Action.Verb verb, @Nullable String digest, List<String> only, @Nullable String target) {
    return new ActionRequest(plural, namespace, name, verb, digest, only, target);
  }
}
