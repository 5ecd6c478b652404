package dev.slipway.gateway.describe;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.gateway.access.Needs;
import dev.slipway.model.Json;
import dev.slipway.model.access.Role;
import dev.slipway.model.event.Topics;
import dev.slipway.model.schema.AsyncApi;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Serves the AsyncAPI document, with this installation's topic names. */
@Path("/q/asyncapi")
public class AsyncApiRoute {
  private final Topics topics;

  AsyncApiRoute(KafkaClients kafka) {
    this.topics = kafka.topics();
  }

  @GET
  @Needs(Role.VIEWER)
  @Operation(summary = "Describe the Kafka topics, in AsyncAPI 3.0")
  public Response describe() {
    return Response.ok(Json.bytes(AsyncApi.of(topics)), MediaType.APPLICATION_JSON).build();
  }
}
