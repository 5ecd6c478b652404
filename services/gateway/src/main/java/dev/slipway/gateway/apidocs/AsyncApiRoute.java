package dev.slipway.gateway.apidocs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.model.access.Role;
import dev.slipway.model.event.Topics;
import dev.slipway.model.schema.AsyncApi;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Serves the AsyncAPI document, with this installation's topic names. */
@Path("/q/asyncapi")
public class AsyncApiRoute {
  private final Topics topics;

  AsyncApiRoute(KafkaClients kafka) {
    this.topics = kafka.topics();
  }

  @GET
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "Describe the Kafka topics, in AsyncAPI 3.0")
  public ObjectNode asyncapi() {
    return AsyncApi.of(topics);
  }
}
