package dev.slipway.gateway.apidocs;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.admission.Problem;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Content;
import org.eclipse.microprofile.openapi.models.parameters.RequestBody;
import org.eclipse.microprofile.openapi.models.responses.APIResponses;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.JandexReflection;
import org.jboss.jandex.MethodInfo;

/**
 * Puts the model's schemas into the OpenAPI document that SmallRye scans from the routes. The scan
 * cannot tell a resource's spec from its kind, or which fields are always present.
 */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public class OpenApiModelFilter implements OASFilter {
  private static final String ANNOTATIONS = "org.eclipse.microprofile.openapi.annotations.";
  private static final DotName SCHEMA = DotName.createSimple(ANNOTATIONS + "media.Schema");

  private final ModelSchemas schemas = new ModelSchemas();
  private final Map<String, MethodInfo> routesById = new HashMap<>();

  public OpenApiModelFilter(IndexView index) {
    for (AnnotationInstance operation : index.getAnnotations(ANNOTATIONS + "Operation")) {
      MethodInfo route = operation.target().asMethod();
      AnnotationValue id = operation.value("operationId");
      if (operation.value("hidden") == null) {
        routesById.put(id == null ? route.name() : id.asString(), route);
      }
    }
  }

  @Override
  public Operation filterOperation(Operation operation) {
    MethodInfo route =
        requireNonNull(routesById.get(operation.getOperationId()), "every route needs @Operation");
    for (AnnotationInstance schema : route.annotations(SCHEMA)) {
      describeBody(operation.getRequestBody(), schema);
    }
    APIResponses responses = operation.getResponses();
    Type returned = JandexReflection.loadType(route.returnType());
    if (returned != Response.class && returned != void.class) {
      add(
          responses.getAPIResponse("200").getContent(),
          MediaType.APPLICATION_JSON,
          schemas.addOutput(returned));
    }
    Content problem =
        add(OASFactory.createContent(), Problem.CONTENT_TYPE, schemas.addOutput(Problem.class));
    responses.addAPIResponse(
        APIResponses.DEFAULT,
        OASFactory.createAPIResponse().description("A refusal, or a failure").content(problem));
    if (operation.getSecurity() == null) {
      operation.addSecurityRequirement(
          OASFactory.createSecurityRequirement().addScheme("SecurityScheme"));
    }
    return operation;
  }

  @Override
  public void filterOpenAPI(OpenAPI document) {
    document.getComponents().setSchemas(schemas.toOpenApi());
  }

  /**
   * A route reads its body as a stream of JSON or YAML, and names the type with {@code @Schema}.
   */
  private void describeBody(RequestBody body, AnnotationInstance schema) {
    AnnotationValue type = schema.value("implementation");
    String name =
        type == null
            ? schema.value("ref").asString()
            : schemas.addInput(JandexReflection.loadRawType(type.asClass()));
    body.setContent(OASFactory.createContent());
    add(body.getContent(), MediaType.APPLICATION_JSON, name);
    add(body.getContent(), "application/yaml", name);
  }

  private static Content add(Content content, String mediaType, String schemaName) {
    return content.addMediaType(
        mediaType, OASFactory.createMediaType().schema(OASFactory.createSchema().ref(schemaName)));
  }
}
